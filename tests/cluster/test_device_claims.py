"""What tronc says of a pod's device claim is what the scheduler does with it."""

import json

import pytest

API = "resource.k8s.io/v1"
KINDS = "deviceclasses,resourceslices,resourceclaims"
GPU, FPGA = "gpu.example.com", "fpga.example.com"
# Example Nodes that have no taints.
LARGE, SMALL = "ip-10-0-1-11.us-west-2.compute.internal", "ip-10-0-2-12.us-west-2.compute.internal"
BARE = "ip-10-0-3-13.us-west-2.compute.internal"


def resource(kind, name, spec):
    return {"apiVersion": API, "kind": kind, "metadata": {"name": name}, "spec": spec}


def selectors(expression):
    return {"selectors": [{"cel": {"expression": expression}}]}


def model_is(model):
    return f'device.attributes["{GPU}"].model == "{model}"'


def device_class(name, expression):
    return resource("DeviceClass", name, selectors(expression))


def gpus(node, model, count):
    devices = [{"name": f"gpu-{i}", "attributes": {"model": {"string": model}}} for i in range(count)]
    pool = {"name": node, "generation": 1, "resourceSliceCount": 1}
    return resource("ResourceSlice", model, {"driver": GPU, "nodeName": node, "pool": pool, "devices": devices})


def claim(class_name, name="wanted", **exactly):
    request = {"name": "devices", "exactly": {"deviceClassName": class_name, **exactly}}
    return resource("ResourceClaim", name, {"devices": {"requests": [request]}})


def pod(name="p", claim_name="wanted", **spec):
    container = {"name": "main", "image": "i", "resources": {"claims": [{"name": "devices"}]}}
    spec |= {"containers": [container], "resourceClaims": [{"name": "devices", "resourceClaimName": claim_name}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "tron"}, "spec": spec}


@pytest.fixture(scope="module", autouse=True)
def devices(control_plane):
    """Four GPUs on LARGE, two of another model on SMALL, and no FPGA anywhere."""
    items = [
        device_class("gpu", f'device.driver == "{GPU}"'),
        device_class("fpga", f'device.driver == "{FPGA}"'),
        device_class("small", f'device.driver == "{GPU}" && {model_is("small")}'),
        gpus(LARGE, "large", 4),
        gpus(SMALL, "small", 2),
    ]
    control_plane.create({"apiVersion": "v1", "kind": "List", "items": items})
    yield
    for kind in ("deviceclasses", "resourceslices"):
        control_plane.kubectl("delete", "--raw", f"/apis/{API}/{kind}")


@pytest.fixture(autouse=True)
def remove_claims(cluster):
    yield
    deleted = json.loads(cluster.kubectl("delete", "--raw", f"/apis/{API}/namespaces/tron/resourceclaims"))
    # Only a running ResourceClaim controller would remove the scheduler's finalizer.
    for each in deleted["items"]:
        if each["metadata"].get("finalizers"):
            patch = '{"metadata": {"finalizers": null}}'
            cluster.kubectl("patch", "resourceclaim", each["metadata"]["name"], "--type=merge", "-p", patch)


def check(tronc, cluster, manifest):
    """tronc's verdict, the nodes that it names, and the rules of its errors."""
    state = cluster.kubectl("get", f"nodes,{KINDS}", "--all-namespaces", "-o", "json")
    tronc.write({"state.json": state, "pod.json": json.dumps(manifest)})
    report = json.loads(tronc("check", "pod.json", "--format", "json", "--state", "state.json").stdout)
    (checked,) = report["objects"]
    errors = [each["rule"] for each in report["diagnostics"] if each["severity"] == "error"]
    return checked["verdict"], checked["nodes"], errors


def schedule(cluster, manifest):
    """The node that the pod is bound to, or the scheduler's reason for refusing it."""
    cluster.create(manifest)
    (decided,) = cluster.scheduled_pods(1, f"--field-selector=metadata.name={manifest['metadata']['name']}")
    return decided["spec"].get("nodeName") or cluster.scheduling(decided)["message"]


def bound_node(cluster, name="p"):
    """Waits, because the scheduler may refuse a pod once before it hears of the newest objects."""
    return cluster.wait_for(lambda: cluster.kubectl("get", "pod", name, "-o", "jsonpath={.spec.nodeName}"), "a node", 30)


def test_a_claim_that_one_node_can_meet(tronc, cluster):
    cluster.create(claim("gpu", count=4))
    assert check(tronc, cluster, pod()) == ("possible", [LARGE], [])
    cluster.create(pod())
    assert bound_node(cluster) == LARGE


@pytest.mark.parametrize(
    ("wanted", "spec"),
    [
        pytest.param(claim("gpu", count=5), {}, id="more than any one node has"),
        pytest.param(claim("fpga"), {}, id="a class of another driver"),
        pytest.param(claim("gpu"), {"nodeSelector": {"kubernetes.io/hostname": BARE}}, id="none on the selected node"),
        pytest.param(claim("gpu", count=3), {"nodeSelector": {"kubernetes.io/hostname": SMALL}}, id="too few on it"),
    ],
)
def test_a_claim_that_no_node_can_meet(tronc, cluster, wanted, spec):
    cluster.create(wanted)
    assert check(tronc, cluster, pod(**spec)) == ("impossible", [], ["unschedulable"])
    assert "cannot allocate all claims" in schedule(cluster, pod(**spec))


def test_a_missing_class(tronc, cluster):
    cluster.create(claim("tpu"))
    assert check(tronc, cluster, pod()) == ("impossible", [], ["missing-reference"])
    assert "device class tpu does not exist" in schedule(cluster, pod())


def test_a_missing_claim(tronc, cluster):
    cluster.create(claim("gpu", name="other", count=4))
    assert check(tronc, cluster, pod()) == ("impossible", [], ["missing-reference"])
    # The scheduler passes over such a pod in silence, so a later pod shows that it had its turn.
    cluster.create(pod())
    cluster.create(pod("later", "other"))
    assert bound_node(cluster, "later") == LARGE
    assert cluster.kubectl("get", "pod", "p", "-o", "jsonpath={.spec.nodeName}") == ""
    cluster.create(claim("gpu"))
    assert bound_node(cluster) == SMALL


@pytest.mark.parametrize(("place", "model"), [("class", "small"), ("claim", "absent")])
def test_a_selector_on_an_attribute_is_unknown_as_it_can_go_either_way(tronc, cluster, place, model):
    cluster.create(claim(model) if place == "class" else claim("gpu", **selectors(model_is(model))))
    verdict, nodes, errors = check(tronc, cluster, pod())
    assert (verdict, errors) == ("unknown", [])
    if model == "small":
        cluster.create(pod())
        assert bound_node(cluster) == SMALL
        assert SMALL in nodes
    else:
        assert "cannot allocate all claims" in schedule(cluster, pod())
