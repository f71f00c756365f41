"""`check` on Argo's workflows."""

import json

import pytest

from emitted import emit, workloads
from manifests import check, limits, node, outcome, rules, thing
from plain import write_plain

ONE_GPU = node(devices={"nvidia.com/gpu": "1"})


def workflow_spec(gpus=1):
    main = {"image": "registry.example.com/train:{{workflow.parameters.tag}}", "command": ["/app/train"], **limits({"nvidia.com/gpu": gpus})}
    return {"entrypoint": "run", "arguments": {"parameters": [{"name": "tag", "value": "v1"}]}, "templates": [{"name": "run", "container": main}]}


def cron_workflow(name="train", gpus=1, **spec):
    spec = {"schedules": ["0 4 * * *"], "timezone": "Europe/Lisbon", "workflowSpec": workflow_spec(gpus), **spec}
    return thing("argoproj.io/v1alpha1", "CronWorkflow", name, spec)


@pytest.mark.parametrize(
    "keys, expected",
    [
        ({}, []),
        ({"name": "a" * 52}, []),
        ({"name": "a" * 53}, ["invalid-name"]),
        ({"timezone": "Europe/Lisboa"}, ["unknown-time-zone"]),
        ({"schedules": ["0 0 4 * * ?"]}, ["invalid-schedule"]),
        ({"schedules": []}, ["invalid-schedule"]),
        ({"schedules": "0 4 * * *"}, ["invalid-schedule"]),
    ],
)
def test_a_cron_workflow_is_never_called_valid(tronc, keys, expected):
    report = check(tronc, cron_workflow(**keys))
    assert rules(report) == expected
    assert report["objects"][0]["valid"] is None


@pytest.mark.parametrize("gpus, expected", [(1, ("possible", [])), (4, ("impossible", ["unschedulable"]))])
@pytest.mark.parametrize("kind", ["CronWorkflow", "Workflow", "WorkflowTemplate"])
def test_a_step_is_matched_to_the_nodes(tronc, kind, gpus, expected):
    manifest = cron_workflow(gpus=gpus) if kind == "CronWorkflow" else thing("argoproj.io/v1alpha1", kind, "train", workflow_spec(gpus))
    assert outcome(check(tronc, manifest, ONE_GPU)) == expected


@pytest.mark.parametrize("cpus, expected", [(2, ("possible", [])), (64, ("impossible", ["unschedulable"]))])
def test_each_step_of_an_emitted_workflow_is_judged(tronc, cpus, expected):
    write_plain(tronc, {"train": {"command": "true"}})
    actions = {"fetch": {"command": "echo {shortdate}"}, "fit": {"command": "true", "requires": ["fetch"], "cpus": cpus}}
    tronc.write({"soa/app/tron-prod.yaml": json.dumps({"train": {"schedule": "daily 04:00", "image": "example.com/a:1", "actions": actions}})})
    (workflow,) = workloads(emit(tronc, "argo"))
    report = check(tronc, workflow, node())
    assert outcome(report) == expected
    assert report["objects"][0]["valid"] is None


def step(name="run", gpus=0, main=None, **fields):
    return {"name": name, "container": {"image": "alpine", **limits({"nvidia.com/gpu": gpus}), **(main or {})}, **fields}


def dag(*tasks, **fields):
    return {"name": "all", "dag": {"tasks": [{"name": f"t{n}", **task} for n, task in enumerate(tasks)]}, **fields}


def workflow(*templates, kind="Workflow", **spec):
    return thing("argoproj.io/v1alpha1", kind, "train", {"entrypoint": templates[0]["name"], "templates": list(templates), **spec})


FITS, OPEN, STUCK = ("possible", []), ("unknown", []), ("impossible", ["unschedulable"])
RUN, LARGE = {"template": "run"}, step("large", 64)
ELSEWHERE = {"nodeSelector": {"disk": "ssd"}}
REACHED = {
    "inline": (workflow(dag(RUN, {"inline": LARGE}), step()), STUCK),
    "in steps": (workflow({"name": "all", "steps": [[{"name": "a", "template": "large"}]]}, LARGE), STUCK),
    "on exit": (workflow(step(), LARGE, onExit="large"), STUCK),
    "by a hook": (workflow(dag(RUN | {"hooks": {"exit": {"template": "large"}}}), step(), LARGE), STUCK),
    "in another object": (workflow(dag(RUN, {"templateRef": {"name": "a", "template": "b"}}), step()), OPEN),
    "never called": (workflow(step(), LARGE), FITS),
    "in a library": (workflow(step(), LARGE, kind="WorkflowTemplate"), STUCK),
    "in a loop": (workflow(dag(RUN, {"template": "all"}), step()), FITS),
    "with its caller's selector": (workflow(dag(RUN, **ELSEWHERE), step()), STUCK),
    "with a default selector": (workflow(step(nodeSelector={"kubernetes.io/os": "linux"}), templateDefaults=ELSEWHERE), STUCK),
    "with a default limit": (workflow(step(), templateDefaults={"container": limits({"cpu": 64})}), STUCK),
    "with a script's default": (workflow(step(), templateDefaults={"script": limits({"cpu": 64})}), FITS),
}


@pytest.mark.parametrize("manifest, expected", REACHED.values(), ids=REACHED)
def test_each_step_that_is_reached_is_judged(tronc, manifest, expected):
    assert outcome(check(tronc, manifest, ONE_GPU)) == expected


MOUNTS = {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}
HOST_PATH = [{"name": "v", "hostPath": {"path": "/v"}}]
ADMITTED = {
    "the host's network": (workflow(step(), hostNetwork=True), "impossible"),
    "a mounted volume": (workflow(step(main=MOUNTS), volumes=HOST_PATH), "impossible"),
    "a volume that nothing mounts": (workflow(step(), volumes=HOST_PATH), "possible"),
    "a missing account": (workflow(step(), serviceAccountName="other"), "impossible"),
    "an account of any namespace": (workflow(step(), kind="ClusterWorkflowTemplate", serviceAccountName="other"), "possible"),
    "a missing queue": (workflow(step(), podMetadata={"labels": {"kueue.x-k8s.io/queue-name": "other"}}), "impossible"),
    "a queue by parameter": (workflow(step(metadata={"labels": {"kueue.x-k8s.io/queue-name": "{{workflow.parameters.q}}"}})), "unknown"),
}


@pytest.mark.parametrize("manifest, verdict", ADMITTED.values(), ids=ADMITTED)
def test_a_step_goes_through_admission(tronc, manifest, verdict):
    state = [
        thing("v1", "Namespace", "default", {}, labels={"pod-security.kubernetes.io/enforce": "baseline"}),
        thing("v1", "ServiceAccount", "default", {}, namespace="default"),
        thing("kueue.x-k8s.io/v1beta2", "LocalQueue", "night", {"clusterQueue": "shared"}, namespace="default"),
    ]
    assert outcome(check(tronc, manifest, ONE_GPU, *state))[0] == verdict


@pytest.mark.parametrize("kind, expected", [("Workflow", STUCK), ("WorkflowTemplate", OPEN)])
def test_the_workflow_that_runs_a_template_may_tolerate_a_taint(tronc, kind, expected):
    assert outcome(check(tronc, workflow(step(), kind=kind), node(taints=[{"key": "team", "effect": "NoSchedule"}]))) == expected


@pytest.mark.parametrize("main, rule", [({"image": "Alpine"}, "cannot-start"), ({"command": ["echo hi"]}, "cannot-start"), (limits({"memory": 512}), "millibytes")])
def test_a_step_that_cannot_start(tronc, main, rule):
    assert rules(check(tronc, workflow(step(main=main)))) == [rule]
