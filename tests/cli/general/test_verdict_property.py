"""For generated actions and clusters, `validate`, `explain`, `diff` and `check` give one verdict and one cause."""

import json
import random
import re

import pytest

from fleet import action, job, write_services, write_state

ZONE = "topology.kubernetes.io/zone"
ARCH = "kubernetes.io/arch"
POOLS = ["p", "q", "r"]
TAINT = {"key": "reserved", "value": "yes", "effect": "NoSchedule"}
TYPES = ["m6i.xlarge", "c6i.4xlarge", "m7g.2xlarge", "r6i.2xlarge"]
ACTIONS = 40

# How the words of any command name a need.
NEEDS = {"cpu": r"\bcpu\b", "memory": r"\bmemory\b", "disk": r"\bdisk\b|ephemeral-storage", "zone": ZONE, "arch": ARCH,
         "ssd": r"\bssd\b", "taint": r"taint|tolerat"}


def needs_in(*texts):
    return {need for need, words in NEEDS.items() if re.search(words, " ".join(texts))}


def random_node(rng, name, pool):
    labels = {"pool": pool, ZONE: rng.choice("ab"), ARCH: rng.choice(["amd64", "amd64", "arm64"])}
    labels |= rng.choice([{}, {"ssd": "yes"}])
    sizes = {"cpu": rng.choice(["4", "16"]), "memory": rng.choice(["8Gi", "64Gi"]), "ephemeral-storage": rng.choice(["10Gi", "99Gi"]), "pods": "99"}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "spec": {"taints": [TAINT] * (rng.random() < 0.2)}, "status": {"allocatable": sizes}}


def random_node_pool(rng, pool):
    requirements = [{"key": "node.kubernetes.io/instance-type", "operator": "In", "values": rng.sample(TYPES, 2)}]
    requirements += rng.choice([[], [{"key": ZONE, "operator": "In", "values": ["a"]}]])
    spec = {"nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "d"},
            "requirements": requirements, "taints": [TAINT] * (rng.random() < 0.2)}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": pool},
            "spec": {"template": {"metadata": {"labels": {"pool": pool}}, "spec": spec}}}


def random_cluster(rng):
    """Each pool has Nodes, a NodePool, or both. The RuntimeClass adds a selector to its pods."""
    objects = [{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "fast"}, "handler": "runc",
                "scheduling": {"nodeSelector": {"ssd": "yes"}}}]
    for pool in POOLS:
        nodes = rng.choice([0, 1, 2, 4])
        objects += [random_node(rng, f"{pool}{i}", pool) for i in range(nodes)]
        if nodes == 0 or rng.random() < 0.3:
            objects.append(random_node_pool(rng, pool))
    return objects


def random_action(rng):
    def rarely(usual, *others):
        return rng.choice(others) if rng.random() < 0.25 else usual

    selectors = rarely({}, {ZONE: ["a"]}, {ZONE: ["b"]}, {ZONE: ["c"]}) | rarely({}, {ARCH: ["amd64"]}, {ARCH: ["arm64"]})
    spec = rarely({}, {"runtimeClassName": "fast"}, {"tolerations": [TAINT]})
    return action(pool=rng.choice(POOLS), cpus=rarely(1, 8, 40), mem=rarely(512, 20000, 200000), disk=rarely(512, 50000),
                  node_selectors=selectors, **({"pod": {"spec": spec}} if spec else {}))


def report(tronc, *args):
    result = tronc(*args, "--format", "json")
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


def unschedulable(diagnostics):
    return {subject: one for one in diagnostics if one["rule"] == "unschedulable" for subject in one["subjects"]}


def causes_of(diff):
    return {one["id"]: cause["cause"] for cause in diff["causes"] if cause.get("rule") == "unschedulable" for one in cause["actions"]}


def labels_of(fault):
    return sorted([fault["label"], *(one["label"] for one in fault["related"])])


@pytest.mark.parametrize("seed", range(12))
def test_one_verdict_and_one_cause(tronc, seed):
    rng = random.Random(seed)
    flags = ["--set", "profile=kubernetes", "--set", "pool_label=pool", *write_state(tronc, *random_cluster(rng))]
    actions = {f"j{i}": random_action(rng) for i in range(ACTIONS)}
    for tree, prefix in (("soa", ""), ("unmoved", "old-")):
        jobs = {name: job("0 4 * * *", {"run": keys | {"pool": prefix + keys["pool"]}}, image="registry.example.com/app:1")
                for name, keys in actions.items()}
        write_services(tronc, **{f"{tree}/a": jobs})
    tronc.write({"empty/a/tron-prod.yaml": json.dumps({"other": job("0 9 * * *", image="x")})})

    explanation = tronc("explain", "a", "-d", "soa", *flags, "--format", "json")
    explained = {one["id"]: one for one in json.loads(explanation.stdout)["actions"]}
    shown = dict(re.findall(r"^\w+\[unschedulable\]: (\S+)(.*?)\n\n", explanation.stderr, re.M | re.S))
    verdicts = {name: one["verdict"] for name, one in explained.items()}
    impossible = {name for name, verdict in verdicts.items() if verdict == "impossible"}
    assert len(verdicts) == ACTIONS and 0 < len(impossible) < ACTIONS

    validated = report(tronc, "validate", "-d", "soa", *flags)
    faults = unschedulable(validated["diagnostics"])
    assert set(faults) == impossible
    for verdict in ("possible", "unknown", "impossible"):
        assert validated["summary"][verdict] == list(verdicts.values()).count(verdict)

    compiled = tronc("compile", "-d", "soa", *flags, "--warn", "unschedulable", "-o", "json")
    assert compiled.returncode == 0, compiled.stderr
    tronc.write({"pods.json": compiled.stdout})
    checked = report(tronc, "check", "pods.json", "-d", "soa", *flags)

    def action_of(pod):
        return f"a.{pod.split('.')[1]}.run"

    assert {action_of(one["name"]): one["verdict"] for one in checked["objects"]} == verdicts
    assert {action_of(one["name"]): one["nodes"] for one in checked["objects"]} == {name: one["nodes"] for name, one in explained.items()}
    pod_faults = {action_of(pod): fault for pod, fault in unschedulable(checked["diagnostics"]).items()}
    assert set(pod_faults) == impossible

    added = report(tronc, "diff", "-d", "empty", "--to-soa-dir", "soa", *flags)
    causes = causes_of(added)
    assert set(causes) == {one["id"] for one in added["actions"] if one["regression"]} == impossible

    moves = [word for pool in POOLS for word in ("--move-pool", f"old-{pool}={pool}")]
    move = report(tronc, "diff", "-d", "unmoved", *moves, *flags)
    assert causes_of(move) == causes
    moved = {one["id"]: one for one in move["actions"]}
    assert {name for name, one in moved.items() if one["readiness"] == "blocked"} == impossible
    assert {verdicts[name] for name, one in moved.items() if one["readiness"] == "ready"} <= {"possible"}

    for name in sorted(impossible):
        cause = needs_in(*labels_of(faults[name]))
        assert cause, faults[name]
        assert needs_in(*labels_of(pod_faults[name])) == cause, name
        assert needs_in(causes[name]) == cause, name
        assert all(words in shown[name] for words in labels_of(faults[name]) + faults[name]["help"]), name
    for name in sorted(impossible):
        assert moved[name]["cause"] in [*labels_of(faults[name]), causes[name]], name
