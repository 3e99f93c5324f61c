#!/usr/bin/env python3
"""False positive and detection rates of `compare --run`, and of the method of Google Benchmark's compare.py."""
import json
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

from common import create_parser, install_packages, print_header, print_row, run_pooltune, start_background_load

MIN_TIME_FLAG = "--benchmark_min_time=0.005"


class ComparisonResult(NamedTuple):
    regressed_by_name: dict[str, bool]
    exit_status: int
    elapsed_seconds: float


def compare_with_pooltune(bin_directory: Path, slowdown: float, *options: str) -> ComparisonResult:
    command = f"{bin_directory / 'subject_slowdown'} {MIN_TIME_FLAG}"
    record = run_pooltune(bin_directory, "compare", "--run", f"SLOWDOWN=0 {command}", f"SLOWDOWN={slowdown} {command}",
                          *options)
    gated_rows = [row for row in record["comparisons"] if row["metric"] == "real_time"]
    return ComparisonResult({row["name"]: row["verdict"] == "regressed" for row in gated_rows}, record["exit_status"],
                            record["elapsed_seconds"])


def measure_repetitions(bin_directory: Path, slowdown: float) -> dict[str, list[float]]:
    """Returns the wall times of nine consecutive repetitions of each benchmark."""
    command = [str(bin_directory / "subject_slowdown"), MIN_TIME_FLAG, "--benchmark_repetitions=9",
               "--benchmark_format=json"]
    times_by_name: dict[str, list[float]] = {}
    for row in json.loads(subprocess.check_output(command, env={"SLOWDOWN": str(slowdown)}))["benchmarks"]:
        if row["run_type"] == "iteration":
            times_by_name.setdefault(row["name"], []).append(row["real_time"])
    return times_by_name


def compare_with_u_test(bin_directory: Path, slowdown: float) -> dict[str, bool]:
    """Measures the baseline, then the candidate, and applies a two-sided Mann-Whitney U test with alpha = 0.05."""
    from scipy.stats import mannwhitneyu
    baseline, candidate = measure_repetitions(bin_directory, 0), measure_repetitions(bin_directory, slowdown)
    return {name: mannwhitneyu(times, candidate[name]).pvalue < 0.05
            and (not slowdown or statistics.median(candidate[name]) > statistics.median(times))
            for name, times in baseline.items()}


def run_study(bin_directory: Path, load_name: str, run_count: int) -> None:
    pairs = [(compare_with_pooltune(bin_directory, 0), compare_with_u_test(bin_directory, 0)) for _ in range(run_count)]
    print_row(load_name, "no change: alarms", f"{sum(result.exit_status != 0 for result, _ in pairs)} of {run_count}",
              f"{sum(any(u_test.values()) for _, u_test in pairs)} of {run_count}",
              f"{statistics.median(result.elapsed_seconds for result, _ in pairs):.1f}")
    # The slowdown applies to all five benchmarks, so each run gives five detection samples.
    for slowdown, options in ((0.10, ["--threshold", "5%"]), (0.05, ["--threshold", "2%"])):
        pairs = [(compare_with_pooltune(bin_directory, slowdown, *options),
                  compare_with_u_test(bin_directory, slowdown)) for _ in range(run_count // 5)]
        print_row(load_name, " ".join([f"{slowdown:.0%} slower", *options]) + ": caught",
                  f"{sum(sum(result.regressed_by_name.values()) for result, _ in pairs)} of {5 * len(pairs)}",
                  f"{sum(sum(u_test.values()) for _, u_test in pairs)} of {5 * len(pairs)}",
                  f"{statistics.median(result.elapsed_seconds for result, _ in pairs):.1f}")


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    install_packages("python3-scipy")
    print_header("machine", "case", "pooltune", "compare.py's method", "pooltune's seconds")
    run_study(options.bin, "idle", options.runs)
    with start_background_load(0.3):
        run_study(options.bin, "bursty hogs", options.runs)


if __name__ == "__main__":
    main()
