"""Compiles small jobs and whole trees, and finds the pods in what each target emits."""

import json
import re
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
TEMPLATE_FIELDS = (
    "serviceAccountName schedulerName nodeSelector affinity tolerations initContainers"
    " securityContext"
).split()


def job(action=None, **settings):
    """A daily job with one action, `run`, unless the settings say otherwise."""
    actions = {"run": {"command": "true", **(action or {})}}
    return {"schedule": "daily 12:00", "deploy_group": "prod", "actions": actions, **settings}


def wide_job(count):
    """A job of that many actions, which differ a little."""
    actions = {f"a{n}": {"command": f"load {n} {{shortdate}}"} for n in range(count)}
    actions["a0"] |= {"env": {"FIRST": "1"}, "mem": 99, "node_selectors": {"disk": "ssd"}}
    return job(actions=actions)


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


def workloads(manifests):
    """The objects that stand for a job or an action, without what comes with them."""
    kinds = ("Pod", "Job", "CronJob", "Workflow", "CronWorkflow")
    return [each for each in manifests if each["kind"] in kinds and each["metadata"]["name"] != "tronc-clear-events"]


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
        workflow = spec["workflowSpec"]
        return [step_pod(workflow, each) for each in workflow["templates"] if "container" in each]
    if manifest["kind"] == "CronJob":
        spec = spec["jobTemplate"]["spec"]
    return [manifest if manifest["kind"] == "Pod" else spec["template"]]


def step_pod(workflow, template):
    """Joins the workflow's and the template's fields as Argo's controller does."""

    def by_name(*lists):
        return {item["name"]: item for items in lists for item in items}

    defaults = workflow.get("templateDefaults", {}).get("container", {})
    own = template["container"]
    env = by_name(own.get("env", []), defaults.get("env", []))
    container = defaults | own | {"env": list(env.values())}
    spec = {"containers": [container, *template.get("sidecars", [])], "restartPolicy": "Never"}
    for level in (workflow, template):
        spec |= {key: level[key] for key in TEMPLATE_FIELDS if key in level}
    volumes = by_name(workflow.get("volumes", []), template.get("volumes", []))
    if mounted := by_name(container.get("volumeMounts", [])):
        spec["volumes"] = [volumes[name] for name in mounted]
    for level in (workflow, template):
        patch = json.loads(level.get("podSpecPatch", "{}"))
        # The patch's containers are Argo's own.
        spec |= {key: value for key, value in patch.items() if key not in ("initContainers", "containers")}
    metadata = {
        key: workflow.get("podMetadata", {}).get(key, {}) | template["metadata"].get(key, {})
        for key in ("labels", "annotations")
    }
    return {"metadata": metadata, "spec": spec}


def action_id(pod):
    annotations = pod["metadata"]["annotations"]
    return ".".join(annotations[f"paasta.yelp.com/{key}"] for key in ("service", "instance"))


def pods_by_action(manifests):
    return {action_id(pod): pod for manifest in workloads(manifests) for pod in pods_of(manifest)}


def expand(text, variables):
    """Kubernetes' expansion: `$$` is `$`, and a reference to an unknown name stays as it is."""
    pattern = r"\$\$|\$\(([^)]*)\)"
    return re.sub(pattern, lambda m: "$" if m[0] == "$$" else variables.get(m[1], m[0]), text)


def process_of(pod, **from_controller):
    """The words and the variables with which the kubelet would start the pod's one container."""
    (container,) = pod["spec"]["containers"]
    variables = dict(from_controller)
    for each in container["env"]:
        if "value" in each:
            variables[each["name"]] = expand(each["value"], variables)
    return [expand(word, variables) for word in container["command"] + container["args"]], variables
