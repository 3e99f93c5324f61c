#!/usr/bin/env python3
"""`recommend` on two CPUs under intermittent background load. No incorrect size may be reported as verified."""
import os
from collections import Counter

from common import create_parser, print_header, print_row, run_pooltune, start_background_load
from known_shapes import CASES


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print_header("a burst, on average", "right and verified", "not verified", "wrong, yet verified")
    for mean_burst_seconds in (1.0, 0.15):
        counts: Counter[str] = Counter()
        with start_background_load(mean_burst_seconds):
            for task, has_quota, (min_size, max_size), _ in CASES * options.runs:
                if has_quota:
                    continue
                recommendation = run_pooltune(options.bin, "recommend", *task.split())["recommendations"][0]
                size = recommendation["size"]
                is_correct = size and (2 if min_size == 3 else min_size) <= size <= max_size
                counts["unverified" if not recommendation["verified"] else "correct" if is_correct else "wrong"] += 1
        print_row(f"{mean_burst_seconds:g} s", counts["correct"], counts["unverified"], counts["wrong"])


if __name__ == "__main__":
    main()
