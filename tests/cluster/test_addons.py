"""A real control plane does with the rendered add-ons what tronc said it would."""

import json
from collections import defaultdict

import pytest
import yaml

BUILT_IN = {"DaemonSet", "RuntimeClass", "ServiceAccount", "ClusterRole", "ClusterRoleBinding"}
NEURON_RIGHTS = {
    "nodes": ["get", "list", "watch"],
    "events": ["create", "patch"],
    "pods": ["get", "list", "watch", "update", "patch"],
    "nodes --subresource=status": ["patch", "update"],
}


@pytest.fixture
def addons(tronc, cluster, repository):
    """The examples' add-ons, created in the cluster. Kyverno's policy would need its CRD."""
    tronc.write({"nodes.json": cluster.kubectl("get", "nodes", "-o", "json")})
    settings = json.dumps({"node_agents": {"image": "registry.example.com/agent:1"}})
    result = tronc(
        *("pools", "render", "--system-config", repository / "examples/system"),
        *("--state", "nodes.json", "--set", f"addons={settings}"),
    )
    assert result.returncode == 0, result.stderr
    rendered = filter(None, yaml.safe_load_all(result.stdout))
    objects = [one for one in rendered if "kyverno.io/" not in one["apiVersion"]]
    tronc.write({"addons.yaml": yaml.safe_dump_all(objects)})
    path = tronc.directory / "addons.yaml"
    try:
        cluster.kubectl("create", "--validate=strict", "-f", path)
        yield objects
    finally:
        cluster.kubectl("delete", "--ignore-not-found", "--wait=false", "-f", path)


def test_the_api_server_accepts_every_built_in_kind(tronc, cluster, addons):
    stored = json.loads(cluster.kubectl("get", "-f", tronc.directory / "addons.yaml", "-o", "json"))
    assert len(stored["items"]) == len(addons)
    assert {one["kind"] for one in stored["items"]} == BUILT_IN


def test_each_daemonset_gets_pods_on_the_predicted_nodes(tronc, cluster, addons, controllers):
    result = tronc("check", "addons.yaml", "--state", "nodes.json", "--format", "json")
    assert result.returncode == 0, result.stdout + result.stderr
    checked = json.loads(result.stdout)["objects"]
    predicted = {one["name"]: sorted(one["nodes"]) for one in checked if one["kind"] == "DaemonSet"}
    # An agent on every node, and a plugin on the two NVIDIA and the two Neuron nodes.
    count = len(cluster.items("nodes")) + 4
    assert sum(map(len, predicted.values())) == count

    def desired():
        statuses = [one["status"] for one in cluster.items("daemonsets", "--all-namespaces")]
        return all(each.get("observedGeneration") for each in statuses) and statuses

    statuses = cluster.wait_for(desired, "the controller to see every DaemonSet")
    assert sum(each["desiredNumberScheduled"] for each in statuses) == count
    placed = defaultdict(list)
    for pod in cluster.scheduled_pods(count, "--all-namespaces"):
        assert pod["spec"].get("nodeName"), cluster.scheduling(pod)
        placed[pod["metadata"]["ownerReferences"][0]["name"]].append(pod["spec"]["nodeName"])
    assert {name: sorted(nodes) for name, nodes in placed.items()} == predicted


def test_the_neuron_plugin_has_the_rights_that_it_needs(tronc, cluster, addons):
    (plugin,) = [
        one for one in addons if one["kind"] == "DaemonSet" and "neuron" in one["metadata"]["name"]
    ]
    account = plugin["spec"]["template"]["spec"]["serviceAccountName"]
    user = f"system:serviceaccount:{plugin['metadata']['namespace']}:{account}"

    def can(request):
        command = ["kubectl", f"--kubeconfig={cluster.kubeconfig}", "auth", "can-i", "-A"]
        return tronc.run([*command, *request.split(), f"--as={user}"]).stdout.strip()

    cluster.wait_for(lambda: can("get nodes") == "yes", "the binding to take effect")
    for resource, verbs in NEURON_RIGHTS.items():
        for verb in verbs:
            assert can(f"{verb} {resource}") == "yes", (verb, resource)
    for request in ("update nodes", "delete pods", "get secrets"):
        assert can(request) == "no", request
