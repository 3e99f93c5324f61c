"""--out replaces only what pooltune wrote and can write again."""
import json
import os
import shutil
import signal
import subprocess

import pytest
from support import FIXTURES, POOLTUNE, QUICK_TRIAL, run_command, run_refused

SETTINGS = "server.tomcat.threads.max=20\n"


@pytest.fixture
def saved_run(tmp_path):
    return shutil.copyfile(FIXTURES / "version-1/recommend.json", tmp_path / "run.json")


@pytest.mark.parametrize("command", [
    "plan --cpu 1ms --wait 9ms --emit spring --out {file}",
    "audit {file} --out {file}",
    "topology --out {file}",
    "report {run} --emit spring --out {file}",
    "tune --out {file} -- touch {file}.{{n}}",
])
def test_refuses_to_replace_a_users_file_before_measuring(tmp_path, saved_run, command):
    file = tmp_path / "application.properties"
    file.write_text(SETTINGS)
    assert "--out" in run_refused(*command.format(file=file, run=saved_run).split())
    assert file.read_text() == SETTINGS and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("command", [
    "report {run} --out {run}",
    "report {run} --json --out {link}",
    "plan {run} --out {run}",
    "fit {run} --out {run}",
    "audit --core 4 --run {run} --out {run}",
    "compare {run} {run} --out {run}",
    "compare {directory} {directory} --out {run}",
    "report {other} --format csv --out {run}",
])
def test_refuses_to_replace_an_input_or_a_saved_run(tmp_path, saved_run, command):
    content = saved_run.read_text()
    (tmp_path / "link").symlink_to(saved_run)
    paths = {"run": saved_run, "link": tmp_path / "link", "directory": tmp_path}
    assert "--out" in run_refused(*command.format(**paths, other=FIXTURES / "version-1/sweep.json").split())
    assert saved_run.read_text() == content


def test_replaces_an_empty_file_and_its_own_record(tmp_path, saved_run):
    (tmp_path / "empty").touch()
    for path in (tmp_path / "empty", saved_run):
        run_command("topology", "--out", path)
        assert json.loads(path.read_text())["command"] == "topology"


@pytest.mark.parametrize("options", ["--format markdown", "--format csv", "--format text", "--emit spring"])
def test_replaces_its_own_report_until_it_is_edited(tmp_path, saved_run, options):
    try:
        os.setxattr(saved_run, "user.test", b"1")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    report = tmp_path / "report"
    for _ in range(2):
        run_command("report", saved_run, *options.split(), "--out", report)
    with report.open("a") as file:
        file.write(SETTINGS)
    assert "edited" in run_refused("report", saved_run, *options.split(), "--out", report)


def test_a_failed_run_is_saved_beside_the_earlier_record(tmp_path, saved_run):
    content = saved_run.read_text()
    process = run_command("tune", "--out", saved_run, "--", "false", "{n}", status=3)
    assert saved_run.read_text() == content and "run.partial.json" in process.stderr
    assert json.loads((tmp_path / "run.partial.json").read_text())["trials"][0]["failure"]


def test_an_interrupted_run_is_saved_beside_the_earlier_record(tmp_path, saved_run):
    content = saved_run.read_text()
    command = [POOLTUNE, "sweep", *QUICK_TRIAL, "--sizes", "1..50", "--out", saved_run]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        for _ in range(4):
            process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert saved_run.read_text() == content
    assert json.loads((tmp_path / "run.partial.json").read_text())["interrupted"]
