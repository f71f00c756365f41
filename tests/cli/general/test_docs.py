"""Runs every `console` block of the manual, and follows every link in it.

A block runs in one shell, at the top of a copy of the examples. `...` stands for any lines.
"""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCKS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S))
]


@pytest.mark.parametrize("block", BLOCKS)
def test_shown_output_is_real(block, tronc, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    steps = re.findall(r"^\$ (.*<<'EOF'\n(?:.*\n)*?EOF|(?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    script = "exec 2>&1\n" + "".join(f"echo '<step>'\n{command}\n" for command, _ in steps)
    outputs = tronc.shell(script).stdout.split("<step>\n")[1:]
    assert len(outputs) == len(steps)
    for (command, shown), output in zip(steps, outputs, strict=True):
        lines = [r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) for line in shown.splitlines(True)]
        assert re.fullmatch("".join(lines), output), f"$ {command}\n{output}"


def anchors(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    sections = re.findall(r"\]\((?!https?:)([^)#\s]*)#([^)\s]+)", page.read_text())
    assert [f"{path}#{name}" for path, name in sections if name not in anchors(page.parent / (path or page.name))] == []


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in readme] == []


def test_the_manual_stays_short():
    """The README counts as a page. The references are for looking up, and do not."""
    pages = [page for page in PAGES if page.name != "rules.md" and not page.name.endswith("-reference.md")]
    assert len(pages) <= 18
    assert sum(len(page.read_text().split()) for page in pages) <= 18_000
