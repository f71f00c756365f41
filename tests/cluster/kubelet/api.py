"""The Kubernetes API, through the socket of a `kubectl proxy`."""

import http.client
import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TIMEOUT_SECONDS = 60


class Refused(Exception):
    """The API server answered with an error."""


class Api:
    def __init__(self, socket_path: Path) -> None:
        self.socket_path = socket_path

    def __call__(self, method: str, path: str, body: Json | None = None) -> Json:
        with self._request(method, path, body, TIMEOUT_SECONDS) as reply:
            return dict(json.load(reply))

    def watch(self, path: str, selector: str) -> Iterator[tuple[str, Json]]:
        """Yields each object that exists, and then each change, with the type of the event."""
        version = ""
        while True:
            query = f"watch=true&fieldSelector={selector}&resourceVersion={version}"
            with self._request("GET", f"{path}?{query}", None, None) as reply:
                for event in map(json.loads, reply):
                    if event["type"] == "ERROR":
                        raise Refused(event["object"]["message"])
                    version = event["object"]["metadata"]["resourceVersion"]
                    yield event["type"], event["object"]

    @contextmanager
    def _request(
        self, method: str, path: str, body: Json | None, timeout: float | None
    ) -> Iterator[http.client.HTTPResponse]:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        text = None if body is None else json.dumps(body)
        connection = http.client.HTTPConnection("localhost")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.settimeout(timeout)
            connection.sock.connect(str(self.socket_path))
            connection.request(method, path, text, {"Content-Type": kind})
            with connection.getresponse() as reply:
                if reply.status >= 300:
                    raise Refused(f"{method} {path}: {reply.read().decode()}")
                yield reply
