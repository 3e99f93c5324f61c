"""Runs the built command, which CTest names in the environment."""
import csv
import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest

POOLTUNE = os.environ["POOLTUNE"]
FIXTURES = Path(__file__).parents[1] / "fixtures"
SCHEMA = json.loads((Path(__file__).parents[3] / "docs/record.schema.json").read_text())
DATA = Path(os.environ.get("POOLTUNE_TEST_DATA") or "/nonexistent")

# A task and a window that give a result on a busy machine too.
QUICK_TRIAL = ["--wait", "1ms", "--duration", "200ms"]


def run_command(*words, status=0, **options):
    process = subprocess.run([POOLTUNE, *map(str, words)], capture_output=True, text=True, timeout=300, **options)
    assert process.returncode in (status if isinstance(status, tuple) else (status,)), process.stdout + process.stderr
    return process


def run_json(command, *words, **options):
    """Every record that a test sees is validated against the published schema."""
    saved = json.loads(run_command(command, "--json", *words, **options).stdout)
    jsonschema.Draft202012Validator(SCHEMA).validate(saved)
    return saved


def run_refused(*words):
    process = run_command(*words, status=2)
    assert process.stdout == "" and process.stderr.startswith("pooltune: ")
    return process.stderr


def load_expected_rows(table):
    if not DATA.exists():
        pytest.skip("POOLTUNE_TEST_DATA is not set", allow_module_level=True)
    with open(DATA / table, newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t"))


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root
