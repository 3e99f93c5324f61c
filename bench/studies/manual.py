#!/usr/bin/env python3
"""Runs each `sh` example of the manual verbatim, in one temporary directory per page."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

from common import ROOT, create_parser, install_packages
from programs import start_postgresql


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("pages", type=Path, nargs="*", default=sorted((ROOT / "docs").glob("*.md")))
    options = parser.parse_args()
    install_packages("postgresql", "gunicorn", "sysbench", "xz-utils", "default-jdk-headless")
    for page in options.pages:
        with tempfile.TemporaryDirectory() as directory, start_postgresql(Path(directory)) as database:
            environment = {**os.environ, "PATH": f"{options.bin.resolve()}:{os.environ['PATH']}",
                           "POOLTUNE_SOURCE": str(ROOT), "PGHOST": database[1], "PGPORT": database[3],
                           "PGUSER": database[5], "PGDATABASE": database[6]}
            for example in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
                subprocess.run(["bash", "-exc", example], cwd=directory, env=environment, check=True)


if __name__ == "__main__":
    main()
