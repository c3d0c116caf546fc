"""The references that a page may offer and open."""

from typing import TypeVar

from ..engine.errors import InputError
from ..engine.kinds.library import BUILT_IN, Entry, open_reference

T = TypeVar("T")


def offered(expected: type | tuple[type, ...]) -> dict[str, str]:
    """The title of each reference of a type, by name."""
    entries = [open_reference(name) for name in BUILT_IN]
    return {e.name: e.reference.title for e in entries if isinstance(e.reference, expected)}


def entry_named(name: str) -> Entry:
    """A name from a browser is never taken as a path."""
    if name not in BUILT_IN:
        raise InputError("That reference is not on this server. Choose another.")
    return open_reference(name)


def named(name: str, expected: type[T]) -> T:
    return entry_named(name).as_type(expected, "Choose another.")
