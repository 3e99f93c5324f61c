import os

import pytest

from support import run_command, run_json, run_refused

POOL = "spring.task.execution.pool."
VALID_YAML = """\
defaults: &sizes {core-size: 4, max-size: 99}
spring:
  application.version: @project.version@
  task:
    execution:
      pool:  # größer
        <<: *sizes
        maxSize:\t${POOL_MAX:${app.threads}}
        queue_capacity: 100
app: {threads: 16}
---
spring.config.activate.on-profile: prod & !eu
spring.task.execution.pool.core-size: 6
"""


def audit_text(tmp_path, text, *arguments, name="application.properties", **options):
    (tmp_path / name).write_bytes(text.encode())
    return run_json("audit", tmp_path / name, *arguments, **{"status": (0, 1), **options})


def get_pool_sizes(record):
    return [(pool["core"], pool["max"], pool["queue_capacity"]) for pool in record["pools"]]


@pytest.mark.parametrize(
    "text, rule, severity, line",
    [
        (f"{POOL}core-size=2\n{POOL}max-size=9", "unreachable-max", "error", 2),
        (f"{POOL}queue-capacity=5\n{POOL}max-size=4", "max-below-core", "error", 2),
        (f"#\n{POOL}core-pool-size=4", "ignored-key", "error", 2),
        ("server.tomcat.max-threads=4", "ignored-key", "error", 1),
        ("spring.datasource.hikari.max-pool-size=4", "ignored-key", "error", 1),
        (f"{POOL}keep-alive=60", "keep-alive-unit", "error", 1),
        (f"{POOL}keep-alive=1.5s", "invalid-value", "error", 1),
        (f"{POOL}core-size=2", "unbounded-queue", "warning", 1),
        (f"{POOL}queue-capacity=0", "unbounded-threads", "warning", 1),
        ("server.tomcat.threads.max=400\nspring.datasource.url=x", "threads-exceed-connections", "warning", 1),
        ("server.tomcat.threads.max=400\nspring.threads.virtual.enabled=true", "virtual-threads", "warning", 1),
        ("mail.corePoolSize=2\nmail.maxPoolSize=9\nmail.queueCapacity=2147483647", "unreachable-max", "error", 2),
        (f"{POOL}core-size=${{NOT_SET_ANYWHERE}}", "unresolved", "note", 1),
    ],
)
def test_reports_rule_severity_and_line(tmp_path, text, rule, severity, line):
    findings = audit_text(tmp_path, text, status=int(severity == "error"))["findings"]
    assert (rule, severity, line) in [(finding["rule"], finding["severity"], finding["line"]) for finding in findings]


def test_reads_yaml_with_merges_placeholders_and_profiles(tmp_path):
    for text in (VALID_YAML, "\ufeff" + VALID_YAML.replace("\n", "\r\n")):
        record = audit_text(tmp_path, text, name="application.yml", status=0)
        assert get_pool_sizes(record)[0] == (4, 16, 100)
    environment = {**os.environ, "POOL_MAX": "32"}
    record = audit_text(tmp_path, VALID_YAML, "--profile", "prod", name="application.yml", env=environment)
    assert get_pool_sizes(record)[0] == (6, 32, 100)
    (tmp_path / "application-eu.properties").write_text(f"{POOL}queue-capacity=7")
    record = audit_text(tmp_path, VALID_YAML, "--profile", "prod,eu", name="application.yml")
    assert get_pool_sizes(record)[0] == (4, 16, 7)


def test_never_prints_the_value_of_an_unrelated_key(tmp_path):
    (tmp_path / "a.properties").write_text(f"db.password=s3cr3t\n{POOL}core-size=${{db.password}}\n{POOL}odd=s3cr3t")
    for output_format in ("text", "json", "github"):
        process = run_command("audit", tmp_path / "a.properties", "--format", output_format, status=1)
        assert "s3cr3t" not in process.stdout + process.stderr and "invalid-value" in process.stdout


EXPONENTIAL_ALIASES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12)
)


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("a.yml", "a: 1\nb: [1,\nc: 2", "line 3"),
        ("a.yml", "a: 1\na: 2", "line 2"),
        ("a.yml", "a:\n\tb: 1", "line 2"),
        ("a.yml", 'a: "open\nb: 1\n', "line 2"),
        ("a.yml", EXPONENTIAL_ALIASES, "aliases"),
        ("a.yml", "a: &a [*a]", "alias"),
        ("a.yml", "a: " + "[" * 5000, "line 1"),
        ("a.yml", ",", "line 1"),
        ("a.properties", "\na=\\u12", "line 2"),
        ("a.properties", f"{POOL}core-size=${{a}}\na=${{b}}\nb=${{a}}", "cycle"),
    ],
    ids=range(10),
)
def test_rejects_a_malformed_file(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in run_refused("audit", tmp_path / name)


def test_compares_an_executor_from_code_with_the_right_size():
    findings = run_json(
        "audit",
        "--core",
        2,
        "--max",
        4,
        "--queue",
        4000,
        "--cpu",
        "1ms",
        "--wait",
        "9ms",
        "--cpus",
        2,
        "--rate",
        800,
        "--slo",
        "p99=50ms",
    )["findings"]
    assert {finding["rule"] for finding in findings} == {"too-small", "queue-wait"}
    assert any("wait 10 s" in finding["message"] for finding in findings)


@pytest.mark.parametrize("threads, pool, status", [
    (1, "server.tomcat", 1), (10, "server.tomcat", 0), (200, "server.tomcat", 1), (10, "server.jetty.threads", 3),
])
def test_check_fails_on_a_wrong_size_of_the_selected_pool(tmp_path, threads, pool, status):
    file = tmp_path / "application.properties"
    file.write_text(f"server.tomcat.threads.max={threads}\n{POOL}core-size=1\n")
    arguments = ["audit", file, "--cpu", "200us", "--wait", "10ms", "--slots", 8, "--cpus", 2, "--pool", pool]
    run_command(*arguments)
    run_command(*arguments, "--check", status=status)


def test_measures_configured_pools_and_the_recommended_pool(tmp_path):
    (tmp_path / "a.properties").write_text(
        "".join(f"{name}.corePoolSize=1\n{name}.maxPoolSize=1\n{name}.queueCapacity=1\n" for name in ("mail", "orders"))
    )
    arguments = [
        "--wait",
        "10ms",
        "--rate",
        400,
        "--slo",
        "p50=5s",
        "--duration",
        "300ms",
        "--settings",
        tmp_path / "a.properties",
    ]
    recommended, mail, _, combined = run_json("recommend", *arguments)["contrasts"]
    assert recommended["rejected"] == 0 < mail["rejected"] and recommended["submitted"] == mail["submitted"]
    assert [task_class["name"] for task_class in combined["classes"]] == ["mail", "orders"]
    assert "mail, orders" in run_refused("recommend", *arguments, "--pool", "other")
