"""The references that can be named: built-in ones, and files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..centiles.builtin import cdc, who
from ..errors import InputError
from ..io.archive import read_archive, restore
from . import kind_named
from .base import Reference

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """A reference under the name that opens it."""

    name: str
    kind: str
    reference: Reference

    def as_type(self, expected: type[T], purpose: str) -> T:
        if not isinstance(self.reference, expected):
            raise InputError(f"“{self.reference.title}” is of kind {self.kind}. {purpose}")
        return self.reference


def _head() -> Reference:
    from ..cranium.reference import built_in_head

    return built_in_head()


BUILT_IN: dict[str, tuple[str, Callable[[], Reference]]] = {
    "who": ("centiles", who),
    "cdc": ("centiles", cdc),
    "head": ("growth", _head),
}


def open_reference(name: str | Path) -> Entry:
    """A built-in reference by its name, or a reference file by its path."""
    if isinstance(name, str) and name.lower() in BUILT_IN:
        kind, load = BUILT_IN[name.lower()]
        return Entry(name.lower(), kind, load())
    if not Path(name).is_file():
        raise InputError(f"“{name}” is neither a file nor one of: {', '.join(BUILT_IN)}.")
    kind, content = read_archive(Path(name))
    return Entry(str(name), kind, restore(kind_named(kind).reference, content))
