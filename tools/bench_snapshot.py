"""Snapshots of a cluster for tools/bench, as `kubectl get nodes,pods -A -o json` prints them."""
import json
import random
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ZONES = ["us-west-2a", "us-west-2b", "us-west-2c"]
POOLS = ["default", "batch", "gpu", "arm64"]
TYPES = ["m6i.4xlarge", "m6i.8xlarge", "r6i.4xlarge", "c6i.4xlarge"]
STARTED = "2025-01-06T04:00:00Z"


def node_name(number: int) -> str:
    return f"ip-10-{number // 250}-{number % 250}-7.us-west-2.compute.internal"


def node(rng: random.Random, number: int, image_count: int) -> dict[str, Any]:
    """As kubectl prints one. No two have quite the same memory, as in a real cluster."""
    name = node_name(number)
    labels = {
        "kubernetes.io/hostname": name,
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
        "karpenter.sh/capacity-type": rng.choice(["spot", "on-demand"]),
        "node.kubernetes.io/instance-type": rng.choice(TYPES),
        "topology.kubernetes.io/zone": rng.choice(ZONES),
        "yelp.com/pool": rng.choice(POOLS),
    }
    memory = f"{59_000_000 + rng.randrange(9999)}Ki"
    sizes = {"cpu": "15890m", "memory": memory, "ephemeral-storage": "95551679124", "pods": "234"}
    repository = "registry.example.com/services-service"
    images = [
        {
            "names": [f"{repository}_{i}@sha256:{rng.getrandbits(256):064x}", f"{repository}_{i}:paasta-{rng.getrandbits(160):040x}"],
            "sizeBytes": rng.randrange(10**9),
        }
        for i in range(image_count)
    ]
    conditions = [{"type": kind, "status": "False"} for kind in ("MemoryPressure", "DiskPressure", "PIDPressure")]
    status = {"allocatable": sizes, "capacity": sizes, "conditions": conditions, "images": images}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"labels": labels, "name": name}, "spec": {}, "status": status}


def pod_spec(service: str) -> dict[str, Any]:
    """Its replicas keep away from each other, so the other pods' labels and terms all count."""
    size = {"cpu": "250m", "ephemeral-storage": "1Gi", "memory": "1Gi"}
    container = {
        "env": [{"name": name, "value": service} for name in ("SERVICE", "LOG_STREAM")],
        "image": f"registry.example.com/{service}:v1",
        "name": "main",
        "ports": [{"containerPort": 8888, "protocol": "TCP"}],
        "resources": {"limits": size, "requests": size},
    }
    term = {"labelSelector": {"matchLabels": {"app": service}}, "topologyKey": "kubernetes.io/hostname"}
    return {
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}},
        "containers": [container],
        "restartPolicy": "Always",
        "tolerations": [{"effect": "NoExecute", "key": "node.kubernetes.io/not-ready", "operator": "Exists"}],
    }


def running_pod(rng: random.Random, number: int, nodes: int) -> dict[str, Any]:
    service = f"service-{number // 20}"
    name = f"{service}-{rng.getrandbits(40):010x}"
    labels = {"app": service, "pod-name": name, "pod-template-hash": f"{number // 20:010x}", "team": f"team-{number // 900}"}
    metadata = {
        "creationTimestamp": STARTED,
        "labels": labels | {f"example.com/{key}": service for key in ("config", "instance", "service", "version")},
        "name": name,
        "namespace": labels["team"],
        "ownerReferences": [{"apiVersion": "apps/v1", "controller": True, "kind": "ReplicaSet", "name": service}],
        "uid": f"{rng.getrandbits(128):032x}",
    }
    container = {"containerID": f"containerd://{rng.getrandbits(256):064x}", "name": "main", "ready": True, "restartCount": 0}
    status = {
        "conditions": [{"lastTransitionTime": STARTED, "status": "True", "type": kind} for kind in ("Ready", "PodScheduled")],
        "containerStatuses": [container | {"state": {"running": {"startedAt": STARTED}}}],
        "phase": "Running",
    }
    spec = pod_spec(service) | {"nodeName": node_name(number % nodes)}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def cluster_objects(nodes: int, images: int, pods: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(1)
    yield from (node(rng, number, images) for number in range(nodes))
    yield from (running_pod(rng, number, nodes) for number in range(pods))


def write_snapshot(path: Path, nodes: int, images: int, pods: int) -> None:
    """Each node lists `images` images. An object at a time, since the whole may take a gigabyte."""
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [')
        for number, item in enumerate(cluster_objects(nodes, images, pods)):
            file.write((",\n" if number else "\n") + textwrap.indent(json.dumps(item, indent=4), " " * 8))
        file.write('\n    ],\n    "kind": "List"\n}\n')


def write_new_pod(path: Path) -> None:
    """One more replica of the snapshot's first service."""
    metadata = {"labels": {"app": "service-0"}, "name": "new", "namespace": "team-0"}
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec("service-0")}))


def cronjob(number: int) -> dict[str, Any]:
    container = {
        "name": "job",
        "image": f"registry.example.com/batch-{number % 200}:1.{number % 7}",
        "command": ["/app/run", "--shard", str(number)],
        "env": [{"name": "LOG_LEVEL", "value": "info"}, {"name": "TABLE", "value": f"table_{number}"}],
        "resources": {"requests": {"cpu": "250m", "memory": "512Mi"}, "limits": {"memory": f"{1 + number % 4}Gi"}},
        "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
    }
    pod = {"restartPolicy": "OnFailure", "containers": [container], "volumes": [{"name": "scratch", "emptyDir": {}}]}
    job = {"spec": {"backoffLimit": number % 3, "template": {"spec": pod}}}
    return {
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "metadata": {"name": f"job-{number}", "namespace": f"team-{number // 50}", "labels": {"app": f"job-{number}"}},
        "spec": {"schedule": f"{number % 60} {number % 24} * * *", "concurrencyPolicy": "Forbid", "jobTemplate": job},
    }


def write_cronjobs(path: Path, count: int) -> None:
    """Fifty to a namespace."""
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [cronjob(i) for i in range(count)]}, indent=4))
