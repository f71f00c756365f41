"""Runs each case in tests/golden, whose README describes the format."""

import os
import re
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).resolve().parents[2] / "golden").glob("*.txtar"))
TRANSCRIPT = "-- transcript --\n"


def split_files(archive: str) -> dict[str, str]:
    _description, *parts = re.split(r"^-- (.+) --\n", archive, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def terminated(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n[no line break]\n"


def transcribe(tronc, command: str) -> str:
    done = tronc.shell(command)
    errors = f"[stderr]\n{terminated(done.stderr)}" if done.stderr else ""
    return f"$ {command}\n{terminated(done.stdout)}{errors}[exit {done.returncode}]\n"


# With no cases pytest would skip, so the stand-in makes it fail.
@pytest.mark.parametrize("case", CASES or [Path("missing.txtar")], ids=lambda case: case.stem)
def test_golden(tronc, repository, case):
    archive, _, expected = case.read_text(encoding="utf-8").partition(TRANSCRIPT)
    commands = re.findall(r"^\$ (.+)$", expected, flags=re.MULTILINE)
    assert commands, "the case has no transcript, or no command in it"

    tronc.write(split_files(archive))
    tronc.environment["EXAMPLES"] = str(repository / "examples")
    actual = "\n".join(transcribe(tronc, command) for command in commands)

    if os.environ.get("TRONC_UPDATE_GOLDEN") == "1":
        case.write_text(archive + TRANSCRIPT + actual, encoding="utf-8")
    else:
        assert actual == expected
