"""A whole repository at once: --emit auto, --all-clusters and {cluster} in paths."""

import json
import re

import pytest

WRITE = ["compile", "-d", "soa", "--image", "app:1", "--emit", "auto", "--prune", "--all-clusters"]
OUT = ["--out-dir", "out/k-{cluster}/jobs"]
COMMIT = "git init -q && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm start"


def job(name="report", keys="", action="", more=""):
    return f"{name}: {{schedule: daily, {keys} actions: {{run: {{command: x, {action}}}, {more}}}}}\n"


def system(pool):
    pools = {pool: {"instance_types": ["m6i.4xlarge" if pool == "big" else "m6i.xlarge"]}}
    return json.dumps({"profile": "kubernetes", "tron_default_pool_override": pool, "node_pools": pools})


def written(tronc):
    root = tronc.directory / "out"
    return sorted(re.sub(r"(-[0-9a-f]{6})?\.yaml$|jobs/", "", str(one.relative_to(root))) for one in root.rglob("*.yaml"))


def passes(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(autouse=True)
def tree(tronc):
    tronc.write(
        {
            "soa/.tronc.ini": "[defaults]\nsystem-config = ../system/{cluster}.json\n",
            "soa/ads/tron-prod.yaml": job(),
            "soa/ads/tron-eu.yaml": job("gdpr"),
            "system/prod.json": system("big"),
            "system/eu.json": system("small"),
        }
    )


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (job(), "cronjob"),
        (job(action="retries: 2"), "cronjob"),
        (job(keys="run_limit: 3,"), "cronjob"),
        (job(action="retries: 2, retries_delay: 5m"), "argo"),
        (job(keys="queueing: false,"), "argo"),
        (job(keys="cleanup_action: {command: y},"), "argo"),
        (job(more="more: {command: y}"), "argo"),
    ],
)
def test_auto_writes_what_the_fitting_target_would(tronc, text, target):
    tronc.write({"soa/ads/tron-prod.yaml": text})
    command = ["compile", "-d", "soa", "-c", "prod", "--image", "app:1", "--emit"]
    assert passes(tronc(*command, "auto")) == passes(tronc(*command, target))


def test_auto_reports_what_neither_can_express(tronc):
    tronc.write({"soa/ads/tron-prod.yaml": job(keys="all_nodes: true,")})
    assert "--emit auto cannot express all_nodes" in tronc("validate", "-d", "soa", "--emit", "auto").stdout


@pytest.mark.parametrize("selectors", [[], ["ads.report.run"]])
@pytest.mark.parametrize("prune", [True, False])
def test_a_job_that_changes_kind_leaves_no_old_file(tronc, selectors, prune):
    passes(tronc(*WRITE, *OUT))
    tronc.write({"soa/ads/tron-prod.yaml": job(action="retries: 2, retries_delay: 5m")})
    result = tronc(*[word for word in WRITE if prune or word != "--prune"], *OUT, *selectors)
    assert result.returncode == 0 and "ads.report is now a CronWorkflow" in result.stderr
    rights = ["k-prod/role-tronc-executor", "k-prod/rolebinding-tronc-executor.default"]
    assert written(tronc) == ["k-eu/cronjob-ads-gdpr", "k-prod/cronworkflow-ads-report", *rights]


def test_each_cluster_is_written_as_if_alone(tronc):
    passes(tronc(*WRITE, *OUT))
    for cluster, pool in {"eu": "small", "prod": "big"}.items():
        passes(tronc(*WRITE[:-1], "-c", cluster, "--out-dir", "alone/{cluster}"))
        (file,) = (tronc.directory / f"out/k-{cluster}/jobs").iterdir()
        assert file.read_text() == (tronc.directory / "alone" / cluster / file.name).read_text()
        assert pool in file.read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "would overwrite each other"),
        (["--out-dir", "out"], "would overwrite each other"),
        (["--out-dir", "out/{cluster}/.."], "eu and prod would overwrite each other"),
        ([*OUT, "-c", "eu"], "contradict"),
        ([*OUT, "ads.reprot"], "ads.report"),
        ([*OUT, "adz"], "nothing matches"),
    ],
)
def test_refusals_write_nothing(tronc, flags, cause):
    result = tronc(*[word for word in WRITE if word != "--prune"], *flags)
    assert result.returncode == 2 and cause in result.stderr, result.stderr
    assert not (tronc.directory / "out").exists()


def test_trouble_in_the_last_cluster_leaves_the_first_alone(tronc):
    tronc.write({"out/k-prod/jobs/kustomization.yaml": "resources: []\n"})
    assert tronc(*WRITE, *OUT, "--kustomize").returncode == 2
    tronc.write({"soa/ads/tron-prod.yaml": job(action="mem: lots")})
    assert tronc(*WRITE, *OUT).returncode == 1
    assert not (tronc.directory / "out/k-eu").exists()
    assert tronc(*WRITE, *OUT, "--keep-going").returncode == 1
    assert written(tronc) == ["k-eu/cronjob-ads-gdpr", "k-prod/kustomization"]


def test_a_cluster_is_pruned_when_deleted_and_not_when_misnamed(tronc):
    passes(tronc(*WRITE, *OUT))
    tronc.write({"out/k-theirs/jobs/own.yaml": "a: 1\n"})
    tronc.shell("mv soa/ads/tron-eu.yaml soa/ads/tron-eu.yml")
    tronc(*WRITE, *OUT)
    assert "k-eu/cronjob-ads-gdpr" in written(tronc)
    tronc.shell("rm soa/ads/tron-eu.yml system/eu.json")
    passes(tronc(*WRITE, *OUT, "--kustomize"))
    assert written(tronc) == ["k-eu/kustomization", "k-prod/cronjob-ads-report", "k-prod/kustomization", "k-theirs/own"]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_diff_covers_every_cluster_or_says_so(tronc, form):
    passes(tronc.shell(COMMIT))
    tronc.write({"soa/ads/tron-eu.yaml": job("gdpr", action="cpus: 3")})
    command = ["diff", "-d", "soa", "--base", "HEAD", "--format", form]
    one = tronc(*command, "-c", "prod")
    assert one.returncode == 0 and "Left out the files of the cluster eu" in one.stderr
    assert form == "text" or re.search("Left out the files|left_out_clusters", one.stdout)
    every = tronc(*command, "--all-clusters")
    assert (every.returncode, every.stderr) == (1, "")
    assert ('"cluster": "eu"' if form == "json" else "ads.gdpr.run (eu)") in every.stdout


@pytest.mark.parametrize("flags", [["--all-clusters"], ["--all-clusters", "ads.gdpr"], ["-c", "eu"]])
def test_diff_of_a_deleted_cluster(tronc, flags):
    passes(tronc.shell(COMMIT + " && rm soa/ads/tron-eu.yaml system/eu.json"))
    result = tronc("diff", "-d", "soa", "--base", "HEAD", "--format", "json", *flags)
    assert result.returncode == 1, result.stderr
    assert [(one["id"], one["status"]) for one in json.loads(result.stdout)["actions"]] == [("ads.gdpr.run", "removed")]


def test_diff_to_another_cluster_takes_its_system_config(tronc):
    tronc.write({"soa/ads/tron-eu.yaml": job()})
    result = tronc("diff", "-d", "soa", "-c", "prod", "--to-cluster", "eu", "--verbose")
    assert '"big" -> "small"' in result.stdout and not result.stderr


def test_validate_holds_each_cluster_against_its_own_system_config(tronc):
    def report(*args):
        return json.loads(tronc("validate", "-d", "soa", "--format", "json", *args).stdout)

    tronc.write({f"soa/ads/tron-{cluster}.yaml": job(action="cpus: 8") for cluster in ["eu", "prod"]})
    tronc.write({"soa/ads/tron-old.yml": ""})
    found = report()
    assert found["summary"]["actions"] == 2
    assert [one["file"] for one in found["diagnostics"]] == ["soa/ads/tron-eu.yaml", "soa/ads/tron-old.yml"]
    assert report("soa/ads/tron-prod.yaml")["summary"]["files"] == 1
    assert not [one for one in report("soa/ads/tron-prod.yaml")["summary"]["skipped"] if "/" in one["check"]]
    assert tronc("validate", "-d", "soa", "soa/nowhere.yaml").returncode == 2

    tronc.write({"soa/ads/tron-eu.yaml": job(action="cpsu: 8")})
    passes(tronc("validate", "-d", "soa", "--write-baseline", "base.json"))
    passes(tronc("validate", "-d", "soa", "--write-baseline", "base.json", "soa/ads/tron-prod.yaml"))
    assert report("--baseline", "base.json")["diagnostics"] == []
    tronc.shell("rm soa/ads/tron-eu.yaml soa/ads/tron-old.yml")
    outdated = report("--baseline", "base.json")["outdated_baseline"]
    assert [one["rule"] for one in outdated] == ["misnamed-file", "unknown-key"]


@pytest.mark.parametrize("command", [["explain", "ads"], ["pools", "list"], ["pools", "render"], ["check", "pod.json"]])
def test_other_commands_need_a_cluster(tronc, command):
    pod = passes(tronc("compile", "-d", "soa", "-c", "eu", "--image", "app:1", "-o", "json"))
    tronc.write({"pod.json": pod})
    result = tronc(*command, "-d", "soa")
    assert result.returncode == 2 and "choose one with --cluster" in result.stderr
    chosen = tronc(*command, "-d", "soa", "-c", "eu")
    assert chosen.returncode == 0 and "no effect" not in chosen.stderr, chosen.stderr


def test_snapshots_by_cluster_and_one_pipe_for_all(tronc):
    def node(pool):
        status = {"allocatable": {"cpu": "1m", "memory": "1Mi", "pods": "9"}}
        return json.dumps({"apiVersion": "v1", "kind": "Node", "metadata": {"name": pool}, "status": status})

    tronc.write({"nodes/eu.json": node("a")})
    result = tronc("validate", "-d", "soa", "--state", "nodes/{cluster}.json")
    assert result.returncode != 0 and "nodes/prod.json" in result.stdout + result.stderr
    piped = tronc("validate", "-d", "soa", "--state", "-", stdin=node("a"))
    assert piped.stdout == tronc("validate", "-d", "soa", "--state", "nodes/eu.json").stdout.replace("nodes/eu.json", "<stdin>")


def test_runs_need_a_run_in_only_one_cluster(tronc):
    tronc.write({f"soa/ads/tron-{name}.yaml": job().replace("daily", f"cron 0 4 * * {day}") for name, day in [("eu", 6), ("prod", 2)]})
    command = ["compile", "-d", "soa", "--image", "app:1", "--all-clusters", *OUT, "--runs"]
    idle = tronc(*command, "2026-03-04")
    assert idle.returncode == 2 and "no cluster has a run on 2026-03-04" in idle.stderr
    passes(tronc(*command, "2026-03-03"))
    assert [name.split("/")[0] for name in written(tronc)] == ["k-prod"]


@pytest.mark.parametrize(
    "other, flags, status, heading",
    [
        ("report", ["-c", "eu"], 1, "error[name-collision]"),
        ("report", ["-c", "eu", "--warn", "name-collision"], 1, "error[name-collision]"),
        ("report", ["--all-clusters", *OUT], 1, "error[name-collision]"),
        ("report", ["-c", "eu", "--namespace", "eu"], 0, "warning[shared-name]"),
        ("gdpr", ["--all-clusters", *OUT], 0, None),
    ],
)
def test_two_clusters_that_run_in_one_share_no_name(tronc, other, flags, status, heading):
    config = {"enable_tron_tsc": False, "tron_k8s_cluster_overrides": {"prod": "eks", "eu": "eks"}}
    tronc.write({"soa/ads/tron-eu.yaml": job(other), "one.json": json.dumps(config)})
    result = tronc("compile", "-d", "soa", "--system-config", "one.json", "--image", "app:1", "--emit", "auto", *flags)
    assert (result.returncode, set(re.findall(r"^\w+\[.*?]", result.stderr, re.M))) == (status, {heading} - {None})


def test_system_configs_of_their_own_may_not_send_two_jobs_to_one_name(tronc):
    tronc.write({"soa/ads/tron-eu.yaml": job()})
    tronc.write({f"system/{name}.json": json.dumps({"tron_k8s_cluster_overrides": {name: "eks"}}) for name in ("eu", "prod")})
    result = tronc(*WRITE, *OUT)
    assert result.returncode == 2 and "eu and prod both put the CronWorkflow" in result.stderr
    assert not (tronc.directory / "out").exists()


def test_a_variable_that_no_cluster_uses_is_refused(tronc):
    result = tronc(*WRITE, *OUT, "--var", "regoin=west")
    assert result.returncode == 2 and "regoin" in result.stderr
