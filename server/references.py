"""The references that a page may offer and open."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..engine.kinds import KINDS
from ..engine.library import BUILT_IN, Library, told_apart
from ..engine.store.home import library_folder
from .sessions import session_folder
from .settings import current_settings

T = TypeVar("T")


def library() -> Library:
    """The server's. In a demo each session has its own, which expires with it."""
    return Library(session_folder() / "references" if current_settings().demo else library_folder())


def offered(
    expected: type | tuple[type, ...], suits: Callable[[Any], bool] = lambda _: True
) -> dict[str, str]:
    """The title of each reference of centiles or growth that has a type and suits, by name."""
    every = {name: one.reference for name, one in library().entries("centiles", "growth").items()}
    return told_apart(
        {name: one.title for name, one in every.items() if isinstance(one, expected) and suits(one)}
    )


def saved() -> dict[str, str]:
    """The title of each that a user saved or imported, by name."""
    entries = library().entries(*KINDS)
    return told_apart({n: e.reference.title for n, e in entries.items() if n not in BUILT_IN})


def named(name: str, expected: type[T]) -> T:
    return library().get(name).as_type(expected, "Choose another.")


def named_or_first(name: str, expected: type[T], among: dict[str, str]) -> T:
    return named(name if name in among else next(iter(among)), expected)
