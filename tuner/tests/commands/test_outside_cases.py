import os

import pytest

from support import DATA, load_expected_rows, run_json


@pytest.mark.parametrize("row", load_expected_rows("scaling/expected.tsv"), ids=lambda row: row["file"])
def test_fit_matches_reference_coefficients(row):
    fit = run_json("fit", DATA / "scaling" / row["file"])["fit"]
    for field, column in (("sigma", "sigma"), ("kappa", "kappa"), ("lambda", "lambda"), ("peak_concurrency", "peak_n")):
        expected = row["refit_" + column]
        assert fit[field] == (None if expected == "none" else pytest.approx(float(expected), rel=1e-3))


@pytest.mark.parametrize("row", load_expected_rows("spring/expected.tsv"), ids=lambda row: row["file"])
def test_audit_reads_expected_pool_settings(row):
    variables = dict([row["env"].split("=")]) if row["env"] != "-" else {}
    record = run_json(
        "audit",
        DATA / "spring" / row["file"],
        *(["--profile", row["profile"]] if row["profile"] != "-" else []),
        env={**os.environ, **variables},
        status=(0, 1)
    )
    pool = next(pool for pool in record["pools"] if pool["prefix"] == row["prefix"])
    assert pool["kind"] == row["kind"]
    for field, column, scale in (
        ("core", "core_or_min", 1),
        ("max", "max", 1),
        ("queue_capacity", "queue", 1),
        ("keep_alive_seconds", "keep_alive_ms", 1e-3),
    ):
        expected = row[column].rstrip("*")
        assert pool[field] == (pytest.approx(int(expected) * scale) if expected.isdigit() else None)
        assert (field in pool["defaults"]) == row[column].endswith("*")


@pytest.mark.parametrize(
    "pair", sorted({(row["old"], row["new"]) for row in load_expected_rows("gbench/expected_compare.tsv")})
)
def test_compare_matches_reference_changes(pair):
    comparisons = run_json("compare", *(DATA / "gbench" / name for name in pair), status=(0, 1, 3))["comparisons"]
    by_name = {(row["name"], row["metric"]): row for row in comparisons}
    for row in load_expected_rows("gbench/expected_compare.tsv"):
        if (row["old"], row["new"]) != pair:
            continue
        if row["status"] != "compared":
            assert by_name[row["name"], "real_time"]["verdict"] == row["status"].replace("error", "failed")
            continue
        for metric, column in (("real_time", "real_change"), ("cpu_time", "cpu_change")):
            assert by_name[row["name"], metric]["change"] == pytest.approx(float(row[column]), abs=1e-5)


@pytest.mark.parametrize("row", load_expected_rows("gbench/expected_other.tsv"), ids=lambda row: row["name"])
def test_compare_reads_other_export_formats(row):
    path = DATA / "gbench" / row["file"]
    comparisons = run_json("compare", path, path)["comparisons"]
    comparison = next(comparison for comparison in comparisons if comparison["name"] == row["name"])
    assert comparison["samples"] == int(row["samples"])
    assert comparison["old"] == pytest.approx(float(row["mean"]), rel=0.05)
