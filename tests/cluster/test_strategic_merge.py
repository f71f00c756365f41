"""tronc's merge of `pod`, against `kubectl patch --local` on generated patches."""

import difflib
import json
import random
import shutil

import pytest
import yaml

BASE = {
    "command": "x", "env": {"A": "1", "B": "2"},
    "extra_volumes": [{"containerPath": f"/{name}", "hostPath": f"/{name}", "mode": "RO"} for name in "ab"],
}
COMPILE = ["compile", "--image", "i", "--run-num", "0", "--run-suffix", "s", "-o", "json", "--set", "enable_tron_tsc=true"]


def some(rng, choices):
    return rng.sample(choices, rng.randint(0, len(choices)))


def fields(rng, **choices):
    return {key: choices[key] for key in some(rng, sorted(choices))}


def container(rng, name):
    env = [rng.choice([{"name": one, "value": "new"}, {"name": one, "$patch": "delete"}] if name == "main" else
                      [{"name": one, "value": "new"}]) for one in some(rng, ["A", "B", "C", "D", "TRON_ACTION"])]
    mounts = [{"mountPath": path, "name": "host--slash-a", "subPath": "s"} for path in some(rng, ["/a", "/b", "/c"])]
    return {"name": name, "image": "j"} | fields(
        rng, env=env, volumeMounts=mounts, workingDir="/w", args=["y"],
        ports=[{"containerPort": port} for port in some(rng, [80, 81, 82])],
        # With no request of its own, a dropped limit would become one, which kubectl does not do.
        resources={"limits": fields(rng, cpu="2", memory=None), "requests": {"cpu": "1", "memory": "1Mi"}},
        securityContext=rng.choice([None, {"capabilities": {"drop": ["ALL"]}}, {"runAsUser": 1}]))


def patch(rng):
    return {
        "metadata": fields(rng, labels=fields(rng, team="x", **{"yelp.com/owner": None}), annotations={"a": "b"},
                           finalizers=some(rng, ["a.io/x", "a.io/y", "a.io/z"])),
        "spec": fields(
            rng, priorityClassName="low", dnsPolicy=None,
            containers=[container(rng, name) for name in some(rng, ["main", "side", "other"])],
            initContainers=[container(rng, name) for name in some(rng, ["first", "second"])],
            volumes=[{"name": name, "emptyDir": {}} for name in some(rng, ["v", "w"])] + some(rng, [
                {"name": "host--slash-b", "$retainKeys": ["name", "emptyDir"], "emptyDir": {}}]),
            imagePullSecrets=[{"name": name} for name in some(rng, ["p", "q", "r"])],
            securityContext=rng.choice([{"$patch": "replace", "runAsUser": 5}, {"fsGroup": None}, {"runAsGroup": 2}]),
            topologySpreadConstraints=[{"topologyKey": key, "maxSkew": 2, "whenUnsatisfiable": "ScheduleAnyway"}
                                       for key in some(rng, ["topology.kubernetes.io/zone", "rack"])],
            nodeSelector={"disk": "ssd"}),
    }


def compiled(tronc, job_keys, action_keys):
    tronc.write({"a/tron-prod.yaml": json.dumps({"j": {"schedule": "daily", **job_keys, "actions": {"run": BASE | action_keys}}})})
    result = tronc(*COMPILE)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["items"][0]


@pytest.mark.parametrize("seed", range(40))
def test_two_patches_merge_as_kubectl_merges_them(tronc, seed):
    rng = random.Random(seed)
    first, second = patch(rng), patch(rng)
    expected = compiled(tronc, {}, {})
    for one in (first, second):
        tronc.write({"kubeconfig": "{apiVersion: v1, kind: Config}"})
        command = [shutil.which("kubectl"), "--kubeconfig", "kubeconfig", "patch", "--local", "-f", "-", "--type", "strategic"]
        result = tronc.run([*command, "-o", "json", "-p", json.dumps(one)], stdin=json.dumps(expected))
        assert result.returncode == 0, result.stderr
        # kubectl leaves a null in a new item of a list, where the API server reads it as unset.
        expected = json.loads(result.stdout, object_hook=lambda one: {k: v for k, v in one.items() if v is not None})
    actual = compiled(tronc, {"pod": first}, {"pod": second})
    lines = [yaml.safe_dump(pod).splitlines() for pod in (expected, actual)]
    assert actual == expected, "\n".join(difflib.unified_diff(*lines, "kubectl", "tronc", lineterm=""))
