"""Applying imported CronJobs over their originals leaves the same objects, which the controller goes on with."""

import json

import pytest

from cronjobs import SHAPES, cronjob, without_additions

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
NAMESPACE = "ads"


@pytest.fixture(scope="module", autouse=True)
def namespace(control_plane):
    manifest = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}
    control_plane.kubectl("apply", "-f", "-", stdin=json.dumps(manifest))


def stored(cluster):
    found = {each["metadata"]["name"]: each for each in cluster.items("cronjobs", "-n", NAMESPACE)}
    for each in found.values():
        del each["metadata"]["generation"], each["metadata"]["resourceVersion"], each["status"]
        del each["metadata"]["annotations"][LAST_APPLIED]
    return found


def apply_and_import(tronc, cluster, originals, source):
    """Returns the stored CronJobs, as they were before the compiled ones were applied."""
    tronc.write({"originals.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": originals})})
    cluster.kubectl("apply", "-f", tronc.directory / "originals.json")
    before = stored(cluster)
    result = tronc.shell(f"{source} | tronc import - -d jobs && tronc compile -d jobs | kubectl apply -f -")
    assert result.returncode == 0, result.stdout + result.stderr
    return before


@pytest.mark.parametrize("source", ["cat originals.json", "kubectl get cronjobs -A -o yaml"])
def test_each_cronjob_keeps_its_uid_and_spec(tronc, cluster, source):
    before = apply_and_import(tronc, cluster, [cronjob(name, **fields) for name, fields in SHAPES.items()], source)
    after = stored(cluster)
    assert set(after) == set(SHAPES)
    for name, original in before.items():
        assert after[name] != original, "tronc's labels show that it was applied"
        assert after[name]["metadata"]["uid"] == original["metadata"]["uid"]
        assert without_additions(after[name], original) == without_additions(original, original)


def test_the_controller_goes_on_making_jobs(tronc, cluster, controllers):
    original = cronjob(**SHAPES["script"], spec={"schedule": "0 0 1 1 *"})
    before = apply_and_import(tronc, cluster, [original], "cat originals.json")

    # With a run on record that is more than a year past, one is due at once.
    patch = json.dumps({"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}})
    cluster.kubectl("patch", "cronjob", "report", "-n", NAMESPACE, "--subresource=status", "--type=merge", "-p", patch)
    job, *_ = cluster.wait_for(lambda: cluster.items("jobs", "-n", NAMESPACE), "a Job")

    assert [owner["uid"] for owner in job["metadata"]["ownerReferences"]] == [before["report"]["metadata"]["uid"]]
    template = job["spec"]["template"]
    assert template["metadata"]["labels"]["app.kubernetes.io/name"] == NAMESPACE
    (container,) = template["spec"]["containers"]
    assert {key: container[key] for key in ("command", "args")} == SHAPES["script"]["container"]
