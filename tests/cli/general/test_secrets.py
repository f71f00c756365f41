"""No report shows a secret, in any format, and none hides ordinary text."""

import json

import pytest

SECRET = "Zq81xv7Lm2Rt55aB9c"
MAIN = "pod: {spec: {containers: [{name: main, %s}]}}"
COMMANDS = [
    "psql postgres://app:@@@db/x",
    "curl 'https://example.com/a?x=1&api_key=@@&y=2'",
    "git clone https://@@@example.com/a.git",
    "load --password=@@",
    "load --password @@",
    "load --token '@@'",
    "load --password='two @@'",
    "PGPASSWORD=@@ psql",
    "mysql -u app -p@@",
    "curl -u app:@@ example.com",
    "curl -H 'Authorization: Bearer @@' example.com",
    "curl -H 'X-Api-Key: @@' example.com",
    "curl https://hooks.example.com/services/@@",
    "java -Ddb.password=@@ Main",
    "load 'Server=db;Password=@@;Port=1'",
    "load app:@@@tcp(db)/x",
    "load ghp_@@",
    "aws configure set aws_secret_access_key @@",
]
SHAPES = [f"command: {json.dumps(one)}" for one in COMMANDS] + [
    "env: {DB_PASSWORD: @@}",
    "env: {DB_PASSWORD: 'a, @@'}",
    "env: {SLACK_WEBHOOK: 'https://example.com/@@'}",
    "env: {URL: 'redis://:@@@cache'}",
    """env: {CONFIG: '{"password": "@@"}'}""",
    "executor: spark, spark_args: {spark.hadoop.fs.s3a.secret.key: @@}",
    MAIN % "env: [{name: DB_PASSWORD, value: @@}]",
    MAIN % "env: [{value: @@, name: DB_PASSWORD}]",
    MAIN % "command: [load], args: [--password, @@]",
    "pod: {spec: {initContainers: [{name: a, image: a, env: [{name: API_TOKEN, value: @@}]}]}}",
    "pod: {metadata: {annotations: {example.com/token: @@}}}",
]


def write(tronc, keys, tree="b"):
    action = keys if keys.startswith("command") else f"command: spark-submit a.py, {keys}"
    text = f"j: {{schedule: daily, image: i, actions: {{run: {{\n  {action}}}}}}}\n"
    tronc.write({f"{tree}/ads/tron-prod.yaml": text.replace("@@", SECRET, 1)})


def shown(tronc, *args):
    result = tronc(*args)
    assert result.returncode == 1, result.stderr
    return result.stdout + result.stderr


def diff(tronc, *args):
    write(tronc, "", "a")
    return shown(tronc, "diff", "-d", "a", "--to-soa-dir", "b", *args)


@pytest.mark.parametrize("keys", SHAPES)
def test_no_format_of_diff_shows_one(tronc, keys):
    write(tronc, keys)
    assert SECRET in diff(tronc, "--show-secrets", "--format", "json")
    assert [form for form in ("text", "json", "markdown", "html") if SECRET in diff(tronc, "--format", form)] == []


@pytest.mark.parametrize("keys", SHAPES)
def test_no_quoted_line_shows_one(tronc, keys):
    write(tronc, f"{keys}, cpus: lots")
    text = shown(tronc, "validate", "-d", "b")
    assert "cpus: lots" in text and SECRET not in text


@pytest.mark.parametrize(
    "command",
    ["compile", "explain ads", "schedule", "deps ads", "diff --to-set namespace=x -v"]
    + [f"validate --format {form}" for form in ("json", "github", "sarif", "junit")],
)
def test_no_command_shows_one(tronc, command):
    write(tronc, "command: 'load --password=@@ {nope}', cpus: lots, env: {DB_PASSWORD: 9912345}")
    result = tronc(*command.replace("-v", "--verbose").split(), "-d", "b")
    assert result.returncode in (0, 1) and "ads" in result.stdout + result.stderr
    assert SECRET not in result.stdout + result.stderr and "9912345" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "value",
    ["9912345", "*9912345", "!9912345 a", "[9912345]", "\n          9912345", "'9912345", "@9912345", "a: 9912345", "{9912345}"],
)
def test_a_fault_in_a_secret_does_not_repeat_it(tronc, value):
    tronc.write({"ads/tron-prod.yaml": f"j:\n  schedule: daily\n  actions:\n    run:\n      command: x\n      env:\n        DB_PASSWORD: {value}\n"})
    assert "9912345" not in shown(tronc, "validate")


def test_check_does_not_show_one(tronc):
    tronc.write({"pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    env:\n    - name: DB_PASSWORD\n      value: 9912345\n"})
    text = shown(tronc, "check", "pod.yaml")
    assert "pod.yaml:10" in text and "9912345" not in text


@pytest.mark.parametrize(
    "command",
    [
        "curl https://example.com:8443/a/b?page=2",
        "load --password-file /run/db --key-name main",
        "load --password=$DB_PASSWORD",
        "run example.com/app:1@sha256:abcdef",
        "mkdir -p /tmp/out",
        "git clone git@example.com:team/app.git",
        "cqlsh --keyspace orders",
        "report --author alice --passes 3",
        "train --tokenizer bert --max-tokens 512",
        "mysql orders && mkdir -p /tmp/out",
    ],
)
def test_ordinary_text_is_shown(tronc, command):
    write(tronc, f"command: {json.dumps(command)}")
    assert command in diff(tronc)
