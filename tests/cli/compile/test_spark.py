"""The Spark driver, where the recorded cases say nothing."""

import json
import re

import pytest

from emitted import emit, job, pods_of, write_jobs
from plain import SPARK

SITE = {"spark.yaml": "spark_constants: {}\n"}
SYSTEM = {"volumes": [], "enable_tron_tsc": True, "spark": {"service_account": "spark", "in_cluster": True}}


def run(tronc, *arguments, site=False, **keys):
    action = {"executor": "spark", "command": "spark-submit job.py", **keys}
    job = {"schedule": "daily 04:00", "actions": {"run": action}}
    tronc.write({"ads/tron-prod.yaml": json.dumps({"report": job}), "system.json": json.dumps(SYSTEM), **(SITE if site else {})})
    return tronc("compile", "--system-config", "system.json", "--image", "example.com/ads:1", "-o", "json", *arguments)


def container(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["items"][0]["spec"]["containers"][0]


def test_plain_driver_needs_nothing_from_paasta(tronc):
    result = run(tronc)
    main = container(result)
    assert result.stderr.count("[spark-no-site-file]") == 1
    assert "spark.master=k8s://https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT " in main["args"][0]
    assert "spark.kubernetes.driver.pod.name=$SPARK_DRIVER_POD_NAME " in main["args"][0]
    assert main["resources"]["limits"]["memory"] == "2867Mi"
    assert not {"KUBECONFIG", "SCS_CONF_STR", "AWS_DEFAULT_REGION"} & {variable["name"] for variable in main["env"]}


@pytest.mark.parametrize(
    "keys, start, launches",
    [
        ({"command": "/opt/bin/spark-submit a.py"}, "timeout 12h /opt/bin/spark-submit --conf", 1),
        ({"command": "mrjob spark-submit a.py"}, "timeout 12h mrjob spark-submit --conf", 1),
        ({"command": "spark-submit pyspark_job.py"}, "timeout 12h spark-submit --conf", 1),
        ({"command": "spark-submit a.py && spark-submit b.py"}, "timeout 12h spark-submit --conf", 2),
        ({"max_runtime": "30min"}, "timeout 30m spark-submit --conf", 1),
    ],
)
def test_kubernetes_gets_the_command_that_paasta_breaks(tronc, keys, start, launches):
    command = container(run(tronc, site=True, **keys))["args"][0]
    assert command.startswith(start) and command.count("spark.master=") == launches
    tronfig = run(tronc, "--emit", "tronfig", site=True, **keys)
    assert tronfig.returncode == 0 and "warning[tron-cannot-run]" in tronfig.stderr


@pytest.mark.parametrize(
    "settings", [{"spark.x": "a;b"}, {"spark.x": ["a"]}, {"spark.task.cpus": 9}, {"spark.dynamicAllocation.maxExecutors": 0}]
)
def test_broken_driver_is_an_error_except_for_tron(tronc, settings):
    assert "error[cannot-start]" in run(tronc, site=True, spark_args=settings).stderr
    tronfig = run(tronc, "--emit", "tronfig", site=True, spark_args=settings)
    assert tronfig.returncode == 0 and "warning[tron-cannot-run]" in tronfig.stderr


def test_dropped_setting_is_reported(tronc):
    assert "spark.master has no effect" in run(tronc, spark_args={"spark.master": "local"}).stderr


@pytest.mark.parametrize("target, date", [("cronjob", "@[shortdate]"), ("argo", "{{workflow.parameters.shortdate}}")])
def test_dates_in_settings_are_left_to_the_run(tronc, target, date):
    result = run(tronc, "--emit", target, spark_args={"spark.day": "{shortdate}"})
    assert result.returncode == 0, result.stderr
    assert f"spark.day={date}" in result.stdout and "spark.driver.host=$PAASTA_POD_IP" in result.stdout


def test_named_site_file_must_exist(tronc):
    result = run(tronc, "--spark-config", "missing.yaml")
    assert result.returncode != 0 and "missing.yaml does not exist" in result.stderr


def launched(tronc, command):
    """The arguments that a stand-in for spark-submit gets when the shell runs the command."""
    tronc.write({"bin/spark-submit": '#!/bin/sh\nprintf "%s\\n" "$@" >> arguments\n', "bin/pip": '#!/bin/sh\ntest "$*" = "install pyspark"\n'})
    result = tronc.shell('chmod +x bin/*; PATH=$PWD/bin:$PATH TMPDIR=$PWD sh -c "$COMMAND"', env={"COMMAND": command, "SPARK_DRIVER_POD_NAME": "me"})
    assert result.returncode == 0, result.stderr
    return (tronc.directory / "arguments").read_text().splitlines()


@pytest.mark.parametrize(
    "command",
    [
        "spark-submit a.py",
        "bash -c 'spark-submit a.py'",
        'bash -c "spark-submit a.py"',
        """bash -ec "sh -c 'spark-submit a.py'" """,
        "out=$(spark-submit a.py)",
        'echo "$(spark-submit a.py)"',
        "out=`spark-submit a.py`",
        "pip install pyspark && spark-submit a.py",
        "echo spark-submit; A=1 spark-submit a.py",
        "if true; then env A=1 nice spark-submit a.py; fi",
        "exec spark-submit a.py",
        "'spark-submit' a.py",
    ],
)
def test_the_launcher_gets_every_setting_whole(tronc, command):
    options = "-Da=1 -Db=2"
    result = run(tronc, command=command, max_runtime="1h", spark_args={"spark.driver.extraJavaOptions": options})
    arguments = launched(tronc, container(result)["args"][0])
    assert arguments[-1] == "a.py" and set(arguments[:-1:2]) == {"--conf"}
    assert {f"spark.driver.extraJavaOptions={options}", "spark.kubernetes.driver.pod.name=me"} <= set(arguments)


@pytest.mark.parametrize("command", ["pip install pyspark && python a.py", "echo spark-submit a.py", "python a.py # spark-submit", "python -m pyspark"])
def test_a_command_that_starts_no_launcher_is_refused(tronc, command):
    result = run(tronc, command=command)
    assert (result.returncode, result.stdout) == (1, "") and "error[spark-no-launcher]" in result.stderr


@pytest.mark.parametrize("target", ["pod", "cronjob"])
@pytest.mark.parametrize("of_action, of_job, limits", [(None, None, []), (None, "24h", ["24h"]), ("2h", "24h", ["2h"]), ("2h", None, ["2h"])])
def test_the_plain_driver_has_only_the_time_limit_that_was_written(tronc, target, of_action, of_job, limits):
    action = SPARK | ({"max_runtime": of_action} if of_action else {})
    write_jobs(tronc, {"report": job(action, **({"max_runtime": of_job} if of_job else {}))})
    (pod,) = pods_of(emit(tronc, target)[0])
    assert re.findall(r"timeout (\S+)", pod["spec"]["containers"][0]["args"][-1]) == limits


def test_the_plain_driver_keeps_the_users_credentials_class(tronc):
    setting = "spark.hadoop.fs.s3a.aws.credentials.provider"
    result = run(tronc, iam_role="arn:aws:iam::123456789012:role/etl", spark_args={setting: "org.example.Mine"})
    assert re.findall(rf"{setting}=(\S+)", container(result)["args"][0]) == ["org.example.Mine"]
    assert "com.amazonaws" not in result.stdout
