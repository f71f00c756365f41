"""The API server's Pod Security admission agrees with the `kubernetes` profile."""

import json

import pytest

from emitted import emit, findings, pods_of, workloads
from plain import ACTIONS, IMAGE, executor_template, write_plain

SIDECAR = {"name": "side", "image": IMAGE}
ADDITIONS = [
    {"cap_add": ["CHOWN"]},
    {"cap_add": ["NET_RAW"]},
    {"extra_volumes": [{"containerPath": "/a", "hostPath": "/a", "mode": "RO"}]},
    {"pod": {"spec": {"hostNetwork": True}}},
    {"pod": {"spec": {"securityContext": {"runAsUser": 0, "runAsNonRoot": False}}}},
    {"pod": {"spec": {"securityContext": {"runAsUser": 1000}}}},
    {"pod": {"spec": {"containers": [SIDECAR]}}},
    {"pod": {"spec": {"volumes": [{"name": "a", "nfs": {"server": "a", "path": "/a"}}]}}},
]


@pytest.fixture
def admits(tronc, cluster):
    """Whether a namespace that enforces the level admits each of the pods."""

    def ask(level, pods):
        labels = {"pod-security.kubernetes.io/enforce": level}
        items = [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": level, "labels": labels}},
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": level}},
        ]
        cluster.kubectl("apply", "-f-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        items = [
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {"name": f"p{n}", "namespace": level, "labels": pod.get("metadata", {}).get("labels")},
                "spec": pod["spec"] | {"serviceAccountName": "default"},
            }
            for n, pod in enumerate(pods)
        ]
        command = ["kubectl", f"--kubeconfig={cluster.kubeconfig}", "create", "--dry-run=server", "-oname", "-f-"]
        done = tronc.run(command, stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        verdicts = [f"pod/p{n}" in done.stdout.split() for n in range(len(pods))]
        assert done.stderr.count("violates PodSecurity") == verdicts.count(False), done.stderr
        return verdicts

    return ask


def every_pod(tronc):
    return [pod for target in ("pod", "job", "cronjob") for each in emit(tronc, target) for pod in pods_of(each)]


def argo_pod(tronc, workflow):
    """With the two containers that Argo adds, and then its patch."""
    spec = workflow["spec"]["workflowSpec"]
    (step,) = [each for each in spec["templates"] if "container" in each]
    patch = step.pop("podSpecPatch", None) or spec.pop("podSpecPatch", "{}")
    (pod,) = pods_of(workflow)
    pod["spec"]["initContainers"] = [SIDECAR | {"name": "init"}]
    pod["spec"]["containers"].insert(0, SIDECAR | {"name": "wait"})
    command = ["kubectl", "patch", "--local", "-f-", "-ojson", "-p", f'{{"spec": {patch}}}']
    pod["metadata"]["name"] = "step"
    filled = json.dumps({"apiVersion": "v1", "kind": "Pod", **pod}).replace("{{workflow.parameters.run}}", "1")
    return json.loads(tronc.run(command, stdin=filled).stdout)


def test_the_profile_passes_baseline_and_no_more(tronc, admits):
    write_plain(tronc)
    pods = every_pod(tronc) + [argo_pod(tronc, each) for each in workloads(emit(tronc, "argo"))]
    assert admits("baseline", pods) == [True] * 16
    assert admits("restricted", pods) == [False] * 16


def test_one_setting_makes_it_pass_restricted(tronc, admits):
    write_plain(tronc, pod_security="restricted")
    executor = executor_template(emit(tronc, "pod", "app.spark")[0])
    executor["spec"]["containers"][0]["image"] = IMAGE
    pods = every_pod(tronc) + [argo_pod(tronc, each) for each in workloads(emit(tronc, "argo"))] + [executor]
    assert admits("restricted", pods) == [True] * 17


@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_the_rule_agrees_with_the_api_server(tronc, admits, level):
    actions = {f"a{n}": ACTIONS["bare"] | keys for n, keys in enumerate(ADDITIONS)}
    write_plain(tronc, actions, pod_security=level)
    faults = [each for each in findings(tronc, "pod") if each["rule"] == "pod-security"]
    refused = {subject for each in faults for subject in each["subjects"]}
    tronc.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.yaml\n[rules]\npod-security = off\n"})
    assert admits(level, emit(tronc, "pod")) == [f"app.{name}.run" not in refused for name in actions]
