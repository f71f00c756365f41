"""`tronc import` writes jobs that compile to the CronJobs that it was given."""

import json
import re

import pytest
import yaml

from cronjobs import IMAGE, SHAPES, cronjob, pod_spec, without_additions

AS_KUBECTL_PRINTS_IT = """\
apiVersion: v1
items:
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"CronJob"}
    creationTimestamp: "2026-03-01T10:00:00Z"
    generation: 3
    name: report
    namespace: ads
    resourceVersion: "81234"
    uid: 0b1c6f0e-52f4-4c0b-9a39-6d1f4f0a7e11
  spec:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        creationTimestamp: null
      spec:
        template:
          metadata:
            creationTimestamp: null
          spec:
            containers:
            - image: registry.example.com/app:1
              imagePullPolicy: IfNotPresent
              name: app
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: OnFailure
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
    schedule: 0 4 * * *
    successfulJobsHistoryLimit: 3
    suspend: false
  status:
    lastScheduleTime: "2026-03-02T04:00:00Z"
kind: List
metadata:
  resourceVersion: ""
"""


def run_import(tronc, *manifests, flags=()):
    return tronc("import", "-", *flags, stdin="\n---\n".join(map(json.dumps, manifests)))


def compiled(tronc, *flags):
    result = tronc("compile", "-o", "json", *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["items"]


def comparable(manifest, original):
    """Without tronc's additions, and with the server's defaults for the fields that tronc always writes."""
    manifest = without_additions(manifest, original)
    manifest["spec"] = {"concurrencyPolicy": "Allow", "suspend": False} | manifest["spec"]
    return manifest


def jobs_of(tronc, service):
    return yaml.safe_load((tronc.directory / service / "tron.yaml").read_text())


@pytest.mark.parametrize("shape", SHAPES)
def test_a_cronjob_comes_back_as_it_was(tronc, shape):
    original = cronjob(**SHAPES[shape])
    result = run_import(tronc, original)
    assert result.returncode == 0, result.stdout + result.stderr
    (manifest,) = compiled(tronc)
    assert comparable(manifest, original) == comparable(original, original)


def test_jobs_of_every_shape_share_a_file(tronc):
    originals = [cronjob(name, **fields) for name, fields in SHAPES.items()]
    result = run_import(tronc, *originals)
    assert result.returncode == 0, result.stdout + result.stderr
    for manifest, original in zip(compiled(tronc), originals, strict=True):
        assert comparable(manifest, original) == comparable(original, original)


def test_what_the_server_filled_in_is_dropped(tronc):
    assert tronc("import", "-", "-d", "listed", stdin=AS_KUBECTL_PRINTS_IT).returncode == 0
    assert run_import(tronc, cronjob(), flags=["-d", "typed"]).returncode == 0
    assert jobs_of(tronc, "listed/ads") == jobs_of(tronc, "typed/ads")


def test_fields_become_keys_where_there_are_some(tronc):
    container = {"command": ["report"], "envFrom": [{"secretRef": {"name": "db"}}]}
    spec = {"timeZone": "Asia/Tokyo", "suspend": True}
    run_import(tronc, cronjob(container=container, spec=spec, pod={"serviceAccountName": "reader"}))
    expected = {
        "schedule": "0 4 * * *",
        "image": IMAGE,
        "command": ["report"],
        "env_from": [{"secret": "db"}],
        "time_zone": "Asia/Tokyo",
        "enabled": False,
        "allow_overlap": True,
        "service_account_name": "reader",
        "container_name": "app",
    }
    job = jobs_of(tronc, "ads")["report"]
    assert {key: job.get(key) for key in expected} == expected


def test_what_the_jobs_share_is_written_once(tronc):
    run_import(tronc, *(cronjob(name, container={"args": [name]}) for name in "abc"))
    assert (tronc.directory / "ads/tron.yaml").read_text().count(IMAGE) == 1
    assert [pod_spec(each)["containers"][0]["image"] for each in compiled(tronc)] == [IMAGE] * 3


def test_each_namespace_is_a_service(tronc):
    result = run_import(tronc, cronjob(), cronjob(metadata={"namespace": "web"}))
    assert result.returncode == 0, result.stdout + result.stderr
    assert sorted(path.parent.name for path in tronc.directory.glob("*/tron*.yaml")) == ["ads", "web"]
    assert [each["metadata"]["namespace"] for each in compiled(tronc)] == ["ads", "web"]


def test_a_manifest_with_no_namespace_goes_where_the_flag_says(tronc):
    assert run_import(tronc, cronjob(metadata={})).returncode == 0
    (manifest,) = compiled(tronc, "--namespace", "staging")
    assert (manifest["metadata"]["name"], manifest["metadata"]["namespace"]) == ("report", "staging")


def test_other_kinds_are_counted_and_passed_over(tronc):
    others = [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} for name in "ab"]
    result = run_import(tronc, *others, cronjob())
    assert result.returncode == 0
    assert re.search(r"passed over 2 ", result.stdout, re.I), result.stdout
    assert [each["kind"] for each in compiled(tronc)] == ["CronJob"]


def test_a_job_that_would_differ_is_left_out_with_the_field(tronc):
    twice = [{"name": "A", "value": "1"}, {"name": "B", "value": "$(A)"}, {"name": "A", "value": "2"}]
    result = run_import(tronc, cronjob("odd", container={"env": twice}), cronjob())
    assert result.returncode == 1
    assert "left out ads/odd: spec.jobTemplate.spec.template.spec.containers[app].env would differ" in result.stderr
    assert [each["metadata"]["name"] for each in compiled(tronc)] == ["report"]


def test_a_variable_that_tronc_would_overwrite_is_not_lost_in_silence(tronc):
    result = run_import(tronc, cronjob(container={"env": [{"name": "TRON_ACTION", "value": "mine"}]}))
    assert result.returncode == 0
    assert "TRON_ACTION has no effect" in tronc("validate").stdout


def test_a_file_that_exists_is_not_overwritten(tronc):
    run_import(tronc, cronjob())
    before = (tronc.directory / "ads/tron.yaml").read_text()
    result = run_import(tronc, cronjob("second"), cronjob("third", metadata={"namespace": "web"}))
    assert result.returncode == 1
    assert "ads/tron.yaml" in result.stdout + result.stderr
    assert (tronc.directory / "ads/tron.yaml").read_text() == before
    assert [each["metadata"]["name"] for each in compiled(tronc)] == ["report", "third"]


def test_a_cluster_gets_a_file_of_its_own(tronc):
    assert run_import(tronc, cronjob(), flags=["--cluster", "east"]).returncode == 0
    assert [path.name for path in (tronc.directory / "ads").iterdir()] == ["tron-east.yaml"]


@pytest.mark.parametrize(
    "defaults", [{"env": {"A": "a"}}, {"retries": 2}, {"mem": "1Gi"}, {"time_zone": "Asia/Tokyo"}], ids=min
)
def test_the_trees_defaults_do_not_change_an_imported_job(tronc, defaults):
    system = {"profile": "kubernetes", "defaults": defaults}
    tronc.write(
        {".tronc.ini": "[defaults]\nsystem-config = system.yaml\nemit = auto\n", "system.yaml": yaml.safe_dump(system)}
    )
    original = cronjob()
    result = run_import(tronc, original)
    assert result.returncode == 0, result.stdout + result.stderr
    (manifest,) = compiled(tronc)
    assert comparable(manifest, original) == comparable(original, original)
