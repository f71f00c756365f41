"""Fixtures for tests against a real API server and scheduler."""

import json
import os
from pathlib import Path

import pytest

from control_plane import ControlPlane, program


@pytest.fixture(scope="session")
def control_plane(repository, tmp_path_factory):
    """A control plane with the example Nodes. Tests use it through `cluster`."""
    pools = json.loads((repository / "examples/system/pools.json").read_text())["node_pools"]
    names = {pool.get("scheduler_name", "default-scheduler") for pool in pools.values()}
    plane = ControlPlane(tmp_path_factory.mktemp("control-plane"))
    with plane.running(sorted(names)):
        plane.kubectl("create", "-f", repository / "examples/nodes.yaml")
        yield plane


@pytest.fixture
def cluster(control_plane, tronc):
    """The control plane, with no workloads. `kubectl` in `tronc.shell` reaches it too."""
    tronc.environment |= control_plane.environment
    tronc.environment["PATH"] = os.pathsep.join(
        [str(tronc.binary.parent), str(Path(program("kubectl")).parent), os.defpath]
    )
    yield control_plane
    control_plane.delete_workloads()


@pytest.fixture
def controllers(cluster):
    """Runs the Job, CronJob, DaemonSet and garbage collection controllers during one test."""
    with cluster.running_controllers():
        yield
