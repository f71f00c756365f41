"""Nodes that Karpenter, GKE or AKS would start."""

import pytest

from emitted import findings
from fleet import write_state
from manifests import check, job, limits, node, outcome, pod, thing
from plain import write_plain

EC2 = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
AUTO_MODE = {"group": "eks.amazonaws.com", "kind": "NodeClass", "name": "default"}
GKE_POOL = "cloud.google.com/gke-nodepool"
SMALL = pod({"resources": {"requests": {"cpu": "100m"}}})
FITS, STUCK = ("possible", []), ("impossible", ["unschedulable"])


def only(value, key="node.kubernetes.io/instance-type"):
    return [{"key": key, "operator": "In", "values": [value]}]


def node_pool(requirements, node_class=EC2):
    return thing("karpenter.sh/v1", "NodePool", "p", {"template": {"spec": {"nodeClassRef": node_class, "requirements": requirements}}})


@pytest.mark.parametrize("family", ["m8a", "c8gd", "m8i-flex", "m6in", "i4i", "x2idn", "m9g"])
def test_the_sizes_of_a_family_are_known(tronc, family):
    pool = node_pool(only(family, "karpenter.k8s.aws/instance-family"))
    assert outcome(check(tronc, SMALL, pool)) == FITS
    assert outcome(check(tronc, pod(limits({"cpu": 500})), pool)) == STUCK


@pytest.mark.parametrize("instance_type, in_auto_mode", [("t3.small", STUCK), ("m6g.medium", STUCK), ("m6g.large", FITS)])
def test_auto_mode_starts_no_small_type(tronc, instance_type, in_auto_mode):
    assert outcome(check(tronc, SMALL, node_pool(only(instance_type)))) == FITS
    assert outcome(check(tronc, SMALL, node_pool(only(instance_type), AUTO_MODE))) == in_auto_mode


@pytest.mark.parametrize("slots, expected", [(2, STUCK), (3, FITS)])
def test_daemon_sets_take_pod_slots(tronc, slots, expected):
    node_class = thing("karpenter.k8s.aws/v1", "EC2NodeClass", "default", {"amiSelectorTerms": [{"alias": "al2023@latest"}], "kubelet": {"maxPods": slots}})
    daemons = [thing("apps/v1", "DaemonSet", name, job()["spec"], namespace="kube-system") for name in "ab"]
    assert outcome(check(tronc, SMALL, node_pool(only("m5.large")), node_class, *daemons)) == expected


def test_huge_pages_need_an_overlay(tronc):
    write_plain(tronc, {"train": {"command": "true", "neuron_devices": 16, "extended_resources": {"hugepages-2Mi": "5Gi"}}})
    pool = node_pool(only("trn1.32xlarge"))
    overlay = thing("karpenter.sh/v1alpha1", "NodeOverlay", "pages", {"requirements": only("trn1.32xlarge"), "capacity": {"hugepages-2Mi": "10Gi"}})
    (warning,) = findings(tronc, "job", *write_state(tronc, pool))
    assert warning["severity"] == "warning" and "huge" in warning["message"]
    assert findings(tronc, "job", *write_state(tronc, pool, overlay)) == []


@pytest.mark.parametrize("label, absent", [(GKE_POOL, ("unknown", [])), ("kubernetes.azure.com/agentpool", ("unknown", [])), ("example.com/pool", STUCK)])
def test_a_pool_may_be_at_zero(tronc, label, absent):
    def select(pool, cpu):
        return outcome(check(tronc, job(limits({"cpu": cpu}), nodeSelector={label: pool}), node(labels={label: "web"})))

    assert [select("web", 1), select("web", 64), select("batch", 64)] == [FITS, STUCK, absent]


@pytest.mark.parametrize(
    "label, selector, expected",
    [
        (GKE_POOL, {"kubernetes.io/arch": "arm64"}, FITS),
        (GKE_POOL, {GKE_POOL: "arm"}, STUCK),
        ("example.com/pool", {"kubernetes.io/arch": "arm64"}, STUCK),
    ],
)
def test_gke_adds_the_toleration_for_arm(tronc, label, selector, expected):
    taint = {"key": "kubernetes.io/arch", "value": "arm64", "effect": "NoSchedule"}
    arm = node(labels={"kubernetes.io/arch": "arm64", label: "arm"}, taints=[taint])
    assert outcome(check(tronc, job(nodeSelector=selector), arm)) == expected


@pytest.mark.parametrize(
    "selector, gpus",
    [({"cloud.google.com/gke-spot": "true"}, 0), ({"kubernetes.io/arch": "arm64"}, 0), ({"node.kubernetes.io/instance-type": "a2"}, 0), ({}, 1)],
)
def test_a_kind_of_machine_may_be_in_a_pool_at_zero(tronc, selector, gpus):
    def verdict(label, more):
        return outcome(check(tronc, job(limits({"nvidia.com/gpu": gpus}), nodeSelector=selector | more), node(labels={label: "web"})))

    assert [verdict(GKE_POOL, {}), verdict(GKE_POOL, {GKE_POOL: "web"}), verdict("example.com/pool", {})] == [("unknown", []), STUCK, STUCK]
