"""Who is in a cohort: a table with one row an observation, a folder, or a list."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from ..child import Child
from ..errors import InputError
from ..io.landmarks import axis_named
from ..io.quantities import shorten
from ..visits.columns import Choices, header_words, recognise
from ..visits.reading import read_children
from .sources import Source, as_source, is_table, load_table, name_of

_FILE_COLUMNS = {
    "file": ("file", "filename", "path", "filepath", "scan", "image", "mesh", "skull"),
    "landmarks": ("landmarks", "landmarkfile", "points"),
    "skin": ("skin",),
    "side": ("side", "laterality"),
}


@dataclass(frozen=True)
class Member:
    """One observation. ``left`` is None without a side. ``problem`` says why its row is unusable."""

    id: str
    name: str
    source: Source
    child: Child = field(default_factory=Child)
    left: bool | None = None
    landmarks: Source | None = None
    skin: Source | None = None
    problem: str = ""
    born: float = float("nan")
    cells: dict[str, str] = field(default_factory=dict, repr=False)


def parse_side(text: str) -> bool | None:
    """Whether it is the left one."""
    word = text.strip().lower()
    if word not in ("l", "left", "r", "right", ""):
        raise InputError(f"“{shorten(text)}” is no side. Write L, R, left or right.")
    return word.startswith("l") if word else None


def cohort_header(header: str) -> str | None:
    word = "".join(header_words(header))
    return next((name for name, words in _FILE_COLUMNS.items() if word in words), recognise(header))


def is_note(file: Path) -> bool:
    return file.name.lower().startswith(("readme", "license", "licence"))


def cohort_file(path: Path) -> Path:
    """In a folder, the table that lists files or holds all landmarks. Without one, the folder."""
    files = sorted(path.rglob("[!.]*"), key=lambda file: len(file.parts))
    tables = [file for file in files if is_table(file) and not is_note(file)]
    listings = [one for one in tables[:300] if lists_files(one)]
    if listings:
        return next((one for one in listings if not _is_result(one)), path)
    return tables[0] if len(tables) == 1 else path


def _is_result(table: Path) -> bool:
    """Whether `measure` wrote it. Left in the folder that it is of, it is no cohort's table."""
    return "crosses_threshold" in load_table(table, cohort_header).columns


def lists_files(source: Source) -> bool:
    try:
        table = is_table(source) and load_table(source, lambda h: cohort_header(h) or axis_named(h))
    except InputError:
        return False
    headers = [] if isinstance(table, bool) else table.columns
    return "file" in map(cohort_header, headers) and "x" not in map(axis_named, headers)


def members_named(sources: Iterable[Source], folder: Path | None = None) -> list[Member]:
    """Each is a subject of its own. A file is named by its path, within the ``folder`` if given."""
    return [
        Member(one.stem, str(one.relative_to(folder) if folder else one), one)
        if isinstance(one, Path)
        else Member(str(number), f"{name_of(one)} {number}", one)
        for number, one in enumerate(sources, 1)
    ]


def members_listed(
    source: Source, choices: Choices, *, confined: bool = False
) -> tuple[pd.DataFrame, list[Member]]:
    """A table that names a file in each row or, as a DataFrame may, holds a mesh or an array there.

    Paths are relative to the table. If ``confined``, none may lead out of its folder.
    """
    table = load_table(source, cohort_header, choices.sheet)
    headers = {cohort_header(header): header for header in table.columns[::-1]}
    if "file" not in headers:
        raise InputError(
            f"“{name_of(source)}” has no column “file”. It has: {', '.join(table.columns[:30])}."
        )
    folder, members = source.parent if isinstance(source, Path) else Path(), []
    held = {key: table[headers[key]] for key in ("file", "landmarks", "skin") if key in headers}
    for row, member in enumerate(members_of_rows(table, choices)):
        found: dict[str, Source] = {}
        name, problem = member.name, member.problem
        for key, cells in held.items():
            cell = cells.iloc[row]
            if not isinstance(cell, str | Path):
                found |= {} if pd.isna(cell) is True else {key: as_source(cell)}
            elif text := str(cell).strip():
                name = text if key == "file" else name
                if path := _locate(folder, text, confined):
                    found[key] = path
                else:
                    problem = f"there is no file “{text}”"
        problem = problem or ("" if "file" in found else "the row names no file")
        member = replace(member, name=name, source=found.get("file", folder), problem=problem)
        members.append(replace(member, landmarks=found.get("landmarks"), skin=found.get("skin")))
    return table, members


def members_of_rows(
    table: pd.DataFrame, choices: Choices, fallback_id: str | None = None
) -> list[Member]:
    """What each row says of its subject. They have no source yet."""
    children, layout = read_children(table, choices, _file_columns(table))
    notes, column = layout.notes, layout.columns.get("id")
    problems = {
        row: f"{topic}: {text}" for row, topic, level, text in notes.each() if level == "error"
    }
    headers = (
        column.header if column else fallback_id,
        next((h for h in table.columns if cohort_header(h) == "side"), None),
    )
    ids, sides = (
        table[h].astype(str).fillna("").str.strip() if h else [""] * len(table) for h in headers
    )
    plain = table.drop(columns=_file_columns(table)).astype(str).fillna("")
    cells = [dict(zip(plain.columns, row, strict=True)) for row in plain.to_numpy()]
    members = []
    for row, (number, own, side) in enumerate(zip(table.index, ids, sides, strict=True)):
        name, left, problem = f"row {number}", None, problems.get(row, "")
        try:
            left = parse_side(side)
        except InputError as error:
            problem = str(error)
        members.append(
            Member(
                own or name,
                name,
                Path(),
                children.child_at(row),
                left,
                problem=problem,
                born=children.born[row],
                cells=cells[row],
            )
        )
    return members


def _locate(folder: Path, name: str, confined: bool) -> Path | None:
    """A browser that is given several files drops their folders, so the bare name serves too."""
    relative = Path(name.replace("\\", "/").replace("\0", ""))
    for path in (folder / relative, *([folder / relative.name] if confined else [])):
        with suppress(OSError):
            if (not confined or path.resolve().is_relative_to(folder.resolve())) and path.exists():
                return path
    return None


def describe_columns(source: Source, choices: Choices, group: str = "") -> str:
    """What the columns of a table of files were read as, apart from that of the ``group``."""
    table = load_table(source, cohort_header, choices.sheet)
    own = [header for header in table.columns if header.strip().lower() == group.strip().lower()]
    return read_children(table, choices, _file_columns(table) + own)[1].describe()


def _file_columns(table: pd.DataFrame) -> list[str]:
    return [header for header in table.columns if cohort_header(header) in _FILE_COLUMNS]
