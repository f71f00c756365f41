"""The `taint-policy` add-on, as the real Kyverno CLI applies it.

The CLI has no background controller, so it applies the policies for new nodes. Those for existing
nodes are held to the same selector, conditions and patches.
"""

import json
import re
import tempfile
from pathlib import Path

import pytest
import yaml

from control_plane import program

LABEL = "example.com/pool"
ARM = {"key": "kubernetes.io/arch", "value": "arm64", "effect": "NoSchedule"}
GPU = {"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"}
RESERVED = {"key": "reserved", "effect": "NoExecute"}
OTHER = {"key": "maintenance", "value": "soon", "effect": "PreferNoSchedule"}
POOLS = {
    "default": {},
    "arm64": {"arch": "arm64", "taints": [ARM]},
    "GPU_large": {"taints": [GPU, RESERVED]},
}
# For each node: its pool, its taints, and the taints that it must gain.
NODES = {
    "no-taints": ("arm64", None, [ARM]),
    "empty-list": ("arm64", [], [ARM]),
    "other-taints": ("arm64", [OTHER, GPU], [ARM]),
    "already-tainted": ("arm64", [ARM, OTHER], []),
    "other-value": ("arm64", [ARM | {"value": "arm"}], []),
    "other-effect": ("arm64", [ARM | {"effect": "NoExecute"}], [ARM]),
    "other-pool": ("default", [OTHER], []),
    "no-labels": (None, None, []),
    "neither-of-two": ("GPU_large", None, [GPU, RESERVED]),
    "first-of-two": ("GPU_large", [GPU], [RESERVED]),
    "second-of-two": ("GPU_large", [RESERVED], [GPU]),
}

both_kinds = pytest.mark.parametrize("kind", ["MutatingPolicy", "ClusterPolicy"])


def render(tronc, kind=None, pools=POOLS) -> list[dict]:
    addons = {"taint_policy": {"kind": kind}} if kind else {}
    system = {"pool_label": LABEL, "node_pools": pools, "addons": addons}
    tronc.write({"system/pools.json": json.dumps(system)})
    result = tronc("pools", "render", "--addon", "taint-policy", "--system-config", "system")
    assert result.returncode == 0, result.stderr
    objects = [each for each in yaml.safe_load_all(result.stdout) if each]
    assert ("config.resourceFiltersExclude" in result.stdout) == bool(objects)
    return objects


def policies_for(nodes: str, objects: list[dict]) -> list[dict]:
    return [each for each in objects if each["metadata"]["name"].startswith(f"tronc-taint-{nodes}")]


def make_node(name: str, pool: str | None, taints: list[dict] | None) -> dict:
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name} | ({"labels": {LABEL: pool}} if pool else {}),
        "spec": {} if taints is None else {"taints": taints},
    }


def apply(tronc, policy: dict, nodes: list[dict]) -> list[dict]:
    """The nodes as the policy leaves them."""
    tronc.write({"policy.yaml": yaml.safe_dump(policy), "nodes.yaml": yaml.safe_dump_all(nodes)})
    output = Path(tempfile.mkdtemp(dir=tronc.directory))
    command = ["apply", "policy.yaml", "--resource", "nodes.yaml", "--output", output]
    result = tronc.run([program("kyverno"), *command])
    assert result.returncode == 0 and "error: 0" in result.stdout, result.stdout + result.stderr
    written = (node for path in output.iterdir() for node in yaml.safe_load_all(path.read_text()))
    mutated = {node["metadata"]["name"]: node for node in written if node}
    return [mutated.get(node["metadata"]["name"], node) for node in nodes]


def check_repairs(tronc, policies: list[dict]) -> None:
    nodes = [make_node(name, pool, taints) for name, (pool, taints, _) in NODES.items()]
    expected = {name: (had or []) + gains for name, (_, had, gains) in NODES.items()}
    for attempt in ("first", "second"):
        for policy in policies:
            nodes = apply(tronc, policy, nodes)
        taints = {node["metadata"]["name"]: node["spec"].get("taints", []) for node in nodes}
        assert taints == expected, f"the {attempt} time"


@both_kinds
def test_nodes_gain_just_their_missing_taints_and_only_once(tronc, kind):
    check_repairs(tronc, policies_for("new", render(tronc, kind)))


@pytest.mark.parametrize("nodes", ["new", "existing"])
def test_the_selector_alone_spares_the_nodes_of_other_pools(tronc, nodes):
    """Kyverno 1.19.0 skips matchConditions when it scans existing nodes."""
    policies = policies_for(nodes, render(tronc))
    for policy in policies:
        del policy["spec"]["matchConditions"], policy["spec"]["evaluation"]
    check_repairs(tronc, policies)

    del policies[0]["spec"]["matchConstraints"]["objectSelector"]
    (stranger,) = apply(tronc, policies[0], [make_node("stranger", "default", None)])
    assert stranger["spec"]["taints"], "without the selector, nothing should spare it"


def test_a_cluster_policy_is_bound_to_its_pool_by_its_selector_alone(tronc):
    policies = policies_for("new", render(tronc, "ClusterPolicy"))
    for rule in (rule for policy in policies for rule in policy["spec"]["rules"]):
        del rule["preconditions"]
    for policy in policies:
        nodes = [make_node("other", "default", [OTHER]), make_node("bare", None, None)]
        assert [node["spec"] for node in apply(tronc, policy, nodes)] == [node["spec"] for node in nodes]


def test_a_mutating_policy_treats_existing_nodes_like_new_ones(tronc):
    objects = render(tronc)
    pairs = zip(policies_for("new", objects), policies_for("existing", objects), strict=True)
    for new, old in pairs:
        assert not new["spec"].pop("evaluation")["mutateExisting"]["enabled"]
        assert old["spec"].pop("evaluation")["mutateExisting"]["enabled"]
        assert old["spec"] == new["spec"]


def test_a_cluster_policy_treats_existing_nodes_like_new_ones(tronc):
    objects = render(tronc, "ClusterPolicy")
    existing = policies_for("existing", objects)
    for rule in (rule for policy in existing for rule in policy["spec"]["rules"]):
        assert rule["mutate"].pop("mutateExistingOnPolicyUpdate")
        (target,) = rule["mutate"].pop("targets")
        assert target["name"] == "{{ request.object.metadata.name }}"
        condition = json.dumps(rule["preconditions"]).replace("request.object", "target")
        assert target["preconditions"] == json.loads(condition)
    assert [p["spec"] for p in existing] == [p["spec"] for p in policies_for("new", objects)]


def test_the_role_comes_first_and_the_api_server_accepts_it(tronc, cluster):
    role, *policies = objects = render(tronc)
    waves = [each["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"] for each in objects]
    assert waves == ["-1"] + ["0"] * len(policies)
    labels = role["metadata"]["labels"]
    assert labels["rbac.kyverno.io/aggregate-to-background-controller"] == "true"
    cluster.kubectl("create", "--dry-run=server", "-f", "-", stdin=json.dumps(role))


def test_names_are_valid_and_distinct(tronc):
    def names(pools):
        objects = render(tronc, pools={pool: {"taints": [RESERVED]} for pool in pools})
        return [each["metadata"]["name"] for each in objects]

    lookalike = names(["a_b"])[1].removeprefix("tronc-taint-new-")
    pools = ["a_b", "a-b", "a.b", "A-B", lookalike, "x" * 63, "x" * 62 + "y"]
    found = names(pools)
    assert len(set(found)) == 1 + 2 * len(pools)
    assert all(re.fullmatch(r"[a-z][-a-z0-9]{0,61}[a-z0-9]", name) for name in found)


def test_pools_without_taints_need_nothing(tronc):
    assert render(tronc, pools={"default": {}}) == []
