"""Kueue's queues, in each command that knows of them."""

import json

import pytest

from emitted import emit, findings, workloads
from fleet import write_state
from manifests import check, job, limits, node, outcome, thing
from plain import write_plain

API = "kueue.x-k8s.io/v1beta2"
LABEL = "kueue.x-k8s.io/queue-name"
QUEUED = {"labels": {LABEL: "night"}}
QUOTAS = {"cpu": "8", "memory": "1Ti", "ephemeral-storage": "1Ti"}


def queues(quotas=QUOTAS, **flavor):
    resources = [{"name": name, "nominalQuota": amount} for name, amount in quotas.items()]
    group = {"coveredResources": list(quotas), "flavors": [{"name": "standard", "resources": resources}]}
    return [
        thing(API, "ResourceFlavor", "standard", flavor),
        thing(API, "LocalQueue", "night", {"clusterQueue": "shared"}, namespace="default"),
        thing(API, "ClusterQueue", "shared", {"namespaceSelector": {}, "resourceGroups": [group]}),
    ]


def write_job(tronc, of_job, of_action, **system):
    write_plain(tronc, namespace="default", **system)
    keys = {"schedule": "daily 04:00", "image": "example.com/a:1", "actions": {"run": {"command": "true", **of_action}}, **of_job}
    tronc.write({"soa/app/tron-prod.yaml": json.dumps({"report": keys})})


@pytest.mark.parametrize(
    "of_job, of_pool, label",
    [({}, {}, None), ({"queue": "night"}, {}, "night"), ({}, {"queue": "day"}, "day"), ({"queue": "night"}, {"queue": "day"}, "night")],
)
def test_the_queue_key_labels_the_job(tronc, of_job, of_pool, label):
    write_job(tronc, of_job, {"pool": "batch"}, node_pools={"batch": {"arch": "amd64", **of_pool}})
    (cronjob,) = workloads(emit(tronc, "cronjob"))
    assert cronjob["spec"]["jobTemplate"].get("metadata", {}).get("labels", {}).get(LABEL) == label
    (one,) = workloads(emit(tronc, "job"))
    assert one["metadata"]["labels"].get(LABEL) == label


@pytest.mark.parametrize(
    "queue, quotas, words",
    [("night", QUOTAS, None), ("nihgt", QUOTAS, "nihgt"), ("night", {"cpu": "8", "memory": "1Ti"}, "ephemeral-storage"), ("night", QUOTAS | {"cpu": "1"}, "cpu")],
)
def test_an_action_that_is_never_admitted(tronc, queue, quotas, words):
    write_job(tronc, {"queue": queue}, {"cpus": 2, "disk": 4096})
    found = findings(tronc, "cronjob", *write_state(tronc, node(), *queues(quotas)))
    assert [(one["rule"], one["severity"]) for one in found] == ([("never-admitted", "error")] if words else [])
    assert all(words in one["message"] and one["file"].endswith("tron-prod.yaml") for one in found)


@pytest.mark.parametrize("metadata, nodes", [(QUEUED, ["tainted"]), ({}, ["plain"])])
def test_the_flavor_adds_selectors_and_tolerations(tronc, metadata, nodes):
    taint = {"key": "team", "value": "ml", "effect": "NoSchedule"}
    state = [node("plain"), node("tainted", {"team": "ml"}, [taint]), *queues(nodeLabels={"team": "ml"}, tolerations=[taint])]
    report = check(tronc, job(limits({"cpu": 1}), metadata), *state)
    assert (outcome(report), report["objects"][0]["nodes"]) == (("possible", []), nodes)


@pytest.mark.parametrize("cpus, expected", [(8, []), (9, ["never-admitted"])])
def test_explain_says_why_a_job_is_suspended(tronc, cpus, expected):
    suspended = job(limits({"cpu": cpus}), QUEUED)
    suspended["spec"]["suspend"] = True
    state = write_state(tronc, node(), suspended, *queues())
    result = tronc("explain", "job/report", *state)
    assert result.returncode == 0, result.stderr
    assert 'ClusterQueue "shared"' in result.stdout and ("can ever give" in result.stdout) == bool(expected), result.stdout
    (one,) = json.loads(tronc("explain", "job/report", *state, "--format", "json").stdout)["objects"]
    assert [each["rule"] for each in one["diagnostics"]] == expected


@pytest.mark.parametrize("quota, expected", [(8, []), (7, ["over-capacity"])])
def test_a_cluster_queue_limits_the_schedule(tronc, quota, expected):
    action = {"command": "true", "cpus": 4, "expected_runtime": "1h"}
    write_plain(tronc, namespace="default")
    keys = {"schedule": "daily 04:00", "image": "example.com/a:1", "actions": {"run": action}}
    tronc.write({"soa/app/tron-prod.yaml": json.dumps({"a": keys | {"queue": "night"}, "b": keys | {"queue": "night"}, "unqueued": keys})})
    state = write_state(tronc, node(), *queues(QUOTAS | {"cpu": str(quota)}))
    result = tronc("schedule", "-d", "soa", "--emit", "cronjob", "--format", "json", "--from", "2026-03-02", "--to", "2026-03-03", *state)
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    (queue,) = found["quotas"]
    cpu = queue["peaks"]["cpu"]
    assert (queue["name"], cpu["amount"], cpu["limit"]) == ("ClusterQueue/shared", 8, quota)
    assert [one["rule"] for one in found["diagnostics"]] == expected
    assert all('in the ClusterQueue "shared"' in one["message"] for one in found["diagnostics"])


@pytest.mark.parametrize("unlisted", ["ClusterQueue", "ResourceFlavor"])
@pytest.mark.parametrize("cpus, expected", [(1, ("unknown", [])), (64, ("impossible", ["unschedulable"]))])
def test_a_kind_that_the_snapshot_lacks_proves_nothing(tronc, unlisted, cpus, expected):
    state = [node(taints=[{"key": "team", "effect": "NoSchedule"}]), *(one for one in queues() if one["kind"] != unlisted)]
    assert outcome(check(tronc, job(limits({"cpu": cpus}), QUEUED), *state)) == expected


@pytest.mark.parametrize("listed, expected", [([], ("unknown", [])), (["high"], ("possible", [])), (["low"], ("impossible", ["never-admitted"]))])
def test_a_priority_class_is_judged_if_any_is_listed(tronc, listed, expected):
    urgent = job(limits({"cpu": 1}), {"labels": {LABEL: "night", "kueue.x-k8s.io/priority-class": "high"}})
    classes = [thing(API, "WorkloadPriorityClass", name, {}) for name in listed]
    assert outcome(check(tronc, urgent, node(), *queues(), *classes)) == expected


@pytest.mark.parametrize("cpus, status", [(12, 0), (13, 1)])
def test_a_queue_among_the_manifests_counts_in_its_cohort(tronc, cpus, status):
    old, raised = queues(), queues(QUOTAS | {"cpu": "12"})[-1]
    for queue in (old[-1], raised):
        queue["spec"]["cohortName"] = "all"
    tronc.write({"a.json": json.dumps(raised) + json.dumps(job(limits({"cpu": cpus}), QUEUED))})
    assert tronc("check", "a.json", *write_state(tronc, node(), *old)).returncode == status
