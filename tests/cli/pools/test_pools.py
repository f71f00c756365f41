"""`tronc pools`: the list, the device plugins, the node agents and the audit."""

import json
from itertools import permutations

import pytest
import yaml

POOL = "yelp.com/pool"
TYPE = "node.kubernetes.io/instance-type"
ZONE = "topology.kubernetes.io/zone"
ARCH = "kubernetes.io/arch"
OS = "kubernetes.io/os"
GPU = "nvidia.com/gpu"
AGENT = "registry.example.com/agent:1"
ARM_TAINT = {"key": ARCH, "value": "arm64", "effect": "NoSchedule"}
GPU_TAINT = {"key": GPU, "effect": "NoSchedule"}
ANY_TAINT = [{"operator": "Exists"}]
POOLS = {
    "plain": {"arch": "amd64", "zones": ["a"], "instance_types": ["m6i.xlarge"]},
    "graviton": {"arch": "arm64", "taints": [ARM_TAINT]},
    "gpu": {"accelerator": "nvidia", "instance_types": ["g5.xlarge", "g5.12xlarge"], "taints": [GPU_TAINT]},
}
NEURON = {"trainium": {"accelerator": "neuron", "instance_types": ["trn1.2xlarge"]}}


def node(name, labels=(), cpu="8", memory="32Gi", devices=(), **spec):
    allocatable = {"cpu": cpu, "memory": memory, "pods": "58", **dict(devices)}
    metadata = {"name": name, "labels": {OS: "linux", **dict(labels)}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec,
            "status": {"allocatable": allocatable}}


def daemonset(name="reboot", image="registry.example.com/reboot:1", **spec):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": name, "image": image}], **spec}}
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name, "namespace": "kube-system"},
            "spec": {"selector": {"matchLabels": labels}, "template": template}}


def site(tronc, pools=POOLS, nodes=(), **addons):
    """Writes a system config and any nodes, and returns the flags that name them."""
    tronc.write({"system.json": json.dumps({"node_pools": pools, "addons": addons}),
                 "nodes.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": list(nodes)})})
    return ["--system-config", "system.json", *(["--state", "nodes.json"] if nodes else [])]


def output(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def render(tronc, *args):
    return [one for one in yaml.safe_load_all(output(tronc("pools", "render", *args))) if one]


def plugins(tronc, pools, **settings):
    return render(tronc, "--addon", "device-plugins", *site(tronc, pools, device_plugins=settings))


def agents(tronc, nodes, **settings):
    return render(tronc, "--addon", "node-agents", *site(tronc, {}, nodes, node_agents={"image": AGENT, **settings}))


def of_kind(objects, kind="DaemonSet"):
    return [one for one in objects if one["kind"] == kind]


def pod(one):
    return one["spec"]["template"]["spec"]


def container(one):
    return pod(one)["containers"][0]


def requirements(one):
    affinity = pod(one)["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return [each for term in affinity["nodeSelectorTerms"] for each in term["matchExpressions"]]


def allowed(one, key):
    return {value for each in requirements(one) if (each["key"], each["operator"]) == (key, "In")
            for value in each["values"]}


def tolerated(one):
    return {each.get("key") for each in pod(one).get("tolerations", [])}


def reach(tronc, objects):
    """The sorted names of each DaemonSet's nodes, according to `tronc check`."""
    tronc.write({"rendered.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": of_kind(objects)})})
    report = json.loads(output(tronc("check", "rendered.json", "--state", "nodes.json", "--format", "json")))
    return sorted(sorted(one["nodes"]) for one in report["objects"])


def sizes(one):
    """The cpu request and limit in millicores, then the memory request and limit in Mi."""
    def amount(text):
        units = {"m": 1, "Ki": 1 / 1024, "Mi": 1, "Gi": 1024, "": 1000}
        digits = str(text).rstrip("mKMGi")
        return float(digits) * units[str(text)[len(digits):]]

    resources = container(one)["resources"]
    return [amount(resources[side][name]) for name in ("cpu", "memory") for side in ("requests", "limits")]


def audit(tronc, flags, *objects):
    tronc.write({"daemons.yaml": yaml.safe_dump_all(objects)})
    result = tronc("pools", "audit", *(["daemons.yaml"] if objects else []), *flags, "--format", "json")
    assert result.stdout, result.stderr
    found = json.loads(result.stdout)["diagnostics"]
    assert result.returncode == any(one["severity"] == "error" for one in found)
    return found


def rules(found):
    return [one["rule"] for one in found]


@pytest.fixture
def examples(repository):
    root = repository / "examples"
    return ["-d", root / "soa", "--system-config", root / "system", "--state", root / "nodes.yaml",
            "--set", "addons=" + json.dumps({"node_agents": {"image": AGENT}})]


GPU_FACTS = ["nvidia", "amd64", "nvidia.com/gpu", "us-west-2b", "g5.12xlarge", "recommender.train_ranker.train"]


def test_list_describes_every_pool(tronc, examples):
    text = output(tronc("pools", "list", *examples))
    for word in ["default", "batch", "trainium", "arm64", "ip-10-0-1-19", *GPU_FACTS]:
        assert word in text


def test_list_gives_each_pool_its_own_actions_and_nodes(tronc, examples):
    listed = json.loads(output(tronc("pools", "list", "--format", "json", *examples)))["pools"]
    pools = {one["name"]: one for one in listed}
    assert sorted(pools) == ["arm64", "batch", "default", "gpu", "trainium"]
    for fact in GPU_FACTS:
        assert fact in json.dumps(pools["gpu"])
    assert pools["arm64"]["actions"] == ["thumbnails.resize.run"]
    assert [name.split(".")[0] for name in pools["gpu"]["nodes"]] == ["ip-10-0-1-19", "ip-10-0-2-20"]


def test_a_plugin_follows_the_types_and_taints_of_all_its_pools(tronc):
    big = {"accelerator": "nvidia", "instance_types": ["p4d.24xlarge"], "taints": ["team=ml:NoExecute"]}
    (plugin,) = plugins(tronc, POOLS | {"big": big})
    assert allowed(plugin, TYPE) == {"g5.xlarge", "g5.12xlarge", "p4d.24xlarge"}
    assert {GPU, "team"} <= tolerated(plugin) and ARCH not in tolerated(plugin)
    assert container(plugin)["image"] == "nvcr.io/nvidia/k8s-device-plugin:v0.20.0"


def test_a_pool_without_types_is_reached_by_its_label(tronc):
    nodes = [node("typed", {POOL: "gpu", TYPE: "g5.xlarge"}, taints=[GPU_TAINT]),
             node("labelled", {POOL: "metal"}), node("other", {POOL: "plain", TYPE: "m6i.xlarge"})]
    flags = site(tronc, POOLS | {"metal": {"accelerator": "nvidia"}}, nodes)
    assert reach(tronc, render(tronc, "--addon", "device-plugins", *flags)) == [["labelled", "typed"]]


@pytest.mark.parametrize("pools, kinds", [
    ({"plain": POOLS["plain"]}, []),
    (POOLS, ["DaemonSet"]),
    ({"gpu": POOLS["gpu"] | {"runtime_class": "nvidia"}}, ["DaemonSet", "RuntimeClass"]),
    (NEURON, ["ClusterRole", "ClusterRoleBinding", "DaemonSet", "ServiceAccount"]),
])
def test_only_what_the_pools_need_is_rendered(tronc, pools, kinds):
    assert sorted(one["kind"] for one in plugins(tronc, pools)) == kinds


def test_the_nvidia_plugin_uses_the_pools_runtime_class(tronc):
    objects = plugins(tronc, {"gpu": POOLS["gpu"] | {"runtime_class": "cuda"}})
    (runtime,), (plugin,) = of_kind(objects, "RuntimeClass"), of_kind(objects)
    assert (runtime["metadata"]["name"], runtime["handler"]) == ("cuda", "nvidia")
    assert pod(plugin)["runtimeClassName"] == "cuda"


@pytest.mark.parametrize("pools", [POOLS, NEURON], ids=["nvidia", "neuron"])
def test_a_plugin_is_critical_and_unprivileged(tronc, pools):
    (plugin,) = of_kind(plugins(tronc, pools))
    assert plugin["metadata"]["namespace"] == "kube-system"
    assert pod(plugin)["priorityClassName"] == "system-node-critical"
    security = container(plugin)["securityContext"]
    assert (security["allowPrivilegeEscalation"], security["capabilities"]) == (False, {"drop": ["ALL"]})
    assert "/var/lib/kubelet/device-plugins" in [each["hostPath"]["path"] for each in pod(plugin)["volumes"]]


def test_plugin_settings_apply_to_both_or_to_one(tronc):
    def tolerate(key):
        return [{"key": key, "operator": "Exists"}]

    neuron = {"image": "mirror/neuron:1", "namespace": "aws", "tolerations": tolerate("one")}
    objects = plugins(tronc, POOLS | NEURON, namespace="devices", tolerations=tolerate("both"),
                      nvidia={"image": "mirror/nvidia:1"}, neuron=neuron)
    assert {container(one)["image"]: (one["metadata"]["namespace"], tolerated(one) & {"one", "both"})
            for one in of_kind(objects)} == {
        "mirror/nvidia:1": ("devices", {"both"}), "mirror/neuron:1": ("aws", {"one", "both"})}
    (account,), (binding,) = of_kind(objects, "ServiceAccount"), of_kind(objects, "ClusterRoleBinding")
    assert account["metadata"]["namespace"] == binding["subjects"][0]["namespace"] == "aws"


def test_plugins_can_be_switched_off(tronc):
    (plugin,) = plugins(tronc, POOLS | NEURON, neuron={"enabled": False})
    assert "nvidia" in container(plugin)["image"]
    assert of_kind(render(tronc, *site(tronc, POOLS | NEURON, device_plugins={"enabled": False}))) == []


@pytest.mark.parametrize("cpu, memory, settings, expected", [
    ("10", "20000Mi", {}, [200, 500, 400, 1000]),
    ("1", "1Gi", {}, [100, 100, 180, 180]),
    ("192", "2000Gi", {}, [2000, 2000, 4096, 4096]),
    ("10", "20000Mi", {"request_percent": 3, "limit_percent": 10}, [300, 1000, 600, 2000]),
    ("10", "20000Mi", {"min_cpu": "250m", "max_cpu": "400m", "min_memory": "500Mi", "max_memory": "600Mi"},
     [250, 400, 500, 600]),
])
def test_an_agent_takes_a_clamped_share_of_its_node(tronc, cpu, memory, settings, expected):
    (agent,) = agents(tronc, [node("n", {TYPE: "m6i.xlarge"}, cpu, memory)], **settings)
    assert sizes(agent) == expected


def test_the_grouping_label_is_used_everywhere(tronc):
    nodes = [node("a", {"size": "s", TYPE: "x"}), node("b", {"size": "s", TYPE: "y"}), node("c", {TYPE: "x"})]
    objects = agents(tronc, nodes, group_label="size")
    assert reach(tronc, objects) == [["a", "b"], ["c"]]
    assert TYPE not in json.dumps(objects)


def test_the_fallback_group_is_sized_from_the_smallest_of_each_resource(tronc):
    nodes = [node("a", (), "10", "60000Mi"), node("b", (), "30", "20000Mi"), node("c", (), "20", "40000Mi")]
    (agent,), *others = [agents(tronc, order) for order in permutations(nodes)]
    assert sizes(agent) == [200, 500, 400, 1000]
    assert {"key": TYPE, "operator": "DoesNotExist"} in requirements(agent)
    assert others == [[agent]] * 5


def test_an_empty_fallback_name_skips_unlabelled_nodes(tronc):
    assert reach(tronc, agents(tronc, [node("a", {TYPE: "x"}), node("b")], fallback_group="")) == [["a"]]


@pytest.mark.parametrize("values", [
    ["default", None], ["a.b", "a-b", "a_b", "A-B"], ["", "default", None], ["x" * 62 + "a", "x" * 62 + "b"],
], ids=["default", "punctuation", "empty", "long"])
def test_similar_groups_get_distinct_names_and_selectors(tronc, values):
    nodes = [node(f"n{i}", {} if value is None else {TYPE: value}) for i, value in enumerate(values)]
    objects = agents(tronc, nodes)
    assert reach(tronc, objects) == [[one["metadata"]["name"]] for one in nodes]
    assert len({one["metadata"]["name"] for one in objects}) == len(values)
    for one, other in permutations(objects, 2):
        selector = one["spec"]["selector"]["matchLabels"]
        assert not selector.items() <= other["spec"]["template"]["metadata"]["labels"].items()


def test_every_linux_node_gets_exactly_one_agent(tronc):
    nodes = [node("a", {TYPE: "x"}), node("b", {TYPE: "x"}, taints=[GPU_TAINT]),
             node("c", {TYPE: "y"}, unschedulable=True), node("d", taints=[ARM_TAINT]),
             node("typed-windows", {TYPE: "x", OS: "windows"}), node("bare-windows", {OS: "windows"}),
             node("only-windows", {TYPE: "z", OS: "windows"})]
    assert reach(tronc, agents(tronc, nodes)) == [["a", "b"], ["c"], ["d"]]


@pytest.mark.parametrize("key, copied", [
    *((key, False) for key in [
        "karpenter.sh/disrupted", "karpenter.sh/disruption", "karpenter.sh/unregistered",
        "ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler", "node.kubernetes.io/not-ready",
        "node.kubernetes.io/out-of-service", "node.cloudprovider.kubernetes.io/uninitialized",
        "aws-node-termination-handler/spot-itn", "node.cilium.io/agent-not-ready", "readiness.k8s.io/network"]),
    *((key, True) for key in [
        GPU, "CriticalAddonsOnly", "node-role.kubernetes.io/control-plane", "karpenter.sh/controller",
        "node.kubernetes.io/lifecycle"]),
])
def test_an_agent_tolerates_only_lasting_taints_unless_told(tronc, key, copied):
    nodes = [node("a", taints=[{"key": key, "effect": "NoSchedule"}])]
    assert tolerated(*agents(tronc, nodes)) == ({key} if copied else set())
    assert tolerated(*agents(tronc, nodes, tolerations=[{"key": key, "operator": "Exists"}])) == {key}


NODEPOOL = "karpenter.sh/nodepool"
FLEET = [node(f"n{i}", {NODEPOOL: "general", TYPE: kind, ZONE: zone, "team": zone}, f"{10 * i}", f"{20000 * i}Mi")
         for i, (kind, zone) in enumerate([("m6i.xlarge", "a"), ("m6i.2xlarge", "a"), ("c6i.8xlarge", "b")], 1)]


def nodepool(name="general", requirements=(), **spec):
    tests = [{"key": key, "operator": operator, "values": values} for key, operator, *values in requirements]
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name},
            "spec": {"template": {"spec": {"requirements": tests, **spec}}}}


def agent_warnings(tronc, inventory, **settings):
    result = tronc("pools", "render", *site(tronc, {}, inventory, node_agents={"image": AGENT, **settings}))
    assert "DaemonSet" in output(result)
    return result.stderr


ALL_THREE = "Karpenter before 1.14 reserves 1200m cpu and 2400Mi memory for 3 node agents"


@pytest.mark.parametrize("label, others, expected", [
    (TYPE, [], None),
    (TYPE, [nodepool()], ALL_THREE),
    # Karpenter does not work out which types a family allows.
    (TYPE, [nodepool(requirements=[("karpenter.k8s.aws/instance-family", "In", "c6i")])], ALL_THREE),
    (TYPE, [nodepool(requirements=[(TYPE, "In", "m6i.xlarge", "m6i.2xlarge")])], "600m cpu and 1200Mi memory for 2"),
    (TYPE, [nodepool(requirements=[(TYPE, "In", "m6i.xlarge", "r6i.large")])], None),
    (TYPE, [nodepool(), node("unlabelled")], "for 4 node agents"),
    (TYPE, [nodepool(requirements=[(TYPE, "Exists")]), node("unlabelled")], ALL_THREE),
    (TYPE, [nodepool(requirements=[(OS, "In", "windows")])], None),
    (TYPE, [nodepool(taints=[GPU_TAINT])], None),
    (TYPE, [nodepool(taints=[GPU_TAINT | {"effect": "PreferNoSchedule"}])], ALL_THREE),
    (TYPE, [nodepool(), nodepool("spare")], "in 2 NodePools"),
    (ZONE, [nodepool()], "Karpenter reserves 800m cpu and 1600Mi memory for 2"),
    (ZONE, [nodepool(requirements=[("topology.ebs.csi.aws.com/zone", "In", "a")])], None),
    ("team", [nodepool(), node("unlabelled")], None),
    ("team", [nodepool(requirements=[("team", "In", "a", "b")])], "Karpenter reserves 800m cpu"),
])
def test_agents_are_warned_of_just_where_karpenter_adds_them_up(tronc, label, others, expected):
    warnings = agent_warnings(tronc, FLEET + others, group_label=label)
    if expected is None:
        assert warnings == ""
    else:
        assert warnings.count("warning[node-agents-add-up]") == 1 and expected in warnings


def test_the_grouping_that_the_warning_offers_covers_every_node_and_adds_nothing_up(tronc):
    inventory = [*FLEET, node("gpu", {NODEPOOL: "gpu", TYPE: "g5.xlarge"}, taints=[GPU_TAINT]),
                 node("static", {TYPE: "m6i.xlarge"}), nodepool(), nodepool("gpu", taints=[GPU_TAINT])]
    assert f"group_label to {NODEPOOL}" in agent_warnings(tronc, inventory)
    assert agent_warnings(tronc, inventory, group_label=NODEPOOL) == ""
    assert reach(tronc, agents(tronc, inventory, group_label=NODEPOOL)) == [["gpu"], ["n1", "n2", "n3"], ["static"]]


def test_an_agents_settings_stay_text(tronc):
    texts = ["$image", "$(HOME) $label", "a: [b", "*labels", "x\n- y", "true", ""]
    (agent,) = agents(tronc, [node("a")], args=texts, env={f"V{i}": text for i, text in enumerate(texts)})
    assert container(agent)["args"] == [each["value"] for each in container(agent)["env"]] == texts


def test_comments_name_only_the_users_files_as_origins(tronc):
    text = output(tronc("pools", "render", *site(tronc, POOLS | NEURON, [node("a")], node_agents={"image": AGENT})))
    assert {line.strip() for line in text.splitlines() if "# from" in line} == {"# from system.json:1"}


def test_yaml_and_json_hold_the_same_objects(tronc, examples):
    objects = render(tronc, *examples)
    assert len(of_kind(objects)) == 13
    assert json.loads(output(tronc("pools", "render", "-o", "json", *examples)))["items"] == objects


def test_audit_names_the_pool_that_a_daemon_misses_and_the_toleration_to_add(tronc):
    (finding,) = audit(tronc, site(tronc), daemonset(tolerations=[{"key": GPU, "operator": "Exists"}]))
    assert finding["rule"] == "daemonset-misses"
    assert "graviton" in finding["message"] and ARCH in finding["help"][0]


def test_audit_names_the_types_that_a_plugin_lacks(tronc):
    (plugin,) = plugins(tronc, {"gpu": POOLS["gpu"] | {"instance_types": ["g5.xlarge"]}})
    (finding,) = audit(tronc, site(tronc), plugin)
    assert finding["rule"] == "stale-instance-list"
    assert "g5.12xlarge" in json.dumps(finding)


@pytest.mark.parametrize("spec", [
    {"tolerations": ANY_TAINT},
    {"nodeSelector": {POOL: "plain"}},
    {"nodeSelector": {OS: "windows"}},
    {"nodeSelector": {ARCH: "arm64", POOL: "graviton"}, "tolerations": [ARM_TAINT]},
], ids=["everywhere", "one-pool", "windows", "arm64"])
def test_a_daemon_that_reaches_what_it_aims_at_is_no_finding(tronc, spec):
    assert audit(tronc, site(tronc), daemonset(**spec)) == []


PLAIN = {POOL: "plain", ARCH: "amd64", ZONE: "a", TYPE: "m6i.xlarge"}
G5 = {POOL: "gpu", TYPE: "g5.xlarge"}
NODE_FAULTS = {
    "lost-taint": ("missing-taint", node("odd", {POOL: "graviton", ARCH: "arm64"})),
    "no-devices": ("no-devices", node("odd", G5, taints=[GPU_TAINT])),
    "zero-devices": ("no-devices", node("odd", G5, devices={GPU: "0"}, taints=[GPU_TAINT])),
    "arch": ("pool-mismatch", node("odd", PLAIN | {ARCH: "arm64"})),
    "zone": ("pool-mismatch", node("odd", PLAIN | {ZONE: "b"})),
    "type": ("pool-mismatch", node("odd", PLAIN | {TYPE: "r6i.2xlarge"})),
}


@pytest.mark.parametrize("rule, odd", NODE_FAULTS.values(), ids=NODE_FAULTS)
def test_audit_reports_a_node_that_contradicts_its_pool(tronc, rule, odd):
    (finding,) = audit(tronc, site(tronc, nodes=[node("fine", PLAIN), odd]))
    assert (finding["rule"], finding["severity"]) == (rule, "error")
    assert "odd" in finding["message"]


def test_an_undeclared_taint_fails_only_a_strict_audit(tronc):
    flags = site(tronc, nodes=[node("odd", PLAIN, taints=[{"key": "team", "effect": "NoSchedule"}])])
    assert [(one["rule"], one["severity"]) for one in audit(tronc, flags)] == [("undeclared-taint", "warning")]
    assert tronc("pools", "audit", "--strict", *flags).returncode == 1


def test_a_cordon_is_no_finding(tronc):
    cordon = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
    flags = site(tronc, nodes=[node("drained", PLAIN, unschedulable=True, taints=[cordon])])
    assert audit(tronc, flags, daemonset(nodeSelector={POOL: "plain"})) == []


def test_the_example_nodes_and_the_rendered_addons_pass_the_audit(tronc, examples):
    assert rules(audit(tronc, examples)) == []
    assert rules(audit(tronc, examples, *render(tronc, *examples))) == []


@pytest.mark.parametrize("first, faulty, rule", [
    ("arch: amd64", "taints: ['team=ml:NoSchedul']", "invalid-pool"),
    ("arch: amd64", "taints: [{key: team, effect: Never}]", "invalid-value"),
    ("arch: amd64", "taints: ['bad key=ml:NoSchedule']", "invalid-pool"),
    ("arch: amd64", "instance_types: [m7g.xlarge]", "invalid-pool"),
    ("accelerator: nvidia", "instance_types: [trn1.2xlarge]", "invalid-pool"),
])
def test_a_bad_pool_is_an_error_at_its_line_and_nothing_is_rendered(tronc, first, faulty, rule):
    tronc.write({"system.yaml": f"node_pools:\n  good: {{accelerator: nvidia}}\n  bad:\n    {first}\n    {faulty}\n"})
    result = tronc("pools", "render", "--system-config", "system.yaml")
    assert (result.returncode, result.stdout) == (1, "")
    assert "system.yaml:5:" in result.stderr and rule in result.stderr
