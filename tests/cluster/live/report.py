"""What a namespace holds, for the message of a scenario that fails."""

from pathlib import Path

LOG_LINES = 4
LINE_WIDTH = 300


def tail(path: Path, keep=lambda line: True) -> list[str]:
    lines = list(filter(keep, path.read_text(errors="replace").splitlines()))[-LOG_LINES:]
    return [f"{path}:", *(f"    {line}" for line in lines)] if lines else []


def notable(line: str) -> bool:
    """Argo's programs log every request, and each controller tries the same profiling port."""
    return "level=info" not in line.lower() and "listen tcp :6060" not in line


def state(status: dict) -> str:
    conditions = [
        f"{each['type']}={each['status']} {each.get('message', '')}"
        for each in status.get("conditions") or []
        if each.get("message")
    ]
    words = [status.get("phase", ""), status.get("message", ""), *conditions]
    return " ".join(filter(None, words))


def describe(scenario) -> str:
    lines = [f"Namespace {scenario.namespace}, with its files in {scenario.folders.root}"]
    for kind in ("cronworkflows", "workflows", "cronjobs", "jobs", "pods"):
        for item in scenario.items(kind):
            status = item.get("status", {})
            lines.append(f"{kind}/{item['metadata']['name']}: {state(status)}")
            for node in status.get("nodes", {}).values():
                lines.append(f"    {node.get('displayName')}: {state(node)}")
            for container in status.get("containerStatuses", []):
                ((name, detail),) = container["state"].items()
                why = (str(detail[key]) for key in ("exitCode", "message") if key in detail)
                lines.append(f"    {container['name']}: {name} {' '.join(why)}")
    warnings = [event for event in scenario.items("events") if event["type"] == "Warning"]
    lines += [f"{event['reason']}: {event.get('message', '')}" for event in warnings[-LOG_LINES:]]
    for path in sorted(scenario.out.iterdir()):
        lines += tail(path) if path.is_file() else []
    for path in [*sorted(scenario.folders.logs.glob("*/*.log")), scenario.argo.log]:
        lines += tail(path, notable)
    lines += tail(scenario.cluster.kubelet_log)
    return "\n".join(line[:LINE_WIDTH] for line in lines)
