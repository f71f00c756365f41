"""A failed action is retried as in Tron, and a stopped one can save its work."""

import json

import pytest
import yaml

from emitted import job, write_jobs
from live.runs import add_programs, instance, named, of_job, recorded
from live.scenario import outcome

BOTH = pytest.mark.parametrize("target", ["job", "workflow"])
# Usage: work FILE STATUS SECONDS. The first attempt works until TERM, and takes that long to save.
WORK = """
test -e "/out/$1" && exec record "$1" again
trap 'sleep $3; record $1 saved; exit $2' TERM
record "$1" started
while :; do sleep 0.5; done
"""


def outcomes(live, target, names):
    live.outcomes(f"{target}s", len(names))
    return [outcome(*of_job(live, f"{target}s", f"app.{name}")) for name in names]


@BOTH
def test_retries_end_at_a_success_the_limit_or_a_fatal_code(live, target):
    add_programs(live)
    jobs = {
        "flaky": job({"command": "record {name} try; test $(wc -l </out/{name}) = 2", "retries": 3}),
        "hopeless": job({"command": "record {name} try; exit 1", "retries": 1}),
        "fatal": job({"command": "record {name} try; exit 42", "retries": 3}),
    }
    write_jobs(live, jobs)
    options = {"enabled": True, "kubeconfig_path": "k.conf", "non_retryable_exit_codes": [42]}
    live.write({"soa/tron/prod/MASTER.yaml": yaml.safe_dump({"nodes": ["paasta"], "k8s_options": options})})
    live.apply(live.compile(target, "--service-accounts"))
    assert outcomes(live, target, jobs) == ["Succeeded", "Failed", "Failed"]
    assert [len(live.lines(f"app.{name}")) for name in jobs] == [2, 2, 1]


@BOTH
def test_term_reaches_the_program_and_a_retry_waits_for_it(live, target):
    add_programs(live)
    live.stand_in("work", WORK)
    jobs = {
        "clean": job({"command": "work {name} 0 1 && record {name} next"}),
        "status": job({"command": "work {name} 7 1 && record {name} next"}),
        # Longer than the Job controller waits before a retry.
        "retried": job({"command": "work {name} 7 20 && record {name} next", "retries": 1}),
    }
    write_jobs(live, jobs)
    live.apply(live.compile(target, "--service-accounts"))
    for name in jobs:
        recorded(live, f"app.{name}")
    pods = {instance(pod): pod["metadata"]["name"] for pod in live.items("pods")}
    # The finalizer keeps each pod's status.
    keep = json.dumps({"metadata": {"finalizers": ["example.com/keep"]}})
    live.kubectl("patch", "pod", *pods.values(), "-p", keep)
    live.kubectl("delete", "pod", *pods.values(), "--grace-period=300", "--wait=false")

    assert outcomes(live, target, jobs) == ["Failed", "Failed", "Succeeded"]
    live.outcomes("pods", 4)
    saved = ["started", "saved"]
    assert [live.lines(f"app.{name}") for name in jobs] == [saved, saved, [*saved, "again", "next"]]
    states = [named(live, "pods", pods[f"{name}.run"])["status"]["containerStatuses"][-1]["state"] for name in jobs]
    assert [state["terminated"]["exitCode"] for state in states] == [143, 7, 7]
