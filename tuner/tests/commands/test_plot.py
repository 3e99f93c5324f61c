import json
import os

import pytest

from support import FIXTURES, QUICK_TRIAL, run_command, run_json, run_refused

FIT_RECORD = FIXTURES / "version-1/fit.json"  # plotted as fit.png, then fit.svg


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_draws_a_series_for_each_queue_and_renders_names_literally(tmp_path):
    record = run_json("sweep", *QUICK_TRIAL, "--sizes", "1,2", "--queues", "unbounded,priority", "--repeats", 1)
    for entry in record["summaries"] + record["recommendations"]:
        entry["workload"] = "costs $5 or $\\frac <b>"
    (tmp_path / "run.json").write_text(json.dumps(record))
    run_command("plot", tmp_path / "run.json", "--out", tmp_path / "plots")
    svg_path = next((tmp_path / "plots").glob("sizes-*.svg"))
    assert all(text in svg_path.read_text() for text in ("unbounded", "priority", "formula", "$5 or $\\frac &lt;b"))
    assert svg_path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_rejects_a_record_without_measurements_and_invalid_json(tmp_path):
    run_command("topology", "--out", tmp_path / "run.json")
    assert "nothing to plot" in run_refused("plot", tmp_path / "run.json", "--out", tmp_path)
    (tmp_path / "run.json").write_text("{")
    assert "not valid JSON" in run_refused("plot", tmp_path / "run.json")


def test_replaces_empty_files_and_its_own_images_atomically(tmp_path):
    output_directory = tmp_path / "plots"
    output_directory.mkdir()
    (output_directory / "fit.png").touch()
    (output_directory / "other.png").write_bytes(b"user data")
    run_command("plot", FIT_RECORD, "--out", output_directory)
    before = read_files(output_directory)
    os.link(output_directory / "fit.png", tmp_path / "hard-link.png")  # a write in place would modify this too

    record = json.loads(FIT_RECORD.read_text())
    record["fit"]["sigma"] += 0.25
    (tmp_path / "run.json").write_text(json.dumps(record))
    run_command("plot", tmp_path / "run.json", "--out", output_directory)

    after = read_files(output_directory)
    assert set(after) == {"fit.png", "fit.svg", "other.png"} and after["other.png"] == b"user data"
    assert after["fit.png"] != before["fit.png"] and after["fit.svg"] != before["fit.svg"]
    assert (tmp_path / "hard-link.png").read_bytes() == before["fit.png"]


@pytest.mark.parametrize(
    "name, content",
    [
        ("fit.png", b"\x89PNG\r\n\x1a\n\0\0\0\x15tEXtSoftware\0pooltune-gui"),
        ("fit.svg", b'<?xml version="1.0"?><svg><metadata><dc:title>pooltune</dc:title></metadata></svg>'),
        ("fit.svg", b"notes on pooltune"),
    ],
    ids=["png", "svg", "text"],
)
def test_writes_nothing_if_an_output_path_holds_a_file_from_another_program(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    message = run_refused("plot", FIT_RECORD, "--out", tmp_path)
    assert str(tmp_path / name) in message and "--out" in message
    assert read_files(tmp_path) == {name: content}


def test_does_not_replace_its_input(tmp_path):
    (tmp_path / "fit.svg").write_bytes(FIT_RECORD.read_bytes())
    assert "refusing to replace" in run_refused("plot", tmp_path / "fit.svg", "--out", tmp_path)
    assert read_files(tmp_path) == {"fit.svg": FIT_RECORD.read_bytes()}


@pytest.mark.parametrize("create_node", [os.mkdir, os.mkfifo])
def test_writes_nothing_if_an_output_path_is_not_a_regular_file(tmp_path, create_node):
    create_node(tmp_path / "fit.svg")
    assert "not a regular file" in run_refused("plot", FIT_RECORD, "--out", tmp_path)
    assert os.listdir(tmp_path) == ["fit.svg"]
