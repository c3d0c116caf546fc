"""The references that can be named: built-in ones, files, and those saved in a library."""

import hashlib
import os
import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from .centiles.builtin import cdc, down, who
from .centiles.lms_layout import lacks_sex_headings, lms_header, sex_in, with_sex_headings
from .centiles.lms_tables import import_lms
from .centiles.reference import CentileReference
from .child import Sex
from .errors import InputError
from .io.archive import pack, read_archive, write_archive
from .io.files import atomic_write
from .io.guards import naming
from .io.tables import TABLES, read_table
from .kinds import KINDS, kind_named
from .kinds.base import Fitted, Reference
from .visits.columns import Choices

AnyReference: TypeAlias = str | os.PathLike[str] | Reference | Fitted | pd.DataFrame

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """A reference with its kind."""

    kind: str
    reference: Reference

    def as_type(self, expected: type[T], purpose: str) -> T:
        if not isinstance(self.reference, expected):
            raise InputError(f"“{self.reference.title}” is of kind {self.kind}. {purpose}")
        return self.reference

    def titled(self, title: str) -> "Entry":
        """Under another title, which its own source takes too."""
        old: Any = self.reference
        if not isinstance(old, CentileReference):
            return Entry(self.kind, replace(old, provenance=replace(old.provenance, title=title)))
        sources = {
            source: replace(source, title=title + source.title.removeprefix(old.title))
            for source in old.sources
            if source.title.startswith(old.title)
        }
        curves = tuple(replace(c, source=sources.get(c.source, c.source)) for c in old.curves)
        return Entry(self.kind, replace(old, title=title, curves=curves))

    def write(self, path: Path) -> None:
        write_archive(path, self.kind, self.reference)


def _head() -> Reference:
    from .cranium.reference import built_in_head

    return built_in_head()


BUILT_IN: dict[str, tuple[str, Callable[[], Reference]]] = {
    "who": ("centiles", who),
    "cdc": ("centiles", cdc),
    "down": ("centiles", down),
    "head": ("growth", _head),
}


def open_reference(
    name: AnyReference,
    *,
    title: str | None = None,
    measure: str | None = None,
    sex: Sex | None = None,
    choices: Choices | None = None,
) -> Entry:
    """A built-in reference by its name, a reference file or an LMS table, or one already in hand.

    The options concern an LMS table.
    """
    if isinstance(name, str) and name.lower() in BUILT_IN:
        kind, load = BUILT_IN[name.lower()]
        return Entry(kind, load())
    if isinstance(name, Fitted):
        return Entry(name.kind, name.reference)
    if isinstance(name, pd.DataFrame):
        table = name.rename(columns=str).astype(str).fillna("")
        return Entry(
            "centiles",
            import_lms(table, title or "LMS table", measure=measure, sex=sex, choices=choices),
        )
    if not isinstance(name, str | os.PathLike):
        for kind in KINDS:
            if isinstance(name, kind_named(kind).reference):
                return Entry(kind, name)
        raise InputError(f"A {type(name).__name__} is no reference.")
    path = Path(name)
    if not path.is_file():
        raise InputError(f"“{path.name}” is neither a file nor one of: {', '.join(BUILT_IN)}.")
    with naming(path):
        if path.suffix.lower() in TABLES:
            table = _read_lms(path, choices.sheet if choices else None)
            imported = import_lms(
                table, title or path.stem, measure=measure, sex=sex, choices=choices
            )
            return Entry("centiles", imported)
        stored = read_archive(path)
        if stored.kind == "case":
            raise InputError("This is a child's case file, and no reference. Open it on Child.")
        return Entry(stored.kind, stored.restored(kind_named(stored.kind).reference))


def _read_lms(path: Path, sheet: str | None) -> pd.DataFrame:
    table = read_table(path, lms_header, sheet=sheet)
    if not lacks_sex_headings(table):
        return table
    above = read_table(path, lambda cell: sex_in(cell) is not None, sheet=sheet)
    return with_sex_headings(table, above.columns)


def told_apart(titles: dict[str, str]) -> dict[str, str]:
    """The same, with a number after each title that an earlier one has."""
    distinct: dict[str, str] = {}
    for name, title in titles.items():
        distinct[name] = _unlike(title, distinct.values())
    return distinct


def _unlike(title: str, taken: Container[str]) -> str:
    numbered = (f"{title} ({number})" for number in count(2))
    return next(one for one in chain([title], numbered) if one not in taken)


@dataclass(frozen=True)
class Library:
    """The built-in references, and those saved in a folder under a hash of what was added."""

    folder: Path

    def add(self, entry: Entry) -> str:
        """Returns its name. If another of its kind has its title, it gets a number."""
        data = pack(entry.kind, entry.reference)
        name = f"{entry.kind}-{hashlib.sha256(data).hexdigest()[:16]}"
        titles = self._titles(entry.kind)
        if name not in titles:
            self._write(name, entry.titled(_unlike(entry.reference.title, titles.values())))
        return name

    def rename(self, name: str, title: str) -> None:
        """Its name stays, so records that use it still find it."""
        entry, title = open_saved(self.path(name)), title.strip()
        if not title:
            raise InputError("Type the new title.")
        if any(title == own and other != name for other, own in self._titles(entry.kind).items()):
            raise InputError(f"Another reference has the title “{title}”.")
        self._write(name, entry.titled(title))

    def remove(self, name: str) -> None:
        self.path(name).unlink()

    def _titles(self, kind: str) -> dict[str, str]:
        return {name: entry.reference.title for name, entry in self.entries(kind).items()}

    def _write(self, name: str, entry: Entry) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(self.folder / f"{name}.calvaria") as scratch:
            scratch.write_bytes(pack(entry.kind, entry.reference))

    def get(self, name: str) -> Entry:
        return open_reference(name) if name in BUILT_IN else open_saved(self.path(name))

    def path(self, name: str) -> Path:
        """The file of a saved reference. A name is never itself taken as a path."""
        path = self.folder / f"{name}.calvaria"
        if not re.fullmatch(r"[a-z]+-[0-9a-f]{16}", name or "") or not path.is_file():
            raise InputError("That reference is not on this server. Choose another.")
        return path

    def entries(self, *kinds: str) -> dict[str, Entry]:
        """Those of the given kinds that open, the oldest first."""
        files = [file for kind in kinds for file in self.folder.glob(f"{kind}-*.calvaria")]
        names = [name for name, (kind, _) in BUILT_IN.items() if kind in kinds]
        entries = {}
        for name in names + [file.stem for file in sorted(files, key=lambda f: f.stat().st_mtime)]:
            with suppress(InputError):
                entries[name] = self.get(name)
        return entries


def open_saved(path: Path) -> Entry:
    """Read again only once the file has been replaced."""
    status = path.stat()
    return _open_version(path, status.st_ino, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _open_version(path: Path, *_version: int) -> Entry:
    return open_reference(path)
