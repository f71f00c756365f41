"""What is too large for kubectl, Argo, etcd or Linux is reported, and what just fits is not."""

import json
import subprocess

import pytest

from emitted import findings, job, wide_job, write_jobs

TARGETS = ["pod", "job", "cronjob", "argo", "tronfig"]
RULES = {"cannot-start", "cannot-emit", "kubernetes-api", "large-object"}
LONGEST = 128 * 1024 - 1


def reported(tronc, config, target):
    write_jobs(tronc, {"report": config})
    return [(d["severity"], d["rule"]) for d in findings(tronc, target) if d["rule"] in RULES]


def variables(count, size=100_000):
    return job({"env": {f"V{n}": "x" * size for n in range(count)}})


def test_the_limit_is_that_of_linux():
    subprocess.run(["/bin/true", "x" * LONGEST], env={"A": "x" * (LONGEST - 2)}, check=True)
    with pytest.raises(OSError, match="too long"):
        subprocess.run(["/bin/true"], env={"A": "x" * (LONGEST - 1)})


CANNOT_START = {
    "nul_in_command": {"command": "echo a\0b"},
    "nul_in_variable": {"env": {"A": "a\0b"}},
    "long_command": {"command": "x" * (LONGEST + 1)},
    "long_variable": {"env": {"A": "x" * (LONGEST - 1)}},
    "bytes_not_characters": {"command": "é" * 65_536},
    "expanded": {"command": "$(A)" * 200, "env": {"A": "x" * 1000}},
}
CAN_START = {
    "command": {"command": "x" * LONGEST},
    "variable": {"env": {"A": "x" * (LONGEST - 2)}},
    "escaped": {"command": "$$" * 70_000},
    "braces": {"env": {"A": "{{ " * 10_000}},
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("action", CANNOT_START.values(), ids=CANNOT_START)
def test_a_container_that_cannot_start(tronc, target, action):
    assert reported(tronc, job(action), target) == [("error", "cannot-start")]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("action", CAN_START.values(), ids=CAN_START)
def test_a_container_that_just_can(tronc, target, action):
    assert reported(tronc, job(action), target) == []


def test_markers_count_towards_the_limit(tronc):
    config = job({"command": "{day}" * 25_000})
    assert reported(tronc, config, "pod") == []
    assert reported(tronc, config, "cronjob") == [("error", "cannot-start")]
    # Argo fills its tags in before the pod exists.
    assert reported(tronc, config, "argo") == [("warning", "large-object")]


def test_argo_cannot_restore_braces_in_arguments_that_it_moves_to_a_file(tronc):
    config = job({"command": "{{{{ " * 10_000})
    assert reported(tronc, config, "argo") == [("error", "cannot-emit")]


def test_check_warns_and_the_object_stays_valid(tronc):
    container = {"name": "main", "image": "app", "args": ["a\0b"]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}
    pod["spec"] = {"containers": [container]}
    report = json.loads(tronc("check", "--format", "json", "-", stdin=json.dumps(pod)).stdout)
    assert [(d["severity"], d["rule"]) for d in report["diagnostics"]] == [
        ("warning", "cannot-start")
    ]
    assert [each["valid"] for each in report["objects"]] == [True]


@pytest.mark.parametrize("target", TARGETS)
def test_the_size_of_an_object(tronc, target):
    assert reported(tronc, variables(2), target) == []
    warning = [] if target == "tronfig" else [("warning", "large-object")]
    assert reported(tronc, variables(3), target) == warning
    assert reported(tronc, variables(15), target) == warning
    assert reported(tronc, variables(16), target) == [("error", "kubernetes-api")]


def test_plain_validate_knows_that_tron_does_not_use_kubectl(tronc):
    write_jobs(tronc, {"large": variables(3), "too_large": variables(16)})
    output = tronc("validate", "-d", "soa").stdout
    assert "large-object" not in output
    assert "app.too_large.run becomes a Pod over etcd's limit" in output


def test_the_number_of_steps(tronc):
    assert reported(tronc, wide_job(199), "argo") == []
    config = wide_job(199) | {"cleanup_action": {"command": "true"}}
    assert ("error", "cannot-emit") in reported(tronc, config, "argo")
