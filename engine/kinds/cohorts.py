"""A cohort of files: a table with one row an observation, and paths relative to it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..centiles.columns import Choices, find_header, header_words, recognise
from ..centiles.visits import read_children
from ..errors import InputError
from ..io.tables import read_table

_FILE_COLUMNS = {
    "file": ("file", "filename", "path", "filepath", "scan", "image", "mesh", "skull"),
    "landmarks": ("landmarks", "landmarkfile", "points"),
    "skin": ("skin",),
    "side": ("side", "laterality"),
}


@dataclass(frozen=True)
class Member:
    """One observation. ``problem`` says why its row cannot be used."""

    id: str
    name: str
    file: Path
    sex: int | None = None
    age: float | None = None
    gestation: float = np.nan
    side: str = ""
    landmarks: Path | None = None
    skin: Path | None = None
    problem: str = ""


def cohort_header(header: str) -> str | None:
    word = "".join(header_words(header))
    return next(
        (name for name, words in _FILE_COLUMNS.items() if word in words), None
    ) or recognise(header)


def read_cohort(
    path: Path, choices: Choices | None = None, *, confined: bool = False
) -> tuple[pd.DataFrame, list[Member]]:
    """The table and its rows. If ``confined``, no path may lead out of the table's folder."""
    choices = choices or Choices()
    table = read_table(path, cohort_header, sheet=choices.sheet)
    headers = {cohort_header(header): header for header in table.columns[::-1]}
    if "id" in choices.columns:
        headers.pop("id", None)
        headers |= (
            {"id": find_header(name, table.columns)} if (name := choices.columns["id"]) else {}
        )
    if "file" not in headers:
        raise InputError(
            f"“{path.name}” has no column “file”. It has: {', '.join(table.columns[:30])}."
        )
    children = read_children(table, choices)
    problems = {
        row: f"{topic}: {text}"
        for row, topic, level, text in children.notes.each()
        if level == "error" and "missing" not in text
    }
    members = []
    for position, (_, row) in enumerate(table.iterrows()):
        cells = {
            name: row[headers[name]].strip() for name in (*_FILE_COLUMNS, "id") if name in headers
        }
        files = {
            name: _locate(path.parent, cells[name], confined)
            for name in ("file", "landmarks", "skin")
            if cells.get(name)
        }
        missing = [
            f"there is no file “{cells[name]}”" for name, file in files.items() if file is None
        ]
        sex, age = int(children.sex[position]), float(children.age[position])
        members.append(
            Member(
                cells.get("id") or f"row {table.index[position]}",
                cells["file"],
                files.get("file") or path,
                sex if sex >= 0 else None,
                age if np.isfinite(age) else None,
                float(children.gestation[position]),
                cells.get("side", ""),
                files.get("landmarks"),
                files.get("skin"),
                "; ".join(missing)
                or problems.get(position, "" if cells["file"] else "the row names no file"),
            )
        )
    return table, members


def _locate(folder: Path, name: str, confined: bool) -> Path | None:
    """A browser that is given several files drops their folders, so the bare name serves too."""
    relative = Path(name.replace("\\", "/").replace("\0", ""))
    for path in (folder / relative, *([folder / relative.name] if confined else [])):
        with suppress(OSError):
            if (not confined or path.resolve().is_relative_to(folder.resolve())) and path.exists():
                return path
    return None


def is_left(side: str | None, name: str) -> bool:
    word = (side or "").strip().lower()
    if word not in ("l", "left", "r", "right", ""):
        raise InputError(f"The side of “{name}” is “{side}”. Write L, R, left or right.")
    return word.startswith("l")
