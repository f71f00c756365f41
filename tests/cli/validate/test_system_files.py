"""Nothing in the system config or the inventory is passed over in silence."""

import json

import pytest

JOB = "job:\n  schedule: daily 04:00\n  actions:\n    run: {command: x}\n"
SYSTEM = '{"enable_tron_tsc": true}'


@pytest.fixture
def found(tronc):
    tronc.write({"soa/ads/tron-prod.yaml": JOB})

    def run(*args):
        return json.loads(tronc("validate", "-d", "soa", "--format", "json", *args).stdout)["diagnostics"]

    return run


def places(diagnostics):
    return [(one["rule"], one["file"]) for one in diagnostics]


@pytest.mark.parametrize("name", ["etc/pools.yaml", "etc/deep/pools.yml", "etc/pools.JSON"])
def test_a_file_that_paasta_does_not_read(tronc, found, name):
    tronc.write({"etc/a.json": SYSTEM, name: "{}", "etc/README.md": ""})
    assert places(found("--system-config", "etc")) == [("misnamed-file", name)]


@pytest.mark.parametrize("name", ["etc/pools.json", "etc/conf.d"])
def test_a_dangling_link(tronc, found, tmp_path, name):
    tronc.write({"etc/a.json": SYSTEM})
    (tmp_path / name).symlink_to("nowhere")
    assert places(found("--system-config", "etc")) == [("unreadable-file", name)]


def test_hidden_files_count_only_through_a_visible_link(tronc, found, tmp_path):
    tronc.write({"etc/..2026/a.json": '{"enable_tron_tsc": 3}', "etc/..2025/a.json": SYSTEM, "etc/._a.json": b"\0\5"})
    (tmp_path / "etc/..data").symlink_to("..2026")
    (tmp_path / "etc/a.json").symlink_to("..data/a.json")
    (tmp_path / "etc/.#a.json").symlink_to("an editor's lock")
    assert places(found("--system-config", "etc")) == [("wrong-type", "etc/a.json")]


@pytest.mark.parametrize(
    "key, advice",
    [("node_pools.default.arch", "node_pools={...}"), ("colour", "tronc schema system"), ("enable_tron_tcs", "did you mean")],
)
def test_an_override_that_does_nothing(tronc, found, key, advice):
    (by_flag,) = found("--set", f"{key}=x")
    assert by_flag["rule"] == "system-key-misspelt" and advice in by_flag["help"][0]
    assert advice in tronc("diff", "-d", "soa", "--to-set", f"{key}=x").stderr
    tronc.write({"soa/.tronc.ini": f"[set]\n{key} = x\n"})
    assert [one["message"] for one in found()] == [by_flag["message"]]


@pytest.mark.parametrize("other, rule", [("[]", "wrong-type"), ("{", "syntax"), ('{"cluster": "b"}', "system-key-repeated")])
def test_no_key_is_missed_in_a_config_that_was_not_read_whole(tronc, found, other, rule):
    tronc.write({"etc/a.json": '{"cluster": "prod"}', "etc/b.json": other})
    assert places(found("--system-config", "etc")) == [(rule, "etc/b.json")]


def node(name, pool, kind="Node"):
    metadata = {"name": name, "labels": {"yelp.com/pool": pool, "kubernetes.io/arch": "amd64"}}
    body = {"metadata": metadata, "spec": {"template": {"metadata": metadata}}, "status": {"allocatable": {"pods": "9"}}}
    return body | ({"kind": kind} if kind else {})


def verdict(tronc, *files):
    """Of a pod that needs the default pool, with the rules that the files break."""
    spec = {"nodeSelector": {"yelp.com/pool": "default"}, "containers": [{"name": "a", "image": "i:1"}]}
    tronc.write({"pod.json": json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec})})
    tronc.write({f"{n}.json": json.dumps({"kind": "List", "items": items}) for n, items in enumerate(files)})
    report = json.loads(tronc("check", "pod.json", "--format", "json", *(f"--state={n}.json" for n in range(len(files)))).stdout)
    return report["objects"][0]["verdict"], [one["rule"] for one in report["diagnostics"]]


@pytest.mark.parametrize("kind", ["node", "Nodes", "Nodepool", None])
def test_a_misspelt_kind_leaves_placement_open(tronc, kind):
    rule = "invalid-value" if kind else "missing-key"
    assert verdict(tronc, [node("a", "other"), node("b", "default", kind)]) == ("unknown", [rule])
    assert verdict(tronc, [node("a", "default"), node("b", "other", kind)]) == ("possible", [rule])


@pytest.mark.parametrize("kind", ["Pod", "NodeClaim", "CSINode", "Role"])
def test_other_kinds_are_passed_over(tronc, kind):
    assert verdict(tronc, [node("a", "other"), node("b", "default", kind)]) == ("impossible", ["unschedulable"])


@pytest.mark.parametrize("kind", ["Node", "NodePool"])
def test_two_objects_of_one_name(tronc, kind):
    old, new = node("a", "other", kind), node("a", "default", kind)
    assert verdict(tronc, [old, new]) == ("unknown", ["conflicting-keys"])
    assert verdict(tronc, [new, new]) == verdict(tronc, [old], [new]) == ("possible", [])
