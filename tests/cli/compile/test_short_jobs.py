"""Under the `kubernetes` profile, a job is as short as its CronJob, and a tree says each thing once."""

import json
import re

import pytest
import yaml

from cronjobs import IMAGE, pod_spec

JOB = {"schedule": "0 4 * * *", "image": IMAGE}
RUN_TIME = ("--run-time", "2026-03-02T04:00:00Z")
POOLS = {name: {"instance_types": ["m5.2xlarge"]} for name in ("old", "new")}


def write(tronc, jobs, overlays=(), **system):
    files = {
        "system.yaml": {"profile": "kubernetes", "namespace": "batch", **system},
        "app/tron.yaml": jobs,
        **{f"app/tron-{cluster}.yaml": overlay for cluster, overlay in dict(overlays).items()},
    }
    tronc.write({name: yaml.safe_dump(json.loads(json.dumps(each)), sort_keys=False) for name, each in files.items()})
    tronc.write({".tronc.ini": "[defaults]\nsystem-config = system.yaml\nemit = cronjob\n"})


def emit(tronc, *flags):
    result = tronc("compile", "-o", "json", *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["items"]


def one(tronc, *flags, **keys):
    write(tronc, {"report": JOB | keys})
    (manifest,) = emit(tronc, *flags)
    return manifest


def main(manifest):
    return (manifest["spec"] if manifest["kind"] == "Pod" else pod_spec(manifest))["containers"][0]


def env(manifest):
    return {each["name"]: each["value"] for each in main(manifest)["env"] if not each["name"].startswith("TRON_")}


def findings(tronc, *flags):
    result = tronc("validate", "--format", "json", *flags)
    return [(each["severity"], each["message"]) for each in json.loads(result.stdout)["diagnostics"]]


def test_a_key_on_the_job_is_the_default_of_its_actions(tronc):
    write(tronc, {"report": JOB | {"command": ["a"], "cpus": 3, "actions": {"x": {}, "y": {"cpus": 5}}}})
    pods = [main(each) for each in emit(tronc, "--emit", "pod")]
    assert [(each["command"], each["resources"]["limits"]["cpu"]) for each in pods] == [(["a"], "3"), (["a"], "5")]


@pytest.mark.parametrize(
    "words",
    [{}, {"args": ["--all"]}, {"command": ["/app", "{print $1}", "${year}", "{{ .Name }}", "$$"], "args": ["{}"]}],
)
def test_a_list_gets_no_shell_and_other_braces_are_text(tronc, words):
    container = main(one(tronc, **words))
    assert {key: container[key] for key in ("command", "args") if key in container} == words


def test_a_string_with_no_date_gets_a_shell_that_works_out_no_date(tronc):
    container = main(one(tronc, command="echo hi"))
    assert (container["command"][:2], container["args"]) == (["/bin/sh", "-c"], ["echo hi"])
    assert not re.search(r"\bdate\b|TRON_RUN_NUM", json.dumps(container))


def test_dates_work_in_lists_env_and_patches(tronc):
    keys = {
        "command": ["/app", "{shortdate-1}", "{{year}}"],
        "args": ["{ym}"],
        "env": {"DAY": "{shortdate}"},
        "pod": {"spec": {"containers": [{"name": "main", "workingDir": "/data/{year}"}]}},
    }
    pod = one(tronc, "--emit", "pod", *RUN_TIME, **keys)
    assert main(pod)["command"] + main(pod)["args"] == ["/app", "2026-03-01", "{year}", "2026-03"]
    assert (env(pod), main(pod)["workingDir"]) == ({"DAY": "2026-03-02"}, "/data/2026")


def test_a_cronjob_says_what_it_needs_for_a_date(tronc):
    write(tronc, {"report": JOB | {"command": ["/app", "{shortdate}"]}})
    assert findings(tronc) == [("warning", "to fill in {shortdate}, a CronJob needs /bin/sh and date in the image")]


def test_a_date_that_a_cronjob_cannot_reach_needs_argo(tronc):
    write(tronc, {"report": JOB | {"env": {"DAY": "{shortdate}"}}})
    ((severity, message),) = findings(tronc)
    assert severity == "error"
    assert "only for a container that has a command" in message
    assert "CronWorkflow" in [each["kind"] for each in emit(tronc, "--emit", "auto")]


@pytest.mark.parametrize("schedule", ["@daily", "*/15 1-3 * * MON-FRI", "0 4 1 * 1", "0 4 ? jan *"])
def test_a_bare_schedule_is_written_as_typed(tronc, schedule):
    spec = one(tronc, schedule=schedule)["spec"]
    assert (spec["schedule"], spec.get("suspend", False)) == (schedule, False)


def test_a_job_with_no_schedule_is_suspended(tronc):
    write(tronc, {"report": {"image": IMAGE}})
    assert [each["spec"]["suspend"] for each in emit(tronc)] == [True]


def test_resources_replace_the_default_sizes(tronc):
    resources = {"requests": {"cpu": "250m"}, "limits": {"memory": "1Gi"}}
    assert main(one(tronc, resources=resources))["resources"] == resources


def test_sizes_take_amounts(tronc):
    limits = main(one(tronc, cpus="500m", mem="128Gi", disk="2Gi"))["resources"]["limits"]
    assert limits == {"cpu": "500m", "memory": "131072Mi", "ephemeral-storage": "2048Mi"}


def test_env_from_names_secrets_and_config_maps(tronc):
    manifest = one(tronc, env_from=[{"secret": "db"}, {"config_map": "app", "prefix": "X_", "optional": True}])
    assert main(manifest)["envFrom"] == [
        {"secretRef": {"name": "db"}},
        {"prefix": "X_", "configMapRef": {"name": "app", "optional": True}},
    ]


def test_the_object_and_its_container_keep_their_names(tronc):
    manifest = one(tronc, "--namespace", "other", name="nightly", namespace="ads", container_name="app")
    metadata = manifest["metadata"]
    assert (metadata["name"], metadata["namespace"], main(manifest)["name"]) == ("nightly", "ads", "app")


def test_two_jobs_cannot_have_one_name(tronc):
    write(tronc, {job: JOB | {"name": "nightly"} for job in "ab"})
    assert findings(tronc) == [("error", "app.b and app.a get the same CronJob name")]


def test_patches_reach_the_cronjob_and_the_job_through_the_layers(tronc):
    indexed = {"completionMode": "Indexed", "completions": 4, "parallelism": 2}
    keys = {"cronjob": {"metadata": {"labels": {"team": "ads"}}}, "job": {"spec": indexed}}
    overlay = {"report": {"cronjob": {"spec": {"concurrencyPolicy": "Replace"}}}}
    write(tronc, {"report": JOB | keys}, {"prod": overlay}, defaults={"job": {"spec": {"ttlSecondsAfterFinished": 9}}})
    (manifest,) = emit(tronc)
    assert (manifest["metadata"]["labels"]["team"], manifest["spec"]["concurrencyPolicy"]) == ("ads", "Replace")
    expected = indexed | {"ttlSecondsAfterFinished": 9}
    assert {key: manifest["spec"]["jobTemplate"]["spec"].get(key) for key in expected} == expected


@pytest.mark.parametrize(
    "patch, field",
    [
        ({"cronjob": {"spec": {"concurrencyPolicy": "Queue"}}}, "Queue"),
        ({"job": {"spec": {"paralelism": 2}}}, "paralelism"),
        ({"job": {"spec": {"completionMode": "Indexed", "parallelism": 2}}}, "completions"),
    ],
)
def test_a_patch_is_held_to_the_api_servers_rules(tronc, patch, field):
    write(tronc, {"report": JOB | patch})
    result = tronc("validate")
    assert result.returncode == 1
    assert re.search(rf"^error\[.*{field}", result.stdout, re.M), result.stdout


@pytest.mark.parametrize("target, key", [("pod", "job"), ("job", "cronjob"), ("argo", "cronjob"), ("argo", "job")])
def test_a_target_that_cannot_carry_a_patch_says_so(tronc, target, key):
    spec = {"job": {"ttlSecondsAfterFinished": 9}, "cronjob": {"failedJobsHistoryLimit": 9}}[key]
    write(tronc, {"report": JOB | {"command": ["a"], key: {"spec": spec}}})
    ((_, message),) = findings(tronc, "--emit", target)
    assert re.search(rf"\b{key}\b", message.replace(f"--emit {target}", ""))


@pytest.mark.parametrize("parallelism, over", [(2, False), (3, True)])
def test_parallelism_counts_in_a_quota_and_the_forecast(tronc, parallelism, over):
    write(tronc, {"report": JOB | {"cpus": 4, "job": {"spec": {"parallelism": parallelism}}}})
    quota = {
        "kind": "ResourceQuota",
        "metadata": {"name": "cores", "namespace": "batch"},
        "status": {"hard": {"requests.cpu": "8"}},
    }
    tronc.write({"state.json": json.dumps(quota)})
    assert any("cores" in message for _, message in findings(tronc, "--state", "state.json")) == over
    assert re.search(rf"^  cpu +{4 * parallelism} ", tronc("schedule").stdout, re.M)


def test_an_overlay_changes_a_cluster_key_by_key(tronc):
    jobs = {"report": JOB | {"env": {"A": "a", "B": "b"}, "args": ["1", "2"], "name": "report"}, "gone": JOB}
    overlay = {"report": {"env": {"B": None, "C": "c"}, "args": ["3"]}, "gone": None}
    write(tronc, jobs, {"staging": overlay}, defaults={"env": {"A": "default", "D": "d"}})
    (staging,) = emit(tronc, "-c", "staging")
    assert (env(staging), main(staging)["args"]) == ({"A": "a", "C": "c", "D": "d"}, ["3"])
    prod, other = emit(tronc, "-c", "prod")
    assert (env(prod), env(other)) == ({"A": "a", "B": "b", "D": "d"}, {"A": "default", "D": "d"})

    result = tronc("compile", "--all-clusters", "--out-dir", "out/{cluster}")
    assert result.returncode == 0, result.stderr
    written = [path for path in tronc.directory.glob("out/**/*.yaml") if "kind: CronJob" in path.read_text()]
    assert {path.relative_to(tronc.directory).parts[1] for path in written} == {"prod", "staging"}


def test_explain_says_which_line_a_value_came_from(tronc):
    write(tronc, {"report": JOB | {"cpus": 1}}, {"prod": {"report": {"cpus": 2}}}, defaults={"mem": "1Gi"})
    lines = dict(re.findall(r"^    (\w+) +(\S+:\d+)$", tronc("explain", "app.report").stdout, re.M))
    assert lines == {
        "schedule": "app/tron.yaml:2",
        "image": "app/tron.yaml:3",
        "cpus": "app/tron-prod.yaml:2",
        "mem": "system.yaml:4",
    }


@pytest.mark.parametrize(
    "flags, images, expected",
    [
        (["--image", "proxy=proxy:3"], {}, [IMAGE, "proxy:3", "proxy:3"]),
        ([], {"registry.example.com/app": "mirror/app:2"}, ["mirror/app:2", "proxy:1", "proxy:2"]),
        (["--image", "proxy=proxy:3"], {"proxy": "proxy:4"}, [IMAGE, "proxy:3", "proxy:3"]),
    ],
)
def test_an_image_is_replaced_wherever_it_stands(tronc, flags, images, expected):
    extra = {"containers": [{"name": "a", "image": "proxy:1"}], "initContainers": [{"name": "b", "image": "proxy:2"}]}
    write(tronc, {"report": JOB | {"pod": {"spec": extra}}}, images=images)
    spec = pod_spec(*emit(tronc, *flags))
    found = {each["name"]: each["image"] for each in spec["containers"] + spec["initContainers"]}
    assert found == dict(zip(["main", "a", "b"], expected, strict=True))


@pytest.mark.parametrize("keys", [{"pool": "old"}, {"actions": {"run": {"pool": "old"}}}])
def test_the_patch_that_moves_a_pool_edits_the_shared_file(tronc, keys):
    write(tronc, {"report": JOB | keys}, node_pools=POOLS)
    result = tronc.shell("tronc diff --move-pool old=new --format patch > move.patch; git apply move.patch")
    assert result.returncode == 0, result.stderr
    assert pod_spec(*emit(tronc))["nodeSelector"] == {"karpenter.sh/nodepool": "new"}


@pytest.mark.parametrize("keys", [{"node": "batch"}, {"executor": "ssh", "command": "true"}], ids=["node", "ssh"])
def test_no_message_cites_tron_or_paasta(tronc, keys):
    write(tronc, {"report": JOB | keys})
    result = tronc("validate")
    assert "Checked 1 action" in result.stdout
    assert re.findall(r".*(?:\bTron\b|MASTER|(?i:paasta)).*", result.stdout + result.stderr) == []


@pytest.mark.parametrize("form", ["json", "markdown"])
def test_the_schema_leaves_out_paastas_keys(tronc, form):
    result = tronc("schema", "tron", "--profile", "kubernetes", "--format", form)
    assert "env_from" in result.stdout
    assert re.findall(r"PaaSTA|Tron\b|deploy_group", result.stdout) == []
