"""Small workloads and cluster objects, and what `check` makes of them."""

import json

import yaml

from fleet import write_state

IMAGE = "registry.example.com/report:1"


def thing(api_version, kind, name, spec, **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def container(name="main", **fields):
    return {"name": name, "image": IMAGE, **fields}


def limits(amounts):
    return {"resources": {"limits": amounts}}


def pod(main=None, **spec):
    """A Pod whose one container has the fields `main`."""
    spec = {"restartPolicy": "Never", "containers": [container(**(main or {}))], **spec}
    return thing("v1", "Pod", "report", spec, namespace="default")


def job(main=None, metadata=None, **spec):
    template = {"spec": pod(main, **spec)["spec"]}
    return thing("batch/v1", "Job", "report", {"template": template}, namespace="default", **(metadata or {}))


def node(name="n1", labels=None, taints=(), devices=None, version=None):
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", **(labels or {})}
    status = {"allocatable": {"cpu": "16", "memory": "60Gi", "ephemeral-storage": "400Gi", "pods": "110", **(devices or {})}}
    if version:
        status["nodeInfo"] = {"kubeletVersion": version}
    return thing("v1", "Node", name, {"taints": list(taints)}, labels=labels) | {"status": status}


def check(tronc, manifest, *state, flags=()):
    """The JSON report on one object, in the cluster that `state` makes up."""
    tronc.write({"a.yaml": yaml.safe_dump(manifest)})
    result = tronc("check", "a.yaml", "--format", "json", *flags, *(write_state(tronc, *state) if state else []))
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


def rules(report):
    return [one["rule"] for one in report["diagnostics"]]


def outcome(report):
    (one,) = report["objects"]
    return one["verdict"], rules(report)
