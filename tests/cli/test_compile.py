import json

import pytest
import yaml

RUN = ["--run-num", "7", "--run-time", "2026-03-01T09:30:00Z", "--run-suffix", "abc123"]


@pytest.fixture
def examples(repository):
    return ["-d", repository / "examples/soa"]


def test_output_does_not_depend_on_threads(tronc, examples):
    outputs = {tronc("compile", *examples, *RUN, "-j", jobs).stdout for jobs in ("1", "2", "16")}
    assert len(outputs) == 1 and "kind: Pod" in outputs.pop()


def test_every_form_of_output_holds_the_same_pods(tronc, examples, tmp_path):
    pods = json.loads(tronc("compile", *examples, *RUN, "-o", "json").stdout)["items"]
    assert pods
    assert list(yaml.safe_load_all(tronc("compile", *examples, *RUN).stdout)) == pods
    assert list(yaml.safe_load_all(tronc("compile", *examples, *RUN, "--annotate").stdout)) == pods
    tronc("compile", *examples, *RUN, "--out-dir", "out")
    files = {path.name: yaml.safe_load(path.read_text()) for path in (tmp_path / "out").iterdir()}
    assert files == {f"pod-{pod['metadata']['name']}.yaml": pod for pod in pods}
