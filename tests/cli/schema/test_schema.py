import json

import jsonschema
import pytest
import yaml

COMMITTED = {
    "schema/tron.schema.json": ["tron"],
    "schema/system.schema.json": ["system"],
    "docs/tron-reference.md": ["tron", "--format", "markdown"],
    "docs/job-reference.md": ["tron", "--profile", "kubernetes", "--format", "markdown"],
    "docs/system-reference.md": ["system", "--format", "markdown"],
}


def validator(tronc, kind):
    schema = json.loads(tronc("schema", kind).stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("path", COMMITTED)
def test_committed_copy_is_current(tronc, repository, path):
    command = f"tronc schema {' '.join(COMMITTED[path])} > {path}"
    assert tronc("schema", *COMMITTED[path]).stdout == (repository / path).read_text(), f"run: {command}"


@pytest.mark.parametrize("kind, pattern", [("tron", "soa/*/tron-*.yaml"), ("system", "system/*.json")])
def test_accepts_the_examples(tronc, repository, kind, pattern):
    paths = list((repository / "examples").glob(pattern))
    assert paths
    for path in paths:
        validator(tronc, kind).validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize(
    "keys, good",
    [
        ({"cpus": 0.5, "node_selectors": {"ssd": [{"operator": "Exists"}]}}, True),
        ({"deploy_whitelist": ["region", ["a"]], "retries_delay": "5 min"}, True),
        ({"comand": "x"}, False),
        ({"mem": 32}, False),
        ({"env": {"LOG-LEVEL": "info"}}, False),
        ({"env": {"DEBUG": True}}, False),
        ({"deploy_whitelist": ["region"]}, False),
        ({"retries_delay": "2 weeks"}, False),
        ({"iam_role": "reader"}, False),
    ],
)
def test_schema_and_program_agree(tronc, keys, good):
    config = {"_template": {"any": 1}, "job": {"schedule": "daily", "actions": {"run": {"command": "x", **keys}}}}
    tronc.write({"ads/tron-prod.yaml": json.dumps(config)})
    assert validator(tronc, "tron").is_valid(config) == good
    assert tronc("validate").returncode == (0 if good else 1)


def test_system_schema_is_closed_only_inside_its_own_keys(tronc):
    assert validator(tronc, "system").is_valid({"sensu_host": "x"})
    assert not validator(tronc, "system").is_valid({"node_pools": {"gpu": {"taint": []}}})


def hidden_and_warned(tronc, schema, place):
    """The keys that an editor does not offer, and those that `validate` says have no effect."""
    properties = schema["properties"]
    samples = {"string": "x", "array": [], "object": {}}
    keys = {key: samples[value["type"]] for key, value in properties.items() if value.get("doNotSuggest")}
    tronc.write({"ads/tron-prod.yaml": json.dumps({"job": place(keys)})})
    found = json.loads(tronc("validate", "--format", "json").stdout)["diagnostics"]
    return set(keys), {one["key_path"].split(".")[-1] for one in found if one["rule"] == "ignored-key"}


def test_ignored_keys_are_left_out_of_completion(tronc):
    schema = json.loads(tronc("schema", "tron").stdout)
    job = {"schedule": "daily", "actions": {"run": {"command": "x"}}}
    hidden, warned = hidden_and_warned(tronc, schema["additionalProperties"], lambda keys: job | keys)
    assert hidden == warned == {"name", "cluster", "service"}
    hidden, warned = hidden_and_warned(
        tronc, schema["definitions"]["part"], lambda keys: job | {"actions": {"run": {"command": "x"} | keys}}
    )
    assert hidden == warned == {"name", "cluster", "constraints", "extra_constraints", "boto_keys", "crypto_keys", "aws_credentials"}
