"""The test cluster is like a real one in the ways that other scenarios rely on."""

from datetime import time, timedelta

import pytest

from emitted import job, write_jobs

# Fields 5 and 6 are the process group and the session.
CHILD = """
trap 'echo child >>/out/term' TERM
cut -d ' ' -f 5,6 /proc/$PPID/stat >/out/leaders
while :; do sleep 0.1; done
"""


def start_pod(live, command, **spec):
    container = {"name": "main", "image": "app", "command": ["sh", "-c", command]}
    spec = {"containers": [container], "restartPolicy": "Never", **spec}
    live.apply([{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, "spec": spec}])


@pytest.mark.parametrize("shared, first", [(False, True), (True, False)])
def test_a_command_leads_its_session_and_alone_gets_term(live, shared, first):
    live.stand_in("child", CHILD)
    # Kubernetes turns $$ into $.
    command = "trap 'echo parent >>/out/term; sleep 1' TERM; echo $$$$ >/out/pid; child & wait"
    start_pod(live, command, shareProcessNamespace=shared)
    leaders = live.wait_for(lambda: live.lines("leaders"), "the child to start")
    (pid,) = live.lines("pid")
    assert leaders == [f"{pid} {pid}"]
    assert (pid == "1") == first
    live.kubectl("delete", "pod", "pod")
    assert live.lines("term") == ["parent"]


def test_a_pod_that_ignores_term_is_killed_after_its_deadline(live):
    times = {"activeDeadlineSeconds": 1, "terminationGracePeriodSeconds": 1}
    start_pod(live, "trap '' TERM; sleep 600", **times)
    assert live.outcomes("pods") == ["Failed"]
    (pod,) = live.items("pods")
    assert pod["status"]["reason"] == "DeadlineExceeded"
    assert pod["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"] == 137


def test_a_workflow_waits_out_an_outage(live):
    write_jobs(live, {"report": job()})
    with live.argo.outage():
        assert live.argo.metrics() is None
        live.apply(live.compile("workflow"))
        live.sleep(5)
        assert live.items("pods") == []
    live.wait_for(lambda: live.items("pods"), "the workflow's pod")
    assert "argo_workflows_" in live.argo.metrics()


@pytest.mark.parametrize("target, minutes", [("cronjob", 60), ("argo", -2)])
def test_controllers_pods_and_tronc_see_a_clock_change(live, target, minutes):
    change = live.next_minute()
    zone = live.zone(change, timedelta(minutes=minutes), wall=time(2))
    after = {60: time(3, 0), -2: time(1, 58)}[minutes]
    command = f"TZ={zone} date -d @{change.timestamp():.0f} +%T >>/out/clock"
    report = job({"command": command}, schedule=f"daily {after}", time_zone=zone)
    write_jobs(live, {"report": report})
    live.apply(live.compile(target))
    assert live.wait_for(lambda: live.lines("clock"), "the run", timeout=180) == [str(after)]

    write_jobs(live, {"report": job({"command": "echo {hour}"}, time_zone=zone)})
    (pod,) = live.compile("pod", "--run-time", change.isoformat())
    assert pod["spec"]["containers"][0]["args"] == [f"echo {after:%H}"]
