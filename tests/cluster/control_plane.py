"""A Kubernetes control plane on loopback. It has no kubelet: pods are bound, but never run."""

import contextlib
import http.client
import json
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from pathlib import Path

import pytest

HOST = "127.0.0.1"
NAMESPACE = "tron"
# On a busy machine, installing Argo's resources takes over a minute.
TIMEOUT_SECONDS = 240
# Not the node lifecycle controller, which would taint nodes that have no kubelet.
CONTROLLERS = ["job", "cronjob", "daemonset", "garbage-collector"]


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        pytest.fail(f"{name} is not on PATH; run tools/test --cluster", pytrace=False)
    return path


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def stop(process: subprocess.Popen) -> None:
    """There is nothing to save, so there is no need for a graceful exit."""
    process.kill()
    process.wait()


class ControlPlane:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.kubeconfig = directory / "kubeconfig"
        # All that a kubectl in a shell needs in order to reach this cluster and no other.
        self.environment = {"KUBECONFIG": str(self.kubeconfig), "HOME": str(directory)}
        self._certificate = directory / "tls.crt"
        self._key = directory / "tls.key"
        self._token = secrets.token_hex(16)

    def command(self, name: str, *args) -> list[str]:
        """The command line that runs a program where it can reach the cluster."""
        return [program(name), *map(str, args)]

    def kubectl(self, *args, stdin: str = "") -> str:
        """Runs kubectl, by default in NAMESPACE, and returns its output. It must succeed."""
        result = subprocess.run(
            self.command("kubectl", f"--kubeconfig={self.kubeconfig}", *args),
            input=stdin,
            env=self.environment,
            timeout=TIMEOUT_SECONDS,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, f"kubectl {args}: {result.stderr}"
        return result.stdout

    def create(self, manifest: dict) -> None:
        self.kubectl("create", "-f", "-", stdin=json.dumps(manifest))

    def items(self, kind: str, *args) -> list[dict]:
        return json.loads(self.kubectl("get", kind, "-o", "json", *args))["items"]

    @staticmethod
    def wait_for(probe, what: str, timeout: float = TIMEOUT_SECONDS):
        """Returns the first true value of `probe()`."""
        deadline, pause = time.monotonic() + timeout, 0.1
        while not (value := probe()):
            if time.monotonic() > deadline:
                pytest.fail(f"gave up waiting for {what}")
            time.sleep(pause)
            # A probe may start a process, which would slow a busy machine further.
            pause = min(pause * 1.3, 2)
        return value

    def scheduled_pods(self, count: int, *args) -> list[dict]:
        """Waits until there are `count` pods, and the scheduler has bound or refused each one."""

        def probe():
            pods = self.items("pods", *args)
            decided = all(self.scheduling(pod) for pod in pods)
            return pods if len(pods) == count and decided else None

        return self.wait_for(probe, f"the scheduler's verdict on {count} pods")

    @staticmethod
    def scheduling(pod: dict) -> dict | None:
        """The pod's PodScheduled condition."""
        conditions = pod["status"].get("conditions", [])
        return next((each for each in conditions if each["type"] == "PodScheduled"), None)

    def delete_workloads(self) -> None:
        """Removes the pods of every namespace, and whatever would make more."""
        self.kubectl("delete", "cronjobs,jobs,daemonsets", "--all", "--all-namespaces")
        pods = self.items("pods", "--all-namespaces")
        # Only a running Job controller would remove its finalizer.
        for pod in pods:
            if pod["metadata"].get("finalizers"):
                patch = '{"metadata": {"finalizers": null}}'
                self.kubectl("patch", "-f", "-", "--type=merge", "-p", patch, stdin=json.dumps(pod))
        for namespace in {pod["metadata"]["namespace"] for pod in pods}:
            path = f"/api/v1/namespaces/{namespace}/pods?gracePeriodSeconds=0"
            self.kubectl("delete", "--raw", path)
        self.wait_for(lambda: not self.items("pods", "--all-namespaces"), "the pods to go")

    @contextlib.contextmanager
    def running(self, scheduler_names: list[str], check_references: bool = False, api_flags=()):
        """Runs etcd, the API server, and a scheduler that answers to each of the names."""
        etcd_port, peer_port, api_port, scheduler_port = free_ports(4)
        etcd, peer = f"http://{HOST}:{etcd_port}", f"http://{HOST}:{peer_port}"
        api = f"https://{HOST}:{api_port}"
        self.api_port = api_port
        self._write_credentials(api)
        scheduler_config = self._write_scheduler_config(scheduler_names)
        with (
            self.process(
                "etcd",
                f"--data-dir={self.directory / 'etcd'}",
                f"--initial-cluster=default={peer}",
                f"--listen-client-urls={etcd}",
                f"--advertise-client-urls={etcd}",
                f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}",
                "--unsafe-no-fsync",
                ready=lambda: self._answers(etcd_port, "/health", tls=False),
            ),
            self.process(
                "kube-apiserver",
                *self._serving(api_port),
                f"--etcd-servers={etcd}",
                f"--advertise-address={HOST}",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/24",
                f"--token-auth-file={self.directory / 'tokens.csv'}",
                f"--service-account-issuer={api}",
                f"--service-account-key-file={self._key}",
                f"--service-account-signing-key-file={self._key}",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                # Without a kubelet, nothing would remove a new node's not-ready taint.
                "--disable-admission-plugins=TaintNodesByCondition"
                + ("" if check_references else ",ServiceAccount,RuntimeClass,Priority"),
                *api_flags,
                ready=lambda: self._answers(api_port, "/readyz", token=self._token),
            ),
            self.process(
                "kube-scheduler",
                *self._serving(scheduler_port),
                f"--config={scheduler_config}",
                ready=lambda: self._answers(scheduler_port, "/readyz"),
            ),
        ):
            self.kubectl("create", "namespace", NAMESPACE)
            yield

    def running_controllers(self, names: list[str] = CONTROLLERS):
        (port,) = free_ports(1)
        return self.process(
            "kube-controller-manager",
            *self._serving(port),
            f"--kubeconfig={self.kubeconfig}",
            "--controllers=" + ",".join(f"{name}-controller" for name in names),
            "--leader-elect=false",
            f"--root-ca-file={self._certificate}",
            "--kube-api-qps=500",
            "--kube-api-burst=500",
            ready=lambda: self._answers(port, "/healthz"),
        )

    @contextlib.contextmanager
    def process(self, name: str, *args, ready, env=None, log: Path | None = None):
        """Runs a server, from the time that `ready()` is true."""
        log = log or self.directory / f"{name}.log"
        with log.open("ab") as output:
            process = subprocess.Popen(
                self.command(name, *args),
                env=env or {},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            self.wait_for(lambda: process.poll() is not None or ready(), f"{name}; see {log}")
            assert process.poll() is None, f"{name} exited:\n{log.read_text()[-2000:]}"
            yield process
        finally:
            stop(process)

    def _serving(self, port: int) -> list[str]:
        return [
            f"--bind-address={HOST}",
            f"--secure-port={port}",
            f"--tls-cert-file={self._certificate}",
            f"--tls-private-key-file={self._key}",
        ]

    def _answers(self, port: int, path: str, *, tls: bool = True, token: str = "") -> bool:
        if tls:
            context = ssl.create_default_context(cafile=self._certificate)
            connection = http.client.HTTPSConnection(HOST, port, timeout=2, context=context)
        else:
            connection = http.client.HTTPConnection(HOST, port, timeout=2)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with contextlib.closing(connection):
            try:
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status == 200
            except (OSError, http.client.HTTPException):
                return False

    def _write_credentials(self, api: str) -> None:
        subprocess.run(
            [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"]
            + ["-subj", "/CN=tronc-tests", "-addext", f"subjectAltName=IP:{HOST}"]
            + ["-keyout", self._key, "-out", self._certificate],
            check=True,
            capture_output=True,
        )
        (self.directory / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        server = {"server": api, "certificate-authority": str(self._certificate)}
        context = {"cluster": "test", "user": "admin", "namespace": NAMESPACE}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": context}],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def _write_scheduler_config(self, names: list[str]) -> Path:
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": 500, "burst": 500},
            "leaderElection": {"leaderElect": False},
            "profiles": [{"schedulerName": name} for name in names],
        }
        path = self.directory / "scheduler.json"
        path.write_text(json.dumps(config))
        return path
