"""Pods in JSON are abridged as they are read, and those in YAML are not. Also the limits on size."""

import json

import pytest
import yaml

MIB = 2**20
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
NODE = {
    "apiVersion": "v1",
    "kind": "Node",
    "metadata": {"name": "node-1", "labels": {"host": "node-1"}},
    "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "9"}},
}
CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOncePod"], "volumeName": "disk"},
}
VOLUMES = {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}


def cpus(count):
    return {"requests": {"cpu": str(count)}}


def container(name="c", **fields):
    return [{"name": name, "image": "i", **fields}]


def pod(name, metadata=None, spec=None, status=None):
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, **(metadata or {})},
        "spec": {"containers": container(resources=cpus(1)), **(spec or {})},
        "status": status or {},
    }


def holder(metadata=None, spec=None, status=None):
    return pod("old", metadata, {"nodeName": "node-1", **(spec or {})}, status)


def listing(*items, kind="List"):
    return {"apiVersion": "v1", "items": list(items), "kind": kind}


def room(tronc, state, new=None):
    """Whether the new pod fits the idle node, and whether it fits now."""
    tronc.write({"state": state})
    result = tronc("check", "-", "--state", "state", "--format", "json", stdin=json.dumps(new or pod("new")))
    found = json.loads(result.stdout)["objects"][0]
    return bool(found["nodes"]), bool(found["nodes_now"])


FULL = {"containers": container(resources=cpus(4))}
PORT = {"containers": container(ports=[{"containerPort": 80, "hostPort": 80}])}
SIDECAR = container("s", resources=cpus(3), restartPolicy="Always")
BUSY, FREE, NEVER = (True, False), (True, True), (False, False)
FIELDS = {
    "nothing": (holder(), {}, FREE),
    "requests": (holder(spec=FULL), {}, BUSY),
    "limits": (holder(spec={"containers": container(resources={"limits": {"cpu": 4}})}), {}, BUSY),
    "phase": (holder(spec=FULL, status={"phase": "Failed"}), {}, FREE),
    "owner": (holder({"ownerReferences": [{"kind": "DaemonSet"}]}, FULL), {}, NEVER),
    "sidecar": (holder(spec={"initContainers": SIDECAR}), {}, BUSY),
    "overhead": (holder(spec={"overhead": {"cpu": "3"}}), {}, BUSY),
    "pod's resources": (holder(spec={"resources": cpus(4)}), {}, BUSY),
    "resize": (holder(status={"containerStatuses": container(resources=cpus(4))}), {}, BUSY),
    "sidecar's resize": (
        holder(
            spec={"initContainers": container("s", restartPolicy="Always")},
            status={"initContainerStatuses": container("s", resources=cpus(3))},
        ),
        {},
        BUSY,
    ),
    "port": (holder(spec=PORT), PORT, BUSY),
    "host network": (holder(spec={"hostNetwork": True, "containers": container(ports=[{"containerPort": 80}])}), PORT, BUSY),
    "claim": (holder(spec=VOLUMES), VOLUMES, BUSY),
    "other namespace": (holder({"namespace": "other"}, VOLUMES), VOLUMES, FREE),
    "other group": (holder(spec=FULL) | {"apiVersion": "metrics.example.com/v1"}, {}, FREE),
}


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
@pytest.mark.parametrize("field", FIELDS)
def test_each_field_of_a_listed_pod_counts(tronc, dump, field):
    old, spec, expected = FIELDS[field]
    assert room(tronc, dump(listing(NODE, CLAIM, old)), pod("new", spec=spec)) == expected


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
def test_anti_affinity_works_both_ways(tronc, dump):
    term = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": "host"}
    shy, labels = {"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}, {"labels": {"app": "web"}}
    assert room(tronc, dump(listing(NODE, holder(spec=shy), pod("next"))), pod("new", labels)) == BUSY
    assert room(tronc, dump(listing(NODE, holder(labels))), pod("new", spec=shy)) == BUSY
    assert room(tronc, dump(listing(NODE, holder(spec=shy)))) == FREE


def without_kind(thing):
    return {key: value for key, value in thing.items() if key not in ("kind", "apiVersion")}


BIG = holder(spec=FULL)
LAYOUTS = {
    "a stream": [NODE, BIG],
    "kind last": [listing(NODE, dict(reversed(BIG.items())))],
    "PodList": [NODE, {"kind": "PodList", "apiVersion": "v1", "items": [without_kind(BIG)]}],
    "PodList with its kind last": [NODE, listing(without_kind(BIG), kind="PodList")],
    "a Node in a PodList": [{"kind": "PodList", "items": [NODE, BIG]}],
    "nested": [listing(listing(NODE), listing(BIG))],
    "the later of two": [listing(NODE, holder(), BIG)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pods_are_found_in_any_layout(tronc, layout):
    assert room(tronc, "\n".join(map(json.dumps, LAYOUTS[layout]))) == BUSY
    assert '"state": "bound"' in tronc("explain", "pod/old", "--state", "state", "--format", "json").stdout


@pytest.mark.parametrize("fault", ['"a\\qb"', '"\\ud800"', "01", "tru", "[1,]", '{"a" 1}', '"a\tb"'])
def test_a_fault_is_found_where_nothing_is_read(tronc, fault):
    state = json.dumps(listing(NODE, holder(spec={"containers": container(env=["hunter2", "HERE"])})), indent=4)
    line = state[: state.index('"HERE"')].count("\n") + 1
    tronc.write({"state.json": state.replace('"HERE"', fault + "}")})
    result = tronc("check", "-", "--state", "state.json", stdin=json.dumps(pod("new")))
    assert result.returncode == 1 and "is not valid JSON" in result.stdout and f"state.json:{line}:" in result.stdout
    assert "hunter2" not in result.stdout


def test_a_long_pipe_is_read_whole(tronc):
    tronc.write({"new.json": json.dumps(pod("new"))})
    state = json.dumps(listing(NODE, *(pod(f"p{i}") for i in range(2000)), BIG))
    result = tronc("check", "new.json", "--state", "-", "--format", "json", stdin=state)
    assert json.loads(result.stdout)["objects"][0]["nodes_now"] == []


@pytest.mark.parametrize("start, size", [("{", 2048 * MIB + 1), ("items:", 512 * MIB + 1)])
def test_an_oversized_snapshot_is_refused(tronc, start, size):
    with (tronc.directory / "state").open("w") as file:
        file.write(start)
        file.truncate(size)
    result = tronc("check", "-", "--state", "state", stdin=json.dumps(pod("new")))
    assert result.returncode == 1 and "2048 MiB of JSON, or 512 MiB of YAML" in result.stdout
