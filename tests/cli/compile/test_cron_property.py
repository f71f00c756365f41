"""For random Tron schedules, croniter fires the emitted schedule when Tron would."""

import calendar
import itertools
import random
from datetime import datetime, timedelta

import pytest
from croniter import croniter

from emitted import action_id, emit, findings, job, pods_of, workloads, write_jobs

WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split()
MONTHS = [name.lower() for name in calendar.month_name]
# Minute, hour, day, month and weekday. A schedule's meaning is a set of values for each.
RANGES = [range(60), range(24), range(1, 32), range(1, 13), range(7)]
MINUTE, HOUR, DAY, MONTH, WEEKDAY = range(5)
RUNS = 25


def meaning(minute, hour, days=(), months=(), weekdays=()):
    chosen = (minute, hour, days, months, weekdays)
    return [set(some or every) for some, every in zip(chosen, RANGES, strict=True)]


def cron_item(rng, field):
    """The text of one item of a list, and its values."""
    every = list(RANGES[field])

    def spell(value):
        if field == WEEKDAY:
            return rng.choice([WEEKDAYS[value][:3], str(value), str(value or 7)])
        return rng.choice([MONTHS[value][:3].upper(), str(value)]) if field == MONTH else str(value)

    # Days that some months lack come from `*`, so that every schedule fires.
    first, last = rng.sample(range(min(len(every), 28) if field == DAY else len(every)), 2)
    if field in (DAY, MONTH):
        first, last = sorted((first, last))
    span = every[first : last + 1] if first < last else every[first:] + every[: last + 1]
    text, values = rng.choice(
        [("*", every), (spell(span[0]), span[:1]), (f"{spell(span[0])}-{spell(span[-1])}", span)]
    )
    if first > last and "-" in text or rng.random() < 0.6:
        return text, values
    step = rng.randint(1, every[-1])
    return f"{text}/{step}", values[::step]


def random_cron(rng):
    texts, sets = ["*"] * 5, [set(every) for every in RANGES]
    for field in (MINUTE, HOUR, MONTH, rng.choice([DAY, WEEKDAY])):
        items = [cron_item(rng, field) for _ in range(rng.randint(1, 3))]
        texts[field] = ",".join(text for text, _ in items)
        sets[field] = {value for _, values in items for value in values}
    return {"type": "cron", "value": " ".join(texts)}, sets


def random_daily(rng):
    hour, minute = rng.randrange(24), rng.randrange(60)
    days = rng.sample(range(7), rng.randint(0, 7))
    letters = "".join(rng.choice(["UMTWRFS", "umtwrfs"])[day] for day in days)
    text = f"daily {hour}:{minute:02}{rng.choice(['', ':00'])} {letters}"
    return text.strip(), meaning([minute], [hour], weekdays=days)


def random_groc(rng):
    hour, minute = rng.randrange(24), rng.randrange(60)
    months = rng.sample(RANGES[MONTH], rng.randint(0, 3))
    days, weekdays = [], []
    if rng.random() < 0.5:
        days = rng.sample(range(1, 29), rng.randint(1, 3))
        which = ",".join(f"{day}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 20, 'th')}" for day in days)
    else:
        weekdays = rng.sample(range(7), rng.randint(0, 4))
        names = ",".join(WEEKDAYS[day][: rng.choice([3, 9])] for day in weekdays)
        which = f"every {names or 'day'}"
    of = ",".join(MONTHS[month][: rng.choice([3, 9])] for month in months) or "month"
    text = f"{which} of {of} at {hour:02}:{minute:02}"
    return text, meaning([minute], [hour], days, months, weekdays)


TRAPS = [
    ("cron 5/15 * * * *", meaning([5], [])),
    ("cron 0 0 * * 7", meaning([0], [0], weekdays=[0])),
    ("cron 0 22-2 * * *", meaning([0], [22, 23, 0, 1, 2])),
    ("cron 0 0 * * fri-mon", meaning([0], [0], weekdays=[5, 6, 0, 1])),
    ("cron 0 0 31 * *", meaning([0], [0], days=[31])),
    ({"type": "cron", "value": "@weekly"}, meaning([0], [0], weekdays=[0])),
]


def tron_runs(sets, start):
    """The runs after `start`, which is the last minute of a day."""
    for n in itertools.count(1):
        day = start + timedelta(days=n)
        weekday = day.isoweekday() % 7
        if day.day in sets[DAY] and day.month in sets[MONTH] and weekday in sets[WEEKDAY]:
            for hour, minute in itertools.product(sorted(sets[HOUR]), sorted(sets[MINUTE])):
                yield day.replace(hour=hour, minute=minute)


@pytest.mark.parametrize("target", ["cronjob", "argo"])
def test_the_emitted_schedule_fires_when_tron_would(tronc, target):
    rng = random.Random(target)
    makers = [random_cron, random_cron, random_daily, random_groc] * 75
    cases = TRAPS + [make(rng) for make in makers]
    write_jobs(tronc, {f"j{i}": job(schedule=text) for i, (text, _) in enumerate(cases)})
    specs = {action_id(pods_of(each)[0]): each["spec"] for each in workloads(emit(tronc, target))}

    for i, (text, sets) in enumerate(cases):
        spec = specs[f"app.j{i}.run"]
        (schedule,) = spec["schedules"] if target == "argo" else [spec["schedule"]]
        # A frequent schedule's next runs say little of its days, so compare the sets too.
        fields = croniter(schedule).expanded
        assert [set(r if f == ["*"] else f) for f, r in zip(fields, RANGES, strict=True)] == sets, text
        start = datetime(2027, 1, 1, 23, 59) + timedelta(days=rng.randrange(730))
        judge = croniter(schedule, start)
        expected = list(itertools.islice(tron_runs(sets, start), RUNS))
        assert [judge.get_next(datetime) for _ in expected] == expected, (text, schedule)


@pytest.mark.parametrize(
    "schedule, line",
    [("cron 0 0 L * *", "0 0 28-31 * *"), ("daily 12:00:30", "0 12 * * *"), ("2nd monday of month at 09:00", "0 9 * * 1")],
)
def test_a_schedule_beyond_cron_needs_argo_and_a_guard(tronc, schedule, line):
    write_jobs(tronc, {"report": job(schedule=schedule)})
    errors = [each for each in findings(tronc, "cronjob") if each["severity"] == "error"]
    assert [each["rule"] for each in errors] == ["cannot-emit"]
    (manifest,) = workloads(emit(tronc, "argo"))
    guard, run = manifest["spec"]["workflowSpec"]["templates"][0]["dag"]["tasks"]
    assert (manifest["spec"]["schedules"], guard["name"], run["depends"]) == ([line], "tronc-due", "tronc-due.Succeeded")
