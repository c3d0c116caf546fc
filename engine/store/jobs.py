"""Long work in a process of its own, with its record in a folder.

A job outlives the server worker that started it. Its folder holds ``order.json``, ``process.json``,
``status.json`` and whatever the work writes. Run as a module, this file is the job's process.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import filelock
import psutil

from ..errors import InputError, log_fault
from ..io.files import atomic_write

RUNNING_AT_ONCE = 2
MAX_JOBS = 12
"""Those that wait included."""

_STOPPED = (
    "The job stopped before it finished. It may have run out of memory or disk space, "
    "or the server was restarted. Nothing was saved: please run it again."
)


@dataclass(frozen=True)
class Status:
    state: Literal["running", "done", "failed", "cancelled"]
    share: float = 0.0
    message: str = ""


def start(folder: Path, work: Callable[..., None], **arguments: Any) -> None:
    """Run ``work(folder, progress, **arguments)``. The arguments are JSON.

    ``folder`` lies two levels below the folder that all jobs share.
    """
    if (
        sum(
            _process(file.parent) is not None for file in folder.parents[1].glob("*/*/process.json")
        )
        >= MAX_JOBS
    ):
        raise InputError("The server is busy with other jobs. Please try again in a minute.")
    _write(
        folder / "order.json",
        {"module": work.__module__, "name": work.__name__, "arguments": arguments},
    )
    _write(folder / "status.json", asdict(Status("running", 0, "Starting")))
    process = subprocess.Popen(
        [sys.executable, "-m", __spec__.name, str(folder)],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )
    _write(folder / "process.json", [process.pid, psutil.Process(process.pid).create_time()])
    threading.Thread(target=process.wait, daemon=True).start()


def status(folder: Path) -> Status:
    alive = _process(folder) is not None
    try:
        found = Status(**json.loads((folder / "status.json").read_text()))
    except OSError:
        return Status("failed", 0, _STOPPED)
    return (
        Status("failed", found.share, _STOPPED) if found.state == "running" and not alive else found
    )


def cancel(folder: Path) -> None:
    if process := _process(folder):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            for member in family:
                member.kill()
            psutil.wait_procs(family[:1], timeout=0.5)
        _write(folder / "status.json", asdict(Status("cancelled", 0, "Cancelled.")))


def _process(folder: Path) -> psutil.Process | None:
    with suppress(OSError, psutil.Error):
        pid, created = json.loads((folder / "process.json").read_text())
        process = psutil.Process(pid)
        if abs(process.create_time() - created) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _write(path: Path, content: Any) -> None:
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(content))


@contextmanager
def _turn(shared: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Wait for one of the slots. The system frees a slot whose process has died."""
    while True:
        for slot in range(RUNNING_AT_ONCE):
            lock = filelock.FileLock(shared / f"slot-{slot}.lock")
            with suppress(filelock.Timeout), lock.acquire(blocking=False):
                yield
                return
        waiting()
        time.sleep(0.3)


def _run(folder: Path) -> None:
    def progress(share: float, step: str) -> None:
        _write(folder / "status.json", asdict(Status("running", share, step)))
        os.utime(folder.parent)  # a session with a running job does not expire

    with suppress(psutil.Error):  # pages come first
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10)
    order = json.loads((folder / "order.json").read_text())
    try:
        with _turn(folder.parents[1], lambda: progress(0, "Waiting for other jobs")):
            getattr(import_module(order["module"]), order["name"])(
                folder, progress, **order["arguments"]
            )
        end = Status("done", 1)
    except InputError as error:
        end = Status("failed", 0, str(error))
    except Exception as error:  # noqa: BLE001
        log_fault(error)
        end = Status("failed", 0, f"The job failed ({type(error).__name__}). Nothing was saved.")
    with suppress(InputError):
        _write(folder / "status.json", asdict(end))


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
