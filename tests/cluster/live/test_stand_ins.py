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


@pytest.mark.parametrize("target, minutes, due", [("cronjob", 60, "03:00"), ("argo", -1, "02:30")])
def test_controllers_and_pods_see_a_clock_change(live, target, minutes, due):
    # Argo steps through a day by whole hours, so a change of less than one must not end at 02:00.
    wall = time(2) if minutes == 60 else time(2, 30)
    zone = live.zone(live.next_minute(), timedelta(minutes=minutes), wall)
    action = {"command": f"TZ={zone} date +%R >>/out/clock"}
    write_jobs(live, {"report": job(action, schedule=f"daily {due}", time_zone=zone)})
    live.apply(live.compile(target))
    assert live.wait_for(lambda: live.lines("clock"), "the run") == [due]


def test_tronc_sees_a_clock_change(live):
    change = live.next_minute()
    zone = live.zone(change, timedelta(hours=1), wall=time(2))
    write_jobs(live, {"report": job({"command": "echo {hour}"}, time_zone=zone)})
    for instant, hour in [(change - timedelta(minutes=1), "01"), (change, "03")]:
        (pod,) = live.compile("pod", "--run-time", instant.isoformat())
        assert pod["spec"]["containers"][0]["args"] == [f"echo {hour}"]
