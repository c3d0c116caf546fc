"""The process of one job. It runs the warm-ups that its arguments name, and then awaits a folder."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name

import filelock
import psutil

from ..errors import InputError, explain
from .jobs import Status

RUNNING_AT_ONCE = 2


def run(folder: Path) -> None:
    def progress(share: float, step: str) -> None:
        Status("running", share, step).write(folder)
        os.utime(folder.parent)  # a session with a running job does not expire

    # What a killed job leaves behind, such as an unpacked zip, expires with its session.
    os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
    try:
        order = json.loads((folder / "order.json").read_text())
        with _turn(folder.parents[1], lambda: progress(0, "Waiting for other jobs")):
            resolve_name(order["work"])(folder, progress, **order["arguments"])
        end = Status("done", 1)
    except Exception as error:  # noqa: BLE001
        fault = f"The job failed ({type(error).__name__}). Nothing was saved."
        end = Status("failed", 0, explain(error) or fault)
    with suppress(InputError):
        end.write(folder)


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


if __name__ == "__main__":
    with suppress(psutil.Error):  # pages come first
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 19)
    for warm_up in sys.argv[1:]:
        resolve_name(warm_up)()
    if given := sys.stdin.read():
        run(Path(json.loads(given)))
