"""Rules of upstream, and promises of the interface, that no recorded case exercises."""

import json
import textwrap

import pytest

MASTER = """\
nodes: [paasta]
command_context: {hosts: [a, 1], blank: ' '}
k8s_options: {enabled: true, kubeconfig_path: /k}
"""


def write(tronc, action, job="", **others):
    body = textwrap.indent(textwrap.dedent(action), " " * 6)
    text = f"job:\n  schedule: daily\n  actions:\n    run:\n{body}\n{job}"
    tronc.write({"ads/tron-prod.yaml": text, "tron/prod/MASTER.yaml": MASTER, **others})


def found(tronc, *args):
    diagnostics = json.loads(tronc("validate", "--format", "json", *args).stdout)["diagnostics"]
    return [(one["severity"], one["rule"], one["line"]) for one in diagnostics]


def test_context_values_are_rendered_as_python_prints_them(tronc):
    write(tronc, "command: run {hosts} {node}")
    (pod,) = json.loads(tronc("compile", "--image", "i", "-o", "json").stdout)["items"]
    assert pod["spec"]["containers"][0]["args"] == ["run ['a', 1] paasta"]


@pytest.mark.parametrize(
    "action, job, expected",
    [
        ("command: '{blank}'", "", [("error", "invalid-command", 5)]),
        ("command: |\n  echo ${{HOME}}\n  true\n  echo ${USER}", "", [("error", "invalid-command", 8)]),
        ("command: echo {name:-x}", "", [("error", "invalid-command", 5)]),
        ("command: echo {name:>12}", "", [("warning", "invalid-command", 5)]),
        ("command: x\nenv: {TRON_ACTION: y}", "", [("warning", "ignored-key", 6)]),
        ("command: x\nexecutor: ssh\ncap_add: [FOO]", "", [("warning", "ignored-key", 7)]),
        ("command: x\nservice: adz\ndeploy_group: prod", "", [("error", "deploy-group", 6)]),
        ("command: x", "_unused: {a: !!set {x}, b: !!binary aGk=, c: !!omap [{x: 1}]}", []),
    ],
)
def test_verdict_and_line(tronc, action, job, expected):
    write(tronc, action, job)
    assert found(tronc) == expected


def test_a_misspelt_key_is_not_also_missing(tronc):
    others = {"ads/deploy.yaml": "pipeline: [{step: prod}]", "ads/monitoring.yaml": "{}"}
    write(tronc, "command: x", "  deploy_grup: prod\n  monitoring: {taem: ads}", **others)
    assert [rule for _, rule, _ in found(tronc)] == ["unknown-key", "unknown-key"]


def test_a_cycle_is_reported_at_its_first_line(tronc):
    edges = {"b": "c", "c": "d", "d": "b"}
    write(tronc, "{command: x, requires: [d]}", "".join(f"    {a}: {{command: x, requires: [{b}]}}\n" for a, b in edges.items()))
    assert found(tronc) == [("error", "dependency-cycle", 6)]


def test_pool_affinities_are_not_held_to_the_tron_schema(tronc):
    write(tronc, "command: x")
    affinities = {"default": {"a": [{"operator": "Exists", "values": []}], "b": [{"operator": "In", "values": ["1", "1"]}]}}
    assert found(tronc, "--set", "enable_tron_tsc=true", "--set", f"pool_node_affinities={json.dumps(affinities)}") == []


@pytest.fixture
def compare(tronc):
    def run(before, after, *flags):
        for side, action in (("a", before), ("b", after)):
            tronc.write({f"{side}/ads/tron-prod.yaml": f"job:\n  schedule: daily\n  actions:\n    run:\n      command: x\n{textwrap.indent(action, ' ' * 6)}\n"})
        return tronc("diff", "-d", "a", "--to-soa-dir", "b", *flags)

    return run


@pytest.mark.parametrize("value", ["DB_PASSWORD: *hunter2", "DB_PASSWORD:\n    20020", "URL: db://me:hunter2@host/x"])
def test_diff_hides_a_secret_wherever_it_would_show(compare, value):
    done = compare("", f"env:\n  {value}")
    assert done.returncode == 1 and "hunter2" not in done.stdout and "20020" not in done.stdout


def test_diff_sees_spark_actions(compare):
    text = compare("executor: spark", "executor: spark\nspark_args: {spark.a: 1}", "--move-pool", "batch=arm64").stdout
    assert 'spark_args.spark.a: (none) -> "1"' in text and "Moving batch to arm64" in text


def test_diff_tells_one_fault_from_another_of_its_rule(compare):
    assert compare("cpu: 1", "memory: 4", "--fail-on", "regression").returncode == 1


def test_diff_warns_of_a_misspelt_setting(compare):
    assert 'did you mean "enable_tron_tsc"' in compare("", "", "--to-set", "enable_tron_tcs=true").stderr


def test_becoming_unschedulable_is_a_regression_even_as_a_warning(tronc, compare):
    tronc.write({"b/.tronc.ini": "[rules]\nunschedulable = warning\n"})
    assert compare("", "cpus: 9\nnode_selectors: {instance_type: m6i.large}", "--fail-on", "regression").returncode == 1


def test_check_refuses_a_mistyped_built_in_kind(tronc):
    done = tronc("check", "-", stdin="{apiVersion: apps/v1, kind: Daemonset, metadata: {name: a}}")
    assert done.returncode == 1 and 'did you mean "DaemonSet"' in done.stdout


def test_audit_sees_a_node_pool_without_nodes(tronc, repository):
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": pod}
    daemon = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "a"}, "spec": spec}
    done = tronc("pools", "audit", "-", "--state", repository / "examples/nodepools.yaml", stdin=json.dumps(daemon))
    assert done.returncode == 1 and 'cannot run on the NodePool "gpu"' in done.stdout
