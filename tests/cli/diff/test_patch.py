"""`--format patch`, applied by git."""

import json

import pytest

FILE = "ads/tron-prod.yaml"
POOL = {"arch": "amd64", "instance_types": ["m6i.4xlarge"]}
SYSTEM = {"node_pools": {name: POOL for name in ("default", "batch", "stable", "next", "123")}}
HEAD = "job:\n  schedule: daily 04:00\n  actions:\n"
HUGE = "mem: 9000000"


@pytest.fixture(autouse=True)
def site(tronc):
    tronc.write({"system.json": json.dumps(SYSTEM), ".tronc.ini": "[defaults]\nsystem-config = system.json\n"})


def apply(tronc, command, git="git", **options):
    """Applies the command's patch, and returns what it said on standard error."""
    done = tronc.shell(f"tronc {command} --format patch > my.patch", **options)
    assert done.returncode in (0, 1), done.stderr
    applied = tronc.shell(f"test ! -s my.patch || {git} apply < my.patch", **options)
    assert applied.returncode == 0, applied.stderr
    return done.stderr


def read(tronc, name=FILE):
    return (tronc.directory / name).read_bytes().decode()


def sides(marked):
    """The texts before and after, of one in which each change is «old|new»."""
    pieces = [piece.split("»") for piece in ("»" + marked).split("«")]
    return ["".join((change.split("|", 1) * 2)[side] + rest for change, rest in pieces) for side in (0, 1)]


MOVES = {
    "value": HEAD + "    run:\n      command: é  # batch\n      pool:   «batch|next»  # batch\n",
    "quotes": HEAD + "    a: {command: x, pool: '«batch|next»'}\n    b: {command: x, \"pool\": !!str \"«batch|next»\"}\n",
    "default": HEAD + "    a:\n      command: x  # why«|\n      pool: next»\n\n    # b\n    b: { command: x«|, pool: next», }\n",
    "block scalar": HEAD + "    a:\n      command: |+\n        x\n\n«|      pool: next\n»    b: {command: x, pool: stable}\n",
    "block scalar at the end": HEAD + "    a:\n«|      pool: next\n»      command: |\n        x",
    "no final newline": HEAD + "    a:\n      command: x«|\n      pool: next»",
    "byte order mark": "\ufeff_t: &t {pool: «batch|next»}\n" + HEAD + "    a: {<<: *t, command: x}\n    b: {<<: *t, command: y}\n",
    "anchor with a blocked user": "_t: &t {pool: batch}\n" + HEAD + f"    a: {{<<: *t, command: x«|, pool: next»}}\n    b: {{<<: *t, command: y, {HUGE}}}\n",
    "anchored value": "_t: {pool: &batch «batch|next»}\n" + HEAD + "    a: {command: x, pool: *batch}\n",
    "value with another use": "_t: {pool: &p batch}\n" + HEAD + "    a: {command: x, pool: «*p|next», env: {P: *p}}\n",
    "aliased action": "_t: &t {command: x, pool: batch}\n" + HEAD + f"    a: «*t|{{<<: *t, pool: next}}»\n    b: {{<<: *t, {HUGE}}}\n",
    "action that others merge": HEAD + "    a: &a\n      command: x«|\n      pool: next»\n    b: {<<: *a}\n",
    "action that a blocked one merges": HEAD + f"    a:« &a|»  # c«|\n      <<: &a»\n«|  »      command: x«|\n      pool: next»\n    b: {{<<: *a, {HUGE}}}\n",
    "aliased job": HEAD.replace("job:", "job: &j") + "    a: {command: x, pool: «batch|next»}\nother: *j\n",
    "cleanup": HEAD + "    a: {command: x, pool: stable}\n  cleanup_action: {command: x«|, pool: next»}\n",
    "ssh": "_t: &t {command: x, pool: batch}\n" + HEAD + "    a: {<<: *t«|, pool: next»}\n    b: {<<: *t, executor: ssh}\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("case", MOVES)
def test_a_move_changes_only_what_it_must(tronc, case, line_end):
    before, after = sides(MOVES[case].replace("\n", line_end))
    tronc.write({FILE: before})
    said = apply(tronc, f"diff --move-pool {'batch' if 'batch' in before else 'default'}=next")
    assert read(tronc) == after, said
    assert "not safe" not in said


def test_a_pool_that_looks_like_a_number_gets_quotes(tronc):
    tronc.write({FILE: HEAD + "    a: {command: x, pool: batch}\n"})
    apply(tronc, "diff --move-pool batch=123")
    assert 'pool: "123"}' in read(tronc)


def test_a_selector_moves_one_user_of_a_shared_job(tronc):
    before, after = sides(
        "_j: &j\n  schedule: daily 04:00\n  actions:«| &actions»\n    run: «|&run »{command: x, pool: batch}\n"
        "mine:\n  <<: *j«|\n  actions: {<<: *actions, run: {<<: *run, pool: next}}»\ntheirs: *j\n"
    )
    tronc.write({FILE: before})
    said = apply(tronc, "diff --move-pool batch=next ads.mine")
    assert said.startswith("The patch moves 1 action in 1 file.\nImage architectures were not checked for 1 action")
    assert read(tronc) == after


def test_what_is_not_ready_is_listed(tronc):
    tronc.write({FILE: HEAD + "".join(f"    a{n:02}: {{command: x, {HUGE}}}\n" for n in range(12))})
    done = tronc("diff", "--move-pool", "default=next", "--format", "patch")
    assert done.stdout == "" and "The patch is empty" in done.stderr
    assert "Not ready, so not moved: 12 actions\n  blocked: " in done.stderr and "and 2 more" in done.stderr
    assert "ads.job.a11" in tronc("diff", "--move-pool", "default=next", "--format", "patch", "-v").stderr


def test_utf16_is_listed_and_the_rest_is_moved(tronc):
    text = HEAD + "    a: {command: x}\n"
    tronc.write({FILE: text, "web/tron-prod.yaml": text.encode("utf-16")})
    said = apply(tronc, "diff --move-pool default=next")
    assert "pool: next" in read(tronc)
    assert "not safe to edit: 1 action\n  web/tron-prod.yaml is UTF-16" in said and "web.job.a" in said


def test_a_file_that_would_not_compile_the_same_is_left(tronc):
    # The added key would come out at the column of the explicit key's text.
    odd = HEAD + "    a:\n      ? command\n      : x\n"
    tronc.write({FILE: odd, "web/tron-prod.yaml": HEAD + "    a: {command: x}\n"})
    said = apply(tronc, "diff --move-pool default=next")
    assert read(tronc) == odd and "pool: next" in read(tronc, "web/tron-prod.yaml")
    assert "would not give the pods that the diff shows" in said and "ads.job.a" in said


def test_a_linked_file_moves_only_with_all_its_clusters(tronc):
    tronc.write({FILE: HEAD + "    a: {command: x}\n"})
    (tronc.directory / "ads/tron-dev.yaml").symlink_to("tron-prod.yaml")
    assert "its file is also ads/tron-dev.yaml" in apply(tronc, "diff --move-pool default=next --cluster prod")
    assert "pool" not in read(tronc)
    assert "moves 2 actions in 1 file" in apply(tronc, "diff --move-pool default=next --all-clusters")
    assert read(tronc, "ads/tron-dev.yaml").count("pool: next") == 1


def test_spark_executors_move_and_a_driver_cannot(tronc, repository):
    tronc.shell(f"cp -r '{repository}/examples' .")
    name = "examples/soa/recommender/tron-prod.yaml"
    twin = json.loads(read(tronc, "examples/system/pools.json"))["node_pools"]
    twin |= {"gpu2": twin["gpu"], "stable2": twin["default"]}
    tronc.write({"examples/system/pools.json": json.dumps({"node_pools": twin})})
    command = "diff -d examples/soa recommender.embed_catalog --move-pool"
    assert "its Spark driver would move too" in apply(tronc, f"{command} default=stable2")
    assert "moves 1 action" in apply(tronc, f"{command} gpu=gpu2")
    assert read(tronc, name).count("pool: gpu2") == 1


@pytest.mark.parametrize(
    "cwd, tree, git",
    [(".", "my 'é\" x/soa", "git"), ("a b", "a b/soa", "git"), ("a/soa", "a/soa", "git"), ("b/c", "a/soa", "git -C ../..")],
)
def test_paths_suit_the_working_directory(tronc, cwd, tree, git):
    tronc.write({f"{tree}/{FILE}": HEAD + "    a: {command: x}\n", f"{cwd}/.keep": ""})
    tronc.shell("git init -q")
    flags = 'diff -d "$TREE" --system-config "$SYSTEM" --move-pool default=next'
    paths = {"TREE": str(tronc.directory / tree), "SYSTEM": str(tronc.directory / "system.json")}
    said = apply(tronc, flags, git, cwd=tronc.directory / cwd, env=paths)
    assert "pool: next" in read(tronc, f"{tree}/{FILE}")
    assert (f"`{git} apply < PATCH`" in said) == (git != "git")


@pytest.mark.parametrize(
    "flags, advice",
    [("diff", "give --move-pool"), ("diff --move-pool a=b --base HEAD", "drop --base"), ("validate --write-baseline b", "drop one")],
)
def test_flags_that_make_no_patch(tronc, flags, advice):
    done = tronc(*flags.split(), "--format", "patch")
    assert (done.returncode, done.stdout) == (2, "") and advice in done.stderr


REPAIRS = HEAD + (
    "    a: {command: é, mem: «12Gi|12288», disk: «'1.5GiB'|1536», cpus: «500m|0.5»}  # 12Gi\n"
    '    b:\n      «comand|command»: x\n      "«retrie|retries»": 1\n      mem: «"512"|512»'
)


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n")])
def test_certain_repairs(tronc, start, line_end):
    before, after = sides(start + REPAIRS.replace("\n", line_end))
    tronc.write({FILE: before})
    assert apply(tronc, "validate").startswith("The patch repairs 6 faults in 1 file.\n")
    assert read(tronc) == after
    assert tronc("validate").returncode == 0


def test_doubtful_faults_are_left(tronc):
    doubts = ["mem: 12G", "mem: 1Ki", "mem: '010'", "mem: &m 1Gi", "xpus: 1", "retires: 1", "cpu: 1, cpus: 1", "memm: 1, meem: 2", "zzz: 1", "<<: *t", "<<: *t, disk: 1"]
    tronc.write({FILE: "_t: &t {dsik: 1}\n" + HEAD + "".join(f"    a{n}: {{command: x, {one}}}\n" for n, one in enumerate(doubts))})
    done = tronc("validate", "--format", "patch")
    assert (done.returncode, done.stdout) == (1, "") and "That leaves" in done.stderr


def test_sarif_fixes_are_the_same_repairs(tronc):
    before, after = sides(REPAIRS)
    tronc.write({FILE: before})
    (run,) = json.loads(tronc("validate", "--format", "sarif").stdout)["runs"]
    lines = before.split("\n")
    for fix in reversed([fix for result in run["results"] for fix in result.get("fixes", [])]):
        (change,) = fix["artifactChanges"]
        (replacement,) = change["replacements"]
        region = replacement["deletedRegion"]
        assert (change["artifactLocation"]["uri"], region["endLine"]) == (FILE, region["startLine"])
        line = lines[region["startLine"] - 1]
        lines[region["startLine"] - 1] = line[: region["startColumn"] - 1] + replacement["insertedContent"]["text"] + line[region["endColumn"] - 1 :]
    assert "\n".join(lines) == after
