"""Timing, a server of our own on loopback, and requests to its callbacks."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

from calvaria.server.health import answers

CALVARIA = Path(sys.executable).with_name("calvaria")
DATA = Path(os.environ.get("CALVARIA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
"""The real test data, which is no part of the project and may be absent."""


def seconds(
    work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def process(*command: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    # A process inherits its parent's peak memory, so a small one stands between.
    probe = (
        "import resource, subprocess as s, sys, time; t = time.perf_counter(); "
        "s.run(sys.argv[1:], stdout=s.DEVNULL, stderr=s.DEVNULL, check=True); "
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    elapsed, peak = subprocess.check_output(
        [sys.executable, "-c", probe, *map(str, command)]
    ).split()
    return float(elapsed), int(peak) / 1024


def report(
    what: str, ours: float, peer: str = "", theirs: float = 0, *, megabytes: float = 0
) -> None:
    line = f"{what:<62}{ours:9.3f} s"
    line += f"  {megabytes:.0f} MB" if megabytes else ""
    print(
        line + (f"  {theirs / ours:.3g} × as fast as {peer} ({theirs:.3f} s)" if peer else ""),
        flush=True,
    )


@contextmanager
def serving(*command: object, cwd: Path | None = None, **environment: str) -> Iterator[str]:
    """Start a server on a free loopback port, and give its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"CALVARIA_HOME": folder} | environment
        server = subprocess.Popen([*map(str, command), "--port", str(port)], env=env, cwd=cwd)
        try:
            deadline = time.monotonic() + 90
            while not answers(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("the server did not start")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait(30)


class Client:
    """One browser session, which calls callbacks as Dash's renderer does."""

    def __init__(self, address: str) -> None:
        self.address, self.http = address, requests.Session()
        self.http.get(address).raise_for_status()
        self._callbacks = self.http.get(f"{address}/_dash-dependencies").json()

    def call(self, output: str, values: dict[str, Any]) -> dict[str, Any]:
        """The server callback whose outputs contain ``output``. ``values`` are by component id."""
        spec = next(
            c for c in self._callbacks if output in c["output"] and not c["clientside_function"]
        )

        def entry(name: str, prop: str, **value: Any) -> Any:
            if '["ALL"]' in name:
                return []
            return {"id": json.loads(name) if name[0] == "{" else name, "property": prop, **value}

        outputs = [entry(*one.rsplit(".", 1)) for one in spec["output"].strip(".").split("...")]
        body = {
            "output": spec["output"],
            "outputs": outputs if spec["output"][0] == "." else outputs[0],
        }
        for role in ("inputs", "state"):
            body[role] = [
                entry(d["id"], d["property"], value=values.get(d["id"])) for d in spec[role]
            ]
        response = self.http.post(
            f"{self.address}/_dash-update-component", json=body | {"changedPropIds": []}
        )
        response.raise_for_status()
        return response.json()["response"]
