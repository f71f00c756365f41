"""Jobs for scenarios, and their runs."""

import re
from datetime import UTC, datetime, timedelta

from emitted import REPOSITORY, job
from live.scenario import outcome

DAY = timedelta(days=1)
MINUTE = timedelta(minutes=1)
SCHEDULED_TIME = "workflows.argoproj.io/scheduled-time"
# The last time that `daily()` was due. It is not due again while the tests run.
LAST_DUE = datetime.now(UTC).replace(second=0, microsecond=0) - DAY / 2


def daily(action=None, **settings):
    """A job that runs only when a scenario starts it."""
    return job(action, **{"schedule": f"daily {LAST_DUE:%H:%M}", "time_zone": "UTC", **settings})


def hourly(times, action=None, **settings):
    """A job that is due at the minutes of these times."""
    minutes = ",".join(str(time.minute) for time in times)
    return job(action, schedule=f"cron {minutes} * * * *", time_zone="UTC", **settings)


def ymdhm(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M}"


def minutes(time: datetime) -> int:
    return int(time.timestamp()) // 60


def sh_blocks(page: str) -> list[str]:
    text = (REPOSITORY / "docs" / page).read_text()
    return re.findall(r"```sh\n(.*?)```", text, flags=re.DOTALL)


def add_programs(live) -> None:
    """`record FILE WORDS` adds a line to /out/FILE, and `hold` waits for `release`."""
    live.stand_in("record", 'file=$1; shift; echo "$*" >>"/out/$file"')
    live.stand_in("hold", "until [ -e /out/released ]; do sleep 0.5; done")


def release(live) -> None:
    (live.out / "released").touch()


def recorded(live, file: str, count: int = 1) -> list[str]:
    """The file's lines, when there are at least that many."""
    live.wait_for(lambda: len(live.lines(file)) >= count, f"{count} lines in {file}")
    return live.lines(file)


def of_job(live, kind: str, job_id: str) -> list[dict]:
    return [
        each
        for each in live.items(kind)
        if each["metadata"].get("annotations", {}).get("tron.yelp.com/job") == job_id
    ]


def named(live, kind: str, name: str) -> dict:
    (found,) = [each for each in live.items(kind) if each["metadata"]["name"] == name]
    return found


def submit(live, schedule: dict, time: datetime, suffix: str = "") -> str:
    """Makes a CronWorkflow's run as the controller does, or with a suffix as a person does."""
    name = f"{schedule['metadata']['name']}-{suffix or int(time.timestamp())}"
    metadata = schedule["spec"].get("workflowMetadata", {})
    annotations = metadata.get("annotations", {}) | {SCHEDULED_TIME: time.isoformat()}
    workflow = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": metadata | {"name": name, "annotations": annotations},
        "spec": schedule["spec"]["workflowSpec"],
    }
    live.create("workflows", workflow)
    return name


def start(live, job_id: str, time: datetime = LAST_DUE, suffix: str = "") -> str:
    """Starts the job's run of that time, and returns the workflow's name."""
    (schedule,) = of_job(live, "cronworkflows", job_id)
    return submit(live, schedule, time, suffix)


def ended(live, name: str) -> str:
    """Waits for a workflow, and says how it ended."""
    return live.wait_for(lambda: outcome(named(live, "workflows", name)), f"{name} to end")


def queued(live, name: str) -> None:
    """Waits until a workflow waits for a mutex."""

    def probe():
        status = named(live, "workflows", name).get("status", {})
        return status.get("synchronization", {}).get("mutex", {}).get("waiting")

    live.wait_for(probe, f"{name} to join the queue")


def instance(pod: dict) -> str | None:
    """JOB.ACTION, if the pod is an action's."""
    return pod["metadata"].get("annotations", {}).get("paasta.yelp.com/instance")


def last_runs(live) -> dict[tuple[str, str, str], float]:
    """The metric of the manual's alerts, by job, team and status."""
    (name,) = set(re.findall(r"argo_workflows_\w+", (REPOSITORY / "docs/compile.md").read_text()))
    found = {}
    for text, value in re.findall(rf"^{name}{{(.*)}} (\S+)$", live.argo.metrics() or "", flags=re.M):
        labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
        found[labels["tron_job"], labels["team"], labels["status"]] = float(value)
    return found
