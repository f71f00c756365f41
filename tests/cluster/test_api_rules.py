"""`check` calls an object valid exactly when a strict dry run accepts it."""

import json
import subprocess

import yaml

from control_plane import program

TERM = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{%s}]}}"
CLAIM = "ephemeral: {volumeClaimTemplate: {spec: {%s}}}"
CPU = "resource: limits.cpu, containerName: c"
SIZE = "resources: {requests: {storage: 1Gi}}"

# Each line adds to a valid object, at the place that its list is named for.
CONTAINERS = """
livenessProbe: {httpGet: {port: 80}, successThreshold: 0}
livenessProbe: {httpGet: {port: "80"}}
livenessProbe: {httpGet: {port: http, scheme: HTTPS, httpHeaders: [{name: X-A, value: b}]}}
livenessProbe: {httpGet: {port: 80, scheme: http}}
livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: a_b, value: b}]}}
livenessProbe: {httpGet: {path: /}}
livenessProbe: {}
livenessProbe: {exec: {}}
livenessProbe: {exec: {command: [a]}, tcpSocket: {port: 1}}
livenessProbe: {tcpSocket: {port: 65536}}
livenessProbe: {grpc: {port: 1}, successThreshold: 2}
livenessProbe: {grpc: {port: 1}, period: 2}
readinessProbe: {grpc: {port: 1}, successThreshold: 2}
readinessProbe: {grpc: {port: 1}, terminationGracePeriodSeconds: 2}
startupProbe: {grpc: {port: 1}, terminationGracePeriodSeconds: 0}
startupProbe: {grpc: {port: http}}
startupProbe: {grpc: {port: 1}, periodSeconds: -1}
lifecycle: {}
lifecycle: {preStop: {}}
lifecycle: {preStop: {sleep: {seconds: 0}}}
lifecycle: {preStop: {sleep: {}}}
lifecycle: {preStop: {sleep: {seconds: 30}}, postStart: {tcpSocket: {port: 1}}}
lifecycle: {preStop: {sleep: {seconds: 31}}}
ports: [{containerPort: 1, name: a-name-of-16-chr}]
ports: [{containerPort: 1, name: a}, {containerPort: 2, name: a}]
"""
PODS = f"""
initContainers: [{{name: i, image: i, startupProbe: {{grpc: {{port: 1}}}}}}]
initContainers: [{{name: i, image: i, lifecycle: {{}}}}]
initContainers: [{{name: i, image: i, restartPolicy: Always, startupProbe: {{grpc: {{port: 1}}}}}}]
{TERM % "topologyKey: a"}
{TERM % "labelSelector: {}"}
{TERM % "topologyKey: a, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [a]"}
{TERM % "topologyKey: a, labelSelector: {app: a}"}
{TERM % "topologyKey: a, namespaces: [A]"}
{TERM % "topologyKey: a, matchLabelKeys: [a]"}
{TERM % "topologyKey: a, labelSelector: {}, matchLabelKeys: [a]"}
{TERM % "topologyKey: a, labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [a]"}
{TERM % "topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: In}]}"}
{TERM % "topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: In, values: [a b]}]}"}
affinity: {{podAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 1}}]}}}}
"""
VOLUMES = f"""
nfs: {{server: a, path: /}}
nfs: {{server: a, path: a}}
nfs: {{path: /}}
csi: {{driver: A.b, volumeAttributes: {{a: b}}}}
csi: {{driver: a_b}}
csi: {{driver: a, volumeAttributes: {{a: true}}}}
csi: {{driver: a, nodePublishSecretRef: {{}}}}
image: {{reference: a, pullPolicy: Sometimes}}
downwardAPI: {{}}
downwardAPI: {{items: [{{path: a}}]}}
downwardAPI: {{items: [{{path: a, fieldRef: {{fieldPath: "metadata.labels['a']"}}}}]}}
downwardAPI: {{items: [{{path: a, fieldRef: {{fieldPath: spec.nodeName}}}}]}}
downwardAPI: {{items: [{{path: a, resourceFieldRef: {{resource: limits.cpu}}}}]}}
downwardAPI: {{items: [{{path: a, resourceFieldRef: {{resource: limits.cpu, containerName: c}}}}]}}
downwardAPI: {{items: [{{path: a, resourceFieldRef: {{{CPU}, divisor: 1m}}}}]}}
downwardAPI: {{items: [{{path: a, resourceFieldRef: {{{CPU}, divisor: 1Mi}}}}]}}
projected: {{sources: [{{}}]}}
projected: {{sources: [{{secret: {{}}}}]}}
projected: {{sources: [{{secret: {{name: a}}, configMap: {{name: a}}}}]}}
projected: {{sources: [{{secret: {{name: a, items: [{{key: a, path: a}}, {{key: b, path: a}}]}}}}]}}
projected: {{sources: [{{serviceAccountToken: {{path: /a}}}}]}}
ephemeral: {{}}
{CLAIM % f"accessModes: [ReadWriteOnce], {SIZE}"}
{CLAIM % f"accessModes: [ReadWriteOnce, ReadWriteOncePod], {SIZE}"}
{CLAIM % f"accessModes: [ReadWriteOnce], dataSource: {{kind: A, name: a}}, {SIZE}"}
{CLAIM % "accessModes: [ReadWriteOnce]"}
{CLAIM % SIZE}
"""
FAILURE_RULES = """
action: FailJob, onExitCodes: {operator: In, values: [1, 2], containerName: c}
action: FailJob, onExitCodes: {operator: In, values: [2, 1]}
action: FailJob, onExitCodes: {operator: In, values: [0]}
action: FailJob, onExitCodes: {operator: NotIn, values: [0]}, onPodConditions: []
action: FailJob, onExitCodes: {operator: In, values: [1], containerName: d}
action: FailIndex, onExitCodes: {operator: In, values: [1]}
action: Ignore, onPodConditions: [{type: DisruptionTarget}]
action: Ignore, onPodConditions: [{type: A, status: "true"}]
action: Retry, onPodConditions: [{type: A}]
action: Ignore
"""
INDEXED_JOBS = """
podFailurePolicy: {}
podFailurePolicy: {}, podReplacementPolicy: TerminatingOrFailed
maxFailedIndexes: 1
maxFailedIndexes: 6, backoffLimitPerIndex: 1
maxFailedIndexes: 5, backoffLimitPerIndex: 0
successPolicy: {}
successPolicy: {rules: [{}]}
successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 4}]}
successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 5}]}
successPolicy: {rules: [{succeededIndexes: "5"}]}
successPolicy: {rules: [{succeededIndexes: "1-1"}]}
successPolicy: {rules: [{succeededIndexes: ""}]}
successPolicy: {rules: [{succeededCount: 0}]}
"""
STATEFUL_CLAIMS = f"""
spec: {{accessModes: [ReadWriteOnce], {SIZE}}}
spec: {{{SIZE}}}
spec: {{accessModes: [ReadWriteOnce]}}
"""
# Not "localtime": a server takes it if its own machine has that file, and tronc never does.
TIME_ZONES = """
UTC utc UTC0 GMT0 Etc/UTC Etc/GMT+12 Etc/GMT+13 Local PST PST8PDT US/Pacific us/pacific US UTC/
/UTC Etc//UTC Etc/../UTC Fixed/UTC+01:00:00 America/Argentina/ComodRivadavia Asia/Calcutta Europe/Kyiv
""".split() + [""]


def each(lines):
    return [yaml.safe_load("{" + line + "}") for line in lines.strip().splitlines()]


def pod(container=None, **spec):
    return {"containers": [{"name": "c", "image": "i", **(container or {})}], **spec}


def job(spec=None, **fields):
    template = {"spec": {**(spec or pod()), "restartPolicy": "Never"}}
    return {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": template, **fields}}


def cron_job(zone):
    spec = {"schedule": "@hourly", "timeZone": zone, "jobTemplate": {"spec": job()["spec"]}}
    return {"apiVersion": "batch/v1", "kind": "CronJob", "spec": spec}


def stateful_set(claim):
    spec = {
        "selector": {"matchLabels": {"a": "b"}},
        "template": {"metadata": {"labels": {"a": "b"}}, "spec": pod()},
        "volumeClaimTemplates": [{"metadata": {"name": "v"}, **claim}],
    }
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": spec}


def manifests():
    pods = [pod(one) for one in each(CONTAINERS)] + [pod(**one) for one in each(PODS)]
    pods += [pod(volumes=[{"name": "v", **one}]) for one in each(VOLUMES)]
    found = [job(one) for one in pods] + [{"apiVersion": "v1", "kind": "Pod", "spec": one} for one in pods]
    found += [job(podFailurePolicy={"rules": [one]}) for one in each(FAILURE_RULES)]
    found += [job(completionMode="Indexed", completions=5, **one) for one in each(INDEXED_JOBS)]
    found += [cron_job(zone) for zone in TIME_ZONES]
    found += [stateful_set(one) for one in each(STATEFUL_CLAIMS)]
    return {f"m{i}": {**one, "metadata": {"name": f"m{i}", "labels": {"a": "b"}}} for i, one in enumerate(found)}


def test_valid_is_what_a_strict_dry_run_accepts(tronc, cluster):
    objects = manifests()
    stream = "\n".join(map(json.dumps, objects.values()))
    dry_run = ["create", "--dry-run=server", "--validate=strict", "-oname", "-f-"]
    server = subprocess.run(
        [program("kubectl"), f"--kubeconfig={cluster.kubeconfig}", *dry_run],
        input=stream,
        env=cluster.environment,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    accepted = {line.split("/")[1] for line in server.stdout.split()}
    assert 0 < len(accepted) < len(objects), server.stderr

    checked = json.loads(tronc("check", "-", "--format", "json", stdin=stream).stdout)["objects"]
    valid = {one["name"] for one in checked if one["valid"]}
    wrong = [f"valid={name in valid}: {json.dumps(objects[name])}" for name in sorted(valid ^ accepted)]
    assert not wrong, "\n".join(wrong)
