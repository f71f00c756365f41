"""Tron's grammars for variables and schedules, and the values that only PaaSTA's patterns judge."""

import json
import textwrap

import pytest

CONTEXT = {"namespace": "x", "runid-1": "x", "year-end": "x", "name": "x", "site": "west", "shards": 4}
MASTER = {
    "nodes": [{"name": "paasta", "hostname": "tron-1"}],
    "k8s_options": {"enabled": True, "kubeconfig_path": "/etc/tron.conf"},
}
BAD_VARIABLE = [("error", "invalid-command")]
BAD_SCHEDULE = [("error", "invalid-schedule")]
PAASTA_REFUSES = [("warning", "paasta-refuses")]


def write(tronc, action="command: x", schedule="daily", job="", context=None):
    body = textwrap.indent(action, " " * 6)
    tronc.write({
        "ads/tron-prod.yaml": f"job:\n  schedule: {schedule}\n  actions:\n    run:\n{body}\n{job}",
        "tron/prod/MASTER.yaml": json.dumps({**MASTER, "command_context": context or {}}),
    })


def found(tronc):
    diagnostics = json.loads(tronc("validate", "--format", "json").stdout)["diagnostics"]
    return [(one["severity"], one["rule"]) for one in diagnostics]


@pytest.mark.parametrize("key", ["triggered_by: ['ads.job.run.shortdate.%s']\ntrigger_downstreams: true",
                                 "trigger_downstreams: {day: '%s'}"])
@pytest.mark.parametrize(
    "value, expected",
    [("{shortdat}", BAD_VARIABLE), ("{shortdate", BAD_VARIABLE), ("}", BAD_VARIABLE),
     ("{shortdate-1} {runid-1} {namespace} {site} {unixtime:d}", [])],
)
def test_variables_of_triggers(tronc, key, value, expected):
    write(tronc, "command: x\n" + key % value, context={"site": "west"})
    assert found(tronc) == expected


@pytest.mark.parametrize(
    "variable, severity",
    [("shortdate-1.5", "error"), ("shortdate:d", "error"), ("unixtime:s", "error"), ("site:d", "error"),
     ("unixtime:d", "warning"), ("daynumber-1:08d", "warning"), ("shards:03d", "warning"), ("shortdate-1:>12", "warning")],
)
def test_format_specs_follow_the_variables_type(tronc, variable, severity):
    write(tronc, f"command: run {{{variable}}}", context=CONTEXT)
    assert found(tronc) == [(severity, "invalid-command")]


def test_built_in_variables_beat_the_context(tronc):
    write(tronc, "command: run {namespace} {name} {site} {year-end} {year} {runid-1} {runid}", context=CONTEXT)
    (pod,) = json.loads(tronc("compile", "--image", "i", "-o", "json").stdout)["items"]
    *fixed, year_end, year, before, run = pod["spec"]["containers"][0]["args"][0].split()
    assert fixed == ["run", "ads", "ads.job", "west"]
    assert year_end == year
    assert before == f"ads.job.{int(run.split('.')[-1]) - 1}"


@pytest.mark.parametrize(
    "schedule, expected",
    [
        ("cron 0 4 * * mon, wed ,fri", PAASTA_REFUSES),
        ("cron 0 4 * * mon wed", BAD_SCHEDULE),
        ("cron 0 4, 5 * * mon", BAD_SCHEDULE),
        ("cron 0 9 * * 7-4", PAASTA_REFUSES),
        ("cron 0 9 * * 5-7", []),
        ("every monwed", BAD_SCHEDULE),
        ("every day at04:00", BAD_SCHEDULE),
        ("{type: daily, value: '04:00', jitter: }", BAD_SCHEDULE),
        ("{type: daily, value: '04:00', jitter: ''}", BAD_SCHEDULE),
    ],
)
def test_schedules(tronc, schedule, expected):
    write(tronc, schedule=schedule)
    assert found(tronc) == expected


@pytest.mark.parametrize(
    "value, expected",
    [("{A: =}", [("error", "syntax")]), ("{A: <<}", [("error", "syntax")]), ("{A: '=', B: ==}", [])],
)
def test_a_sign_that_yaml_keeps_for_keys_needs_quotes(tronc, value, expected):
    write(tronc, f"command: x\nenv: {value}", job="_unused: {=: 1}")
    assert found(tronc) == expected


def test_a_folded_scalar_may_end_in_its_line_break(tronc):
    write(tronc, job="  monitoring:\n    team: ads\n    alert_after: >\n      10m\n  max_runtime: >\n    1h\n")
    assert found(tronc) == []


@pytest.mark.parametrize("target", ["job", "cronjob", "argo"])
def test_a_deadline_in_an_unknown_unit_is_not_dropped_in_silence(tronc, target):
    write(tronc, "command: x\nmax_runtime: 1 week")
    assert found(tronc) == [("warning", "tron-cannot-run")]
    result = tronc("compile", "--image", "i", "--emit", target)
    assert result.returncode == 1
    assert "lost-setting" in result.stderr and "max_runtime" in result.stderr


@pytest.mark.parametrize(
    "config, rule",
    [
        ({"job": "  monitoring: {team: off}"}, "wrong-type"),
        ({"action": "command: x\nsecret_volumes: [{container_path: /s, secret_name: s, default_mode: '0o400'}]"}, "refused-value"),
        ({"schedule": '"cron 0\\u00a04 * * *"'}, "invalid-schedule"),
    ],
)
def test_nonsense_that_upstream_takes_by_accident_stays_an_error(tronc, config, rule):
    write(tronc, **config)
    assert ("error", rule) in found(tronc)
