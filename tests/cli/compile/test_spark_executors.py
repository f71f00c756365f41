"""The executors that a Spark driver will ask for."""

import json
import shutil

import pytest
import yaml

ACTION = "billing.crunch.run"
GPU = {"executor.resource.gpu.amount": 1, "executor.resource.gpu.vendor": "nvidia.com"}


@pytest.fixture(autouse=True)
def project(tronc, repository):
    for name in ("soa", "system"):
        shutil.copytree(repository / "examples" / name, tronc.directory / name)


def write(tronc, settings, tree="soa", **keys):
    action = {"executor": "spark", "command": "spark-submit job.py", **keys}
    action["spark_args"] = {f"spark.{name}": value for name, value in settings.items()}
    job = {"schedule": "daily 12:00", "deploy_group": "prod", "actions": {"run": action}}
    tronc.write({f"{tree}/billing/tron-prod.yaml": yaml.safe_dump({"crunch": job})})


def executors(tronc):
    result = tronc("explain", "-d", "soa", "--format", "json", ACTION)
    return json.loads(result.stdout)["actions"][0]["executors"]


def only_error(tronc):
    """The error, and the line that it points at."""
    result = tronc("validate", "-d", "soa", "--format", "json", ACTION)
    (error,) = [d for d in json.loads(result.stdout)["diagnostics"] if d["severity"] == "error"]
    lines = (tronc.directory / "soa/billing/tron-prod.yaml").read_text().splitlines()
    return error, lines[error["line"] - 1]


@pytest.mark.parametrize(
    ("settings", "memory"),
    [
        ({"executor.memory": "2g"}, 2048 + 384),
        ({"executor.memory": "28g", "executor.memoryOverheadFactor": 0.1}, 31539),
        ({"executor.memory": "2g", "executor.memoryOverhead": 100}, 2148),
        ({"executor.memory": "2g", "memory.offHeap.size": "1g"}, 2432),
        (
            {"executor.memory": "2g", "memory.offHeap.enabled": True, "memory.offHeap.size": 2**21},
            2434,
        ),
    ],
)
def test_memory_adds_up(tronc, settings, memory):
    write(tronc, settings)
    assert executors(tronc)["requests"]["memory"] == f"{memory}Mi"


@pytest.mark.parametrize(
    ("settings", "rule", "culprit"),
    [
        ({"executor.memory": "500g"}, "unschedulable", "executor.memory"),
        ({"executor.memoryOverhead": "500g"}, "unschedulable", "memoryOverhead"),
        ({"executor.cores": 64}, "unschedulable", "executor.cores"),
        (GPU, "unschedulable", "gpu.amount"),
        ({"executor.resource.gpu.amount": 1}, "cannot-start", "gpu.amount"),
        ({"executor.memoryOverhead": 512.5}, "cannot-start", "memoryOverhead"),
        ({"kubernetes.executor.request.cores": 3}, "kubernetes-api", "request.cores"),
        ({"kubernetes.executor.label.note": "a/b"}, "kubernetes-api", "label.note"),
    ],
)
def test_a_fault_is_at_its_setting_and_names_the_executors(tronc, settings, rule, culprit):
    write(tronc, settings)
    error, line = only_error(tronc)
    assert error["rule"] == rule
    assert "executor" in error["message"]
    assert culprit in line


def test_the_command_writes_the_template_of_a_tainted_pool(tronc):
    write(tronc, {}, pool="arm64")
    found = executors(tronc)
    assert found["verdict"] == "possible"
    assert found["node_selector"] == {"yelp.com/pool": "arm64", "kubernetes.io/arch": "arm64"}
    pod = yaml.safe_load(tronc("compile", "-d", "soa", ACTION).stdout)
    template = json.loads(pod["spec"]["containers"][0]["args"][0].split("'")[1])
    assert [each["key"] for each in template["spec"]["tolerations"]] == ["kubernetes.io/arch"]


def test_an_unseen_template_excuses_a_taint_and_nothing_else(tronc):
    template = {"kubernetes.executor.podTemplateFile": "/etc/executor.yaml"}
    write(tronc, template, pool="arm64")
    assert executors(tronc)["verdict"] == "unknown"
    assert "Placement is unknown for 1" in tronc("validate", "-d", "soa", ACTION).stdout
    write(tronc, template | {"executor.cores": 64}, pool="arm64")
    assert "executor.cores" in only_error(tronc)[1]


def test_counts(tronc):
    write(tronc, {"executor.instances": 7, "dynamicAllocation.minExecutors": 2})
    assert [executors(tronc)[key] for key in ("min", "max")] == [2, 7]
    write(tronc, {"executor.instances": 7, "dynamicAllocation.enabled": False})
    assert [executors(tronc)[key] for key in ("min", "max")] == [7, 7]


def test_pools_list_has_the_action_in_both_pools(tronc):
    write(tronc, {}, pool="arm64")
    pools = json.loads(tronc("pools", "list", "-d", "soa", "--format", "json").stdout)["pools"]
    assert {pool["name"] for pool in pools if ACTION in pool["actions"]} == {"default", "arm64"}


def test_moving_a_pool_moves_its_executors(tronc):
    write(tronc, {"executor.memory": "100g"})
    result = tronc("diff", "-d", "soa", "--move-pool", "batch=arm64", ACTION)
    assert "has executors that can run on no node" in result.stdout
    assert "blocked" in result.stdout


def test_diff_names_a_setting_and_masks_a_secret(tronc):
    shutil.copytree(tronc.directory / "soa", tronc.directory / "old")
    for tree, size, secret in (("old", "4g", "hunter2"), ("soa", "8g", "hunter3")):
        settings = {"executor.memory": size, "hadoop.fs.s3a.secret.key": secret}
        write(tronc, settings | {"driver.extraJavaOptions": f"-Dpassword={secret}"}, tree)
    output = tronc("diff", "-d", "old", "--to-soa-dir", "soa").stdout
    assert "spark_args.spark.executor.memory" in output
    assert "hunter" not in output
    assert "--conf" not in output


def test_accounts_and_roles_come_once_and_first(tronc):
    write(tronc, {})
    arguments = ["compile", "-d", "soa", "--service-accounts", "billing", "recommender"]
    kinds = [each["kind"] for each in yaml.safe_load_all(tronc(*arguments).stdout)]
    assert kinds[:3] == ["ServiceAccount", "Role", "RoleBinding"]
    assert set(kinds[3:]) == {"Pod"}


def test_services_share_the_files_of_a_role(tronc):
    write(tronc, {})
    arguments = ["compile", "-d", "soa", "--emit", "argo", "--service-accounts", "--prune"]
    arguments += ["--set", 'spark={"executor_namespace": "executors"}', "--out-dir", "out"]
    for service in ("billing", "recommender"):
        result = tronc(*arguments, service)
        assert result.returncode == 0, result.stderr
    names = {path.name for path in (tronc.directory / "out").iterdir()}
    assert {name for name in names if not name.startswith("cronworkflow-")} == {
        "serviceaccount-spark.yaml",
        "serviceaccount-spark_executors.yaml",
        "role-spark-driver_executors.yaml",
        "role-tronc-executor.yaml",
        "rolebinding-tronc-executor.default.yaml",
        "rolebinding-tronc-executor.spark.yaml",
        "rolebinding-spark-driver.tron.spark_executors.yaml",
    }
