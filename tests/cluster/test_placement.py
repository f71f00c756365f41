"""kube-scheduler does with tronc's Pods what tronc said it would."""

import json
import shutil
from collections import Counter

import pytest
import yaml

POOL = "yelp.com/pool"
ZONE = "topology.kubernetes.io/zone"
TAINTED_POOLS = {
    "recommender.train_ranker.train": "gpu",
    "recommender.tune_descriptions.train": "trainium",
    "thumbnails.resize.run": "arm64",
}


@pytest.fixture(autouse=True)
def project(tronc, cluster, repository):
    """A copy of the examples, and the cluster's own list of its nodes."""
    for name in ("soa", "system"):
        shutil.copytree(repository / "examples" / name, tronc.directory / name)
    tronc.write({"nodes.json": cluster.kubectl("get", "nodes", "-o", "json")})


@pytest.fixture
def nodes(cluster):
    return {node["metadata"]["name"]: node for node in cluster.items("nodes")}


def create(tronc, arguments=""):
    result = tronc.shell(f"tronc compile -d soa {arguments} | kubectl create -f -")
    assert result.returncode == 0, result.stderr
    return len(result.stdout.splitlines())


def explain(tronc, selector):
    result = tronc("explain", "-d", "soa", "--state", "nodes.json", "--format", "json", selector)
    assert result.stdout, result.stderr
    return {action["id"]: action for action in json.loads(result.stdout)["actions"]}


def replace_billing(tronc, actions):
    """Makes `billing.trial`, with these actions, the service's only job."""
    actions = {name: {"command": "true", **action} for name, action in actions.items()}
    job = {"schedule": "daily 12:00", "deploy_group": "prod", "actions": actions}
    tronc.write({"soa/billing/tron-prod.yaml": yaml.safe_dump({"trial": job})})


def action_id(pod):
    annotations = pod["metadata"]["annotations"]
    return ".".join(annotations[f"paasta.yelp.com/{key}"] for key in ("service", "instance"))


def node_name(pod):
    assert "nodeName" in pod["spec"], f"{action_id(pod)}: {pod['status']['conditions']}"
    return pod["spec"]["nodeName"]


def test_every_example_is_bound_to_a_predicted_node(tronc, cluster):
    predictions = explain(tronc, "*")
    pods = cluster.scheduled_pods(create(tronc))

    assert sorted(map(action_id, pods)) == sorted(predictions)
    for pod in pods:
        prediction = predictions[action_id(pod)]
        assert prediction["verdict"] == "possible", prediction["id"]
        assert node_name(pod) in prediction["nodes"], prediction["id"]


def test_only_pods_for_special_hardware_land_on_tainted_pools(tronc, cluster, nodes):
    pods = cluster.scheduled_pods(create(tronc))

    placed = {action_id(pod): nodes[node_name(pod)] for pod in pods}
    assert TAINTED_POOLS == {
        action: node["metadata"]["labels"][POOL]
        for action, node in placed.items()
        if node["spec"].get("taints")
    }


@pytest.mark.parametrize("pool", TAINTED_POOLS.values())
def test_a_plain_pod_pointed_at_a_tainted_pool_is_kept_off_it(tronc, cluster, pool):
    result = tronc("compile", "-d", "soa", "-o", "json", "billing.invoices.send")
    (pod,) = json.loads(result.stdout)["items"]
    pod["spec"]["nodeSelector"] = {POOL: pool}
    del pod["spec"]["affinity"]
    cluster.create(pod)

    (pod,) = cluster.scheduled_pods(1)
    assert cluster.scheduling(pod).get("reason") == "Unschedulable"


def test_a_batch_spreads_over_the_zones(tronc, cluster, nodes):
    replace_billing(tronc, {f"part{i}": {"cpus": 0.25, "mem": 256} for i in range(12)})
    pods = cluster.scheduled_pods(create(tronc, "billing"))

    placed = [nodes[node_name(pod)] for pod in pods]
    zones = Counter(node["metadata"]["labels"][ZONE] for node in placed)
    assert sorted(zones) == ["us-west-2a", "us-west-2b", "us-west-2c"]
    # The constraint is a preference, which the scheduler weighs against others.
    assert max(zones.values()) - min(zones.values()) <= 2, zones
    assert not any(node["spec"].get("unschedulable") for node in placed)


def test_zones_get_equal_shares_however_many_nodes_they_have(tronc, cluster, nodes):
    """The batch pool has two nodes in one of its zones, and one node in the other."""
    small = {"pool": "batch", "cpus": 0.1, "mem": 128}
    replace_billing(tronc, {f"part{i}": small for i in range(30)})
    pods = cluster.scheduled_pods(create(tronc, "billing"))

    zones = Counter(nodes[node_name(pod)]["metadata"]["labels"][ZONE] for pod in pods)
    assert sorted(zones) == ["us-west-2a", "us-west-2b"]
    assert max(zones.values()) - min(zones.values()) <= 2, zones


# The declared pools allow each of these, so it compiles. Only the nodes rule it out.
IMPOSSIBLE = {
    "cordoned": {"node_selectors": {"instance_type": ["m6i.xlarge"]}},
    "type-not-in-zone": {
        "pool": "batch",
        "node_selectors": {"instance_type": ["r6i.4xlarge"], ZONE: ["us-west-2c"]},
    },
    "too-few-gpus-in-zone": {"pool": "gpu", "gpus": 4, "node_selectors": {ZONE: ["us-west-2a"]}},
    "disk": {"disk": 200 * 1024},
}


@pytest.mark.parametrize("action", IMPOSSIBLE.values(), ids=IMPOSSIBLE)
def test_an_impossible_pod_stays_pending(tronc, cluster, action):
    replace_billing(tronc, {"run": action})
    (pod,) = cluster.scheduled_pods(create(tronc, "billing"))
    assert pod["status"]["phase"] == "Pending"
    assert cluster.scheduling(pod).get("reason") == "Unschedulable"

    prediction = explain(tronc, "billing")["billing.trial.run"]
    assert (prediction["verdict"], prediction["nodes"]) == ("impossible", [])
    result = tronc("validate", "-d", "soa", "--state", "nodes.json")
    assert result.returncode == 1
    assert "unschedulable" in result.stdout + result.stderr
