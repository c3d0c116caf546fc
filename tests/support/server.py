"""A server of our own on loopback, and a session that speaks to it as a browser does."""

import json
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import requests

from calvaria.server.health import answers


class Server:
    """The process of a ``command`` that takes ``--port``."""

    def __init__(self, command: tuple[object, ...], home: Path, **options: Any) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.address, self.home = f"http://127.0.0.1:{self.port}", home
        self._command = [*map(str, command), "--port", str(self.port)]
        self._options = options

    def start(self) -> None:
        environment = os.environ | {"CALVARIA_HOME": str(self.home)}
        self.process = psutil.Popen(
            self._command, env=environment, start_new_session=True, **self._options
        )
        deadline = time.monotonic() + 90
        while not answers(self.port):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("the server did not start")
            time.sleep(0.05)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(30)


@contextmanager
def serving(*command: object, **options: Any) -> Iterator[Server]:
    """With a home of its own. The options are those of `subprocess.Popen`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = Server(command, Path(folder), **options)
        try:
            server.start()
            yield server
        finally:
            server.stop()


class Session:
    def __init__(self, address: str) -> None:
        self.address, self.http = address, requests.Session()
        self.http.trust_env = False
        self.http.get(address).raise_for_status()
        self._callbacks = self.http.get(f"{address}/_dash-dependencies").json()

    def upload(self, name: str, content: bytes) -> str:
        started = self.http.post(f"{self.address}/uploads", json=[len(content)])
        started.raise_for_status()
        address = f"{self.address}/uploads/{started.json()['name']}/0"
        self.http.put(address, content, headers={"X-File-Name": name}).raise_for_status()
        return started.json()["name"]

    def call(self, output: str, values: dict[str, Any]) -> requests.Response:
        """The server's callback that has this ``output``, an id and a property. ``values`` are by id."""

        def entries(spec: dict[str, Any]) -> list[str]:
            return spec["output"].strip(".").split("...")

        def entry(name: str, prop: str, **value: Any) -> Any:
            return {"id": json.loads(name) if name[0] == "{" else name, "property": prop, **value}

        spec = next(c for c in self._callbacks if output in entries(c))
        body = {
            "output": spec["output"],
            "outputs": [entry(*one.rsplit(".", 1)) for one in entries(spec)],
            "changedPropIds": [],
        }
        for role in ("inputs", "state"):
            body[role] = [
                entry(one["id"], one["property"], value=values.get(one["id"])) for one in spec[role]
            ]
        response = self.http.post(f"{self.address}/_dash-update-component", json=body)
        response.raise_for_status()
        if b'"toast"' in response.content:
            raise RuntimeError(f"the page would show an error: {response.text[:500]}")
        return response
