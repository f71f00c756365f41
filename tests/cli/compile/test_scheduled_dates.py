"""In a real shell, a CronJob's pod runs the command of `--emit pod` for the same instant."""

import re
import shutil
import time
from datetime import datetime

import pytest

from emitted import emit, job, pods_by_action, process_of, write_jobs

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


@pytest.fixture(params=["dash", "busybox"])
def start(request, tronc):
    """Runs a pod's container as its controller and the kubelet would."""
    image = tronc.directory / "bin"
    image.mkdir()
    (image / "sh").symlink_to(shutil.which(request.param))
    (image / "date").symlink_to(shutil.which("date" if request.param == "dash" else "busybox"))

    def run(pod, instant, *, name=None, **environment):
        words, variables = process_of(pod, TRONC_JOB=name or f"{pod.get('owner')}-{minutes(instant)}")
        words = [word.replace("/bin/sh", str(image / "sh")) for word in words]
        return tronc.run(words, env=variables | {"PATH": str(image)} | environment)

    return run


def minutes(instant):
    return int(datetime.fromisoformat(instant).timestamp()) // 60


def scheduled_pods(tronc):
    """Each action's pod, with the name of its CronJob as `owner`."""
    return {
        action: pod | {"owner": manifest["metadata"]["name"]}
        for manifest in emit(tronc, "cronjob")
        for action, pod in pods_by_action([manifest]).items()
    }


def assert_same_as_pods(tronc, start, instant):
    pods = pods_by_action(emit(tronc, "pod", "--run-time", instant, "--run-num", minutes(instant)))
    scheduled = scheduled_pods(tronc)
    assert list(scheduled) == list(pods)
    for action, pod in scheduled.items():
        got, want = start(pod, instant), start(pods[action], instant)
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


@pytest.mark.parametrize("command", USER_TEXT.values(), ids=USER_TEXT)
def test_argo_finds_no_tag_in_the_users_text(tronc, command):
    write_jobs(tronc, {"report": job({"command": command, "env": {"TEMPLATE": "{{a}} {{{b"}})})
    (step,) = pods_by_action(emit(tronc, "argo")).values()
    tags = set(re.findall(r"\{\{[^}]*", str(step)))
    assert "{{workflow.parameters.run" in tags
    assert tags <= {f"{{{{workflow.parameters.{name}" for name in ("run", "manual", *DATES)}


def test_a_missing_zone_file_stops_the_run(tronc, start):
    write_jobs(tronc, {"report": job({"command": "echo {day}"}, time_zone="Asia/Kolkata")})
    (pod,) = scheduled_pods(tronc).values()
    result = start(pod, INSTANTS[0], TZDIR=str(tronc.directory))
    assert (result.returncode, result.stdout) == (1, "")
    assert "Asia/Kolkata" in result.stderr


@pytest.mark.parametrize(
    "name",
    ["rerun-20261224", "{}-20261224", "{}-99999999", "{}-manual", "{}-029970000", "29970000"],
)
def test_a_job_that_was_started_by_hand_uses_the_present(tronc, start, name):
    write_jobs(tronc, {"report": job({"command": "echo {manual} {unixtime}"})})
    (pod,) = scheduled_pods(tronc).values()
    before = int(time.time())
    manual, seconds = start(pod, INSTANTS[0], name=name.format(pod["owner"])).stdout.split()
    assert manual == "true"
    assert before <= int(seconds) <= time.time()


@pytest.mark.parametrize("instant", ["2020-01-01T00:00:00Z", "2099-12-31T23:59:00Z"])
def test_a_scheduled_job_does_not_depend_on_the_clock(tronc, start, instant):
    write_jobs(tronc, {"report": job({"command": "echo {manual} {shortdate}"})})
    (pod,) = scheduled_pods(tronc).values()
    assert start(pod, instant).stdout == f"false {instant[:10]}\n"


@pytest.mark.parametrize("name", ["staging-{}", "{}-blue", "other"])
def test_a_renamed_cronjob_keeps_its_dates(tronc, start, name):
    write_jobs(tronc, {"report": job({"command": "echo {manual} {ymdhm} {runid}"})})
    (pod,) = scheduled_pods(tronc).values()
    result = start(pod | {"owner": name.format(pod["owner"])}, "2026-03-03T12:00:00Z")
    assert result.stdout == "false 2026-03-03T12:00 app.report.29542320\n"


@pytest.mark.parametrize(
    "zone, minute, instants, hours",
    [
        ("America/Los_Angeles", 5, [f"2026-11-01T{hour:02}:05Z" for hour in (7, 8, 9, 10)], ["00", "01", None, "02"]),
        ("America/Los_Angeles", 5, [f"2026-03-08T{hour:02}:05Z" for hour in (9, 10, 11)], ["01", "03", "04"]),
        # These clocks go back by half an hour.
        ("Australia/Lord_Howe", 45, [f"2026-04-04T{time}Z" for time in ("14:45", "15:15", "16:15")], ["01", None, "02"]),
    ],
)
def test_a_time_that_the_clocks_repeat_runs_once(tronc, start, zone, minute, instants, hours):
    write_jobs(tronc, {"report": job({"command": "echo {hour}"}, schedule=f"cron {minute} * * * *", time_zone=zone)})
    (pod,) = scheduled_pods(tronc).values()
    results = [start(pod, instant) for instant in instants]
    assert [(each.returncode, each.stdout.strip()) for each in results] == [
        (0, hour or "this time ran before the clocks went back") for hour in hours
    ]
