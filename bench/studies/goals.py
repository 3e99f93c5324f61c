#!/usr/bin/env python3
"""Validates latency-goal sizing: predictions against measurements, measurements against Erlang C, and
recommendations against independent runs."""
import statistics
from pathlib import Path

from common import Record, create_parser, print_header, print_row, run_pooltune

SCENARIOS = [
    "--cpu 1ms --sizes 3",
    "--cpu 1ms --wait 9ms --sizes 10",
    "--cpu 1ms --wait 9ms --sizes 20",
    "--cpu 1ms --wait 9ms --distribution exponential --sizes 24",
    "--cpu 200us --wait 10ms --slots 8 --sizes 16",
    "--cpu 100us --lock 900us --wait 5ms --sizes 6",
    "--cpu 1ms --wait 9ms --rate 800 --sizes 10",
    "--cpu 1ms --wait 9ms --rate 1600 --sizes 24",
    "--cpu 2ms --rate 700 --sizes 3",
    "--cpu 500us --wait 5ms --distribution exponential --rate 1500 --sizes 11",
    "--cpu 300us --wait 3ms --distribution lognormal --rate 2000 --sizes 12",
    "--cpu 100us --wait 4ms --slots 6 --rate 1100 --sizes 16",
    "--cpu 100us --wait 5ms --rate 1500 --sizes 6 --queues bounded:20 --policies abort",
    "--cpu 100us --wait 5ms --rate 1500 --sizes 2:12 --queues bounded:10 --policies caller-runs",
    "--cpu 200us --wait 5ms --rate 800 --arrivals bursty --sizes 10",
]
GOALS = [
    "--cpu 1ms --wait 9ms --rate 800 --slo p99=50ms",
    "--cpu 500us --wait 5ms --distribution exponential --rate 1500 --slo p99=35ms",
    "--cpu 2ms --rate 400 --slo p99=20ms",
    "--cpu 1ms --wait 45ms --rate 300 --slo p99=100ms",
]


def run_sweep(bin_directory: Path, arguments: str, repeat_count: int = 1, duration_seconds: int = 4) -> list[Record]:
    record = run_pooltune(bin_directory, "sweep", *arguments.split(), "--repeats", repeat_count,
                          "--duration", f"{duration_seconds}s")
    return list(record["trials"])


def validate_predictions(bin_directory: Path) -> None:
    print_header("scenario", "tasks/s", "predicted", "p99, ms", "predicted")
    errors = []
    for scenario in SCENARIOS:
        measured = run_sweep(bin_directory, scenario)[0]
        predicted = run_pooltune(bin_directory, "plan", *scenario.replace("sizes", "size").split())["prediction"]
        throughputs = [trial["throughput"] for trial in (measured, predicted)]
        p99s_ms = [trial["latency_seconds"]["p99"] * 1e3 for trial in (measured, predicted)]
        errors.append((abs(throughputs[1] / throughputs[0] - 1), abs(p99s_ms[1] / p99s_ms[0] - 1)))
        print_row(f"`{scenario}`", *(f"{value:,.0f}" for value in throughputs), *(f"{value:.1f}" for value in p99s_ms))
    throughput_error, p99_error = map(statistics.median, zip(*errors))
    print_row("median error", "", f"{throughput_error:.1%}", "", f"{p99_error:.1%}")


def compare_with_erlang_c(bin_directory: Path) -> None:
    print_header("M/M/c, 5 ms tasks", "mean latency, ms", "Erlang C")
    for server_count, rate in ((4, 500), (16, 2600)):
        task = f"--wait 5ms --distribution exponential --rate {rate}"
        measured = run_sweep(bin_directory, f"{task} --sizes {server_count}", duration_seconds=10)[0]
        predicted = run_pooltune(bin_directory, "plan", *task.split(), "--size", server_count)["prediction"]
        print_row(f"c = {server_count}, {rate}/s",
                  *(f"{trial['latency_seconds']['mean'] * 1e3:.2f}" for trial in (measured, predicted)))


def count_passing_trials(bin_directory: Path, goal: str, recommendation: Record, size: int) -> int:
    arguments = f"{goal} --sizes {size} --queues bounded:{recommendation['queue_capacity']}"
    return sum(
        not trial["overloaded"] and trial["latency_seconds"]["p99"] <= recommendation["goal"]["limit_seconds"]
        for trial in run_sweep(bin_directory, arguments, repeat_count=10, duration_seconds=2)
    )


def validate_recommendations(bin_directory: Path) -> None:
    print_header("goal", "size", "seconds", "fresh runs that met it", "a size that would make it over 1.3x")
    for goal in GOALS:
        record = run_pooltune(bin_directory, "recommend", *goal.split())
        recommendation = record["recommendations"][0]
        smaller_size = int((recommendation["size"] - 0.01) / 1.3)
        print_row(
            f"`{goal}`",
            recommendation["size"],
            f"{record['elapsed_seconds']:.0f}",
            f"{count_passing_trials(bin_directory, goal, recommendation, recommendation['size'])} of 10",
            f"{smaller_size}: {count_passing_trials(bin_directory, goal, recommendation, smaller_size)} of 10"
            if smaller_size else "none",
        )


def main() -> None:
    studies = {"predictions": validate_predictions, "theory": compare_with_erlang_c,
               "answers": validate_recommendations}
    parser = create_parser(__doc__)
    parser.add_argument("--only", choices=studies)
    options = parser.parse_args()
    for name, run_study in studies.items():
        if options.only in (None, name):
            run_study(options.bin)
            print()


if __name__ == "__main__":
    main()
