"""What CI relies on: formats, file arguments, severities and baselines."""

import json
import re
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import yaml

HOSTILE = "a\x1b[31m\n::error::<b>&\"]]>%0A\x00\u202e"


def job(name="job", **keys):
    return yaml.safe_dump({name: {"schedule": "daily", "actions": {"run": {"command": "x", **keys}}}})


def found(tronc, *args, **options):
    return json.loads(tronc("validate", "--format", "json", *args, **options).stdout)["diagnostics"]


@pytest.fixture
def hostile(tronc):
    tronc.write({"a,b: c/tron-prod.yaml": job(**{HOSTILE: 1, "executor": HOSTILE, "cluster": "x"})})
    return lambda form: tronc("validate", "--format", form).stdout


def test_text_holds_no_control_character(hostile):
    text = hostile("text")
    assert "unknown key" in text and not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
    assert "\n::error" not in text


def test_github_has_one_command_for_each_diagnostic(hostile):
    lines = hostile("github").splitlines()
    assert len(lines) == len(json.loads(hostile("json"))["diagnostics"])
    for line in lines:
        assert re.fullmatch(r"::(error|warning) file=a%2Cb%3A c/tron-prod.yaml,line=\d+,col=\d+,title=[a-z-]+::.+", line)


def test_junit_fails_a_case_for_each_error(hostile):
    suite = ElementTree.fromstring(hostile("junit")).find("testsuite")
    severities = [one["severity"] for one in json.loads(hostile("json"))["diagnostics"]]
    assert int(suite.get("tests")) == len(suite.findall("testcase")) == len(severities)
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure")) == severities.count("error")


def test_sarif_says_what_json_says(hostile):
    (run,) = json.loads(hostile("sarif"))["runs"]
    for result, plain in zip(run["results"], json.loads(hostile("json"))["diagnostics"], strict=True):
        place = result["locations"][0]["physicalLocation"]
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == plain["rule"]
        assert unquote(place["artifactLocation"]["uri"]) == plain["file"]
        assert (place["region"]["startLine"], result["level"]) == (plain["line"], plain["severity"])


@pytest.mark.parametrize(
    "argument, expected",
    [
        ("soa/ads/tron-prod.yaml", ["ads/tron-prod"]),
        ("soa/ads/monitoring.yaml", ["ads/tron-dev", "ads/tron-prod"]),
        ("soa/ads", ["ads/tron-dev", "ads/tron-prod"]),
        ("README.md", []),
    ],
)
def test_a_file_selects_what_it_can_affect(tronc, argument, expected):
    files = {f"soa/{name}.yaml": job(cpus=0) for name in ("ads/tron-prod", "ads/tron-dev", "web/tron-prod")}
    tronc.write(files | {"soa/ads/monitoring.yaml": "team: ads", "README.md": ""})
    assert [one["file"] for one in found(tronc, argument)] == [f"soa/{name}.yaml" for name in expected]


def test_a_tron_file_can_be_named_from_its_own_directory(tronc, tmp_path):
    tronc.write({"ads/tron-prod.yaml": job(cpus=0), "web/tron-prod.yaml": job(cpus=0)})
    assert [one["subjects"] for one in found(tronc, "tron-prod.yaml", cwd=tmp_path / "ads")] == [["ads.job.run"]]


def test_flags_beat_the_environment_which_beats_the_settings(tronc):
    tronc.write({f"{name}.json": f'{{"enable_tron_tsc": "{name}"}}' for name in ("ini", "env", "flag")})
    tronc.write({"ads/tron-prod.yaml": job(), ".tronc.ini": "[defaults]\nsystem-config = ini.json\n"})
    env = {"PAASTA_SYSTEM_CONFIG_DIR": "env.json"}
    assert found(tronc)[0]["file"] == "ini.json"
    assert found(tronc, env=env)[0]["file"] == "env.json"
    assert found(tronc, "--system-config", "flag.json", env=env)[0]["file"] == "flag.json"


def test_baseline_survives_moves_and_lets_no_new_fault_in(tronc, tmp_path):
    tronc.write({"soa/ads/tron-prod.yaml": job("old", cpus=0)})
    assert tronc("validate", "-d", "soa", "--write-baseline", "base.json").returncode == 0
    tronc.write({"soa/ads/tron-prod.yaml": "# Moved.\n" + job("new", cpus=0) + job("old", cpus=0)})
    for directory, args in ((tmp_path, ["-d", "soa", "--baseline", "base.json"]), (tmp_path / "soa", ["--baseline", "../base.json"])):
        assert [one["subjects"] for one in found(tronc, *args, cwd=directory)] == [["ads.new.run"]]


def test_the_benchmark_fleet_is_clean_with_or_without_deployments(tronc, repository, tmp_path):
    tronc.run([sys.executable, repository / "tools/make-fleet", ".", "--services", "100"])
    assert found(tronc, "-d", "soa", "--system-config", "system") == []
    for path in tmp_path.glob("soa/*/deployments.json"):
        path.unlink()
    assert found(tronc, "-d", "soa", "--system-config", "system") == []


@pytest.mark.parametrize(
    "keys, help_line",
    [
        ('mem: "1048576"', "write it as 1048576, without quotes"),
        ('cpus: "0.25"', "write it as 0.25, without quotes"),
        ("env: {ACCOUNT: 016347711}", 'without quotes, YAML reads 016347711 as an octal number; write "016347711"'),
        ("retries_delay: 30", "write a whole number of seconds, minutes, hours or days, such as 90m or 2 days"),
    ],
)
def test_a_type_hint_leads_to_a_valid_value(tronc, keys, help_line):
    tronc.write({"ads/tron-prod.yaml": f"job: {{schedule: daily, actions: {{run: {{command: x, {keys}}}}}}}"})
    assert f"= help: {help_line}\n" in tronc("validate").stdout


@pytest.mark.parametrize("written, labelled", [("010", True), ("8", False)])
def test_a_number_that_differs_from_its_text_is_explained(tronc, written, labelled):
    tronc.write({"ads/tron-prod.yaml": f"job: {{schedule: daily, actions: {{run: {{command: x, mem: {written}}}}}}}"})
    said = tronc("validate").stdout
    assert "not 8" in said and ("YAML reads this as 8" in said) == labelled


@pytest.mark.parametrize(
    "keys, action, rules",
    [
        ("schedule: daily", "command: 'x {year+9000}'", ["invalid-command"]),
        ("schedule: daily", "command: 'x {shortdate-999999}'", ["invalid-command"]),
        ("schedule: daily", "command: 'x {month+120000}'", ["invalid-command"]),
        ("schedule: daily", "command: 'x {year+100}'", []),
        ("schedule: {start_time: '04:00', days: }", "command: x", ["invalid-schedule"]),
        ("schedule: daily", "command: x, env: {DAY: 2026-02-30}", ["syntax"]),
        ("schedule: daily", "command: x, env: {DAY: '2026-02-30'}", []),
        ("schedule: cron 0 0 31 2 *", "command: x", ["never-runs"]),
        ("schedule: cron 0 0 31 2 *, enabled: false", "command: x", []),
    ],
)
def test_dates_and_schedules_that_do_not_exist(tronc, keys, action, rules):
    tronc.write({"ads/tron-prod.yaml": f"j: {{{keys}, actions: {{run: {{{action}}}}}}}"})
    assert [one["rule"] for one in found(tronc) if one["severity"] == "error"] == rules


@pytest.mark.parametrize("line, rules", [("needs_puppet_help: 'no'", ["service-metadata"]), ("git_url: 1", ["service-metadata"]), ("needs_puppet_help: false", [])])
def test_the_types_of_service_yaml(tronc, line, rules):
    tronc.write({"ads/tron-prod.yaml": job(), "ads/service.yaml": f"description: a\nexternal_link: b\n{line}\n"})
    assert [one["rule"] for one in found(tronc)] == rules


@pytest.mark.parametrize("key, repaired", [("max_runtme", True), ("maxRuntime", True), ("min_runtime", False)])
def test_only_a_slip_of_the_hand_is_repaired(tronc, key, repaired):
    tronc.write({"ads/tron-prod.yaml": job(**{key: "1m"})})
    assert ("+      max_runtime: 1m" in tronc("validate", "--format", "patch").stdout) == repaired
