"""NodePools in `tronc pools`, and what they do to long runs."""

import json

import pytest

TYPE, ZONE, ARCH = "node.kubernetes.io/instance-type", "topology.kubernetes.io/zone", "kubernetes.io/arch"
FAMILY, CATEGORY = "karpenter.k8s.aws/instance-family", "karpenter.k8s.aws/instance-category"
TEAM = {"key": "example.com/team", "value": "ml", "effect": "NoSchedule"}
AUTO_MODE = {"group": "eks.amazonaws.com", "kind": "NodeClass", "name": "default"}


def node_pool(allows=None, pool="p", disruption=None, **spec):
    requirements = [{"key": key, "operator": "In", "values": values} for key, values in (allows or {}).items()]
    template = {"metadata": {"labels": {"yelp.com/pool": pool} if pool else {}},
                "spec": {"requirements": requirements, **spec}}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "maker"},
            "spec": {"template": template, "disruption": disruption}}


def run(tronc, command, objects, pool=None, **options):
    (tronc.directory / "nodes.json").write_text(json.dumps({"kind": "List", "items": objects}))
    (tronc.directory / "system.json").write_text(json.dumps({"node_pools": {} if pool is None else {"p": pool}}))
    return tronc(*command.split(), "--state", "nodes.json", "--system-config", "system.json", **options)


def rules(result):
    return sorted(diagnostic["rule"] for diagnostic in json.loads(result.stdout)["diagnostics"])


def job(hours=48, gpus=0, protection=None):
    container = {"name": "c", "image": "i:1", "resources": {"limits": {"nvidia.com/gpu": gpus} if gpus else {}}}
    pod = {"metadata": {"annotations": {"karpenter.sh/do-not-disrupt": protection} if protection else {}},
           "spec": {"containers": [container], "restartPolicy": "Never", "nodeSelector": {ARCH: "amd64"}}}
    return json.dumps({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "j"},
                       "spec": {"activeDeadlineSeconds": hours * 3600, "template": pod}})


EXPIRES, CONSOLIDATED = ["node-expires"], ["consolidated-run"]


@pytest.mark.parametrize("manifest, maker, expected", [
    (job(), node_pool(expireAfter="47h59m"), EXPIRES),
    (job(), node_pool(expireAfter="48h"), []),
    (job(721), node_pool(), EXPIRES),
    (job(721), node_pool(expireAfter="Never"), []),
    (job(protection="true"), node_pool(expireAfter="12h"), []),
    (job(protection="48h"), node_pool(expireAfter="12h"), []),
    (job(protection="30m"), node_pool(expireAfter="12h"), EXPIRES),
    (job(protection="true"), node_pool(expireAfter="12h", terminationGracePeriod="10m"), EXPIRES),
    (job(protection="true"), node_pool(expireAfter="12h", terminationGracePeriod="48h"), []),
    (job(361, protection="true"), node_pool(nodeClassRef=AUTO_MODE), EXPIRES),
    (job(gpus=1), node_pool(), CONSOLIDATED),
    (job(1, gpus=1), node_pool(), []),
    (job(gpus=1, protection="true"), node_pool(), []),
    (job(gpus=1), node_pool(disruption={"consolidationPolicy": "WhenEmpty"}), []),
    (job(gpus=1), node_pool(disruption={"consolidateAfter": "Never"}), []),
    (job(gpus=1), node_pool(disruption={"budgets": [{"nodes": "0"}]}), []),
    (job(gpus=1), node_pool(disruption={"budgets": [{"nodes": "0", "reasons": ["Drifted"]}]}), CONSOLIDATED),
    (job(gpus=1), node_pool(disruption={"budgets": [{"nodes": "0", "schedule": "@daily"}]}), CONSOLIDATED),
], ids=lambda _: "")
def test_long_runs(tronc, manifest, maker, expected):
    assert rules(run(tronc, "check - --format json", [maker], stdin=manifest)) == expected


def test_a_lifetime_in_days_is_refused(tronc):
    result = run(tronc, "check -", [node_pool(expireAfter="30d")], stdin=job())
    assert result.returncode != 0 and "such as 720h" in result.stdout + result.stderr


@pytest.mark.parametrize("family, gpus, verdict", [
    ("p6-b200", 8, "possible"), ("p6-b200", 9, "impossible"), ("gr6", 1, "possible"), ("g6f", 1, "unknown"),
    ("g4ad", 1, "impossible"),
])
def test_newer_families(tronc, family, gpus, verdict):
    result = run(tronc, "check - --format json", [node_pool({FAMILY: [family]})], stdin=job(1, gpus))
    assert f'"verdict": "{verdict}"' in json.dumps(json.loads(result.stdout))


@pytest.mark.parametrize("pool, maker, expected", [
    ({"zones": ["a"]}, node_pool({ZONE: ["a", "b"]}), ["pool-mismatch"]),
    ({"zones": ["a"]}, node_pool(), []),
    ({"arch": "amd64"}, node_pool({ARCH: ["amd64", "arm64"]}), ["pool-mismatch"]),
    ({"arch": "amd64"}, node_pool({ARCH: ["amd64", "arm64"], FAMILY: ["m5"]}), []),
    ({"instance_types": ["g5.xlarge"]}, node_pool({FAMILY: ["g5"]}), ["pool-mismatch"]),
    ({"taints": [TEAM]}, node_pool(), ["missing-taint"]),
    ({"taints": [TEAM]}, node_pool(taints=[TEAM]), []),
    ({}, node_pool(taints=[TEAM]), ["undeclared-taint"]),
    ({}, node_pool(startupTaints=[TEAM]), []),
])
def test_audit(tronc, pool, maker, expected):
    assert rules(run(tronc, "pools audit --format json", [maker], pool)) == expected


def test_a_startup_taint_on_a_node_is_no_fault(tronc):
    labels = {"yelp.com/pool": "p", "karpenter.sh/nodepool": "maker"}
    node = {"kind": "Node", "metadata": {"name": "n", "labels": labels}, "spec": {"taints": [TEAM]}}
    assert rules(run(tronc, "pools audit --format json", [node, node_pool()], {})) == ["undeclared-taint"]
    assert rules(run(tronc, "pools audit --format json", [node, node_pool(startupTaints=[TEAM])], {})) == []


def test_rendered_plugins_pass_the_audit_until_the_node_pool_changes(tronc):
    maker = node_pool({FAMILY: ["g5", "inf2"]}, taints=[TEAM])
    plugins = run(tronc, "pools render --addon device-plugins", [maker]).stdout
    assert "g5.48xlarge" in plugins and "inf2.xlarge" in plugins
    assert rules(run(tronc, "pools audit - --format json", [maker], stdin=plugins)) == []
    changed = node_pool({FAMILY: ["g5", "g6"]}, taints=[TEAM | {"key": "other"}])
    assert rules(run(tronc, "pools audit - --format json", [changed], stdin=plugins)) == [
        "daemonset-misses", "stale-instance-list"]


@pytest.mark.parametrize("maker", [node_pool(), node_pool({FAMILY: ["g5"]}, nodeClassRef=AUTO_MODE)])
def test_general_and_auto_mode_node_pools_get_no_plugin(tronc, maker):
    result = run(tronc, "pools render --addon device-plugins", [maker])
    assert (result.returncode, result.stdout) == (0, "")


def test_list(tronc):
    shown = [{"name": "maker", "known_types": ["g5.xlarge"], "taints": [TEAM], "startup_taints": []}]
    inside, outside = (
        json.loads(run(tronc, "pools list --format json",
                       [node_pool({TYPE: ["g5.xlarge"]}, pool, taints=[TEAM])]).stdout) for pool in ("p", None))
    assert inside["pools"][0]["node_pools"] == shown == outside["other_node_pools"]


@pytest.mark.parametrize("categories, key, status", [
    (["g", "inf"], "gpus", 0), (["g", "inf"], "neuron_devices", 0), (["m"], "gpus", 1), (["g"], "neuron_devices", 1),
])
def test_a_pool_from_init_has_the_devices_of_its_node_pool(tronc, categories, key, status):
    assert tronc("init", "--state", "-", stdin=json.dumps(node_pool({CATEGORY: categories}))).returncode == 0
    path = next(tronc.directory.glob("*/tron-*.yaml"))
    action = {"command": "work", "image": "i:1", "pool": "maker", key: 1}
    path.write_text(json.dumps({"train": {"schedule": "cron 0 4 * * *", "actions": {"run": action}}}))
    result = tronc("validate")
    assert (result.returncode, "wrong-accelerator" in result.stdout + result.stderr) == (status, status == 1), result
