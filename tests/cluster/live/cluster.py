"""A control plane with controllers, Argo's resources, a large node and the stand-in kubelet.

Argo's controller listens on every interface, and has no flag against it. So the cluster has a
network namespace of its own, with only loopback. Its mount namespace has its own time zones.
"""

import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

from control_plane import HOST, ControlPlane, program, stop
from kubelet.api import Api
from live.zones import SYSTEM_ZONES, Zones

CONTROLLERS = [
    "cronjob",
    "garbage-collector",
    "job",
    "resourcequota",
    "root-ca-certificate-publisher",
    "serviceaccount",
    "ttl-after-finished",
]
# With WatchList, an etcd older than 3.4.31 fails Argo's watches, and each step takes a minute.
API_FLAGS = ["--feature-gates=WatchList=false"]
# Argo copies a program of 100 MB into every pod, so the volumes are in memory.
ISOLATE = """
"$1" link set lo up && mount --bind "$2" "$3" && mount -t tmpfs tmpfs "$4" && echo ready && exec cat
"""


class LiveCluster(ControlPlane):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.api = Api(directory / "api.sock")
        self.zones = Zones(directory / "zoneinfo")
        self.kubelet_log = directory / "kubelet.log"
        self._volumes = directory / "volumes"

    def command(self, name: str, *args) -> list[str]:
        enter = [program("nsenter"), f"--target={self._holder.pid}", "--preserve-credentials"]
        return [*enter, "--user", "--net", "--mount", *super().command(name, *args)]

    def fetch(self, url: str, *options: str) -> str | None:
        """The page at an address in the cluster, if it answers."""
        words = self.command("curl", "--silent", "--fail", "--max-time", 10, *options, url)
        result = subprocess.run(words, env={}, capture_output=True, encoding="utf-8")
        return result.stdout if result.returncode == 0 else None

    def add_node(self, name: str, labels: dict[str, str]) -> None:
        """Adds a node that never fills. Every scenario sees it."""
        labels = {
            "kubernetes.io/arch": "amd64",
            "kubernetes.io/hostname": name,
            "kubernetes.io/os": "linux",
            **labels,
        }
        room = {"cpu": "1000", "memory": "8Ti", "ephemeral-storage": "8Ti", "pods": "1000"}
        status = {"allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
        node = {"metadata": {"name": name, "labels": labels}, "status": status}
        self.api("POST", "/api/v1/nodes", node)

    @contextlib.contextmanager
    def running_pods(self):
        manifests = Path(program("workflow-controller")).parents[1] / "manifests"
        with (
            self._isolated(),
            self.running(["default-scheduler"], check_references=True, api_flags=API_FLAGS),
            self._running_proxy(),
        ):
            self.add_node("node", {"yelp.com/pool": "default"})
            # Nothing here starts Argo's Deployments.
            self.kubectl("create", "namespace", "argo")
            self.kubectl("create", "--namespace=argo", "-k", manifests / "cluster-install")
            self.kubectl("wait", "--for=condition=Established", "crd", "--all")
            self._warm_up()
            with self.running_controllers(CONTROLLERS), self._running_kubelet():
                yield

    def _warm_up(self) -> None:
        """The first use of Argo's large schemas is slow, and kubectl waits only 32 s for them."""
        self.kubectl("get", "cronworkflows,workflows,workflowtaskresults,workflowtemplates")
        words = self.command("kubectl", "explain", "--request-timeout=4m", "cronworkflows")
        subprocess.run(words, env=self.environment, stdout=subprocess.DEVNULL, check=True)

    @contextlib.contextmanager
    def _isolated(self):
        shutil.copytree(SYSTEM_ZONES, self.zones.folder, symlinks=True)
        self._volumes.mkdir()
        with subprocess.Popen(
            [program("unshare"), "--map-root-user", "--net", "--mount", "sh", "-c", ISOLATE, "sh"]
            + [program("ip"), self.zones.folder, SYSTEM_ZONES, self._volumes],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as self._holder:
            try:
                line = self._holder.stdout.readline()
                assert line == "ready\n", f"the cluster needs the right to make namespaces: {line}"
                yield
            finally:
                stop(self._holder)

    def _running_proxy(self):
        """A way in from outside the network namespace, which costs no process for each request."""
        return self.process(
            "kubectl",
            f"--kubeconfig={self.kubeconfig}",
            "proxy",
            f"--unix-socket={self.api.socket_path}",
            ready=self.api.socket_path.exists,
        )

    def _running_kubelet(self):
        return self.process(
            sys.executable,
            *("-m", "kubelet", self.directory, self._volumes, self.api.socket_path, self.api_port),
            *(program("bwrap"), program("argoexec")),
            env={"PYTHONPATH": str(Path(__file__).parents[1])},
            log=self.kubelet_log,
            # Pods wait for it.
            ready=lambda: True,
        )

    def _answers(self, port: int, path: str, *, tls: bool = True, token: str = "") -> bool:
        options = ["--cacert", str(self._certificate)]
        options += ["--oauth2-bearer", token] if token else []
        scheme = "https" if tls else "http"
        return self.fetch(f"{scheme}://{HOST}:{port}{path}", *options) is not None
