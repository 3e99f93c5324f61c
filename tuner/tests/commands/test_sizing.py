import json
import signal
import subprocess

import pytest
from support import POOLTUNE, QUICK_TRIAL, run_command, run_json, run_refused


@pytest.mark.parametrize("words, cause", [
    ("recommend --cpu 1ms --wait 9", "unit"),
    ("sweep --cpu 1ms --sizes 8..2", "backward"),
    ("sweep --cpu 1ms --sizes 99999999", "limit"),
    ("recommend --cpu 1ms --out /nonexistent/run.json", "cannot write"),
    ("recommend --cpu 1ms --check", "--current"),
    ("recommend --cpu 1ms --slots 4", "--wait"),
    ("recommend --workload file-read --dir /nonexistent", "--dir"),
    ("sweep --cpu 1ms --queues synchronous --policies discard-oldest", "discard-oldest"),
    ("sweep", "--workload"),
    ("plan --cpu 1ms --size 4 --current 4 --check", "--size"),
    ("recomend", "not a command"),
])
def test_bad_input_is_refused_before_any_trial(words, cause):
    message = run_refused(*words.split())
    assert cause in message and message.count("\n") == 1


def test_a_sweep_runs_every_combination_and_saves_what_it_prints(tmp_path):
    found = run_json("sweep", *QUICK_TRIAL, "--sizes", "2,1:3", "--queues", "bounded:2,synchronous", "--repeats", 2,
                     "--out", tmp_path / "run.json")
    assert sorted((t["core"], t["size"], t["queue"]) for t in found["trials"]) == sorted(
        2 * [(core, size, queue) for core, size in ((2, 2), (1, 3)) for queue in ("bounded:2", "synchronous")])
    for trial in found["trials"]:
        # A closed loop has one task in flight for each thread, and a task takes at least its 1 ms wait.
        assert trial["peak_threads"] == trial["size"] and trial["unfinished"] <= trial["size"]
        assert 0 < trial["completed"] <= trial["size"] * (trial["window_seconds"] / 0.001 + 2)
    assert json.loads((tmp_path / "run.json").read_text()) == found
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


def test_a_sweep_varies_pinning_and_growth_within_a_share_of_the_cpus():
    found = run_json("sweep", *QUICK_TRIAL, "--lock", "10us", "--sizes", 2, "--pin", "both", "--growth", "all",
                     "--repeats", 1, "--cpus", "0.5", "--utilization", "50%")
    assert sorted((t["pinned"], t["growth"]) for t in found["trials"]) == [
        (pinned, growth) for pinned in (False, True) for growth in ("queue-first", "threads-first")]
    recommendation, = found["recommendations"]
    assert recommendation["cpu_budget"] == 0.25 and "lock 10us" in recommendation["workload"]


@pytest.mark.parametrize("name", ["hash", "matrix", "memory-scan", "file-read", "file-write", "tcp", "mixed"])
def test_each_named_workload_runs_and_leaves_no_file(name, tmp_path):
    found = run_json("sweep", "--workload", name, "--dir", tmp_path, "--sizes", 2, "--repeats", 1)
    assert found["trials"][0]["completed"] > 0
    assert list(tmp_path.iterdir()) == []


def test_says_when_the_temporary_directory_is_memory():
    process = run_command("sweep", "--workload", "file-read", "--dir", "/dev/shm", "--sizes", 1, "--repeats", 1)
    assert "memory-backed" in process.stdout


def test_work_that_only_waits_is_not_verified_inside_a_small_range():
    recommendation, = run_json("recommend", "--wait", "20ms", "--sizes", "1..4")["recommendations"]
    assert not recommendation["verified"] and recommendation["formula_size"] > 4


def test_an_interrupt_keeps_the_finished_trials(tmp_path):
    command = [POOLTUNE, "sweep", *QUICK_TRIAL, "--sizes", "1..50", "--out", tmp_path / "run.json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        for _ in range(4):
            child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 130
    saved = json.loads((tmp_path / "run.json").read_text())
    assert saved["interrupted"] and saved["trials"] and not saved["recommendations"][0]["verified"]
