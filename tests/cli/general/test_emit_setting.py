"""Every command judges the pod that will be launched: by `--emit`, `emit`, or MASTER.yaml."""

import json

import pytest

from fleet import action, job, write_services

POOLS = {
    "batch": {"instance_types": ["m6i.4xlarge"]},
    "tainted": {"instance_types": ["m6i.4xlarge"], "taints": ["team=ads:NoSchedule"]},
    "gpu": {"instance_types": ["g5.4xlarge"], "accelerator": "nvidia"},
}
SYSTEM = {"enable_tron_tsc": False, "docker_registry": "r.example.com", "volumes": [], "node_pools": POOLS}
DEPLOYMENT = {"docker_image": "services-a:paasta-" + "a" * 40, "git_sha": "a" * 40}


def write_tree(tronc, emit=None, k8s=True, **keys):
    """`k8s` is `k8s_options.enabled`, or None for a MASTER.yaml without those options."""
    master = {"nodes": [{"name": "paasta", "hostname": "localhost"}]}
    if k8s is not None:
        master["k8s_options"] = {"enabled": k8s, "kubeconfig_path": "k.conf"}
    write_services(tronc, a={"j": job("0 4 * * *", {"run": action(**keys)}, deploy_group="prod")})
    tronc.write({
        ".tronc.ini": "[defaults]\nsystem-config = system.json\n" + (f"emit = {emit}\n" if emit else ""),
        "system.json": json.dumps(SYSTEM),
        "tron/prod/MASTER.yaml": json.dumps(master),
        "a/deployments.json": json.dumps({"v2": {"deployments": {"prod": DEPLOYMENT}}}),
    })


def report(tronc, *args):
    return json.loads(tronc(*args, "--format", "json").stdout)


def errors(tronc, *args):
    return [one for one in report(tronc, *args)["diagnostics"] if one["severity"] == "error"]


LAUNCHERS = {
    "MASTER.yaml enables k8s_options": ({}, [], False),
    "MASTER.yaml disables k8s_options": ({"k8s": False}, [], True),
    "MASTER.yaml has no k8s_options": ({"k8s": None}, [], True),
    "the setting beats MASTER.yaml": ({"emit": "pod"}, [], True),
    "the setting names Tron": ({"emit": "tronfig", "k8s": None}, [], False),
    "the flag beats MASTER.yaml": ({}, ["--emit", "cronjob"], True),
    "the flag beats the setting": ({"emit": "tronfig"}, ["--emit", "pod"], True),
    "the flag names Tron": ({"emit": "pod"}, ["--emit", "tronfig"], False),
}
each_launcher = pytest.mark.parametrize("tree, flags, tolerates", LAUNCHERS.values(), ids=LAUNCHERS)


@each_launcher
@pytest.mark.parametrize("command", ["validate", "schedule"])
def test_a_tainted_pool_is_unschedulable_under_tron(tronc, command, tree, flags, tolerates):
    write_tree(tronc, **tree, pool="tainted")
    rules = [one["rule"] for one in errors(tronc, command, *flags)]
    assert rules == [] if tolerates else "unschedulable" in rules


@each_launcher
def test_explain_judges_the_same_pod(tronc, tree, flags, tolerates):
    write_tree(tronc, **tree, pool="tainted")
    (explained,) = report(tronc, "explain", "a", *flags)["actions"]
    assert explained["verdict"] == ("possible" if tolerates else "impossible")


@each_launcher
def test_a_move_to_a_tainted_pool_is_blocked_under_tron(tronc, tree, flags, tolerates):
    write_tree(tronc, **tree, pool="batch")
    move = ["diff", "--move-pool", "batch=tainted", *flags]
    (moved,) = report(tronc, *move)["actions"]
    assert moved["readiness"] == ("ready" if tolerates else "blocked")
    assert ("pool: tainted" in tronc(*move, "--format", "patch").stdout) == tolerates


def test_tron_can_use_a_pool_without_taints(tronc):
    write_tree(tronc, pool="batch")
    result = report(tronc, "validate")
    assert (result["diagnostics"], result["summary"]["possible"]) == ([], 1)


def test_the_help_for_a_taint_names_the_setting(tronc):
    write_tree(tronc, pool="tainted")
    (fault,) = errors(tronc, "validate")
    assert any("emit" in line and ".tronc.ini" in line for line in fault["help"]), fault["help"]


def test_a_device_that_tron_cannot_ask_for_is_an_error(tronc):
    write_tree(tronc, pool="gpu", gpus=1)
    (fault,) = [one for one in errors(tronc, "validate") if one["key_path"].endswith(".gpus")]
    assert any("emit" in line and ".tronc.ini" in line for line in fault["help"]), fault["help"]
    write_tree(tronc, emit="pod", pool="gpu", gpus=1)
    assert errors(tronc, "validate") == []


@pytest.mark.parametrize(
    "emit, flags, kind",
    [(None, [], "Pod"), ("cronjob", [], "CronJob"), ("argo", [], "CronWorkflow"), ("cronjob", ["--emit", "job"], "Job")],
)
def test_the_setting_is_the_default_of_compile(tronc, emit, flags, kind):
    write_tree(tronc, emit, pool="batch")
    rights = ["Role", "RoleBinding"] if kind == "CronWorkflow" else []
    assert [one["kind"] for one in json.loads(tronc("compile", "-o", "json", *flags).stdout)["items"]] == [kind, *rights]


@pytest.mark.parametrize("emit, flags", [(None, []), ("tronfig", ["--emit", "pod"])])
def test_compile_judges_the_pods_that_it_writes(tronc, emit, flags):
    write_tree(tronc, emit, pool="tainted")
    result = tronc("compile", "-o", "json", *flags)
    assert result.returncode == 0, result.stderr
    (pod,) = json.loads(result.stdout)["items"]
    assert "team" in [one["key"] for one in pod["spec"]["tolerations"]]


def test_compile_judges_the_tronfig_that_it_writes(tronc):
    write_tree(tronc, "pod", pool="tainted")
    result = tronc("compile", "--emit", "tronfig")
    assert (result.returncode, result.stdout) == (1, "")
    assert "error[unschedulable]" in result.stderr


@pytest.mark.parametrize("command", [["validate"], ["compile"], ["explain", "a"], ["schedule"], ["diff", "--to-set", "namespace=x"]])
def test_a_setting_that_names_no_target_is_reported_at_its_line(tronc, command):
    write_tree(tronc, "cronjobs", pool="batch")
    result = tronc(*command)
    assert result.returncode in (1, 2)
    assert ".tronc.ini:3" in result.stdout + result.stderr


def test_init_writes_the_setting(tronc):
    assert tronc("init").returncode == 0
    assert "\nemit = auto\n" in (tronc.directory / ".tronc.ini").read_text()
    assert [one["kind"] for one in json.loads(tronc("compile", "-o", "json").stdout)["items"]] == ["CronJob"]


def test_the_examples_are_launched_as_pods(repository):
    assert "emit = pod" in (repository / "examples/soa/.tronc.ini").read_text().splitlines()
