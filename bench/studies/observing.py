#!/usr/bin/env python3
"""`observe` on pools whose tasks compute for 1 ms and wait for 9 ms, so that the true W/S is just under 9."""
import subprocess
import sys

from common import SUBJECTS_DIRECTORY, create_parser, format_range, print_header, print_row, run_pooltune, start_process


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--duration", default="5s")
    options = parser.parse_args()
    java = ["java", str(SUBJECTS_DIRECTORY / "Pool.java")]
    python = [sys.executable, str(SUBJECTS_DIRECTORY / "pool.py")]
    cpp = [str(options.bin / "subject_pool")]
    load_options = ["--rate", "400", "--latency", "10.2ms"]
    cases: list[tuple[str, list[str], list[list[str]]]] = [
        ("C++, mostly idle", [*cpp, "40", "400"], [[], load_options]),
        ("C++, 10x oversized", [*cpp, "200", "0"], [[]]),
        ("C++, 5,000 threads", [*cpp, "5000", "400"], [[]]),
        ("Python, mostly idle", [*python, "40", "400"], [[]]),
        ("Python, 10x oversized", [*python, "100", "0"], [[]]),
        ("JDK, socket, mostly idle", [*java, "40", "400", "socket"], [[], ["--jvm"]]),
        ("JDK, socket, 10x oversized", [*java, "200", "0", "socket"], [[]]),
        ("JDK, sleep, core timeout, mostly idle", [*java, "40", "400", "sleep", "timeout"],
         [[], load_options, ["--jvm"]]),
        ("JDK, sleep, core timeout, 10x oversized", [*java, "200", "0", "sleep", "timeout"], [[], ["--jvm"]]),
    ]
    print_header("pool", "options", "W/S", "verdict", "cost")
    for name, command, argument_lists in cases:
        with start_process(command, stdout=subprocess.PIPE) as subject:
            assert subject.stdout and subject.stdout.readline()
            run_pooltune(options.bin, "observe", "--pid", subject.pid, "--duration", "1s")  # warm-up
            for arguments in argument_lists:
                record = run_pooltune(options.bin, "observe", "--pid", subject.pid, "--duration", options.duration,
                                      *arguments)
                group = record["thread_groups"][0]
                print_row(name, " ".join(arguments[::2]),
                          format_range(group["wait_service_ratio"].values(), ".1f"),
                          group["condition"], record["notes"][-1].split("using ")[1].split()[0])


if __name__ == "__main__":
    main()
