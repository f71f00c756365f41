"""Makes the .deb and the tarball of the build that $TRONC belongs to, and uses them."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from installing import compile_examples, output

FILES = {
    "bin/tronc",
    "include/tronc/diagnostic.h",
    "include/tronc/tronc.h",
    "lib/libtronc.a",
    "lib/cmake/tronc/troncConfig.cmake",
    "lib/cmake/tronc/troncConfigVersion.cmake",
    "lib/cmake/tronc/troncTargets.cmake",
    "lib/cmake/tronc/troncTargets-CONFIG.cmake",
    "share/bash-completion/completions/tronc",
    "share/fish/vendor_completions.d/tronc.fish",
    "share/tronc/system.schema.json",
    "share/tronc/tron.schema.json",
    "share/tronc/tutorial/cronjobs.yaml",
    "share/tronc/tutorial/nodepools.yaml",
}
TARBALL_FILES = {"share/doc/tronc/LICENSE", "share/man/man1/tronc.1", "share/zsh/site-functions/_tronc"}
DEB_FILES = {"share/doc/tronc/copyright", "share/man/man1/tronc.1.gz", "share/zsh/vendor-completions/_tronc"}


def files_below(top):
    names = [str(path.relative_to(top)) for path in top.rglob("*") if not path.is_dir()]
    return {re.sub(r"Targets-\w+", "Targets-CONFIG", name).replace("lib64/", "lib/") for name in names}


@pytest.fixture(scope="module")
def packages(binary, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cpack")
    output("cpack", "--config", binary.parent / "CPackConfig.cmake", "-B", directory, cwd=directory)
    return directory


@pytest.fixture(scope="module")
def tarball_prefix(packages):
    [path] = packages.glob("tronc-*.tar.gz")
    with tarfile.open(path) as archive:
        archive.extractall(packages / "tarball")
    [top] = (packages / "tarball").iterdir()
    return top


@pytest.fixture(scope="module")
def deb(packages):
    if not shutil.which("dpkg"):
        pytest.skip("this system has no dpkg")
    [path] = packages.glob("tronc_*.deb")
    return path


@pytest.fixture(scope="module")
def deb_prefix(deb, packages):
    output("dpkg-deb", "-x", deb, packages / "deb")
    return packages / "deb/usr"


@pytest.fixture
def installed_program(deb, deb_prefix):
    """Installed by dpkg where that is allowed and replaces nothing; otherwise only unpacked."""
    program = Path("/usr/bin/tronc")
    root = os.geteuid() == 0
    allowed = root or (os.environ.get("CI") and shutil.which("sudo"))
    present = subprocess.run(["dpkg-query", "--status", "tronc"], capture_output=True).returncode == 0
    if not allowed or present or os.path.lexists(program):
        yield deb_prefix / "bin/tronc"
        return
    dpkg = ["dpkg"] if root else ["sudo", "--non-interactive", "dpkg"]
    try:
        output(*dpkg, "--install", deb)
        yield program
    finally:
        output(*dpkg, "--purge", "tronc")
    assert not program.exists()


def test_tarball_contents(tarball_prefix):
    assert files_below(tarball_prefix) == FILES | TARBALL_FILES


def test_deb_contents(deb_prefix):
    assert files_below(deb_prefix.parent) == {f"usr/{name}" for name in FILES | DEB_FILES}


def test_deb_files_belong_to_root(deb):
    for line in output("dpkg-deb", "--contents", deb).splitlines():
        assert re.match(r"(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--) root/root ", line), line


def test_deb_depends_on_what_the_program_needs(deb, deb_prefix, tronc):
    def field(name):
        return output("dpkg-deb", "--field", deb, name).strip()

    assert tronc("--version").stdout == f"tronc {field('Version')}\n"
    assert field("Maintainer") == "The tronc project"
    depends = {entry.split()[0] for entry in field("Depends").split(",")}
    if "(NEEDED)" in output("readelf", "--dynamic", deb_prefix / "bin/tronc"):
        assert {"tzdata", "libc6"} <= depends
    else:
        assert depends == {"tzdata"}
    assert "-dev" not in field("Depends")
    assert "libabsl-dev" in field("Suggests")


@pytest.mark.parametrize("package", ["tarball_prefix", "deb_prefix"])
def test_program_is_stripped_and_names_no_checkout(package, request, repository):
    program = request.getfixturevalue(package) / "bin/tronc"
    assert ".symtab" not in output("readelf", "--sections", program)
    assert bytes(repository) + b"/" not in program.read_bytes()


def test_tarball_compiles_the_examples(tarball_prefix, binary, tronc):
    assert compile_examples(tarball_prefix / "bin/tronc", tronc) == compile_examples(binary, tronc)


def test_deb_compiles_the_examples(installed_program, binary, tronc):
    assert compile_examples(installed_program, tronc) == compile_examples(binary, tronc)
