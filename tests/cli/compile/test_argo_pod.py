"""A step's pod has Argo's own containers, which need rights and must pass admission too."""

import json

import pytest

from emitted import emit, workloads
from plain import write_plain

RBAC = "rbac.authorization.k8s.io"
ROLE = "arn:aws:iam::123456789012:role/reports"
RESULTS = {"apiGroups": ["argoproj.io"], "resources": ["workflowtaskresults"], "verbs": ["create", "patch"]}


def write(tronc, action=None, **system):
    write_plain(tronc, {"report": {"command": "true", **(action or {})}}, namespace="batch", **system)


def patched(**spec):
    return {"pod": {"spec": spec}}


def thing(kind, name, **fields):
    version = f"{RBAC}/v1" if "Role" in kind else "v1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "batch"}, **fields}


def namespace(**labels):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "batch", "labels": labels}}


def judge(tronc, target, state, *args):
    tronc.write({"state.json": json.dumps({"kind": "List", "items": state})})
    return tronc("compile", "-d", "soa", "--emit", target, "--state", "state.json", "--strict", *args)


def grants(manifests):
    """Each role's accounts."""
    found = {each["metadata"]["name"]: [] for each in manifests if each["kind"] == "Role"}
    for each in manifests:
        if each["kind"] == "RoleBinding":
            (account,) = each["subjects"]
            assert account["namespace"] == each["metadata"]["namespace"] == "batch"
            found[each["roleRef"]["name"]].append(account["name"])
    return {role: sorted(accounts) for role, accounts in found.items()}


@pytest.mark.parametrize(
    "target, flags, granted",
    [("argo", [], True), ("argo", ["--service-accounts"], True), ("workflow", [], False), ("workflow", ["--service-accounts"], True)],
)
def test_every_account_of_a_step_may_report_its_result(tronc, target, flags, granted):
    actions = {"a": {}, "b": {}, "c": {"service_account_name": "mine"}, "d": {"trigger_downstreams": True}}
    write_plain(tronc, {name: {"command": "true"} | keys for name, keys in actions.items()}, namespace="batch")
    manifests = emit(tronc, target, *flags)
    expected = {"tronc-executor": ["default", "mine", "tronc-state"], "tronc-state": ["tronc-state"]}
    assert grants(manifests) == (expected if granted else {})
    rules = [each["rules"] for each in manifests if each["kind"] == "Role" and each["metadata"]["name"] == "tronc-executor"]
    assert rules == [[RESULTS]] * granted


def test_the_account_of_an_iam_role_is_bound_and_a_cronjobs_is_not(tronc):
    write(tronc, {"iam_role": ROLE})
    manifests = emit(tronc, "argo", "--service-accounts")
    (account,) = [each["metadata"]["name"] for each in manifests if each["kind"] == "ServiceAccount"]
    assert grants(manifests) == {"tronc-executor": [account]}
    assert grants(emit(tronc, "auto", "--service-accounts")) == {}


@pytest.mark.parametrize(
    "account, verbs, allowed", [("default", ["create", "patch"], True), ("default", ["*"], True), ("default", ["create"], False), ("other", ["*"], False)]
)
def test_a_workflow_needs_the_rights_in_the_snapshot_or_in_its_own_output(tronc, account, verbs, allowed):
    write(tronc)
    subjects = [{"kind": "ServiceAccount", "name": account, "namespace": "batch"}]
    binding = thing("RoleBinding", "b", subjects=subjects, roleRef={"apiGroup": RBAC, "kind": "Role", "name": "r"})
    state = [namespace(), thing("Role", "r", rules=[RESULTS | {"verbs": verbs}]), binding]
    result = judge(tronc, "workflow", state)
    assert (result.returncode == 0, "may not write workflowtaskresults" in result.stderr) == (allowed, not allowed)
    for args in (["workflow", state, "--service-accounts"], ["argo", state], ["job", state]):
        result = judge(tronc, *args)
        assert (result.returncode, result.stderr) == (0, "")


def executor_containers(tronc):
    (manifest,) = workloads(emit(tronc, "argo"))
    workflow = manifest["spec"]["workflowSpec"]
    patches = [json.loads(each.get("podSpecPatch", "{}")) for each in (workflow, *workflow["templates"])]
    return {each["name"]: each for patch in patches for key in ("initContainers", "containers") for each in patch.get(key, [])}


@pytest.mark.parametrize(
    "system, limits",
    [
        ({}, {"cpu": "100m", "memory": "256Mi"}),
        ({"argo_executor_limits": {"cpu": "250m", "memory": "1Gi"}}, {"cpu": "250m", "memory": "1Gi"}),
        ({"argo_executor_limits": {"memory": "64Mi"}}, {"cpu": "100m", "memory": "64Mi"}),
    ],
)
def test_the_executor_has_the_limits_that_explain_lists(tronc, system, limits):
    write(tronc, {"disk": 100}, **system)
    expected = {name: {"limits": each, "requests": each} for name, each in [("init", limits), ("wait", limits | {"ephemeral-storage": "256Mi"})]}
    assert {name: each["resources"] for name, each in executor_containers(tronc).items()} == expected
    (action,) = json.loads(tronc("explain", "-d", "soa", "app.report", "--emit", "argo", "--format", "json").stdout)["actions"]
    assert {each["name"]: {key: each[key] for key in ("limits", "requests")} for each in action["containers"][:2]} == expected


@pytest.mark.parametrize("limits", [{"cpu": "plenty"}, {"memory": "-1Gi"}, {"memroy": "1Gi"}, "1Gi"], ids=str)
def test_bad_limits_for_the_executor_are_reported(tronc, limits):
    write(tronc, argo_executor_limits=limits)
    result = tronc("compile", "-d", "soa", "--emit", "argo", "--strict")
    assert result.returncode != 0 and "system.yaml:" in result.stderr


def quota(cpu):
    return thing("ResourceQuota", "q", spec={"hard": {"limits.cpu": cpu}})


def pod_maximum(cpu):
    defaults = {"type": "Container", "default": {"cpu": "1"}, "defaultRequest": {"cpu": "1"}}
    return thing("LimitRange", "l", spec={"limits": [defaults, {"type": "Pod", "max": {"cpu": cpu}}]})


def container_minimum(cpu):
    return thing("LimitRange", "l", spec={"limits": [{"type": "Container", "min": {"cpu": cpu}}]})


@pytest.mark.parametrize(
    "bound, tight, enough, word",
    [(quota, "4", "4100m", "quota"), (pod_maximum, "4", "4100m", "LimitRange"), (container_minimum, "101m", "100m", "LimitRange")],
)
def test_admission_counts_the_executor(tronc, bound, tight, enough, word):
    write(tronc, {"cpus": 4})
    result = judge(tronc, "argo", [namespace(), bound(tight)])
    assert result.returncode == 1 and word.lower() in result.stderr.lower()
    for target, cpu in [("cronjob", tight), ("auto", tight), ("argo", enough)]:
        result = judge(tronc, target, [namespace(), bound(cpu)])
        assert (result.returncode, result.stderr) == (0, "")


def test_the_executor_is_as_restricted_as_the_action(tronc):
    shared = {"runAsNonRoot": True, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}}
    own = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    state = [namespace(**{"pod-security.kubernetes.io/enforce": "restricted"})]
    write(tronc, patched(securityContext=shared, containers=[{"name": "main", "securityContext": own}]))
    assert {name: each["securityContext"] for name, each in executor_containers(tronc).items()} == dict.fromkeys(["init", "wait"], shared | own)
    assert judge(tronc, "argo", state).returncode == 0
    write(tronc)
    assert "securityContext" not in str(executor_containers(tronc))
    result = judge(tronc, "argo", state)
    assert result.returncode == 1 and "restricted" in result.stderr


SIDECAR = {"image": "r.example.com/proxy:1", "command": ["proxy"]}


@pytest.mark.parametrize(
    "spec, message",
    [
        ({"initContainers": [{"name": "init"} | SIDECAR]}, 'Argo has its own "init"'),
        ({"containers": [{"name": "wait"} | SIDECAR]}, 'Argo has its own "wait"'),
        ({"volumes": [{"name": "var-run-argo", "emptyDir": {}}]}, 'Argo has its own "var-run-argo"'),
        ({"automountServiceAccountToken": False}, "cannot express automountServiceAccountToken"),
    ],
)
def test_a_patch_that_would_break_the_executor_is_refused(tronc, spec, message):
    write(tronc, patched(**spec))
    result = tronc("compile", "-d", "soa", "--emit", "argo")
    assert (result.returncode, result.stdout, result.stderr.count("error[")) == (1, "", 1) and message in result.stderr
    assert [each["kind"] for each in emit(tronc, "auto")] == ["CronJob"]


@pytest.mark.parametrize("keys", [{"readOnly": True, "recursiveReadOnly": "Enabled"}, {"subPathExpr": "$(TRON_ACTION)"}])
def test_a_mount_that_wait_cannot_have_is_taken_from_it(tronc, keys):
    mounts = [{"name": "d", "mountPath": "/data/"} | keys, {"name": "d", "mountPath": "/plain"}]
    write(tronc, patched(volumes=[{"name": "d", "emptyDir": {}}], containers=[{"name": "main", "volumeMounts": mounts}]))
    assert executor_containers(tronc)["wait"]["volumeMounts"] == [{"mountPath": "/mainctrfs/data", "$patch": "delete"}]


def test_a_block_device_stays_with_its_step(tronc):
    volume = {"name": "raw", "persistentVolumeClaim": {"claimName": "c"}}
    main = {"name": "main", "volumeDevices": [{"name": "raw", "devicePath": "/dev/x"}]}
    action = {"command": "true"} | patched(volumes=[volume], containers=[main])
    config = {"schedule": "daily 04:00", "image": "r.example.com/a:1", "actions": {"a": action, "b": action}}
    write(tronc)
    tronc.write({"soa/app/tron-prod.yaml": json.dumps({"report": config})})
    _, *steps = emit(tronc, "workflow")[0]["spec"]["templates"]
    assert [step["volumes"] for step in steps] == [[volume]] * 2


@pytest.mark.parametrize("sidecar, secrets", [({"image": SIDECAR["image"]}, [{"name": "registry"}]), (SIDECAR, None)])
def test_argo_can_look_up_the_entry_point_of_a_private_sidecar(tronc, sidecar, secrets):
    write(tronc, patched(imagePullSecrets=[{"name": "registry"}], containers=[{"name": "proxy"} | sidecar]))
    assert emit(tronc, "workflow")[0]["spec"].get("imagePullSecrets") == secrets
