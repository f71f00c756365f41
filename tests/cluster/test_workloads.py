"""The API server accepts tronc's Jobs and CronJobs, and the controllers run them."""

import json
from datetime import datetime

import pytest

from emitted import TREES, action_id, emit, emit_tree, findings, job, write_jobs


@pytest.mark.parametrize("target, kind", [("job", "Job"), ("cronjob", "CronJob")])
def test_every_object_passes_a_strict_dry_run(tronc, cluster, target, kind):
    items = [one for tree in TREES for one in emit_tree(tronc, tree, target, "--service-accounts")]
    assert {each["kind"] for each in items} == {kind, "ServiceAccount", "Role", "RoleBinding"}
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    for name in {each["metadata"]["namespace"] for each in items}:
        cluster.kubectl("apply", "-f-", stdin=json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}))
    # Another test may have made the accounts already.
    output = cluster.kubectl("apply", "--dry-run=server", "--validate=strict", "-f-", stdin=text)
    assert len(output.splitlines()) == len(items)


@pytest.mark.parametrize("action", ["billing.invoices.send", "recommender.train_ranker.train"])
def test_the_pod_of_a_job_is_bound_to_a_predicted_node(tronc, cluster, controllers, action):
    examples = TREES[0]
    (manifest,) = emit_tree(tronc, examples, "job", action)
    cluster.create(manifest)
    (pod,) = cluster.scheduled_pods(1)

    nodes = ["--state", examples / "nodes.yaml"]
    result = tronc("explain", "-d", examples / "soa", *nodes, "--format", "json", action)
    (prediction,) = json.loads(result.stdout)["actions"]
    assert action_id(pod) == action
    assert pod["spec"]["nodeName"] in prediction["nodes"]


def test_a_cronjob_fires_and_tells_its_pod_the_scheduled_minute(tronc, cluster, controllers):
    write_jobs(tronc, {"r" * 60: job(schedule="cron * * * * *", time_zone="Asia/Kolkata")})
    (manifest,) = emit(tronc, "cronjob")
    name = manifest["metadata"]["name"]
    cluster.create(manifest)
    # With a run long past on record, one is due at once, and the test need not wait a minute.
    patch = json.dumps({"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}})
    cluster.kubectl("patch", "cronjob", name, "--subresource=status", "--type=merge", "-p", patch)
    (pod,) = cluster.wait_for(lambda: cluster.items("pods"), "the CronJob to fire", timeout=90)

    (run,) = cluster.items("jobs")
    scheduled = run["metadata"]["annotations"]["batch.kubernetes.io/cronjob-scheduled-timestamp"]
    minute = int(datetime.fromisoformat(scheduled).timestamp()) // 60
    label = "batch.kubernetes.io/job-name"
    assert pod["metadata"]["labels"][label] == f"{name}-{minute}"
    (container,) = pod["spec"]["containers"]
    (variable,) = [each for each in container["env"] if each["name"] == "TRONC_JOB"]
    assert variable["valueFrom"]["fieldRef"]["fieldPath"] == f"metadata.labels['{label}']"


@pytest.mark.parametrize("size, refused", [(85_000, False), (87_500, True)])
def test_the_size_warning_agrees_with_kubectl_apply(tronc, cluster, size, refused):
    write_jobs(tronc, {"report": job({"env": {name: "x" * size for name in "ABC"}})})
    assert ("large-object" in [each["rule"] for each in findings(tronc, "cronjob")]) == refused
    (manifest,) = emit(tronc, "cronjob")
    command = ["kubectl", f"--kubeconfig={cluster.kubeconfig}", "apply", "--dry-run=server", "-f-"]
    result = tronc.run(command, stdin=json.dumps(manifest))
    assert (result.returncode, "annotations: Too long" in result.stderr) == (refused, refused)
