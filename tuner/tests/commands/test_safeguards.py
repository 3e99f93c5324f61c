"""Safeguards that every command shares."""
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import FIXTURES, POOLTUNE, run_command, run_json, run_refused

METRIC = ["--metric", "rate ([0-9.]+)"]
KNEE_AT_20 = "n={n}; [ $n -gt 20 ] && n=20; echo rate $((n * 100))"
TASK = "--cpu 1ms --wait 9ms --cpus 2 --rate 800 --slo p99=50ms".split()


def wait_until(predicate):
    deadline = time.monotonic() + 120
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("size", [6, 8, 9, 10, 12, 14, 15, 16, 18, 30])
def test_plan_and_audit_give_one_verdict(size):
    status = run_command("plan", *TASK, "--current", size, "--check", status=(0, 1)).returncode
    run_command("audit", *TASK, "--core", size, "--queue", 200, "--check", status=status)


def test_the_recommended_size_is_never_called_too_large():
    options = "--wait 10ms --rate 200 --slo p50=5s --sizes 1,16,32 --current 16 --duration 1s".split()
    recommendation, = run_json("recommend", *options, "--budget", "2m")["recommendations"]
    assert recommendation["size"] == 16
    assert recommendation["current"]["verdict"] == ("right" if recommendation["verified"] else "unknown")


@pytest.mark.parametrize("options", [[], ["--cpus", 4], ["--rate", 100]])
@pytest.mark.parametrize("is_interrupted, reason", [(True, "interrupted"), (False, "the machine was disturbed")])
def test_a_check_against_an_inconclusive_run_exits_3_with_the_reason(tmp_path, is_interrupted, reason, options):
    saved = json.loads((FIXTURES / "version-1/recommend.json").read_text())
    saved["interrupted"] = is_interrupted
    saved["recommendations"][0].update(verified=False, doubt=reason)
    (tmp_path / "run.json").write_text(json.dumps(saved))
    for size in (saved["recommendations"][0]["size"], 900):
        audit = ["audit", "--core", size, "--queue", 10, "--run", tmp_path / "run.json", *options, "--check"]
        assert reason in run_command(*audit, status=3).stderr
        run_command("plan", tmp_path / "run.json", *options, "--current", size, "--check", status=3)


@pytest.mark.parametrize("warm_up_count", [0, 1])
def test_a_command_whose_first_run_leaves_no_work_is_not_verified(tmp_path, warm_up_count):
    script = f"[ -e {tmp_path}/built ] && echo rate 1000 || echo rate {{n}}; touch {tmp_path}/built"
    saved = run_json("tune", *METRIC, "--warmup", warm_up_count, "--", "sh", "-c", script)
    recommendation, = saved["recommendations"]
    assert recommendation["unverified_reason"] == "no-effect" and "--prepare" in recommendation["doubt"]


@pytest.mark.parametrize("failing_run", [1, 3, 6, 8])
def test_one_failed_run_does_not_fail_its_size(tmp_path, failing_run):
    script = f"echo >> {tmp_path}/runs; [ $(wc -l < {tmp_path}/runs) = {failing_run} ] && exit 1; {KNEE_AT_20}"
    saved = run_json("tune", *METRIC, "--current", 22, "--", "sh", "-c", script)
    assert [trial["retried"] for trial in saved["trials"] if trial["failure"]] == [True]
    assert not any(summary["failure"] for summary in saved["summaries"])
    assert saved["recommendations"][0]["current"]["verdict"] in ("right", "unknown")


def test_timeout_allows_a_run_that_is_far_slower_than_the_first(tmp_path):
    script = f"[ {{n}} = 1 ] && [ ! -e {tmp_path}/slow ] && touch {tmp_path}/slow && sleep 3; true"
    saved = run_json("tune", "--sizes", "1,3", "--timeout", "60s", "--", "sh", "-c", script)
    assert (tmp_path / "slow").exists() and not any(trial["failure"] for trial in saved["trials"])


def test_cpus_sets_the_affinity_of_a_command():
    saved = run_json("tune", *METRIC, "--cpus", 1, "--sizes", 2, "--", "sh", "-c", "echo rate $(nproc) {n}")
    assert {trial["score"] for trial in saved["trials"]} == {1}


def test_the_budget_applies_to_the_pools_of_a_settings_file(tmp_path):
    (tmp_path / "a.properties").write_text("spring.task.execution.pool.core-size=4\n")
    options = ["--wait", "1ms", "--sizes", "1..4", "--settings", tmp_path / "a.properties"]
    saved = run_json("recommend", *options, "--budget", "2s", status=(0, 3))
    assert sum(trial["window_seconds"] for trial in saved["contrasts"]) < 1


def test_the_largest_value_of_any_parameter_is_not_verified():
    script = "n={n}; [ $n -gt 6 ] && n=6; echo rate $(({workers} * n))"
    recommendation, = run_json("tune", *METRIC, "--workers", "1,2", "--", "sh", "-c", script)["recommendations"]
    assert recommendation["parameters"] == {"workers": 2} and recommendation["unverified_reason"] == "range-edge"
    assert "--workers" in recommendation["doubt"]


def test_fixed_memory_is_not_charged_to_threads():
    program = "import time; n = {n}; heap = b'x' * 10**8; time.sleep(0.1); print('rate', min(n, 40))"
    saved = run_json("tune", *METRIC, "--max-memory", 160, "--", sys.executable, "-c", program)
    assert 38 <= saved["recommendations"][0]["size"] <= 48
    assert not any(trial["out_of_memory"] for trial in saved["trials"])


def test_a_score_out_of_range_is_an_input_error():
    assert "1e305" in run_refused("tune", "--metric", "rate (.*)", "--", "sh", "-c", "echo rate 1e305 # {n}")


@pytest.mark.parametrize("arguments, status", [
    (["tune", "--json", "--", "sh", "-c", "echo $0; exit 1", "-Ddb.password=a s3cr3t", "{n}"], 3),
    (["tune", "--json", "--prepare", "reset --token s3cr3t | cat", "--", "true", "{n}"], 2),
    (["tune", "--json", "--prepare", "sh -c 'echo $HIDDEN; false'", "--", "true", "{n}"], 3),
    (["compare", "--json", "--run", "--wall", "true", "sh -c 'echo $0; false' $HIDDEN"], 1),
    (["compare", "--json", "--run", "$HIDDEN/missing", "true"], 2),
    (["recommend", "--url", "http://app:s3cr3t@127.0.0.1:1/?filter[key]=s3cr3t"], 2),
])
def test_no_secret_reaches_a_record_or_a_message(arguments, status):
    process = run_command(*arguments, status=status, env={**os.environ, "HIDDEN": "s3cr3t"})
    assert "s3cr3t" not in process.stdout + process.stderr


@pytest.mark.parametrize("command", ["report", "fit", "audit"])
def test_an_interrupt_ends_a_read_from_an_idle_pipe(tmp_path, command):
    path = tmp_path / "pipe.properties"
    os.mkfifo(path)
    with subprocess.Popen([POOLTUNE, command, path], stderr=subprocess.DEVNULL) as process, open(path, "w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_the_budget_ends_a_read_from_an_idle_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe.properties")
    options = ["--wait", "1ms", "--settings", tmp_path / "pipe.properties", "--budget", "200ms"]
    assert "--budget" in run_refused("recommend", *options)


@pytest.mark.skipif("sanitize" in os.environ["POOLTUNE_COMPILE"], reason="the sanitizers reserve address space")
@pytest.mark.parametrize("count, mebibytes, cause", [(10_000_000, 2000, "more than"), (1_900_000, 150, "memory")])
def test_json_that_would_exhaust_memory_is_an_input_error(tmp_path, count, mebibytes, cause):
    (tmp_path / "large.json").write_text("[" + "[1,1]," * count + "[]]")
    limit = (mebibytes << 20,) * 2
    process = run_command("report", tmp_path / "large.json", status=2,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))
    assert cause in process.stderr


@pytest.mark.parametrize("stop", [signal.SIGQUIT, signal.SIGKILL])
def test_a_daemon_behind_a_shell_ends_when_pooltune_is_killed(tmp_path, stop):
    script = f"trap '' TERM; (setsid sleep 600 & echo $! > {tmp_path}/a; mv {tmp_path}/a {tmp_path}/pid); sleep 60{{n}}"
    with subprocess.Popen([POOLTUNE, "tune", "--", "sh", "-c", script], start_new_session=True) as process:
        wait_until((tmp_path / "pid").exists)
        os.killpg(process.pid, stop)
    wait_until(lambda: not Path("/proc", (tmp_path / "pid").read_text().strip()).exists())
