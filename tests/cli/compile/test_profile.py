"""The `kubernetes` profile, and the keys that do without PaaSTA's files."""

import json
import re

import pytest

from emitted import emit, findings, job, pods_of, write_jobs
from plain import ACTIONS, IMAGE, POOLS, SPARK, write_plain

TARGETS = ["pod", "job", "cronjob", "argo"]
BARE = {"bare": ACTIONS["bare"]}


def main_of(manifest):
    return pods_of(manifest)[0]["spec"]["containers"][0]


@pytest.mark.parametrize("target", TARGETS)
def test_no_output_speaks_of_paasta(tronc, target):
    write_plain(
        tronc,
        node_pools=POOLS,
        enable_tron_tsc=True,
        enable_cost_owner_label=True,
        pool_node_affinities={"gpu": {"region": ["west"]}},
    )
    tronc.write({"soa/spark.yaml": "{}"})
    done = tronc("compile", "-d", "soa", "--emit", target, "--service-accounts")
    assert done.returncode == 0, done.stderr
    assert "TRON_JOB_NAME" in done.stdout
    assert re.findall(r"(?i).*(?:yelp|paasta|logspout|AWS_SDK_UA).*", done.stdout + done.stderr) == []


@pytest.mark.parametrize("command", ["pools render", "pools list", "explain app", "validate"])
def test_no_other_command_does(tronc, command):
    write_plain(tronc, node_pools=POOLS)
    done = tronc(*command.split(), "-d", "soa")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"(?i).*(?:yelp|paasta).*", done.stdout + done.stderr) == []


def test_one_file_is_clean_and_wholly_checked(tronc):
    write_plain(tronc, BARE | {"spark": SPARK, "odd": {"command": "x", "max_runtime": "1h", "env": {"A": "SECRET(a)"}}})
    done = tronc("validate", "-d", "soa", "--strict")
    assert done.returncode == 0 and "skipped" not in done.stdout + done.stderr, done.stdout


def test_the_user_can_turn_a_quiet_rule_on(tronc):
    write_plain(tronc, BARE)
    tronc.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.yaml\n[rules]\ntsc-unset = error\n"})
    assert [each["rule"] for each in findings(tronc, "pod")] == ["tsc-unset"]


def test_the_pod_has_kubernetes_defaults_and_is_spread_by_its_own_labels(tronc):
    write_plain(tronc, BARE | {"pooled": {"command": "x", "pool": "batch"}}, enable_tron_tsc=True)
    bare, pooled = emit(tronc, "pod")
    assert set(bare["spec"]) == {"restartPolicy", "containers", "topologySpreadConstraints"}
    assert pooled["spec"]["nodeSelector"] == {"karpenter.sh/nodepool": "batch"}
    for pod in (bare, pooled):
        (spread,) = pod["spec"]["topologySpreadConstraints"]
        assert spread["labelSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()


def test_devices_without_a_pool_are_pointed_to_one(tronc):
    write_plain(tronc, {"train": {"command": "x", "gpus": 1}}, node_pools=POOLS)
    assert [each["help"] for each in findings(tronc, "pod")] == [['set pool to "gpu"']]


def test_out_dir_tells_clusters_apart(tronc):
    write_plain(tronc, BARE)
    tronc.write({"soa/app/tron-dev.yaml": (tronc.directory / "soa/app/tron-prod.yaml").read_text()})
    command = "compile -d soa --emit cronjob -o json --out-dir out -c".split()
    assert [tronc(*command, cluster).returncode for cluster in ("prod", "prod", "dev")] == [0, 0, 2]


def test_the_namespace_comes_from_the_flag_then_the_ini_then_the_system_config(tronc):
    def namespace(*flags):
        return emit(tronc, "cronjob", *flags)[0]["metadata"]["namespace"]

    write_plain(tronc, {"spark": SPARK})
    assert namespace() == "tron"
    write_plain(tronc, {"spark": SPARK}, namespace="system")
    assert namespace() == "system"
    tronc.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.yaml\nnamespace = ini\n"})
    assert (namespace(), namespace("--namespace", "tron")) == ("ini", "tron")
    assert '"namespace": "ini"' in tronc("explain", "-d", "soa", "--format", "json", "app").stdout
    assert tronc("compile", "-d", "soa", "--namespace", "").returncode == 2


def test_the_image_of_the_flag_wins_then_the_actions_then_the_jobs(tronc):
    write_jobs(tronc, {"a": job({"image": "own:1"}, image="jobs:1"), "b": job(image="jobs:1")})
    assert [main_of(pod)["image"] for pod in emit(tronc, "pod")] == ["own:1", "jobs:1"]
    assert {main_of(pod)["image"] for pod in emit(tronc, "pod", "--image", "flag:1")} == {"flag:1"}


@pytest.mark.parametrize("profile", ["paasta", "kubernetes"])
def test_executors_use_the_image(tronc, profile):
    write_plain(tronc, {"spark": SPARK}, profile=profile, docker_registry="other.example.com")
    assert f"container.image={IMAGE} " in main_of(emit(tronc, "pod")[0])["args"][0]


@pytest.mark.parametrize("target", TARGETS)
def test_references_reach_the_pod(tronc, target):
    write_plain(tronc, {"busy": ACTIONS["busy"]})
    env = {each["name"]: each.get("valueFrom") for each in main_of(emit(tronc, target)[0])["env"]}
    assert env["A"] == {"secretKeyRef": {"name": "tron-secret-app-a", "key": "a"}}
    assert env["B"] == {"secretKeyRef": {"name": "tron-secret-underscore-shared-b", "key": "b"}}
    assert env["C"] == {"secretKeyRef": {"name": "db", "key": "password"}}
    assert env["D"] == {"configMapKeyRef": {"name": "db", "key": "host"}}


def test_a_tronfig_would_lose_both_keys(tronc):
    write_jobs(tronc, {"a": job({"image": "own:1", "env": {"A": {"secret": "a", "key": "b"}}}, image="jobs:1")})
    lost = findings(tronc, "tronfig")
    assert [each["rule"] for each in lost] == ["lost-setting"] * 3
    assert all("PaaSTA has no such key" in json.dumps(each["help"]) for each in lost)


@pytest.mark.parametrize(
    "keys, rule",
    [
        ({"image": "App:1"}, "invalid-value"),
        ({"image": "https://example.com/app"}, "invalid-value"),
        ({"image": ""}, "invalid-value"),
        ({"env": {"A": {"key": "a"}}}, "missing-key"),
        ({"env": {"A": {"secret": "a"}}}, "missing-key"),
        ({"env": {"A": {"secret": "a", "config_map": "a", "key": "a"}}}, "conflicting-keys"),
        ({"env": {"A": {"secret": "A_b", "key": "a"}}}, "invalid-value"),
        ({"env": {"A": {"secret": "a", "key": "a b"}}}, "kubernetes-api"),
        ({"env": {"A": {"shortdate": None}}}, "wrong-type"),
        ({"cap_add": ["CHOWN"]}, "pod-security"),
    ],
)
def test_a_fault_is_told_once(tronc, keys, rule):
    write_plain(tronc, {"bad": {"command": "x", **keys}}, pod_security="restricted")
    assert [each["rule"] for each in findings(tronc, "pod")] == [rule]


def test_a_tronfig_follows_the_profile_and_cannot_be_restricted(tronc):
    write_plain(tronc, node_pools=POOLS, enable_tron_tsc=True)
    tronc.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.yaml\n[rules]\nlost-setting = off\nunschedulable = off\n"})
    done = tronc("compile", "-d", "soa", "--emit", "tronfig")
    assert "tronc/cluster" in done.stdout and not re.search("yelp|PAASTA_|paasta-", done.stdout)
    write_plain(tronc, BARE, pod_security="restricted")
    assert any("pod_security" in each["message"] for each in findings(tronc, "tronfig"))


def test_diff_judges_moved_executors_of_a_driver_without_a_pool(tronc):
    write_plain(tronc, BARE | {"spark": SPARK | {"pool": "old"}}, node_pools={"new": {"instance_types": ["m5.4xlarge"]}})
    done = tronc("diff", "-d", "soa", "--move-pool", "old=new", "--format", "json")
    (action,) = json.loads(done.stdout)["actions"]
    assert action["id"] == "app.spark.run" and action["readiness"]


@pytest.mark.parametrize("action", [ACTIONS["bare"], SPARK])
@pytest.mark.parametrize("keys, limit", [({}, None), ({"disk": 100}, "100Mi")])
def test_a_disk_limit_is_written_only_on_request(tronc, action, keys, limit):
    write_plain(tronc, {"one": action | keys})
    assert main_of(emit(tronc, "cronjob")[0])["resources"]["limits"].get("ephemeral-storage") == limit
