"""A file that cannot be read is named by every command that reads the tree, and none of them passes."""

import json
import random
import shutil

import pytest

from fleet import action, job
from registry import serve, trust

DEPLOYMENT = {"docker_image": "services-a:paasta-" + "a" * 40, "git_sha": "a" * 40}
SYSTEM = {"enable_tron_tsc": False, "volumes": [],
          "node_pools": {"default": {"instance_types": ["m6i.xlarge"]}, "other": {"instance_types": ["m6i.xlarge"]}}}
SERVICE = {
    "tron-prod.yaml": {"j": job("0 4 * * *", {"run": action()}, deploy_group="prod")},
    "service.yaml": {"description": "Writes reports", "external_link": "https://wiki.example.com/a"},
    "monitoring.yaml": {"team": "ads"},
    "deploy.yaml": {"pipeline": [{"step": "prod"}]},
    "deployments.json": {"v2": {"deployments": {"prod": DEPLOYMENT}}},
}
FILES = {f"{service}/{name}": content for service in "abc" for name, content in SERVICE.items()}
FILES |= {"tron/prod/MASTER.yaml": {"nodes": [{"name": "paasta", "hostname": "localhost"}]}}

# Each reads the tree `soa`. The tree `good` is the same, but whole.
COMMANDS = [
    "validate -d soa",
    "compile -d soa",
    "compile -d soa --keep-going",
    "compile -d soa --emit tronfig",
    "compile -d soa --all-clusters --emit cronjob --out-dir out/{cluster}",
    "explain -d soa *",
    "deps -d soa *",
    "schedule -d soa",
    "pools list -d soa",
    "images -d soa",
    "diff -d good --to-soa-dir soa --to-system-config soa/system.json --fail-on regression",
    "diff -d good --to-soa-dir soa --to-system-config soa/system.json --fail-on regression --all-clusters",
    "diff -d soa --to-set namespace=x --fail-on regression",
    "diff -d soa --move-pool default=other --fail-on regression",
]

# The commands that have no use for a file, and do not open it.
NOT_READ = {"deploy.yaml": ("compile", "explain", "pools", "images"), "deployments.json": ("pools",)}


def insert(path, rng, junk):
    text = path.read_bytes()
    at = rng.choice([i for i, byte in enumerate(text) if byte == ord(":") and text[i - 1] == ord('"')]) + 1
    path.write_bytes(text[:at] + junk + text[at:])


def link(path, target):
    path.unlink()
    path.symlink_to(target)


DAMAGE = {
    "cut short": lambda path, rng: path.write_bytes(path.read_bytes()[: -rng.randint(1, 9)]),
    "bad syntax": lambda path, rng: insert(path, rng, b" ]"),
    "bad encoding": lambda path, rng: insert(path, rng, rng.choice([b"\xff", b"\xc3(", b"\xed\xa0\x80"])),
    "nested too deeply": lambda path, rng: path.write_text('{"a": ' * 5000 + "1" + "}" * 5000),
    "a dangling link": lambda path, rng: link(path, "gone"),
    "a link to itself": lambda path, rng: link(path, path.name),
}


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("registry")) as server:
        server.push(DEPLOYMENT["docker_image"], "linux/amd64")
        yield server


@pytest.fixture(autouse=True)
def trees(tronc, registry):
    tronc.environment |= trust(tronc.directory / "home", registry.host)
    tronc.write({"soa/system.json": json.dumps(SYSTEM | {"docker_registry": registry.host})})
    tronc.write({f"soa/{name}": json.dumps(content) for name, content in FILES.items()})
    tronc.write({"soa/.tronc.ini": "[defaults]\nsystem-config = system.json\n"})
    shutil.copytree(tronc.directory / "soa", tronc.directory / "good")


def test_every_command_passes_on_the_whole_tree(tronc):
    for command in COMMANDS:
        result = tronc(*command.split())
        assert result.returncode == 0, (command, result.stdout, result.stderr)


def cases():
    """A tron file meets every kind of damage, and each other kind of file meets two."""
    rng = random.Random(1)
    for name in [*(f"{rng.choice('abc')}/{name}" for name in SERVICE), "tron/prod/MASTER.yaml", "system.json"]:
        for damage in DAMAGE if "tron-" in name else [rng.choice(list(DAMAGE)[:4]), rng.choice(list(DAMAGE)[4:])]:
            yield name, damage


@pytest.mark.parametrize("name, damage", list(cases()))
def test_every_command_names_the_file_and_fails(tronc, name, damage):
    DAMAGE[damage](tronc.directory / "soa" / name, random.Random(name + damage))
    wrong = []
    for command in COMMANDS:
        if command.startswith(NOT_READ.get(name.split("/")[-1], ())):
            continue
        result = tronc(*command.split())
        named = name in result.stdout + result.stderr
        if result.returncode not in (1, 2) or not named:
            wrong.append(f"{command}: status {result.returncode}, {'named' if named else 'not named'}")
    assert not wrong, "\n".join(wrong)
