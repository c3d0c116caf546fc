"""How good a reference is, in a form that the command, the pages and files all take."""

import html
import json
import math
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from .arrays import Array
from .versions import since

Cell = str | bool | int | float | None


@dataclass(frozen=True, repr=False)
class Table:
    title: str
    head: list[str]
    rows: list[list[Cell]]

    @classmethod
    def of(cls, title: str, frame: pd.DataFrame) -> "Table":
        cells = json.loads(frame.to_json(orient="values", date_format="iso", default_handler=str))
        return cls(title, list(map(str, frame.columns)), cells)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.head)

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.head, row, strict=True)) for row in self.rows]

    def text_rows(self, most: int | None = None) -> list[list[str]]:
        """Beyond the ``most`` rows, one of dots stands for the rest."""
        shown = [[_format(cell) for cell in row] for row in self.rows[:most]]
        return shown if len(shown) == len(self.rows) else [*shown, ["…"] * len(self.head)]

    def text(self, most: int | None = None) -> str:
        """As indented lines of columns."""
        rows = [self.head, *self.text_rows(most)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.title, *lines]).lstrip("\n")

    __str__ = text

    def __repr__(self) -> str:
        return self.text(20)

    def _repr_html_(self) -> str:
        cells = pd.DataFrame(self.text_rows(60), columns=self.head)
        return f"<h4>{html.escape(self.title)}</h4>{cells.to_html(index=False)}"


@dataclass(frozen=True)
class Line:
    """A ``band`` runs from ``y`` to ``upper``. One with a ``name`` is in the legend."""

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
    series: list[Line]
    to_scale: bool = field(default=False, metadata=since(2))


@dataclass(frozen=True, repr=False)
class Picture:
    """A surface or, without ``faces``, points. ``values`` colour its vertices, in ``unit``."""

    points: Array
    faces: Array | None = None
    values: Array | None = None
    unit: str = ""
    translucent: bool = False


@dataclass(frozen=True)
class Validation:
    """Aggregates only. ``sentences`` give the answer first, and ``figures`` the headline numbers."""

    sentences: list[str]
    figures: dict[str, Any] = field(default_factory=dict, repr=False)
    tables: list[Table] = field(default_factory=list, repr=False)
    plots: list[Plot] = field(default_factory=list, repr=False)
    pictures: dict[str, list[Picture]] = field(default_factory=dict, repr=False, metadata=since(2))

    def __post_init__(self) -> None:
        if any(len(row) != len(table.head) for table in self.tables for row in table.rows):
            raise ValueError("expected a cell under each heading of a table")

    def data(self) -> dict[str, Any]:
        """As JSON, without the plots."""
        tables = {table.title: table.records() for table in self.tables}
        return _without_nan(self.figures | {"summary": self.sentences, "tables": tables})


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
