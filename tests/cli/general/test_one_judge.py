"""Pods are held to the same rules, whichever command meets them and whatever makes them."""

import json
import resource

import pytest

from fleet import action, job, node, write_services, write_state

PLAIN = ["--set", "profile=kubernetes", "--set", "namespace=default"]
ZONE = "topology.kubernetes.io/zone"


def write_job(tronc, service="a", **keys):
    write_services(tronc, **{service: {"j": job("0 4 * * *", {"run": action(**keys)}, image="registry.example.com/app:1")}})


def write_spark(tronc, spark_args):
    write_job(tronc, executor="spark", command="spark-submit report.py", spark_args=spark_args)


def diagnostics(tronc, *args):
    return json.loads(tronc(*args, "--format", "json").stdout)["diagnostics"]


def rules(tronc, *args):
    return [one["rule"] for one in diagnostics(tronc, *args)]


@pytest.mark.parametrize("selectors", [1, 6])
@pytest.mark.parametrize("key, amount, lack", [("mem", 99000, "memory"), ("cpus", 99, "cpu"), ("disk", 999000, "disk")])
def test_diff_names_the_lack_when_a_runtime_class_adds_selectors(tronc, selectors, key, amount, lack):
    labels = {f"sandbox{i}": "y" for i in range(selectors)}
    runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "sandbox"}, "handler": "runsc",
               "scheduling": {"nodeSelector": labels}}
    state = write_state(tronc, node("n", "default", "8", **labels), runtime)
    pod = {"spec": {"runtimeClassName": "sandbox"}}
    write_job(tronc, "old/a", pod=pod)
    write_job(tronc, "new/a", pod=pod, **{key: amount})
    diff = json.loads(tronc("diff", "-d", "old", "--to-soa-dir", "new", *PLAIN, *state, "--format", "json").stdout)
    assert [one["cause"] for one in diff["causes"] if one["rule"] == "unschedulable"] == [f"no node has enough {lack}"]


def test_the_advice_for_an_empty_pool_names_no_zone_of_another(tronc):
    write_job(tronc, pool="batch", node_selectors={ZONE: ["c"]})
    state = write_state(tronc, node("n", "default", "8", **{ZONE: "a"}))
    (fault,) = [one for one in diagnostics(tronc, "validate", *state) if one["rule"] == "unschedulable"]
    assert "batch" in fault["label"] and f"{ZONE} = a" not in " ".join(fault["help"])


@pytest.mark.parametrize(
    "label, value, aims_at_it",
    [("instance-family", "g5", True), ("instance-gpu-manufacturer", "nvidia", True),
     ("instance-family", "m6i", False), ("instance-gpu-manufacturer", "amd", False)],
)
@pytest.mark.parametrize("tolerates", [False, True])
def test_the_audit_finds_a_daemonset_that_misses_a_pool_by_any_label(tronc, label, value, aims_at_it, tolerates):
    taint = {"key": "nvidia.com/gpu", "effect": "NoSchedule"}
    template = {"nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "d"}, "taints": [taint],
                "requirements": [{"key": "karpenter.k8s.aws/instance-family", "operator": "In", "values": ["g5"]}]}
    pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "gpu"}, "spec": {"template": {"spec": template}}}
    pod = {"nodeSelector": {f"karpenter.k8s.aws/{label}": value}, "containers": [{"name": "c", "image": "x"}],
           "tolerations": [taint | {"operator": "Exists"}] * tolerates}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}}, "spec": pod}}
    tronc.write({"daemon.json": json.dumps({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "d"}, "spec": spec})})
    found = rules(tronc, "pools", "audit", "daemon.json", *PLAIN, *write_state(tronc, pool))
    assert ("daemonset-misses" in found) == (aims_at_it and not tolerates)


LEVELS = pytest.mark.parametrize("level, found", [([], []), (["--set", "pod_security=baseline"], ["pod-security"])])


@LEVELS
def test_pod_security_covers_executors(tronc, level, found):
    volume = "spark.kubernetes.executor.volumes.hostPath.d"
    write_spark(tronc, {f"{volume}.mount.path": "/d", f"{volume}.options.path": "/mnt"})
    assert rules(tronc, "validate", *PLAIN, *level) == found


def write_privileged_pod(tronc, **metadata):
    spec = {"containers": [{"name": "c", "image": "registry.example.com/app:1", "securityContext": {"privileged": True}}]}
    tronc.write({"pod.json": json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", **metadata}, "spec": spec})})


@LEVELS
@pytest.mark.parametrize("metadata", [{}, {"namespace": "default"}])
def test_pod_security_covers_manifests(tronc, level, found, metadata):
    write_privileged_pod(tronc, **metadata)
    assert rules(tronc, "check", "pod.json", *PLAIN, *level) == found


def test_pod_security_leaves_other_namespaces_alone(tronc):
    write_privileged_pod(tronc, namespace="kube-system")
    assert rules(tronc, "check", "pod.json", *PLAIN, "--set", "pod_security=baseline") == []


@pytest.mark.parametrize("hard, found", [({"limits.cpu": "5"}, ["resource-quota"]), ({"limits.cpu": "6"}, []),
                                         ({"pods": "1"}, ["resource-quota"]), ({"pods": "2"}, [])])
def test_a_driver_and_one_executor_share_a_quota(tronc, hard, found):
    write_spark(tronc, {"spark.driver.cores": 2, "spark.executor.cores": 4})
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "team", "namespace": "default"}, "spec": {"hard": hard}}
    assert rules(tronc, "validate", *PLAIN, *write_state(tronc, node("n", "default", "16"), quota)) == found


@pytest.mark.parametrize("prefix, status", [("nightly-report", 0), ("Nightly_Report", 1)])
def test_executors_need_a_valid_name(tronc, prefix, status):
    write_spark(tronc, {"spark.kubernetes.executor.podNamePrefix": prefix})
    result = tronc("validate", *PLAIN)
    assert (result.returncode, prefix in result.stdout) == (status, bool(status))


def test_the_cost_of_all_clusters_grows_with_their_number(tronc):
    """Eight times the clusters would cost 64 times as much if each were compared with every other."""

    def seconds(clusters):
        text = json.dumps({"j": job("0 4 * * *", image="x")})
        tronc.write({f"{clusters}/s{s}/tron-c{c}.yaml": text for s in range(5) for c in range(clusters)})
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        result = tronc("diff", "-d", clusters, "--all-clusters", *PLAIN, "--to-set", "namespace=x", "-j1", "--format", "json")
        assert json.loads(result.stdout)["summary"]["changed"] == 5 * clusters
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    assert seconds(320) < 24 * max(seconds(40), 0.02)
