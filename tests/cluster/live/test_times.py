"""A job runs once for each time that it is due, for the right date."""

import json
from datetime import datetime, time, timedelta

from emitted import job, write_jobs
from live.runs import (
    DAY,
    LAST_DUE,
    MINUTE,
    add_programs,
    daily,
    ended,
    hourly,
    instance,
    last_runs,
    minutes,
    of_job,
    recorded,
    start,
    ymdhm,
)

HOUR = timedelta(hours=1)
STAMP = {"command": "record {name} {ymdhm}"}
# Long enough for a controller to start a run that it should not.
QUIET_SECONDS = 15
DATES = "shortdate ymd year month day hour ym ymdh ymdhm unixtime daynumber".split()
INSTANTS = [
    "2026-01-01T00:00:00Z",
    "2026-03-31T18:30:00Z",  # The last day of a long month, and the next month in Kolkata.
    "2028-02-29T12:00:00Z",
    "2026-03-08T10:00:00Z",  # After the hour that Los Angeles skips,
    "2026-03-09T07:30:00Z",
    "2026-11-01T09:30:00Z",  # and in the one that it repeats.
]


def test_a_time_that_the_clocks_repeat_or_skip_runs_once(live):
    add_programs(live)
    change = live.next_minute()
    back, forward = (live.zone(change, by, wall=time(2)) for by in (-HOUR, HOUR))
    stamp = {"command": "record {name} {unixtime} {hour}"}
    jobs = {
        "repeated": job(stamp, schedule="daily 01:00", time_zone=back),
        "repeated_cronjob": job(stamp, schedule="daily 01:00", time_zone=back, allow_overlap=True),
        "skipped": job(stamp, schedule="daily 02:00", time_zone=forward),
        "both": job(stamp, schedule="cron 0 2,3 * * *", time_zone=forward),
    }
    write_jobs(live, jobs)
    live.apply(live.compile("auto"))
    # The first 01:00 was before the schedules were there.
    start(live, "app.repeated", change - HOUR)
    name = live.items("cronjobs")[0]["metadata"]["name"]
    live.kubectl("create", "job", f"--from=cronjob/{name}", f"{name}-{minutes(change - HOUR)}")
    # On other days, the hour after the skipped one is not the job's.
    start(live, "app.skipped", change + DAY)

    assert live.outcomes("jobs", 2) == ["Succeeded"] * 2
    assert live.outcomes("workflows", 5) == ["Succeeded"] * 5
    first, after = [f"{minutes(change - HOUR) * 60} 01"], [f"{minutes(change) * 60} 03"]
    assert [live.lines(f"app.{name}") for name in jobs] == [first, first, after, after]


def test_the_last_day_and_the_second_monday(live):
    add_programs(live)
    cleanup = {"command": "record {name} cleanup"}
    action = {"command": "record {name} {shortdate} {manual}"}
    schedules = {"last": f"cron {LAST_DUE:%-M %-H} L * *", "monday": f"2nd monday of month {LAST_DUE:%H:%M}"}
    write_jobs(live, {name: daily(action, schedule=text, cleanup_action=cleanup) for name, text in schedules.items()})
    live.apply(live.compile("auto"))

    def run(name, day, suffix=""):
        due = datetime.combine(datetime.fromisoformat(day), LAST_DUE.timetz())
        return start(live, f"app.{name}", due, suffix)

    others = [run("last", "2024-02-28"), run("last", "2026-03-30"), run("monday", "2026-09-07"), run("monday", "2026-06-15")]
    assert [ended(live, name) for name in others] == ["Succeeded"] * 4
    assert (live.items("pods"), last_runs(live)) == ([], {})

    run("last", "2026-02-28")
    run("monday", "2026-09-14")
    live.outcomes("workflows", 6)
    run("last", "2026-03-30", suffix="by-hand")
    run("monday", "2026-06-08")
    assert live.outcomes("workflows", 8) == ["Succeeded"] * 8
    assert live.lines("app.last") == ["2026-02-28 false", "cleanup", "2026-03-30 true", "cleanup"]
    assert live.lines("app.monday") == ["2026-09-14 false", "cleanup", "2026-06-08 false", "cleanup"]
    objects = live.items("workflows") + live.items("cronworkflows")
    conditions = [each for one in objects for each in one.get("status", {}).get("conditions") or []]
    assert [each for each in conditions if each["type"].endswith("Error")] == []


def test_the_controller_works_out_the_dates_of_emit_pod(live):
    offsets = ("", "-1", "+25", "-400")
    variables = [f"{source}{name}{n}" for source in ("", "last_success#") for name in DATES for n in offsets]
    command = " ".join(f"{name}={{{name}}}" for name in [*variables, "runid", "manual", "name", "actionname"])
    # No node has this pool, so the pods do not run.
    action = {"command": f"echo {command}", "pool": "none"}
    zones = ["UTC", "America/Los_Angeles", "Asia/Kolkata"]
    jobs = {f"j{n}": job(action, schedule="cron 0 12 29 2 *", time_zone=zone, allow_overlap=True) for n, zone in enumerate(zones)}
    write_jobs(live, jobs)
    seed = ["--var", "last_success=2025-10-31T20:00:00Z"]
    live.apply(live.compile("argo", *seed))
    expected = []
    for instant in INSTANTS:
        expected += live.compile("pod", "--run-time", instant, *seed)
        for name in jobs:
            start(live, f"app.{name}", datetime.fromisoformat(instant))

    def commands(pods):
        return {
            (instance(pod), pod["metadata"]["labels"]["tron.yelp.com/run_num"]): pod["spec"]["containers"][-1]["args"][-1].split()
            for pod in pods
        }

    live.wait_for(lambda: len(live.items("pods")) == len(INSTANTS) * len(zones), "a pod for each run")
    assert commands(live.items("pods")) == commands(expected)


def test_a_run_that_an_outage_held_up_starts_once(live):
    add_programs(live)
    first = live.next_minute()
    write_jobs(live, {"report": hourly([first, first + MINUTE], STAMP)})
    live.apply(live.compile("auto"))
    live.wait_for(lambda: live.items("cronworkflows")[0].get("status", {}).get("lastScheduledTime"), "the first run")
    with live.argo.outage():
        live.sleep_until(first + MINUTE + timedelta(seconds=2))
        assert len(live.items("workflows")) == 1
    assert live.outcomes("workflows", 2) == ["Succeeded"] * 2
    with live.argo.outage():
        # Otherwise their names alone would refuse a second run.
        live.kubectl("delete", "workflows", "--all")
    live.sleep(QUIET_SECONDS)
    assert live.items("workflows") == []
    assert live.lines("app.report") == [ymdhm(first), ymdhm(first + MINUTE)]


def test_an_outage_loses_the_first_run_of_a_new_schedule_as_the_manual_says(live):
    due = live.next_minute()
    write_jobs(live, {"report": hourly([due])})
    live.apply(live.compile("auto"))
    live.sleep(QUIET_SECONDS)
    with live.argo.outage():
        live.sleep_until(due + timedelta(seconds=2))
    live.sleep(QUIET_SECONDS)
    assert len(live.items("cronworkflows")) == 1 and not live.items("workflows")


def test_a_job_that_is_enabled_or_moved_starts_no_old_run(live):
    add_programs(live)
    first = live.next_minute()
    times = [first, first + MINUTE]

    def cronjob(due, **settings):
        return daily(STAMP, schedule=f"daily {due:%H:%M}", allow_overlap=True, **settings)

    def deploy(**jobs):
        write_jobs(live, jobs)
        live.apply(live.compile("auto"))

    deploy(paused=hourly(times, STAMP), moved=hourly([first], STAMP), stale=cronjob(LAST_DUE, enabled=False), recent=cronjob(first, enabled=False))
    status = json.dumps({"status": {"lastScheduleTime": (first - 21 * DAY).isoformat()}})
    for each in live.items("cronjobs"):
        live.kubectl("patch", "cronjob", each["metadata"]["name"], "--subresource=status", "--type=merge", "-p", status)
    live.wait_for(lambda: len(live.items("workflows")) == 2, "the first runs")
    deploy(paused=hourly(times, STAMP, enabled=False))
    live.sleep_until(first + MINUTE + timedelta(seconds=QUIET_SECONDS))
    deploy(paused=hourly(times, STAMP), moved=hourly(times[1:], STAMP), stale=cronjob(LAST_DUE), recent=cronjob(first))

    # A CronJob cannot tell this from an outage.
    assert recorded(live, "app.recent") == [ymdhm(first)]
    live.sleep(QUIET_SECONDS)
    assert of_job(live, "jobs", "app.stale") == []
    assert len(live.items("workflows")) == 2
    assert recorded(live, "app.paused") == recorded(live, "app.moved") == [ymdhm(first)]
