"""Events pass between workflows."""

import re

from emitted import write_jobs
from live.runs import (
    DAY,
    LAST_DUE,
    add_programs,
    daily,
    ended,
    instance,
    minutes,
    named,
    sh_blocks,
    start,
    submit,
)

EVENT = "app.source.run.shortdate."


def waits_for(event, **action):
    waiting = {"triggered_by": [event], "trigger_timeout": "96h"}
    return daily({"command": "record ran {name} {shortdate}", **waiting, **action}, allow_overlap=True)


def ran(job, time=LAST_DUE):
    return f"app.{job} {time.date()}"


def events(live):
    return {each["data"]["event"]: each for each in live.items("configmaps") if "event" in each["data"]}


def publish_by_hand(live, event):
    (block,) = [block for block in sh_blocks("compile.md") if block.startswith("event=")]
    live.shell(re.sub("^event=.*", f"event={event}", block))


def test_an_action_waits_for_an_early_a_late_and_a_missing_event(live):
    add_programs(live)
    jobs = {
        "source": daily({"command": "record ran {name} {shortdate}", "trigger_downstreams": True}),
        "early": waits_for(EVENT + "{shortdate}"),
        "late": waits_for(EVENT + "{shortdate-1}"),
        "missing": waits_for(EVENT + "{shortdate-2}", trigger_timeout="1h"),
    }
    write_jobs(live, jobs)
    live.apply(live.compile("auto"))
    missing, late = start(live, "app.missing"), start(live, "app.late")
    live.wait_for(lambda: EVENT + str((LAST_DUE - DAY).date()) in events(live), "the late job to wait")
    assert ended(live, start(live, "app.source")) == "Succeeded"
    assert ended(live, start(live, "app.early")) == "Succeeded"
    assert set(map(instance, live.items("pods"))) == {None, "source.run", "early.run"}

    start(live, "app.source", LAST_DUE - DAY)
    assert ended(live, late) == "Succeeded"
    assert ended(live, missing) == "Failed"
    assert live.lines("ran") == [ran("source"), ran("early"), ran("source", LAST_DUE - DAY), ran("late")]
    nodes = named(live, "workflows", missing)["status"]["nodes"].values()
    (wait,) = [node for node in nodes if node["type"] == "Pod"]
    assert "deadline" in wait["message"]


def test_a_chain_of_runs_starts_by_hand_and_its_old_events_are_cleared(live):
    add_programs(live)
    write_jobs(live, {"chain": waits_for("app.chain.run.id.{runid-1}", trigger_downstreams={"id": "{runid}"})})
    live.apply(live.compile("auto"))
    before, first, second = (f"app.chain.run.id.app.chain.{minutes(LAST_DUE - n * DAY)}" for n in (2, 1, 0))
    runs = [start(live, "app.chain"), start(live, "app.chain", LAST_DUE - DAY)]
    live.wait_for(lambda: len(events(live)) == 2, "both runs to wait")
    assert (set(events(live)), live.lines("ran")) == ({before, first}, [])
    publish_by_hand(live, before)
    assert [ended(live, run) for run in runs] == ["Succeeded"] * 2
    assert live.lines("ran") == [ran("chain", LAST_DUE - DAY), ran("chain")]
    assert set(events(live)) == {before, first, second}

    def names():
        return {each["metadata"]["name"] for each in live.items("configmaps")}

    live.kubectl("create", "configmap", "settings", "--from-literal=a=b")
    old = events(live)[before]["metadata"]
    kept = names() - {old["name"]}
    # An event of a run is kept for 40 days.
    expired = int(old["labels"]["tronc/expires"]) - 41
    live.kubectl("label", "--overwrite", "configmap", old["name"], f"tronc/expires={expired}")
    clearing = submit(live, named(live, "cronworkflows", "tronc-clear-events"), LAST_DUE)
    assert ended(live, clearing) == "Succeeded"
    assert names() == kept
