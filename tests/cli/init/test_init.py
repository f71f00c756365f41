"""`tronc init` writes a tree that is clean, and true to the nodes that it was shown."""

import json
import re

import pytest
import yaml

KARPENTER = "karpenter.sh/nodepool"
GROUP = "eks.amazonaws.com/nodegroup"
GKE = "cloud.google.com/gke-nodepool"
ARCH = "kubernetes.io/arch"
TYPE = "node.kubernetes.io/instance-type"
ZONE = "topology.kubernetes.io/zone"
FAMILY = "karpenter.k8s.aws/instance-family"
CATEGORY = "karpenter.k8s.aws/instance-category"
GPU = "nvidia.com/gpu"


def taints_of(keys):
    return [{"key": key, "effect": "NoSchedule"} for key in keys]


def node(pool, kind="m6i.xlarge", *, label=GROUP, arch="amd64", zone="a", taints=(), has=None):
    return {
        "kind": "Node",
        "metadata": {"labels": {label: pool, TYPE: kind, ARCH: arch, ZONE: zone}},
        "spec": {"taints": taints_of(taints)},
        "status": {"allocatable": {"cpu": "3920m", "memory": "12Gi", "pods": "58", "ephemeral-storage": "89Gi"} | (has or {})},
    }


def node_pool(name, requirements, taints=()):
    tests = [{"key": key, "operator": "In", "values": values} for key, values in requirements.items()]
    spec = {"requirements": tests, "taints": taints_of(taints), "startupTaints": taints_of(["starting"])}
    return {"kind": "NodePool", "metadata": {"name": name}, "spec": {"template": {"spec": spec}}}


def listing(items):
    for number, item in enumerate(items):
        item["metadata"].setdefault("name", f"node-{number}")
    return json.dumps({"kind": "List", "items": items})


def init(tronc, *items):
    """Returns the system config, which must be clean with and without the input."""
    result = tronc("init", "--state", "-", stdin=listing(items))
    assert result.returncode == 0, result.stderr
    for nodes in ([], ["--state", "-"]):
        check = tronc("validate", "--strict", "--emit", "cronjob", *nodes, stdin=listing(items))
        assert check.returncode == 0, check.stdout
    return yaml.safe_load((tronc.directory / "system.yaml").read_text())


def verdict(tronc, **action):
    job = {"schedule": "daily 12:00", "image": "a.example/b:1", "actions": {"run": {"command": "true", **action}}}
    tronc.write({"trial/tron-prod.yaml": yaml.safe_dump({"job": job})})
    return json.loads(tronc("explain", "trial", "--format", "json").stdout)["actions"][0]["verdict"]


@pytest.mark.parametrize("directory", [".", "new/jobs", "it's $HOME"])
def test_the_next_commands_work_as_printed(tronc, directory):
    result = tronc("init", directory)
    assert (result.returncode, result.stderr) == (0, "")
    validate, compile_ = result.stdout.splitlines()[-2:]
    assert tronc.shell(validate).returncode == 0
    cronjob = yaml.safe_load(tronc.shell(compile_.removesuffix("| kubectl apply -f -")).stdout)
    assert (cronjob["kind"], cronjob["metadata"]["namespace"]) == ("CronJob", "default")


@pytest.mark.parametrize(
    "name, kind", [("example/tron-prod.yaml", ["tron", "--profile", "kubernetes"]), ("system.yaml", ["system"])]
)
def test_each_file_names_its_schema(tronc, name, kind):
    tronc("init")
    file = tronc.directory / name
    schema = file.parent / re.match(r"# yaml-language-server: \$schema=(.*)", file.read_text())[1]
    assert schema.read_text() == tronc("schema", *kind).stdout


@pytest.mark.parametrize("name", [".tronc.ini", "system.yaml", "tron.schema.json", "example/tron-prod.yaml", "example"])
@pytest.mark.parametrize("link", [False, True])
def test_nothing_is_written_if_a_file_is_there(tronc, name, link):
    path = tronc.directory / name
    path.parent.mkdir(exist_ok=True)
    path.symlink_to("nowhere") if link else path.write_text("mine")
    before = sorted(tronc.directory.rglob("*"))
    result = tronc("init")
    assert (result.returncode, result.stdout) == (2, "")
    assert name in result.stderr
    assert sorted(tronc.directory.rglob("*")) == before
    assert link or path.read_text() == "mine"


@pytest.mark.parametrize(
    "text, status",
    [("", 2), ("{", 1), (listing([node("a\nb: c")]), 1), (listing([node("a", taints=["b c"])]), 1)],
)
def test_a_bad_inventory_writes_nothing(tronc, text, status):
    result = tronc("init", "--state", "-", stdin=text)
    assert (result.returncode, result.stdout, list(tronc.directory.iterdir())) == (status, "", [])
    assert "error" in result.stderr


@pytest.mark.parametrize("label", [KARPENTER, GROUP, GKE, "kubernetes.azure.com/agentpool", "agentpool"])
def test_the_pool_label_is_found(tronc, label):
    system = init(tronc, node("gpu", "g5.xlarge", label=label, taints=[GPU], has={GPU: "1"}))
    assert system["pool_label"] == label
    declared = {"arch": "amd64", "accelerator": "nvidia", "taints": [f"{GPU}:NoSchedule"], "zones": ["a"]}
    assert system["node_pools"] == {"gpu": declared | {"instance_types": ["g5.xlarge"]}}


@pytest.mark.parametrize("name", ["true", "010", "1e3", "null", "2026-01-01"])
def test_names_stay_text(tronc, name):
    system = init(tronc, node(name, name, zone=name, taints=["own"]))
    pool = system["node_pools"][name]
    assert (pool["zones"], pool["instance_types"], list(system["instance_type_specs"])) == ([name],) * 3
    job = yaml.safe_load((tronc.directory / "example/tron-prod.yaml").read_text())
    assert job["hello"]["actions"]["greet"]["pool"] == name


def test_only_the_taints_of_the_whole_pool_are_tolerated(tronc):
    passing = ["node.kubernetes.io/not-ready", "node.cilium.io/agent-not-ready"]
    nodes = [node("a", taints=["own", *passing]), node("a", taints=["own", "quarantine", *passing]), node("b")]
    assert init(tronc, *nodes)["node_pools"]["a"]["taints"] == ["own:NoSchedule"]
    assert "quarantine:NoSchedule" in (tronc.directory / "system.yaml").read_text()


def test_a_node_pool_says_more_than_its_nodes(tronc):
    young = node("a", label=KARPENTER, taints=["own", "starting"])
    system = init(tronc, node_pool("a", {CATEGORY: ["m"]}, ["own"]), young)
    assert system["node_pools"] == {"a": {"taints": ["own:NoSchedule"]}}
    assert verdict(tronc, pool="a", cpus=60) == "possible"
    assert verdict(tronc, pool="a", node_selectors={CATEGORY: "c"}) == "impossible"


@pytest.mark.parametrize(
    "requirements, taints, arch, accelerator, types",
    [
        ({}, [], None, None, None),
        ({ARCH: ["arm64"]}, [], "arm64", None, None),
        ({}, [GPU], None, "nvidia", None),
        ({CATEGORY: ["g", "p"]}, [], None, "nvidia", None),
        ({FAMILY: ["trn1"]}, [], "amd64", "neuron", ["trn1.2xlarge", "trn1.32xlarge"]),
        ({TYPE: ["m6i.large", "m7g.large"]}, [], None, None, ["m6i.large", "m7g.large"]),
        ({TYPE: ["m6i.large", "m7g.large"], ARCH: ["arm64"]}, [], "arm64", None, ["m7g.large"]),
        ({TYPE: ["m6i.large", "g5.xlarge"]}, [], "amd64", "nvidia", None),
        ({TYPE: ["g99.xlarge"]}, [GPU], "amd64", "nvidia", None),
    ],
)
def test_a_node_pool_declares_what_holds_for_all_its_nodes(tronc, requirements, taints, arch, accelerator, types):
    pool = init(tronc, node_pool("a", requirements, taints))["node_pools"]["a"]
    assert (pool.get("arch"), pool.get("accelerator"), pool.get("instance_types")) == (arch, accelerator, types)


def test_types_are_described_by_their_nodes(tronc):
    unknown = node("a", "g2-standard-4", has={GPU: "1"})
    shared = node("b", "g5.xlarge", has={GPU: "4"})
    assert init(tronc, unknown, shared)["instance_type_specs"] == {
        "g2-standard-4": {"cpus": 3.92, "mem": 12288, "arch": "amd64", "accelerator": "nvidia", "devices": 1},
        "g5.xlarge": {"devices": 4},
    }
    assert verdict(tronc, pool="b", gpus=4) == "possible"
    assert verdict(tronc, pool="a", gpus=2) == "impossible"


def test_one_type_may_have_other_devices_in_each_pool(tronc):
    counts = {"none": "0", "one": "1", "four": "4"}
    init(tronc, *(node(pool, "n1-standard-4", label=GKE, has={GPU: count}) for pool, count in counts.items()))
    assert verdict(tronc, pool="none") == "possible"
    assert verdict(tronc, pool="four", gpus=4) == "possible"
    assert verdict(tronc, pool="one", gpus=4) == "impossible"


def test_nodes_without_a_known_label_are_noted(tronc):
    result = tronc("init", "--state", "-", stdin=listing([node("a", label="team")]))
    assert (result.returncode, "describe your pools" in result.stderr) == (0, True)
    assert verdict(tronc, cpus=64) == "impossible"


def test_a_pool_that_allows_any_device_says_so(tronc):
    init(tronc, node_pool("any", {}), node_pool("plain", {CATEGORY: ["m"]}))
    text = (tronc.directory / "system.yaml").read_text()
    assert re.findall(r"set its accelerator.\n  (\w+):", text) == ["any"]


def test_a_second_cluster_is_validated_too(tronc):
    tronc("init")
    tronc.write({"example/tron-staging.yaml": "broken: {schedule: nonsense}"})
    result = tronc("validate")
    assert result.returncode == 1 and "tron-staging.yaml:1" in result.stdout


@pytest.mark.parametrize("cluster", ["prod", "eu"])
def test_a_tree_that_has_jobs_is_left_alone(tronc, cluster):
    tronc.write({f"ads/tron-{cluster}.yaml": "j: {schedule: daily, actions: {run: {command: x}}}"})
    result = tronc("init")
    assert result.returncode == 2 and f"ads/tron-{cluster}.yaml has jobs" in result.stderr
    assert [path.name for path in tronc.directory.iterdir()] == ["ads"]
