"""Installs the build that $TRONC belongs to, and builds examples/library against it."""

import re
import shutil

import pytest

from installing import RUN, cmake


def documents(stream):
    return [text for text in re.split(r"^---\n", stream, flags=re.M) if text]


@pytest.fixture(scope="module")
def example(prefix, repository, tmp_path_factory):
    build = tmp_path_factory.mktemp("example")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-fPIE", "-DCMAKE_EXE_LINKER_FLAGS=-pie"]
    cmake("-G", "Ninja", "-S", repository / "examples/library", "-B", build, *options)
    cmake("--build", build)
    return build / "pods"


def test_package_names_no_path_of_the_build_machine(prefix, repository):
    files = list(prefix.rglob("*.cmake"))
    assert files
    for file in files:
        text = file.read_text()
        assert str(repository) not in text, file
        assert not re.search(r"[\s\";:]/\w+/", text), file


def test_example_prints_the_same_pods_as_the_program(example, prefix, repository, tronc):
    soa = repository / "examples/soa"
    expected = tronc.run([prefix / "bin/tronc", "compile", "-d", soa, *RUN])
    actual = tronc.run([example, soa])
    assert (actual.returncode, expected.returncode) == (0, 0), actual.stderr + expected.stderr
    assert "kind: Pod\n" in actual.stdout
    assert documents(actual.stdout) == documents(expected.stdout)


def test_example_reports_the_same_fault_as_the_program(example, repository, tronc, tmp_path):
    shutil.copytree(repository / "examples", tmp_path / "examples")
    path = tmp_path / "examples/soa/recommender/tron-prod.yaml"
    path.write_text(path.read_text().replace("neuron_devices: 4", "neuron_devices: 2"))
    actual = tronc.run([example, "examples/soa"])
    assert (actual.returncode, actual.stdout) == (1, "")
    [row] = actual.stderr.splitlines()
    severity, rule, file, line, message = row.split("\t")
    expected = tronc("validate", "-d", "examples/soa")
    assert f"{severity}[{rule}]: {message}\n  --> {file}:{line}:" in expected.stdout + expected.stderr


@pytest.mark.parametrize("wanted, found", [("0.1", True), ("0.3", True), ("999", False)])
def test_package_serves_projects_that_ask_for_an_earlier_version(wanted, found, prefix, tronc):
    tronc.write({"CMakeLists.txt": f"project(user CXX)\nfind_package(tronc {wanted} REQUIRED)\n"})
    result = tronc.run(["cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"])
    assert (result.returncode == 0) == found, result.stderr
