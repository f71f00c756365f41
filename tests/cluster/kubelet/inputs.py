"""A pod's variables and volumes, from its spec and from the API server."""

import base64
import os
import re
from pathlib import Path

from kubelet.api import Api, Json, Refused


def expand(text: str, env: dict[str, str]) -> str:
    """Kubernetes' own $(NAME) and $$."""
    return re.sub(r"\$\$|\$\(([^)]+)\)", lambda m: env.get(m[1], m[0]) if m[1] else "$", text)


class Missing(Exception):
    """A Secret or a ConfigMap, or a key of one, is not there yet."""


class Inputs:
    def __init__(self, api: Api, pod: Json) -> None:
        self.api, self.pod = api, pod
        self.namespace = f"/api/v1/namespaces/{pod['metadata']['namespace']}"

    def environment(self, container: Json) -> dict[str, str]:
        env: dict[str, str] = {}
        for source in container.get("envFrom", []):
            for key, kind in (("configMapRef", "configmaps"), ("secretRef", "secrets")):
                if key in source:
                    data = self._data(kind, source[key])
                    env |= {source.get("prefix", "") + name: data[name] for name in data}
        for variable in container.get("env", []):
            if "valueFrom" not in variable:
                env[variable["name"]] = expand(variable.get("value", ""), env)
            elif (value := self._value(variable["valueFrom"])) is not None:
                env[variable["name"]] = value
        return env

    def volumes(self, own: Path, host_paths: Path) -> dict[str, Path]:
        """Fills a folder for each volume."""
        folders = {}
        for volume in self.pod["spec"].get("volumes", []):
            folder = own / volume["name"]
            if "hostPath" in volume:
                folder = host_paths / os.path.normpath(volume["hostPath"]["path"]).lstrip("/")
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
            for source in volume.get("projected", {}).get("sources", [volume]):
                for name, text in self._files(source).items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text)
            folders[volume["name"]] = folder
        return folders

    def _value(self, source: Json) -> str | None:
        ((kind, ref),) = source.items()
        if kind == "fieldRef":
            return self._field(ref["fieldPath"])
        if kind == "resourceFieldRef":
            return "1"
        data = self._data("secrets" if kind == "secretKeyRef" else "configmaps", ref)
        return self._key(data, ref["key"], ref)

    def _files(self, source: Json) -> dict[str, str]:
        if token := source.get("serviceAccountToken"):
            account = f"{self.namespace}/serviceaccounts/{self.pod['spec']['serviceAccountName']}"
            reply = self.api("POST", f"{account}/token", {"spec": {}})
            return {token["path"]: reply["status"]["token"]}
        if fields := source.get("downwardAPI"):
            return {i["path"]: self._field(i["fieldRef"]["fieldPath"]) for i in fields["items"]}
        for key, kind in (("configMap", "configmaps"), ("secret", "secrets")):
            if ref := source.get(key):
                data = self._data(kind, ref)
                files = {i["path"]: self._key(data, i["key"], ref) for i in ref.get("items", [])}
                return {path: text for path, text in (files or data).items() if text is not None}
        return {}

    def _field(self, path: str) -> str:
        if keyed := re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", path):
            return str(self.pod["metadata"].get(keyed[1], {}).get(keyed[2], ""))
        part, key = path.split(".")
        return "127.0.0.1" if part == "status" else str(self.pod[part][key])

    def _data(self, kind: str, ref: Json) -> dict[str, str]:
        name = ref.get("name") or ref["secretName"]
        try:
            data = self.api("GET", f"{self.namespace}/{kind}/{name}").get("data", {})
        except Refused as error:
            if ref.get("optional"):
                return {}
            raise Missing(f"{kind}/{name} is missing") from error
        if kind == "secrets":
            return {key: base64.b64decode(value).decode() for key, value in data.items()}
        return dict(data)

    @staticmethod
    def _key(data: dict[str, str], key: str, ref: Json) -> str | None:
        if key not in data and not ref.get("optional"):
            raise Missing(f"the key {key} is missing")
        return data.get(key)
