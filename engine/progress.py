"""How long work says where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share that is done, from 0 to 1, and what is being done."""


def silent(share: float, step: str) -> None:
    """Tells nobody."""


def within(progress: Progress, start: float, end: float, prefix: str = "") -> Progress:
    """For a stage that makes up part of the whole."""
    return lambda share, step: progress(start + share * (end - start), prefix + step)
