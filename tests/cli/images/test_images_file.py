"""What the offline commands make of `--images`."""

import json

import pytest
import yaml

from image_trees import deploy, write_images, write_tree

IMAGES = {
    "amd:1": ["linux/amd64", "windows/arm64"],
    "arm:1": ["linux/aarch64"],
    "both:1": ["linux/amd64/v2", "linux/arm64/v8"],
    "windows:1": ["windows/amd64"],
    "gone:1": None,
}
ERROR, WARNING = ("error", "image-platform"), ("warning", "image-platform")
SPARK = {"executor": "spark", "command": "spark-submit x.py", "pool": "default"}


@pytest.fixture(autouse=True)
def images(tronc):
    write_images(tronc, IMAGES)


def report(tronc, *command):
    return json.loads(tronc(*command, "--images", "images.json", "--format", "json").stdout)


def found(report):
    rules = ("image-platform", "image-missing", "mixed-arch")
    return [(one["severity"], one["rule"]) for one in report["diagnostics"] if one["rule"] in rules]


def sidecar(image, key="containers", **keys):
    return {"pod": {"spec": {key: [{"name": "side", "image": image, **keys}]}}}


@pytest.mark.parametrize(
    "keys, expected, skipped",
    [
        ({"image": "amd:1"}, [], False),
        ({"image": "amd:1", "pool": "graviton"}, [ERROR], False),
        ({"image": "arm:1", "pool": "graviton"}, [], False),
        ({"image": "windows:1"}, [ERROR], False),
        ({"image": "amd:1", "pool": "mixed"}, [WARNING], False),
        ({"image": "both:1", "pool": "mixed"}, [], False),
        ({"image": "amd:1", "pool": "mixed", "node_selectors": {"kubernetes.io/arch": "amd64"}}, [], False),
        ({"image": "other:1", "pool": "mixed"}, [("warning", "mixed-arch")], True),
        ({"image": "both:1", "pool": "mixed"} | sidecar("other:1"), [("warning", "mixed-arch")], True),
        ({"image": "amd:1", "pool": "bare-arm"}, [ERROR], False),
        ({"image": "amd:1", "pool": "bare"}, [], True),
        ({"image": "both:1", "pool": "bare"}, [], False),
        ({"image": "gone:1", "pool": "bare"}, [("error", "image-missing")], False),
        ({"image": "both:1"} | sidecar("arm:1"), [ERROR], False),
        ({"image": "both:1"} | sidecar("arm:1", "initContainers"), [ERROR], False),
        ({"image": "both:1"} | sidecar("gone:1", imagePullPolicy="Never"), [], True),
        (SPARK | {"image": "both:1", "spark_args": {"spark.kubernetes.executor.container.image": "arm:1"}}, [ERROR], False),
        ({}, [], True),
    ],
)
def test_an_actions_images(tronc, keys, expected, skipped):
    write_tree(tronc, {"run": keys})
    result = report(tronc, "validate")
    assert found(result) == expected
    assert ("image-platform" in json.dumps(result["summary"]["skipped"])) == skipped


def test_nothing_is_skipped_without_a_file(tronc):
    write_tree(tronc, {"run": {"image": "other:1"}})
    assert "images file" not in tronc("validate").stdout
    assert "not in the images file" in tronc("validate", "--images", "images.json").stdout


def test_a_deployed_image_is_blamed_on_the_deploy_group(tronc):
    write_tree(tronc, {"run": {"deploy_group": "prod", "pool": "graviton"}}, docker_registry="r.example")
    deploy(tronc, "ads:1")
    write_images(tronc, {"r.example/ads:1": ["linux/amd64"]})
    (fault,) = [one for one in report(tronc, "validate")["diagnostics"] if one["rule"] == "image-platform"]
    assert fault["key_path"] == "job.actions.run.deploy_group"
    assert fault["message"] == "ads.job.run can land only on arm64 nodes, but its image r.example/ads:1 is built only for linux/amd64"


def test_compile_judges_the_image_of_its_flag(tronc):
    write_tree(tronc, {"run": {"image": "both:1"}})
    result = tronc("compile", "--image", "arm:1", "--images", "images.json")
    assert (result.returncode, result.stdout) == (1, "") and "error[image-platform]" in result.stderr


@pytest.mark.parametrize("image, rule", [("arm:1", "image-platform"), ("gone:1", "image-missing")])
def test_compile_writes_a_pod_whose_image_cannot_run_only_if_told_to(tronc, image, rule):
    write_tree(tronc, {"run": {"image": image}})
    assert tronc("compile", "--images", "images.json").returncode == 1
    result = tronc("compile", "--images", "images.json", "--warn", rule)
    assert result.returncode == 0 and f"warning[{rule}]" in result.stderr and "kind: Pod" in result.stdout


@pytest.mark.parametrize("label, value", [("kubernetes.io/arch", "arm64"), ("kubernetes.io/os", "linux")])
def test_services_that_share_a_verdict_get_the_same_one(tronc, label, value):
    action = {"command": "x", "image": "arm:1", "node_selectors": {label: value}}
    tronc.write({f"s{n}/tron-prod.yaml": json.dumps({"j": {"schedule": "daily", "actions": {"run": action}}}) for n in range(4)})
    assert found(report(tronc, "validate", "--set", "profile=kubernetes", "-j1")) == []


@pytest.mark.parametrize(
    "kind, image, selector, expected",
    [
        ("Deployment", "amd:1", {"kubernetes.io/arch": "arm64"}, [ERROR]),
        ("Deployment", "both:1", {"kubernetes.io/os": "linux"}, []),
        ("Deployment", "windows:1", {"kubernetes.io/os": "windows"}, []),
        ("Deployment", "gone:1", {}, [("error", "image-missing")]),
        ("DaemonSet", "amd:1", {"kubernetes.io/os": "linux"}, [WARNING]),
    ],
)
def test_manifests(tronc, kind, image, selector, expected):
    def node(os, arch):
        labels = {"kubernetes.io/os": os, "kubernetes.io/arch": arch}
        return {"kind": "Node", "metadata": {"name": os + arch, "labels": labels}, "status": {"allocatable": {"pods": 9}}}

    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"nodeSelector": selector, "containers": [{"name": "c", "image": image}]}}
    manifest = {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "a"}, "spec": {"selector": {"matchLabels": {"a": "b"}}, "template": template}}
    nodes = [node("linux", "amd64"), node("linux", "arm64"), node("windows", "amd64")]
    tronc.write({"m.yaml": yaml.safe_dump(manifest), "nodes.yaml": yaml.safe_dump_all(nodes)})
    result = report(tronc, "check", "m.yaml", "--state", "nodes.yaml")
    assert found(result) == expected and len(result["diagnostics"]) == len(expected)


@pytest.mark.parametrize(
    "text, rule, line",
    [
        ("", "syntax", 1),
        ("[]", "wrong-type", 1),
        ('{"images": {}}', "missing-key", 1),
        ('{\n"version": 2, "images": []}', "invalid-value", 2),
        ('{"version": 1, "images": {\n"a": {}}}', "missing-key", 2),
        ('{"version": 1, "images": {\n"a": null}}', "wrong-type", 2),
        ('{"version": 1, "images": {\n"a": {"platform": []}}}', "unknown-key", 2),
        ('{"version": 1, "images": {"a": {"platforms": [\n"arm64"]}}}', "invalid-value", 2),
        ('{"version": 1, "images": {"a": {"platforms": [],\n"missing": true}}}', "conflicting-keys", 2),
    ],
)
def test_a_bad_file_has_one_located_error(tronc, text, rule, line):
    write_tree(tronc, {"run": {"image": "a"}})
    tronc.write({"images.json": text})
    (fault,) = report(tronc, "validate")["diagnostics"]
    assert (fault["severity"], fault["rule"], fault["file"], fault["line"]) == ("error", rule, "images.json", line)


def test_a_move_is_blocked_by_its_image(tronc):
    write_tree(tronc, {name: {"image": f"{name}:1"} for name in ("amd", "both", "gone", "other")})
    actions = report(tronc, "diff", "--move-pool", "default=graviton")["actions"]
    assert {one["id"].split(".")[2]: (one["readiness"], one["images_checked"]) for one in actions} == {
        "amd": ("blocked", True),
        "both": ("ready", True),
        "gone": ("blocked", True),
        "other": ("ready", False),
    }
    move = ("diff", "--move-pool", "default=graviton", "--images", "images.json")
    assert "not checked for 1 action" in tronc(*move).stdout
    assert "not checked" not in tronc(*move, "ads.job.amd", "ads.job.both").stdout


def test_a_move_to_both_architectures_needs_both(tronc):
    write_tree(tronc, {name: {"image": f"{name}:1"} for name in ("amd", "both", "other")})
    actions = report(tronc, "diff", "--move-pool", "default=mixed")["actions"]
    assert [one["id"] for one in actions if one["readiness"] == "ready"] == ["ads.job.both"]


def test_a_revision_shares_a_file_that_git_lacks(tronc):
    write_tree(tronc, {"run": {"image": "arm:1"}})
    commit = "git init -q && git add ads system.json .tronc.ini && git -c user.name=a -c user.email=a@example.com commit -qm a"
    assert tronc.shell(commit).returncode == 0
    result = tronc("diff", "--base", "HEAD", "--images", "images.json")
    assert result.returncode == 0, result.stdout + result.stderr
