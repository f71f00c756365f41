"""tronc knows every field that the API server's OpenAPI documents give a Pod, a Job and a CronJob."""

import json

import pytest

VERSIONS = {"Pod": "v1", "Job": "batch/v1", "CronJob": "batch/v1"}
SCALARS = {"string": "a", "integer": 1, "number": 1.5, "boolean": True}
POD_SPECS = {"Pod": "spec", "Job": "spec.template.spec", "CronJob": "spec.jobTemplate.spec.template.spec"}
SHAPE_RULES = {"unknown-key", "wrong-type"}


def filled(schema, schemas, choice):
    """A value that has every field. Of two types, as in IntOrString, it takes number `choice`."""
    if "$ref" in schema:
        return filled(schemas[schema["$ref"].rpartition("/")[2]], schemas, choice)
    if "allOf" in schema:
        (only,) = schema["allOf"]
        return filled(only, schemas, choice)
    if "oneOf" in schema:
        return filled(schema["oneOf"][choice], schemas, choice)
    if "enum" in schema:
        return schema["enum"][-1]
    if schema.get("format") == "int64":
        return 2**40
    if schema["type"] == "array":
        return [filled(schema["items"], schemas, choice)]
    if "additionalProperties" in schema:
        return {"a": filled(schema["additionalProperties"], schemas, choice)}
    if schema["type"] == "object":
        return {key: filled(each, schemas, choice) for key, each in schema.get("properties", {}).items()}
    return SCALARS[schema["type"]]


def full_manifest(control_plane, kind, choice=0):
    version = VERSIONS[kind]
    path, package = ("api/v1", "core") if version == "v1" else (f"apis/{version}", "batch")
    schemas = json.loads(control_plane.kubectl("get", "--raw", f"/openapi/v3/{path}"))["components"]["schemas"]
    return filled(schemas[f"io.k8s.api.{package}.v1.{kind}"], schemas, choice) | {"apiVersion": version, "kind": kind}


def shape_findings(tronc, manifest):
    tronc.write({"manifest.json": json.dumps(manifest, indent=1)})
    report = json.loads(tronc("check", "manifest.json", "--format", "json").stdout)
    assert [each["kind"] for each in report["objects"]] == [manifest["kind"]]
    return sorted((each["rule"], each["key_path"]) for each in report["diagnostics"] if each["rule"] in SHAPE_RULES)


@pytest.mark.parametrize("choice", [0, 1])
@pytest.mark.parametrize("kind", VERSIONS)
def test_every_field_is_known_with_its_type(tronc, control_plane, kind, choice):
    assert shape_findings(tronc, full_manifest(control_plane, kind, choice)) == []


@pytest.mark.parametrize("kind", VERSIONS)
def test_a_made_up_field_and_a_wrong_type_among_them_are_reported(tronc, control_plane, kind):
    spec = manifest = full_manifest(control_plane, kind)
    for key in POD_SPECS[kind].split("."):
        spec = spec[key]
    spec["containers"][0]["lifecycle"]["preStop"]["sleep"]["madeUp"] = 1
    spec["volumes"][0]["projected"]["sources"][0]["secret"]["optional"] = "a"
    assert shape_findings(tronc, manifest) == [
        ("unknown-key", f"{POD_SPECS[kind]}.containers[].lifecycle.preStop.sleep.madeUp"),
        ("wrong-type", f"{POD_SPECS[kind]}.volumes[].projected.sources[].secret.optional"),
    ]
