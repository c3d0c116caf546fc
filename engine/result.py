"""What a verb gives. Pages, commands, PDFs and notebooks only show it."""

import html
import textwrap
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from .arrays import Array
from .errors import InputError
from .geometry.mesh import Mesh
from .io import landmarks, meshes
from .io.archive import read_archive, write_archive
from .io.export import csv_text, write_table
from .io.files import atomic_write, files_among, keep_inputs
from .io.landmark_export import write_landmarks
from .io.landmarks import from_other_edge
from .validation import Picture, Plot, Table, Validation
from .versions import FORMAT_VERSION, NEVER_STORED, keys_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PRINTED_ROWS, _PRINTED_SENTENCES = 12, 8
_PRINT_DPI = 300


@dataclass(frozen=True, repr=False)
class Shape:
    """A surface or landmarks in the frame of the subject's file, which may be declared as ``lps``.

    Formats that can hold them keep the ``values`` at each vertex and the header's ``note``.
    Points on a picture have its ``height``, as TPS counts from the bottom.
    """

    points: Array
    faces: Array | None = None
    names: tuple[str, ...] = ()
    values: dict[str, Array] = field(default_factory=dict)
    lps: bool = False
    note: str = ""
    height: int = 0

    @classmethod
    def of(cls, mesh: Mesh, note: str = "", **values: Array) -> "Shape":
        return cls(mesh.vertices, mesh.faces, values=values, note=note)

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The formats in which a page offers it."""
        return (".csv", ".tps") if self.faces is None else (".ply", ".stl")

    def write(self, path: Path) -> None:
        """As a mesh if it has faces, unless the name asks for a file of landmarks."""
        if self.faces is None or path.suffix.lower() in set(landmarks.FORMATS) - {".json"}:
            flipped = self.height and path.suffix.lower() == ".tps"
            points = from_other_edge(self.points, self.height) if flipped else self.points
            write_landmarks(points, self.names, path, lps=self.lps)
        else:
            meshes.write_mesh(Mesh(self.points, self.faces), path, self.note, **self.values)


@dataclass(frozen=True, repr=False)
class Result:
    """``sentences`` give the answer first, and ``data`` is what ``--json`` prints.

    Each of ``pictures`` is a few in one frame. ``shape`` and ``rows`` are what `write` saves:
    the measured or predicted shape, and the table with one row an observation. ``remarks`` say
    how the input was read, and ``inputs`` are its files, which `write` does not replace.
    """

    sentences: list[str]
    data: dict[str, Any]
    tables: list[Table] = field(default_factory=list)
    pictures: dict[str, list[Picture]] = field(default_factory=dict)
    plots: list[Plot] = field(default_factory=list)
    shape: Shape | None = None
    rows: Table | None = None
    remarks: list[str] = field(default_factory=list)
    inputs: tuple[Path, ...] = field(default=(), metadata=NEVER_STORED)

    @classmethod
    def of_rows(cls, remarks: list[str], frame: pd.DataFrame, key: str = "rows") -> "Result":
        """For a verb whose answer is a table. ``key`` names its rows in the JSON."""
        table = Table.of("", frame)
        return cls([], {key: table.records(), "remarks": remarks}, rows=table, remarks=remarks)

    @classmethod
    def of_validation(cls, found: Validation) -> "Result":
        return cls(found.sentences, found.data(), found.tables, found.pictures, found.plots)

    @classmethod
    def read(cls, path: str | Path) -> "Result":
        """One that `write` saved under a name that ends in ``.calvaria``."""
        stored = read_archive(Path(path))
        if stored.kind != "result":
            raise InputError(f"“{Path(path).name}” is a file of kind {stored.kind}, and no result.")
        return stored.restored(Result)

    def read_from(self, *inputs: object) -> Self:
        """The same result, which knows these inputs too."""
        return replace(self, inputs=self.inputs + files_among(inputs))

    @property
    def figures(self) -> dict[str, Any]:
        """The ``data``, less a validation's copy of its sentences and tables."""
        return {key: value for key, value in self.data.items() if key not in ("summary", "tables")}

    @property
    def text(self) -> str:
        """All of it, as the command prints it. Rows that stand alone are CSV."""
        tables = [csv_text(self.rows.frame())] if self.rows and not self.tables else self.tables
        return "\n\n".join(filter(None, ["\n".join(self.sentences), *map(str, tables)]))

    @property
    def points(self) -> Array | None:
        """The shape's landmarks or vertices, ``(n, 2 or 3)``."""
        return self.shape.points if self.shape else None

    @property
    def mesh(self) -> Mesh | None:
        shape = self.shape
        return Mesh(shape.points, shape.faces) if shape and shape.faces is not None else None

    @property
    def frame(self) -> pd.DataFrame | None:
        """The rows or, without any, the first table."""
        table = self.rows or next(iter(self.tables), None)
        return table.frame() if table else None

    @property
    def _drawable(self) -> dict[str, Plot | list[Picture]]:
        return {**self.pictures, **{plot.title: plot for plot in self.plots}}

    def draw(self, title: str | None = None) -> "Figure":
        """A Matplotlib figure of the picture or plot with this title, by default the first."""
        from .figures import draw

        title = title or next(iter(self._drawable), "")
        if title not in self._drawable:
            raise InputError(
                f"This result has no such figure. It has: {', '.join(self._drawable) or 'none'}."
            )
        return draw(title, self._drawable[title])

    def write(self, path: str | Path) -> None:
        """By the name's ending: the shape, the rows, the first figure, or as ``.calvaria`` all of it."""
        path, frame = Path(path), self.frame
        keep_inputs([path], self.inputs)
        suffix = path.suffix.lower()
        if suffix == ".calvaria":
            write_archive(
                path, "result", {key: getattr(self, key) for key in keys_of(Result, FORMAT_VERSION)}
            )
        elif suffix in (".svg", ".png", ".pdf"):
            with atomic_write(path) as scratch:
                self.draw().savefig(scratch, format=suffix[1:], dpi=_PRINT_DPI)
        elif self.shape and not (self.rows and self.mesh and suffix in (".csv", ".xlsx")):
            self.shape.write(path)
        elif frame is not None:
            write_table(frame, path)
        else:
            raise InputError(f"Cannot write “{path.name}”: this result has no shape and no table.")

    def __repr__(self) -> str:
        lines = self.sentences[:_PRINTED_SENTENCES]
        lines += [table.text(_PRINTED_ROWS) for table in self.tables[:1]]
        if self.rows and not self.tables:
            lines.append(
                self.rows.frame().to_string(max_rows=_PRINTED_ROWS, max_cols=8, max_colwidth=30)
            )
        if len(self.sentences) > _PRINTED_SENTENCES or len(self.tables) > 1:
            lines.append("The rest is in .text.")
        return "\n".join([*lines, *map(partial(textwrap.shorten, width=300), self.remarks)])

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences + self.remarks]
        if self.rows and not self.tables:
            parts.append(self.rows.frame().to_html(max_rows=60, index=False, na_rep=""))
        if self._drawable:
            from .figures import as_html

            parts += [as_html(title, self.draw(title)) for title in self._drawable]
        return "\n".join(parts + [table._repr_html_() for table in self.tables])
