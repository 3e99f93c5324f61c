#!/usr/bin/env python3
"""How often `recommend` returns a size in the expected range, for six tasks on two CPUs."""
import contextlib
import os
import statistics
from pathlib import Path
from typing import Iterator

from common import create_parser, format_range, print_header, print_row, run_pooltune

# The task options, whether a quota of 0.5 CPU applies, the expected size range, and the expected bottleneck.
CASES = [
    ("--cpu 1ms", False, (3, 3), "cpu"),
    ("--cpu 1ms --wait 9ms", False, (21, 27), "cpu"),
    ("--cpu 1ms --wait 9ms --distribution exponential", False, (24, 31), "cpu"),
    ("--cpu 200us --wait 10ms --slots 8", False, (8, 11), "shared-resource"),
    ("--cpu 100us --lock 900us --wait 5ms", False, (7, 9), "shared-resource"),
    ("--cpu 1ms --wait 9ms", True, (5, 7), "cpu-quota"),
]


@contextlib.contextmanager
def create_quota_cgroup() -> Iterator[list[str]]:
    """Creates a cgroup with a quota of 0.5 CPU, and yields a command prefix that joins it. Requires root."""
    is_cgroup_v1 = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    cgroup = Path("/sys/fs/cgroup/cpu" if is_cgroup_v1 else "/sys/fs/cgroup") / f"pooltune-study-{os.getpid()}"
    cgroup.mkdir()
    try:
        (cgroup / ("cpu.cfs_quota_us" if is_cgroup_v1 else "cpu.max")).write_text("50000")
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(cgroup / "cgroup.procs")]
    finally:
        cgroup.rmdir()


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print_header("task", "right", "answers", "hits", "W/S", "sizes tried", "seconds")
    for task, has_quota, (min_size, max_size), bottleneck in CASES:
        name = f"`{task}`" + (", half a CPU" if has_quota else "")
        if has_quota and os.geteuid() != 0:
            print_row(name, "skipped: a cgroup needs root")
            continue
        with create_quota_cgroup() if has_quota else contextlib.nullcontext(list[str]()) as prefix:
            records = [run_pooltune(options.bin, "recommend", *task.split(), prefix=prefix)
                       for _ in range(options.runs)]
        recommendations = [record["recommendations"][0] for record in records]
        correct_count = sum(min_size <= entry["size"] <= max_size and entry["limited_by"] == bottleneck
                            and entry["verified"] for entry in recommendations)
        print_row(name, format_range((min_size, max_size)), format_range(entry["size"] for entry in recommendations),
                  f"{correct_count} of {options.runs}",
                  format_range((entry["wait_service_ratio"] for entry in recommendations), ".1f"),
                  format(statistics.median(entry["sizes_tried"] for entry in recommendations), "g"),
                  format_range((record["elapsed_seconds"] for record in records), ".1f"))


if __name__ == "__main__":
    main()
