import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import FIXTURES, POOLTUNE, run_command, run_json, run_refused

METRIC = ["--metric", r"rate (\d+)"]
KNEE_AT_20 = "n={n}; [ $n -gt 20 ] && n=20; echo rate $((n * 100))"


def tune_script(script, *options, **keywords):
    return run_json("tune", *METRIC, *options, "--", "sh", "-c", script, **keywords)


def is_alive(pid):
    return Path(f"/proc/{pid}").exists()


def allocate_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1], f"http://127.0.0.1:{listener.getsockname()[1]}/"


def test_finds_the_knee_of_a_metric():
    assert 19 <= tune_script(KNEE_AT_20)["recommendations"][0]["size"] <= 24


def test_lower_can_be_better():
    script = "n={n}; [ $n -gt 8 ] && n=8; echo rate $((8000 / n))"
    assert 8 <= tune_script(script, "--lower-is-better")["recommendations"][0]["size"] <= 11


@pytest.mark.parametrize(
    "fault, cause",
    [("sleep 600", "timed out"), ("exit 7", "status 7"), ("kill -9 $$", "signal 9"), ("exit 0", "no number")],
)
def test_a_size_that_fails_is_never_recommended(fault, cause):
    script = f"if [ {{n}} -lt 4 ]; then echo oops; {fault}; fi; {KNEE_AT_20}"
    saved = tune_script(script, "--timeout", "3s", "--cpus", 1)
    assert 19 <= saved["recommendations"][0]["size"] <= 24
    assert cause in saved["trials"][0]["failure"] and saved["trials"][0]["output"] == "oops"


def test_recommends_only_a_pair_that_it_measured():
    saved = tune_script(
        "w={workers}; n={n}; [ $w -gt 2 ] && w=2; [ $n -gt 6 ] && n=6; echo rate $((w * n))", "--workers", "1,2,4"
    )
    recommendation = saved["recommendations"][0]
    assert recommendation["workers"] == 2 and 6 <= recommendation["size"] <= 8
    assert (2, recommendation["size"]) in {(trial["workers"], trial["size"]) for trial in saved["trials"]}


def test_stops_growing_before_memory_runs_out():
    program = "import time; n = {n}; held = b'x' * (n * 10**7); time.sleep(0.2); print('rate', n)"
    saved = run_json("tune", *METRIC, "--max-memory", 300, "--cpus", 1, "--", sys.executable, "-c", program)
    assert saved["recommendations"][0]["limited_by"] == "memory"
    assert max(trial["peak_memory_bytes"] or 0 for trial in saved["trials"]) <= 300 * 2**20


def test_prepares_before_each_run_and_uses_no_shell(tmp_path):
    saved = run_json(
        "tune",
        "--sizes",
        2,
        "--warmup",
        0,
        "--prepare",
        f"sh -c 'echo {{n}} >> {tmp_path}/log'",
        "--",
        "touch",
        tmp_path / "a;b $HOME {n}{n}",
    )
    assert (tmp_path / "a;b $HOME 22").exists()
    assert (tmp_path / "log").read_text() == "2\n" * len(saved["trials"])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_everything_that_it_started_and_nothing_else(tmp_path, stop):
    script = f"trap '' TERM; (setsid sleep 600 & echo $! > {tmp_path}/a; mv {tmp_path}/a {tmp_path}/pid); sleep 60{{n}}"
    launch = f'sleep 600 >/dev/null 2>&1 & echo $! > {tmp_path}/unrelated; exec "$@"'
    with subprocess.Popen(["sh", "-c", launch, "sh", POOLTUNE, "tune", "--", "sh", "-c", script]) as tuner:
        while not (tmp_path / "pid").exists():
            time.sleep(0.01)
        tuner.send_signal(stop)
        assert tuner.wait() == 130
    unrelated = int((tmp_path / "unrelated").read_text())
    assert is_alive(unrelated) and not is_alive(int((tmp_path / "pid").read_text()))
    subprocess.run(["sh", "-c", f"kill {unrelated}"], check=True)


def test_loads_a_server_with_the_request_given_and_saves_no_secret():
    port, url = allocate_url()
    server = ["--", sys.executable, FIXTURES / "server.py", port, "{n}"]
    request = ["--url", url, "--method", "put", "--header", "X-Key: s3cr3t", "--body", "s3cr3t"]
    process = run_command("tune", "--json", "--sizes", "1,2", "--budget", "25s", *request, *server)
    trials = json.loads(process.stdout)["trials"]
    assert {trial["size"] for trial in trials} == {1, 2}
    assert all(trial["completed"] > 0 and trial["rejected"] == 0 for trial in trials)
    assert "s3cr3t" not in process.stdout + process.stderr
    refused = run_json("tune", "--sizes", 2, "--url", url, *server, status=3)
    assert "403" in refused["trials"][0]["failure"] and refused["trials"][0]["throughput"] is None
    goal = ["--rate", 20, "--slo", "p50=5s"]
    paced = run_json("tune", "--sizes", "1..4", *goal, "--duration", "500ms", *request, *server)
    assert paced["recommendations"][0]["goal"]["met"]


def test_sizes_a_client_pool_and_refuses_to_tune_on_a_busy_port():
    port, url = allocate_url()
    assert "cannot connect to" in run_refused("recommend", "--url", url)
    with subprocess.Popen([sys.executable, FIXTURES / "server.py", str(port), "2"], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            assert "already answering" in run_refused("tune", "--url", url, "--", "true", "{n}")
            saved = run_json(
                "recommend",
                "--url",
                url,
                "--method",
                "PUT",
                "-H",
                "X-Key: s3cr3t",
                "--body",
                "s3cr3t",
                "--sizes",
                "1..4",
            )
            assert saved["recommendations"][0]["wait_seconds"] > 0.015
        finally:
            server.kill()


@pytest.mark.parametrize(
    "words, cause",
    [
        ("-- true", "{n}"),
        ("-- no-such-program {n}", "no-such-program"),
        ("--metric ( -- true {n}", "regular expression"),
        ("", "after --"),
        ("--url file:///etc/hosts -- true {n}", "http://"),
    ],
)
def test_refuses_bad_usage(words, cause):
    assert cause in run_refused("tune", *words.split())
