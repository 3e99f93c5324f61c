#!/usr/bin/env python3
"""Time and peak memory of each command and script, on an input and on one ten times as large."""
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

from common import ROOT, create_parser, install_packages, print_header, print_row


def measure_command(command: list[str]) -> str:
    durations, peak_kib = [], 0
    for _ in range(3):
        start = time.monotonic()
        result = subprocess.run(
            ["/usr/bin/time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        durations.append(time.monotonic() - start)
        assert result.returncode in (0, 1, 3), result.stderr
        peak_kib = int(result.stderr.split()[-1])
    return f"{statistics.median(durations) * 1e3:,.0f} ms, {peak_kib / 1024:.0f} MiB"


def write_file(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def write_benchmark_results(count: int) -> str:
    return write_file(
        "b.json",
        json.dumps(
            {
                "benchmarks": [
                    {"name": f"b{i}", "real_time": 100 + k, "cpu_time": 99 + k} for i in range(count) for k in range(3)
                ]
            }
        ),
    )


def write_sweep_record(size_count: int) -> str:
    record = json.loads((ROOT / "tuner/tests/fixtures/version-1/sweep.json").read_text())
    record["trials"] = record["summaries"] = [
        {**record["summaries"][0], "size": n + 1, "core": n + 1} for n in range(size_count)
    ]
    return write_file("run.json", json.dumps(record))


# The label, the input size, and a function that writes an input of a given size and returns the arguments.
CASES: list[tuple[str, int, Callable[[int], list[str]]]] = [
    (
        "`plan`, tasks a second",
        100_000,
        lambda n: f"plan --cpu 300us --wait 10ms --cpus 384 --rate {n} --slo p99=80ms "
        "--distribution lognormal".split(),
    ),
    (
        "`fit`, points",
        1000,
        lambda n: ["fit", write_file("p.csv", "".join(f"{i},{i / (1 + i / 50):.2f}\n" for i in range(1, n)))],
    ),
    (
        "`audit`, lines of properties",
        10_000,
        lambda n: [
            "audit",
            write_file(
                "a.properties",
                "".join(f"app.group{i // 2}.{'core-size' if i % 200 == 0 else f'key{i}'}=1\n" for i in range(n)),
            ),
        ],
    ),
    (
        "`audit`, lines of YAML",
        10_000,
        lambda n: ["audit", write_file("a.yml", "".join(f"group{i}:\n  key: some text\n" for i in range(n // 2)))],
    ),
    ("`compare`, benchmarks", 1000, lambda n: ["compare", write_benchmark_results(n), "b.json"]),
    ("`report`, trials", 1000, lambda n: ["report", write_sweep_record(n)]),
    ("`plot`, sizes", 20, lambda n: ["plot", write_sweep_record(n)]),
    ("`recommend`, connections", 10, lambda n: f"recommend --cpu 20us --wait 5ms --slots {n}".split()),
    ("`sweep`, sizes of 20 ms", 10, lambda n: f"sweep --wait 1ms --sizes 1..{n} --duration 20ms --repeats 1".split()),
    (
        "`tune`, lines of output",
        100_000,
        lambda n: ["tune", "--sizes", "1,2", "--metric", "score (.*)", "--", "sh", "-c", f"echo score {{n}}; seq {n}"],
    ),
]


def main() -> None:
    executable = str(create_parser(__doc__).parse_args().bin.resolve() / "pooltune")
    install_packages("time")
    print_header("command", "size", "cost", "at ten times the size")
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.chdir(temporary_directory)
        for arguments in (["--version"], ["topology"]):
            print_row(f"`{arguments[0]}`", "", measure_command([executable, *arguments]), "")
        print_row("`run.sh --version`, once built", "",
                  measure_command([str(ROOT / "scripts/run.sh"), "--version"]), "")
        for name, input_size, make_arguments in CASES:
            print_row(name, f"{input_size:,}",
                      *(measure_command([executable, *make_arguments(n)]) for n in (input_size, 10 * input_size)))


if __name__ == "__main__":
    main()
