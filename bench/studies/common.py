"""Shared functions of the studies: running pooltune and other processes, and printing Markdown tables."""
import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence

Record = dict[str, Any]
ROOT = Path(__file__).resolve().parents[2]
SUBJECTS_DIRECTORY = ROOT / "bench/subjects"
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"


def create_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the directory of the built executables")
    return parser


def run_pooltune(bin_directory: Path, command: str, *arguments: object, prefix: Sequence[str] = ()) -> Record:
    """Returns the record of `command`, with its "exit_status" added. Exits only if the command prints no record."""
    command_line = [*prefix, str(bin_directory / "pooltune"), command, "--json", *map(str, arguments)]
    result = subprocess.run(command_line, capture_output=True, text=True, check=False)
    if not result.stdout:
        raise SystemExit(f"{' '.join(command_line)}: {result.stderr}")
    return {**json.loads(result.stdout), "exit_status": result.returncode}


def install_packages(*packages: str) -> None:
    subprocess.run(
        ["bash", "-c", 'source "$0" && install_packages "$@"', ROOT / "scripts/setup.sh", *packages], check=True
    )


@contextlib.contextmanager
def start_process(command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs `command` in the background, and terminates it when the context exits."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def start_background_load(mean_burst_seconds: float) -> Iterator[None]:
    """Runs one process per CPU, each with a duty cycle of about 50%, until the context exits."""
    command = [sys.executable, str(SUBJECTS_DIRECTORY / "cpu_bursts.py"), str(mean_burst_seconds)]
    with contextlib.ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            stack.enter_context(start_process(command))
        yield


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def format_range(values: Iterable[float], format_spec: str = "g") -> str:
    sorted_values = sorted(values)
    low, high = format(sorted_values[0], format_spec), format(sorted_values[-1], format_spec)
    return low if low == high else f"{low} to {high}"


def apply_median_filter(throughputs: dict[int, float]) -> dict[int, float]:
    """Replaces each throughput by the median of a centred window of up to 5 sizes. This preserves a monotonic curve,
    and prevents a single outlier from determining the peak."""
    sizes = sorted(throughputs)
    radii = [min(2, i, len(sizes) - 1 - i) for i in range(len(sizes))]
    return {
        size: statistics.median(throughputs[neighbour] for neighbour in sizes[i - radii[i] : i + radii[i] + 1])
        for i, size in enumerate(sizes)
    }


def find_right_size_range(throughputs: dict[int, float]) -> tuple[int, int]:
    """Returns the knee of an exhaustive scan, and the largest size that is not oversized."""
    knee = min(size for size, value in throughputs.items() if value >= 0.95 * max(throughputs.values()))
    return knee, int(1.25 * knee + 1)
