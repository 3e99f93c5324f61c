import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

from support import FIXTURES, run_command, run_json, run_refused

PLAN = ["plan", "--cpu", "1ms", "--wait", "9ms", "--cpus", 2, "--rate", 800, "--slo", "p99=50ms"]
TOMCAT = Path("/usr/share/tomcat10")


def require_program(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def emit_settings(output_format, *arguments):
    return run_command(*PLAN, "--emit", output_format, *arguments).stdout


@pytest.fixture(scope="module")
def recommended_size():
    return run_json(*PLAN)["recommendations"][0]["size"]


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def run_server_until_ready(command, free_port, working_directory, **options):
    """Returns the server's log and thread names after its first HTTP response."""
    with open(working_directory / "log", "w") as log, subprocess.Popen(
        command, cwd=working_directory, stdout=log, stderr=log, **options
    ) as server:
        try:
            while server.poll() is None:
                try:
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                        f"http://127.0.0.1:{free_port}/", timeout=60
                    )
                    break
                except urllib.error.HTTPError:
                    break
                except OSError:
                    time.sleep(0.1)
            assert server.poll() is None, (working_directory / "log").read_text()
            thread_names = "".join(path.read_text() for path in Path(f"/proc/{server.pid}/task").glob("*/comm"))
        finally:
            server.terminate()
    return (working_directory / "log").read_text() + thread_names


@pytest.mark.parametrize("output_format, name", [("spring", "a.properties"), ("spring-yaml", "a.yml")])
@pytest.mark.parametrize("prefix", [[], ["--pool", "myExecutor"], ["--pool", "app.mail"], ["--pool", "server.tomcat"]])
def test_spring_settings_pass_the_audit(tmp_path, recommended_size, output_format, name, prefix):
    (tmp_path / name).write_text(emit_settings(output_format, *prefix))
    record = run_json("audit", tmp_path / name)
    assert record["findings"] == [] and [pool["max"] for pool in record["pools"]] == [recommended_size]


def test_jetty_maximum_includes_internal_threads(recommended_size):
    assert f"maxThreads={recommended_size + 4}\n" in emit_settings("jetty")


def test_hikari_requires_a_connection_count():
    assert "threads are not connections" in run_refused(*PLAN, "--emit", "hikari")
    task = ["--cpu", "100us", "--wait", "9ms", "--slots", 6]
    text = run_command("plan", *task, "--emit", "hikari", "--replicas", 3).stdout
    assert "maximum-pool-size=6" in text and "18 connections" in text


def test_cpp_compiles_and_runs(tmp_path, recommended_size):
    (tmp_path / "main.cpp").write_text(
        "#include <pool/thread_pool.hpp>\nint main() {\n"
        + emit_settings("cpp")
        + "return workers.submit([&] { return int(workers.max_size()); }).get(); }"
    )
    subprocess.run(
        [
            *os.environ["POOLTUNE_COMPILE"].split(),
            "-std=c++20",
            f"-I{FIXTURES.parents[2]}/pool/include",
            "main.cpp",
            os.environ["POOLTUNE_POOL_LIBRARY"],
            "-pthread",
        ],
        cwd=tmp_path,
        check=True,
    )
    assert subprocess.run([tmp_path / "a.out"]).returncode == recommended_size


@require_program("javac")
def test_java_compiles_and_runs(tmp_path, recommended_size):
    (tmp_path / "Main.java").write_text(
        "class Main { public static void main(String[] a) throws Exception {\n"
        + emit_settings("java", "--pool", "orders")
        + "System.out.print(executor.submit(() -> Thread.currentThread().getName()).get());"
        "System.out.print(executor.getMaximumPoolSize());"
        "executor.shutdown(); } }"
    )
    assert subprocess.check_output(["java", tmp_path / "Main.java"], text=True) == f"orders-1{recommended_size}"


@pytest.mark.parametrize("arguments, workers", [([], []), (["-w", 3], ["workers = 3"])])
def test_emits_a_worker_count_only_if_the_tuned_command_states_it(arguments, workers):
    lines = run_command("tune", "--sizes", 4, "--emit", "gunicorn", "--", "true", *arguments, "{n}").stdout.splitlines()
    assert lines[1:-1] == [*workers, "threads = 4"]


def test_emits_the_size_as_workers_if_it_counts_processes():
    lines = run_command("tune", "--sizes", 4, "--emit", "gunicorn", "--", "true", "-w", "{n}").stdout.splitlines()
    assert lines[1:-1] == ["workers = 4", "threads = 1"]


@require_program("gunicorn")
def test_gunicorn_accepts_its_settings(tmp_path, free_port):
    (tmp_path / "gunicorn.conf.py").write_text(emit_settings("gunicorn"))
    log = run_server_until_ready(
        ["gunicorn", "-b", f"127.0.0.1:{free_port}", "--log-level=debug", "wsgiref.simple_server:demo_app"],
        free_port,
        tmp_path,
    )
    assert "Using worker: gthread" in log and "workers: 2" in log


@require_program("puma")
def test_puma_accepts_its_settings(tmp_path, free_port, recommended_size):
    (tmp_path / "puma.rb").write_text(emit_settings("puma"))
    (tmp_path / "config.ru").write_text("run ->(_) { [200, {}, ['ok']] }")
    log = run_server_until_ready(["puma", "-C", "puma.rb", "-b", f"tcp://127.0.0.1:{free_port}"], free_port, tmp_path)
    assert f"Max threads: {(recommended_size + 1) // 2}" in log and "Workers: 2" in log


@require_program(TOMCAT / "bin/catalina.sh")
def test_tomcat_accepts_its_settings(tmp_path, free_port, recommended_size):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/server.xml").write_text(
        f'<Server port="-1"><Service name="s">{emit_settings("tomcat")}'
        f'<Connector executor="workers" address="127.0.0.1" port="{free_port}"/>'
        '<Engine name="e" defaultHost="h"><Host name="h"/></Engine></Service></Server>'
    )
    log = run_server_until_ready(
        [TOMCAT / "bin/catalina.sh", "run"], free_port, tmp_path, env={**os.environ, "CATALINA_BASE": str(tmp_path)}
    )
    assert "failed to set property" not in log and f"workers-{(recommended_size + 1) // 2}\n" in log
