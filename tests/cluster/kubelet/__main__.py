"""Usage: python3 -m kubelet CLUSTER_DIR VOLUMES_DIR API_SOCKET API_PORT BWRAP ARGOEXEC"""

import sys
from pathlib import Path

from kubelet.api import Api
from kubelet.host import Host
from kubelet.pod import Pod


def main() -> None:
    cluster, volumes, api_socket, api_port, bwrap, argoexec = sys.argv[1:]
    api = Api(Path(api_socket))
    host = Host(Path(cluster), Path(volumes), int(api_port), bwrap, argoexec)
    pods: dict[str, Pod] = {}
    for event, pod in api.watch("/api/v1/pods", "spec.nodeName!%3D"):
        uid = pod["metadata"]["uid"]
        if uid not in pods:
            pods[uid] = Pod(api, host, pod)
            pods[uid].start()
        pods[uid].update(pod, gone=event == "DELETED")


main()
