import subprocess
import sys

import pytest

from support import run_command, run_json, run_refused

# Six threads that work and sleep, three that never wake, and a stream of short-lived ones.
TARGET_SCRIPT = """
import ctypes, threading, time
def start_thread(name, task):
    threading.Thread(target=lambda: (ctypes.CDLL(None).prctl(15, name.encode()), task()), daemon=True).start()
def serve_requests():
    while True:
        sum(range(20000)); time.sleep(0.02)
for i in range(6): start_thread(f"web (a)-{i}", serve_requests)
for i in range(3): start_thread(f"mail-{i}", threading.Event().wait)
time.sleep(0.5); print(flush=True)
while True: start_thread("short", lambda: time.sleep(0.01)); time.sleep(0.05)
"""


@pytest.fixture
def target_process():
    with subprocess.Popen([sys.executable, "-c", TARGET_SCRIPT], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


def test_groups_threads_by_name(target_process):
    record = run_json("observe", "--pid", target_process.pid, "--duration", "1s")
    groups = {group["name"]: group for group in record["thread_groups"]}
    assert groups["web (a)"]["threads"] == 6 and groups["web (a)"]["wait_service_ratio"]["high"] > 1
    assert groups["mail"]["threads"] == 3 and groups["mail"]["wait_service_ratio"] is None


def test_emit_requires_the_peak_rate_and_plan_reads_the_record(target_process, tmp_path):
    arguments = ["observe", "--pid", target_process.pid, "--duration", "1s", "--group", "web"]
    assert "--peak-rate" in run_refused(*arguments, "--emit", "spring")
    emitted = run_command(
        *arguments, "--rate", 250, "--peak-rate", 300, "--emit", "spring", "--out", tmp_path / "run.json", "--cpus", 8
    )
    assert "not verified" in emitted.stdout and "max-size=" in emitted.stdout
    assert run_json("plan", tmp_path / "run.json", "--cpus", 8, "--rate", 500)["recommendations"][0]["size"] > 2


def test_sends_no_signal_to_a_process_that_is_not_a_jvm(target_process):
    assert "not a JVM" in run_refused("observe", "--pid", target_process.pid, "--jvm")
    assert target_process.poll() is None


def test_refuses_a_missing_process():
    assert "no such process" in run_refused("observe", "--pid", 2**22 + 1)
