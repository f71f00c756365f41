"""The key `pod`: where it may stand, what judges it, and that every target carries it."""

import json

import pytest
import yaml

from emitted import process_of

SIDECAR = {"image": "proxy:1", "name": "proxy"}
PATCH = {
    "metadata": {"labels": {"kueue.x-k8s.io/queue-name": "night"}},
    "spec": {"priorityClassName": "low", "imagePullSecrets": [{"name": "pull"}],
             "volumes": [{"name": "ckpt", "persistentVolumeClaim": {"claimName": "ckpt"}}],
             "initContainers": [{"name": "fetch", "image": "fetch:1"}],
             "containers": [SIDECAR, {"name": "main", "volumeMounts": [{"name": "ckpt", "mountPath": "/ckpt"}]}]},
}
POOL = {"instance_types": ["m6i.xlarge"], "taints": ["own=1:NoSchedule"]}


def write(tronc, pod, job=None, pool=None, system=None, command="x {shortdate}", **keys):
    action = {"command": command, "pod": pod, **keys}
    tronc.write({
        "a/tron-prod.yaml": yaml.safe_dump({"j": {"schedule": "daily 04:00", **(job or {}), "actions": {"run": action}}}),
        ".tronc.ini": "[defaults]\nsystem-config = system.json\n",
        "system.json": json.dumps({"enable_tron_tsc": False, "node_pools": {"default": POOL | (pool or {})}, **(system or {})}),
    })


def compiled(tronc, target="pod"):
    result = tronc("compile", "--image", "i", "--emit", target, "-o", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["items"][0]


def faults(tronc, *args):
    found = json.loads(tronc("validate", "--format", "json", *args).stdout)["diagnostics"]
    return [(one["rule"], one["key_path"].removeprefix("j.actions.run.")) for one in found]


def test_the_four_places_apply_in_order_and_tolerations_add_up(tronc):
    def layer(number):
        labels = {f"l{later}": str(number) for later in range(number, 5)}
        return {"metadata": {"labels": labels}, "spec": {"tolerations": [{"key": f"t{number}", "operator": "Exists"}]}}

    write(tronc, layer(4), job={"pod": layer(3)}, pool={"pod": layer(2)}, system={"pod": layer(1)})
    pod = compiled(tronc)
    assert [pod["metadata"]["labels"][f"l{number}"] for number in range(1, 5)] == list("1234")
    assert [one["key"] for one in pod["spec"]["tolerations"]] == ["own", "t1", "t2", "t3", "t4"]


@pytest.mark.parametrize("target", ["pod", "job", "cronjob", "argo"])
def test_every_target_carries_it_whole(tronc, target):
    write(tronc, PATCH)
    text = json.dumps(compiled(tronc, target)).replace("\\", "")
    for part in ['queue-name": "night"', '"priorityClassName": "low"', '"pull"', '"claimName": "ckpt"', "fetch:1",
                 '"mountPath": "/ckpt"', json.dumps(SIDECAR)]:
        assert part in text


@pytest.mark.parametrize("spec, expected", [
    ({"priorityClass": "low"}, ("unknown-key", "pod.spec.priorityClass")),
    ({"hostPID": "yes please"}, ("wrong-type", "pod.spec.hostPID")),
    ({"priorityClassName": "Low"}, ("kubernetes-api", "pod.spec.priorityClassName")),
    ({"containers": [{"image": "x"}]}, ("missing-key", "pod.spec.containers[].image")),
    ({"containers": [{"name": "main", "$patch": "delete"}]}, ("invalid-value", "pod.spec.containers")),
    ({"containers": None}, ("invalid-value", "pod.spec.containers")),
    ({"containers": [{"name": "main", "volumeMounts": [{"name": "no", "mountPath": "/x"}]}]},
     ("kubernetes-api", "pod.spec.containers[].volumeMounts[].name")),
    ({"nodeSelector": {"kubernetes.io/arch": "arm64"}}, ("unschedulable", "pod.spec.nodeSelector.kubernetes.io/arch")),
    ({"initContainers": [SIDECAR | {"resources": {"requests": {"cpu": 64}}}]},
     ("unschedulable", "pod.spec.initContainers[].resources.requests.cpu")),
])
def test_a_fault_is_told_once_at_its_line(tronc, spec, expected):
    write(tronc, {"spec": spec})
    assert faults(tronc) == [expected]


@pytest.mark.parametrize("target, spec, rule", [
    ("tronfig", {"priorityClassName": "low"}, "lost-setting"),
    ("job", {"restartPolicy": "Always"}, "kubernetes-api"),
    ("cronjob", {"restartPolicy": "Always"}, "kubernetes-api"),
    ("argo", {"restartPolicy": "OnFailure"}, "lost-setting"),
])
def test_what_a_target_cannot_carry_is_reported(tronc, target, spec, rule):
    write(tronc, {"spec": spec})
    assert rule in [found for found, _ in faults(tronc, "--emit", target)]


def test_a_cronjob_fills_in_dates_for_a_patched_command(tronc):
    write(tronc, {"spec": {"containers": [{"name": "main", "command": ["bash", "-c"]}]}}, command="echo {shortdate}")
    template = compiled(tronc, "cronjob")["spec"]["jobTemplate"]["spec"]["template"]
    words, variables = process_of(template, TRONC_JOB="j-29540400")
    assert words[-3:-1] == ["bash", "-c"]
    assert tronc.run(words, env=variables).stdout == "2026-03-02\n"


def test_explain_and_diff_see_the_patched_pod(tronc):
    write(tronc, {"spec": {"nodeSelector": {"disk": "ssd", "yelp.com/pool": None}}})
    (action,) = json.loads(tronc("explain", "--format", "json").stdout)["actions"]
    assert [(one["key"], one["source"]) for one in action["requirements"]] == [("disk", "pod")]
    changes = tronc("diff", "--to-set", 'pod={"spec": {"priorityClassName": "low"}}')
    assert changes.returncode == 1 and "priorityClassName" in changes.stdout


REQUIRED, PREFERRED = (f"{word}DuringSchedulingIgnoredDuringExecution" for word in ("required", "preferred"))


def main(**fields):
    return {"spec": {"containers": [{"name": "main", **fields}]}}


def term(key):
    return {"matchExpressions": [{"key": key, "operator": "Exists"}]}


def affinity(kind, **rules):
    return {"spec": {"affinity": {kind: rules}}}


def requires(*keys, **more):
    return affinity("nodeAffinity", **{REQUIRED: {"nodeSelectorTerms": [term(key) for key in keys], **more}})


@pytest.mark.parametrize("wide, own, terms", [
    (requires("a"), {}, [["disk", "a"]]),
    (requires("a", "b"), requires("c"), [["disk", "a", "c"], ["disk", "b", "c"]]),
    (requires("a"), requires("c", **{"$patch": "replace"}), [["c"]]),
    (requires("a"), {"spec": {"affinity": None}}, []),
    (requires("a"), affinity("nodeAffinity", **{"$patch": "delete"}), []),
])
def test_required_node_affinities_all_hold(tronc, wide, own, terms):
    write(tronc, own, system={"pod": wide}, node_selectors={"disk": ["ssd"]})
    found = compiled(tronc)["spec"].get("affinity", {}).get("nodeAffinity", {}).get(REQUIRED, {}).get("nodeSelectorTerms", [])
    assert [[test["key"] for test in one["matchExpressions"]] for one in found] == terms


@pytest.mark.parametrize("kind, key, item", [
    ("nodeAffinity", PREFERRED, lambda name: {"weight": 1, "preference": term(name)}),
    ("podAffinity", PREFERRED, lambda name: {"weight": 1, "podAffinityTerm": {"topologyKey": name}}),
    ("podAntiAffinity", REQUIRED, lambda name: {"topologyKey": name}),
])
def test_other_affinities_add_up(tronc, kind, key, item):
    write(tronc, affinity(kind, **{key: [item("b")]}), system={"pod": affinity(kind, **{key: [item("a")]})})
    assert compiled(tronc)["spec"]["affinity"][kind][key] == [item("a"), item("b")]


@pytest.mark.parametrize("tolerations, keys", [
    ([{"key": "spot", "$patch": "delete"}], ["own"]),
    ([{"$patch": "replace"}, {"key": "own", "operator": "Exists"}], ["own"]),
    ([{"$patch": "replace"}], []),
    (None, []),
])
def test_a_patch_can_take_tolerations_away(tronc, tolerations, keys):
    write(tronc, {"spec": {"tolerations": tolerations}}, tolerations=[{"key": "spot", "operator": "Exists"}])
    result = tronc("compile", "--image", "i", "-o", "json", "--warn", "unschedulable")
    assert [one["key"] for one in json.loads(result.stdout)["items"][0]["spec"].get("tolerations", [])] == keys


@pytest.mark.parametrize("resources, requests", [
    ({"limits": {"cpu": None}}, {"cpu": "2"}),
    ({"limits": None}, {"cpu": "2", "memory": "512Mi"}),
    ({"limits": {"$patch": "replace", "memory": "1Gi"}}, {"cpu": "2"}),
    ({"limits": {"cpu": None}, "requests": {"cpu": "1"}}, {"cpu": "1"}),
])
def test_a_dropped_limit_leaves_a_request(tronc, resources, requests):
    write(tronc, main(resources=resources), cpus=2, mem=512)
    found = compiled(tronc)["spec"]["containers"][0]["resources"]
    assert found.get("requests") == requests and "cpu" not in found.get("limits", {})


@pytest.mark.parametrize("own, patched, order", [
    ({"HOST": "db"}, {"URL": "$(HOST)", "FULL": "$(URL)"}, ["HOST", "URL", "FULL"]),
    ({"URL": "$(HOST)"}, {"HOST": "db"}, ["HOST", "URL"]),
    ({"HOST": "db", "FULL": "$(URL)"}, {"URL": "$(HOST)"}, ["HOST", "URL", "FULL"]),
])
def test_a_variable_follows_those_that_it_refers_to(tronc, own, patched, order):
    write(tronc, main(env=[{"name": name, "value": value} for name, value in patched.items()]), env=own)
    assert [one["name"] for one in compiled(tronc)["spec"]["containers"][0]["env"] if one["name"] in order] == order


@pytest.mark.parametrize("fields, words", [
    ({"args": ["python train.py"]}, ["/bin/sh", "-c", "python train.py"]),
    ({"args": ["train.py", "-v"], "command": ["python"]}, ["python", "train.py", "-v"]),
    ({"args": ["train.py", "-v"], "command": None}, ["train.py", "-v"]),
])
def test_args_that_reach_the_program(tronc, fields, words):
    write(tronc, main(**fields), command="x")
    container = compiled(tronc)["spec"]["containers"][0]
    assert container.get("command", []) + container["args"] == words


@pytest.mark.parametrize("args", [["python", "train.py"], [], None])
def test_args_that_the_shell_would_not_run_are_refused(tronc, args):
    write(tronc, main(args=args), command="x")
    assert faults(tronc) == [("cannot-start", "pod.spec.containers[].args")]


@pytest.mark.parametrize("place", ["system", "pool", "job"])
def test_a_wider_patch_does_not_replace_an_actions_selector(tronc, place):
    patch = {"spec": {"nodeSelector": {"disk": "hdd"}}}
    write(tronc, {}, **{place: {"pod": patch}}, node_selectors={"disk": "ssd"})
    assert faults(tronc) == [("conflicting-keys", "node_selectors.disk")]
    write(tronc, patch, node_selectors={"disk": "ssd"})
    assert compiled(tronc)["spec"]["nodeSelector"]["disk"] == "hdd"
