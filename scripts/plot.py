#!/usr/bin/env python3
"""Plots saved pooltune runs. `pooltune plot` validates the records, then executes this script."""
import argparse
import importlib.util
import json
import os
import signal
import sys
from pathlib import Path

SYSTEM_PYTHON = "/usr/bin/python3"


def require_matplotlib() -> None:
    """Re-executes with SYSTEM_PYTHON if matplotlib is not importable, as in a virtual environment."""
    if importlib.util.find_spec("matplotlib") is not None:
        return
    if "POOLTUNE_SYSTEM_PYTHON" not in os.environ and os.path.exists(SYSTEM_PYTHON):
        os.execve(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", *sys.argv], {**os.environ, "POOLTUNE_SYSTEM_PYTHON": "1"})
    raise ValueError("plots need matplotlib: apt install python3-matplotlib, or pip install matplotlib")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("."))
    parser.add_argument("runs", type=Path, nargs="+")
    options = parser.parse_args()
    try:
        require_matplotlib()
        from plots import save_plots
        from plots.runs import Run

        runs = [Run(path, json.loads(path.read_bytes())) for path in options.runs]
        for path in save_plots(runs, options.out):
            print(path)
    except (OSError, ValueError) as error:
        print(f"pooltune: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
