#!/usr/bin/env python3
"""Compares pool implementations: medians of rounds in which every pool runs every scenario, in random order."""
import json
import shutil
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Iterator

from common import ROOT, create_parser, print_header, print_row


def run_cpp_benchmarks(bin_directory: Path, pattern: str) -> Iterator[tuple[str, str, float]]:
    output = subprocess.check_output([str(bin_directory / "pool_bench"), "--benchmark_format=json",
                                      "--benchmark_min_time=0.1", "--benchmark_enable_random_interleaving",
                                      f"--benchmark_filter={pattern}"])
    for row in json.loads(output)["benchmarks"]:
        scenario, pool = row["name"].split("/")[:2]
        yield scenario, pool, row.get("p50", row["real_time"] * 1e-9)
        if "cpu_per_task" in row:
            yield scenario + "_cpu", pool, row["cpu_per_task"]


def run_jdk_benchmarks() -> Iterator[tuple[str, str, float]]:
    output = subprocess.check_output(["java", "-Xms2g", str(ROOT / "bench/peers/JdkPools.java")], text=True)
    for line in output.splitlines():
        scenario, pool, seconds = line.replace("/", " ").split()
        yield scenario, pool, float(seconds)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--filter", default=".", help="a pattern for the C++ benchmarks; excludes the JDK")
    parser.add_argument("--out", type=Path, help="save the medians, for `pooltune plot`")
    options = parser.parse_args()
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(options.rounds):
        jdk_results = run_jdk_benchmarks() if options.filter == "." and shutil.which("java") else iter(())
        for scenario, pool, seconds in [*run_cpp_benchmarks(options.bin, options.filter), *jdk_results]:
            samples[scenario][pool].append(seconds)

    medians = {scenario: {pool: statistics.median(times) for pool, times in pools.items()}
               for scenario, pools in sorted(samples.items())}
    pool_names = sorted({pool for pools in medians.values() for pool in pools},
                        key=lambda name: ("pooltune" not in name, name))
    print_header("ns", *pool_names)
    for scenario, pools in medians.items():
        cells = (f"{pools[name] * 1e9:,.{int(pools[name] < 1e-7)}f}" if name in pools else "" for name in pool_names)
        print_row(scenario, *cells)
    if options.out:
        rows = [{"scenario": scenario, "contender": pool, "seconds": seconds}
                for scenario, pools in medians.items() for pool, seconds in pools.items()]
        options.out.write_text(json.dumps({"schema_version": 1, "command": "peers", "timings": rows}, indent=1) + "\n")


if __name__ == "__main__":
    main()
