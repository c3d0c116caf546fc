"""Where Calvaria keeps its files. ``CALVARIA_HOME`` moves them all under one folder."""

import os
import shutil
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import platformdirs

SESSION_LIFETIME = 4 * 3600
"""Seconds after a session's last request."""
LASTING = "lasting"
"""An item of a session that holds a file of this name outlasts a stop of the server."""


def cache_folder() -> Path:
    """What can be deleted at any time."""
    return _private("cache", platformdirs.user_cache_path("calvaria") / "results")


def sessions_folder() -> Path:
    """Uploads, jobs and their results, until they expire."""
    return _private("sessions", platformdirs.user_cache_path("calvaria") / "sessions")


def library_folder() -> Path:
    """The references that users have saved."""
    return _private("references", platformdirs.user_data_path("calvaria") / "references")


def _private(name: str, default: Path) -> Path:
    home = os.environ.get("CALVARIA_HOME")
    folder = Path(home) / name if home else default
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def sweep_sessions(lifetime: float = SESSION_LIFETIME) -> None:
    """Delete the sessions that have expired."""
    with suppress(OSError):
        for folder in sessions_folder().iterdir():
            if time.time() - folder.stat().st_mtime >= lifetime:
                shutil.rmtree(folder, ignore_errors=True)


def empty_sessions(keep: Container[Path]) -> None:
    """Delete every item that is not `LASTING`, but for the sessions to ``keep``."""
    for item in sessions_folder().glob("*/*"):
        if item.parent not in keep and not (item / LASTING).exists():
            shutil.rmtree(item, ignore_errors=True)
