"""What stands between a library's parser and the user."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError

DAMAGED = "The file is damaged or truncated."

_STDERR = threading.RLock()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Begin with the file's name any refusal that lacks it."""
    try:
        yield
    except InputError as error:
        if f"“{path.name}”" not in str(error):
            error.args = (f"“{path.name}”: {error}",)
        raise


@contextmanager
def refusing(message: str = DAMAGED) -> Iterator[None]:
    """Parsers raise every kind of error on a damaged file. Each becomes this refusal."""
    try:
        yield
    except (InputError, ImportError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError as error:
        raise InputError("The file is damaged, or too large for this computer's memory.") from error
    except BaseException as error:  # a Rust panic is no Exception
        raise InputError(message) from error


@contextmanager
def quietly() -> Iterator[None]:
    """Drop warnings and what native code prints, which may quote a patient's tags.

    Both belong to the whole process, so threads take turns.
    """
    with _STDERR, warnings.catch_warnings(action="ignore"), Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
