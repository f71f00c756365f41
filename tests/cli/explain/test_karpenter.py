"""Karpenter's rules, on the clusters in tests/karpenter and on single NodePools."""

import json

import pytest

GPU_JOB = "check job.yaml --state nodes.yaml --set extended_resource_toleration="


@pytest.mark.parametrize("case, command, status, words", [
    ("admission-gpu-toleration", "check job.yaml --state nodes.yaml", 0, "unknown: it does not tolerate"),
    ("admission-gpu-toleration", GPU_JOB + "true", 0, "fits 1 of 1 node"),
    ("admission-gpu-toleration", GPU_JOB + "false", 1, "this taint is not tolerated"),
    ("admission-gpu-toleration", "check job.yaml --state dedicated.yaml", 1, "fits no node"),
    ("admission-gpu-toleration", "check cpu-job.yaml --state nodes.yaml", 1, "fits no node"),
    ("auto-mode-labels", "check job.yaml --state nodes.yaml", 1, "fits no node"),
    ("auto-mode-labels", "check job.yaml --state gpu-pool.yaml", 0, "fits the NodePool"),
    ("azure-nodepool", "check job.yaml --state nodes.yaml", 0, "unknown"),
    ("azure-nodepool", "check custom.yaml --state nodes.yaml", 0, "unknown"),
    ("daemonset-overhead", "check job.yaml --state nodes.yaml", 0, "unknown"),
    ("daemonset-overhead", "check small.yaml --state nodes.yaml", 0, "fits the NodePool"),
    ("estimated-memory", "validate -d fits", 0, "Placement is unknown for 1"),
    ("estimated-memory", "validate -d too-big", 1, "error[unschedulable]"),
    ("hard-spread-unserved-zone", "check job.yaml --state nodes.yaml", 0, "warning[unserved-zone]"),
    ("hard-spread-unserved-zone", "check soft.yaml --state nodes.yaml", 0, "no faults"),
    ("labels-karpenter-never-gives", "check job.yaml --state nodes.yaml", 1, "no NodePool sets the label"),
    ("labels-karpenter-never-gives", "check good.yaml --state nodes.yaml", 0, "fits the NodePool"),
    ("node-overlay", "check job.yaml --state nodes.yaml", 0, "unknown"),
    ("node-overlay", "check job.yaml --state plain.yaml", 1, "fits no node"),
    ("nodepool-disk", "check job.yaml --state nodes.yaml", 1, "17408Mi ephemeral-storage"),
    ("nodepool-disk", "check small.yaml --state nodes.yaml", 0, "fits the NodePool"),
    ("nodepool-limits", "check job.yaml --state nodes.yaml", 1, "exceeds this limit"),
    ("nodepool-limits", "check one.yaml --state nodes.yaml", 0, "fits the NodePool"),
    ("open-ended-label", "validate --state nodes.yaml", 0, "warning[made-up-label]"),
    ("open-ended-label", "validate --state good.yaml", 0, "no faults"),
])
def test_cluster(tronc, repository, case, command, status, words):
    result = tronc(*command.split(), cwd=repository / "tests" / "karpenter" / case)
    assert result.returncode == status and words in result.stdout + result.stderr, result.stdout + result.stderr


def pod_spec(**requests):
    return {"containers": [{"name": "c", "image": "i", "resources": {"requests": requests}}]}


def daemon(**selector):
    spec = {**pod_spec(cpu="1"), "nodeSelector": selector}
    return {"kind": "DaemonSet", "metadata": {"name": "d"}, "spec": {"template": {"spec": spec}}}


def node_class(**fields):
    return {"kind": "EC2NodeClass", "metadata": {"name": "c"}, **fields}


IN_ZONE = {**pod_spec(), "nodeSelector": {"topology.kubernetes.io/zone": "a"}}
BIG_DISK = {"blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"volumeSize": "200Gi"}}]}


@pytest.mark.parametrize("pod, changes, others, verdict", [
    (pod_spec(), {}, [], "possible"),
    (pod_spec(), {"spec": {"replicas": 0}}, [], "impossible"),
    (pod_spec(), {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}, [], "unknown"),
    (pod_spec(), {"apiVersion": "hypershift.openshift.io/v1beta1"}, [], "unknown"),
    (pod_spec(cpu="1"), {}, [daemon()], "impossible"),
    (pod_spec(cpu="1"), {}, [daemon(**{"kubernetes.io/arch": "arm64"})], "possible"),
    (pod_spec(cpu="1"), {}, [daemon(team="a")], "possible"),
    (pod_spec(**{"ephemeral-storage": "99Gi"}), {}, [], "unknown"),
    (pod_spec(**{"ephemeral-storage": "99Gi"}), {}, [node_class(spec=BIG_DISK)], "possible"),
    (IN_ZONE, {}, [], "unknown"),
    (IN_ZONE, {}, [node_class(status={"subnets": [{"zone": "a"}]})], "possible"),
    (IN_ZONE, {}, [node_class(status={"subnets": [{"zone": "b"}]})], "impossible"),
])
def test_node_pool(tronc, pod, changes, others, verdict):
    requirement = {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["m5.large"]}
    template = {"spec": {"nodeClassRef": {"name": "c"}, "requirements": [requirement]}}
    pool = {"kind": "NodePool", "metadata": {"name": "p"}, "spec": {"template": template}, **changes}
    tronc.write({"nodes.json": json.dumps({"kind": "List", "items": [pool, *others]})})
    manifest = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "x"}, "spec": pod}
    result = tronc("check", "-", "--state", "nodes.json", "--format", "json", stdin=json.dumps(manifest))
    assert json.loads(result.stdout)["objects"][0]["verdict"] == verdict
