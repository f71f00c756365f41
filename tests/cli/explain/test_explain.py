"""Verdicts at each level of knowledge."""

import json

import pytest

ZONE = "topology.kubernetes.io/zone"


def node(name, pool, cpu="8"):
    allocatable = {"cpu": cpu, "memory": "32Gi", "ephemeral-storage": "100Gi", "pods": "10"}
    return {"kind": "Node", "metadata": {"name": name, "labels": {"yelp.com/pool": pool}}, "status": {"allocatable": allocatable}}


def node_pool(*requirements, **spec):
    tests = [{"key": key, "operator": op, "values": values} for key, op, values in requirements]
    template = {"metadata": {"labels": {"yelp.com/pool": "p"}}, "spec": {"requirements": tests, **spec}}
    return {"kind": "NodePool", "metadata": {"name": "p"}, "spec": {"template": template}}


def select(key, op, *values):
    return {"node_selectors": {key: [{"operator": op, **({"values": list(values)} if values else {})}]}}


FAMILY = ("karpenter.k8s.aws/instance-family", "In", ["m6i"])
TAINT = [{"key": "t", "effect": "NoSchedule"}]
SMALL = {"instance_types": ["c6i.4xlarge", "r6i.2xlarge"], "zones": ["a"]}

CASES = {
    "nothing is known": ({}, None, None, "unknown"),
    "a declared type fits": ({"cpus": 12}, SMALL, None, "possible"),
    "no single type has both": ({"cpus": 12, "mem": 50000}, SMALL, None, "impossible"),
    "a new type might": ({"cpus": 99}, {"instance_types": ["c6i.large", "c99i.huge"]}, None, "unknown"),
    "an undeclared label": (select("ssd", "Exists"), SMALL, None, "unknown"),
    "an undeclared zone": (select(ZONE, "In", "b"), SMALL, None, "impossible"),
    "a node fits": ({"cpus": 8}, None, [node("n", "p")], "possible"),
    "the node is too small": ({"cpus": 8.001}, None, [node("n", "p")], "impossible"),
    "a declared pool has no node": ({}, SMALL, [node("n", "other")], "unknown"),
    "scaled to zero": ({"cpus": 32}, None, [node("n", "p"), node_pool(FAMILY)], "possible"),
    "larger than the family": ({"cpus": 200}, None, [node_pool(FAMILY)], "impossible"),
    "larger than any known type": ({"cpus": 2000}, None, [node_pool()], "unknown"),
    "a well-known label is free": (select("karpenter.sh/capacity-type", "In", "spot"), None, [node_pool(FAMILY)], "possible"),
    "a zone needs proof": (select(ZONE, "In", "z"), None, [node_pool(FAMILY)], "unknown"),
    "a custom label is not": (select("ssd", "Exists"), None, [node_pool(FAMILY)], "impossible"),
    "unless it is denied": (select("ssd", "NotIn", "no"), None, [node_pool(FAMILY)], "possible"),
    "both sides negative": (select("ssd", "DoesNotExist"), None, [node_pool(FAMILY, ("ssd", "NotIn", ["x"]))], "possible"),
    "the sets do not overlap": (select("ssd", "In", "a"), None, [node_pool(FAMILY, ("ssd", "In", ["b"]))], "impossible"),
    "a taint": ({}, None, [node_pool(FAMILY, taints=TAINT)], "impossible"),
    "a startup taint": ({}, None, [node_pool(FAMILY, startupTaints=TAINT)], "possible"),
}


def explain(tronc, keys, pool, inventory, *flags):
    action = {"command": "x", "pool": "p", **keys}
    tronc.write({"ads/tron-prod.yaml": json.dumps({"job": {"schedule": "daily", "actions": {"run": action}}})})
    flags += ("--set", "node_pools=" + json.dumps({"p": pool})) if pool else ()
    flags += ("--state", "-") if inventory else ()
    return tronc("explain", "ads", *flags, stdin=json.dumps({"kind": "List", "items": inventory})).stdout


@pytest.mark.parametrize("name", CASES)
def test_verdict(tronc, name):
    *inputs, verdict = CASES[name]
    assert json.loads(explain(tronc, *inputs, "--format", "json"))["actions"][0]["verdict"] == verdict


def test_a_large_cluster_fits_on_one_screen(tronc):
    nodes = [node(f"n{i}", "p", cpu=str(i % 50)) | {"spec": {"taints": [TAINT[0] | {"value": f"v{i}"}] * (i % 2)}} for i in range(5000)]
    text = explain(tronc, {}, None, nodes)
    assert "2400 of 5000 nodes" in text and len(text.splitlines()) <= 24
