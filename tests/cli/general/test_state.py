"""What the recorded clusters do not show of --state: notes, Secrets, and objects that come with a pod."""

import json
from xml.etree import ElementTree

import pytest

VALUE = "aHVudGVyMg=="


def thing(kind, name, namespace="tron", **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


def pod(**container):
    return thing("Pod", "p", spec={"containers": [{"name": "c", "image": "i", **container}]})


def check(tronc, manifests, state, *args):
    tronc.write({"state.json": json.dumps({"kind": "List", "items": state})})
    return tronc("check", "-", "--state", "state.json", *args, stdin=json.dumps({"kind": "List", "items": manifests}))


def rules(tronc, manifests, state):
    return [one["rule"] for one in json.loads(check(tronc, manifests, state, "--format", "json").stdout)["diagnostics"]]


BUSY = [thing("ResourceQuota", "q", status={"hard": {"pods": "1"}, "used": {"pods": "1"}})]


@pytest.mark.parametrize("form, expected", [("text", "note[quota-in-use]"), ("json", '"severity": "note"'),
                                            ("github", "::notice "), ("sarif", '"level": "note"')])
def test_a_note_shows_and_fails_nothing(tronc, form, expected):
    result = check(tronc, [pod()], BUSY, "--strict", "--format", form)
    assert result.returncode == 0 and expected in result.stdout


def test_a_note_is_no_failure_in_junit(tronc):
    suite = ElementTree.fromstring(check(tronc, [pod()], BUSY, "--strict", "--format", "junit").stdout).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "0")


def test_a_note_is_no_regression_and_stays_out_of_a_baseline(tronc):
    tronc.write({"a/tron-prod.yaml": "j: {schedule: daily, actions: {run: {command: x}}}", "state.json": json.dumps(BUSY[0])})
    assert tronc("diff", "--to-state", "state.json", "--strict").returncode == 0
    assert tronc("validate", "--state", "state.json", "--write-baseline", "base.json").returncode == 0
    assert json.loads((tronc.directory / "base.json").read_text())["findings"] == []


@pytest.mark.parametrize("reference, expected", [
    ({"name": "db", "key": "password"}, []),
    ({"name": "db", "key": "pasword"}, ["missing-reference"]),
    ({"name": "other", "key": "password"}, ["missing-reference"]),
    ({"name": "other", "key": "password", "optional": True}, []),
    ({"name": "by-name", "key": "any"}, []),
])
def test_secrets_are_checked_by_name_and_key(tronc, reference, expected):
    state = [thing("Secret", "db", data={"password": VALUE}), thing("Secret", "by-name")]
    assert rules(tronc, [pod(env=[{"name": "A", "valueFrom": {"secretKeyRef": reference}}])], state) == expected


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif", "junit"])
@pytest.mark.parametrize("ending", ["", ",,"])
def test_no_value_of_a_snapshot_is_printed(tronc, form, ending):
    state = [thing("Secret", "db", data={"k": VALUE}), thing("ResourceQuota", "q", status={"hard": {"pods": "0"}})]
    text = json.dumps({"kind": "List", "items": state[::-1]})
    tronc.write({"state.json": text.replace(f'{VALUE}"', f'{VALUE}"{ending}')})
    result = tronc("check", "-", "--state", "state.json", "--format", form, stdin=json.dumps(pod()))
    assert result.returncode == 1 and VALUE not in result.stdout + result.stderr


def test_manifests_count_but_turn_no_check_on(tronc):
    state = [thing("Namespace", "default"), thing("ServiceAccount", "default", "default")]
    assert rules(tronc, [pod()], state) == ["missing-reference"]
    assert rules(tronc, [pod(), thing("Namespace", "tron")], state) == []
    no_pods = thing("ResourceQuota", "none", spec={"hard": {"pods": "0"}})
    assert rules(tronc, [pod(), thing("Namespace", "tron"), no_pods], state) == []
    assert rules(tronc, [pod(), thing("Namespace", "tron"), no_pods], state + BUSY) == ["resource-quota", "quota-in-use"]


def test_a_job_stays_valid_and_gets_its_pods_errors(tronc):
    job = thing("Job", "j", apiVersion="batch/v1", spec={"template": {"spec": pod()["spec"] | {"restartPolicy": "Never"}}})
    result = check(tronc, [job], [thing("Namespace", "default")], "--format", "json")
    (checked,) = json.loads(result.stdout)["objects"]
    assert (result.returncode, checked["valid"], checked["verdict"]) == (1, True, "impossible")


def test_defaults_that_differ_prove_nothing(tronc):
    def limit(name, cpu):
        return thing("LimitRange", name, spec={"limits": [{"type": "Container", "default": {"cpu": cpu}}]})

    asking = pod(resources={"requests": {"cpu": "2"}})
    assert rules(tronc, [asking], [limit("a", "1"), limit("b", "4")]) == []
    assert rules(tronc, [asking], [limit("a", "1"), limit("b", "1")]) == ["limit-range"]


def node(name):
    return {"kind": "Node", "metadata": {"name": name}, "status": {"allocatable": {"cpu": "4", "pods": "9", "nvidia.com/gpu": "1"}}}


def test_a_busy_node_is_a_note_that_names_the_holder(tronc):
    wanted = pod(resources={"limits": {"nvidia.com/gpu": 1}})
    holder = thing("Pod", "ml-train-x7k", spec={**wanted["spec"], "nodeName": "gpu-1"})
    result = check(tronc, [wanted], [node("gpu-1"), holder], "--strict")
    assert result.returncode == 0 and "fits gpu-1, but its only GPU is in use by ml-train-x7k" in result.stdout


@pytest.mark.parametrize("selector, expected", [({}, ["unschedulable"]), ({"other": "nodes"}, [])])
def test_without_pods_a_daemon_set_counts_where_it_would_run(tronc, selector, expected):
    wanted = pod(resources={"requests": {"cpu": 3}})
    agent = thing("DaemonSet", "agent", spec={"template": {"spec": {**wanted["spec"], "nodeSelector": selector}}})
    agent["apiVersion"] = "apps/v1"
    assert rules(tronc, [wanted], [node("a"), agent]) == expected
