#!/usr/bin/env python3
"""`tune` on real programs, against a scan of every size from 1 to 64. It installs them, and starts them on loopback."""
import contextlib
import glob
import os
import random
import re
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from common import (SUBJECTS_DIRECTORY, apply_median_filter, create_parser, find_right_size_range, install_packages,
                    print_header, print_row, run_pooltune, start_process)


@dataclass
class Program:
    name: str
    command: list[str]
    metric_pattern: str = ""
    port: int = 0
    worker_counts: tuple[int, ...] = (1,)

    def substitute_placeholders(self, worker_count: int, size: int) -> list[str]:
        return [argument.replace("{n}", str(size)).replace("{workers}", str(worker_count)) for argument in self.command]


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for_port(port: int) -> None:
    for _ in range(1000):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise SystemExit(f"timed out after 20 s waiting for 127.0.0.1:{port} to accept connections")


def read_metric(command: list[str], pattern: str) -> float:
    """Runs `command`, and returns the number that the last match of `pattern` captures in its output."""
    return float(re.findall(pattern, subprocess.check_output(command, text=True, stderr=subprocess.STDOUT))[-1])


def measure_throughput(program: Program, worker_count: int, size: int, duration_seconds: int) -> float:
    command = program.substitute_placeholders(worker_count, size)
    if program.metric_pattern:
        return read_metric(command, program.metric_pattern)
    if not program.port:
        start = time.monotonic()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return 1 / (time.monotonic() - start)
    with start_process(command, stderr=subprocess.DEVNULL):
        wait_for_port(program.port)
        time.sleep(0.3)
        url = f"http://127.0.0.1:{program.port}/"
        return read_metric(["wrk", "-t1", f"-c{2 * worker_count * size + 2}", f"-d{duration_seconds}s", url],
                           r"Requests/sec: +([0-9.]+)")


@contextlib.contextmanager
def start_postgresql(directory: Path) -> Iterator[list[str]]:
    """Runs a temporary server in `directory`, and yields the client's connection arguments."""
    bin_directory, port = Path(glob.glob("/usr/lib/postgresql/*/bin")[0]), find_free_port()
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    directory.chmod(0o777)
    subprocess.run(
        [bin_directory / "initdb", "-A", "trust", "-U", "bench", "-N", "data"],
        user=user,
        cwd=directory,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    with start_process(
        [str(bin_directory / "postgres"), "-D", "data", "-p", str(port), "-k", "", "-h", "127.0.0.1", "-F"],
        user=user,
        cwd=directory,
        stderr=subprocess.DEVNULL,
    ):
        wait_for_port(port)
        time.sleep(1)
        yield ["-h", "127.0.0.1", "-p", str(port), "-U", "bench", "postgres"]


def prepare_programs(directory: Path, connection_arguments: list[str]) -> list[Program]:
    (directory / "input").write_text(" ".join(map(str, random.Random(1).choices(range(5000), k=500_000))))
    (directory / "jobs").write_text("0.01\n" * 400)
    (directory / "query.sql").write_text("select count(*) from generate_series(1, 8000);\nselect pg_sleep(0.004);\n")
    subprocess.run(["javac", "-d", directory, SUBJECTS_DIRECTORY / "Server.java"], check=True)
    port = find_free_port()
    gunicorn = [
        "gunicorn",
        "--chdir",
        str(SUBJECTS_DIRECTORY),
        "-b",
        f"127.0.0.1:{port}",
        "-k",
        "gthread",
        "--keep-alive",
        "0",
        "app:app",
    ]
    return [
        Program("xz -T", ["xz", "-6", "--block-size=64KiB", "-T{n}", "-kf", str(directory / "input")]),
        Program("xargs -P", ["xargs", "-a", str(directory / "jobs"), "-n1", "-P{n}", "sleep"]),
        Program("sysbench", ["sysbench", "cpu", "--time=1", "--threads={n}", "run"], r"events per second: +([0-9.]+)"),
        Program(
            "pgbench -c",
            ["pgbench", "-n", "-T1", "-c{n}", "-f", str(directory / "query.sql"), *connection_arguments],
            r"tps = ([0-9.]+)",
        ),
        Program("gunicorn --threads", [*gunicorn, "--threads", "{n}"], port=port),
        Program("JVM server", ["java", "-cp", str(directory), "Server", str(port), "{n}"], port=port),
        Program(
            "gunicorn workers x threads",
            [*gunicorn, "-w", "{workers}", "--threads", "{n}"],
            port=port,
            worker_counts=(1, 2, 3),
        ),
    ]


def run_study(bin_directory: Path, program: Program, duration_seconds: int, sizes: list[int]) -> None:
    options = ["--metric", program.metric_pattern] if program.metric_pattern else []
    options += ["--url", f"http://127.0.0.1:{program.port}/"] if program.port else []
    record = run_pooltune(bin_directory, "tune", "--sizes", "1..64", *options, "--", *program.command)
    recommendation = record["recommendations"][0]
    worker_count, size = recommendation["workers"] or 1, recommendation["size"]
    start = time.monotonic()
    scan_sizes = sorted({*sizes, size})
    configurations = [(count, n) for count in program.worker_counts for n in scan_sizes]
    random.shuffle(configurations)
    throughputs = {pair: measure_throughput(program, *pair, duration_seconds) for pair in configurations}
    full_scan_seconds = (time.monotonic() - start) / len(configurations) * 64 * len(program.worker_counts)
    curves = {
        count: apply_median_filter({n: throughputs[count, n] for n in scan_sizes}) for count in program.worker_counts
    }
    min_size, max_size = find_right_size_range(curves[worker_count])
    peak_fraction = curves[worker_count][size] / max(max(curve.values()) for curve in curves.values())
    print_row(
        program.name,
        f"{worker_count} x {size}" if recommendation["workers"] else size,
        "yes" if recommendation["verified"] else "no",
        f"{min_size} to {max_size}",
        f"{peak_fraction:.0%}",
        recommendation["sizes_tried"],
        f"{record['elapsed_seconds']:.0f}",
        f"{full_scan_seconds:.0f}",
    )


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--only", default="", help="a substring of a program's name")
    parser.add_argument("--seconds", type=int, default=2, help="the duration of each wrk run")
    parser.add_argument("--thin", action="store_true", help="above 16, scan only every fourth size, and scale the time")
    options = parser.parse_args()
    install_packages("xz-utils", "sysbench", "postgresql", "gunicorn", "wrk", "default-jdk-headless")
    sizes = [size for size in range(1, 65) if not options.thin or size <= 16 or size % 4 == 0]
    print_header(
        "program",
        "answer",
        "verified",
        "right, by the scan",
        "of peak",
        "sizes tried",
        "seconds",
        "one run of each size",
    )
    with tempfile.TemporaryDirectory() as directory, start_postgresql(Path(directory)) as connection_arguments:
        for program in prepare_programs(Path(directory), connection_arguments):
            if options.only in program.name:
                run_study(options.bin, program, options.seconds, sizes)


if __name__ == "__main__":
    main()
