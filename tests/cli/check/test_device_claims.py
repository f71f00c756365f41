"""Pods that ask for devices through DeviceClasses and ResourceSlices."""

import pytest

from manifests import check, limits, node, outcome, pod, thing

API = "resource.k8s.io/v1"
DRIVER = "gpu.nvidia.com"
USES = {"resources": {"claims": [{"name": "gpu"}]}}
CLAIMING = pod(USES, resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "gpus"}])
BY_MODEL = [{"cel": {"expression": f"device.attributes['{DRIVER}'].productName == 'H100'"}}]


def device_class(name="gpu", **spec):
    return thing(API, "DeviceClass", name, {"selectors": [{"cel": {"expression": f"device.driver == '{DRIVER}'"}}], **spec})


def template(name="gpus", **request):
    requests = [{"name": "gpu", "exactly": {"deviceClassName": "gpu", **request}}]
    return thing(API, "ResourceClaimTemplate", name, {"spec": {"devices": {"requests": requests}}}, namespace="default")


def devices(count, driver=DRIVER, on="n1"):
    pool = {"name": on, "generation": 1, "resourceSliceCount": 1}
    return thing(API, "ResourceSlice", on, {"driver": driver, "nodeName": on, "pool": pool, "devices": [{"name": f"gpu-{n}"} for n in range(count)]})


CASES = {
    "one device": ([device_class(), template(), devices(1)], "possible"),
    "just enough": ([device_class(), template(count=2), devices(2)], "possible"),
    "too few": ([device_class(), template(count=3), devices(2)], "impossible"),
    "split over nodes": ([device_class(), template(count=2), devices(1), node("n2"), devices(1, on="n2")], "impossible"),
    "another driver": ([device_class(), template(), devices(2, "net.example.com")], "impossible"),
    "no such class": ([device_class("other"), template(), devices(1)], "impossible"),
    "no such template": ([device_class(), template("other"), devices(1)], "impossible"),
    "selector in the request": ([device_class(), template(selectors=BY_MODEL), devices(1)], "unknown"),
    "selector in the class": ([device_class(selectors=BY_MODEL), template(), devices(1)], "unknown"),
    "no slices": ([device_class(), template()], "unknown"),
    "nodes alone": ([], "unknown"),
}


@pytest.mark.parametrize("state, verdict", CASES.values(), ids=CASES)
def test_a_claim_is_matched_by_driver_and_count(tronc, state, verdict):
    found, rules = outcome(check(tronc, CLAIMING, node(), *state))
    assert (found, bool(rules)) == (verdict, verdict == "impossible"), rules


def test_only_nodes_with_the_devices_fit(tronc):
    state = [node(), node("n2"), device_class(), template(count=2), devices(1), devices(2, on="n2")]
    assert check(tronc, CLAIMING, *state)["objects"][0]["nodes"] == ["n2"]


@pytest.mark.parametrize(
    "manifest, valid",
    [(CLAIMING, True), (pod(USES), False), (pod(resourceClaims=[{"name": "gpu", "source": {"resourceClaimTemplateName": "gpus"}}]), False)],
)
def test_a_claim_must_be_declared(tronc, manifest, valid):
    assert check(tronc, manifest)["objects"][0]["valid"] is valid


@pytest.mark.parametrize("version, gpus, verdict", [("v1.36.0", 1, "possible"), ("v1.36.0", 2, "impossible"), ("v1.35.0", 1, "impossible")])
def test_a_class_may_back_an_extended_resource(tronc, version, gpus, verdict):
    state = [node(version=version), device_class(extendedResourceName="nvidia.com/gpu"), devices(1)]
    assert outcome(check(tronc, pod(limits({"nvidia.com/gpu": gpus})), *state))[0] == verdict


def test_slices_of_an_old_generation_do_not_count(tronc):
    newer = devices(1)
    newer["metadata"]["name"], newer["spec"]["pool"]["generation"] = "newer", 2
    assert outcome(check(tronc, CLAIMING, node(), device_class(), template(count=2), devices(1), newer))[0] == "impossible"


@pytest.mark.parametrize("count, now, notes", [(1, [], ["no-room-now"]), (2, ["n1"], [])])
def test_an_allocated_device_is_not_free_now(tronc, count, now, notes):
    allocation = {"devices": {"results": [{"request": "gpu", "driver": DRIVER, "pool": "n1", "device": "gpu-0"}]}}
    held = thing(API, "ResourceClaim", "held", {}, namespace="default") | {"status": {"allocation": allocation}}
    report = check(tronc, CLAIMING, node(), device_class(), template(), devices(count), held)
    assert (outcome(report), report["objects"][0]["nodes_now"]) == (("possible", notes), now)
