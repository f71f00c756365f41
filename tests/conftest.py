"""Fixtures for tests that run the program, which $TRONC names."""

import os
import subprocess
from pathlib import Path

import pytest

TIMEOUT_SECONDS = 60
# A sanitizer's usual status, 1, would pass for "the input has errors".
SANITIZER_OPTIONS = "exitcode=99"


class Tronc:
    """Runs the program in a directory of its own, unaffected by the caller's environment."""

    def __init__(self, binary: Path, directory: Path, home: Path) -> None:
        self.binary = binary
        self.directory = directory
        self.environment = {
            "PATH": f"{binary.parent}{os.pathsep}{os.defpath}",
            "HOME": str(home),
            "LC_ALL": "C.UTF-8",
            "ASAN_OPTIONS": SANITIZER_OPTIONS,
            "UBSAN_OPTIONS": SANITIZER_OPTIONS,
            # Freed memory is overwritten, so a Node that outlives its text shows in the output.
            "GLIBC_TUNABLES": "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0",
        }

    def write(self, files: dict[str, str | bytes]) -> None:
        for name, content in files.items():
            path = self.directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def __call__(self, *args, **options) -> subprocess.CompletedProcess[str]:
        """Runs `tronc ARGS`, with the options of `run`."""
        return self.run([self.binary, *args], **options)

    def shell(self, command: str, **options) -> subprocess.CompletedProcess[str]:
        """Runs a command line in which `tronc` is the program."""
        return self.run(["bash", "-o", "pipefail", "-c", command], **options)

    def run(self, command, *, stdin="", env=None, cwd=None, timeout=TIMEOUT_SECONDS):
        return subprocess.run(
            [str(word) for word in command],
            input=stdin,
            env=self.environment | (env or {}),
            cwd=cwd or self.directory,
            timeout=timeout,
            capture_output=True,
            encoding="utf-8",
            # A pod's script signals process groups, which must not include the tests'.
            start_new_session=True,
        )


@pytest.fixture(scope="session")
def repository() -> Path:
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def binary() -> Path:
    path = Path(os.environ.get("TRONC", ""))
    if not path.is_file():
        pytest.fail("set TRONC to the program's path, or run tools/test", pytrace=False)
    return path.resolve()


@pytest.fixture
def tronc(binary, tmp_path, tmp_path_factory) -> Tronc:
    return Tronc(binary, tmp_path, tmp_path_factory.mktemp("home"))
