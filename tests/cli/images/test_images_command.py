"""`tronc images`, with the real skopeo and real registries on loopback."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from image_trees import deploy, tron_file, write_images, write_tree
from manifests import container, job, pod
from registry import DOCKER, OCI, serve, trust

BOTH = ["linux/amd64", "linux/arm64/v8"]
COMMIT = "0123456789abcdef0123456789abcdef01234567"
MISSING = {"missing": True}


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("registry")) as served:
        served.digest = served.push("app:both", [*BOTH, "unknown/unknown"])
        served.push("app:amd", "linux/amd64", DOCKER)
        yield served


@pytest.fixture(autouse=True)
def home(tronc, registry):
    home = Path(tronc.environment["HOME"])
    tronc.environment |= trust(home, registry.host)
    return home


def ask(tronc, *args, status=0):
    result = tronc("images", *args)
    assert result.returncode == status, result.stderr
    answer = json.loads(result.stdout)
    assert answer["version"] == 1
    return answer["images"], result.stderr


def name_images(tronc, *images):
    write_tree(tronc, {f"run{number}": {"image": image} for number, image in enumerate(images)})


def test_each_kind_of_manifest(tronc, registry):
    registry.push("app:list", ["linux/arm64", "linux/amd64", "windows/amd64"], DOCKER)
    registry.push("app:arm", "linux/arm64/v8")
    unlabelled = [registry.put_image("app", None, "linux/arm64")]
    registry.put_manifest("app", "unlabelled", {"mediaType": OCI["index"], "manifests": unlabelled})
    expected = {
        "app:both": {"platforms": BOTH},
        f"app:ignored@{registry.digest}": {"platforms": BOTH},
        "app:list": {"platforms": ["linux/amd64", "linux/arm64", "windows/amd64"]},
        "app:amd": {"platforms": ["linux/amd64"]},
        "app:arm": {"platforms": ["linux/arm64/v8"]},
        "app:unlabelled": {"platforms": ["linux/arm64"]},
        "app:none": MISSING,
        "other:1": MISSING,
    }
    expected = {f"{registry.host}/{name}": facts for name, facts in expected.items()}
    name_images(tronc, *expected)
    assert ask(tronc) == (expected, "")


def test_every_container_of_every_cluster(tronc, registry):
    def image(name):
        return f"{registry.host}/{name}:1"

    patch = {"spec": {"initContainers": [{"name": "a", "image": image("init")}], "containers": [{"name": "b", "image": image("sidecar")}]}}
    spark = {"executor": "spark", "command": "spark-submit x.py", "deploy_group": "prod"}
    own = {"spark_args": {"spark.kubernetes.executor.container.image": image("executor")}}
    write_tree(tronc, {"run": {"image": image("main"), "pod": patch}, "spark": spark, "own": spark | own, "new": {}}, docker_registry=registry.host)
    deploy(tronc, "deployed:1")
    tronc.write({"web/tron-dev.yaml": tron_file({"run": {"image": image("dev")}})})
    images, notes = ask(tronc)
    assert set(images) == {image(name) for name in ("main", "init", "sidecar", "deployed", "executor", "dev")}
    assert notes == "note: ads.job.new has no image to ask about\n"
    assert set(ask(tronc, "ads.job.spark")[0]) == {image("deployed")}


def test_manifests_take_the_place_of_the_tree(tronc, registry):
    both, amd, none = (f"{registry.host}/app:{tag}" for tag in ("both", "amd", "none"))
    name_images(tronc, f"{registry.host}/tree:1")
    with_init = job({"image": both}, initContainers=[container("init", image=amd)])
    tronc.write({"job.json": json.dumps(with_init), "pod.json": json.dumps(pod({"image": none}))})
    expected = {both: {"platforms": BOTH}, amd: {"platforms": ["linux/amd64"]}, none: MISSING}
    assert ask(tronc, "--manifest", "job.json", "--manifest", "pod.json") == (expected, "")


@pytest.mark.parametrize("args, words", [(["pod.json", "ads"], "drop the selectors"), (["absent.json"], "absent.json")])
def test_a_manifest_that_cannot_be_asked_about(tronc, registry, args, words):
    tronc.write({"pod.json": json.dumps(pod({"image": f"{registry.host}/app:both"}))})
    result = tronc("images", "--manifest", *args)
    assert result.returncode == 2 and words in result.stderr


def test_only_pinned_images_are_kept(tronc, registry):
    kept = [f"app@{registry.digest}", f"app:paasta-{COMMIT}", "app:paasta-0123abc-v2", f"unused:sha-{COMMIT}"]
    asked = {"app:both": {"platforms": BOTH}, "app:20260301": MISSING, f"{COMMIT}:1": MISSING}
    registry.push(f"late:{COMMIT}", BOTH)
    earlier = {name: ["linux/s390x"] for name in [*kept, *asked]} | {f"late:{COMMIT}": None}
    write_images(tronc, {f"{registry.host}/{name}": platforms for name, platforms in earlier.items()})
    name_images(tronc, f"{registry.host}/app:both", f"{registry.host}/{kept[1]}")
    expected = {name: {"platforms": ["linux/s390x"]} for name in kept} | asked | {f"late:{COMMIT}": {"platforms": BOTH}}
    assert ask(tronc, "--images", "images.json")[0] == {f"{registry.host}/{name}": facts for name, facts in expected.items()}


def test_filling_the_file_that_the_settings_name(tronc, registry):
    write_tree(tronc, {"run": {"image": f"{registry.host}/app:amd", "pool": "graviton"}})
    tronc.write({".tronc.ini": "[defaults]\nsystem-config = system.json\nimages = images.json\n"})
    assert len(ask(tronc)[0]) == 1
    assert tronc("images", "--images", "images.json").returncode == 2
    assert tronc.shell("tronc images > images.json").returncode == 0
    assert "error[image-platform]" in tronc("validate").stdout


def test_a_refused_login_is_not_a_missing_image(tronc, registry, home, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("private"), needs_login=True) as private:
        trust(home, registry.host, private.host)
        private.push("app:1", BOTH)
        public, secret = f"{registry.host}/app:both", f"{private.host}/app:1"
        name_images(tronc, public, secret)
        private.log_in(home, "reader:wrong")
        images, errors = ask(tronc, status=2)
        assert list(images) == [public]
        assert f"left out {secret}: " in errors and "authentication required" in errors and "skopeo login" in errors
        private.log_in(home)
        assert ask(tronc)[0][secret] == {"platforms": BOTH}


class Refusals(BaseHTTPRequestHandler):
    """Answers as other registries do. The repository's name chooses how."""

    ANSWERS = {
        "ecr": (404, "NAME_UNKNOWN", "The repository does not exist"),
        "harbor": (404, "NOT_FOUND", "artifact harbor:1 not found"),
        "denied": (403, "DENIED", "manifest unknown to you, or not found"),
        "broken": (500, "UNKNOWN", "database not found"),
        # With 429, skopeo would spend half a minute on retries before it printed the same.
        "limited": (403, "TOOMANYREQUESTS", "pull rate limit reached"),
    }

    def do_GET(self):
        status, code, message = self.ANSWERS.get(self.path.split("/")[2], (200, "", ""))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"errors": [{"code": code, "message": message}]}).encode())

    def handle(self):
        # skopeo tries TLS first.
        if self.rfile.peek(1)[:1] == b"G":
            super().handle()


def test_only_the_registrys_word_makes_an_image_missing(tronc, home):
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusals) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        trust(home, host)
        name_images(tronc, *(f"{host}/{name}:1" for name in Refusals.ANSWERS))
        images, errors = ask(tronc, status=2)
        server.shutdown()
    assert images == {f"{host}/ecr:1": MISSING, f"{host}/harbor:1": MISSING}
    assert errors.count("left out") == 3 and "rate limit" in errors


def test_a_registry_that_never_answers(tronc):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        name_images(tronc, f"127.0.0.1:{silent.getsockname()[1]}/app:1")
        images, errors = ask(tronc, "--timeout", "1", status=2)
    assert images == {} and "no answer within 1s" in errors


def test_without_skopeo(tronc, registry, home):
    name_images(tronc, f"{registry.host}/app:both")
    result = tronc("images", env={"PATH": str(home)})
    assert (result.returncode, result.stdout) == (2, "")
    assert "apt install skopeo" in result.stderr


def test_a_broken_file_may_hide_an_image(tronc, registry):
    name_images(tronc, f"{registry.host}/app:both")
    tronc.write({"web/tron-prod.yaml": "job: [\n"})
    images, errors = ask(tronc, status=1)
    assert len(images) == 1 and "error[syntax]" in errors
