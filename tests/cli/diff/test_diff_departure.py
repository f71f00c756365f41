"""`diff --to-emit` says which jobs could leave Tron."""

import json
import re

import pytest

from emitted import job, write_jobs

PUBLISH = {"trigger_downstreams": True}
ADS, WEB = ({"monitoring": {"team": team}} for team in ("ads", "web"))
MIXED = {
    "ready": job(**ADS),
    "also_ready": job(actions={"a": {"command": "a"}, "b": {"command": "b"}}, **WEB),
    "changed": job({"max_runtime": "1h"}, **ADS),
    "blocked": job(all_nodes=True, **WEB),
}


def after(name):
    return {"triggered_by": [f"{name}.run.shortdate.{{shortdate}}"]}


CHAIN = {"first": job(PUBLISH), "second": job(PUBLISH | after("app.first")), "third": job(after("app.second")), "alone": job()}


def dry_run(tronc, *args, target="auto"):
    return tronc("diff", "-d", "soa", "--to-emit", target, *args)


def verdicts(tronc, *args, **options):
    """Each job's readiness, with its cause if it has one."""
    report = json.loads(dry_run(tronc, "--format", "json", *args, **options).stdout)
    found = {each["id"].split(".")[1]: ": ".join(filter(None, [each["readiness"], each.get("cause")])) for each in report["actions"]}
    assert report["summary"]["jobs"] == {
        status: sum(each.startswith(status) for each in found.values()) for status in ("ready", "changed", "blocked")
    }
    return found


def test_each_job_has_a_status_and_a_cause(tronc):
    write_jobs(tronc, MIXED)
    assert verdicts(tronc) == {
        "ready": "ready",
        "also_ready": "ready",
        "changed": "changed: --emit auto enforces an action's max_runtime, which Tron ignores",
        "blocked": "blocked: --emit auto cannot express all_nodes",
    }


@pytest.mark.parametrize("name, on_difference, on_regression", [("ready", 0, 0), ("changed", 1, 0), ("blocked", 1, 1)])
def test_the_exit_status(tronc, name, on_difference, on_regression):
    write_jobs(tronc, MIXED)
    assert dry_run(tronc, f"app.{name}").returncode == on_difference
    assert dry_run(tronc, f"app.{name}", "--fail-on", "regression").returncode == on_regression


def test_a_cronjob_changes_a_job_that_queues(tronc):
    write_jobs(tronc, {"queues": job(), "free": job(allow_overlap=True), "wide": MIXED["also_ready"]})
    found = verdicts(tronc, target="cronjob")
    assert found["queues"] == "changed: --emit cronjob loses runs that come due during another, which Tron queues"
    assert found["free"] == "ready" and re.fullmatch("blocked: .*several actions.*", found["wide"])


def test_jobs_that_triggers_tie_leave_together(tronc):
    write_jobs(tronc, CHAIN)
    assert verdicts(tronc) == dict.fromkeys(CHAIN, "ready")
    assert verdicts(tronc, "app.third") == {"third": "blocked: a trigger ties app.third to app.second, which is not selected"}
    assert verdicts(tronc, "app.first", "app.second", "app.alone") == {
        "first": "blocked: a trigger ties app.first to app.second, which is blocked",
        "second": "blocked: a trigger ties app.second to app.third, which is not selected",
        "alone": "ready",
    }


def test_a_trigger_ties_jobs_of_two_services(tronc):
    write_jobs(tronc, {"down": job(after("app.up"))})
    tronc.shell("mv soa/app soa/web")
    write_jobs(tronc, {"up": job(PUBLISH)})
    assert verdicts(tronc, "app") == {"up": "blocked: a trigger ties app.up to web.down, which is not selected"}
    assert verdicts(tronc, "-s", "web") == {"down": "blocked: a trigger ties web.down to app.up, which is not selected"}
    assert verdicts(tronc, "app", "web") == {"up": "ready", "down": "ready"}


def test_a_blocked_job_blocks_its_neighbours_on_both_sides(tronc):
    write_jobs(tronc, CHAIN | {"second": CHAIN["second"] | {"all_nodes": True}})
    assert verdicts(tronc) == {
        "first": "blocked: a trigger ties app.first to app.second, which is blocked",
        "second": "blocked: --emit auto cannot express all_nodes",
        "third": "blocked: a trigger ties app.third to app.second, which is blocked",
        "alone": "ready",
    }


def test_an_event_from_outside_is_a_change(tronc):
    write_jobs(tronc, {"report": job(after("elsewhere.load"))})
    assert verdicts(tronc) == {"report": "changed: no job of the tree publishes this event, and `tronctl publish` will not reach it"}


@pytest.mark.parametrize(
    "form, expected",
    [
        ("text", ["2 ready ads 1 and web 1", "1 changed ads 1", "1 blocked web 1"]),
        ("markdown", ["| 2 | ` ready ` | ` ads 1 and web 1 ` |", "| 1 | ` changed ` | ` ads 1 ` |", "| 1 | ` blocked ` | ` web 1 ` |"]),
        ("html", ["<b>2</b> ready", "<b>1</b> changed", "<b>1</b> blocked", "<dd>web 1</dd>"]),
    ],
)
def test_every_report_counts_jobs_and_names_the_causes(tronc, form, expected):
    write_jobs(tronc, MIXED)
    text = re.sub(" +", " ", dry_run(tronc, "--format", form).stdout)
    causes = ["cannot express all_nodes", "max_runtime, which Tron ignores"]
    assert [each for each in expected + causes if each not in text] == []
