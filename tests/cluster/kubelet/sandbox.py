"""The command line that gives a container its own mounts, process ids and session."""

from pathlib import Path

from kubelet.api import Json
from kubelet.host import Folders, Host
from kubelet.inputs import expand

PATH = "/stand-ins:/argo:/usr/bin:/bin"


def image(host: Host, folders: Folders) -> list[str]:
    """What every container has."""
    words = [host.bwrap, "--unshare-pid", "--new-session", "--die-with-parent"]
    words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    words += ["--ro-bind", "/usr", "/usr", "--ro-bind", "/etc", "/etc", "--chdir", "/"]
    for name in ("bin", "sbin", "lib", "lib64"):
        words += ["--symlink", f"usr/{name}", f"/{name}"]
    words += ["--ro-bind", host.argoexec, "/argo/argoexec"]
    words += ["--ro-bind", str(folders.programs), "/stand-ins"]
    return [*words, "--bind", str(folders.out), "/out"]


def mounts(container: Json, volumes: dict[str, Path], env: dict[str, str]) -> list[str]:
    words = []
    for mount in sorted(container.get("volumeMounts", []), key=lambda m: len(m["mountPath"])):
        part = mount.get("subPath") or expand(mount.get("subPathExpr", ""), env)
        source = volumes[mount["name"]] / part
        if not source.exists():
            source.mkdir(parents=True)
        words += ["--ro-bind" if mount.get("readOnly") else "--bind", str(source)]
        words += [mount["mountPath"]]
    return words


def command(container: Json, env: dict[str, str], first_process: bool) -> list[str]:
    """Process 1 gets only the signals that it handles, so it matters whether the command is."""
    words = [expand(word, env) for word in container.get("command", []) + container.get("args", [])]
    # Otherwise bwrap's own process 1 would lead the command's session and process group.
    return ["--as-pid-1", "--", *words] if first_process else ["--", "/usr/bin/setsid", *words]
