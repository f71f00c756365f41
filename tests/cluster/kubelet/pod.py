"""One pod's life: its containers in order, its deadline, its deletion and its status."""

import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from kubelet import sandbox
from kubelet.api import Api, Json, Refused
from kubelet.container import Container, now
from kubelet.host import Folders, Host
from kubelet.inputs import Inputs, Missing

T = TypeVar("T")

TICK_SECONDS = 0.1
DEADLINE_EXCEEDED = {
    "reason": "DeadlineExceeded",
    "message": "Pod was active on the node longer than the specified deadline",
}


class Pod(threading.Thread):
    def __init__(self, api: Api, host: Host, pod: Json) -> None:
        super().__init__(daemon=True)
        meta, spec = pod["metadata"], pod["spec"]
        self.api, self.host, self.pod, self.uid = api, host, pod, meta["uid"]
        self.path = f"/api/v1/namespaces/{meta['namespace']}/pods/{meta['name']}"
        self.folders = Folders(host.cluster, meta["namespace"])
        self.logs = self.folders.logs / f"{meta['name']}_{self.uid[:8]}"
        first = not spec.get("shareProcessNamespace")
        self.init = [Container(each, self.logs, first) for each in spec.get("initContainers", [])]
        self.main = [Container(each, self.logs, first) for each in spec["containers"]]
        self.start_time, self.began = now(), time.monotonic()
        self.deleted = threading.Event()
        self.kill_at: float | None = None
        self.unwarned = self.init + self.main
        self.reason: Json = {}
        self.written: Json = {}

    def update(self, pod: Json, gone: bool) -> None:
        self.pod = pod
        if gone or "deletionTimestamp" in pod["metadata"]:
            self._stop(0 if gone else pod["metadata"]["deletionGracePeriodSeconds"])
            self.deleted.set()

    def run(self) -> None:
        self.folders.create()
        self.logs.mkdir()
        self._run_containers()
        self._stop(self.pod["spec"]["terminationGracePeriodSeconds"])
        self._wait(self.init + self.main, "Running")
        shutil.rmtree(self.host.volumes / self.uid, ignore_errors=True)
        good = all(container.succeeded for container in self.main) and not self.reason
        self._report("Succeeded" if good else "Failed")
        self.deleted.wait()
        with suppress(Refused):
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": self.uid}}
            self.api("DELETE", self.path, options)

    def _run_containers(self) -> None:
        inputs = Inputs(self.api, self.pod)
        fill = partial(inputs.volumes, self.host.volumes / self.uid, self.folders.host_paths)
        if (volumes := self._retry(fill, self.main[0])) is None:
            return
        defaults = {
            "PATH": sandbox.PATH,
            "HOME": "/tmp",
            "HOSTNAME": self.pod["metadata"]["name"],
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(self.host.api_port),
        }
        for container in self.init + self.main:
            if (env := self._retry(partial(inputs.environment, container.spec), container)) is None:
                return
            container.start(sandbox.image(self.host, self.folders), volumes, defaults | env)
            if container in self.init and container.spec.get("restartPolicy") != "Always":
                self._wait([container], "Pending")
                if not container.succeeded:
                    return
        self._wait(self.main, "Running")

    def _retry(self, read: Callable[[], T], container: Container) -> T | None:
        """Waits for what the container lacks, as a kubelet does. None if the pod ends first."""
        while self.kill_at is None:
            try:
                return read()
            except (Missing, Refused) as error:
                container.waiting = {"reason": "CreateContainerConfigError", "message": str(error)}
                self._tick("Pending")
                self.deleted.wait(1)
        return None

    def _wait(self, containers: list[Container], phase: str) -> None:
        while any(container.running for container in containers):
            self._tick(phase)
            time.sleep(TICK_SECONDS)

    def _tick(self, phase: str) -> None:
        spec = self.pod["spec"]
        late = time.monotonic() - self.began > spec.get("activeDeadlineSeconds", float("inf"))
        if late and self.kill_at is None:
            self.reason = DEADLINE_EXCEEDED
            self._stop(spec["terminationGracePeriodSeconds"])
        if self.kill_at is not None:
            self.unwarned = [each for each in self.unwarned if not each.send(signal.SIGTERM)]
            if time.monotonic() >= self.kill_at:
                for container in self.init + self.main:
                    container.send(signal.SIGKILL)
        self._report(phase)

    def _stop(self, grace: float) -> None:
        # A kubelet gives two seconds at least.
        self.kill_at = min(time.monotonic() + max(grace, 2), self.kill_at or float("inf"))

    def _report(self, phase: str) -> None:
        status = {
            "phase": phase,
            "startTime": self.start_time,
            "initContainerStatuses": [container.status() for container in self.init],
            "containerStatuses": [container.status() for container in self.main],
            **self.reason,
        }
        if status != self.written:
            self.written = status
            patch = {"metadata": {"uid": self.uid}, "status": status}
            try:
                self.api("PATCH", f"{self.path}/status", patch)
            except Refused:
                if not self.deleted.wait(5):
                    raise
