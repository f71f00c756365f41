"""`validate`, `diff`, `schedule` and `deps` agree on a trigger that never comes."""

import json
import shutil

import pytest

from fleet import action, after, job, write_services

DAY = ["--from", "2026-03-03", "--to", "2026-03-04"]  # A Tuesday.
BEHIND = {"b.down.run", "b.down.then", "c.last.run"}


def publisher(cron="0 4 * * *", name="run", enabled=True, **keys):
    return {"up": job(cron, {name: action(trigger_downstreams=True, **keys)}, enabled=enabled)}


def write_chain(tronc, up, root="."):
    """The actions in BEHIND wait for a.up.run, by triggers and `requires`. c.free.run does not."""
    down = {"run": action(triggered_by=after("a.up.run")), "then": action(requires=["run"], trigger_downstreams=True)}
    last = {"run": action(triggered_by=after("b.down.then"), trigger_downstreams=True)}
    services = {"a": up, "b": {"down": job("0 5 * * *", down)}, "c": {"last": job("0 6 * * *", last), "free": job("0 6 * * *")}}
    write_services(tronc, **{f"{root}/{name}": jobs for name, jobs in services.items()})


def run(tronc, *args):
    result = tronc(*args, "--format", "json", "--set", "enable_tron_tsc=false")
    return result.returncode, json.loads(result.stdout)


def faults(report):
    return [(one["severity"], one["rule"]) for one in report["diagnostics"]]


CHANGES = {
    "disabled": (publisher(enabled=False), "warning", "unpublished-trigger"),
    "weekly": (publisher("0 4 * * 1"), "warning", "unpublished-trigger"),
    "renamed": (publisher(name="load"), "error", "unpublished-trigger"),
    "cycle": (publisher(triggered_by=after("c.last.run")), "error", "trigger-cycle"),
}
each_change = pytest.mark.parametrize("up, severity, rule", CHANGES.values(), ids=CHANGES)


def test_a_sound_chain_is_clean_and_runs(tronc):
    write_chain(tronc, publisher())
    status, report = run(tronc, "validate", "--strict")
    assert (status, faults(report)) == (0, [])
    assert {one["id"] for one in run(tronc, "schedule", *DAY)[1]["runs"]} == BEHIND | {"a.up.run", "c.free.run"}


@each_change
def test_validate_reports_it_once(tronc, up, severity, rule):
    write_chain(tronc, up)
    status, report = run(tronc, "validate")
    assert (status, faults(report)) == (int(severity == "error"), [(severity, rule)])


@each_change
def test_schedule_forecasts_no_run_behind_it(tronc, up, severity, rule):
    write_chain(tronc, up)
    forecast = run(tronc, "schedule", *DAY)[1]
    assert {one["id"] for one in forecast["runs"]} - {"a.up.load"} == {"c.free.run"}
    assert (severity, rule) in faults(forecast)


@each_change
@pytest.mark.parametrize("selection", [[], ["--all-clusters"]], ids=["one cluster", "all clusters"])
def test_diff_calls_it_a_regression_of_every_action_behind_it(tronc, up, severity, rule, selection):
    write_chain(tronc, publisher(), "old")
    write_chain(tronc, up, "new")
    status, diff = run(tronc, "diff", "-d", "old", "--to-soa-dir", "new", "--fail-on", "regression", *selection)
    starved = BEHIND | ({"a.up.run"} if rule == "trigger-cycle" else set())
    assert {one["id"] for one in diff["actions"] if one["regression"]} == starved
    (cause,) = diff["causes"]
    assert (cause["rule"], {one["id"] for one in cause["actions"]}) == (rule, starved)
    assert (status, diff["summary"]["regressions"]) == (1, len(starved))


@each_change
@pytest.mark.parametrize("repaired", [False, True])
def test_an_old_fault_is_no_regression(tronc, up, severity, rule, repaired):
    write_chain(tronc, up, "old")
    write_chain(tronc, publisher() if repaired else up, "new")
    status, diff = run(tronc, "diff", "-d", "old", "--to-soa-dir", "new", "--fail-on", "regression", "--strict")
    assert (status, diff["summary"]["regressions"]) == (0, 0)


def test_a_publisher_that_runs_more_often_is_no_regression(tronc):
    write_chain(tronc, publisher(), "old")
    write_chain(tronc, publisher("0 4,16 * * *"), "new")
    status, diff = run(tronc, "diff", "-d", "old", "--to-soa-dir", "new", "--fail-on", "regression", "--strict")
    assert (status, [one["id"] for one in diff["actions"]]) == (0, ["a.up.run"])


def test_deps_shows_the_trigger_that_nothing_publishes(tronc):
    write_chain(tronc, publisher(name="load"))
    assert "a.up.run.shortdate" in tronc("deps", "b.down.run", "--upstream").stdout


def test_a_service_outside_the_tree_may_publish(tronc):
    write_services(tronc, b={"down": job("0 5 * * *", {"run": action(triggered_by=after("elsewhere.up.run"))})})
    status, report = run(tronc, "validate")
    assert (status, [one for one in faults(report) if one[0] == "error"]) == (0, [])
    forecast = run(tronc, "schedule", *DAY)[1]
    assert ([one["id"] for one in forecast["runs"]], forecast["summary"]["assumed_triggers"]) == (["b.down.run"], 1)


def test_a_service_with_a_dot_in_its_name_publishes(tronc):
    down = {"down": job("0 3 * * *", {"run": action(triggered_by=after("ads.v2.up.run"))})}
    write_services(tronc, **{"ads.v2": publisher(), "b": down})
    tronc.write({"tron/prod/MASTER.yaml": "nodes: [{name: paasta, hostname: localhost}]"})
    assert "unpublished-trigger" not in [rule for _, rule in faults(run(tronc, "validate")[1])]
    assert "ads.v2.up.run" in tronc("deps", "b.down.run", "--upstream").stdout
    starts = {one["id"]: one["start"] for one in run(tronc, "schedule", *DAY)[1]["runs"]}
    assert starts["b.down.run"] == "2026-03-03T04:10:00Z"


@pytest.mark.parametrize("timeout, starts", [("30m", False), ("90m", True)])
def test_the_timer_of_a_trigger_runs_while_its_run_is_queued(tronc, timeout, starts):
    """The run of 05:00 is queued until 07:00, and its event comes at 06:10."""
    actions = {"wait": action(triggered_by=after("a.up.run"), trigger_timeout=timeout), "long": action(180)}
    write_services(tronc, a=publisher("0 6 * * *"), b={"down": job("0 4,5 * * *", actions, queueing=True)})
    runs = run(tronc, "schedule", *DAY)[1]["runs"]
    assert [one["start"] for one in runs if one["id"] == "b.down.long"] == ["2026-03-03T04:00:00Z", "2026-03-03T07:00:00Z"]
    assert [one["start"] for one in runs if one["id"] == "b.down.wait"] == ["2026-03-03T07:00:00Z"] * starts


@pytest.mark.parametrize("was_there", [True, False])
def test_a_removed_service_starves_even_without_a_master(tronc, was_there):
    for root in ("old", "new"):
        write_chain(tronc, publisher(), root)
    for root in ["new"] if was_there else ["old", "new"]:
        shutil.rmtree(tronc.directory / root / "a")
    assert not list(tronc.directory.rglob("MASTER.yaml"))
    _, diff = run(tronc, "diff", "-d", "old", "--to-soa-dir", "new")
    assert {one["id"] for one in diff["actions"] if one["regression"]} == (BEHIND if was_there else set())
