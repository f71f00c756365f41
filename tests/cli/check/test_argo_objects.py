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
