"""One container's process, and its status."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from kubelet import sandbox
from kubelet.api import Json


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class Container:
    def __init__(self, spec: Json, folder: Path, first_process: bool) -> None:
        self.spec, self.first_process = spec, first_process
        self.log, self.message, self.info = (
            folder / f"{spec['name']}.{kind}" for kind in ("log", "message", "json")
        )
        self.process: subprocess.Popen[bytes] | None = None
        self.waiting: Json = {"reason": "PodInitializing"}
        self.started = self.finished = ""

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def succeeded(self) -> bool:
        return self.process is not None and self.process.poll() == 0

    def start(self, image: list[str], volumes: dict[str, Path], env: dict[str, str]) -> None:
        self.message.touch()
        with self.log.open("wb") as log, self.info.open("wb") as info:
            words = [*image, *sandbox.mounts(self.spec, volumes, env)]
            words += ["--bind", str(self.message), self.spec["terminationMessagePath"]]
            if folder := self.spec.get("workingDir"):
                words += ["--dir", folder, "--chdir", folder]
            words += ["--info-fd", str(info.fileno())]
            self.started = now()
            self.process = subprocess.Popen(
                [*words, *sandbox.command(self.spec, env, self.first_process)],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[info.fileno()],
            )

    def send(self, signal: int) -> bool:
        """Signals the command alone, as a runtime does. False if it has yet to start."""
        if not self.running:
            return True
        with suppress(OSError, ValueError, IndexError):
            pid = json.loads(self.info.read_text())["child-pid"]
            if not self.first_process:
                pid = int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])
            os.kill(pid, signal)
            return True
        return False

    def status(self) -> Json:
        state: Json
        if self.process is None:
            state = {"waiting": self.waiting}
        elif (code := self.process.poll()) is None:
            state = {"running": {"startedAt": self.started}}
        else:
            self.finished = self.finished or now()
            ending = {"exitCode": code, "reason": "Error" if code else "Completed"}
            times = {"startedAt": self.started, "finishedAt": self.finished}
            message = self.message.read_text(errors="replace")[:4096]
            state = {"terminated": {**ending, **times, "message": message}}
        names = {"name": self.spec["name"], "image": self.spec["image"], "imageID": ""}
        return {**names, "restartCount": 0, "ready": "running" in state, "state": state}
