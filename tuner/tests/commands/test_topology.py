import os

from support import FIXTURES, run_command, run_json, run_refused, write_tree

CGROUP_V2_FILES = {
    "proc/self/cgroup": "0::/team/job\n",
    "proc/self/mountinfo": "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
    "sys/fs/cgroup/cgroup.controllers": "cpu memory\n",
    "sys/fs/cgroup/team/job/cpu.max": "max 100000\n",
}


def test_follows_the_affinity_mask():
    cpu = max(os.sched_getaffinity(0))
    topology = run_json("topology", preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))["topology"]
    assert (topology["hardware_threads"], topology["cores"], topology["cpus"]) == (1, 1, [cpu])


def test_parent_cgroup_limits_apply_and_sysroot_excludes_the_host(tmp_path):
    write_tree(tmp_path, {**CGROUP_V2_FILES, "sys/fs/cgroup/team/cpu.max": "75000 50000\n",
                          "sys/fs/cgroup/team/memory.max": "1048576\n"})
    topology = run_json("topology", "--sysroot", tmp_path)["topology"]
    assert (topology["effective_cpus"], topology["cpu_quota_file"]) == (1.5, "/sys/fs/cgroup/team/cpu.max")
    assert topology["memory_limit_bytes"] == 1048576
    assert (topology["memory_bytes"], topology["hardware_threads"]) == (None, None)


def test_version_1_is_read_from_the_cpu_controller(tmp_path):
    write_tree(tmp_path, {"proc/self/cgroup": "3:cpuset:/other\n2:cpu,cpuacct:/job\n",
                          "proc/self/mountinfo": "30 20 0:26 / /cg rw - cgroup cgroup rw,cpu,cpuacct\n",
                          "cg/job/cpu.cfs_quota_us": "25000\n", "cg/job/cpu.cfs_period_us": "100000\n"})
    assert run_json("topology", "--sysroot", tmp_path)["topology"]["cpu_quota"] == 0.25


def test_a_weight_without_a_quota_suggests_the_cpus_option(tmp_path):
    write_tree(tmp_path, {**CGROUP_V2_FILES, "sys/fs/cgroup/team/job/cpu.weight": "39\n"})
    assert "--cpus" in run_command("topology", "--sysroot", tmp_path).stdout


def test_an_unmounted_cgroup_has_an_unknown_quota(tmp_path):
    write_tree(tmp_path, {**CGROUP_V2_FILES, "proc/self/mountinfo": ""})
    assert run_json("topology", "--sysroot", tmp_path)["topology"]["cpu_quota_state"] == "unknown"


def test_reads_another_machines_xml():
    topology = run_json("topology", "--xml", FIXTURES / "two-sockets.xml")["topology"]
    assert [topology[key] for key in ("packages", "numa_nodes", "cores", "effective_cpus")] == [2, 2, 4, 8]


def test_rejects_a_file_that_is_not_a_topology(tmp_path):
    (tmp_path / "empty.xml").write_text("<topology/>")
    assert "empty.xml" in run_refused("topology", "--xml", tmp_path / "empty.xml")
