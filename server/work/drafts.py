"""The choices that belong to a file, a model or a page. ``assets/tab/4-drafts.js`` keeps them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...engine.errors import InputError
from ...engine.visits.columns import Choices
from ..transfers import uploaded


@dataclass(frozen=True)
class Drop:
    """Files that were dropped together. The ``upload`` has no name until they have all arrived.

    A patient's files are stored under numbers, which ``names`` maps to their own names.
    """

    upload: str = ""
    title: str = ""
    names: dict[str, str] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        if not self.upload:
            raise InputError(f"“{self.title}” has not been uploaded.")
        return uploaded(self.upload)

    def named(self, text: str) -> str:
        """Put each file's own name in place of its number, and the title in place of their folder."""
        numbered = r"(?:\d{4}/)?(file-\d+(?:\.\w+)*)"
        text = re.sub(numbered, lambda name: self.names.get(name[1], name[0]), text)
        return text.replace("“files”", f"“{self.title}”")


@dataclass(frozen=True)
class Draft:
    """Each kind of draft adds its choices, with their defaults.

    ``of`` is the reference that it belongs to, if any. Its file is a ``drop``, or the page's
    simulated ``sample``.
    """

    id: str = ""
    of: str = ""
    drop: Drop | None = None
    sample: bool = False

    @property
    def has_file(self) -> bool:
        return self.sample or bool(self.drop and self.drop.upload)

    def changed(self, **values: Any) -> dict[str, dict[str, Any]]:
        """Say that this draft is to take these values, for an `Outcome`."""
        return {self.id: values}


@dataclass(frozen=True)
class Menu(Draft):
    """The reference that a page has on show. ``turn`` is the last ticket that changed the library."""

    reference: str = ""
    turn: str = ""


@dataclass(frozen=True)
class TableDraft(Draft):
    """A table, and the user's changes to how it is read. Each change belongs to its ``sheet``."""

    sheet: str = ""
    reading: dict[str, str] = field(default_factory=dict)

    def key(self, role: str, name: str) -> str:
        """The key in ``reading`` of a field's ``column`` or ``unit``, or of an ``option``."""
        return f"{self.sheet}/{role}/{name}"

    def chosen(self, role: str) -> dict[str, str]:
        start = self.key(role, "")
        return {k.removeprefix(start): v for k, v in self.reading.items() if k.startswith(start)}

    @property
    def choices(self) -> Choices:
        options = self.chosen("option")
        order, code = options.get("date_order"), options.get("male_code")
        return Choices(
            self.chosen("column"),
            {name: unit for name, unit in self.chosen("unit").items() if unit},
            "dmy" if order == "dmy" else "mdy" if order == "mdy" else None,
            int(code) if code else None,
            self.sheet or None,
        )
