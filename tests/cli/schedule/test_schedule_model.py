"""Holds the forecast against a model that steps through every minute."""

import json
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from fleet import action, after, job, write_services

MINUTE = timedelta(minutes=1)
# Los Angeles changes its clocks in the first two windows, and Berlin in the third.
WINDOWS = [datetime(2026, 3, 7, 11, 20), datetime(2026, 10, 31, 9), datetime(2026, 3, 28, 1, 45)]


def make_jobs(rng):
    """Each clears its backlog within a day, so it does not matter when the model starts."""
    jobs, ids = {}, []
    for number in range(6):
        actions = {}
        for name in "abc"[: rng.randint(1, 3)]:
            keys = {"cpus": rng.randint(1, 5), "pool": rng.choice("pq"), "trigger_downstreams": True}
            keys["requires"] = [other for other in actions if rng.random() < 0.6]
            if ids and rng.random() < 0.4:
                keys |= {"triggered_by": after(rng.choice(ids), rng.choice(["", "", "-1"])), "trigger_timeout": f"{rng.randint(1, 120)}m"}
            actions[name] = action(rng.choice([None, 5, 30, 45]), **keys)
        ids += [f"s.j{number}.{name}" for name in actions]
        hour = rng.randint(0, 3)
        cron = f"{rng.choice(['0', '15', '10,40'])} {hour},{hour + 1} * * {rng.choice(['*', '*', '0-5'])}"
        keys = {"queueing": rng.random() < 0.6, "allow_overlap": rng.random() < 0.3, "enabled": number == 0 or rng.random() < 0.9}
        if rng.random() < 0.3:
            keys["cleanup_action"] = action(5, cpus=1, pool="p")
        jobs[f"j{number}"] = job(cron, actions, time_zone=rng.choice(["America/Los_Angeles", "Europe/Berlin"]), **keys)
    return jobs


class Job:
    def __init__(self, name, config, now):
        self.id, self.config, self.zone = f"s.{name}", config, ZoneInfo(config["time_zone"])
        self.active, self.queue = [], []
        self.due = self.next_due(now)

    def next_due(self, now):
        """As in Tron: the first match after the wall clock, with a skipped time moved forward."""
        _, minutes, hours, _, _, weekdays = self.config["schedule"].split()
        clock = now.astimezone(self.zone).replace(tzinfo=None, fold=0) + MINUTE
        while str(clock.minute) not in minutes.split(",") or str(clock.hour) not in hours.split(",") or (weekdays != "*" and clock.weekday() == 5):
            clock += MINUTE
        return clock.replace(tzinfo=self.zone).astimezone(UTC)

    def event(self, template, due):
        day = due.astimezone(self.zone).date()
        return template.replace("{shortdate}", str(day)).replace("{shortdate-1}", str(day - timedelta(days=1)))

    def publish(self, now, events):
        for due, ends in self.active:
            events |= {self.event(after(f"{self.id}.{name}")[0], due) for name, end in ends.items() if end == now}

    def advance(self, due, ends, now, events, runs):
        """Returns whether the run is over. An action that failed has no end."""

        def start(name, keys):
            ends[name] = now + int(keys.get("expected_runtime", "10m")[:-1]) * MINUTE
            runs.append((now, ends[name], f"{self.id}.{name}", keys["pool"], keys["cpus"]))

        for name, keys in self.config["actions"].items():
            if name in ends:
                continue
            triggered = all(self.event(one, due) in events for one in keys.get("triggered_by", []))
            late = not triggered and now >= due + int(keys["trigger_timeout"][:-1]) * MINUTE
            if late or any(ends.get(other, now) is None for other in keys["requires"]):
                ends[name] = None
            elif triggered and all(other in ends and ends[other] <= now for other in keys["requires"]):
                start(name, keys)
        over = len(ends) >= len(self.config["actions"]) and all(end is None or end <= now for end in ends.values())
        if over and "cleanup_action" in self.config and "cleanup" not in ends:
            start("cleanup", self.config["cleanup_action"])
            return False
        return over

    def settle(self, *state):
        self.active = [run for run in self.active if not self.advance(*run, *state)]
        if self.queue and not self.active:
            self.active.append((self.queue.pop(0), {}))
            self.settle(*state)

    def step(self, now, events, runs):
        self.settle(now, events, runs)
        if now != self.due:
            return
        self.due = self.next_due(now)
        if not self.active or self.config["allow_overlap"]:
            self.active.append((now, {}))
        elif self.config["queueing"]:
            self.queue.append(now)
        self.settle(now, events, runs)


def model(jobs, start, end):
    now, events, runs = start - timedelta(days=8), set(), []
    enabled = [Job(name, config, now) for name, config in jobs.items() if config["enabled"]]
    while now < end:
        for one in enabled:
            one.publish(now, events)
        for one in enabled:
            one.step(now, events, runs)
        now += MINUTE
    return [run for run in runs if run[1] > start]


@pytest.mark.parametrize("seed", range(18))
def test_runs_and_peaks_match_the_model(tronc, seed):
    jobs = make_jobs(random.Random(seed))
    write_services(tronc, s=jobs)
    start = WINDOWS[seed % 3].replace(tzinfo=UTC)
    minutes = [start + number * MINUTE for number in range(2 * 24 * 60)]
    end = minutes[-1] + MINUTE
    found = json.loads(tronc("schedule", "--from", start.isoformat(), "--to", end.isoformat(), "--format", "json").stdout)
    runs = model(jobs, start, end)
    assert runs
    read = datetime.fromisoformat
    assert sorted((read(run["start"]), read(run["end"]), run["id"], run["pool"]) for run in found["runs"]) == sorted(run[:4] for run in runs)
    for pool in found["pools"]:
        own = [run for run in runs if run[3] == pool["name"]]
        held = [sum(cpus for first, last, _, _, cpus in own if first <= minute < last) for minute in minutes]
        peak = pool["peaks"]["cpu"]
        assert (peak["amount"], read(peak["at"])) == (max(held), minutes[held.index(max(held))])
