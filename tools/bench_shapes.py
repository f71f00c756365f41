"""Inputs that are large along one dimension each, for the scaling table of tools/bench."""
import glob
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# From a path to its text, or to a value to write as JSON on one line.
Files = dict[str, Any]

FILE = "soa/s/tron-prod.yaml"
AFTER = "after/s/tron-prod.yaml"
ZONES = ["us-west-2a", "us-west-2b", "us-west-2c"]
DIFF = "diff --to-soa-dir {}/after"
NODES = " --state {}/nodes.json"


@dataclass(frozen=True)
class Shape:
    name: str
    size: int
    files: Callable[[int], Files]
    commands: list[str]

    def write(self, size: int, root: Path) -> None:
        files = self.files(size)
        system = {"cluster": "prod", "docker_registry": "r.example.com", "enable_tron_tsc": True}
        files["system.json"] = system | files.get("system.json", {})
        for service in {name.rsplit("/", 1)[0] for name in files if name.endswith("/tron-prod.yaml")}:
            files.setdefault(f"{service}/deployments.json", deployments(["prod"]))
        for name, content in files.items():
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))

    @staticmethod
    def arguments(command: str, root: Path) -> list[str]:
        """`{}` in a command is the folder of the files, and `*` is expanded as by a shell."""
        words = f"{command} -d {{}}/soa --system-config {{}}/system.json".split()
        filled = [word.replace("{}", str(root)) for word in words]
        return [one for word in filled for one in (sorted(glob.glob(word)) if "*" in word else [word])]


SHAPES: list[Shape] = []


def shape(name: str, size: int, *commands: str) -> Callable[[Callable[[int], Files]], Callable[[int], Files]]:
    def add(files: Callable[[int], Files]) -> Callable[[int], Files]:
        SHAPES.append(Shape(name, size, files, list(commands)))
        return files

    return add


def each(n: int, text: str) -> str:
    """`text` for each number below n, which stands in it as #."""
    return ", ".join(text.replace("#", str(i)) for i in range(n))


def job(name: str, actions: Iterable[tuple[str, str]], own: str = "deploy_group: prod") -> str:
    steps = "".join(f"    {action}: {{command: ./run, {settings}}}\n" for action, settings in actions)
    return f"{name}:\n  schedule: daily 04:00\n  {own}\n  actions:\n{steps}"


def jobs(n: int, settings: Callable[[int], str]) -> str:
    return "".join(job(f"job_{i}", [("run", settings(i))]) for i in range(n))


def one_action(settings: str) -> str:
    return job("job", [("run", settings)])


def services(n: int, settings: Callable[[int], str], root: str = "soa") -> Files:
    return {f"{root}/s{i}/tron-prod.yaml": one_action(settings(i)) for i in range(n)}


def deployments(groups: Iterable[str]) -> dict[str, Any]:
    return {"v2": {"deployments": {group: {"docker_image": "i:1", "git_sha": "a" * 40} for group in groups}}}


def listed(items: Iterable[Any]) -> dict[str, Any]:
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


def node(number: int, pool: str = "default") -> dict[str, Any]:
    labels = {
        "kubernetes.io/hostname": f"n{number}",
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
        "topology.kubernetes.io/zone": ZONES[number % 3],
        "yelp.com/pool": pool,
    }
    sizes = {"cpu": "15", "memory": "60Gi", "ephemeral-storage": "89Gi", "pods": "58"}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"n{number}", "labels": labels}, "status": {"allocatable": sizes}}


def pod(name: str, container: dict[str, Any] | None = None, **spec: Any) -> dict[str, Any]:
    containers = [{"name": "c", "image": "i"} | (container or {})]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": containers} | spec}


def gpu_pools(n: int) -> Files:
    pool = {"arch": "amd64", "zones": ZONES, "accelerator": "nvidia", "instance_types": ["g5.xlarge", "g5.12xlarge"]}
    return {"system.json": {"node_pools": {f"pool{i}": pool | {"taints": [f"p{i}=x:NoSchedule"]} for i in range(n)}}}


@shape("jobs in one file", 10_000, "validate", "compile --emit tronfig", "compile", "compile --emit argo", "explain", "schedule")
def many_jobs(n: int) -> Files:
    return {FILE: jobs(n, lambda i: "")}


@shape("actions in a chain", 10_000, "validate", "compile --emit tronfig", "compile", "deps", "schedule")
def long_chain(n: int) -> Files:
    return {FILE: job("job", [(f"a{i}", f"requires: [a{i - 1}]" if i else "") for i in range(n)])}


@shape("aliases of one job", 20_000, "validate", "compile --emit argo")
def aliases(n: int) -> Files:
    template = job("_job", [("run", "")]).replace("_job:", "_job: &job")
    return {FILE: template + "".join(f"job_{i}: *job\n" for i in range(n))}


@shape("findings on one line", 10_000, "check {}/pods.json")
def one_line(n: int) -> Files:
    return {FILE: "", "pods.json": listed(pod(f"p{i}", restartPolicy="never") for i in range(n))}


@shape("pods that each fit 1,000 nodes", 10_000, "check {}/pods.json --format json" + NODES)
def pods_and_nodes(n: int) -> Files:
    return {FILE: "", "pods.json": listed(pod(f"p{i}") for i in range(n)), "nodes.json": listed(map(node, range(1000)))}


@shape("suppressions", 10_000, "validate")
def suppressions(n: int) -> Files:
    return {FILE: jobs(n, lambda i: "cluster: x").replace("}\n", "}  # tronc: ignore[ignored-key]\n")}


@shape("unknown deploy groups", 4000, "validate", "compile")
def deploy_groups(n: int) -> Files:
    return {
        FILE: "".join(job(f"job_{i}", [("run", "")], f"deploy_group: group-{i}x") for i in range(n)),
        "soa/s/deploy.yaml": {"pipeline": [{"step": f"group-{i}"} for i in range(n)]},
        "soa/s/deployments.json": deployments(f"group-{i}" for i in range(n)),
    }


@shape("unpublished triggers", 4000, "validate")
def unpublished_triggers(n: int) -> Files:
    return {FILE: jobs(n, lambda i: f"trigger_downstreams: true, triggered_by: ['s.job_{i}.main.shortdate.{{shortdate}}']")}


@shape("pools that nothing fits", 2000, "validate")
def full_pools(n: int) -> Files:
    return gpu_pools(n) | {FILE: jobs(n, lambda i: f"pool: pool{i}, gpus: 16")}


@shape("changed variables", 20_000, DIFF)
def changed_variables(n: int) -> Files:
    return {FILE: one_action(f"env: {{{each(n, 'V#: x')}}}"), AFTER: one_action(f"env: {{{each(n, 'V#: z')}}}")}


@shape("variables that refer to others", 10_000, "validate")
def references(n: int) -> Files:
    return {FILE: one_action(f"env: {{{each(n, 'V#: $(W#)')}}}")}


@shape("selectors on one line", 10_000, "validate", "explain")
def selectors(n: int) -> Files:
    return {FILE: one_action(f"node_selectors: {{{each(n, 'k#: a')}}}")}


@shape("selectors around one conflict", 10_000, "validate")
def conflict(n: int) -> Files:
    return gpu_pools(1) | {FILE: one_action(f"pool: pool0, gpus: 16, node_selectors: {{{each(n, 'k#: [a]')}}}")}


@shape("blacklisted habitats", 10_000, "validate")
def blacklist(n: int) -> Files:
    return {FILE: one_action(f"deploy_blacklist: [{each(n, '[habitat, h#]')}]")}


@shape("extended resources", 10_000, "validate")
def resources(n: int) -> Files:
    return {FILE: one_action(f"extended_resources: {{{each(n, 'example.com/r#: 1')}}}")}


@shape("volumes", 10_000, "compile")
def volumes(n: int) -> Files:
    return {FILE: one_action(f"extra_volumes: [{each(n, '{containerPath: /v#, hostPath: /v#, mode: RO}')}]")}


@shape("labels in a pod patch", 10_000, "compile")
def patch_labels(n: int) -> Files:
    return {FILE: one_action(f"pod: {{metadata: {{labels: {{{each(n, 'k#: a')}}}}}}}")}


@shape("events of one action", 10_000, "deps", "schedule")
def events(n: int) -> Files:
    publisher = job("job", [("run", f"trigger_downstreams: {{{each(n, 'k#: a')}}}")])
    return {FILE: publisher + job("next", [("run", f"triggered_by: [{each(n, 's.job.run.k#.a')}]")])}


@shape("pools in use", 2000, "validate", "schedule", "diff --move-pool pool0=pool1")
def pools(n: int) -> Files:
    return gpu_pools(n) | {FILE: jobs(n, lambda i: f"pool: pool{i}, gpus: 1")}


@shape("misspelt pools", 1000, "validate")
def misspelt_pools(n: int) -> Files:
    return gpu_pools(n) | {FILE: jobs(n, lambda i: f"pool: poolx{i}")}


@shape("changed files", 4000, "validate {}/soa/*/tron-prod.yaml")
def changed_files(n: int) -> Files:
    return services(n, lambda i: "")


@shape("services to move", 4000, "diff --move-pool p=q --format patch" + NODES, "compile --runs 2026-01-01 --emit job")
def moving_services(n: int) -> Files:
    return services(n, lambda i: "pool: p") | {"nodes.json": listed([node(0, "p"), node(1, "q")])}


@shape("faults with a fix", 10_000, "validate --format sarif", "validate --format patch")
def fixes(n: int) -> Files:
    return {FILE: jobs(n, lambda i: "cpu: 1")}
