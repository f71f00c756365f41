"""--out-dir replaces or removes only what tronc wrote, and only for what the run covers."""

import fcntl
import hashlib
import json
import os
import re
import signal
import subprocess

import pytest
import yaml

ROLE = "iam_role: 'arn:aws:iam::123456789012:role/reports'"
KUBERNETES = ["--set", "profile=kubernetes"]
RIGHTS = ["role-tronc-executor", "rolebinding-tronc-executor.default"]
COMPILE = ["compile", "-d", "soa", "--image", "app:1", "--out-dir", "out"]


def jobs(*names, keys=""):
    return "".join(f"{name}: {{schedule: daily, actions: {{run: {{command: x, {keys}}}}}}}\n" for name in names)


def files(tronc):
    return {path.name: path.read_bytes() for path in (tronc.directory / "out").iterdir() if path.is_file()}


def stems(tronc):
    return sorted(re.sub(r"(-[0-9a-f]{6})?\.yaml$", "", name) for name in files(tronc))


def write(tronc, *args):
    result = tronc(*COMPILE, *args)
    assert result.returncode == 0, result.stderr


def refused(tronc, cause, *args):
    before = files(tronc)
    result = tronc(*COMPILE, *args)
    assert (result.returncode, files(tronc)) == (2, before), result.stderr
    assert cause in result.stderr


@pytest.fixture(params=[1, 2], ids=["version 1", "version 2"])
def restamp(request, tronc):
    """Leaves the directory as tronc writes it, or as it did before stamps named the cluster."""

    def downgrade():
        for name, text in files(tronc).items():
            first, body = text.decode().split("\n", 1)
            digest = hashlib.md5(f"{name}\n{body}".encode()).hexdigest()[:12]
            tronc.write({f"out/{name}": f"{re.split(r' from | [(]', first)[0]} ({digest})\n{body}"})

    return downgrade if request.param == 1 else lambda: None


@pytest.mark.parametrize("target", ["cronjob", "argo", "tronfig"])
@pytest.mark.parametrize("edit", [lambda text: b"mine: 1\n", lambda text: text + b"# Mine.\n", lambda text: b""])
def test_a_file_of_the_users_stays(tronc, target, edit):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j"), "soa/b/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", target)
    name, text = max(files(tronc).items())
    tronc.write({f"out/{name}": edit(text), "soa/a/tron-prod.yaml": jobs("j", keys="cpus: 2")})
    refused(tronc, f"out/{name}: tronc did not write it", "--emit", target, "--prune")


@pytest.mark.parametrize("target", ["cronjob", "tronfig"])
def test_json_with_no_stamp_is_replaced_only_by_the_same_object(tronc, target):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", target, "-o", "json")
    stamps = tronc.directory / "out/.tronc-stamps"
    stamps.unlink()
    ((name, text),) = files(tronc).items()
    tronc.write({f"out/{name}": json.dumps(json.loads(text))})
    write(tronc, "--emit", target, "-o", "json")
    stamps.unlink()
    assert files(tronc) == {name: text}
    for other in ('{"mine": 1}', "not JSON", text.replace(b'"namespace": "tron"', b'"namespace": "x"').replace(b'"jobs"', b'"x"')):
        tronc.write({f"out/{name}": other})
        refused(tronc, "holds something other than", "--emit", target, "-o", "json")


@pytest.mark.parametrize("output", ["yaml", "json"])
def test_a_selector_does_not_shrink_a_tronfig(tronc, output):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j", "k")})
    for selector in ("a.k", "a.k", "a"):
        write(tronc, "--emit", "tronfig", "-o", output, selector)
    refused(tronc, "select all of a", "--emit", "tronfig", "-o", output, "a.k")


def test_another_clusters_files_stay(tronc, restamp):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j", keys=ROLE), "soa/a/tron-stage.yaml": jobs("k", keys=ROLE)})
    options = ["--emit", "argo", "--prune", "--service-accounts", "-c"]
    write(tronc, *options, "prod")
    restamp()
    write(tronc, *options, "stage")
    tronc.write({"soa/a/tron-stage.yaml": jobs("m")})
    write(tronc, *options, "stage")
    assert [stem[:16] for stem in stems(tronc)] == ["cronworkflow-a-j", "cronworkflow-a-m", "role-tronc-execu", "rolebinding-tron", "rolebinding-tron", "serviceaccount-p"]
    tronc.write({"soa/a/tron-stage.yaml": jobs("j")})
    refused(tronc, "another cluster", *options, "stage")


@pytest.mark.parametrize("target", ["job", "cronjob", "tronfig"])
def test_a_service_with_a_dot_is_not_part_of_another(tronc, restamp, target):
    tronc.write({"soa/my/tron-prod.yaml": jobs("j"), "soa/my.svc/tron-prod.yaml": jobs("j")})
    options = ["--emit", target, "--prune", *(["--run-num", "0", "--run-suffix", "x"] if target == "job" else [])]
    write(tronc, *options)
    restamp()
    names = files(tronc).keys()
    write(tronc, *options, "-s", "my")
    assert files(tronc).keys() == names
    tronc.write({"soa/my.svc/tron-prod.yaml": jobs("k")})
    write(tronc, *options, "-s", "my.svc")
    assert len(files(tronc)) == 2


def test_a_service_behind_a_broken_link_is_reported_and_stays(tronc):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j"), "b/tron-prod.yaml": jobs("j")})
    (tronc.directory / "soa/b").symlink_to("../b")
    write(tronc, "--emit", "argo", "--prune")
    (tronc.directory / "b").rename(tronc.directory / "moved")
    result = tronc(*COMPILE, "--emit", "argo", "--prune", "--keep-going")
    assert result.returncode == 1 and "fix or remove the link" in result.stderr
    assert stems(tronc) == ["cronworkflow-a-j", "cronworkflow-b-j", *RIGHTS]


@pytest.mark.parametrize("mishap", ["mv soa/b/tron-prod.yaml soa/b/tron-prod.yml", "rm -r soa/b; ln -s b soa/b"])
def test_a_service_that_is_passed_over_with_a_warning_stays(tronc, mishap):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j"), "soa/b/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "argo", "--prune")
    tronc.shell(mishap)
    assert "warning[misnamed-file]" in tronc(*COMPILE, "--emit", "argo", "--prune", "--warn", "misnamed-file").stderr
    assert stems(tronc) == ["cronworkflow-a-j", "cronworkflow-b-j", *RIGHTS]


def test_an_unused_service_account_is_pruned(tronc):
    for keys, count in ((ROLE, 2), ("", 1)):
        tronc.write({"soa/a/tron-prod.yaml": jobs("j", keys=keys)})
        write(tronc, "--emit", "cronjob", "--prune", "--service-accounts")
        assert len(files(tronc)) == count


def test_a_checkout_with_crlf_is_still_troncs(tronc, restamp):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j", "k")})
    write(tronc, "--emit", "cronjob", "--kustomize")
    restamp()
    tronc.write({f"out/{name}": text.replace(b"\n", b"\r\n") for name, text in files(tronc).items()})
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "cronjob", "--kustomize", "--prune")
    assert stems(tronc) == ["cronjob-a-j", "kustomization"]


def test_a_replaced_file_keeps_its_mode(tronc):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "tronfig")
    (tronc.directory / "out/a.yaml").chmod(0o600)
    write(tronc, "--emit", "tronfig")
    assert (tronc.directory / "out/a.yaml").stat().st_mode & 0o777 == 0o600


def start(tronc, *args, **options):
    return subprocess.Popen([tronc.binary, *COMPILE, *args], cwd=tronc.directory, env=tronc.environment, **options)


def test_runs_into_one_directory_take_turns(tronc):
    tronc.write({f"soa/{name}/tron-prod.yaml": jobs("j") for name in "ab"} | {"out/README": ""})
    lock = os.open(tronc.directory / "out", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    runs = [start(tronc, "--emit", "cronjob", "--kustomize", *KUBERNETES, name, stderr=subprocess.PIPE) for name in "ab"]
    assert all(b"waiting" in run.stderr.readline() for run in runs)
    assert list(files(tronc)) == ["README"]
    os.close(lock)
    assert [run.wait() for run in runs] == [0, 0]
    assert len(yaml.safe_load(files(tronc)["kustomization.yaml"])["resources"]) == 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_all_of_the_files_or_none(tronc, number):
    tronc.write({"soa/a/tron-prod.yaml": jobs(*(f"j{i}" for i in range(1000)))})
    (tronc.directory / "out").mkdir()
    run = start(tronc, "--emit", "cronjob")
    while not os.listdir(tronc.directory / "out") and run.poll() is None:
        pass
    run.send_signal(number)
    assert run.wait() in (-number, 0)
    assert len(files(tronc)) in (0, 1000) and not any(name.startswith(".") for name in files(tronc))


def test_what_a_killed_run_left_is_cleared_away(tronc):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j"), "out/.tronc-notes": "mine"})
    result = tronc.shell(f"touch out/.tronc-$$-0; exec tronc {' '.join(COMPILE)} --emit tronfig")
    assert (result.returncode, stems(tronc)) == (0, [".tronc-notes", "a"])


def listed(tronc):
    return [re.sub(r"-[0-9a-f]{6}", "", name) for name in yaml.safe_load(files(tronc)["kustomization.yaml"])["resources"]]


def edit(tronc, start):
    (name,) = [name for name in files(tronc) if name.startswith(start)]
    tronc.write({f"out/{name}": files(tronc)[name].replace(b"Forbid", b"Allow")})


@pytest.mark.parametrize("output", ["yaml", "json"])
@pytest.mark.parametrize("keys, again", [("cpus: 2", "same"), ("retries: 1, retries_delay: 5m", "same"), ("", "other")])
def test_an_edited_file_is_neither_replaced_nor_doubled(tronc, output, keys, again):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "auto", *KUBERNETES, "-o", output)
    edit(tronc, "cronjob-a")
    tronc.write({"soa/a/tron-prod.yaml": jobs("j", keys=keys)})
    refused(tronc, "edited", "--emit", "auto", *KUBERNETES, "-o", output if again == "same" else {"yaml": "json", "json": "yaml"}[output])


@pytest.mark.parametrize("first", ["cronjob", "argo"])
@pytest.mark.parametrize("target, kind", [("cronjob", "cronjob"), ("argo", "cronworkflow")])
@pytest.mark.parametrize("output", ["yaml", "json"])
def test_a_job_has_one_file_whatever_it_was_before(tronc, first, target, kind, output):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", first, "--kustomize")
    write(tronc, "--emit", target, "-o", output)
    assert [name for name in listed(tronc) if name.startswith("cron")] == [f"{kind}-a-j.{output}"]
    assert len({name.rsplit(".", 1)[0] for name in listed(tronc)}) == len(listed(tronc))
    assert len([name for name in files(tronc) if name.startswith("cron")]) == 1


@pytest.mark.parametrize("flags", [[], ["--kustomize"]])
def test_the_kustomization_stays_current_and_keeps_an_edited_file(tronc, flags):
    tronc.write({"soa/a/tron-prod.yaml": jobs("gone", "j"), "soa/b/tron-prod.yaml": jobs("edited"), "soa/c/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "cronjob", "--kustomize")
    edit(tronc, "cronjob-b")
    tronc.write({"soa/a/tron-prod.yaml": jobs("j", "new")})
    write(tronc, "--emit", "cronjob", "--prune", "a", *flags)
    assert listed(tronc) == [f"cronjob-{name}.yaml" for name in ("a-j", "a-new", "b-edited", "c-j")]


@pytest.mark.parametrize("output, flags", [("json", []), ("yaml", []), ("yaml", ["--prune"]), ("yaml", ["--prune", "--kustomize"])])
@pytest.mark.parametrize("target", ["auto", "tronfig"])
def test_default_pods_do_not_go_among_schedules(tronc, output, flags, target):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", target, "-o", output)
    refused(tronc, "say which you want with --emit", "-o", output, *flags)


def test_default_pods_do_not_go_among_schedules_in_json_with_no_stamps(tronc):
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "cronjob", "-o", "json")
    (tronc.directory / "out/.tronc-stamps").unlink()
    refused(tronc, "say which you want with --emit", "-o", "json")


STATE = ["role-tronc-state", "rolebinding-tronc-executor.tronc-state", "rolebinding-tronc-state", "serviceaccount-tronc-state"]
PUBLISHER = jobs("j", keys="trigger_downstreams: true")


def test_what_comes_with_workflows_stays_until_no_job_needs_it(tronc):
    def after(*selectors):
        write(tronc, "--emit", "auto", "--prune", *selectors)
        return set(stems(tronc))

    tronc.write({"soa/a/tron-prod.yaml": jobs("j"), "soa/b/tron-prod.yaml": PUBLISHER})
    plain = {"cronworkflow-a-j", "cronworkflow-b-j", *RIGHTS}
    assert after() == after("a") == plain | {"cronworkflow-tronc-clear-events", *STATE}
    tronc.write({"soa/b/tron-prod.yaml": jobs("j")})
    assert after() == plain
    tronc.write({f"soa/{name}/tron-prod.yaml": jobs("j").replace("daily", "daily, allow_overlap: true") for name in "ab"})
    assert after() == {"cronjob-a-j", "cronjob-b-j"}


def test_kustomize_is_told_where_workflows_name_their_accounts(tronc):
    tronc.write({"soa/a/tron-prod.yaml": PUBLISHER})
    write(tronc, "--emit", "argo", "--kustomize")
    written = {name: yaml.safe_load(text) for name, text in files(tronc).items()}
    assert written["kustomization.yaml"]["configurations"] == [".tronc-references"]
    assert ".tronc-references" not in written["kustomization.yaml"]["resources"]
    (reference,) = written[".tronc-references"]["nameReference"]
    assert reference["kind"] == "ServiceAccount"
    assert {"kind": "CronWorkflow", "path": "spec/workflowSpec/templates/serviceAccountName"} in reference["fieldSpecs"]


def test_the_references_go_with_the_last_account(tronc):
    tronc.write({"soa/a/tron-prod.yaml": PUBLISHER})
    write(tronc, "--emit", "argo", "--kustomize")
    tronc.write({"soa/a/tron-prod.yaml": jobs("j")})
    write(tronc, "--emit", "argo", "--prune")
    assert "configurations" not in yaml.safe_load(files(tronc)["kustomization.yaml"])
    assert ".tronc-references" not in files(tronc)


def test_edited_references_are_not_replaced(tronc):
    tronc.write({"soa/a/tron-prod.yaml": PUBLISHER})
    write(tronc, "--emit", "argo", "--kustomize")
    mine = files(tronc)[".tronc-references"] + b"  - {kind: Mine, path: spec/account}\n"
    tronc.write({"out/.tronc-references": mine})
    tronc(*COMPILE, "--emit", "argo")
    assert files(tronc)[".tronc-references"] == mine
