"""Baselines: what they accept, and what --write-baseline may replace."""

import hashlib
import json

import pytest

BROKEN = "j: {schedule: daily, actions: {run: {command: x, mem: 1Gi}}}\n"
SOUND = BROKEN.replace("1Gi", "1024")
VALIDATE = ["validate", "-d", "soa"]


@pytest.fixture(autouse=True)
def tree(tronc):
    tronc.write({f"soa/{name}.yaml": BROKEN for name in ("a/tron-prod", "a/tron-stage", "a.b/tron-prod")})


def rewrite(tronc, *args, path="base.json"):
    result = tronc(*VALIDATE, *args, "--write-baseline", path)
    assert result.returncode == 0, result.stderr
    return json.loads((tronc.directory / path).read_text())["findings"]


@pytest.mark.parametrize("text", [SOUND, '{"version": 1}', '{"version": 99, "findings": []}', "\xff"])
def test_another_file_is_not_replaced(tronc, text):
    tronc.write({"mine": text})
    result = tronc(*VALIDATE, "--write-baseline", "mine")
    assert (result.returncode, (tronc.directory / "mine").read_text()) == (2, text)
    assert "nothing was written" in result.stderr


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(tronc, exists):
    tronc.write({"real/base.json" if exists else "real/other": ""})
    (tronc.directory / "link").symlink_to("real/base.json")
    assert len(rewrite(tronc, path="link")) == 3
    assert (tronc.directory / "link").is_symlink()


def test_a_link_to_standard_output_prints_the_baseline(tronc):
    (tronc.directory / "output").symlink_to("/proc/self/fd/1")
    result = tronc(*VALIDATE, "--write-baseline", "output")
    assert len(json.loads(result.stdout)["findings"]) == 3
    assert (tronc.directory / "output").is_symlink()


def test_the_mode_is_kept(tronc):
    rewrite(tronc)
    (tronc.directory / "base.json").chmod(0o640)
    rewrite(tronc)
    assert (tronc.directory / "base.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("part", [["a"], ["a.j"], ["-s", "a.b"], ["-c", "prod"], ["soa/a/tron-stage.yaml"]])
def test_a_part_of_the_tree_keeps_the_rest(tronc, part):
    whole = rewrite(tronc)
    assert rewrite(tronc, *part) == whole


def test_what_was_mended_in_the_selection_goes(tronc):
    rewrite(tronc)
    tronc.write({"soa/a/tron-prod.yaml": SOUND, "soa/a/tron-stage.yaml": SOUND, "soa/a.b/tron-prod.yaml": SOUND})
    assert [entry["subjects"] for entry in rewrite(tronc, "a")] == [["a.b.j.run"]]


def remaining(tronc, *args):
    return json.loads(tronc(*VALIDATE, *args, "--baseline", "base.json", "--format", "json").stdout)


def test_a_fault_is_known_by_its_keys_and_not_by_its_message(tronc):
    entries = rewrite(tronc)
    assert (entries[0]["file"], entries[0]["key_path"]) == ("a.b/tron-prod.yaml", "j.actions.run.mem")
    tronc.write({"base.json": json.dumps({"version": 2, "findings": [one | {"message": "x"} for one in entries]})})
    assert remaining(tronc)["diagnostics"] == []
    tronc.write({"soa/a/tron-prod.yaml": BROKEN.replace("mem", "disk")})
    assert [one["key_path"] for one in remaining(tronc)["diagnostics"]] == ["j.actions.run.disk"]


@pytest.mark.parametrize("key, file, accepted", [("mem", "prod", True), ("disk", "prod", False), ("mem", "stage", False)])
def test_version_1_survives_a_rewording(tronc, key, file, accepted):
    message = f"{key} must look like a figure"
    fingerprint = hashlib.md5(f"wrong-type\na/tron-{file}.yaml\n{message}".encode()).hexdigest()[:16]
    entry = {"rule": "wrong-type", "message": message, "subjects": ["a.j.run"], "fingerprint": fingerprint}
    tronc.write({"base.json": json.dumps({"version": 1, "findings": [entry]})})
    assert (remaining(tronc, "a", "-c", "prod")["diagnostics"] == []) == accepted


def test_an_entry_is_outdated_only_where_the_run_looked(tronc):
    rewrite(tronc)
    tronc.write({"soa/a/tron-prod.yaml": SOUND})
    assert "outdated_baseline" not in remaining(tronc, "-s", "a.b")
    assert "outdated_baseline" not in remaining(tronc, "-c", "stage")
    assert [one["subjects"] for one in remaining(tronc)["outdated_baseline"]] == [["a.j.run"]]
    result = tronc(*VALIDATE, "--strict", "--baseline", "base.json")
    assert result.returncode == 0 and "1 fault that no longer occurs" in result.stdout


def test_conflict_markers_are_named(tronc):
    tronc.write({"base.json": '{\n<<<<<<< HEAD\n"version": 2, "findings": []}'})
    result = tronc(*VALIDATE, "--baseline", "base.json")
    assert result.returncode == 2 and "base.json:2" in result.stderr and "conflict" in result.stderr


UNREAD = {"syntax": "j: [", "encoding": b"j: \xff", "input-limit": "j: " + "[" * 5000 + "]" * 5000, "unreadable-file": None}


@pytest.mark.parametrize("rule", UNREAD)
def test_a_file_that_was_not_read_is_never_accepted(tronc, rule):
    if UNREAD[rule] is None:
        (tronc.directory / "soa/a.b/tron-stage.yaml").symlink_to("nowhere")
    else:
        tronc.write({"soa/a.b/tron-stage.yaml": UNREAD[rule]})
    assert tronc(*VALIDATE, "--write-baseline", "base.json").returncode == 1
    entries = json.loads((tronc.directory / "base.json").read_text())["findings"]
    assert {one["rule"] for one in entries} == {"wrong-type"}
    (fault,) = remaining(tronc)["diagnostics"]
    entries.append({key: fault.get(key, "") for key in ("rule", "subjects", "key_path", "message")} | {"file": "a.b/tron-stage.yaml"})
    tronc.write({"base.json": json.dumps({"version": 2, "findings": entries}), "soa/.tronc.ini": f"[rules]\n{rule} = off\n"})
    assert [(one["severity"], one["rule"]) for one in remaining(tronc)["diagnostics"]] == [("error", rule)]


def test_a_new_user_of_an_accepted_template_is_a_new_fault(tronc):
    text = "_t: &t {command: x, mem: 1Gi}\nold: {schedule: daily, actions: {run: *t}}\n"
    tronc.write({"soa/a/tron-prod.yaml": text})
    rewrite(tronc)
    tronc.write({"soa/a/tron-prod.yaml": text + "new: {schedule: daily, actions: {run: *t}}\n"})
    assert [one["subjects"] for one in remaining(tronc)["diagnostics"]] == [["a.new.run"]]


@pytest.mark.parametrize(
    "keys, status", [("retries: 1, retries_delay: 5m", 0), ("trigger_downstreams: true", 1), ("mem: 1Gi", 1), ("cpsu: 1", 1), ("cpus: 1, cpus: 2", 0)]
)
def test_with_a_target_a_pass_means_that_compile_passes(tronc, keys, status):
    tronc.write({"one/a/tron-prod.yaml": BROKEN.replace("mem: 1Gi", f"image: i, {keys}")})
    target = ["-d", "one", "--emit", "cronjob"]
    for written_with in (target[:2], target):
        tronc("validate", *written_with, "--write-baseline", "base.json")
        assert tronc("validate", *target, "--baseline", "base.json").returncode == status
    assert tronc("compile", *target).returncode == status
