"""Holds the program to the answers in tests/recorded."""

import sys

import pytest


@pytest.mark.parametrize(
    "suite",
    ["pods", "tronfig", "executors", "accepted", "rejected", "placement", "admission", "karpenter", "provisioner", "kueue"],
)
def test_matches_upstream(tronc, repository, suite):
    data = repository / "tests" / "recorded"
    done = tronc.run(
        [sys.executable, data / "check", tronc.binary, suite, "--data", data], timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_matches_clusters_in_use(tronc, repository):
    data = repository / "tests" / "recorded"
    done = tronc.run([sys.executable, data / "check-state", tronc.binary, data], timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
