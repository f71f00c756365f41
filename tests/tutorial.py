"""Runs the commands of docs/tutorial.md, with whatever `kubectl` the test provides."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NODE_POOLS = ROOT / "examples/tutorial/nodepools.yaml"
MANIFESTS = ROOT / "examples/tutorial/cronjobs.yaml"
STEPS = re.findall(
    r"^```shell-session\n\$ ([^\n]*<<'EOF'\n.*?^EOF|[^\n]*)\n(.*?)^```",
    (ROOT / "docs/tutorial.md").read_text(),
    re.M | re.S,
)


def follow(tronc, steps):
    """From a folder with the reader's manifests, each step must succeed, and print just what the page shows."""
    tronc.write({MANIFESTS.name: MANIFESTS.read_text()})
    for command, shown in steps:
        result = tronc.shell(command)
        assert (result.returncode, result.stderr, result.stdout) == (0, "", shown), command
