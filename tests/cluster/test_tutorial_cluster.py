"""The tutorial, command for command, on a cluster like the one that it describes."""

import json

import pytest

from control_plane import ControlPlane
from tutorial import MANIFESTS, NODE_POOLS, STEPS, follow

NODE_POOL_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "nodepools.karpenter.sh"},
    "spec": {
        "group": "karpenter.sh",
        "scope": "Cluster",
        "names": {"kind": "NodePool", "plural": "nodepools"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}
# What Karpenter would start in each pool. The untainted node has room for any of the jobs.
MACHINES = {
    "default": ("amd64", {"cpu": "191", "memory": "700Gi"}),
    "gpu": ("amd64", {"cpu": "7910m", "memory": "29317Mi", "nvidia.com/gpu": "1"}),
    "graviton": ("arm64", {"cpu": "3920m", "memory": "14103Mi"}),
    "trainium": ("amd64", {"cpu": "127610m", "memory": "481894Mi", "aws.amazon.com/neuron": "16"}),
}


@pytest.fixture(scope="module")
def control_plane(tmp_path_factory):
    """One of its own, without the example Nodes."""
    plane = ControlPlane(tmp_path_factory.mktemp("tutorial-plane"))
    with plane.running(["default-scheduler"]):
        add_pools(plane)
        add_namespace(plane)
        yield plane


def create(plane, kind, metadata, **fields):
    plane.create({"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields})


def add_pools(plane):
    plane.create(NODE_POOL_CRD)
    plane.wait_for(lambda: "nodepools" in plane.kubectl("api-resources", "-o", "name"), "the CRD")
    plane.kubectl("create", "-f", NODE_POOLS)
    for pool in plane.items("nodepools"):
        name = pool["metadata"]["name"]
        arch, resources = MACHINES[name]
        labels = {
            "karpenter.sh/nodepool": name,
            "kubernetes.io/arch": arch,
            "topology.kubernetes.io/zone": "us-west-2d",
        }
        create(
            plane,
            "Node",
            {"name": f"{name}-node", "labels": labels},
            spec={"taints": pool["spec"]["template"]["spec"].get("taints", [])},
            status={"allocatable": resources | {"pods": "58", "ephemeral-storage": "89Gi"}},
        )


def add_namespace(plane):
    plane.kubectl("create", "namespace", "ml")
    plane.kubectl("create", "secret", "generic", "orders-db", "-n", "ml", "--from-literal=password=x")
    claim = {"name": "checkpoints", "namespace": "ml"}
    size, modes = {"storage": "100Gi"}, {"accessModes": ["ReadWriteOnce"]}
    disk = {"csi": {"driver": "disk.example.com", "volumeHandle": "disk"}}
    create(plane, "PersistentVolume", {"name": "disk"}, spec={"capacity": size, "claimRef": claim} | modes | disk)
    # No volume controller runs, so the claim is written as that would leave it.
    create(
        plane,
        "PersistentVolumeClaim",
        claim | {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
        spec={"volumeName": "disk", "resources": {"requests": size}} | modes,
    )


def test_each_cronjobs_pod_is_bound_to_its_tainted_node(tronc, cluster, controllers):
    cluster.kubectl("apply", "-f", MANIFESTS)
    follow(tronc, STEPS)

    # With a run on record that is more than a week past, and no limit on lateness, one is due at once.
    patch = json.dumps({"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}})
    for cronjob in cluster.items("cronjobs", "-n", "ml"):
        name = cronjob["metadata"]["name"]
        cluster.kubectl("patch", "cronjob", name, "-n", "ml", "-p", '{"spec": {"startingDeadlineSeconds": null}}')
        cluster.kubectl("patch", "cronjob", name, "-n", "ml", "--subresource=status", "--type=merge", "-p", patch)
    pods = {pod["metadata"]["name"].split("-")[0]: pod["spec"] for pod in cluster.scheduled_pods(3, "-n", "ml")}

    bound = {job: spec.get("nodeName") for job, spec in pods.items()}
    assert bound == {"train": "gpu-node", "report": "graviton-node", "finetune": "trainium-node"}
    tainted = {node["metadata"]["name"] for node in cluster.items("nodes") if node["spec"].get("taints")}
    assert tainted == set(bound.values())
    assert {"name": "ckpt", "persistentVolumeClaim": {"claimName": "checkpoints"}} in pods["train"]["volumes"]
    assert {"name": "ckpt", "mountPath": "/ckpt"} in pods["train"]["containers"][0]["volumeMounts"]
    password = {"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "orders-db", "key": "password"}}}
    assert password in pods["report"]["containers"][0]["env"]
