import json

import pytest

from support import POOLTUNE, QUICK_TRIAL, run_command, run_json, run_refused

STABLE_TIMES = [100, 101, 99, 100.5, 99.5, 100.2, 99.8]


def write_benchmark_file(path, times, name="work", unit="ns", **fields):
    rows = [
        {
            "name": name,
            "run_type": "iteration",
            "real_time": time,
            "time_unit": unit,
            **{key: value * time / 100 if isinstance(value, float) else value for key, value in fields.items()},
        }
        for time in times
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"context": {"num_cpus": 2}, "benchmarks": rows}))
    return path


def get_verdicts(*arguments, status=0):
    return {row["metric"]: row["verdict"] for row in run_json("compare", *arguments, status=status)["comparisons"]}


@pytest.mark.parametrize(
    "factor, verdict, status", [(1.2, "regressed", 1), (1.03, "unchanged", 0), (0.8, "improved", 0)]
)
def test_compares_across_a_change_of_unit(tmp_path, factor, verdict, status):
    new = write_benchmark_file(tmp_path / "new.json", [time * factor / 1000 for time in STABLE_TIMES], unit="us")
    old = write_benchmark_file(tmp_path / "old.json", STABLE_TIMES)
    assert get_verdicts(old, new, status=status) == {"real_time": verdict}


def test_one_sample_cannot_confirm_a_slowdown(tmp_path):
    sides = write_benchmark_file(tmp_path / "old.json", [100]), write_benchmark_file(tmp_path / "new.json", [150])
    assert get_verdicts(*sides, status=3) == {"real_time": "inconclusive"}
    assert get_verdicts(*sides, "--inconclusive", "warn") == {"real_time": "inconclusive"}


def test_each_metric_has_its_direction_and_latency_gates_on_request(tmp_path):
    old = write_benchmark_file(tmp_path / "old.json", STABLE_TIMES, p99=1.0, items_per_second=1.0)
    new = write_benchmark_file(tmp_path / "new.json", STABLE_TIMES, p99=1.5, items_per_second=1.5)
    assert get_verdicts(old, new) == {"real_time": "unchanged", "p99": "regressed", "items_per_second": "improved"}
    run_command("compare", old, new, "--gate", "p99=20%", status=1)
    run_command("compare", old, new, "--gate", "p99=60%")
    run_command("compare", new, old, status=1)
    assert "no such metric" in run_refused("compare", old, new, "--gate", "p98=1%")


def test_failed_skipped_and_unmatched_benchmarks_exit_nonzero(tmp_path):
    old = write_benchmark_file(tmp_path / "old.json", STABLE_TIMES)
    new = write_benchmark_file(tmp_path / "a.json", [0], error_occurred=True)
    assert get_verdicts(old, new, status=1) == {"real_time": "failed"}
    new = write_benchmark_file(tmp_path / "b.json", [float("nan")])
    assert get_verdicts(old, new, status=1) == {"real_time": "failed"}
    new = write_benchmark_file(tmp_path / "c.json", [0], skipped=True)
    assert get_verdicts(old, new, status=3) == {"real_time": "skipped"}
    new = write_benchmark_file(tmp_path / "d.json", STABLE_TIMES, name="other")
    assert "in common" in run_refused("compare", old, new)


def test_each_file_of_a_directory_is_one_sample(tmp_path):
    for index, time in enumerate(STABLE_TIMES):
        write_benchmark_file(tmp_path / f"old/{index}.json", [time] * 3)
        write_benchmark_file(tmp_path / f"new/{index}.json", [time * 1.1] * 3)
    record = run_json("compare", tmp_path / "old", tmp_path / "new", status=1)
    assert record["comparisons"][0]["samples"] == len(STABLE_TIMES) and record["notes"] == []


@pytest.mark.parametrize(
    "make_export, verdict",
    [
        (lambda times: {"results": [{"command": "x", "times": times}]}, "regressed"),
        (
            lambda times: [
                {"benchmark": "x", "mode": "thrpt", "primaryMetric": {"scoreUnit": "ops/ms", "rawData": [times]}}
            ],
            "improved",
        ),
        (
            lambda times: {
                "benchmarks": [
                    {"name": f"x_{kind}", "run_type": "aggregate", "iterations": 9, "real_time": value}
                    for kind, value in (("mean", times[0]), ("stddev", 1))
                ]
            },
            "regressed",
        ),
    ],
)
def test_reads_other_exports(tmp_path, make_export, verdict):
    (tmp_path / "old").write_text(json.dumps(make_export(STABLE_TIMES)))
    (tmp_path / "new").write_text(json.dumps(make_export([time * 1.2 for time in STABLE_TIMES])))
    assert list(get_verdicts(tmp_path / "old", tmp_path / "new", status=(0, 1)).values()) == [verdict]


def test_runs_benchmarks_in_pairs_and_escapes_names(tmp_path):
    old, new = (
        f"sh -c 'cat {write_benchmark_file(tmp_path / name, [time], name='a|b<i>')}'"
        for name, time in (("old", 100), ("new", 110))
    )
    report = run_command("compare", "--run", old, new, "--format", "markdown", status=1).stdout
    assert "a\\|b\\<i\\>" in report and "+10.0%" in report
    assert get_verdicts("--run", old, "false", status=1) == {"real_time": "failed"}
    assert "--wall" in run_refused("compare", "--run", "true", "true")


def test_a_new_command_that_hangs_fails():
    assert get_verdicts("--run", "--wall", "true", "sleep 600", "--budget", "60s", status=1)["real_time"] == "failed"


def test_compares_sweeps_and_wall_times():
    sweep = f"{POOLTUNE} sweep {' '.join(QUICK_TRIAL)} --sizes 2"
    assert "throughput" in get_verdicts("--run", sweep, sweep, "--budget", "8s", status=(0, 1, 3))
    assert "real_time" in get_verdicts("--run", "--wall", "true", "true", "--budget", "3s", status=(0, 1, 3))
