import json
import os
import resource
import signal
import subprocess

import pytest

from support import FIXTURES, POOLTUNE, QUICK_TRIAL, run_command, run_json

SWEEP = FIXTURES / "version-1/sweep.json"


def make_rlimit_options(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


def test_a_write_that_fails_leaves_the_earlier_file_whole(tmp_path):
    (tmp_path / "run.json").write_text(SWEEP.read_text())
    process = run_command("topology", "--json", "--out", tmp_path / "run.json", status=2,
                          **make_rlimit_options(resource.RLIMIT_FSIZE, 100))
    assert json.loads(process.stdout)["topology"] and "cannot write" in process.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [SWEEP.read_text()]


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not():
    with open("/dev/full", "w") as full:
        assert subprocess.run([POOLTUNE, "report", SWEEP], stdout=full, stderr=subprocess.DEVNULL).returncode == 2
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([POOLTUNE, "report", SWEEP], stdout=writer).returncode == 0
    os.close(writer)


def test_a_kill_during_a_write_leaves_the_earlier_file_intact(tmp_path):
    target = tmp_path / "out" / "run.json"
    target.parent.mkdir()
    run_command("topology", "--out", target)
    earlier = target.read_text()
    # The library writes half of the first large buffer, and then kills the process.
    (tmp_path / "kill.cpp").write_text("""
        #include <signal.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        extern "C" ssize_t write(int descriptor, const void* data, size_t size) {
          const ssize_t written = syscall(SYS_write, descriptor, data, size > 1000 ? size / 2 : size);
          if (size > 1000) raise(SIGKILL);
          return written;
        }""")
    compiler = os.environ["POOLTUNE_COMPILE"].split()[0]
    subprocess.run([compiler, "-shared", "-fPIC", "-o", tmp_path / "kill.so", tmp_path / "kill.cpp"], check=True)
    environment = {**os.environ, "LD_PRELOAD": str(tmp_path / "kill.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    run_command("report", SWEEP, "--json", "--out", target, status=-signal.SIGKILL, env=environment)
    assert target.read_text() == earlier
    assert [path.stat().st_size > 500 for path in target.parent.glob(".pooltune-*")] == [True]


@pytest.mark.skipif("sanitize" in os.environ["POOLTUNE_COMPILE"], reason="the sanitizers need both for themselves")
@pytest.mark.parametrize("kind, limit, sizes, cause", [
    (resource.RLIMIT_NOFILE, 64, "2,100", "Too many open files"),
    (resource.RLIMIT_AS, 1 << 30, "2,2000", "thread"),
])
def test_a_size_that_runs_out_of_descriptors_or_threads_fails_alone(kind, limit, sizes, cause):
    words = ["--workload", "tcp", "--sizes", sizes, "--repeats", 1, "--duration", "200ms"]
    small, large = run_json("sweep", *words, **make_rlimit_options(kind, limit))["summaries"]
    assert small["throughput"] > 0 and cause in large["failure"]


def test_a_decimal_comma_changes_no_number(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    # glibc's newlocale leaks its copy of LOCPATH.
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8", "ASAN_OPTIONS": "detect_leaks=0"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    assert run_command("report", SWEEP, env=german).stdout == run_command("report", SWEEP).stdout
    trial, = run_json("sweep", *QUICK_TRIAL, "--cpu", "0.5ms", "--sizes", 1, "--repeats", 1, env=german)["trials"]
    assert trial["workload"].startswith("cpu 500us")
    scored = run_json("tune", "--sizes", 3, "--metric", "x (.*)", "--", "printf", "x %.1f", "{n},5", env=german)
    assert scored["trials"][0]["score"] == 3.5
