"""Workloads that the API server accepts, and that never start or never end."""

import json

import pytest

from emitted import findings
from manifests import check, container, job, limits, node, outcome, pod, rules, thing
from plain import write_plain

PROXY = container("db", image="gcr.io/cloud-sql-connectors/cloud-sql-proxy:2.14.0")
URL = {"name": "URL", "value": "postgres://report:$(PASSWORD)@db/orders"}
PASSWORD = {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}
LINE = "mkdir -p /data/out && /app/report"
GUARD = {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}}
FORBID = {"concurrencyPolicy": "Forbid"}
DEADLINE = {"activeDeadlineSeconds": 1800}


def cronjob(own, of_job=None, **of_pod):
    template = {"spec": job(**of_pod)["spec"] | (of_job or {})}
    return thing("batch/v1", "CronJob", "report", {"schedule": "15 * * * *", "jobTemplate": template, **own})


def root_init(**context):
    init = container("chown", securityContext={"runAsUser": 0, **context})
    return job(securityContext={"runAsNonRoot": True, "runAsUser": 1000}, initContainers=[init])


def scratch(size):
    main = limits({"ephemeral-storage": "4Gi"}) | {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}
    return job(main, volumes=[{"name": "v", "emptyDir": {"sizeLimit": size}}])


def guarded(on_job, on_pod):
    made = job(metadata=on_job)
    made["spec"]["template"]["metadata"] = on_pod
    return made


def image(name):
    return job({"image": name})


# The rule, an object that breaks it, and objects like it that do not.
CASES = {
    "command line": ("cannot-start", job({"command": [LINE]}), [job({"command": ["sh", "-c", LINE]})]),
    "line after a path": ("cannot-start", job({"command": ["/usr/bin/python3 /app/run.py"]}), [job({"command": ["/opt/My App/run"]})]),
    "word after a path": ("cannot-start", job({"command": ["./manage.py migrate"]}), [job({"command": ["C:\\Program Files\\app\\run.exe"]})]),
    "empty part of an image": ("cannot-start", image("example.com//a:1"), [image("example.com/b/a:1")]),
    "dash before a tag": ("cannot-start", image("example.com/a:-1"), [image("example.com/a:_1")]),
    "capitals in an image": ("cannot-start", image("example.com/Data/a:1"), [image("Example.com:5000/a_b/c:V1.2")]),
    "scheme in an image": ("cannot-start", image("https://example.com/a:1"), [image("example.com/a:1@sha256:" + "0" * 64)]),
    "empty tag": ("cannot-start", image("busybox:"), [image("busybox")]),
    "variable for an image": ("cannot-start", image("${IMAGE}"), [image("image")]),
    "root": ("cannot-start", root_init(), [root_init(runAsNonRoot=False)]),
    "proxy": (
        "never-ends",
        job(containers=[container(), PROXY]),
        [job(initContainers=[PROXY | {"restartPolicy": "Always"}]), job(containers=[container(), container("notify")])],
    ),
    "proxy with a config file": (
        "never-ends",
        job(containers=[container(), PROXY | {"args": ["-c", "/etc/proxy.yaml"]}]),
        [
            job(containers=[container(), PROXY | {"command": ["/bin/sh", "-ec", "proxy & wait-for-main"]}]),
            job(containers=[container(args=["report; curl -X POST localhost:9091/quitquitquit"]), PROXY]),
        ],
    ),
    "deadline": ("never-ends", cronjob(FORBID, **DEADLINE), [cronjob(FORBID, DEADLINE), cronjob(FORBID, DEADLINE, **DEADLINE)]),
    "starting deadline": ("never-runs", cronjob({"startingDeadlineSeconds": 0}), [cronjob({"startingDeadlineSeconds": 300})]),
    "later variable": (
        "kubernetes-expansion",
        job({"env": [URL, PASSWORD]}),
        [job({"env": [PASSWORD, URL]}), job({"env": [URL], "envFrom": [{"secretRef": {"name": "db"}}]})],
    ),
    "bytes": ("millibytes", job(limits({"memory": 512})), [job(limits({"memory": 512 * 2**20}))]),
    "bytes in a request": ("millibytes", job({"resources": {"requests": {"memory": 512}}}), [job({"resources": {"requests": {"memory": 1}}})]),
    "scratch": ("scratch-over-limit", scratch("20Gi"), [scratch("4Gi")]),
    "eviction guard": ("ignored-key", guarded(GUARD, {}), [guarded({}, GUARD), guarded(GUARD, GUARD)]),
}


@pytest.mark.parametrize("rule, bad, good", CASES.values(), ids=CASES)
def test_a_manifest_gets_a_warning(tronc, rule, bad, good):
    report = check(tronc, bad)
    assert [(one["rule"], one["severity"]) for one in report["diagnostics"]] == [(rule, "warning")]
    assert report["objects"][0]["valid"] is True
    for each in good:
        assert rules(check(tronc, each)) == []


@pytest.mark.parametrize("user, expected", [(0, [("cannot-start", "error")]), (1000, [])])
def test_a_patch_that_cannot_start_is_an_error(tronc, user, expected):
    patch = {"spec": {"securityContext": {"runAsNonRoot": True, "runAsUser": user}}}
    write_plain(tronc, {"report": {"command": "true", "pod": patch}})
    assert [(one["rule"], one["severity"]) for one in findings(tronc, "job")] == expected


@pytest.mark.parametrize(
    "spec, expected",
    [({"containers": [{"name": "main", "image": "https://example.com/a:"}]}, ("cannot-start", "error")), (DEADLINE, ("never-ends", "warning"))],
)
def test_a_patch_has_the_traps_of_a_manifest(tronc, spec, expected):
    write_plain(tronc, {"report": {"command": "true", "pod": {"spec": spec}}})
    assert [(one["rule"], one["severity"]) for one in findings(tronc, "cronjob")] == [expected]


@pytest.mark.parametrize("labels", [{"nvidia.com/gpu.sharing-strategy": "mps"}, {"cloud.google.com/gke-gpu-sharing-strategy": "time-sharing"}])
@pytest.mark.parametrize("gpus, found", [(1, False), (2, True)])
def test_several_shares_of_one_gpu(tronc, labels, gpus, found):
    report = check(tronc, job(limits({"nvidia.com/gpu": gpus})), node(labels=labels, devices={"nvidia.com/gpu": "20"}))
    assert ["MPS" in json.dumps(one) for one in report["diagnostics"]] == [True] * found


@pytest.mark.parametrize("mode, beside, noted", [("ReadWriteOnce", False, True), ("ReadWriteOnce", True, False), ("ReadWriteMany", False, False)])
def test_a_volume_that_another_node_holds(tronc, mode, beside, noted):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    volume = thing("v1", "PersistentVolume", "pv", {"accessModes": [mode]})
    claim = thing("v1", "PersistentVolumeClaim", "data", {"accessModes": [mode], "volumeName": "pv"}, namespace="default", annotations={"pv.kubernetes.io/bind-completed": "yes"})
    holder = pod(nodeName="n1", volumes=volumes) | {"status": {"phase": "Running"}}
    holder["metadata"] |= {"name": "db-0", "labels": {"app": "db"}}
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "db"}}}
    affinity = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}} if beside else {}
    report = check(tronc, job(volumes=volumes, affinity=affinity), node("n1"), node("n2"), volume, claim | {"status": {"phase": "Bound"}}, holder)
    assert outcome(report)[0] == "possible"
    assert [(one["severity"], "db-0" in json.dumps(one)) for one in report["diagnostics"]] == [("note", True)] * noted


@pytest.mark.parametrize("policy, valid", [("Always", True), ("Sometimes", False)])
def test_a_yaml_tag_does_not_hide_the_rest_of_the_file(tronc, policy, valid):
    tagged = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: match}\ndata:\n  operator: !=\n  label: severity\n  since: !!timestamp 2020-01-01\n"
    tronc.write({"a.yaml": f"{tagged}---\n{json.dumps(job({'imagePullPolicy': policy}))}\n"})
    objects = json.loads(tronc("check", "a.yaml", "--format", "json").stdout)["objects"]
    assert [one["valid"] for one in objects if one["kind"] == "Job"] == [valid]
