"""Runs the examples in docs/rules.md, whose introduction explains how they are written."""

import re
import textwrap
from pathlib import Path

import pytest

MANUAL = (Path(__file__).resolve().parents[3] / "docs/rules.md").read_text()
PAGES = dict(re.findall(r"^## (\S+)\n\n(.*?)(?=^## |\Z)", MANUAL, re.M | re.S))
INPUT_FLAGS = {"system.yaml": "--system-config", "nodes.yaml": "--state", "images.json": "--images"}


def read_example(text: str) -> tuple[dict[str, str], str | None]:
    """Returns an example's parts, keyed by their comments, and its commands."""
    parts, commands = {}, None
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language == "sh":
            commands = block
        else:
            comment, body = block.split("\n", 1)
            parts[comment.removeprefix("# ")] = body
    return parts, commands


def with_defaults(body: str, **defaults: str) -> str:
    """Works on text, since parsing would lose the faults that some examples show."""
    missing = [key for key in defaults if not re.search(rf"^{key}:", body, re.M)]
    return body + "".join(f"{key}: {defaults[key]}\n" for key in missing)


def nested(body: str) -> str:
    return "\n" + textwrap.indent(body, "  ")


def run_example(tronc, parts: dict[str, str], commands: str | None):
    files = dict(parts)
    action = with_defaults(files.pop("an action", ""), command="date")
    actions = nested("run:" + nested(action))
    job = with_defaults(files.pop("a job", ""), schedule="daily 04:00", actions=actions)
    files.setdefault("ads/tron-prod.yaml", "report:" + nested(job))
    if system := files.pop("the system config", None):
        files["system.yaml"] = with_defaults(system, volumes="[]", enable_tron_tsc="true")
    tronc.write(files)
    flags = "".join(f" {flag} {name}" for name, flag in INPUT_FLAGS.items() if name in files)
    return tronc.shell("set -e\n" + (commands or "tronc validate" + flags))


def examples(rule: str):
    bad, good = PAGES[rule].split("\nBad:\n")[1].split("\nGood:\n")
    return read_example(bad), read_example(good)


def fired(result) -> set[str]:
    return set(re.findall(r"\b(?:error|warning|note)\[([a-z-]+)\]", result.stdout + result.stderr))


def test_every_rule_has_a_page(tronc):
    groups = [group.splitlines() for group in tronc("rules").stdout.split("\n\n")]
    assert len(groups) > 1 and all(title.endswith(":") and rules for title, *rules in groups)
    listed = [line.split()[0] for _, *rules in groups for line in rules]
    assert sorted(listed) == sorted(re.findall(r"^## (.*)", MANUAL, re.M))


@pytest.mark.parametrize("rule", PAGES)
def test_summary_is_one_short_line(rule):
    assert re.fullmatch(r".{1,69}\.", PAGES[rule].split("\n\n")[0])


@pytest.mark.parametrize("rule", PAGES)
def test_bad_example_breaks_only_its_rule(rule, tronc):
    bad, _ = examples(rule)
    result = run_example(tronc, *bad)
    assert fired(result) == {rule}, result.stdout + result.stderr
    assert result.returncode in (0, 1)


@pytest.mark.parametrize("rule", PAGES)
def test_good_example_breaks_no_rule(rule, tronc):
    (bad_parts, _), (parts, commands) = examples(rule)
    result = run_example(tronc, bad_parts | parts, commands)
    assert (result.returncode, fired(result)) == (0, set()), result.stdout + result.stderr
