import json
import os
import signal
import subprocess
import time

import pytest

from support import POOLTUNE, run_command, run_json, run_refused

TASK_ARGUMENTS = ["--cpu", "1ms", "--wait", "9ms"]


def test_every_task_is_accounted_for_under_every_policy():
    trials = run_json(
        "sweep",
        "--wait",
        "20ms",
        "--rate",
        1000,
        "--sizes",
        2,
        "--queues",
        "bounded:4",
        "--policies",
        "all",
        "--duration",
        "300ms",
        "--repeats",
        1,
        "--arrivals",
        "constant",
    )["trials"]
    for trial in trials:
        assert 299 <= trial["submitted"] <= 301
        assert trial["submitted"] == sum(trial[key] for key in ("completed", "rejected", "discarded", "unfinished"))
        assert trial["overloaded"] and "p99" in trial["thin_percentiles"]
        assert (trial["rejected"] > 0) == (trial["policy"] == "abort")
        assert (trial["discarded"] > 0) == trial["policy"].startswith("discard")
        if trial["policy"] in ("block", "caller-runs"):
            assert trial["latency_seconds"]["max"] > 0.2


def test_p99_includes_a_process_suspension():
    arguments = "sweep --wait 1ms --rate 300 --sizes 4 --duration 6s --repeats 1 --json".split()
    with subprocess.Popen([POOLTUNE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as sweep:
        sweep.stderr.readline()  # the first progress line follows the probe
        time.sleep(1.5)
        os.kill(sweep.pid, signal.SIGSTOP)
        time.sleep(1)
        os.kill(sweep.pid, signal.SIGCONT)
        assert json.load(sweep.stdout)["trials"][0]["latency_seconds"]["p99"] > 0.85


def test_compares_layouts_for_short_tasks_among_long_ones():
    trials = run_json(
        "sweep",
        "--wait",
        "1ms",
        "--rate",
        500,
        "--long",
        "10%",
        "--sizes",
        4,
        "--duration",
        "400ms",
        "--repeats",
        1,
        "--baseline",
        "thread-per-task",
    )["trials"]
    assert {(trial["layout"], trial["queue"]) for trial in trials} == {
        ("one-pool", "unbounded"),
        ("one-pool", "priority"),
        ("separate-pools", "unbounded"),
        ("thread-per-task", None),
    }
    for trial in trials:
        short_class, long_class = trial["classes"]
        assert short_class["submitted"] + long_class["submitted"] == trial["submitted"]
        assert long_class["latency_seconds"]["p50"] >= 0.0198


def test_recommends_every_pool_setting_for_a_loose_goal():
    arguments = "--wait 5ms --rate 100 --slo p50=5s --duration 400ms".split()
    recommendation = run_json("recommend", *arguments)["recommendations"][0]
    assert recommendation["core"] == recommendation["max"] == recommendation["size"]
    assert recommendation["queue_capacity"] > 0
    assert {reason["setting"] for reason in recommendation["goal"]["reasons"]} == {
        "core",
        "max",
        "queue",
        "policy",
        "keep-alive",
    }


def test_plan_matches_an_erlang_c_table():
    arguments = "--cpu 0 --wait 1s --distribution exponential --rate 8 --size 10".split()
    prediction = run_json("plan", *arguments)["prediction"]
    assert prediction["wait_probability"] == pytest.approx(0.4092, rel=1e-3)


def test_plan_sizes_a_large_machine():
    recommendation = run_json(
        "plan",
        "--cpu",
        "300us",
        "--wait",
        "10ms",
        "--cpus",
        384,
        "--rate",
        "1M/s",
        "--slo",
        "p99=80ms",
        "--distribution",
        "lognormal",
    )["recommendations"][0]
    assert 10_300 < recommendation["size"] < 13_400
    assert not recommendation["verified"] and recommendation["basis"] == "predicted"


@pytest.mark.parametrize(
    "arguments, expected_remedy",
    [
        ("--cpu 5ms --rate 800", "5 CPUs"),
        ("--cpu 5ms --rate 800", "replicas"),
        ("--wait 9ms --slots 6 --rate 800", "connections"),
        ("--wait 60ms --rate 10", "a faster task"),
    ],
)
def test_an_unreachable_goal_exits_1_and_lists_remedies(arguments, expected_remedy):
    result = run_command("plan", *arguments.split(), "--cpus", 2, "--slo", "p99=50ms", status=1)
    assert expected_remedy in result.stdout


def test_plan_shares_the_cpus_among_pools_by_demand(tmp_path):
    (tmp_path / "pools.toml").write_text(
        'cpus = 8\r\n[orders]\r\ncpu = "6ms"\r\nrate = "500/s"\r\n\r\n'
        '[mail]\r\ncpu = 1ms\r\nwait = 50ms\r\nrate = 1000/s\r\nslo = "p99=100ms"\r\n'
    )
    orders, mail = run_json("plan", "--scenario", tmp_path / "pools.toml")["recommendations"]
    assert (orders["cpu_budget"], mail["cpu_budget"]) == pytest.approx((6, 2))
    assert 4 <= orders["size"] <= 6 and 52 <= mail["size"] <= 68
    (tmp_path / "pools.toml").write_text("[mail]\nwiat = 5ms\n")
    assert "[mail] wiat" in run_refused("plan", "--scenario", tmp_path / "pools.toml")


def test_plan_and_fit_read_a_saved_sweep(tmp_path):
    path = tmp_path / "run.json"
    run_command("sweep", *TASK_ARGUMENTS, "--sizes", "1,2,3,4", "--repeats", 1, "--duration", "200ms", "--out", path)
    assert 600 <= run_json("plan", path, "--cpus", 64)["recommendations"][0]["size"] <= 800
    assert len(run_json("fit", path)["fit"]["points"]) == 4


@pytest.mark.parametrize(
    "arguments, expected_error",
    [
        ("--slo p99=5ms", "needs --rate"),
        ("--rate 0", "800/s"),
        ("--rate 5 --slo p99=5", "unit"),
        ("--rate 5 --slo p42=5ms", "p99"),
    ],
)
def test_rejects_an_invalid_goal(arguments, expected_error):
    assert expected_error in run_refused("recommend", *TASK_ARGUMENTS, *arguments.split())


def test_a_goal_is_not_met_on_cpus_beyond_the_budget():
    arguments = "--cpus 0.5 --cpu 400us --wait 400us --rate 1230 --slo p99=5ms".split()
    assert run_json("recommend", *arguments, status=1)["recommendations"][0]["size"] is None


def test_a_goal_search_uses_only_the_given_sizes():
    record = run_json("recommend", *"--wait 10ms --rate 500 --slo p50=5s --sizes 4,16,32 --duration 400ms".split())
    assert {trial["size"] for trial in record["trials"]} | {record["recommendations"][0]["size"]} <= {4, 16, 32}
