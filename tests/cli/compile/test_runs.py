"""`compile --runs` writes the runs of some days, and `--emit workflow` one run of a whole job."""

import pytest

from emitted import emit, job, write_jobs

DAY = ["--runs", "2026-03-03"]
TARGETS = ["pod", "job", "workflow"]
DIAMOND = {
    "first": {"command": "true"},
    "left": {"command": "true", "requires": ["first"]},
    "right": {"command": "true", "requires": ["first"]},
    "last": {"command": "true", "requires": ["left", "right"], "retries": 2},
}


def compile_(tronc, *args):
    return tronc("compile", "-d", "soa", *args)


def container(manifest):
    spec = manifest["spec"]
    if manifest["kind"] == "Workflow":
        return [each for each in spec["templates"] if "container" in each][-1]["container"]
    return spec.get("template", manifest)["spec"]["containers"][0]


def commands(manifests):
    """Each run's. An Indexed Job's arguments are a number and a command for each."""
    args = [container(each)["args"] for each in manifests]
    return [command for some in args for command in some[1::2] or some]


def names(manifests):
    return [each["metadata"]["name"] for each in manifests]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("namespace", ["ml", "the-nightly-jobs-of-the-data-team"])
def test_every_run_is_in_the_namespace(tronc, target, namespace):
    write_jobs(tronc, {"report": job(), "export": job(allow_overlap=True)})
    runs = emit(tronc, target, "--runs", "2026-03-03..2026-03-04", "--namespace", namespace)
    assert [each["metadata"]["namespace"] for each in runs] == [namespace] * (3 if target == "job" else 4)


@pytest.mark.parametrize("target", TARGETS)
def test_days_are_the_jobs_own_and_names_are_stable(tronc, target):
    action = {"command": "{shortdate-1} {runid}", "pod": {"spec": {"hostname": "patched"}}}
    write_jobs(tronc, {"report": job(action, schedule="daily 02:00", time_zone="Asia/Tokyo")})
    days = ["--runs", "1971-01-01..1971-01-02"]
    runs = emit(tronc, target, *days)
    assert commands(runs) == ["1970-12-31 app.report.525180", "1971-01-01 app.report.526620"]
    assert all("patched" in str(each) for each in runs)
    assert runs == emit(tronc, target, *days)
    again = names(emit(tronc, target, *days, "--run-suffix", "again"))
    assert len({*names(runs), *again}) == (2 if target == "job" else 4) and all(each.endswith("again") for each in again)


@pytest.mark.parametrize(
    "schedule, day, count",
    [
        ("cron 30 * * * *", "2026-03-08", 23),
        ("daily 02:30", "2026-03-08", 1),
        ("daily 01:30", "2026-11-01", 1),
        ("cron 0,59 0,23 * * *", "2026-11-01", 4),
    ],
)
def test_clock_changes(tronc, schedule, day, count):
    config = job({"command": "{shortdate}"}, schedule=schedule, time_zone="America/New_York", allow_overlap=True)
    write_jobs(tronc, {"report": config})
    runs = emit(tronc, "job", "--runs", day)
    assert commands(runs) == [day] * count and len(set(names(runs))) == count


@pytest.mark.parametrize("target, longest", [("pod", 150), ("job", 63), ("workflow", 63)])
def test_long_names_keep_runs_apart(tronc, target, longest):
    write_jobs(tronc, {"r" * 160: job(schedule="cron */10 * * * *", allow_overlap=True)})
    found = names(emit(tronc, target, *DAY, "--run-suffix", "s" * 63))
    assert len(set(found)) == 144 and max(map(len, found)) == longest
    assert "-20260303-2350-" in found[-1]


def test_no_run_is_an_error_unless_another_job_has_one(tronc):
    write_jobs(tronc, {"weekly": job(schedule="cron 0 9 * * 6"), "daily": job()})
    result = compile_(tronc, "app.weekly", *DAY)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Sat 2026-02-28 09:00 UTC and Sat 2026-03-07 09:00 UTC" in result.stderr
    result = compile_(tronc, *DAY, "--strict")
    assert result.returncode == 0 and result.stdout.count("kind: Pod") == 1
    assert "note: app.weekly has no run on 2026-03-03" in result.stderr


def test_a_bad_schedule_is_told_as_such(tronc):
    write_jobs(tronc, {"report": job(schedule="sometimes")})
    result = compile_(tronc, *DAY)
    assert result.returncode == 1 and "sometimes" in result.stderr


def test_a_disabled_job_runs_only_by_name(tronc):
    write_jobs(tronc, {"paused": job(enabled=False), "daily": job()})
    result = compile_(tronc, "app", *DAY)
    assert "paused" not in result.stdout and "app.paused is disabled" in result.stderr
    assert len(emit(tronc, "workflow", "app.paused", *DAY)) == 1


@pytest.mark.parametrize(
    "args, message",
    [
        (["--runs", ""], "--runs is empty"),
        (["--runs", "2026-02-30"], "must be a date"),
        (["--runs", "2026-03-03.."], "must be a date"),
        (["--runs", "2026-03-03..2026-03-02"], "ends before it starts"),
        (["--runs", "2000-01-01..2026-01-01"], "at most 3660 days"),
        (["--runs", "2020-01-01..2026-01-01"], "more than 10000 pods"),
        ([*DAY, "--run-time", "2026-03-03T00:00:00Z"], "leave out --run-time"),
        ([*DAY, "--run-num", "3"], "leave out --run-num"),
        ([*DAY, "--emit", "argo"], "writes a schedule"),
        ([*DAY, "--out-dir", "out", "--prune"], "--prune with --runs"),
        (["--start-at", "run"], "needs --emit workflow"),
    ],
)
def test_refusals(tronc, args, message):
    write_jobs(tronc, {"report": job(schedule="cron * * * * *")})
    result = compile_(tronc, *args)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_directory_gathers_runs(tronc):
    write_jobs(tronc, {"report": job()})
    for days in ("2026-03-01..2026-03-02", "2026-03-02..2026-03-03"):
        assert compile_(tronc, "--runs", days, "--out-dir", "out").returncode == 0
    assert len(list((tronc.directory / "out").iterdir())) == 3


def test_start_at_keeps_what_follows(tronc):
    write_jobs(tronc, {"report": job(actions=DIAMOND, cleanup_action={"command": "true"})})
    (workflow,) = emit(tronc, "workflow", *DAY, "--start-at", "left")
    dag, *steps = workflow["spec"]["templates"]
    depends = {task["name"]: task.get("depends") for task in dag["dag"]["tasks"]}
    assert depends == {"left": None, "last": "left.Succeeded"}
    assert [each["name"] for each in steps] == ["left", "last", workflow["spec"]["onExit"]]
    assert steps[1]["retryStrategy"]["limit"] == "2"
    for wrong in ("lfet", "cleanup"):
        result = compile_(tronc, "--emit", "workflow", "--start-at", wrong)
        assert result.returncode == 1 and "first, left, right or last" in result.stderr


def test_the_cleanup_learns_the_outcome_from_argo(tronc):
    cleanup = {"command": "echo '{cleanup_job_status}' {shortdate}"}
    write_jobs(tronc, {"report": job(cleanup_action=cleanup)})
    outcome = "{{=workflow.status == 'Succeeded' ? 'SUCCESS' : 'FAILURE'}}"
    assert commands(emit(tronc, "workflow", "--run-time", "2026-03-03T12:00:00Z")) == [f"echo '{outcome}' 2026-03-03"]


def test_runs_take_turns_unless_they_may_overlap(tronc):
    write_jobs(tronc, {"serial": job(), "free": job(allow_overlap=True)})
    days = ["--runs", "2026-03-02..2026-03-03"]
    early, late = (each["spec"] for each in emit(tronc, "workflow", "app.serial", *days))
    assert early["synchronization"] == late["synchronization"]
    assert early["priority"] > late["priority"]
    assert "synchronization" not in emit(tronc, "workflow", "app.free", *days)[0]["spec"]


@pytest.mark.parametrize("target, warnings", [("job", 1), ("workflow", 0)])
def test_a_trigger_that_is_lost_is_one_warning(tronc, target, warnings):
    write_jobs(tronc, {"report": job({"trigger_downstreams": True})})
    result = compile_(tronc, "--emit", target, "--runs", "2026-03-01..2026-03-09")
    assert result.returncode == 0 and result.stderr.count("warning[inexact-setting]") == warnings


@pytest.mark.parametrize("later", ["last", "cleanup"])
def test_pods_that_depend_on_each_other_get_a_warning(tronc, later):
    write_jobs(tronc, {"report": job(actions=DIAMOND, cleanup_action={"command": "true"})})
    both = ["app.report.first", f"app.report.{later}"]
    result = compile_(tronc, *both)
    assert result.returncode == 0 and f"warning[inexact-setting]: {both[1]} must run after {both[0]}" in result.stderr
    assert compile_(tronc, "--strict", *both).returncode == 1
    assert compile_(tronc, "app.report.left", "app.report.right").stderr == ""


SINCE = {"command": "{last_success#shortdate} {shortdate}"}
NOON = ["--run-time", "2026-03-03T12:00:00Z"]


@pytest.mark.parametrize("target", TARGETS)
def test_the_last_success_is_given_or_scheduled_and_never_made_up(tronc, target):
    write_jobs(tronc, {"report": job(SINCE, schedule="cron 0 2 * * 1,2", time_zone="Asia/Tokyo")})
    result = compile_(tronc, "--emit", target, "--warn", "cannot-emit")
    assert (result.returncode, result.stdout) == (1, "") and "--var last_success=" in result.stderr
    given = ["--var", "last_success=2026-01-31T20:00:00Z"]
    assert commands(emit(tronc, target, *NOON, *given)) == ["2026-02-01 2026-03-03"]
    days = ["--runs", "2026-03-02..2026-03-03"]
    assert commands(emit(tronc, target, *days)) == ["2026-02-24 2026-03-02", "2026-03-02 2026-03-03"]
    assert commands(emit(tronc, target, *days, *given)) == ["2026-02-01 2026-03-02", "2026-02-01 2026-03-03"]


@pytest.mark.parametrize("flags, word", [([], "UNKNOWN"), (["--var", "cleanup_job_status=FAILURE"], "FAILURE")])
@pytest.mark.parametrize("target", ["pod", "job"])
def test_a_cleanup_alone_knows_only_what_it_is_told(tronc, target, flags, word):
    write_jobs(tronc, {"report": job(cleanup_action={"command": "{cleanup_job_status}"})})
    assert commands(emit(tronc, target, "app.report.cleanup", *flags)) == [word]


@pytest.mark.parametrize("master", ["", "command_context: {other: 1}", "command_context: {region: east}"])
def test_a_variable_adds_to_the_context_or_replaces_its_key(tronc, master):
    write_jobs(tronc, {"report": job({"command": "load {region}"})})
    tronc.write({"soa/tron/prod/MASTER.yaml": f"nodes: [paasta]\n{master}"} if master else {})
    assert commands(emit(tronc, "job", "--var", "region=a=b,c")) == ["load a=b,c"]


@pytest.mark.parametrize(
    "args, message",
    [
        ("--var region", "NAME=VALUE"),
        ("--var =x", "NAME=VALUE"),
        ("--var regoin=x", "check its spelling"),
        ("--var shortdate=2026-01-01", "follows from the job"),
        ("--var runid=1", "follows from the job"),
        ("--var last_success=yesterday", "must be a time"),
        ("--var last_success=2026-03-01", "must be a time"),
        ("--var cleanup_job_status=ok", "SUCCESS, FAILURE or UNKNOWN"),
        ("--var cleanup_job_status=SUCCESS --var cleanup_job_status=FAILURE", "two values"),
        ("--var cleanup_job_status=SUCCESS --emit workflow", "no effect"),
        ("--var last_success=2026-03-01T00:00:00Z --emit cronjob", "no effect"),
        ("--var region=x --emit tronfig", "no effect"),
        ("--warn unschedulabel", "unschedulable"),
    ],
)
def test_refused_variables_and_rules(tronc, args, message):
    write_jobs(tronc, {"report": job()})
    result = compile_(tronc, *args.split())
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("args, number", [(NOON, 29542320), (DAY, 29542320), ([*NOON, "--run-num", "0"], 0)])
def test_the_number_of_a_run_comes_from_its_time(tronc, target, args, number):
    write_jobs(tronc, {"report": job({"command": "{runid}"})})
    assert commands(emit(tronc, target, *args)) == [f"app.report.{number}"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_run_that_is_not_due_is_written_only_on_request(tronc, target):
    write_jobs(tronc, {"report": job({"command": "{shortdate}"})})
    result = compile_(tronc, "--emit", target, "--runs", "2999-01-01")
    assert (result.returncode, result.stdout) == (1, "") and "error[future-run]" in result.stderr
    assert commands(emit(tronc, target, "--runs", "2999-01-01", "--warn", "future-run")) == ["2999-01-01"]
