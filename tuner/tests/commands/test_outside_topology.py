import pytest
from support import DATA, load_expected_rows, run_json, run_refused


@pytest.mark.parametrize("case", load_expected_rows("topologies/expected.tsv"), ids=lambda case: case["file"])
def test_counts_only_allowed_cpus_and_nodes(case):
    topology = run_json("topology", "--xml", DATA / "topologies" / case["file"])["topology"]
    columns = {"packages": "allowed_packages_with_cpus", "numa_nodes": "allowed_numa_nodes_with_cpus",
               "cores": "allowed_cores", "hardware_threads": "allowed_pus", "effective_cpus": "allowed_pus"}
    assert {key: topology[key] for key in columns} == {key: int(case[column]) for key, column in columns.items()}


@pytest.mark.parametrize("case", load_expected_rows("cgroups/expected.tsv"), ids=lambda case: case["case"])
def test_finds_the_quota_and_its_file(case):
    topology = run_json("topology", "--sysroot", DATA / "cgroups" / case["case"])["topology"]
    if case["quota_cpus"] in ("none", "unknown"):
        assert (topology["cpu_quota"], topology["cpu_quota_state"]) == (None, case["quota_cpus"])
    else:
        assert topology["cpu_quota"] == pytest.approx(float(case["quota_cpus"]))
        assert topology["cpu_quota_file"].rsplit("/", 1)[0] == "/" + case["limit_found_in"]
        assert topology["cgroup_version"] == int(case["cgroup_version"])


def test_rejects_xml_that_hwloc_cannot_load():
    assert "xml-v3.xml" in run_refused("topology", "--xml", DATA / "topologies/unsupported/xml-v3.xml")
