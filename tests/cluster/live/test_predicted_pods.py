"""The pod that Argo's controller creates is the one that tronc judges."""

import json
import re
from decimal import Decimal

from emitted import REPOSITORY
from live.runs import ended
from plain import POOLS, write_plain

FIELDS = """
affinity dnsPolicy nodeSelector priorityClassName runtimeClassName schedulerName securityContext
serviceAccountName tolerations topologySpreadConstraints
""".split()
ADDED_VOLUMES = ("kube-api-access-", "tmp-dir-argo", "var-run-argo")
UNITS = {"": 1, "m": Decimal("0.001")}
UNITS |= {unit: 1000**n for n, unit in enumerate("kMGT", 1)}
UNITS |= {f"{unit}i": 1024**n for n, unit in enumerate("KMGT", 1)}
# Many golden cases are about errors, and have no job that compiles. These must have one.
WITH_PODS = {"advice", "departures", "hardware", "examples", "plain"}


def trees(live):
    """Writes each tree, and yields its name and its options."""
    for case in sorted(REPOSITORY.glob("tests/golden/*.txtar")):
        _description, *parts = re.split(r"^-- (.+) --\n", case.read_text(), flags=re.MULTILINE)
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        live.write({f"{case.stem}/{name}": text for name, text in files.items()})
        options = ["-d", case.stem]
        for name in sorted({"system.json", "system.yaml"} & set(files)):
            options += ["--system-config", f"{case.stem}/{name}"]
        yield case.stem, options
    yield "examples", ["-d", REPOSITORY / "examples/soa"]
    write_plain(live, node_pools=POOLS)
    yield "plain", ["-d", "soa"]


def output(live, key, *args):
    """What tronc can say of a tree that may have errors, or no jobs."""
    text = live.run("sh", "-c", '"$@" || test $? -le 2', "sh", live.binary, *args)
    return json.loads(text)[key] if text else []


def action_id(*levels):
    """From the annotations of either profile, in a pod's metadata or in a workflow's and a step's."""
    found = {key.split("/")[-1]: value for each in levels for key, value in each.get("annotations", {}).items()}
    return f"{found['service']}.{found['instance']}"


def hold_every_action(workflow, name):
    """Has the controller create the pods of all actions at once, for no scheduler to bind."""
    spec = workflow["spec"]
    steps = [each for each in spec["templates"] if "container" in each]
    tasks = [{"name": each["name"], "template": each["name"]} for each in steps]
    patch = json.loads(spec.get("podSpecPatch", "{}")) | {"schedulingGates": [{"name": "example.com/hold"}]}
    templates = [{"name": "at-once", "dag": {"tasks": tasks, "failFast": False}}, *steps]
    spec |= {"entrypoint": "at-once", "templates": templates, "podSpecPatch": json.dumps(patch)}
    for key in ("onExit", "synchronization"):
        spec.pop(key, None)
    workflow["metadata"]["name"] = name
    spec.setdefault("podMetadata", {}).setdefault("labels", {})["tree"] = name.rsplit("-", 1)[0]
    return [action_id(spec["podMetadata"], step["metadata"]) for step in steps]


def amounts(quantities):
    parts = {name: re.fullmatch(r"([\d.]+)(\D*)", text) for name, text in quantities.items()}
    return {name: Decimal(part[1]) * UNITS[part[2]] for name, part in parts.items()}


def sizes(name, init, limits=None, requests=None):
    limits = amounts(limits or {})
    return {"name": name, "init": init, "limits": limits, "requests": limits | amounts(requests or {})}


def containers(pod):
    kinds = [("initContainers", True), ("containers", False)]
    return [sizes(each["name"], init, **each["resources"]) for key, init in kinds for each in pod["spec"].get(key, [])]


def the_rest(pod):
    def own(items):
        return sorted((each for each in items or [] if not each["name"].startswith(ADDED_VOLUMES)), key=lambda each: each["name"])

    spec = pod["spec"]
    (main,) = [each for each in spec["containers"] if each["name"] == "main"]
    found = {key: spec.get(key) for key in FIELDS} | {"volumes": own(spec.get("volumes"))}
    return found | {"image": main["image"], "mounts": own(main.get("volumeMounts")), "rights": main.get("securityContext")}


def test_every_golden_case_gets_the_predicted_pods(live):
    live.cluster.api("POST", "/apis/node.k8s.io/v1/runtimeclasses", {"metadata": {"name": "nvidia"}, "handler": "nvidia"})
    expected = {}
    for tree, options in trees(live):
        tree_label = tree.replace("_", "-")
        compiling = ["compile", *options, "--keep-going", "-o", "json", "--image", "example.com/app:1", "--namespace", live.namespace]
        workflows = output(live, "items", *compiling, "--emit", "workflow")
        if not workflows:
            continue
        pods = {action_id(pod["metadata"]): pod for pod in output(live, "items", *compiling, "--emit", "pod")}
        explained = {each["id"]: each for each in output(live, "actions", "explain", *options, "--emit", "workflow", "--format", "json", "*")}
        for account in {pod["spec"].get("serviceAccountName", "default") for pod in pods.values()}:
            if account not in [each["metadata"]["name"] for each in live.items("serviceaccounts")]:
                live.create("serviceaccounts", {"metadata": {"name": account}})
        for number, workflow in enumerate(workflows):
            for action in hold_every_action(workflow, f"{tree_label}-{number}"):
                with_defaults = live.create("pods", pods[action], dry_run=True)
                predicted = [sizes(**each) for each in explained[action]["containers"]]
                expected[tree_label, action] = predicted, the_rest(with_defaults)
            live.create("workflows", workflow)
    assert {tree for tree, _action in expected} >= WITH_PODS

    live.wait_for(lambda: len(live.items("pods")) >= len(expected), f"{len(expected)} pods")
    found = {(pod["metadata"]["labels"]["tree"], action_id(pod["metadata"])): pod for pod in live.items("pods")}
    assert found.keys() == expected.keys()
    for key, pod in found.items():
        assert (containers(pod), the_rest(pod)) == expected[key], key


def test_a_quota_a_limit_range_and_pod_security_agree_with_tronc(live):
    shared = {"runAsNonRoot": True, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}}
    own = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    patch = {"spec": {"securityContext": shared, "containers": [{"name": "main", "securityContext": own}]}}
    action = {"command": "true", "cpus": 4, "mem": 1024, "pod": patch}
    write_plain(live, {"fits": action | {"trigger_downstreams": True}, "over": action | {"cpus": 4.001}}, namespace=live.namespace)
    live.kubectl("label", "namespace", live.namespace, "pod-security.kubernetes.io/enforce=restricted")
    # Exactly the action and Argo's `wait`.
    hard = {"limits.cpu": "4100m", "limits.memory": "1280Mi", "requests.cpu": "4100m", "requests.memory": "1280Mi"}
    live.create("resourcequotas", {"metadata": {"name": "quota"}, "spec": {"hard": hard}})
    limits = [{"type": "Container", "min": {"cpu": "100m"}}, {"type": "Pod", "max": {"memory": "1280Mi"}}]
    live.create("limitranges", {"metadata": {"name": "limits"}, "spec": {"limits": limits}})
    live.wait_for(lambda: live.items("resourcequotas")[0].get("status"), "the quota's status")
    live.shell(f"kubectl get namespace/{live.namespace} resourcequota/quota limitrange/limits -o json >state.json")

    refusal = live.shell("! tronc compile -d soa app.over --emit workflow --state state.json 2>&1")
    assert "quota" in refusal.lower()
    (over,) = live.compile("workflow", "app.over")
    live.apply([over])
    live.wait_for(lambda: "exceeded quota" in str(live.items("workflows")[0].get("status")), "the quota to refuse the pod")

    manifests = live.compile("workflow", "app.fits", "--service-accounts", "--state", "state.json", "--strict")
    live.apply(manifests)
    (name,) = [each["metadata"]["name"] for each in manifests if each["kind"] == "Workflow"]
    assert ended(live, name) == "Succeeded"
    assert len(live.items("pods")) == 2
