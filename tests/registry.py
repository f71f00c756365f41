"""A real image registry on loopback, and the settings that let skopeo reach it."""

import base64
import hashlib
import json
import re
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

OCI = {
    "index": "application/vnd.oci.image.index.v1+json",
    "manifest": "application/vnd.oci.image.manifest.v1+json",
    "config": "application/vnd.oci.image.config.v1+json",
}
DOCKER = {
    "index": "application/vnd.docker.distribution.manifest.list.v2+json",
    "manifest": "application/vnd.docker.distribution.manifest.v2+json",
    "config": "application/vnd.docker.container.image.v1+json",
}
LOGIN = "reader:correct-horse"


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def platform_of(text: str) -> dict[str, str]:
    return dict(zip(("os", "architecture", "variant"), text.split("/"), strict=False))


class Registry:
    def __init__(self, host: str) -> None:
        self.host = host
        self.credentials = base64.b64encode(LOGIN.encode()).decode()

    def send(self, method, url, data=b"", kind="application/octet-stream"):
        headers = {"Content-Type": kind, "Authorization": f"Basic {self.credentials}"}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(url, data, headers, method=method), timeout=30) as reply:
            return reply.headers

    def put_manifest(self, repository, tag, manifest):
        data = json.dumps({"schemaVersion": 2} | manifest).encode()
        self.send("PUT", f"http://{self.host}/v2/{repository}/manifests/{tag or digest_of(data)}", data, manifest["mediaType"])
        return {"mediaType": manifest["mediaType"], "digest": digest_of(data), "size": len(data)}

    def put_image(self, repository, tag, platform, types=OCI):
        config = json.dumps(platform_of(platform) | {"rootfs": {"type": "layers", "diff_ids": []}}).encode()
        upload = self.send("POST", f"http://{self.host}/v2/{repository}/blobs/uploads/")["Location"]
        self.send("PUT", f"{upload}&digest={digest_of(config)}", config)
        described = {"mediaType": types["config"], "digest": digest_of(config), "size": len(config)}
        return self.put_manifest(repository, tag, {"mediaType": types["manifest"], "config": described, "layers": []})

    def push(self, name: str, platforms: str | list[str], types=OCI) -> str:
        """One platform makes a single manifest, and a list an index. Returns the digest."""
        repository, tag = name.split(":")
        if isinstance(platforms, str):
            return self.put_image(repository, tag, platforms, types)["digest"]
        manifests = [self.put_image(repository, None, one, types) | {"platform": platform_of(one)} for one in platforms]
        return self.put_manifest(repository, tag, {"mediaType": types["index"], "manifests": manifests})["digest"]

    def log_in(self, home: Path, login: str = LOGIN) -> None:
        auths = {self.host: {"auth": base64.b64encode(login.encode()).decode()}}
        (home / "auth.json").write_text(json.dumps({"auths": auths}))


def trust(home: Path, *hosts: str) -> dict[str, str]:
    """Lets skopeo speak plain HTTP to the hosts. Returns the variables to run it with."""
    settings = home / ".config/containers/registries.conf"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("".join(f'[[registry]]\nlocation = "{host}"\ninsecure = true\n' for host in hosts))
    return {"HOME": str(home), "REGISTRY_AUTH_FILE": str(home / "auth.json"), "XDG_RUNTIME_DIR": str(home)}


@contextmanager
def serve(directory: Path, needs_login: bool = False):
    config = {"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": "127.0.0.1:0", "secret": "x"}}
    if needs_login:
        subprocess.run(["htpasswd", "-Bbc", directory / "htpasswd", *LOGIN.split(":")], check=True, capture_output=True)
        config["auth"] = {"htpasswd": {"realm": "tests", "path": str(directory / "htpasswd")}}
    (directory / "config.yml").write_text(json.dumps(config))
    log = directory / "log"
    with log.open("w") as output:
        server = subprocess.Popen(["docker-registry", "serve", directory / "config.yml"], stdout=output, stderr=output, env={"PATH": "/usr/bin"})
    try:
        deadline = time.monotonic() + 60
        while not (found := re.search(r"listening on (127\.0\.0\.1:\d+)", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        yield Registry(found[1])
    finally:
        server.kill()
        server.wait()
