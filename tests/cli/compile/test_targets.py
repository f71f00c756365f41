"""Jobs, CronJobs and CronWorkflows keep Tron's meaning, or say what they cannot keep."""

import json
import re

import pytest
import yaml

from emitted import (
    TREES,
    emit,
    emit_tree,
    findings,
    job,
    pods_by_action,
    wide_job,
    workloads,
    write_jobs,
)

SCHEDULED = ["cronjob", "argo"]
TARGETS = ["job", *SCHEDULED]
ROLE = "arn:aws:iam::123456789012:role/reports"
CLEANUP = {"command": "true"}
CHAIN = {"first": {"command": "true"}, "second": {"command": "true", "requires": ["first"]}}


def spec_of(tronc, target, config):
    write_jobs(tronc, {"report": config})
    (manifest,) = workloads(emit(tronc, target))
    return manifest["spec"]


@pytest.mark.parametrize("target", ["job", "cronjob"])
@pytest.mark.parametrize(
    "config, expected",
    [
        (job(), (0, None)),
        (job({"retries": 3}, max_runtime="2h"), (3, 7200)),
        (job(max_runtime="0s"), (0, None)),
        (job({"max_runtime": "1h"}, max_runtime="0s"), (0, 3600)),
        (job({"max_runtime": "0s"}, max_runtime="1h"), (0, 3600)),
    ],
)
def test_retries_and_deadline(tronc, target, config, expected):
    spec = spec_of(tronc, target, config)
    spec = spec["jobTemplate"]["spec"] if target == "cronjob" else spec
    assert (spec["backoffLimit"], spec.get("activeDeadlineSeconds")) == expected


@pytest.mark.parametrize("target", SCHEDULED)
def test_recurrence(tronc, target):
    zone = "timeZone" if target == "cronjob" else "timezone"
    keys = [zone, "suspend", "concurrencyPolicy", "successfulJobsHistoryLimit"]
    spec = spec_of(tronc, target, job())
    assert [spec.get(key) for key in keys] == ["UTC", False, "Forbid" if target == "cronjob" else "Allow", None]
    config = job(time_zone="Asia/Kolkata", enabled=False, allow_overlap=True, run_limit=7)
    spec = spec_of(tronc, target, config)
    assert [spec.get(key) for key in keys] == ["Asia/Kolkata", True, "Allow", 7]


def test_a_workflow_has_the_graph_the_retries_and_the_cleanup(tronc):
    last = {"command": "true", "requires": ["first", "second"], "retries": 2, "retries_delay": "5m"}
    config = job(actions=CHAIN | {"last": last}, cleanup_action=CLEANUP, max_runtime="1h")
    workflow = spec_of(tronc, "argo", config)["workflowSpec"]
    templates = {each["name"]: each for each in workflow["templates"]}
    dag = templates[workflow["entrypoint"]]["dag"]

    assert dag["failFast"] is False
    assert {task["template"]: task.get("depends") for task in dag["tasks"]} == {
        "first": None,
        "second": "first.Succeeded",
        "last": "first.Succeeded && second.Succeeded",
    }
    assert "retryStrategy" not in templates["first"]
    retry = templates["last"]["retryStrategy"]
    failed = "lastRetry.exitCode not in ['0']"
    assert retry == {"limit": "2", "retryPolicy": "Always", "expression": failed, "backoff": {"duration": "300s"}}
    cleanup = templates[workflow["onExit"]]
    assert cleanup["metadata"]["annotations"]["paasta.yelp.com/instance"] == "report.cleanup"
    assert workflow["activeDeadlineSeconds"] == 3600


TRIGGER = job({"trigger_downstreams": True})
DELAY = job({"retries": 1, "retries_delay": "1m"})
SKIPPED_HOUR = job(schedule="daily 02:30", time_zone="America/Los_Angeles")
LOSSES = [
    ("job", job(actions=CHAIN), "error[cannot-emit]", "requires"),
    ("cronjob", job(actions=CHAIN), "error[cannot-emit]", "actions"),
    ("cronjob", job(cleanup_action=CLEANUP), "error[cannot-emit]", "cleanup_action"),
    ("cronjob", DELAY, "warning[inexact-setting]", "retries_delay"),
    ("cronjob", job(queueing=False), "warning[inexact-setting]", "queueing"),
    ("cronjob", job(queueing=True), "warning[inexact-setting]", "queueing"),
    ("cronjob", job({"command": "echo {last_success#shortdate}"}), "error[cannot-emit]", "command"),
    ("cronjob", TRIGGER, "error[cross-job-trigger]", "trigger_downstreams"),
    ("cronjob", SKIPPED_HOUR, "warning[clock-change]", "schedule"),
] + [
    (target, *case)
    for target in SCHEDULED
    for case in [
        (job(run_limit=5), "warning[inexact-setting]", "run_limit"),
        (job(all_nodes=True), "error[lost-setting]", "all_nodes"),
        (job({"max_runtime": "1h"}), "warning[inexact-setting]", "max_runtime"),
    ]
]


@pytest.mark.parametrize("target, config, heading, key", LOSSES)
def test_a_loss_is_reported_at_its_line(tronc, target, config, heading, key):
    write_jobs(tronc, {"report": config})
    lines = (tronc.directory / "soa/app/tron-prod.yaml").read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if text.lstrip().startswith(f"{key}:"))
    for command in ("compile", "validate"):
        result = tronc(command, "-d", "soa", "--emit", target)
        assert result.returncode == heading.startswith("error")
        pattern = rf"{re.escape(heading)}.*\n.*tron-prod.yaml:{line}:"
        assert re.search(pattern, result.stdout + result.stderr), result.stdout + result.stderr
    assert heading not in tronc("validate", "-d", "soa").stdout


@pytest.mark.parametrize("config", [job(actions=CHAIN), job(cleanup_action=CLEANUP)])
def test_a_job_too_big_for_a_cronjob_is_pointed_to_argo(tronc, config):
    write_jobs(tronc, {"report": config})
    result = tronc("compile", "-d", "soa", "--emit", "cronjob")
    assert (result.returncode, result.stdout) == (1, "")
    assert "--emit argo" in result.stderr


def test_an_action_can_be_a_job_without_the_one_it_requires(tronc):
    write_jobs(tronc, {"report": job(actions=CHAIN)})
    assert list(pods_by_action(emit(tronc, "job", "app.report.second"))) == ["app.report.second"]


def test_the_trigger_rule_can_be_suppressed(tronc):
    write_jobs(tronc, {"report": TRIGGER})
    path = tronc.directory / "soa/app/tron-prod.yaml"
    path.write_text(path.read_text().rstrip() + "  # tronc: ignore[cross-job-trigger] unused\n")
    assert len(emit(tronc, "cronjob")) == 1


def test_validate_lists_the_losses_of_every_job(tronc):
    write_jobs(tronc, {"a": TRIGGER, "b": job(actions=CHAIN), "c": job(), "d": job(all_nodes=True)})
    errors = [each["rule"] for each in findings(tronc, "cronjob") if each["severity"] == "error"]
    assert sorted(errors) == ["cannot-emit", "cross-job-trigger", "lost-setting"]


def without_the_run(pod):
    """A pod's spec, but for what a scheduled pod works out when it starts."""
    (container,) = pod["spec"]["containers"]
    env = {
        each["name"]: json.dumps(each).replace("$(TRONC_BRACE)", "{")
        for each in container["env"]
        if not re.match("TRONC_|TRON_RUN_NUM$", each["name"])
    }
    return pod["spec"] | {
        "containers": container | {"command": None, "args": None, "env": env},
        "volumes": {each["name"]: each for each in pod["spec"].get("volumes", [])},
    }


def without_the_script(pod):
    """A pod's spec, but for the script that passes TERM on."""
    return pod["spec"] | {"containers": [each | {"command": None} for each in pod["spec"]["containers"]]}


def without_time_limit(spec):
    """Tron's own Pod keeps PaaSTA's time limit for Spark, whatever the job's max_runtime."""
    return re.sub(r"timeout \w+ ", "timeout ", json.dumps(spec, sort_keys=True))


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_carries_the_pod_and_its_placement(tronc, target):
    run = ["--run-time", "2026-03-01T00:00:00Z"]
    compared = 0
    for tree in TREES:
        pods = pods_by_action(emit_tree(tronc, tree, "pod", *run))
        carried = pods_by_action(emit_tree(tronc, tree, target, *(run if target == "job" else [])))
        # Only Tron's own Pod overrules the AWS settings of this Spark driver.
        carried.pop("drive.daily.own_role_and_env", None)
        for action, pod in carried.items():
            view = without_the_script if target == "job" else without_the_run
            if target == "argo":
                del pods[action]["spec"]["shareProcessNamespace"]
            assert without_time_limit(view(pod)) == without_time_limit(view(pods[action])), (tree.name, action)
            labels = pod["metadata"]["labels"]
            labels = {key: text.replace("{{workflow.parameters.run}}", "29538720") for key, text in labels.items()}.items()
            assert labels <= pods[action]["metadata"]["labels"].items()
            for spread in pod["spec"].get("topologySpreadConstraints", []):
                assert spread["labelSelector"]["matchLabels"].items() <= labels
        compared += len(carried)
    assert compared > 30


@pytest.mark.parametrize("target", SCHEDULED)
def test_the_same_bytes_on_every_run(tronc, repository, target):
    command = ["compile", "-d", repository / "examples/soa", "--emit", target, "--keep-going"]
    first = tronc(*command, "-j", 1).stdout
    assert first and first == tronc(*command, env={"TZ": "Pacific/Kiritimati"}).stdout


@pytest.mark.parametrize("target, longest", [("job", 63), ("cronjob", 52), ("argo", 52)])
def test_names_are_valid_and_distinct(tronc, target, longest):
    jobs = ["a_b", "a-b", "A_b", "a__b", "a_b_", "x" * 80 + "1", "x" * 80 + "2"]
    write_jobs(tronc, {name: job() for name in jobs})
    names = {each["metadata"]["name"] for each in workloads(emit(tronc, target))}
    assert len(names) == len(jobs)
    for name in names:
        assert re.fullmatch("[a-z0-9]([-a-z0-9]*[a-z0-9])?", name) and len(name) <= longest


def test_step_names_are_valid_and_distinct(tronc):
    actions = {name: {"command": "true"} for name in ["a_b", "a-b", "A_b", "_1", "all_actions"]}
    templates = spec_of(tronc, "argo", job(actions=actions))["workflowSpec"]["templates"]
    names = {each["name"] for each in templates}
    assert len(names) == len(actions) + 1
    assert all(re.fullmatch("[a-z][-a-z0-9]*", name) for name in names), names


def test_depends_names_no_keyword_of_expr(tronc):
    keywords = "and contains else false if in let matches nil not or true".split()
    required = [*keywords[1:], "AND", "count", "not_yet"]
    actions = {name: {"command": "true"} for name in required}
    actions["last"] = {"command": "true", "requires": required}
    workflow = spec_of(tronc, "argo", job(actions=actions))["workflowSpec"]
    tasks = workflow["templates"][0]["dag"]["tasks"]
    names = {task["name"] for task in tasks}
    (depends,) = [task["depends"] for task in tasks if "depends" in task]
    assert set(depends.replace(".Succeeded", "").split(" && ")) == names - {"last"}
    assert len(names) == len(actions) and {"count", "not-yet"} <= names
    assert names.isdisjoint(keywords)


def test_a_keyword_that_nothing_requires_keeps_its_name(tronc):
    workflow = spec_of(tronc, "argo", job(actions={"in": CLEANUP}))["workflowSpec"]
    assert workflow["templates"][1]["name"] == "in"


@pytest.mark.parametrize("count", [2, 20])
def test_what_steps_share_is_written_once(tronc, count):
    write_jobs(tronc, {"report": wide_job(count)})
    (manifest,) = workloads(emit(tronc, "argo"))
    text = json.dumps(manifest)
    assert text.count("fsGroup") == text.count("dnsPolicy") == text.count("yelp.com/owner") == 1
    assert text.count("PAASTA_CLUSTER") == (1 if count == 20 else count)

    pods, steps = pods_by_action(emit(tronc, "pod")), pods_by_action([manifest])
    assert len(steps) == count
    for action, step in steps.items():
        del pods[action]["spec"]["shareProcessNamespace"]
        assert without_the_run(step) == without_the_run(pods[action])


def test_variables_that_refer_to_others_keep_their_order(tronc):
    config = wide_job(20)
    config["actions"]["a1"]["env"] = {"HERE": "$(PAASTA_CLUSTER)"}
    write_jobs(tronc, {"report": config})
    step = pods_by_action(emit(tronc, "argo"))
    names = [each["name"] for each in step["app.report.a1"]["spec"]["containers"][0]["env"]]
    assert names.index("PAASTA_CLUSTER") < names.index("HERE")


@pytest.mark.parametrize("target", ["pod", *TARGETS])
def test_each_role_gets_one_service_account(tronc, target):
    write_jobs(tronc, {"a": job({"iam_role": ROLE}), "b": job({"iam_role": ROLE}), "c": job()})
    pods = pods_by_action(emit(tronc, target))
    manifests = emit(tronc, target, "--service-accounts")
    (account,) = [each["metadata"] for each in manifests if each["kind"] == "ServiceAccount"]
    assert account["annotations"] == {"eks.amazonaws.com/role-arn": ROLE}
    assert account["name"] == pods["app.a.run"]["spec"]["serviceAccountName"]


def test_pruning_removes_only_what_tronc_wrote_and_nobody_changed(tronc):
    out = tronc.directory / "out"

    def write(jobs, *args):
        write_jobs(tronc, jobs)
        options = ["--emit", "cronjob", "--out-dir", out, "--kustomize", *args]
        return tronc("compile", "-d", "soa", *options).returncode, {f.name for f in out.iterdir()}

    status, names = write({name: job() for name in ("edited", "gone", "kept")})
    edited, gone, kept, kustomization = sorted(names)
    assert status == 0
    assert yaml.safe_load((out / kustomization).read_text())["resources"] == [edited, gone, kept]
    tronc.write({"out/copy.yaml": (out / gone).read_text(), "out/mine.yaml": "kind: ConfigMap\n"})
    tronc.write({f"out/{edited}": (out / edited).read_text() + "# Mine now.\n"})
    names |= {"copy.yaml", "mine.yaml"}

    assert write({"kept": job()}) == (0, names)
    assert write({"kept": job()}, "--prune", "app.kept") == (0, names)
    assert write({"kept": job(), "broken": TRIGGER}, "--prune", "--keep-going")[1] >= names
    assert write({"kept": job()}, "--prune") == (0, names - {gone})
    assert yaml.safe_load((out / kustomization).read_text())["resources"] == [edited, kept]


@pytest.mark.parametrize("target", TARGETS)
def test_the_output_passes_check(tronc, repository, target):
    examples = repository / "examples"
    manifests = tronc("compile", "-d", examples / "soa", "--emit", target, "--keep-going").stdout
    assert manifests
    result = tronc("check", "--system-config", examples / "system", "-", stdin=manifests)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    "text", ["id=$(inspect -f '{{.Id}}' x)", "$(a $(b {{c}}) {{d}})", "echo $( {{a}}", "$(date) {{a}} $HOME", "$(a ${B} {{c}} $D)"]
)
def test_braces_reach_an_argo_step_as_written(tronc, text):
    config = job({"command": text.replace("{", "{{").replace("}", "}}"), "env": {"SAME": text}})
    main = spec_of(tronc, "argo", config)["workflowSpec"]["templates"][-1]["container"]
    env = {}

    def expand(value):
        """As the kubelet does: a reference runs to the first ), and stays if it names no variable."""
        assert "{{" not in value
        return re.sub(r"\$\$|\$\(([^)]*)\)", lambda one: "$" if one[0] == "$$" else env.get(one[1], one[0]), value)

    for variable in main["env"]:
        if variable["name"] in ("TRONC_BRACE", "SAME"):
            env[variable["name"]] = expand(variable.get("value", ""))
    assert (expand(main["args"][-1]), env["SAME"]) == (text, text)
