"""Runs the steps of action.yml as GitHub's runner would, on clones of a local repository."""

import re
import shutil
from types import SimpleNamespace

import pytest
import yaml

from workflows import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
SOURCES = "CMakeLists.txt CMakePresets.json cmake compiler schema system_config tools".split()
# A release build takes minutes, so this hands over the program under test.
BUILD = '#!/bin/sh\ncd "$GITHUB_ACTION_PATH" && echo >>builds && mkdir -p build && ln -sf "{}" build/tronc\n'
GIT = "git -c user.name=ci -c user.email=ci@example.com"
ONE_CHANGE = "**1 changed, 0 added, 0 removed, 11 unchanged"


class Runner:
    def __init__(self, tronc):
        self.tronc = tronc
        self.top = tronc.directory
        self.action = self.top / "the action"
        self.workspace = self.top / "workspace"
        self.action.mkdir()
        tronc.run(["cp", "-r", *(REPOSITORY / name for name in SOURCES), self.action])
        (self.action / "tools/run").write_text(BUILD.format(tronc.binary))

    def git(self, command, where="origin"):
        result = self.tronc.shell(f"{GIT} {command}", cwd=self.top / where)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def start(self, folder="configs"):
        for name in ("soa", "system"):
            shutil.copytree(REPOSITORY / "examples" / name, self.top / "origin" / folder / name)
        self.tree = self.top / "origin" / folder / "soa"
        self.git("init -q -b main")
        self.git("config uploadpack.allowAnySHA1InWant true")
        return self.commit()

    def commit(self, service=None, old="", new=""):
        if service:
            path = self.tree / service / "tron-prod.yaml"
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new, 1))
        self.git("add -A")
        self.git("commit -q --allow-empty -m change")
        return self.git("rev-parse HEAD")

    def checkout(self, commit, depth="--depth=1", path="."):
        (self.workspace / path).mkdir(parents=True)
        self.git("init -q", f"workspace/{path}")
        self.git(f"remote add origin file://{self.top}/origin", f"workspace/{path}")
        self.git(f"fetch -q {depth} origin {commit}", f"workspace/{path}")
        self.git(f"checkout -q {commit}", f"workspace/{path}")

    def run(self, event, sha, *, before="", inputs=None, env=None):
        temporary = self.top / "temporary"
        shutil.rmtree(temporary, ignore_errors=True)
        files = {name: temporary / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        self.tronc.write({str(path): "" for path in files.values()})
        values = {f"inputs.{name}": one["default"] for name, one in ACTION["inputs"].items()}
        values |= {f"inputs.{name}": value for name, value in (inputs or {}).items()}
        values["github.event.before"] = before
        values["github.base_ref" if event == "pull_request" else "github.event.repository.default_branch"] = "main"
        variables = {name: str(path) for name, path in files.items()} | (env or {})
        variables |= {"GITHUB_ACTION_PATH": str(self.action), "GITHUB_WORKSPACE": str(self.workspace)}
        variables |= {"GITHUB_EVENT_NAME": event, "GITHUB_SHA": sha, "RUNNER_TEMP": str(temporary)}
        log, status = "", 0
        for step in ACTION["runs"]["steps"]:
            if "uses" in step:
                self.cache(step, values)
                continue
            path = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), "/usr/bin", "/bin"])
            own = filled(step.get("env", {}), values)
            result = self.tronc.shell(step["run"], cwd=self.workspace, env=variables | own | {"PATH": path})
            log, status = log + result.stdout + result.stderr, result.returncode
            if status != 0:
                break
            for name, value in re.findall(r"(.*?)=(.*)", files["GITHUB_OUTPUT"].read_text()):
                values[f"steps.{step.get('id')}.outputs.{name}"] = value
        return SimpleNamespace(status=status, log=log, summary=files["GITHUB_STEP_SUMMARY"].read_text())

    def cache(self, step, values):
        given = filled(step["with"], values)
        entry = self.top / "cache" / given["key"]
        if step["uses"].startswith("actions/cache/restore@"):
            values[f"steps.{step['id']}.outputs.cache-hit"] = "true" if entry.exists() else ""
            if entry.exists():
                shutil.copytree(entry, given["path"])
        elif values[step["if"].removesuffix(" != 'true'")] != "true":
            shutil.copytree(given["path"], entry)

    def builds(self):
        return (self.action / "builds").read_text().count("\n")


def filled(mapping, values):
    """Each value is one expression, whose only operator is `||`."""
    choices = {name: re.fullmatch(r"\$\{\{ (.*) \}\}", text)[1].split(" || ") for name, text in mapping.items()}
    return {name: next(filter(None, map(values.get, names)), "") for name, names in choices.items()}


@pytest.fixture
def runner(tronc):
    yield Runner(tronc)
    # These hold copies of the program, which is large.
    for name in ("cache", "temporary"):
        shutil.rmtree(tronc.directory / name, ignore_errors=True)


def branch_from_a_moving_main(runner):
    """A branch of two commits that changes one action, while main changes another."""
    runner.git("checkout -q -b topic")
    runner.commit("recommender", "mem: 131072", "mem: 131000")
    head = runner.commit()
    runner.git("checkout -q main")
    runner.commit("billing", "mem: 2048", "mem: 2000")
    return head


def assert_only_the_branch(result):
    assert result.status == 0, result.log
    assert ONE_CHANGE in result.summary and "recommender" in result.summary and "billing" not in result.summary


def test_no_value_is_pasted_into_a_script():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.parametrize("depth", ["--depth=1", ""])
@pytest.mark.parametrize("checked_out", ["merge", "head"])
def test_a_pull_request_shows_only_its_own_change(runner, checked_out, depth):
    runner.start()
    head = branch_from_a_moving_main(runner)
    runner.git("checkout -q --detach")
    runner.git("merge -q --no-edit topic")
    merge = runner.git("rev-parse HEAD")
    runner.checkout(merge if checked_out == "merge" else head, depth)
    # A new push to a pull request names the one before it, which is not the base.
    assert_only_the_branch(runner.run("pull_request", merge, before=runner.git("rev-parse topic^")))
    assert depth or runner.git("rev-parse --is-shallow-repository", "workspace") == "false"


@pytest.mark.parametrize("event, before", [("push", "0" * 40), ("workflow_dispatch", "")])
def test_a_new_branch_is_compared_with_where_it_began(runner, event, before):
    runner.start()
    head = branch_from_a_moving_main(runner)
    runner.checkout(head)
    assert_only_the_branch(runner.run(event, head, before=before))


@pytest.mark.parametrize("path", [".", "inner"])
def test_a_push_shows_all_its_commits_and_inputs_stay_text(runner, path):
    folder = "-a b/'$(touch x)\""
    before = runner.start(folder)
    runner.commit("recommender", "mem: 131072", "mem: 131000")
    head = runner.commit()
    runner.checkout(head, path=path)
    top = f"{path}/{folder}".removeprefix("./")
    inputs = {"soa-dir": f"{top}/soa", "system-config": f"{top}/system"}
    assert_only_the_branch(runner.run("push", head, before=before, inputs=inputs))
    assert not (runner.workspace / "x").exists()


def test_a_checkout_of_another_user_is_read(runner):
    before = runner.start()
    head = runner.commit("recommender", "mem: 131072", "mem: 131000")
    runner.checkout(head, depth="")
    assert_only_the_branch(runner.run("push", head, before=before, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}))


def test_a_fault_fails_with_an_annotation_and_a_summary_and_the_build_is_kept(runner):
    before = runner.start()
    head = runner.commit("recommender", "gpus: 4", "gpus: 16")
    runner.checkout(head)
    for _ in range(2):
        result = runner.run("push", head, before=before)
        assert (result.status, runner.builds()) == (1, 1)
        assert "::error file=configs/soa/recommender/tron-prod.yaml,line=" in result.log
        assert "1 regression" in result.summary
    (runner.action / "schema/new.cc").touch()
    runner.run("push", head, before=before)
    assert runner.builds() == 2


def test_emit_holds_the_jobs_to_a_target(runner):
    head = runner.start()
    runner.checkout(head)
    result = runner.run("push", head, before=head, inputs={"emit": "cronjob"})
    assert result.status == 1 and "cannot-emit" in result.log


def test_the_first_tree_of_a_repository_is_all_new(runner):
    runner.git("init -q -b main origin", ".")
    before = runner.commit()
    head = runner.start()
    runner.checkout(head)
    result = runner.run("push", head, before=before)
    assert result.status == 0 and "12 added" in result.summary, result.summary


def test_a_valid_tree_passes_when_the_base_is_lost(runner):
    head = runner.start()
    runner.checkout(head)
    result = runner.run("push", head, before="1" * 40)
    assert result.status == 0 and "::warning" in result.log
    assert "There is no diff" in result.summary and "fetch-depth" in result.summary


def test_an_unreadable_system_config_is_left_for_validation_to_mark(runner):
    before = runner.start()
    (runner.tree / "../system/pools.json").write_text("{")
    head = runner.commit()
    runner.checkout(head)
    result = runner.run("push", head, before=before)
    assert result.status == 1 and "::error file=configs/system/pools.json" in result.log
    assert "There is no diff" in result.summary and "pools.json" in result.summary
