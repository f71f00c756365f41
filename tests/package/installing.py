"""What the tests of each way to install have in common."""

import shutil
import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RUN = ["--run-num", "7", "--run-time", "2026-03-01T17:00:00Z", "--run-suffix", "demo"]


def output(*command, **options):
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, f"{words}\n{result.stdout}{result.stderr}"
    return result.stdout


def cmake(*args):
    return output("cmake", *args)


def compile_examples(program, tronc):
    """The pods of a copy of the examples, with nothing of the checkout in the environment."""
    shutil.copytree(EXAMPLES, tronc.directory / "examples", dirs_exist_ok=True)
    result = tronc.run([program, "compile", "-d", "examples/soa", *RUN], env={"PATH": "/nonexistent"})
    assert result.returncode == 0, result.stderr
    assert "kind: Pod\n" in result.stdout
    return result.stdout
