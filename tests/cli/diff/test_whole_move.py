"""A fleet goes to arm64: `images`, the dry run, `git apply`, and a clean `validate`."""

import json
from pathlib import Path

import yaml

from registry import serve, trust

SYSTEM = {
    "enable_tron_tsc": False,
    "node_pools": {
        "batch": {"arch": "amd64", "instance_types": ["m6i.4xlarge"]},
        "graviton": {"arch": "arm64", "instance_types": ["m7g.2xlarge"]},
    }
}
SERVICES = 20
JOBS = 10


def obstacle(service, job):
    """What keeps a job in its pool, if anything. Every other service can move whole."""
    return {3: "image", 7: "mem"}.get(job) if service % 2 else None


def tron_file(service, host):
    lines = ["_batch: &batch", "  pool: batch  # shared", "  cpus: 2"]
    for job in range(JOBS):
        stays = obstacle(service, job)
        lines += [f"job{job}:", "  schedule: daily 04:00", "  max_runtime: 1h", f"  image: {host}/app:{'amd' if stays == 'image' else 'both'}"]
        lines += ["  monitoring: {team: data}", "  actions:", "    run:", "      <<: *batch", "      command: work"]
        lines += ["      mem: 40000"] * (stays == "mem")
    return ("\r\n" if service % 3 else "\n").join([*lines, ""])


def test_a_fleet_of_200_jobs_moves(tronc, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("registry")) as registry:
        registry.push("app:both", ["linux/amd64", "linux/arm64/v8"])
        registry.push("app:amd", "linux/amd64")
        tronc.environment |= trust(Path(tronc.environment["HOME"]), registry.host)
        tronc.write({f"s{n}/tron-prod.yaml": tron_file(n, registry.host) for n in range(SERVICES)})
        tronc.write({"system.json": json.dumps(SYSTEM), ".tronc.ini": "[defaults]\nsystem-config = system.json\n"})
        asked = tronc.shell("git init -q && git add . && tronc images > images.json")
        assert asked.returncode == 0, asked.stderr

    move = "tronc diff --images images.json --move-pool batch=graviton"
    stays = {f"s{n}.job{job}.run": bool(obstacle(n, job)) for n in range(SERVICES) for job in range(JOBS)}
    dry_run = json.loads(tronc.shell(f"{move} --format json").stdout)["actions"]
    assert {one["id"]: one["readiness"] for one in dry_run} == {id: "blocked" if stays[id] else "ready" for id in stays}

    patched = tronc.shell(f"{move} --format patch > move.patch; git apply move.patch")
    assert patched.returncode == 0, patched.stderr
    assert patched.stderr.startswith("The patch moves 180 actions in 20 files.\nNot ready, so not moved: 20 actions\n")
    # One line for each anchor whose users all move, and one for each ready action elsewhere.
    assert "90 insertions(+), 10 deletions(-)" in tronc.shell("git diff --shortstat").stdout

    pools = {
        f"s{n}.{name}.run": job["actions"]["run"]["pool"]
        for n in range(SERVICES)
        for name, job in yaml.safe_load((tronc.directory / f"s{n}/tron-prod.yaml").read_text()).items()
        if name != "_batch"
    }
    assert pools == {id: "batch" if stays[id] else "graviton" for id in stays}
    validated = tronc("validate", "--images", "images.json", "--strict", "--format", "json")
    report = json.loads(validated.stdout)
    assert (validated.returncode, report["diagnostics"], report["summary"]["possible"]) == (0, [], 200)
    assert tronc.shell(f"{move} --format patch").stdout == ""
