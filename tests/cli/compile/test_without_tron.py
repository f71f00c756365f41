"""What takes Tron's place: the choice of controller, the queue, retries, alerts, events and the last success."""

import pytest
import yaml

from emitted import (
    emit,
    findings,
    job,
    pods_by_action,
    process_of,
    workloads,
    write_jobs,
)

PACIFIC = {"time_zone": "America/Los_Angeles"}
DATED = {"command": "load {ymdh}"}
SINCE = {"command": "load {last_success#shortdate}"}
DAYS = ["--runs", "2026-03-02..2026-03-04"]
KUBERNETES = ["--set", "profile=kubernetes"]


def free(action=None, **settings):
    """A job that needs no queue."""
    return job(action, allow_overlap=True, **settings)


def write_report(tronc, config, profile="paasta"):
    """Returns the flags that choose the profile."""
    if profile == "paasta":
        write_jobs(tronc, {"report": config})
        return []
    config = {key: value for key, value in config.items() if key != "deploy_group"}
    tronc.write({"soa/app/tron-prod.yaml": yaml.safe_dump({"report": config | {"image": "r.example.com/a:1"}})})
    return KUBERNETES


# The kind under the profile `paasta`, and under `kubernetes`.
CHOICES = {
    "queueing by default": (job(), "CronWorkflow", "CronJob"),
    "queueing": (job(queueing=True), "CronWorkflow", "CronWorkflow"),
    "no queueing": (job(queueing=False), "CronWorkflow", "CronWorkflow"),
    "overlap": (free(), "CronJob", "CronJob"),
    "retries": (free({"retries": 2}), "CronJob", "CronJob"),
    "a delay": (free({"retries": 2, "retries_delay": "5m"}), "CronWorkflow", "CronWorkflow"),
    "two actions": (free(actions={"a": {"command": "a"}, "b": {"command": "b"}}), "CronWorkflow", "CronWorkflow"),
    "cleanup": (free(cleanup_action={"command": "true"}), "CronWorkflow", "CronWorkflow"),
    "a trigger": (free({"trigger_downstreams": True}), "CronWorkflow", "CronWorkflow"),
    "the last success": (free(SINCE), "CronWorkflow", "CronWorkflow"),
    "seconds": (free(schedule="daily 12:00:30"), "CronWorkflow", "CronWorkflow"),
    "the last day": (free(schedule="cron 0 12 L * *"), "CronWorkflow", "CronWorkflow"),
    "a skipped time": (free(DATED, schedule="daily 02:30", **PACIFIC), "CronWorkflow", "CronWorkflow"),
    "a repeated time": (free(schedule="daily 01:30", **PACIFIC), "CronWorkflow", "CronWorkflow"),
    "a repeated time with a date": (free(DATED, schedule="daily 01:30", **PACIFIC), "CronJob", "CronJob"),
    "every hour": (free(schedule="cron 5 * * * *", **PACIFIC), "CronWorkflow", "CronJob"),
    "far from a clock change": (free(**PACIFIC), "CronJob", "CronJob"),
}


@pytest.mark.parametrize("profile", ["paasta", "kubernetes"])
@pytest.mark.parametrize("config, paasta, kubernetes", CHOICES.values(), ids=CHOICES)
def test_auto_picks_a_cronjob_only_if_it_loses_nothing(tronc, profile, config, paasta, kubernetes):
    flags = write_report(tronc, config, profile)
    (manifest,) = workloads(emit(tronc, "auto", *flags))
    assert manifest["kind"] == (paasta if profile == "paasta" else kubernetes)

    def losses(target):
        rules = {"inexact-setting", "cannot-emit", "cross-job-trigger", "clock-change"}
        return [each["message"] for each in findings(tronc, target, *flags) if each["rule"] in rules]

    assert losses("auto") == []
    assert bool(losses("cronjob")) == (manifest["kind"] == "CronWorkflow")


def test_cronjobs_say_once_for_the_tree_that_they_do_not_queue(tronc):
    write_jobs(tronc, {"a": job(), "b": job(), "free": free()})
    tronc.shell("cp -r soa/app soa/web")
    (warning,) = findings(tronc, "cronjob")
    assert (warning["rule"], warning["subjects"]) == ("inexact-setting", ["app.a", "app.b", "web.a", "web.b"])
    result = tronc("compile", "-d", "soa", "--emit", "cronjob")
    assert (result.returncode, result.stderr.count("which Tron queues")) == (0, 1)


@pytest.mark.parametrize(
    "settings, cronjob, argo, mutex",
    [
        ({}, ("Forbid", 3600), ("Allow", 21600), True),
        ({"queueing": False}, ("Forbid", 60), ("Forbid", 60), True),
        ({"allow_overlap": True}, ("Allow", 300), ("Allow", 21600), False),
    ],
)
def test_what_becomes_of_a_late_run(tronc, settings, cronjob, argo, mutex):
    write_report(tronc, job(**settings))
    specs = [workloads(emit(tronc, target))[0]["spec"] for target in ("cronjob", "argo")]
    assert [(spec["concurrencyPolicy"], spec["startingDeadlineSeconds"]) for spec in specs] == [cronjob, argo]
    locks = specs[1]["workflowSpec"].get("synchronization")
    assert bool(locks) == mutex
    assert [each["spec"].get("synchronization") for each in emit(tronc, "workflow", *DAYS)] == [locks] * 3


def run_index(tronc, manifest, index):
    words, variables = process_of(manifest["spec"]["template"], JOB_COMPLETION_INDEX=str(index))
    return tronc.run(words, env=variables).stdout


def test_each_index_of_a_backfill_is_one_run(tronc):
    command = "echo {shortdate} {runid} $TRON_RUN_NUM '$(TRON_RUN_NUM)' $# \"it's\""
    write_report(tronc, job({"command": command, "retries": 2}, max_runtime="1h"))
    (manifest,) = emit(tronc, "job", *DAYS)
    spec = manifest["spec"]
    assert manifest["metadata"]["name"].endswith("-20260302-1200-20260304-1200")
    assert [spec[key] for key in ("completionMode", "completions", "parallelism", "backoffLimitPerIndex")] == ["Indexed", 3, 1, 2]
    assert (spec.get("activeDeadlineSeconds"), spec["template"]["spec"]["activeDeadlineSeconds"]) == (None, 3600)
    assert [run_index(tronc, manifest, index) for index in range(3)] == [
        f"2026-03-0{day} app.report.{number} {number} {number} 0 it's\n"
        for day, number in [(2, 29540880), (3, 29542320), (4, 29543760)]
    ]


def test_a_backfills_pod_keeps_away_from_those_of_the_schedule(tronc):
    write_jobs(tronc, {"report": job(), "other": job()})
    (backfill,) = pods_by_action(emit(tronc, "job", "app.report", *DAYS)).values()
    (term,) = backfill["spec"]["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    wanted = term["labelSelector"]["matchLabels"].items()
    assert term["topologyKey"] == "kubernetes.io/os"
    for target in ("cronjob", "argo"):
        pods = pods_by_action(emit(tronc, target))
        assert [name for name, pod in pods.items() if wanted <= pod["metadata"]["labels"].items()] == ["app.report.run"]


def test_runs_that_may_overlap_are_a_job_each(tronc):
    write_report(tronc, free())
    runs = emit(tronc, "job", *DAYS)
    assert len(runs) == 3 and "podAntiAffinity" not in str(runs) and "Indexed" not in str(runs)


@pytest.mark.parametrize("target", ["pod", "job", "workflow"])
def test_a_backfill_is_manual(tronc, target):
    write_report(tronc, job({"command": "load --manual={manual}"}))
    assert "load --manual=true" in str(emit(tronc, target, "--runs", "2026-03-03"))
    assert "load --manual=false" in str(emit(tronc, target, "--run-time", "2026-03-03T12:00:00Z"))


def test_some_exit_codes_end_the_retries(tronc):
    write_report(tronc, job({"retries": 3}))
    options = {"enabled": True, "kubeconfig_path": "k.conf", "non_retryable_exit_codes": [42, -12, 3, 42]}
    tronc.write({"soa/tron/prod/MASTER.yaml": yaml.safe_dump({"nodes": ["paasta"], "k8s_options": options})})
    codes = {"containerName": "main", "operator": "In", "values": [3, 42]}
    for spec, action in [
        (emit(tronc, "job")[0]["spec"], "FailJob"),
        (emit(tronc, "cronjob")[0]["spec"]["jobTemplate"]["spec"], "FailJob"),
        (emit(tronc, "job", *DAYS)[0]["spec"], "FailIndex"),
    ]:
        assert spec["podFailurePolicy"] == {"rules": [{"action": action, "onExitCodes": codes}]}
        assert spec["podReplacementPolicy"] == "Failed"
    retry = emit(tronc, "workflow")[0]["spec"]["templates"][-1]["retryStrategy"]
    assert retry["expression"] == "lastRetry.exitCode not in ['0', '3', '42']"


@pytest.mark.parametrize("target", [["job"], ["job", *DAYS], ["workflow"], ["cronjob"], ["argo"]], ids=" ".join)
def test_objects_and_their_runs_have_the_team_and_the_runbook(tronc, target):
    write_jobs(tronc, {"own": job(monitoring={"team": "ads", "runbook": "https://example.com/ads"}), "usual": job()})
    tronc.write({"soa/app/monitoring.yaml": "team: payments\nrunbook: y/payments\n"})
    found = []
    for manifest in workloads(emit(tronc, *target)):
        spec = manifest["spec"]
        of_runs = spec.get("workflowMetadata") or spec.get("jobTemplate", manifest)["metadata"]
        found += [(each["labels"]["tronc/team"], each["annotations"]["tronc/runbook"]) for each in (manifest["metadata"], of_runs)]
    assert found == [("ads", "https://example.com/ads")] * 2 + [("payments", "y/payments")] * 2


def waiting_for(event):
    return job({"triggered_by": [f"other.load.run.{event}"]})


@pytest.mark.parametrize(
    "event, message",
    [
        ("id.{runid-2}", "a workflow cannot tell which run"),
        ("id.{runid+1}", "a workflow cannot tell which run"),
        ("shortdate.{last_success#shortdate}", "a workflow cannot tell which run"),
        ("shortdate.{shortdate-401}", "kept for 400 days"),
        ("ymdh.{ymdh-961}", "kept for 40 days"),
        ("ymdhm.{ymdhm-14401}", "kept for 10 days"),
    ],
)
def test_an_event_that_could_never_come_is_refused(tronc, event, message):
    write_report(tronc, waiting_for(event))
    result = tronc("compile", "-d", "soa", "--emit", "auto")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("error[cannot-emit]") == 1 and message in result.stderr and event in result.stderr


@pytest.mark.parametrize(
    "event, days",
    [("id.{runid-1}", 40), ("shortdate.{shortdate-365}", 400), ("ymdh.{ymdh-1}", 40), ("ymdhm.{ymdhm-1}", 10), ("ym.{ym-24}", 36500)],
)
def test_an_event_is_kept_by_its_finest_date(tronc, event, days):
    write_report(tronc, waiting_for(event))
    manifests = emit(tronc, "auto")
    wait, run = workloads(manifests)[0]["spec"]["workflowSpec"]["templates"][0]["dag"]["tasks"]
    assert run["depends"] == f"{wait['name']}.Succeeded"
    assert {"name": "days", "value": str(days)} in wait["arguments"]["parameters"]
    assert [each["metadata"]["name"] for each in manifests].count("tronc-clear-events") == 1


SEED = ["--var", "last_success=2026-03-01T04:00:00+01:00"]


@pytest.mark.parametrize("target", ["auto", "argo"])
def test_a_variable_seeds_the_last_success_and_changes_nothing_else(tronc, target):
    write_jobs(tronc, {"report": job(SINCE), "plain": job()})
    seed, *rest = emit(tronc, target, *SEED)
    assert rest == emit(tronc, target)
    assert (seed["kind"], seed["data"]) == ("ConfigMap", {"time": "2026-03-01T03:00:00Z"})
    assert seed["metadata"]["labels"]["workflows.argoproj.io/configmap-type"] == "Parameter"
    parameters = {each["name"]: each for each in rest[0]["spec"]["workflowSpec"]["arguments"]["parameters"]}
    assert parameters["last_success"]["valueFrom"]["configMapKeyRef"] == {"name": seed["metadata"]["name"], "key": "time"}
    assert emit(tronc, target, "app.plain", *SEED) == emit(tronc, target, "app.plain")


def test_a_seed_is_not_written_where_it_would_be_applied_again(tronc):
    write_report(tronc, job(SINCE))
    result = tronc("compile", "-d", "soa", "--emit", "auto", "--out-dir", "out", *SEED)
    assert result.returncode == 2 and "would set it back" in result.stderr
    assert not (tronc.directory / "out").exists()
