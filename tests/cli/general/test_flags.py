"""A flag that has an empty value, or that would do nothing, is refused."""

import pytest

COMPILE = "compile --image i:1"


@pytest.fixture(autouse=True)
def tree(tronc):
    tronc.write({"ads/tron-prod.yaml": "job:\n  schedule: daily 04:00\n  actions:\n    run: {command: x}\n"})
    tronc.write({"m.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"})
    tronc.write({"s.json": '{"enable_tron_tsc": false, "node_pools": {"default": {}}}'})


@pytest.mark.parametrize(
    "command, name",
    [
        ("validate -s ''", "--service"),
        ("validate -s ads -s ''", "--service"),
        ("validate -d ''", "--soa-dir"),
        ("validate -c '' -c prod", "--cluster"),
        ("validate -j ''", "--jobs"),
        ("validate --service= ads", "--service"),
        ("explain ''", "SELECTOR"),
        ("check ''", "FILE"),
        ("diff --base ''", "--base"),
        ("pools list --state ''", "--state"),
    ],
)
def test_empty_values(tronc, command, name):
    result = tronc.shell(f"tronc {command}")
    assert (result.returncode, result.stdout) == (2, "")
    assert f"{name} is empty" in result.stderr


@pytest.mark.parametrize(
    "command, cause",
    [
        (f"{COMPILE} --emit cronjob --run-num 0", "--run-num has no effect"),
        (f"{COMPILE} --run-suffix a --emit argo", "--run-suffix has no effect"),
        (f"{COMPILE} --emit tronfig --run-time 2026-01-01T00:00:00Z", "--run-time has no effect"),
        (f"{COMPILE} --emit tronfig --namespace tron", "--namespace has no effect"),
        ("validate --baseline none.json --write-baseline new.json", "--baseline has no effect"),
        ("check m.yaml -d none", "--soa-dir has no effect"),
        ("pools render --system-config s.json -d none", "--soa-dir has no effect"),
        ("pools audit --system-config s.json -c prod", "--cluster has no effect"),
        ("validate -c dev --cluster prod", '--cluster takes one value, and was given "dev" and "prod"'),
    ],
)
def test_flags_with_no_effect(tronc, command, cause):
    result = tronc(*command.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert f"error: {cause}" in result.stderr


@pytest.mark.parametrize("command", [f"{COMPILE} --emit job --run-num 3 --namespace a", "validate -c prod -c prod --strict --strict", "check m.yaml -d ads"])
def test_flags_that_count_are_taken(tronc, command):
    result = tronc(*command.split())
    assert (result.returncode, result.stderr) == (0, "")
