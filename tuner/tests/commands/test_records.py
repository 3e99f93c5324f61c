import csv
import io
import json
import os
import re
import shutil
import subprocess

import pytest

from support import FIXTURES, POOLTUNE, SCHEMA, run_command, run_json, run_refused

VERSION_1_RECORDS = sorted((FIXTURES / "version-1").glob("*.json"))
COMMANDS = "topology recommend sweep tune observe plan fit audit compare report plot schema completion".split()


def contains_json(actual, expected):
    if isinstance(expected, dict):
        return all(contains_json(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(contains_json, actual, expected))
    return actual == expected


def read_csv_report(path):
    return list(csv.DictReader(io.StringIO(run_command("report", path, "--format", "csv").stdout)))


def render_report(tmp_path, trials=(), report_format="text", **recommendation):
    """The report of a minimal record, on one line. The summaries are the trials that were not retried."""
    record = {
        "schema_version": 1,
        "command": "tune",
        "recommendations": [{"size": 8, "verified": True, **recommendation}],
        "trials": trials,
        "summaries": [trial for trial in trials if not trial.get("retried")],
    }
    (tmp_path / "run.json").write_text(json.dumps(record))
    return " ".join(run_command("report", tmp_path / "run.json", "--format", report_format).stdout.split())


def test_the_published_schema_is_current():
    assert json.loads(run_command("schema").stdout) == SCHEMA


@pytest.mark.parametrize("path", VERSION_1_RECORDS, ids=lambda path: path.stem)
def test_a_version_1_record_loads_losslessly_and_renders_in_every_format(path):
    assert contains_json(run_json("report", path), json.loads(path.read_text()))
    assert run_command("report", path).stdout.strip()
    assert run_command("report", path, "--format", "markdown").stdout.startswith("**")
    assert len(read_csv_report(path)) > 0


@pytest.mark.parametrize(
    "name, plot_kinds",
    [
        ("sweep", "sizes configurations heat-map percentiles time"),
        ("plan", "rates"),
        ("fit", "fit"),
        ("compare", "comparison"),
        ("observe", "thread-groups"),
        ("tune", "sizes"),
    ],
)
def test_plot_kinds_match_the_command(tmp_path, name, plot_kinds):
    run_command("plot", FIXTURES / f"version-1/{name}.json", "--out", tmp_path)
    assert all(list(tmp_path.glob(f"{kind}*.png")) for kind in plot_kinds.split())


def test_rejects_a_record_from_a_newer_version(tmp_path):
    (tmp_path / "run.json").write_text('{"schema_version": 2}')
    assert "newer" in run_refused("report", tmp_path / "run.json")


@pytest.mark.parametrize(
    "size_role, parameters, expected_headline, expected_title",
    [
        ("processes", {}, "Use 8 processes.", "| processes |"),
        ("connections", {}, "Use 8 connections.", "| connections |"),
        ("threads", {"workers": 2}, "Use 2 workers with 8 threads each.", "| workers x threads |"),
        (
            "threads",
            {"connections": 4, "batch": 16},
            "Use 8 threads, 4 connections and batch = 16.",
            "| connections x batch x threads |",
        ),
    ],
)
def test_report_names_the_size_and_parameters_by_role(
    tmp_path, size_role, parameters, expected_headline, expected_title
):
    trials = [{"size": 8, "parameters": parameters}]
    report = render_report(tmp_path, trials, "markdown", size_role=size_role, parameters=parameters)
    assert expected_headline in report and expected_title in report and "| recommended |" in report


def test_report_warns_of_a_prediction_from_unverified_input(tmp_path):
    report = render_report(tmp_path, basis="predicted", verified=False, doubt="its input is not verified")
    assert report.startswith("Predicted: use 8 threads. It is not verified because its input is not verified.")


@pytest.mark.parametrize("basis, verb", [("measured", "meets"), ("predicted", "is predicted to meet")])
def test_report_gives_the_right_sizes_for_a_goal(tmp_path, basis, verb):
    report = render_report(tmp_path, basis=basis, goal={"rate": 100, "met": True}, right_sizes={"low": 7, "high": 11})
    assert f"Any size from 7 to 11 {verb} the goal and is not oversized." in report


def test_report_lists_recovered_attempts_in_one_warning(tmp_path):
    trials = [
        {"size": 8, "failure": "exit status 7", "retried": True},
        {"size": 8},
        {"size": 4, "failure": "exit status 5", "retried": True},
        {"size": 4},
        {"size": 16, "failure": "exit status 9", "retried": True},
        {"size": 16, "failure": "exit status 9"},
    ]
    report = render_report(tmp_path, trials)
    assert "2 attempts failed and then succeeded on a retry, at sizes 4, 8. First cause: exit status 7" in report
    assert report.count("exit status 7") == report.count("exit status 9") == 1


def test_only_the_remark_column_of_a_text_report_has_an_arrow_prefix(tmp_path):
    trials = [{"size": 8, "queue": "<- first"}, {"size": 4, "queue": "second"}]
    assert "<- first <- recommended" in render_report(tmp_path, trials)
    assert r"| \<- first | recommended |" in render_report(tmp_path, trials, "markdown")


@pytest.fixture(scope="module")
def injection_record(tmp_path_factory):
    """The path of a record with HTML and spreadsheet-formula injection in its strings. Its HTML report is beside it."""
    path = tmp_path_factory.mktemp("injection") / "run.json"
    record = json.loads((FIXTURES / "version-1/sweep.json").read_text())
    for entry in record["trials"] + record["summaries"] + record["recommendations"]:
        entry["workload"] = '=1+1, "x"\n<script>alert(1)</script>' + "long" * 40
    record["command_line"].append("<script>alert(2)</script>")
    path.write_text(json.dumps(record))
    run_command("report", path, "--format", "html", "--out", path.with_suffix(".html"))
    return path


def test_html_and_csv_escape_workload_names(injection_record):
    page = injection_record.with_suffix(".html").read_text()
    assert "<script" not in page and "pooltune sweep" in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)', page)) and "<img" in page
    assert read_csv_report(injection_record)[0]["workload"].startswith('\'=1+1, "x"')


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
@pytest.mark.parametrize("width", [1280, 375])
def test_html_fits_the_viewport_and_loads_its_plots(injection_record, tmp_path, width):
    # An iframe sets the viewport width, because the minimum width of a headless window exceeds 375 pixels.
    (tmp_path / "frame.html").write_text(
        f"""<iframe src="{injection_record.with_suffix('.html').as_uri()}" width="{width}" onload="
        const page = this.contentDocument;
        document.title = 'overflow ' + (page.documentElement.scrollWidth > {width}) +
                         ', drawn ' + [...page.images].every(image => image.naturalWidth > 0)"></iframe>"""
    )
    dom = subprocess.run(
        [
            "chromium",
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--allow-file-access-from-files",
            *["--no-sandbox"] * (os.geteuid() == 0),
            f"--user-data-dir={tmp_path}",
            "--dump-dom",
            (tmp_path / "frame.html").as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=200,
    ).stdout
    assert "<title>overflow false, drawn true</title>" in dom


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"pooltune {command}" in run_command(command, "--help").stdout.split("Example:")[1]


@pytest.mark.parametrize(
    "arguments, expected_completion",
    [("reco", "recommend"), ("plan --sc", "--scenario"), ("plan --emit gu", "gunicorn")],
)
def test_bash_completes_commands_options_and_values(arguments, expected_completion):
    script = f"""source <("$0" completion); COMP_WORDS=(pooltune {arguments}); COMP_CWORD={len(arguments.split())}
                 _pooltune; echo $COMPREPLY"""
    assert subprocess.check_output(["bash", "-c", script, POOLTUNE], text=True).strip() == expected_completion
