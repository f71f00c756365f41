"""Changing any effective key of the field tables shows in `tronc diff`, for each executor."""

import json
import random

import pytest
import yaml


def volume(path):
    return [{"containerPath": path, "hostPath": path, "mode": "RO"}]


# Two values of different meaning for each key, neither of them its default.
DURATIONS = ("2h", "3h")
ACTION = {
    "command": ("one", "two"),
    "node": ("one", "two"),
    "requires": (["first"], ["second"]),
    "retries": (1, 2),
    "retries_delay": DURATIONS,
    "expected_runtime": DURATIONS,
    "max_runtime": DURATIONS,
    "triggered_by": (["a.b.c.d"], ["a.b.c.e"]),
    "trigger_downstreams": (True, {"day": "{shortdate}"}),
    "trigger_timeout": DURATIONS,
    "on_upstream_rerun": ("rerun", None),
    "idempotent": (True, None),
    "secret_volumes": tuple([{"container_path": path, "secret_name": "one"}] for path in ("/a", "/b")),
    "docker_url": ("example.com/one:1", "example.com/two:1"),
    "namespace": ("one", "two"),
    "cost_owner": ("one", "two"),
    "mrjob": (True, None),
    "force_spark_resource_configs": (True, None),
    "spark_args": ({"spark.cores.max": 2}, {"spark.cores.max": 4}),
}
# An ssh action has no use for these.
POD = {
    "image": ("example.com/one:1", "example.com/two:1"),
    "service": ("one", "two"),
    "deploy_group": ("one", "two"),
    "cpus": (2, 2.5),
    "mem": (100, 200),
    "disk": (100, 200),
    "env": ({"A": "1"}, {"A": "2"}),
    "ssm_secrets": tuple([{"source": source, "secret_name": "A"}] for source in ("/a", "/b")),
    "extra_volumes": (volume("/a"), volume("/b")),
    "uses_bulkdata": (True, None),
    "projected_sa_volumes": tuple([{"container_path": "/a", "audience": name}] for name in ("one", "two")),
    "cap_add": (["KILL"], ["SYS_NICE"]),
    "iam_role": ("arn:aws:iam::1:role/one", "arn:aws:iam::1:role/two"),
    "service_account_name": ("one", "two"),
    "pool": ("one", "two"),
    "node_selectors": ({"ssd": "a"}, {"ssd": ["b", "c"]}),
    "node_selectors_preferred": tuple([{"weight": weight, "preferences": {"ssd": ["a"]}}] for weight in (1, 2)),
    "deploy_whitelist": (["habitat", ["a"]], ["habitat", ["b"]]),
    "deploy_blacklist": ([["habitat", "a"]], [["habitat", "b"]]),
    "tolerations": tuple([{"key": "a", "operator": operator, "effect": "NoExecute", "tolerationSeconds": 5}] for operator in ("Exists", "Equal")),
    "gpus": (1, 2),
    "neuron_devices": (1, 2),
    "neuron_cores": (1, 2),
    "extended_resources": ({"example.com/a": 1}, {"example.com/a": 2}),
    "shm_size": (64, 128),
    "pod": ({"spec": {"priorityClassName": "low"}}, {"spec": {"priorityClassName": "high"}}),
}
JOB = {
    "schedule": ("daily 01:00", "daily 02:00"),
    "node": ("one", "two"),
    "cost_owner": ("one", "two"),
    "monitoring": ({"team": "one"}, {"team": "two"}),
    "time_zone": ("Europe/Paris", "Asia/Tokyo"),
    "enabled": (False, None),
    "queueing": (False, None),
    "allow_overlap": (True, None),
    "all_nodes": (True, None),
    "run_limit": (1, 2),
    "max_runtime": DURATIONS,
    "expected_runtime": DURATIONS,
}
JOB_POD = {"image": POD["image"], "deploy_group": ("one", "two"), "pod": POD["pod"]}
# These do nothing, or have a test of their own below.
OTHER_ACTION = {"name", "cluster", "constraints", "extra_constraints", "boto_keys", "crypto_keys", "iam_role_provider",
                "aws_credentials", "executor"}
OTHER_JOB = {"name", "cluster", "service", "actions", "cleanup_action"}
EXECUTORS = ["paasta", "spark", "ssh"]


def properties_with(schema, key):
    if isinstance(schema, dict):
        if key in schema.get("properties", {}):
            yield from schema["properties"]
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from properties_with(inner, key)


def job(executor, own=None, action=None):
    def written(keys):
        return {key: value for key, value in keys.items() if value is not None}

    actions = {name: {"command": "x"} for name in ("first", "second")}
    actions["run"] = written({"command": "x", "executor": executor} | (action or {}))
    return written({"schedule": "daily", "actions": actions} | (own or {}))


def compare(tronc, pairs):
    for side in (0, 1):
        jobs = {name: pair[side] for name, pair in pairs.items()}
        tronc.write({f"{side}/ads/tron-prod.yaml": yaml.safe_dump(json.loads(json.dumps(jobs)))})
    done = tronc("diff", "-d", "0", "--to-soa-dir", "1", "--format", "json", "--verbose")
    return {action["id"]: action for action in json.loads(done.stdout)["actions"]}


def test_every_key_has_a_sample(tronc):
    schema = json.loads(tronc("schema", "tron").stdout)
    assert set(properties_with(schema, "executor")) == {*ACTION, *POD, *OTHER_ACTION}
    assert set(properties_with(schema, "schedule")) == {*JOB, *JOB_POD, *OTHER_JOB}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("executor", EXECUTORS)
def test_a_changed_key_shows(tronc, executor, seed):
    chance = random.Random(seed)
    has_pod = executor != "ssh"
    pairs = {}
    for level, samples in (("action", ACTION | (POD if has_pod else {})), ("own", JOB | (JOB_POD if has_pod else {}))):
        for key, values in samples.items():
            choices = [*values] if seed == 0 or None in values or key in ("command", "schedule") else [chance.choice(values), None]
            chance.shuffle(choices)
            pairs[f"{level}_{key}"] = [job(executor, **{level: {key: value}}) for value in choices]
    for other in set(EXECUTORS) - {executor}:
        pairs[f"to_{other}"] = [job(executor), job(other)]
    actions = compare(tronc, pairs)
    assert [name for name in pairs if not actions[f"ads.{name}.run"]["changes"]] == []


def test_a_cleanup_action_shows(tronc):
    actions = compare(tronc, {"job": [job("paasta", {"cleanup_action": {"command": text}}) for text in "ab"]})
    assert actions["ads.job.cleanup"]["changes"] == [{"path": "command", "before": "a", "after": "b"}]


def test_a_changed_reference_in_env_shows(tronc):
    values = [{"secret": "a", "key": "k"}, {"secret": "a", "key": "l"}, {"config_map": "a", "key": "l"}, "text"]
    pairs = {f"j{n}": [job("paasta", action={"env": {"A": value}}) for value in values[n : n + 2]] for n in range(3)}
    actions = compare(tronc, pairs)
    assert [[change["path"] for change in actions[f"ads.{name}.run"]["changes"]] for name in pairs] == [["env.A"]] * 3
