"""A real spark-submit, run as the driver's Pod would run it, asks for the Pod that tronc foresaw."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from control_plane import HOST, NAMESPACE, program

ACTION = "recommender.embed_catalog.run"
PROGRAM = "from pyspark import SparkContext\nSparkContext().parallelize([1], 1).count()\n"


def write_kubeconfig(cluster, account, path):
    """Stands in for the token that a kubelet mounts, so the driver has only its own rights."""
    config = json.loads(cluster.kubeconfig.read_text())
    config["users"][0]["user"]["token"] = cluster.kubectl("create", "token", account).strip()
    path.write_text(json.dumps(config))
    return urlsplit(config["clusters"][0]["cluster"]["server"])


def container_environment(pod):
    fields = {f"metadata.{key}": pod["metadata"][key] for key in ("name", "namespace")}
    fields["status.podIP"] = HOST
    return {
        each["name"]: fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
        if "valueFrom" in each
        else each.get("value", "")
        for each in pod["spec"]["containers"][0]["env"]
    }


@contextlib.contextmanager
def running_driver(cluster, pod, directory):
    kubeconfig, log = directory / "kubeconfig", directory / "driver.log"
    server = write_kubeconfig(cluster, pod["spec"]["serviceAccountName"], kubeconfig)
    tools = [str(Path(program(name)).parent) for name in ("spark-submit", "java")]
    environment = container_environment(pod) | {
        "PATH": os.pathsep.join([*tools, os.defpath]),
        "HOME": str(directory),
        "KUBECONFIG": str(kubeconfig),
        "KUBERNETES_SERVICE_HOST": server.hostname,
        "KUBERNETES_SERVICE_PORT": str(server.port),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_DIRS": str(directory),
        "JAVA_TOOL_OPTIONS": f"-XX:TieredStopAtLevel=1 -Djava.io.tmpdir={directory}",
    }
    container = pod["spec"]["containers"][0]
    # A container has a /tmp of its own.
    arguments = [each.replace("/tmp/", f"{directory}/") for each in container["args"]]
    with log.open("wb") as output:
        process = subprocess.Popen(
            container["command"] + arguments,
            env=environment,
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def check():
        assert process.poll() is None, f"the driver exited:\n{log.read_text()[-3000:]}"

    try:
        yield check
    finally:
        kill_session(process.pid)
        process.wait()


def kill_session(leader):
    """`timeout` starts a process group of its own, so the leader's group is not enough."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(entry.name)) == leader:
                os.kill(int(entry.name), signal.SIGKILL)


def test_an_executor_is_as_explained_and_binds_to_a_tainted_node(tronc, cluster, repository):
    for name in ("soa", "system"):
        shutil.copytree(repository / "examples" / name, tronc.directory / name)
    tronc.write({"nodes.json": cluster.kubectl("get", "nodes", "-o", "json"), "embed.py": PROGRAM})
    made = tronc.shell(f"tronc compile -d soa {ACTION} --service-accounts | kubectl create -f -")
    assert made.returncode == 0, made.stderr
    (driver,) = cluster.scheduled_pods(1)

    selector = ("-l", "spark-role=executor")
    with running_driver(cluster, driver, tronc.directory) as check:
        cluster.wait_for(lambda: check() or cluster.items("pods", *selector), "an executor", 120)
    (executor,) = cluster.scheduled_pods(1, *selector)

    answer = tronc("explain", "-d", "soa", "--state", "nodes.json", "--format", "json", ACTION)
    foreseen = json.loads(answer.stdout)["actions"][0]["executors"]
    spec = executor["spec"]
    resources = spec["containers"][0]["resources"]
    assert foreseen["verdict"] == "possible"
    assert executor["metadata"]["namespace"] == foreseen["namespace"] == NAMESPACE
    assert spec["serviceAccountName"] == foreseen["service_account"]
    assert spec["nodeSelector"] == foreseen["node_selector"]
    assert spec["runtimeClassName"] == foreseen["runtime_class"] == "nvidia"
    # The API server writes 11264Mi as 11Gi.
    for kind in ("requests", "limits"):
        assert foreseen[kind]["memory"] == "11264Mi"
        assert resources[kind] == foreseen[kind] | {"memory": "11Gi"}
    assert executor["metadata"]["ownerReferences"][0]["uid"] == driver["metadata"]["uid"]

    assert spec.get("nodeName") in foreseen["nodes"], cluster.scheduling(executor)
    node = json.loads(cluster.kubectl("get", "node", spec["nodeName"], "-o", "json"))
    assert node["metadata"]["labels"]["yelp.com/pool"] == "gpu"
    assert [taint["key"] for taint in node["spec"]["taints"]] == ["nvidia.com/gpu"]
