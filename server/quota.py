"""Each session's share of the disk and of the job queue."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from ..engine.errors import InputError
from ..engine.io.files import MEGABYTE
from ..engine.store import jobs
from ..engine.store.home import sessions_folder
from .sessions import session_folder
from .settings import current_settings

SESSION_BYTES = 20_000 * MEGABYTE
DEMO_SESSION_BYTES = 500 * MEGABYTE
DEMO_BYTES = 5_000 * MEGABYTE
SESSION_JOBS = 3
ABANDONED_AFTER = 120
"""Seconds in which nothing arrives of an unfinished upload."""


def require_room(more: int) -> None:
    """For so many more bytes. Uploads, pastes, results and downloads all count."""
    demo = current_settings().demo
    limit = DEMO_SESSION_BYTES if demo else SESSION_BYTES
    if sum(map(_held, session_folder().glob("*"))) + more > limit:
        raise InputError(f"A session may hold {limit // MEGABYTE:,} MB in all. This is more.")
    if demo and sum(map(_held, sessions_folder().glob("*/*"))) + more > DEMO_BYTES:
        raise InputError("The demo is full. Please try again later.")


def has_turn() -> bool:
    """Whether the session may start another job now."""
    running = jobs.running(sessions_folder())
    own = [job for job in running if job.parent == session_folder()]
    return len(own) < SESSION_JOBS and len(running) < jobs.MAX_JOBS


def _held(item: Path) -> int:
    """An upload holds what it has promised, until it is abandoned and removed."""
    with suppress(OSError):
        found = [path.stat() for path in (item, *item.rglob("*"))]
        promised = [int(file.read_text() or 0) for file in item.glob("size-*")]
        idle = time.time() - max(one.st_mtime for one in found)
        if len(promised) > len(list(item.glob("done-*"))) and idle > ABANDONED_AFTER:
            shutil.rmtree(item)
            return 0
        return sum(promised) or sum(one.st_size for one in found)
    return 0
