"""Argo's own linter accepts tronc's CronWorkflows and Workflows."""

import json
import re

import pytest

from control_plane import program
from emitted import (
    REPOSITORY,
    TREES,
    emit,
    emit_tree,
    job,
    wide_job,
    workloads,
    write_jobs,
)


@pytest.fixture
def lint(tronc):
    def run(manifests):
        assert manifests
        tronc.write({f"lint/{n}.json": json.dumps(each) for n, each in enumerate(manifests)})
        return tronc.run([program("argo"), "lint", "--offline", "--output=simple", "lint"])

    return run


def assert_accepted(result):
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_examples_and_recorded_trees(tronc, lint):
    assert_accepted(lint([one for tree in TREES for one in emit_tree(tronc, tree, "argo")]))


def test_runs_by_date(tronc, lint):
    days = ["--runs", "2026-03-06..2026-03-07"]
    manifests = emit_tree(tronc, REPOSITORY / "examples", "workflow", *days)
    start = ["warehouse.nightly_etl", "--start-at", "transform", "--run-suffix", "again"]
    partial = emit_tree(tronc, REPOSITORY / "examples", "workflow", *days, *start)
    assert len(partial) == 2
    assert_accepted(lint(manifests + partial))


def test_the_golden_cases(tronc, lint):
    manifests = []
    for case in sorted(REPOSITORY.glob("tests/golden/*.txtar")):
        _description, *parts = re.split(r"^-- (.+) --\n", case.read_text(), flags=re.MULTILINE)
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        tronc.write({f"{case.stem}/{name}": text for name, text in files.items()})
        options = ["--emit", "argo", "--keep-going", "-o", "json", "--image", "example.com/app:1"]
        for name in sorted({"system", "system.yaml"} & {name.split("/")[0] for name in files}):
            options += ["--system-config", f"{case.stem}/{name}"]
        if output := tronc("compile", "-d", case.stem, *options).stdout:
            manifests += json.loads(output)["items"]
    assert_accepted(lint(manifests))


@pytest.mark.parametrize("target", ["argo", "workflow"])
def test_shared_containers_odd_names_and_every_tag(tronc, lint, target):
    actions = {
        "in": {"command": "echo {manual} '{{{{x}}}}'", "retries": 1, "max_runtime": "1h"},
        "_1": {"command": "true", "requires": ["in"]},
    }
    odd = job(actions=actions, cleanup_action={"command": "echo {cleanup_job_status}"})
    write_jobs(tronc, {"odd": odd, "wide": wide_job(199)})
    assert_accepted(lint(emit(tronc, target)))


def test_the_linter_refuses_a_broken_workflow(tronc, lint):
    write_jobs(tronc, {"report": job()})
    (manifest,) = workloads(emit(tronc, "argo"))
    manifest["spec"]["workflowSpec"]["entrypoint"] = "missing"
    result = lint([manifest])
    assert result.returncode == 1 and "missing" in result.stdout
