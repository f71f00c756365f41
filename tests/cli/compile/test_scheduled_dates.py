"""In a real shell, a scheduled pod runs the command of `--emit pod` for the same instant."""

import re
import shutil
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from emitted import emit, job, pods_by_action, write_jobs

ZONES = ["UTC", "America/Los_Angeles", "Asia/Kolkata"]
DATES = "shortdate ymd year month day hour ym ymdh ymdhm unixtime daynumber".split()
INSTANTS = [
    "2026-01-01T00:00:00Z",
    "2026-12-31T18:30:00Z",  # The new year in Kolkata.
    "2026-04-01T06:59:00Z",  # The last minute of a long month in Los Angeles.
    "2026-08-31T08:09:00Z",  # 08 and 09 are not octal numbers.
    "2028-02-29T12:00:00Z",
    "2028-03-01T00:10:00Z",
    "2026-03-08T09:59:00Z",  # Around the hour that Los Angeles skips,
    "2026-03-08T10:00:00Z",
    "2026-03-09T07:30:00Z",
    "2026-11-01T08:30:00Z",  # and the one that it repeats.
    "2026-11-01T09:30:00Z",
    "2026-11-02T07:30:00Z",
]
USER_TEXT = {
    "run_number_reference": "echo '$(TRON_RUN_NUM)'",
    "braces": "echo '{{{{workflow.name}}}} {{{{{{x}}}}}} {{{day}}}' ${{PAASTA_SERVICE}}",
    "quotes": r"""echo "it's {day}" 'a'\''b {month}' "\"{year}\"" '\n*'""",
    "markers": "echo '@[day] @2[day] @[run] @{day}[' {day} {runid}",
    "substitution": "echo '$(date)' $(date -u -d {shortdate} +%j) `echo {day}`",
    "kubernetes": "echo '$(PAASTA_SERVICE) $$(PAASTA_SERVICE) $$ {day}'",
    "arguments": "echo $# $0 $TRON_RUN_NUM {manual} {name} {actionname} {cleanup_job_status}",
    "lines": "false\necho {day} '&' é\nexit 3",
    "no_variables": 'echo "$TEMPLATE"',
}


def expand(text, variables):
    """Kubernetes' expansion: `$$` is `$`, and a reference to an unknown name stays as it is."""
    pattern = r"\$\$|\$\(([^)]*)\)"
    return re.sub(pattern, lambda m: "$" if m[0] == "$$" else variables.get(m[1], m[0]), text)


@pytest.fixture(params=["dash", "busybox"])
def start(request, tronc):
    """Runs a pod's container as its controller and the kubelet would."""
    image = tronc.directory / "bin"
    image.mkdir()
    (image / "sh").symlink_to(shutil.which(request.param))
    (image / "date").symlink_to(shutil.which("date" if request.param == "dash" else "busybox"))

    def run(pod, instant, *, offset_of="UTC", status="Succeeded", name=None, **environment):
        local = datetime.fromisoformat(instant).astimezone(ZoneInfo(offset_of))
        owner = pod.get("owner")
        tags = {
            "{{workflow.name}}": name or f"{owner}-{minutes(instant) * 60}",
            "{{workflow.scheduledTime}}": local.isoformat().replace("+00:00", "Z"),
            "{{workflow.status}}": status,
        }
        (container,) = pod["spec"]["containers"]
        variables = {}
        for each in container["env"]:
            if each["name"] == "TRONC_JOB":
                variables["TRONC_JOB"] = name or f"{owner}-{minutes(instant)}"
            elif "value" in each:
                variables[each["name"]] = expand(tags.get(each["value"], each["value"]), variables)
        command = [word.replace("/bin/sh", str(image / "sh")) for word in container["command"]]
        words = [expand(word, variables) for word in command + container["args"]]
        return tronc.run(words, env=variables | {"PATH": str(image)} | environment)

    return run


def minutes(instant):
    return int(datetime.fromisoformat(instant).timestamp()) // 60


def scheduled_pods(tronc, target):
    """Each action's pod, with the name of its CronJob or CronWorkflow as `owner`."""
    return {
        action: pod | {"owner": manifest["metadata"]["name"]}
        for manifest in emit(tronc, target)
        for action, pod in pods_by_action([manifest]).items()
    }


def assert_same_as_pods(tronc, start, instant):
    pods = pods_by_action(emit(tronc, "pod", "--run-time", instant, "--run-num", minutes(instant)))
    expected = {action: start(pod, instant) for action, pod in pods.items()}
    for target in ("cronjob", "argo"):
        scheduled = scheduled_pods(tronc, target)
        assert list(scheduled) == list(pods)
        for index, (action, pod) in enumerate(scheduled.items()):
            got, want = start(pod, instant, offset_of=ZONES[index % len(ZONES)]), expected[action]
            assert want.stdout, want.stderr
            assert (got.stdout, got.returncode) == (want.stdout, want.returncode), got.stderr


@pytest.mark.parametrize("instant", INSTANTS)
def test_dates(tronc, start, instant):
    now, before, after = (" ".join(f"{{{name}{n}}}" for name in DATES) for n in ("", "-1", "+25"))
    command = f"""echo {now} '{before} {{day}}' "{after} {{day}}" {{runid}} $TRON_RUN_NUM"""
    jobs = {f"j{i}": job({"command": command}, time_zone=zone) for i, zone in enumerate(ZONES)}
    write_jobs(tronc, jobs)
    assert_same_as_pods(tronc, start, instant)


@pytest.mark.parametrize("command", USER_TEXT.values(), ids=USER_TEXT)
def test_the_rest_of_the_command_is_untouched(tronc, start, command):
    write_jobs(tronc, {"report": job({"command": command, "env": {"TEMPLATE": "{{a}} {{{b"}})})
    assert_same_as_pods(tronc, start, INSTANTS[0])

    (step,) = pods_by_action(emit(tronc, "argo")).values()
    assert re.findall(r"\{\{[^}]*", str(step)) == ["{{workflow.scheduledTime"] + (
        ["{{workflow.name"] if "{manual}" in command else []
    )


@pytest.mark.parametrize("status", ["Succeeded", "Failed", "Error"])
def test_the_exit_handler_knows_the_outcome(tronc, start, status):
    cleanup = {"command": "echo {cleanup_job_status} {shortdate}"}
    write_jobs(tronc, {"report": job(cleanup_action=cleanup)})
    pod = pods_by_action(emit(tronc, "argo"))["app.report.cleanup"]
    outcome = "SUCCESS" if status == "Succeeded" else "FAILURE"
    assert start(pod, INSTANTS[0], status=status).stdout == f"{outcome} 2026-01-01\n"


@pytest.mark.parametrize("target", ["cronjob", "argo"])
def test_a_missing_zone_file_stops_the_run(tronc, start, target):
    write_jobs(tronc, {"report": job({"command": "echo {day}"}, time_zone="Asia/Kolkata")})
    (pod,) = pods_by_action(emit(tronc, target)).values()
    result = start(pod, INSTANTS[0], TZDIR=str(tronc.directory))
    assert (result.returncode, result.stdout) == (1, "")
    assert "Asia/Kolkata" in result.stderr


@pytest.mark.parametrize(
    "name",
    ["rerun-20261224", "{}-20261224", "{}-99999999", "{}-manual", "{}-029970000", "x{}-29970000"]
    + ["rerun-29970000", "{}-again-29970000", "29970000"],
)
def test_a_job_that_was_started_by_hand_uses_the_present(tronc, start, name):
    write_jobs(tronc, {"report": job({"command": "echo {manual} {unixtime}"})})
    (pod,) = scheduled_pods(tronc, "cronjob").values()
    before = int(time.time())
    manual, seconds = start(pod, INSTANTS[0], name=name.format(pod["owner"])).stdout.split()
    assert manual == "true"
    assert before <= int(seconds) <= time.time()


@pytest.mark.parametrize("instant", ["2020-01-01T00:00:00Z", "2099-12-31T23:59:00Z"])
def test_a_scheduled_job_does_not_depend_on_the_clock(tronc, start, instant):
    write_jobs(tronc, {"report": job({"command": "echo {manual} {shortdate}"})})
    (pod,) = scheduled_pods(tronc, "cronjob").values()
    assert start(pod, instant).stdout == f"false {instant[:10]}\n"


@pytest.mark.parametrize("suffix", ["x7k2q", "24567", "1767225600-x7k2q"])
def test_a_submitted_workflow_is_manual_and_keeps_its_time(tronc, start, suffix):
    write_jobs(tronc, {"report": job({"command": "echo {manual} {shortdate}"})})
    (pod,) = scheduled_pods(tronc, "argo").values()
    assert start(pod, INSTANTS[0], name=f"{pod['owner']}-{suffix}").stdout == "true 2026-01-01\n"
