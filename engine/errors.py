"""The errors that users are meant to read."""

import errno
import logging
import traceback
from collections.abc import Container, Iterable
from typing import Literal

FAILED = "Something went wrong on the server. What you entered is kept."
DISK_FULL = "The disk is full, so this was not saved. What was saved before is unharmed."


class InputError(ValueError):
    """The input cannot be used. The message names the cause in the user's terms."""


Answer = tuple[Literal["column", "unit", "option"], str, str]
"""A change to how a table is read: what is set, for which field or option, and to what."""


class AmbiguousInputError(InputError):
    """The input has several readings, and only the user knows the right one.

    ``flag`` shows how the command line settles it. Pages offer the ``answers``, by their labels.
    """

    def __init__(
        self, message: str, flag: str = "", answers: dict[str, Answer] | None = None
    ) -> None:
        super().__init__(message)
        self.flag, self.answers = flag, answers or {}


def explain(error: Exception) -> str | None:
    """What to tell the user of an error. A program's fault gives None, and is logged.

    The log has only where it arose, as its message could hold a user's text.
    """
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Nothing was saved."
    trace = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("calvaria").error("%s\n%s", type(error).__name__, trace)
    return None


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def require_known(excluded: Iterable[str], names: Container[str]) -> None:
    """A misspelt exclusion would leave its subject in."""
    if unknown := [name for name in excluded if name not in names]:
        raise InputError(f"Cannot exclude “{unknown[0]}”: the cohort has nobody of that name.")


def refuse_unused(options: Iterable[str], user: str) -> None:
    """An option that changes nothing would mislead whoever gave it."""
    if names := [name.replace("_", " ") for name in options]:
        raise InputError(f"{user} has no use for: {', '.join(names)}. Leave that out.")
