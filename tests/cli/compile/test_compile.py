import json

import pytest
import yaml

from emitted import emit, job, workloads, write_jobs
from plain import write_plain

RUN = ["--run-num", "7", "--run-time", "2026-03-01T09:30:00Z", "--run-suffix", "abc123"]


@pytest.fixture
def examples(repository):
    return ["-d", repository / "examples/soa"]


def test_output_does_not_depend_on_threads(tronc, examples):
    outputs = {tronc("compile", *examples, *RUN, "-j", jobs).stdout for jobs in ("1", "2", "16")}
    assert len(outputs) == 1 and "kind: Pod" in outputs.pop()


def test_every_form_of_output_holds_the_same_pods(tronc, examples, tmp_path):
    pods = json.loads(tronc("compile", *examples, *RUN, "-o", "json").stdout)["items"]
    assert pods
    assert list(yaml.safe_load_all(tronc("compile", *examples, *RUN).stdout)) == pods
    assert list(yaml.safe_load_all(tronc("compile", *examples, *RUN, "--annotate").stdout)) == pods
    tronc("compile", *examples, *RUN, "--out-dir", "out")
    files = {path.name: yaml.safe_load(path.read_text()) for path in (tmp_path / "out").iterdir()}
    assert files == {f"pod-{pod['metadata']['name']}.yaml": pod for pod in pods}


@pytest.mark.parametrize("target", ["pod", "job", "cronjob", "argo", "workflow"])
def test_a_pod_that_fits_no_node_is_written_only_on_request(tronc, target):
    write_plain(tronc, {"big": {"command": "x", "pool": "p", "cpus": 64}}, node_pools={"p": {"instance_types": ["m6i.xlarge"]}})
    result = tronc("compile", "-d", "soa", "--emit", target)
    assert (result.returncode, result.stdout) == (1, "") and "error[unschedulable]" in result.stderr
    assert len(workloads(emit(tronc, target, "--warn", "unschedulable", "--warn", "future-run"))) == 1
    assert tronc("compile", "-d", "soa", "--emit", target, "--warn", "unschedulable", "--strict").returncode == 1
    tronc.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.yaml\n[rules]\nunschedulable = warning\n"})
    assert len(workloads(emit(tronc, target))) == 1


@pytest.mark.parametrize(
    "keys, rule",
    [
        ({"pod": {"spec": {"priorityClassName": "Low"}}}, "kubernetes-api"),
        ({"mem": "lots"}, "wrong-type"),
        ({"command": "echo {nope}"}, "invalid-command"),
        ({"requires": ["nothing"]}, "invalid-dependency"),
    ],
)
def test_nothing_forces_wrong_output(tronc, keys, rule):
    write_jobs(tronc, {"report": job(keys)})
    tronc.write({"soa/.tronc.ini": f"[rules]\n{rule} = warning\n"})
    result = tronc("compile", "-d", "soa", "--warn", rule)
    assert (result.returncode, result.stdout) == (1, "") and f"error[{rule}]" in result.stderr


@pytest.mark.parametrize("name", ["year", "shortdate", "name", "runid"])
def test_a_shell_variable_is_not_taken_for_trons(tronc, name):
    write_jobs(tronc, {"report": job({"command": "cp x /${" + name + "}/"})})
    result = tronc("compile", "-d", "soa")
    assert result.returncode == 1 and "error[invalid-command]" in result.stderr and "${{" + name + "}}" in result.stderr
    write_jobs(tronc, {"report": job({"command": "cp x /${{" + name + "}}/"})})
    assert emit(tronc, "pod")[0]["spec"]["containers"][0]["args"] == ["cp x /${" + name + "}/"]


def tron_file(keys="", schedule="daily"):
    return {"soa/app/tron-prod.yaml": f"j: {{schedule: {schedule}, actions: {{ok: {{command: x}}, run: {{{keys}}}}}}}\n"}


LOSSES = {
    "duplicate-key": tron_file("command: x, env: {A: a}, env: {B: b}"),
    "misnamed-file": tron_file("command: x") | {"soa/other/tron-prod.yml": ""},
    "selector-dropped": tron_file("command: x, node_selectors: {disk: []}"),
    "selector-overridden": tron_file("command: x, node_selectors: {instance_type: m6i.xlarge, node.kubernetes.io/instance-type: m7i.xlarge}"),
    "shadowed-secret": tron_file("command: x, secret_volumes: [{container_path: /s, secret_name: s}]")
    | {f"soa/{owner}/secrets/s.json": "{}" for owner in ("app", "_shared")},
    "kubernetes-expansion": tron_file("command: echo $$"),
    "schedule-surprise": tron_file("command: x", "daily 04:00 M W"),
    "no-pod": tron_file("command: x, executor: ssh"),
}


@pytest.mark.parametrize("rule", LOSSES)
def test_a_loss_is_an_error_unless_the_output_is_upstreams(tronc, rule):
    def verdict(*args):
        result = tronc("compile", "-d", "soa", "--image", "i:1", *args)
        return result.returncode, [line.split("[")[0] for line in result.stderr.splitlines() if f"[{rule}]:" in line]

    tronc.write(LOSSES[rule])
    assert verdict() == (0, ["warning"])
    assert verdict("--emit", "tronfig") == (0, [] if rule == "no-pod" else ["warning"])
    for own in (["--set", "profile=kubernetes"], ["--emit", "job"]):
        if rule == "shadowed-secret" and "--set" in own:
            continue  # That profile reads no directory of secrets.
        assert verdict(*own) == (1, ["error"])
        assert verdict(*own, "--warn", rule) == (0, ["warning"])
    tronc.write({"soa/.tronc.ini": f"[rules]\n{rule} = warning\n"})
    assert verdict("--emit", "job") == (0, ["warning"])
