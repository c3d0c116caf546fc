"""A bounded cache that processes share. It holds JSON and plain arrays, and never a pickle."""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import diskcache

from ..errors import InputError
from ..io.archive import pack, unpack
from .home import SESSION_LIFETIME, cache_folder

SIZE_LIMIT = 2**30

T = TypeVar("T")

_TROUBLE = (OSError, sqlite3.Error, diskcache.Timeout, InputError)


class BytesDisk(diskcache.Disk):
    """Stores bytes under text keys, and refuses to unpickle whatever else it finds."""

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode not in (diskcache.core.MODE_RAW, diskcache.core.MODE_BINARY):
            raise OSError("the cache entry is not plain bytes")
        return super().fetch(mode, filename, value, read)


def cached(
    expected: type[T], inputs: Any, compute: Callable[[], T], *, expire: float | None = None
) -> T:
    """The stored result for ``inputs``, which is JSON, or else a computed one.

    Only a hash of the inputs is kept. A cache that is missing, damaged or full costs time only.
    """
    key = hashlib.sha256(json.dumps([engine_version(), inputs]).encode()).hexdigest()
    with suppress(*_TROUBLE), _open() as store:
        if (data := store.get(key)) is not None:
            return unpack(data).restored(expected)
    result = compute()
    with suppress(*_TROUBLE), _open() as store:
        store.set(key, pack("cached", result, compress=False), expire=expire)
    return result


def sweep() -> None:
    """Delete what has expired. The cache itself does so only when it is written to."""
    with suppress(*_TROUBLE), _open() as store:
        store.expire()


def lifetime(session: str) -> float | None:
    """What a browser session has computed expires as the session does."""
    return SESSION_LIFETIME if session else None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def path_digest(path: Path) -> str:
    """Of a file, or of the files in a folder. Their names play no part."""
    files = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    return "".join(sorted(map(file_digest, files)))


@cache
def engine_version() -> str:
    """A hash of the package's code and data, so that no change to either meets a stale result."""
    root = Path(__file__).parents[2]
    files = [file for folder in ("engine", "components") for file in (root / folder).rglob("*")]
    digests = [file_digest(f) for f in sorted(files) if f.suffix in (".py", ".csv", ".calvaria")]
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _open() -> diskcache.Cache:
    """Opened for each use, so that it survives a fork and the deletion of its folder."""
    return diskcache.Cache(str(cache_folder()), timeout=2, disk=BytesDisk, size_limit=SIZE_LIMIT)
