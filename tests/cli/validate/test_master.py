"""The files around a tron file: MASTER.yaml, a service's other files, links and the system config."""

import json

import pytest

MASTER = "tron/prod/MASTER.yaml"
NODES = "nodes: [paasta, b]\n"
K8S = "k8s_options: {enabled: true, kubeconfig_path: /k}\n"
SYSTEM = {
    "clusters": ["prod"],
    "vault_cluster_map": {"prod": "main"},
    "volumes": [],
    "enable_tron_tsc": False,
    "docker_registry": "r.example.com",
}


def job(action=""):
    return f"job:\n  schedule: daily\n  actions:\n    run:\n      command: x\n      {action}\n"


def found(tronc, files, **system):
    tree = {"ads/tron-prod.yaml": job(), MASTER: NODES + K8S} | files
    tronc.write({f"soa/{name}": text for name, text in tree.items()})
    tronc.write({"etc/a.json": json.dumps(SYSTEM | system)})
    result = tronc("validate", "-d", "soa", "--system-config", "etc", "--format", "json")
    return [(one["rule"], one["line"]) for one in json.loads(result.stdout)["diagnostics"]]


def own_job(actions="{a: {command: x}}", node="b", schedule="daily"):
    return f"jobs: {{j: {{node: {node}, schedule: {schedule}, actions: {actions}}}}}"


@pytest.mark.parametrize(
    "text, rule",
    [
        ("ssh_options: {agnet: true}", "refused-value"),
        ("ssh_options: {connect_timeout: -1}", "refused-value"),
        ("ssh_options: {connect_timeout: '30', identities: null}", None),
        ("action_runner: {runner_type: shell}", "refused-value"),
        ("state_persistence: {name: s}", "missing-key"),
        ("state_persistence: {name: s, store_type: dynamodb, table_name: t}", "refused-value"),
        ("eventbus_enabled: 1", "wrong-type"),
        ("node_pools: [{name: p, nodes: [c]}]", "unknown-node"),
        ("node_pools: {p: {nodes: [b]}, q: {nodes: [p]}}", "unknown-node"),
        ("node_pools: [{name: p, nodes: []}]", "refused-value"),
        ("node_pools: [{nodes: [b]}]", "refused-value"),
        ("node_pools: [{nodes: [paasta, b]}]\n" + own_job(node="paasta_b"), None),
        (own_job("[{name: a, command: x}, {name: c, command: '{shortdate}', requires: [a]}]"), None),
        (own_job(node="c"), "unknown-node"),
        (own_job(schedule="often"), "invalid-schedule"),
        (own_job("{}"), "refused-value"),
        (own_job("[{command: x}]"), "refused-value"),
        (own_job("{cleanup: {command: x}}"), "invalid-name"),
        (own_job("{a: {command: '{nope}'}}"), "invalid-command"),
        (own_job("{a: {command: x, requires: [z]}}"), "invalid-dependency"),
        (own_job("{a: {command: x, requires: [a]}}"), "dependency-cycle"),
        (own_job("{a: {command: x, executor: kubernetes, cpus: 1, mem: 9}}"), "refused-value"),
    ],
)
def test_master_is_checked_as_tron_checks_it(tronc, text, rule):
    assert found(tronc, {MASTER: NODES + K8S + text}) == ([(rule, 3)] if rule else [])


@pytest.mark.parametrize("options", ["", "k8s_options: {enabled: true}", "k8s_options: {kubeconfig_path: /k}"])
def test_master_that_launches_no_pod(tronc, options):
    assert [rule for rule, _ in found(tronc, {MASTER: NODES + options})] == ["tron-cannot-run"]


@pytest.mark.parametrize("owner", ["ads", "other"])
@pytest.mark.parametrize("name", ["dependencies.yaml", "smartstack.yaml", "data.yaml"])
def test_files_that_paasta_parses_with_a_service(tronc, owner, name):
    files = {"ads/tron-prod.yaml": job("service: other")}
    assert found(tronc, files | {f"{owner}/{name}": "a: 1\na: 2\n"}) == []
    assert found(tronc, files | {f"{owner}/{name}": "a: b: c\n"}) == [("syntax", 1)]


def test_deployments_need_v2(tronc):
    files = {"ads/tron-prod.yaml": job("deploy_group: prod"), "ads/deployments.json": '{"v1": {}}'}
    assert [rule for rule, _ in found(tronc, files)] == ["missing-key"]


def test_pipeline_item_needs_a_step_or_parallel_steps(tronc):
    pipeline = "pipeline:\n- parallel: [{step: prod}, {wait: 1}]\n"
    files = {"ads/tron-prod.yaml": job("deploy_group: prod")}
    assert found(tronc, files | {"ads/deploy.yaml": pipeline}) == []
    assert found(tronc, files | {"ads/deploy.yaml": pipeline + "- wait: 1\n"}) == [("missing-key", 3)]


def test_secret_in_a_block_scalar_builds_no_pod(tronc):
    tronc.write({"ads/tron-prod.yaml": job("env:\n        A: |\n          SECRET(a)")})
    result = tronc("compile", "--image", "i")
    assert (result.returncode, result.stdout) == (1, "")
    assert 'a line break follows the secret "a"' in result.stderr


def test_ssh_action_needs_its_secret(tronc):
    files = {"ads/tron-prod.yaml": job("executor: ssh\n      env: {A: SECRET(a)}")}
    assert ("missing-secret", 7) in found(tronc, files)


def test_comments_and_nulls_in_the_system_config(tronc):
    unused = {"_comment": ["why"], "old": None}
    assert [] == found(
        tronc,
        {},
        vault_cluster_map={"prod": "main"} | unused,
        pool_node_affinities=unused,
        tron_k8s_cluster_overrides=unused,
        pool_limits={"prod": unused} | unused,
    )


def test_link_is_a_service_only_if_it_leaves_the_tree(tronc):
    tronc.write({"soa/ads/tron-prod.yaml": job(), "elsewhere/tron-prod.yaml": job()})
    (tronc.directory / "soa/alias").symlink_to("ads")
    (tronc.directory / "soa/web").symlink_to("../elsewhere")
    pods = json.loads(tronc("compile", "-d", "soa", "--image", "i", "-o", "json").stdout)["items"]
    assert [pod["metadata"]["labels"]["paasta.yelp.com/service"] for pod in pods] == ["ads", "web"]
