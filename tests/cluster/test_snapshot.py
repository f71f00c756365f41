"""A snapshot, taken as the manual says, foretells what becomes of the examples' Pods."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

from control_plane import ControlPlane, program

POLICIES = """
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}
- {apiVersion: v1, kind: Namespace, metadata: {name: guarded, labels: {pod-security.kubernetes.io/enforce: baseline}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: small}}
- {apiVersion: v1, kind: Namespace, metadata: {name: rationed}}
- {apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: small}, spec: {limits: [{type: Container, max: {memory: 8Gi}}]}}
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: share, namespace: rationed}, spec: {hard: {requests.cpu: 3}}}
- {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: small}, stringData: {password: hunter2}}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent, namespace: kube-system}
  spec:
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec:
        nodeSelector: {yelp.com/pool: arm64}
        tolerations: [{operator: Exists}]
        containers: [{name: agent, image: agent, resources: {limits: {memory: 14Gi}}}]
"""


@pytest.fixture(scope="module")
def plane(repository, tmp_path_factory):
    """Its own control plane, because the others' pods name things that do not exist."""
    plane = ControlPlane(tmp_path_factory.mktemp("guarded-plane"))
    with plane.running(["default-scheduler", "neuron-scheduler"], check_references=True):
        plane.kubectl("create", "-f", repository / "examples/nodes.yaml")
        plane.create({"apiVersion": "v1", "kind": "List", "items": yaml.safe_load(POLICIES)})
        with plane.running_controllers(["serviceaccount", "resourcequota", "daemonset"]):
            plane.scheduled_pods(len(plane.items("nodes", "-l", "yelp.com/pool=arm64")), "-n", "kube-system")
            plane.wait_for(lambda: plane.items("resourcequotas", "-n", "rationed")[0]["status"].get("used"), "the quota")
            plane.wait_for(lambda: len(plane.items("serviceaccounts", "-A")) >= len(plane.items("namespaces")), "the accounts")
        yield plane


@pytest.fixture
def manual(tronc, plane, repository):
    """Runs the manual's command that writes the file."""
    tronc.environment |= plane.environment
    tronc.environment["PATH"] = os.pathsep.join([str(Path(program("kubectl")).parent), tronc.environment["PATH"]])

    def run(name):
        (command,) = re.findall(rf"^kubectl get .* > {name}$", (repository / "docs/placement.md").read_text(), re.M)
        result = tronc.shell(command)
        assert result.returncode == 0, result.stderr
        return (tronc.directory / name).read_text()

    return run


def fate(tronc, plane, pod):
    """Creates the pod alone, and takes it away again."""
    name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
    command = ["kubectl", f"--kubeconfig={plane.kubeconfig}", "create", "-f", "-"]
    if tronc.run([*command, "--dry-run=server"], stdin=json.dumps(pod)).returncode != 0:
        return "refused"
    if namespace != "tron":
        return "admitted"
    plane.create(pod)
    (scheduled,) = plane.scheduled_pods(1)
    plane.kubectl("delete", "--raw", f"/api/v1/namespaces/tron/pods/{name}?gracePeriodSeconds=0")
    return scheduled["spec"].get("nodeName", "pending")


@pytest.mark.parametrize("namespace, refuses_all", [("tron", False), ("guarded", True), ("small", False), ("rationed", False), ("none", True)])
def test_the_verdicts_come_true(tronc, plane, manual, repository, namespace, refuses_all):
    manual("state.json")
    pods = tronc("compile", "-d", repository / "examples/soa", "--namespace", namespace, "-o", "json").stdout
    verdicts = json.loads(tronc("check", "-", "--state", "state.json", "--format", "json", stdin=pods).stdout)["objects"]
    fates = [fate(tronc, plane, pod) for pod in json.loads(pods)["items"]]
    for verdict, happened in zip(verdicts, fates, strict=True):
        assert verdict["valid"] == (happened != "refused"), verdict["name"]
        if namespace == "tron" and verdict["valid"]:
            assert happened in (verdict["nodes_now"] or ["pending"]), verdict["name"]
    assert "refused" in fates and (set(fates) == {"refused"}) == refuses_all


def test_secrets_are_listed_with_keys_and_without_values(manual):
    secret = next(one for one in json.loads(manual("keys.json"))["items"] if one["kind"] == "Secret")
    assert secret == {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "namespace": "small"}, "data": {"password": ""}}


def test_a_pending_pod_is_explained(tronc, plane, manual, repository):
    compiled = tronc("compile", "-d", repository / "examples/soa", "recommender.train_ranker", "-o", "json").stdout
    (pod,) = json.loads(compiled)["items"]
    manual("state.json")
    node = json.loads(tronc("check", "-", "--state", "state.json", "--format", "json", stdin=compiled).stdout)["objects"][0]["nodes"][0]
    gpus = next(one for one in plane.items("nodes") if one["metadata"]["name"] == node)["status"]["allocatable"]["nvidia.com/gpu"]
    pod["spec"]["containers"][0]["resources"] = {"limits": {"nvidia.com/gpu": gpus}}
    named = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]
    pod["spec"]["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": named}}}
    try:
        for count, name in enumerate(["first", "second"], start=1):
            plane.create(pod | {"metadata": pod["metadata"] | {"name": name}})
            plane.scheduled_pods(count)
        manual("state.json")
    finally:
        plane.kubectl("delete", "pods", "--all", "-n", "tron", "--force", "--grace-period=0")
    first, second = json.loads(tronc("explain", "pod/first", "pod/second", "--state", "state.json", "--format", "json").stdout)["objects"]
    assert (first["state"], first["node"]) == ("bound", node)
    assert (second["state"], second["action"]) == ("no-room", "recommender.train_ranker.train")
    assert second["no_room_now"][0]["examples"] == [{"node": node, "holders": [{"namespace": "tron", "name": "first"}]}]
    assert "Insufficient nvidia.com/gpu" in second["scheduler_message"]
