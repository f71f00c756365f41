"""A job's runs take turns, and none is dropped."""

from datetime import datetime

from control_plane import ControlPlane
from emitted import job, write_jobs
from live.runs import (
    DAY,
    LAST_DUE,
    MINUTE,
    add_programs,
    daily,
    ended,
    hourly,
    named,
    of_job,
    queued,
    recorded,
    release,
    start,
    ymdhm,
)

TURN = {"command": "record turns start {ymdhm} {manual}; hold; sleep 1; record turns end"}


def turns(*runs):
    return [line for run in runs for line in (f"start {run}", "end")]


def test_runs_wait_oldest_first_and_a_backfill_waits_for_them(live):
    add_programs(live)
    write_jobs(live, {"report": job(TURN, time_zone="UTC")})
    backfill = live.compile("workflow", "--runs", "2026-03-02..2026-03-03")
    first = live.next_minute()
    times = [first, first + MINUTE, first + 2 * MINUTE]
    impatient = hourly(times, {"command": "record impatient {ymdhm}; hold"}, queueing=False)
    write_jobs(live, {"report": hourly(times, TURN), "impatient": impatient})
    live.apply(live.compile("auto"))
    recorded(live, "turns")
    live.apply(backfill[::-1])
    live.wait_for(lambda: len(of_job(live, "workflows", "app.report")) == 5, "the runs to come due")
    for each in of_job(live, "workflows", "app.report")[1:]:
        queued(live, each["metadata"]["name"])
    release(live)
    scheduled = [f"{ymdhm(time)} false" for time in times]
    assert recorded(live, "turns", 10) == turns(*scheduled, "2026-03-02T12:00 true", "2026-03-03T12:00 true")
    # Without queueing, the last run may be recent enough to start.
    assert live.lines("impatient") in ([ymdhm(first)], [ymdhm(first), ymdhm(times[2])])


def test_an_indexed_job_waits_for_the_schedule_and_runs_its_days_in_order(live):
    add_programs(live)
    write_jobs(live, {"report": daily({"command": TURN["command"] + "; test {shortdate} != 2026-03-03"})})
    live.apply(live.compile("argo"))
    start(live, "app.report")
    recorded(live, "turns")
    live.apply(live.compile("job", "--runs", "2026-03-02..2026-03-04"))

    def refusals():
        conditions = filter(None, map(ControlPlane.scheduling, live.items("pods")))
        return [each["message"] for each in conditions if each["status"] == "False"]

    (refusal,) = live.wait_for(refusals, "the backfill's pod to be held back")
    assert "anti-affinity" in refusal
    release(live)
    assert live.outcomes("jobs") == ["Failed"]
    days = [f"2026-03-0{day}T{LAST_DUE:%H:%M} true" for day in (2, 3, 4)]
    assert live.lines("turns") == turns(f"{ymdhm(LAST_DUE)} false", *days)
    assert live.items("jobs")[0]["status"]["failedIndexes"] == "1"


def test_the_last_success_moves_only_forward_and_only_by_a_success(live):
    add_programs(live)
    seed, first, second, failing, last = (LAST_DUE - n * DAY for n in (4, 3, 2, 1, 0))
    command = f"record since {{ymdhm}} {{last_success#ymdhm}}; hold; test {{ymdhm}} != {ymdhm(failing)}"
    write_jobs(live, {"report": daily({"command": command})})
    live.apply(live.compile("auto", "--var", f"last_success={seed.isoformat()}"))
    start(live, "app.report", first)
    recorded(live, "since")
    waiting = start(live, "app.report", second)
    queued(live, waiting)
    release(live)
    assert ended(live, waiting) == "Succeeded"

    old = LAST_DUE - 30 * DAY
    (backfill,) = live.compile("workflow", "--runs", old.date())
    live.apply([backfill])
    assert ended(live, backfill["metadata"]["name"]) == "Succeeded"
    assert ended(live, start(live, "app.report", failing)) == "Failed"
    (kept,) = [each["metadata"]["name"] for each in live.items("configmaps") if "time" in each["data"]]
    assert datetime.fromisoformat(named(live, "configmaps", kept)["data"]["time"]) == second
    start(live, "app.report", last)
    pairs = [(first, seed), (second, first), (old, old - DAY), (failing, second), (last, second)]
    assert recorded(live, "since", 5) == [f"{ymdhm(run)} {ymdhm(since)}" for run, since in pairs]
