"""Files as people save them, files past the limits, and file systems that misbehave."""

import codecs
import json
import os
import shutil
import subprocess

import pytest

RUN = ["--run-num", "7", "--run-time", "2026-03-01T09:30:00Z", "--run-suffix", "abc123"]
COMPILE = ["compile", "-d", "soa", *RUN]
VALIDATE = ["validate", "-d", "soa"]
TRON = "soa/billing/tron-prod.yaml"
DEPLOYMENTS = "soa/billing/deployments.json"
SYSTEM = "system/cluster.json"
JOB = """\
report:
  schedule: daily 04:00
  deploy_group: prod
  actions:
    run:
      command: echo hello
"""
MAX_BYTES = 16 << 20


@pytest.fixture(autouse=True)
def examples(repository, tmp_path):
    for name in ("soa", "system"):
        shutil.copytree(repository / "examples" / name, tmp_path / name)


def succeeds(result) -> str:
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def fails(result, *causes) -> str:
    text = result.stdout + result.stderr
    assert result.returncode in (1, 2), text
    for cause in causes:
        assert cause in text
    return text


def refused(tronc, *causes):
    fails(tronc(*VALIDATE), *causes)
    result = tronc(*COMPILE)
    fails(result, *causes)
    assert result.stdout == ""


def snapshot(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def crlf(text):
    return text.replace("\n", "\r\n")


SAVED_AS = {
    "crlf": crlf,
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + crlf(text).encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no-last-newline": lambda text: text.rstrip("\n"),
    "blank-lines-around": lambda text: f"\n\n{text}\n\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_files_are_saved_changes_nothing(tronc, tmp_path, form):
    tronc.write({TRON: JOB.replace("echo hello", "|-\n        echo café\n        echo 🌍")})
    clean = succeeds(tronc(*COMPILE)), succeeds(tronc(*VALIDATE))
    tronc.write({p: SAVED_AS[form](data.decode()) for p, data in snapshot(tmp_path).items()})
    assert (succeeds(tronc(*COMPILE)), succeeds(tronc(*VALIDATE))) == clean


@pytest.mark.parametrize("form", sorted(SAVED_AS.keys() - {"blank-lines-around"}))
def test_the_way_files_are_saved_moves_no_fault(tronc, form):
    faulty = JOB + "      cpus: many\n"
    tronc.write({TRON: faulty})
    clean = fails(tronc(*VALIDATE), f"{TRON}:7:13")
    tronc.write({TRON: SAVED_AS[form](faulty)})
    assert fails(tronc(*VALIDATE)) == clean


@pytest.mark.parametrize("form", ["---\n{}", "{}...\n", "%YAML 1.1\n---\n{}...\n"])
def test_document_markers_change_nothing(tronc, tmp_path, form):
    clean = succeeds(tronc(*COMPILE))
    tronc.write({path: form.format(path.read_text()) for path in tmp_path.rglob("*.yaml")})
    assert succeeds(tronc(*COMPILE)) == clean


@pytest.mark.parametrize("content", ["", "\n", "# Nothing yet.\n", "---\n", "\ufeff"])
def test_empty_files_change_no_output(tronc, content):
    clean = succeeds(tronc(*COMPILE))
    tronc.write({"soa/idle/tron-prod.yaml": content, "soa/idle/service.yaml": content})
    assert succeeds(tronc(*COMPILE)) == clean
    fails(tronc(*VALIDATE), "the tron file is empty", ": 1 error.")


@pytest.mark.parametrize("name", ["soa/billing", TRON, SYSTEM])
def test_symlinks_change_nothing(tronc, tmp_path, name):
    clean = succeeds(tronc(*COMPILE))
    (tmp_path / name).rename(tmp_path / "moved")
    (tmp_path / name).symlink_to(tmp_path / "moved")
    assert succeeds(tronc(*COMPILE)) == clean


WRONG_FILES = {
    "latin-1": (TRON, JOB.replace("hello", "café").encode("latin-1"), 6, "Latin-1"),
    "unmarked-utf-16": (TRON, JOB.encode("utf-16-le"), 1, "UTF-16 without a byte order mark"),
    "cut-utf-16": (TRON, JOB.encode("utf-16")[:-1], 6, "save it as UTF-8"),
    "tab": (TRON, JOB.replace("  deploy", "\tdeploy"), 3, "has a tab"),
    "second-document": (TRON, f"{JOB}---\n{JOB}", 7, "second YAML document"),
    "second-document-cr": (TRON, f"{JOB}---\n{JOB}".replace("\n", "\r").encode(), 7, "second YAML document"),
    "json-line-comment": (SYSTEM, '{\n// Ours.\n"cluster": "prod"}', 2, "no comments"),
    "json-block-comment": (DEPLOYMENTS, '{"v2": {} /* None. */}', 1, "no comments"),
    "json-comma-in-object": (DEPLOYMENTS, '{"v2": {},\n}', 2, "trailing comma"),
    "json-comma-in-list": (SYSTEM, '{"clusters": ["prod",]}', 1, "trailing comma"),
    "empty-json": (SYSTEM, "", 1, "the file is empty"),
    "recursive-alias": (TRON, "_list: &list [*list]\n", 1, "alias"),
    "recursive-merge": (TRON, "_map: &map\n  <<: *map\n", 2, "alias"),
}


@pytest.mark.parametrize("case", WRONG_FILES)
def test_a_wrong_file_is_refused_with_its_cause(tronc, case):
    name, content, line, cause = WRONG_FILES[case]
    tronc.write({name: content})
    refused(tronc, f"{name}:{line}:", cause)


@pytest.mark.parametrize("name", ["tron-prod.yml", "tron_prod.yaml", "Tron-prod.yaml"])
def test_a_misnamed_file_gets_its_right_name(tronc, tmp_path, name):
    (tmp_path / TRON).rename(tmp_path / "soa/billing" / name)
    fails(tronc(*VALIDATE, "--strict"), f"{name} is not read under that name", "rename it to tron-prod.yaml")


@pytest.mark.parametrize("command", [VALIDATE, COMPILE], ids=["validate", "compile"])
def test_a_tree_without_tron_files_fails(tronc, tmp_path, command):
    for path in tmp_path.glob("soa/*/tron-*.yaml"):
        path.unlink()
    fails(tronc(*command), "found no <service>/tron-<cluster>.yaml")


def test_a_tree_with_only_a_misnamed_file_names_it(tronc):
    tronc.write({"other/ads/tron-prod.yml": JOB})
    fails(tronc("validate", "-d", "other"), "tron-prod.yml")


def test_the_size_limit_is_exact(tronc):
    tronc.write({TRON: (JOB + "#").ljust(MAX_BYTES)})
    succeeds(tronc(*VALIDATE))
    tronc.write({TRON: (JOB + "#").ljust(MAX_BYTES + 1)})
    refused(tronc, "input-limit", "larger than 16 MiB")


def test_an_endless_stream_is_refused(tronc):
    fails(tronc(*VALIDATE, "--system-config", "/dev/zero"), "larger than 16 MiB")


@pytest.mark.parametrize("name", [TRON, SYSTEM])
@pytest.mark.parametrize("depth", [100, 200_000])
def test_deep_nesting_is_refused(tronc, name, depth):
    tronc.write({name: '{"_deep": ' + "[" * depth + "]" * depth + "}"})
    refused(tronc, "input-limit", "nested more than 100 deep")


def test_nesting_up_to_the_limit_is_accepted(tronc):
    tronc.write({TRON: JOB + "_deep: " + "[" * 99 + "]" * 99})
    assert "echo hello" in succeeds(tronc(*COMPILE))


def alias_chain(first, link, length):
    links = (f"_{i + 1}: &a{i + 1} {link.replace('*', f'*a{i}')}\n" for i in range(length))
    return f"_0: &a0 {first}\n" + "".join(links)


@pytest.mark.parametrize(
    "first, link, length, cause",
    [
        ("x", "[*, *, *, *, *, *, *, *, *]", 30, "aliases are expanded"),
        ("{x: 1}", "{<<: [*, *, *, *]}", 30, "aliases are expanded"),
        ("x" * 100_000, "[*, *]", 10, "aliases are expanded"),
        ("x", "[*]", 200, "nested more than 100 deep"),
    ],
    ids=["lists", "merges", "long-string", "depth"],
)
def test_an_alias_bomb_is_refused(tronc, first, link, length, cause):
    tronc.write({TRON: alias_chain(first, link, length)})
    refused(tronc, "input-limit", cause)


def test_too_many_actions_are_refused(tronc):
    actions = ", ".join(f"a{i}: {{command: x}}" for i in range(150))
    jobs = "".join(f"j{i}: {{schedule: daily 04:00, actions: *all}}\n" for i in range(150))
    tronc.write({TRON: f"_all: &all {{{actions}}}\n{jobs}"})
    refused(tronc, "input-limit", "more than 20000 actions")


@pytest.mark.parametrize(
    "head, line",
    [("      requires:\n", "        - {}\n"), ("", "      key{}: 1\n")],
    ids=["wrong-items", "unknown-keys"],
)
def test_a_flood_of_faults_is_cut_short(tronc, head, line):
    tronc.write({TRON: JOB + head + "".join(map(line.format, range(5000)))})
    refused(tronc, "input-limit", "more than 1000 faults")


def test_a_flood_of_repeated_keys_is_cut_short(tronc):
    tronc.write({TRON: JOB + "_key: 1\n" * 5000})
    assert fails(tronc(*VALIDATE, "--strict")).count("is repeated") == 1000


# Root may read any file whatever its mode, but nobody can read these.
UNREADABLE = {
    "symlink-loop": (lambda path: path.symlink_to(path.name), "symbolic links"),
    "fifo": (os.mkfifo, "Not a regular file"),
    "device": (lambda path: path.symlink_to("/dev/zero"), "Not a regular file"),
    "read-error": (lambda path: path.symlink_to("/proc/self/mem"), "Input/output error"),
}


@pytest.mark.parametrize("name", [TRON, DEPLOYMENTS, SYSTEM, "soa/tron/prod/MASTER.yaml"])
@pytest.mark.parametrize("kind", UNREADABLE)
def test_an_unreadable_file_is_refused_with_its_cause(tronc, tmp_path, name, kind):
    make, cause = UNREADABLE[kind]
    (tmp_path / name).unlink()
    make(tmp_path / name)
    refused(tronc, name, cause)


def test_a_directory_in_place_of_a_tron_file_is_refused(tronc, tmp_path):
    (tmp_path / TRON).unlink()
    (tmp_path / TRON).mkdir()
    refused(tronc, TRON, "Is a directory")


def test_a_tron_file_that_links_to_nothing_is_refused(tronc, tmp_path):
    (tmp_path / TRON).unlink()
    (tmp_path / TRON).symlink_to("gone.yaml")
    refused(tronc, TRON, "a broken link")


def test_directory_loops_are_not_followed(tronc, tmp_path):
    clean = succeeds(tronc(*COMPILE))
    (tmp_path / "soa/itself").symlink_to("itself")
    (tmp_path / "soa/root").symlink_to(".")
    (tmp_path / "soa/billing/up").symlink_to("..")
    assert succeeds(tronc(*COMPILE)) == clean


@pytest.mark.parametrize(
    "command",
    [
        "compile -d soa >/dev/full",
        "validate -d soa --format json >/dev/full",
        "schema tron >/dev/full",
        "rules >/dev/full",
    ],
)
def test_a_full_disk_fails(tronc, command):
    fails(tronc.shell(f"tronc {command}"), "No space left on device")


def test_a_failed_write_leaves_earlier_files_unchanged(tronc, tmp_path):
    succeeds(tronc(*COMPILE, "--out-dir", "out"))
    before = snapshot(tmp_path / "out")
    # Only the last Pod is too large, so the others could have been replaced by then.
    tronc.write({"soa/warehouse/tron-prod.yaml": JOB.replace("hello", "x" * 40_000)})
    command = " ".join([*COMPILE, "--image", "other:1", "--out-dir", "out", "--prune"])
    fails(tronc.shell(f"ulimit -f 32; tronc {command}"), "File too large")
    assert snapshot(tmp_path / "out") == before


def test_a_closed_pipe_ends_the_run_quietly(tronc, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = subprocess.run(
            [tronc.binary, *COMPILE, "thumbnails"],
            cwd=tmp_path,
            env=tronc.environment,
            stdout=pipe,
            stderr=subprocess.PIPE,
            timeout=60,
        )
    assert (result.returncode, result.stderr) == (2, b"")


OUTSIDE_FILES = [
    "outside/deployments.json",
    "outside/deploy.yaml",
    "outside/service.yaml",
    "outside/monitoring.yaml",
    "outside/tron-prod.yaml",
    "outside/MASTER.yaml",
    "outside/secrets/key.json",
    "deployments.json",
    "secrets/key.json",
    "MASTER.yaml",
]


@pytest.mark.parametrize(
    "keys, flags",
    [
        ("service: ../outside", []),
        ("service: ..", []),
        ("service: billing/../../outside", []),
        ("service: ROOT/outside", []),
        ("service: ../outside\n      env: {KEY: SECRET(key)}", []),
        ("env: {KEY: SECRET(../../../outside/secrets/key)}", []),
        ("env: {KEY: SHARED_SECRET(../../../outside/secrets/key)}", []),
        ("secret_volumes: [{secret_name: ../../../secrets/key, container_path: /key}]", []),
        ("", ["--service", "../outside"]),
        ("", ["--cluster", "../../outside"]),
        ("", ["--set", "cluster=../../outside"]),
    ],
)
def test_names_read_nothing_outside_the_tree(tronc, tmp_path, keys, flags):
    job = JOB + f"      {keys}\n".replace("ROOT", str(tmp_path))
    tronc.write({TRON: job, "soa/billing/secrets/x.json": "{}", "soa/_shared/secrets/x.json": "{}"})

    def outcomes():
        results = [tronc(*command, *flags) for command in (VALIDATE, COMPILE)]
        assert all(result.returncode in (0, 1, 2) for result in results)
        return [(result.returncode, result.stdout, result.stderr) for result in results]

    without = outcomes()
    # Reading any of these would give a syntax error.
    tronc.write(dict.fromkeys(OUTSIDE_FILES, "{["))
    assert outcomes() == without


def test_a_cluster_named_dot_dot_reads_no_other_master(tronc):
    tronc.write({"soa/billing/tron-...yaml": JOB})
    without = tronc(*VALIDATE)
    tronc.write({"soa/MASTER.yaml": "{["})
    result = tronc(*VALIDATE)
    assert (result.stdout, result.stderr) == (without.stdout, without.stderr)


@pytest.mark.parametrize("emit", ["pod", "tronfig"])
@pytest.mark.parametrize("word", ["report", "run"])
@pytest.mark.parametrize("name", ["../../escaped", "/../../escaped", "a/b", "ROOT/escaped"])
def test_names_write_nothing_outside_the_output_directory(tronc, tmp_path, emit, word, name):
    tronc.write({TRON: JOB.replace(word, json.dumps(name.replace("ROOT", str(tmp_path))))})
    out = tmp_path / "deep/er/out"
    out.mkdir(parents=True)
    before = snapshot(tmp_path)
    result = tronc("compile", "-d", "soa", "--emit", emit, "--keep-going", "--out-dir", out)
    assert result.returncode in (0, 1), result.stderr
    after = snapshot(tmp_path)
    assert after.keys() > before.keys()
    assert {path: data for path, data in after.items() if path.parent != out} == before
