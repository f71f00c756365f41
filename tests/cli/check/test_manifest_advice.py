"""What `check` reads, and the advice that manifests share with tron files."""

import json

import pytest

from emitted import emit, job, write_jobs

NAMESPACE = '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}'


def check(tronc, text, name="a.yaml"):
    tronc.write({name: text})
    return json.loads(tronc("check", name, "--format", "json").stdout)


def advice(tronc, limits=None, **spec):
    container = {"name": "c", "image": "i", "resources": {"limits": limits}}
    template = {"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [container]}}}}
    spec = {"schedule": "@hourly", "jobTemplate": template, **spec}
    cron_job = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "a"}, "spec": spec}
    found = check(tronc, json.dumps(cron_job))["diagnostics"]
    assert all(one["severity"] == "warning" for one in found)
    return [one["rule"] for one in found]


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
@pytest.mark.parametrize("between", ["", "\n", "\n---\n", " # one\n---\n"])
def test_json_documents_may_follow_each_other(tronc, name, between):
    result = check(tronc, NAMESPACE + between + NAMESPACE, name)
    assert [one["valid"] for one in result["objects"]] == [True, True]


def test_a_fault_in_a_later_json_document_is_told_at_its_line(tronc):
    tronc.write({"a.json": f'{NAMESPACE}\n{NAMESPACE}\n{{"a" 1}}\n'})
    assert "a.json:3:6" in tronc("check", "a.json").stdout


@pytest.mark.parametrize(
    "name, text, passes",
    [
        ("kustomization.yaml", "resources: [a.yaml]", True),
        ("a.yaml", "resources: [a.yaml]", False),
        ("a.yaml", "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component}", True),
        ("kustomization.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}", False),
    ],
)
def test_only_the_files_of_kustomize_need_no_metadata(tronc, name, text, passes):
    assert (check(tronc, text, name)["diagnostics"] == []) == passes


@pytest.mark.parametrize(
    "fields, rules",
    [
        ({"schedule": "* 4 * * *"}, ["schedule-surprise"]),
        ({"schedule": "* */2 * * *"}, ["schedule-surprise"]),
        ({"schedule": "0-59 4 * * *"}, []),
        ({"schedule": "* 9-17 * * *"}, []),
        ({"schedule": "0 4 */2 * mon"}, ["schedule-surprise"]),
        ({"schedule": "0 4 ? * mon"}, []),
        ({"schedule": "0 4 30 2 *"}, ["never-runs"]),
        ({"schedule": "0 4 30 2 *", "suspend": True}, []),
        ({"schedule": "30 2 * * *", "timeZone": "America/New_York"}, ["clock-change"]),
        ({"schedule": "30 2 * * *"}, []),
        ({"limits": {"memory": "256m"}}, ["millibytes"]),
        ({"limits": {"memory": "1288490188800m", "cpu": "256m"}}, []),
        ({"limits": {"nvidia.com/gpus": 1}}, ["unknown-device"]),
        ({"limits": {"nvidia.com/gpu.shared": 1}}, []),
    ],
)
def test_advice(tronc, fields, rules):
    assert advice(tronc, **fields) == rules


def test_every_minute_on_purpose_stays_clean_as_a_cronjob(tronc):
    write_jobs(tronc, {"poll": job(schedule="cron 0-59 4 * * *", time_zone="UTC")})
    (manifest,) = emit(tronc, "cronjob")
    assert check(tronc, json.dumps(manifest))["diagnostics"] == []
