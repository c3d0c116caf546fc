"""How good a reference is, in a form that the command, the pages and files all take."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from .arrays import Array

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    title: str
    head: list[str]
    rows: list[list[Cell]]

    def text_rows(self) -> list[list[str]]:
        return [[_format(cell) for cell in row] for row in self.rows]

    def __str__(self) -> str:
        return "\n".join([self.title, *aligned([self.head, *self.text_rows()])])


@dataclass(frozen=True)
class Series:
    """A ``band`` runs from ``y`` to ``upper``. A series with a ``name`` is in the legend."""

    x: Array
    y: Array
    name: str = ""
    style: Literal["line", "dots", "band"] = "line"
    upper: Array | None = None


@dataclass(frozen=True)
class Plot:
    title: str
    x_title: str
    y_title: str
    series: list[Series]


@dataclass(frozen=True)
class Validation:
    """Aggregates only. ``sentences`` give the answer first, and ``figures`` the headline numbers."""

    sentences: list[str]
    figures: dict[str, Any] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)

    def __post_init__(self) -> None:
        if any(len(row) != len(table.head) for table in self.tables for row in table.rows):
            raise ValueError("expected a cell under each heading of a table")

    def data(self) -> dict[str, Any]:
        """As JSON, without the plots."""
        tables = {
            t.title: [dict(zip(t.head, row, strict=True)) for row in t.rows] for t in self.tables
        }
        return _without_nan(self.figures | {"summary": self.sentences, "tables": tables})

    def __str__(self) -> str:
        return "\n\n".join(["\n".join(self.sentences), *map(str, self.tables)])


def aligned(rows: list[list[str]]) -> list[str]:
    """As indented lines of columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _format(cell: Cell) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return "" if cell is None else str(cell)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
