"""actionlint accepts the action and the manual's workflow. Like the control plane, it is not in Debian."""

import re

import pytest
import yaml

from control_plane import program
from workflows import REPOSITORY, manual_block

ACTION = (REPOSITORY / "action.yml").read_text()


@pytest.fixture
def lint(tronc):
    def run(workflow):
        tronc.write({"action.yml": ACTION, ".github/workflows/tronc.yml": workflow})
        tronc.run(["git", "init", "-q"])
        result = tronc.run([program("actionlint"), "-oneline"])
        assert result.returncode == (1 if result.stdout else 0), result.stderr
        return result.stdout

    return run


def test_the_manuals_workflow(lint):
    workflow = manual_block("yaml", "runs-on:")
    assert lint(workflow) == ""

    # Only of a local action does actionlint know the inputs.
    local, count = re.subn(r"uses: OWNER/tronc@\S+", "uses: ./", workflow)
    assert count == 1 and lint(local) == ""
    assert 'input "tree" is not defined' in lint(local.replace("soa-dir:", "tree:"))


def test_the_actions_own_steps(lint):
    """actionlint reads only workflows, so the steps are put in one that has the same inputs."""
    action = yaml.safe_load(ACTION)
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    workflow = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    assert lint(workflow) == ""
    assert "not defined" in lint(workflow.replace("inputs.emit", "inputs.target"))
