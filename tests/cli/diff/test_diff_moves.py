"""What `tronc diff` calls ready, and what it says of the rest."""

import json

import pytest

ZONE = "topology.kubernetes.io/zone"
POOLS = {
    "old": {"arch": "amd64", "instance_types": ["m6i.4xlarge"]},
    "arm": {"arch": "arm64", "instance_types": ["m7g.large", "m7g.xlarge"]},
    "mixed": {"instance_types": ["m6i.xlarge", "m7g.xlarge"]},
}


def tree(system=None, team="red", service="ads", **actions):
    actions = {name: {"command": "true", "pool": "old", "cpus": 1, "mem": 1024, **keys} for name, keys in actions.items()}
    job = {"schedule": "cron 0 4 * * *", "max_runtime": "1h", "monitoring": {"team": team}, "actions": actions}
    return {
        f"soa/{service}/tron-prod.yaml": json.dumps({"job": job}, indent=1),
        "system.json": json.dumps({"node_pools": POOLS, "enable_tron_tsc": False} | (system or {})),
    }


def diff(tronc, *flags):
    return tronc("diff", "-d", "soa", "--system-config", "system.json", *flags)


def move(tronc, pool, *flags, **keys):
    tronc.write(tree(run=keys))
    (action,) = json.loads(diff(tronc, "--move-pool", f"old={pool}", "--format", "json", *flags).stdout)["actions"]
    return action["readiness"], action.get("cause", "")


def node(pool, memory="14103Mi", disk="50Gi"):
    labels = {"yelp.com/pool": pool, "kubernetes.io/arch": "arm64", "kubernetes.io/os": "linux"}
    allocatable = {"cpu": "3920m", "memory": memory, "ephemeral-storage": disk, "pods": "58"}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": pool, "labels": labels}, "status": {"allocatable": allocatable}}


def daemon_set(memory):
    container = {"name": "logs", "image": "logs", "resources": {"requests": {"memory": memory}}}
    spec = {"template": {"spec": {"containers": [container]}}}
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "logs", "namespace": "kube-system"}, "spec": spec}


def node_pool(pool):
    requirements = [{"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["m7g.xlarge"]}]
    spec = {"requirements": requirements, "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "plain"}}
    template = {"metadata": {"labels": {"yelp.com/pool": pool}}, "spec": spec}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": pool}, "spec": {"template": template}}


NODE_CLASS = {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "plain"}, "spec": {"amiFamily": "AL2023"}}


@pytest.mark.parametrize(
    "pool, keys, readiness, cause",
    [
        ("arm", {}, "ready", ""),
        ("arm", {"mem": 13591, "cpus": 3.67, "disk": 17408}, "ready", ""),
        ("arm", {"disk": 200000}, "unknown", "needs 200000Mi disk"),
        ("arm", {"mem": 14100}, "unknown", "14100Mi of a node's 14103Mi memory"),
        ("arm", {"cpus": 3.9}, "unknown", "3900m of a node's 3920m cpu"),
        ("arm", {"mem": 20000}, "blocked", "20000Mi memory"),
        ("mixed", {}, "unknown", "mixes amd64 and arm64"),
        ("mixed", {"node_selectors": {"kubernetes.io/arch": ["arm64"]}}, "ready", ""),
    ],
)
def test_a_declared_pool_proves_only_so_much(tronc, pool, keys, readiness, cause):
    found, why = move(tronc, pool, **keys)
    assert found == readiness and cause in why


@pytest.mark.parametrize(
    "objects, keys, readiness",
    [
        ([node("arm")], {}, "ready"),
        ([node("arm")], {"disk": 200000}, "blocked"),
        ([node("arm", disk="500Gi")], {"disk": 200000}, "ready"),
        ([node("arm")], {"mem": 14100}, "unknown"),
        ([node("arm"), daemon_set("200Mi")], {"mem": 14100}, "blocked"),
        ([node("arm"), daemon_set("200Mi")], {"mem": 13900}, "ready"),
        ([node_pool("arm"), NODE_CLASS], {}, "ready"),
        ([node_pool("arm"), NODE_CLASS], {"disk": 200000}, "blocked"),
        ([node_pool("arm")], {"disk": 200000}, "unknown"),
        ([node_pool("arm")], {"mem": 14100}, "unknown"),
        ([node_pool("arm"), daemon_set("200Mi")], {"mem": 13900}, "ready"),
        ([node_pool("arm"), node("arm", memory="30Gi")], {"mem": 14100}, "ready"),
    ],
)
def test_a_snapshot_settles_it(tronc, objects, keys, readiness):
    tronc.write({"state.json": json.dumps({"kind": "List", "items": objects})})
    assert move(tronc, "arm", "--to-state", "state.json", **keys)[0] == readiness


IMAGES = {
    "r.example/both:1": {"platforms": ["linux/amd64", "linux/arm64/v8"]},
    "r.example/intel:1": {"platforms": ["linux/amd64"]},
    "r.example/intel:2": {"platforms": ["linux/amd64"]},
    "r.example/gone:1": {"missing": True},
}


@pytest.fixture
def images(tronc):
    tronc.write({"images.json": json.dumps({"version": 1, "images": IMAGES})})
    return ["--images", "images.json"]


@pytest.mark.parametrize(
    "pool, image, readiness, noted",
    [
        ("arm", "both:1", "ready", False),
        ("arm", "intel:1", "blocked", False),
        ("arm", "gone:1", "blocked", False),
        ("arm", "unlisted:1", "ready", True),
        ("mixed", "both:1", "ready", False),
        ("mixed", "intel:1", "unknown", False),
        ("mixed", "unlisted:1", "unknown", True),
    ],
)
def test_the_images_file_decides(tronc, images, pool, image, readiness, noted):
    assert move(tronc, pool, *images, image=f"r.example/{image}")[0] == readiness
    for form in ("text", "markdown", "html"):
        assert ("were not checked" in diff(tronc, "--move-pool", f"old={pool}", *images, "--format", form).stdout) == noted


def test_a_sidecar_counts_and_so_does_an_ignored_rule(tronc, images):
    sidecar = {"spec": {"initContainers": [{"name": "logs", "image": "r.example/intel:1"}]}}
    assert move(tronc, "arm", *images, image="r.example/both:1", pod=sidecar)[0] == "blocked"
    tronc.write({"soa/.tronc.ini": "[rules]\nimage-platform = off\n"})
    assert move(tronc, "arm", *images, image="r.example/intel:1") == ("unknown", "no arm64 build of r.example/intel:1")


def test_images_that_lack_one_architecture_are_one_cause(tronc, images):
    tronc.write(tree(one={"image": "r.example/intel:1"}, two={"image": "r.example/intel:2"}))
    (cause,) = json.loads(diff(tronc, "--move-pool", "old=arm", *images, "--format", "json").stdout)["causes"]
    assert (cause["rule"], cause["count"]) == ("image-platform", 2) and "build it for arm64" in cause["repair"]


def test_a_regression_is_never_ready(tronc):
    assert move(tronc, "mixed", "--strict")[0] == "blocked"


def zones_tree():
    pools = {name: POOLS["old"] | {"zones": ["a", "b"]} for name in ("old", "wide")}
    system = {"node_pools": pools, "pool_node_affinities": {"old": {ZONE: ["a"]}, "wide": {ZONE: ["a", "b"]}}}
    return tree(system, narrowed={}, free={"pool": "wide"}, pinned={"node_selectors": {ZONE: ["b"]}})


def test_actions_left_with_one_zone_are_named(tronc):
    tronc.write(zones_tree())
    flags = ["--to-set", "enable_tron_tsc=true", "--format"]
    report = json.loads(diff(tronc, *flags, "json").stdout)
    assert {one["id"]: one["only_zone"] for one in report["actions"] if "only_zone" in one} == {"ads.job.narrowed": "a"}
    assert report["left_with_one_zone"] == [{"id": "ads.job.narrowed", "zone": "a"}]
    for form in ("text", "markdown", "html"):
        assert "ads.job.narrowed" in diff(tronc, *flags, form).stdout.split("Left with only one zone")[1][:200]


def troubled_fleet(tronc):
    """Two teams, whose amounts all differ, with three causes between them."""
    for team, count in (("red", 30), ("blue", 10)):
        actions = {f"large{n}": {"mem": 20000 + n} for n in range(count)}
        actions |= {f"disk{n}": {"disk": 200000 + n} for n in range(5)}
        tronc.write(tree(team=team, service=team, small={}, pinned={"node_selectors": {"kubernetes.io/arch": ["amd64"]}}, **actions))


def test_json_starts_with_the_counts_and_the_causes(tronc):
    troubled_fleet(tronc)
    report = json.loads(diff(tronc, "--move-pool", "old=arm", "--format", "json").stdout)
    assert list(report) == ["summary", "causes", "actions"]
    assert [report["summary"][key] for key in ("ready", "blocked", "unknown", "images_not_checked")] == [2, 42, 10, 54]
    memory, arch, disk = report["causes"]
    assert [(one["kind"], one["count"], len(one["actions"])) for one in (memory, arch, disk)] == [("regression", 40, 40), ("regression", 2, 2), ("unknown", 10, 10)]
    assert memory["teams"] == [{"team": "red", "count": 30}, {"team": "blue", "count": 10}]
    assert "less memory" in memory["repair"] and "kubernetes.io/arch" in arch["repair"] and "less disk" in disk["repair"]


@pytest.mark.parametrize("form, summary", [("text", "42 regressions"), ("markdown", "42 regressions"), ("html", "<b>42</b> blocked")])
def test_people_read_the_summary_and_then_each_cause_once(tronc, form, summary):
    troubled_fleet(tronc)
    text = diff(tronc, "--move-pool", "old=arm", "--format", form).stdout
    order = [text.index(part) for part in (summary, "not checked for 54", "has enough memory", "red 30 and blue 10", "ask for less memory", "have enough disk")]
    assert order == sorted(order) and text.count("ask for less memory") == 1


def test_an_older_fault_that_blocks_a_move_is_a_cause(tronc):
    tronc.write(tree(one={"retries": "many"}, two={"retries": "lots"}, three={"cpus": "all"}))
    causes = json.loads(diff(tronc, "--move-pool", "old=arm", "--format", "json").stdout)["causes"]
    assert [(one["kind"], one["count"]) for one in causes] == [("old_fault", 2), ("old_fault", 1)]


def test_a_doubt_and_its_warning_are_one_cause(tronc):
    tronc.write(tree(run={}))
    (cause,) = json.loads(diff(tronc, "--move-pool", "old=mixed", "--format", "json").stdout)["causes"]
    assert (cause["kind"], cause["rule"]) == ("unknown", "mixed-arch")


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "patch"])
@pytest.mark.parametrize("text", ["j: [", "[a list]", "j: {schedule: daily, actions: 3}"])
def test_a_move_fails_and_names_a_file_that_was_not_read(tronc, form, text):
    tronc.write(tree(run={}) | {"soa/shop/tron-prod.yaml": text})
    result = diff(tronc, "--move-pool", "old=arm", "--fail-on", "regression", "--format", form)
    assert result.returncode == 1 and "shop/tron-prod.yaml" in (result.stderr if form == "patch" else result.stdout)
