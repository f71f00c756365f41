"""CronJobs as a team writes them by hand, and what must stay the same when they are imported."""

import copy

IMAGE = "registry.example.com/app:1"
# Those that tronc always sets, and those that it sets unless the CronJob has them.
OWN_KEYS = ("tronc/", "app.kubernetes.io/managed-by")
DEFAULT_KEYS = {"app.kubernetes.io/name", "app.kubernetes.io/component"}
SCRIPT = """set -e
for name in a b; do
  echo "${name} {name} {shortdate} {{year}} ${year} $$ $(HOME) $$(HOME)" | awk '{print $1}'
done
kubectl get pods -o go-template='{{ range .items }}{{.metadata.name}}{{ end }}'
"""


def cronjob(name="report", container=(), pod=(), job=(), spec=(), metadata=(("namespace", "ads"),)):
    """The least that the API server accepts, with more fields at any level."""
    containers = [{"name": "app", "image": IMAGE, **dict(container)}]
    template = {"spec": {"restartPolicy": "OnFailure", "containers": containers, **dict(pod)}}
    return {
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "metadata": {"name": name, **dict(metadata)},
        "spec": {"schedule": "0 4 * * *", "jobTemplate": {"spec": {"template": template, **dict(job)}}, **dict(spec)},
    }


def pod_spec(manifest):
    return manifest["spec"]["jobTemplate"]["spec"]["template"]["spec"]


def without_additions(manifest, original):
    """A copy, less tronc's labels, annotations and variables."""

    def holders(each):
        job = each["spec"]["jobTemplate"]
        return each, job, job["spec"]["template"]

    manifest = copy.deepcopy(manifest)
    for holder, before in zip(holders(manifest), holders(original), strict=True):
        metadata, old = holder.pop("metadata", {}), before.get("metadata", {})
        for field in ("labels", "annotations"):
            added = DEFAULT_KEYS - set(old.get(field, {}))
            pairs = metadata.pop(field, {}).items()
            if kept := {k: v for k, v in pairs if k not in added and not k.startswith(OWN_KEYS)}:
                metadata[field] = kept
        if metadata or "metadata" in before:
            holder["metadata"] = metadata
    for container in pod_spec(manifest)["containers"]:
        if env := [each for each in container.pop("env", []) if not each["name"].startswith("TRON_")]:
            container["env"] = env
    return manifest


SIDECAR = {"name": "proxy", "image": "registry.example.com/proxy:2", "args": ["--port", "{year}"]}
SHAPES = {
    "entry-point": {},
    "args-only": {"container": {"args": ["--all", "1", "true", "", "null", "0o7", "1e3", "a: b", "~"]}},
    "script": {"container": {"command": ["/bin/sh", "-c"], "args": [SCRIPT]}},
    "script-in-command": {"container": {"command": ["bash", "-ec", SCRIPT]}},
    "env": {
        "container": {
            "env": [
                {"name": "Z", "value": "{shortdate} {{ymd}} ${name} $$"},
                {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
                {"name": "A", "value": "$(POD)-$(Z)"},
                {"name": "TEXT", "value": "SECRET(text)"},
                {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "db", "key": "k", "optional": True}}},
                {"name": "spring.profile", "value": "007"},
            ],
            "envFrom": [{"secretRef": {"name": "db"}}, {"prefix": "X_", "configMapRef": {"name": "app"}}],
        }
    },
    "two-containers": {"pod": {"containers": [{"name": "app", "image": IMAGE}, SIDECAR]}},
    "second-is-main": {"pod": {"containers": [SIDECAR, {"name": "main", "image": IMAGE}]}},
    "init-container": {"pod": {"initContainers": [SIDECAR | {"restartPolicy": "Always"}]}},
    "replace": {
        "spec": {
            "schedule": "@hourly",
            "timeZone": "Europe/Berlin",
            "concurrencyPolicy": "Replace",
            "startingDeadlineSeconds": 90,
            "successfulJobsHistoryLimit": 0,
        },
        "job": {"ttlSecondsAfterFinished": 0, "activeDeadlineSeconds": 61, "backoffLimit": 2},
    },
    "suspended": {"spec": {"suspend": True, "schedule": "*/5 1-3 ? JAN,jul mon-fri"}},
    "indexed": {
        "pod": {"restartPolicy": "Never"},
        "job": {
            "completionMode": "Indexed",
            "completions": 4,
            "parallelism": 2,
            "podFailurePolicy": {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [3]}}]},
        },
    },
    "chart-labels": {
        "metadata": {
            "namespace": "ads",
            "labels": {"app.kubernetes.io/name": "chart", "app.kubernetes.io/managed-by": "Helm"},
            "annotations": {"example.com/template": "{{ .Values.day }} {shortdate}"},
        }
    },
    "hardened": {
        "container": {
            "securityContext": {"capabilities": {"drop": ["ALL"], "add": ["NET_ADMIN"]}},
            "resources": {"requests": {"cpu": "250m"}, "limits": {"memory": "1Gi"}},
            "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
        },
        "pod": {
            "serviceAccountName": "reader.v2",
            "nodeSelector": {"region": "west", "kubernetes.io/arch": "arm64"},
            "tolerations": [{"operator": "Exists"}],
            "volumes": [{"name": "tmp", "emptyDir": {}}],
        },
    },
}
