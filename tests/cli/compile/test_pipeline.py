"""What a program that calls `compile` needs: messages as JSON, and `--with`."""

import json

import pytest
import yaml

from plain import IMAGE, write_plain

JOB = """
report:
  schedule: cron 0 4 * * 1
  image: registry.example.com/report:1
  actions:
    load: {command: load, mem: 512, env: {MODE: quick, KEEP: kept}}
    other: {command: other, mem: 512}
"""
SYSTEM = {
    "cluster": "prod",
    "enable_tron_tsc": False,
    "node_pools": {"default": {"instance_types": ["m6i.xlarge"]}, "big": {"instance_types": ["r6i.8xlarge"]}},
}
LOAD = "ads.report.load"


@pytest.fixture(autouse=True)
def tree(tronc):
    tronc.write({"ads/tron-prod.yaml": JOB, "system.json": json.dumps(SYSTEM)})
    tronc.write({".tronc.ini": "[defaults]\nsystem-config = system.json\n"})


def compiled(tronc, *args):
    """The exit status, the objects and the messages."""
    result = tronc("compile", "--format", "json", *args)
    return result.returncode, list(yaml.safe_load_all(result.stdout)), json.loads(result.stderr)


def container(tronc, *overrides, args=(LOAD,)):
    status, (pod,), messages = compiled(tronc, *args, *(f"--with={each}" for each in overrides))
    assert (status, messages["diagnostics"]) == (0, [])
    main = pod["spec"]["containers"][0]
    return main | {"env": {each["name"]: each.get("value", "") for each in main["env"]}, "pod": pod}


def faults(tronc, *args):
    status, objects, messages = compiled(tronc, *args)
    assert (status, objects) == (1, [])
    assert "failure" not in messages
    return [(each["rule"], each["file"]) for each in messages["diagnostics"]]


def test_messages_have_the_diagnostics_and_the_summary_of_validate(tronc):
    tronc.write({"ads/tron-prod.yaml": JOB.replace("mem: 512}", "mem: lots}")})
    status, objects, messages = compiled(tronc, "--keep-going")
    report = json.loads(tronc("validate", "--format", "json").stdout)
    assert (status, len(objects)) == (1, 1)
    assert messages["diagnostics"] == [each for each in report["diagnostics"] if each["rule"] == "wrong-type"] != []
    assert messages["summary"].keys() == report["summary"].keys()
    assert messages["summary"]["actions"] == 2


def test_notes_are_in_the_object(tronc):
    tronc.write({"web/tron-prod.yaml": JOB.replace("* * 1", "* * 2")})
    status, objects, messages = compiled(tronc, "--runs", "2026-03-02")
    assert (status, len(objects)) == (0, 2)
    assert messages["notes"] == ["web.report has no run on 2026-03-02"]


@pytest.mark.parametrize(
    ("kind", "args"),
    [
        ("usage", ["--no-such-flag"]),
        ("usage", ["--emit", "nothing"]),
        ("usage", ["--run-num", "many"]),
        ("usage", ["--image="]),
        ("usage", ["--runs", "yesterday"]),
        ("usage", ["--with", "mem"]),
        ("usage", ["--with", "pool="]),
        ("usage", ["--with", "mem=100", "--with", "mem=200"]),
        ("usage", ["--with", "image=a:1", "--image", "b:1"]),
        ("usage", ["--var", "nothing=1"]),
        ("usage", ["--with", "env.MODE=caf\udce9"]),
        ("input", ["-d", "nowhere"]),
        ("input", ["--system-config", "nothing.json"]),
        ("input", ["--state", "nothing.json"]),
        ("input", ["--state", "/dev/null"]),
        ("no-match", ["ads.reprot"]),
        ("no-match", ["-c", "stage"]),
        ("no-match", ["--image", "other=a:1"]),
        ("no-run", ["--runs", "2026-03-03"]),
        ("limit", ["--runs", "1980-01-01..2026-01-01"]),
        ("output", ["--out-dir", "system.json/below"]),
    ],
)
def test_a_failure_has_a_kind(tronc, kind, args):
    status, objects, messages = compiled(tronc, *args)
    assert (status, objects, messages["failure"]["kind"]) == (2, [], kind)
    assert tronc("compile", *args).stderr == f"error: {messages['failure']['message']}\n"


def test_output_that_is_lost_is_a_failure(tronc):
    result = tronc.shell("tronc compile --format=json >/dev/full")
    assert (result.returncode, json.loads(result.stderr)["failure"]["kind"]) == (2, "output")


def test_an_override_is_placed_and_reflected_like_any_value(tronc):
    main = container(tronc, "mem=90000", "pool=big", "env.MODE=full")
    assert main["resources"]["limits"]["memory"] == "90000Mi"
    assert main["pod"]["spec"]["nodeSelector"] == {"yelp.com/pool": "big"}
    assert [main["env"][name] for name in ("PAASTA_RESOURCE_MEM", "MODE", "KEEP")] == ["90000", "full", "kept"]
    assert faults(tronc, LOAD, "--with", "mem=90000") == [("unschedulable", "--with mem")]


def test_explain_takes_overrides(tronc):
    def verdict(*args):
        return json.loads(tronc("explain", LOAD, "--format", "json", *args).stdout)["actions"][0]["verdict"]

    assert verdict("--with", "mem=90000") == "impossible"
    assert verdict("--with", "mem=90000", "--with", "pool=big") == "possible"


@pytest.mark.parametrize("text", ["007", "no", "null", "", "a: b #c", "[1]", '{"a": 1}', "x=y", " '", "é"])
def test_a_string_is_the_text_that_was_typed(tronc, text):
    assert container(tronc, f"env.MODE={text}")["env"]["MODE"] == text


def test_a_key_may_have_dots_of_its_own(tronc):
    pod = container(
        tronc,
        "node_selectors.example.com/rack=1",
        "pod.metadata.labels.app.kubernetes.io/name=x",
        "pod.spec.securityContext.runAsUser=7",
        "cap_add=[SYS_NICE]",
    )["pod"]
    assert pod["spec"]["nodeSelector"]["example.com/rack"] == "1"
    assert pod["metadata"]["labels"]["app.kubernetes.io/name"] == "x"
    assert pod["spec"]["securityContext"]["runAsUser"] == 7
    assert pod["spec"]["containers"][0]["securityContext"]["capabilities"]["add"] == ["SYS_NICE"]


@pytest.mark.parametrize(
    ("override", "rule"),
    [
        ("memory=9000", "unknown-key"),
        ("schedule=daily", "unknown-key"),
        ("mem.limit=1", "wrong-type"),
        ("mem=lots", "wrong-type"),
        ("mem=1", "invalid-value"),
        ("env.1X=a", "invalid-value"),
        ("mrjob=true", "ignored-key"),
        ("retries=5", "ignored-key"),
        ("max_runtime=10m", "ignored-key"),
    ],
)
def test_an_override_that_cannot_apply_is_an_error(tronc, override, rule):
    assert faults(tronc, LOAD, "--with", override) == [(rule, "--with " + override.split("=")[0])]


def test_an_override_is_not_lost_under_a_patch(tronc):
    patch = "pod: {spec: {containers: [{name: main, resources: {limits: {memory: 1Gi}}}]}}"
    tronc.write({"ads/tron-prod.yaml": JOB.replace("command: load,", f"command: load, {patch},")})
    assert faults(tronc, LOAD, "--with", "mem=900") == [("conflicting-keys", "--with mem")]
    assert container(tronc, "cpus=2")["resources"]["limits"]["cpu"] == "2"


def test_a_key_of_any_depth_is_an_error_and_no_crash(tronc):
    assert faults(tronc, LOAD, "--with", "pod.spec.securityContext" + ".a" * 60_000 + "=1")


def test_a_secret_override_is_not_repeated(tronc):
    result = tronc("compile", LOAD, "--with", "env.1_PASSWORD=hunter2hunter2")
    assert result.returncode == 1 and "hunter2" not in result.stderr


def test_a_size_goes_into_resources_where_an_action_has_them(tronc):
    sized = {"command": ["run"], "resources": {"requests": {"cpu": "250m", "memory": "1Gi"}}}
    write_plain(tronc, {"sized": sized})
    args = ("-d", "soa", "app.sized.run")
    assert container(tronc, "mem=9Gi", args=args)["resources"] == {
        "requests": {"cpu": "250m", "memory": "9216Mi"},
        "limits": {"memory": "9216Mi"},
    }
    main = container(tronc, "resources.limits.cpu=2", "command=[run, '{name}']", args=args)
    assert (main["resources"]["limits"], main["image"]) == ({"cpu": 2}, IMAGE)
    assert main["command"] == ["run", "app.sized"]


def test_a_key_below_resources_leaves_the_other_sizes(tronc):
    write_plain(tronc, {"sized": {"command": ["run"], "cpus": 6, "mem": "1Gi"}})
    for more, request in [([], "1024Mi"), (["mem=100"], "100Mi")]:
        assert container(tronc, "resources.limits.memory=48Gi", *more, args=("-d", "soa", "app.sized.run"))["resources"] == {
            "requests": {"cpu": "6", "memory": request},
            "limits": {"cpu": "6", "memory": "48Gi"},
        }


def test_null_resources_do_not_take_the_sizes_away(tronc):
    write_plain(tronc, {"sized": {"command": ["run"], "cpus": 6}})
    assert faults(tronc, "-d", "soa", "--with", "resources=null") == [("wrong-type", "--with resources")]


@pytest.mark.parametrize("text", ["012345670123", "1.10", "12:30", "NO", "0x1F", "1_000", "7", "true"])
def test_a_spark_setting_is_the_text_that_was_typed(tronc, text):
    write_plain(tronc)
    main = container(tronc, f"spark_args.spark.app.x={text}", args=("-d", "soa", "app.spark.run"))
    assert f"spark.app.x={text} " in main["args"][0]


def write_limited(tronc, **keys):
    write_plain(tronc)
    tronc.write({"soa/app/tron-prod.yaml": json.dumps({"a": {"image": IMAGE, "command": "true", "max_runtime": "1h", **keys}})})
    return "-d", "soa", "--emit", "job", "app.a.run"


@pytest.mark.parametrize("limit, seconds", [("5h", 18000), ("10m", 600), ("0s", None)])
def test_max_runtime_is_also_that_of_a_job_with_one_action(tronc, limit, seconds):
    _, (job,), _ = compiled(tronc, *write_limited(tronc), "--with", f"max_runtime={limit}")
    assert job["spec"].get("activeDeadlineSeconds") == seconds


@pytest.mark.parametrize(
    "keys, override",
    [
        ({"actions": {"run": {}, "other": {}}}, "max_runtime=5h"),
        ({"job": {"spec": {"activeDeadlineSeconds": 60}}}, "max_runtime=5m"),
        ({"job": {"spec": {"backoffLimit": 1}}}, "retries=5"),
    ],
)
def test_an_override_is_not_lost_to_the_job(tronc, keys, override):
    assert faults(tronc, *write_limited(tronc, **keys), "--with", override) == [("conflicting-keys", "--with " + override.split("=")[0])]


@pytest.mark.parametrize("args", [["env.DB_PASSWORD=hunter2xyz"], ["--with", "env.DB_PASSWORD:hunter2xyz"]])
@pytest.mark.parametrize("messages", ["text", "json"])
def test_a_failure_does_not_repeat_a_secret(tronc, args, messages):
    result = tronc("compile", "--format", messages, *args)
    assert result.returncode == 2 and "DB_PASSWORD" in result.stderr and "hunter2" not in result.stderr
