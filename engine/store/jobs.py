"""Long work in a process of its own, with its record in a folder.

A job outlives the server worker that started it. Its folder holds ``order.json``, ``process.json``,
``status.json`` and whatever the work writes. `job_process` is the process's side.
"""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import psutil

from ..errors import InputError
from ..io.files import atomic_write

MAX_JOBS = 12
"""Those that wait included."""
WARM_UP_AFTER = 8
"""Seconds."""

_STOPPED = (
    "The job stopped before it finished. It may have run out of memory or disk space, "
    "or the server was restarted. Nothing was saved: please run it again."
)


@dataclass(frozen=True)
class Status:
    state: Literal["running", "done", "failed", "cancelled"]
    share: float = 0.0
    message: str = ""

    def write(self, folder: Path) -> None:
        _write(folder / "status.json", asdict(self))


class Launcher:
    """Starts jobs. After `keep_ready`, a process has loaded the libraries before its job comes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._warm_up: list[str] = []
        self._ready: subprocess.Popen[bytes] | None = None

    def keep_ready(self, warm_up: Callable[[], None]) -> None:
        """Call it after any fork. The waiting process ends when this one does."""
        self._warm_up = [_name(warm_up)]
        self._replace_ready_later()

    def start(self, folder: Path, work: Callable[..., None], **arguments: Any) -> None:
        """Run ``work(folder, progress, **arguments)``. The arguments are JSON.

        ``folder`` lies two levels below the folder that all jobs share.
        """
        if len(running(folder.parents[1])) >= MAX_JOBS:
            raise InputError("The server is busy with other jobs. Please try again in a minute.")
        _write(folder / "order.json", {"work": _name(work), "arguments": arguments})
        Status("running", 0, "Starting").write(folder)
        with self._lock:
            process = self._ready if self._ready and self._ready.poll() is None else self._spawn()
            self._ready = None
        self._replace_ready_later()
        assert process.stdin
        with process.stdin:
            created = psutil.Process(process.pid).create_time()
            _write(folder / "process.json", [process.pid, created])
            process.stdin.write(json.dumps(str(folder)).encode())

    def _replace_ready_later(self) -> None:
        """Not at once, as warming up would slow the job or the page that has just started."""

        def replace() -> None:
            time.sleep(WARM_UP_AFTER)
            with self._lock:
                self._ready = self._ready or self._spawn(*self._warm_up)

        if self._warm_up:
            threading.Thread(target=replace, daemon=True).start()

    def _spawn(self, *warm_up: str) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.job_process", *warm_up],
            stdin=subprocess.PIPE,
            # Ctrl+C spares a group of its own. A session of its own would undo its low priority.
            process_group=0,
        )
        threading.Thread(target=process.wait, daemon=True).start()
        return process


def status(folder: Path) -> Status:
    alive = process_of(folder) is not None
    try:
        found = Status(**json.loads((folder / "status.json").read_text()))
    except OSError:
        return Status("failed", 0, _STOPPED)
    return (
        Status("failed", found.share, _STOPPED) if found.state == "running" and not alive else found
    )


def cancel(folder: Path) -> None:
    if process := process_of(folder):
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                member.kill()
            process.wait(0.5)
        Status("cancelled", 0, "Cancelled.").write(folder)


def running(shared: Path) -> list[Path]:
    """The folders of the jobs whose process lives, within the folder that all share."""
    return [file.parent for file in shared.glob("*/*/process.json") if process_of(file.parent)]


def process_of(folder: Path) -> psutil.Process | None:
    with suppress(OSError, psutil.Error):
        pid, created = json.loads((folder / "process.json").read_text())
        process = psutil.Process(pid)
        if abs(process.create_time() - created) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _name(function: Callable[..., None]) -> str:
    return f"{function.__module__}:{function.__name__}"


def _write(path: Path, content: Any) -> None:
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(content))
