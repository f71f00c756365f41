"""No Kubernetes object is written without a real image."""

import pytest

FLAWS = [
    "node_selectors: {ssd: [a, a]}",
    "colour: red  # tronc: ignore[unknown-key]",
    "triggered_by: [a, a]",
    "cluster: prod",
]


@pytest.mark.parametrize("target", ["pod", "job", "cronjob", "argo"])
@pytest.mark.parametrize("flaw", FLAWS)
def test_another_fault_does_not_excuse_a_missing_image(tronc, target, flaw):
    action = f"j:\n  schedule: daily\n  actions:\n    run:\n      command: x\n      {flaw}\n"
    tronc.write({"a/tron-prod.yaml": action, ".tronc.ini": "[rules]\nno-image = off\n"})
    result = tronc("compile", "--emit", target, "--keep-going")
    assert (result.returncode, result.stdout) == (1, "")
    assert "error[no-image]" in result.stderr
