"""The manual's ways to put jobs in a cluster, and to watch them there."""

import shutil
from datetime import UTC, datetime

import pytest

from emitted import REPOSITORY, write_jobs
from live.runs import (
    DAY,
    MINUTE,
    add_programs,
    daily,
    ended,
    hourly,
    last_runs,
    of_job,
    recorded,
    sh_blocks,
    start,
    ymdhm,
)

MONITORING = {"team": "ads", "runbook": "https://example.com/ads"}
# kubectl reads Argo's schemas at each call, while every other scenario is starting too.
KUBECTL_SECONDS = 150


def test_each_account_has_the_rights_that_its_step_needs(live):
    add_programs(live)
    step = {"command": "record ran {actionname}", "retries": 1}
    actions = {
        "usual": step,
        "role": step | {"iam_role": "arn:aws:iam::123456789012:role/reports", "requires": ["usual"]},
        "own": step | {"service_account_name": "own", "requires": ["role"], "trigger_downstreams": True},
    }
    write_jobs(live, {"report": daily(actions=actions)})
    live.kubectl("create", "serviceaccount", "own")

    def findings():
        kinds = "namespaces,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"
        live.shell(f"kubectl get {kinds} -A -o json >state.json")
        options = f"-d soa --emit workflow --namespace {live.namespace} --state state.json"
        return live.shell(f"tronc compile {options} 2>&1 >/dev/null || test $? = 1")

    assert "may not write workflowtaskresults" in findings()
    live.apply(live.compile("argo", "--service-accounts"))
    assert "workflowtaskresults" not in findings()

    assert ended(live, start(live, "app.report")) == "Succeeded"
    assert live.lines("ran") == list(actions)
    accounts = {pod["spec"]["serviceAccountName"] for pod in live.items("pods")}
    assert len(accounts) == 4 and {"default", "own"} < accounts
    question = f"kubectl auth can-i delete configmaps --as=system:serviceaccount:{live.namespace}"
    assert {name for name in accounts if live.shell(f"{question}:{name} || true") == "yes\n"} == {"tronc-state"}


def test_a_rename_by_kustomize_keeps_dates_and_triggers(live):
    add_programs(live)
    due = live.next_minute(KUBECTL_SECONDS)
    stamp = {"command": "record {name} {ymdhm} {manual}"}
    jobs = {
        "cronjob": hourly([due], stamp, allow_overlap=True),
        "source": hourly([due], stamp | {"trigger_downstreams": True}),
        "sink": hourly([due], stamp | {"triggered_by": ["app.source.run.shortdate.{shortdate}"]}),
    }
    write_jobs(live, jobs)
    live.write({"staging/kustomization.yaml": "namePrefix: staging-\nresources: [../deploy]\n"})
    live.shell(f"tronc compile -d soa --emit auto --namespace {live.namespace} --out-dir deploy --kustomize")
    live.kubectl("apply", "-k", "staging")
    assert live.outcomes("jobs") == ["Succeeded"]
    assert live.lines("app.cronjob") == [f"{ymdhm(due)} false"]
    for name in ("app.source", "app.sink"):
        (run,) = live.wait_for(lambda name=name: of_job(live, "workflows", name), f"the run of {name}")
        assert run["metadata"]["name"].startswith("staging-")
    live.wait_for(lambda: live.lines("app.source"), "the source")
    accounts = {each["metadata"]["name"] for each in live.items("serviceaccounts")}
    (schedule,) = of_job(live, "cronworkflows", "app.sink")
    assert {step.get("serviceAccountName", "default") for step in schedule["spec"]["workflowSpec"]["templates"]} <= accounts
    assert recorded(live, "app.source") == recorded(live, "app.sink") == [f"{ymdhm(due)} false"]


def test_runs_have_their_team_and_the_metric_of_the_alerts(live):
    due = live.next_minute()
    jobs = {
        "good": hourly([due], monitoring=MONITORING),
        "bad": hourly([due], {"command": "false"}, monitoring=MONITORING, cleanup_action={"command": "true"}),
        "cronjob": hourly([due], monitoring=MONITORING, allow_overlap=True),
    }
    write_jobs(live, jobs)
    live.apply(live.compile("auto"))
    live.outcomes("workflows", 2)
    live.outcomes("jobs")
    runs = [each["metadata"] for each in live.items("workflows") + live.items("jobs")]
    assert [(run["labels"]["tronc/team"], run["annotations"]["tronc/runbook"]) for run in runs] == [tuple(MONITORING.values())] * 3

    created = {run["annotations"]["tron.yelp.com/job"]: datetime.fromisoformat(run["creationTimestamp"]).timestamp() for run in runs}
    live.wait_for(lambda: len(last_runs(live)) >= 2, "the metric")
    assert last_runs(live) == {("app.good", "ads", "Succeeded"): created["app.good"], ("app.bad", "ads", "Failed"): created["app.bad"]}


@pytest.mark.namespace("tron")
def test_the_examples_etl_runs_to_its_cleanup(live):
    add_programs(live)
    live.stand_in("python", 'shift; record ran "$@" $DB_PASSWORD')
    for zone in ("us-west-2a", "us-west-2c"):
        labels = {"yelp.com/pool": "batch", "topology.kubernetes.io/zone": zone, "node.kubernetes.io/instance-type": "r6i.2xlarge"}
        live.cluster.add_node(f"batch-{zone}", labels)
    live.cluster.add_node("default-us-west-2a", {"yelp.com/pool": "default", "topology.kubernetes.io/zone": "us-west-2a"})
    live.kubectl("create", "secret", "generic", "tron-secret-warehouse-orders-db-password", "--from-literal=orders-db-password=word")
    shutil.copytree(REPOSITORY / "examples", live.directory, dirs_exist_ok=True)
    (apply,) = [block for block in sh_blocks("compile.md") if "--service-accounts" in block]
    live.shell(f"cd soa\n{apply}")

    run = start(live, "warehouse.nightly_etl", datetime(2026, 3, 3, 12, tzinfo=UTC))
    assert ended(live, run) == "Succeeded"
    # The examples' own schedules may come due meanwhile.
    lines = [line.replace(" --date 2026-03-02", "") for line in live.lines("ran") if "2026-03-02" in line]
    assert sorted(lines[:2]) == ["etl.extract clicks", "etl.extract orders word"]
    assert lines[2:] == ["etl.transform", "etl.load", "etl.drop_staging --status SUCCESS"]


def test_the_cutover_doubles_and_misses_no_run(live):
    add_programs(live)
    due = live.next_minute(KUBECTL_SECONDS)
    in_tron = due - 5 * MINUTE
    action = {
        "command": "record ran {ymdhm} {last_success#ymdhm}",
        "triggered_by": ["app.report.run.shortdate.{shortdate-1}"],
        "trigger_downstreams": True,
    }
    write_jobs(live, {"report": hourly([in_tron, due], action), "other": hourly([due])})
    live.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.yaml\n", "soa/system.yaml": f"namespace: {live.namespace}\n"})
    live.stand_in("tronctl", 'echo "tronctl $*"')
    variables = f"JOB=app.report LAST_SUCCESS={in_tron.isoformat()} event=app.report.run.shortdate.{(due - DAY).date()}"
    (publish,) = [block for block in sh_blocks("compile.md") if block.startswith("event=")]
    steps = [*(block for block in sh_blocks("diff.md") if "$JOB" in block), publish.partition("\n")[2]]
    output = live.shell("\n".join(["cd soa", f"PATH={live.folders.programs}:$PATH {variables}", *steps]))
    assert output.startswith("tronctl disable app.report\n")

    (run,) = live.wait_for(lambda: of_job(live, "workflows", "app.report"), "the run")
    assert ended(live, run["metadata"]["name"]) == "Succeeded"
    assert live.lines("ran") == [f"{ymdhm(due)} {ymdhm(in_tron)}"]
    assert of_job(live, "cronworkflows", "app.other") == []
