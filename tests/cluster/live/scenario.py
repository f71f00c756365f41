"""One scenario's namespace, and what it can do there."""

import contextlib
import json
import os
import subprocess
import threading
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from time import monotonic

import pytest

from control_plane import NAMESPACE, TIMEOUT_SECONDS, program
from kubelet.api import Refused
from kubelet.host import Folders
from live.argo import Argo
from live.cluster import LiveCluster
from live.report import describe

POLL_SECONDS = 1
WAIT_SECONDS = 480
STRICT = "fieldValidation=Strict"
GROUPS = {
    "cronjobs": "apis/batch/v1",
    "jobs": "apis/batch/v1",
    "cronworkflows": "apis/argoproj.io/v1alpha1",
    "workflows": "apis/argoproj.io/v1alpha1",
}


def outcome(item: dict) -> str | None:
    """Succeeded, Failed or Error, for a Pod, a Job or a Workflow that has ended."""
    status = item.get("status", {})
    if status.get("phase") in ("Succeeded", "Failed", "Error"):
        return status["phase"]
    met = {each["type"] for each in status.get("conditions") or [] if each["status"] == "True"}
    return "Succeeded" if "Complete" in met else "Failed" if "Failed" in met else None


class Scenario:
    def __init__(
        self, cluster: LiveCluster, binary: Path, namespace: str, stopping: threading.Event
    ) -> None:
        self.cluster, self.binary, self.namespace = cluster, binary, namespace
        self.folders = Folders(cluster.directory, namespace)
        self.directory = self.folders.root / "work"
        self.out = self.folders.out
        self.argo = Argo(cluster, namespace, self.folders.root / "workflow-controller.log")
        self._kubeconfig = self.folders.root / "kubeconfig"
        self._stopping = stopping

    def write(self, files: dict[str, str]) -> None:
        """Writes files in the directory where commands run."""
        for name, text in files.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(text)

    def stand_in(self, name: str, script: str) -> None:
        """Puts a shell script on the PATH of the namespace's pods."""
        path = self.folders.programs / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def lines(self, name: str) -> list[str]:
        """What the pods have written to /out/NAME so far."""
        path = self.out / name
        return path.read_text().splitlines() if path.exists() else []

    def run(self, *command, stdin: str = "") -> str:
        """Runs a command beside the cluster, and returns its output. It must succeed."""
        path = [self.binary.parent, Path(program("kubectl")).parent, os.defpath]
        result = subprocess.run(
            self.cluster.command("env", f"--chdir={self.directory}", *command),
            input=stdin,
            env=self.cluster.environment
            | {"KUBECONFIG": str(self._kubeconfig), "PATH": os.pathsep.join(map(str, path))},
            timeout=TIMEOUT_SECONDS,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, f"{command}: {result.stderr}"
        return result.stdout

    def shell(self, command: str) -> str:
        """Runs a command line in which `tronc` is the program, and `kubectl` uses the namespace."""
        return self.run("bash", "-e", "-o", "pipefail", "-c", command)

    def kubectl(self, *args, stdin: str = "") -> str:
        return self.run("kubectl", *args, stdin=stdin)

    def compile(self, target: str, *args) -> list[dict]:
        """The objects of the tree `soa`, in the namespace."""
        options = ["-d", "soa", "--emit", target, "--namespace", self.namespace, "-o", "json"]
        return json.loads(self.run(self.binary, "compile", *options, *args))["items"]

    def apply(self, manifests: list[dict]) -> None:
        """Creates or patches each, without kubectl, which takes seconds to read Argo's schemas."""
        for each in manifests:
            group = "api/v1" if each["apiVersion"] == "v1" else f"apis/{each['apiVersion']}"
            path = f"/{group}/namespaces/{self.namespace}/{each['kind'].lower()}s"
            try:
                self.cluster.api("POST", f"{path}?{STRICT}", each)
            except Refused as error:
                if "AlreadyExists" not in str(error):
                    raise
                self.cluster.api("PATCH", f"{path}/{each['metadata']['name']}?{STRICT}", each)

    def create(self, kind: str, manifest: dict, dry_run: bool = False) -> dict:
        """Creates an object without a process, and returns it as the API server has it."""
        return self.cluster.api("POST", self._path(kind) + "?dryRun=All" * dry_run, manifest)

    def _path(self, kind: str) -> str:
        return f"/{GROUPS.get(kind, 'api/v1')}/namespaces/{self.namespace}/{kind}"

    def items(self, kind: str) -> list[dict]:
        """The objects of a core kind or one in GROUPS, oldest first. Cheap enough to poll."""
        items = self.cluster.api("GET", self._path(kind))["items"]
        return sorted(items, key=lambda item: item["metadata"]["creationTimestamp"])

    def wait_for(self, probe, what: str, timeout: float = WAIT_SECONDS):
        """Returns the first true value of `probe()`."""
        deadline = monotonic() + timeout
        while not (value := probe()):
            if monotonic() > deadline:
                pytest.fail(f"gave up waiting for {what}")
            self.sleep(POLL_SECONDS)
        return value

    def outcomes(self, kind: str, count: int = 1, timeout: float = WAIT_SECONDS) -> list[str]:
        """Waits until at least `count` have ended, and says how they did, oldest first."""

        def probe():
            ended = list(filter(None, map(outcome, self.items(kind))))
            return ended if len(ended) >= count else None

        return self.wait_for(probe, f"{count} {kind} to end", timeout)

    @staticmethod
    def next_minute(margin: float = 60) -> datetime:
        """The first whole minute that leaves a busy machine `margin` seconds to get ready."""
        later = datetime.now(UTC) + timedelta(seconds=margin, minutes=1)
        return later.replace(second=0, microsecond=0)

    def sleep(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            pytest.fail("the tests were stopped")

    def sleep_until(self, instant: datetime) -> None:
        self.sleep((instant - datetime.now(UTC)).total_seconds())

    def zone(self, at: datetime, by: timedelta, wall: time = time(2)) -> str:
        """Names a zone whose clocks move `by` that much at a whole minute, as they reach `wall`."""
        return self.cluster.zones.moving(at, by, wall)

    @contextlib.contextmanager
    def running(self, argo_settings: dict):
        self.folders.create()
        self.directory.mkdir()
        config = json.loads(self.cluster.kubeconfig.read_text())
        config["contexts"][0]["context"]["namespace"] = self.namespace
        self._kubeconfig.write_text(json.dumps(config))
        if self.namespace != NAMESPACE:
            self.cluster.api("POST", "/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        self.argo.configure(**argo_settings)
        self.argo.start()
        try:
            self.wait_for(lambda: self.items("serviceaccounts"), "the default account")
            yield
        except (Exception, pytest.fail.Exception) as error:
            error.add_note(describe(self))
            raise
        finally:
            self.argo.stop()
            self.kubectl("delete", "cronjobs,jobs,pods", "--all", "--wait=false")
