"""Builds a clone of HEAD through FetchContent: the library alone, and then the program too."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from installing import EXAMPLES, cmake, compile_examples, output


@pytest.fixture(scope="module")
def built(repository, tmp_path_factory):
    """What is left once the clone and the build directory are deleted."""
    kept = tmp_path_factory.mktemp("kept")
    work = tmp_path_factory.mktemp("work")
    clone, build = work / "clone", work / "build"
    output("git", "clone", repository.as_uri(), clone)
    revision = output("git", "-C", clone, "rev-parse", "HEAD").strip()

    def configure(*options):
        cmake("-G", "Ninja", "-S", Path(__file__).parent / "consumer", "-B", build, *options)

    def compile_all():
        cmake("--build", build, "--parallel", output("nproc").strip())

    configure(
        f"-DURL={clone.as_uri()}",
        f"-DREVISION={revision}",
        "-DCMAKE_CXX_FLAGS=-O0",
        "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "-DTRONC_UNITY=ON",
    )
    compile_all()
    cmake("--install", build, "--prefix", kept / "prefix")
    program = build / "_deps/tronc-build/tronc"
    result = SimpleNamespace(
        directory=kept,
        cache=(build / "CMakeCache.txt").read_text(),
        commands=json.loads((build / "compile_commands.json").read_text()),
        tests=json.loads(output("ctest", "--test-dir", build, "--show-only=json-v1"))["tests"],
        names={path.name for path in build.iterdir()},
        program_came_unasked=program.exists(),
    )

    configure("-DTRONC_PROGRAM=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=OFF")
    compile_all()
    shutil.copy(program, kept)
    shutil.copy(build / "pods", kept)
    shutil.rmtree(work)
    return result


def test_consumer_gets_only_the_library(built):
    assert not built.program_came_unasked
    assert built.tests == []
    assert not (built.directory / "prefix").exists()
    assert "CPackConfig.cmake" not in built.names


def test_consumer_keeps_its_own_settings(built):
    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in built.cache
    assert not any("-Werror" in entry["command"] for entry in built.commands)
    [own] = [entry["command"] for entry in built.commands if entry["file"].endswith("/pods.cc")]
    assert " -W" not in own
    for name in ["pods", "tronc"]:
        assert "libabsl" in output("readelf", "--dynamic", built.directory / name)


def test_consumer_compiles_the_examples(built, tronc, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    result = tronc.run([built.directory / "pods", "examples/soa"])
    assert result.returncode == 0, result.stderr
    assert "kind: Pod\n" in result.stdout


def test_program_compiles_the_examples_without_its_clone(built, tronc):
    compile_examples(built.directory / "tronc", tronc)
