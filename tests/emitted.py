"""Compiles small jobs and whole trees, and finds the pods in what each target emits."""

import json
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).resolve().parents[1]
TREES = [REPOSITORY / "examples", *sorted(REPOSITORY.glob("tests/recorded/conformance/accepted/*"))]
SERVICE = {
    "description": "Writes reports",
    "external_link": "https://wiki.example.com/app",
    "docker_registry": "registry.example.com",
}
DEPLOYMENT = {"docker_image": "services-app:paasta-" + "a" * 40, "git_sha": "a" * 40}


def job(action=None, **settings):
    """A daily job with one action, `run`, unless the settings say otherwise."""
    actions = {"run": {"command": "true", **(action or {})}}
    return {"schedule": "daily 12:00", "deploy_group": "prod", "actions": actions, **settings}


def write_jobs(tronc, jobs):
    """Makes these the jobs of the service `app`, in the tree `soa`."""
    tronc.write(
        {
            "soa/app/service.yaml": yaml.safe_dump(SERVICE),
            "soa/app/deployments.json": json.dumps({"v2": {"deployments": {"prod": DEPLOYMENT}}}),
            "soa/app/tron-prod.yaml": yaml.safe_dump(jobs, sort_keys=False, width=10**6),
        }
    )


def emit(tronc, target, *args):
    result = tronc("compile", "-d", "soa", "--emit", target, "-o", "json", *args)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["items"]


def findings(tronc, target, *args):
    result = tronc("validate", "-d", "soa", "--emit", target, "--format", "json", *args)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["diagnostics"]


def emit_tree(tronc, tree, target, *args):
    """Whatever the target can express of a tree."""
    case = tree / "case.json"
    cluster = json.loads(case.read_text())["cluster"] if case.exists() else "prod"
    source = ["-d", tree / "soa", "--system-config", tree / "system", "-c", cluster]
    result = tronc("compile", *source, "--emit", target, "--keep-going", "-o", "json", *args)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["items"] if result.stdout else []


def pods_of(manifest):
    """The pods that an object stands for, each with `metadata` and `spec`."""
    spec = manifest["spec"]
    if manifest["kind"] == "CronWorkflow":
        return [step_pod(each) for each in spec["workflowSpec"]["templates"] if "container" in each]
    if manifest["kind"] == "CronJob":
        spec = spec["jobTemplate"]["spec"]
    return [manifest if manifest["kind"] == "Pod" else spec["template"]]


def step_pod(template):
    spec = template | json.loads(template["podSpecPatch"])
    for key in ("name", "metadata", "podSpecPatch", "retryStrategy", "activeDeadlineSeconds"):
        spec.pop(key, None)
    spec |= {"containers": [spec.pop("container")], "restartPolicy": "Never"}
    return {"metadata": template["metadata"], "spec": spec}


def action_id(pod):
    annotations = pod["metadata"]["annotations"]
    return ".".join(annotations[f"paasta.yelp.com/{key}"] for key in ("service", "instance"))


def pods_by_action(manifests):
    return {action_id(pod): pod for manifest in manifests for pod in pods_of(manifest)}
