"""Argo's controller for one namespace, so that an outage touches no other scenario."""

import contextlib
import itertools
import json
from pathlib import Path

from control_plane import HOST
from live.cluster import LiveCluster

# The network namespace is the cluster's own, and the kernel hands out only higher ports.
METRICS_PORTS = itertools.count(9100)
# The controller looks at a workflow again only after this time, which is 10 s unless set.
ENVIRONMENT = {"DEFAULT_REQUEUE_TIME": "1s", "LEADER_ELECTION_DISABLE": "true"}


class Argo:
    def __init__(self, cluster: LiveCluster, namespace: str, log: Path) -> None:
        self.cluster, self.namespace, self.log = cluster, namespace, log
        self._port = next(METRICS_PORTS)
        self._running = contextlib.ExitStack()

    def configure(self, **settings) -> None:
        """Writes the controller's ConfigMap, before it first starts."""
        config = {"metricsConfig": {"port": self._port, "secure": False}, **settings}
        config_map = {"metadata": {"name": self.namespace}, "data": {"config": json.dumps(config)}}
        self.cluster.api("POST", "/api/v1/namespaces/argo/configmaps", config_map)

    def start(self) -> None:
        process = self.cluster.process(
            "workflow-controller",
            f"--kubeconfig={self.cluster.kubeconfig}",
            "--as=system:serviceaccount:argo:argo",
            "--namespace=argo",
            f"--configmap={self.namespace}",
            "--namespaced",
            f"--managed-namespace={self.namespace}",
            "--executor-image=argoexec",
            env=ENVIRONMENT,
            log=self.log,
            ready=self.metrics,
        )
        self._running.enter_context(process)

    def stop(self) -> None:
        self._running.close()

    def metrics(self) -> str | None:
        """The text of /metrics, or None while the controller is down."""
        return self.cluster.fetch(f"http://{HOST}:{self._port}/metrics")

    @contextlib.contextmanager
    def outage(self):
        self.stop()
        yield
        self.start()
