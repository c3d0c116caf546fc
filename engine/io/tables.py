"""Tables as users save them, read into text cells under the right header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..errors import AmbiguousInputError, InputError
from ..units import FACTORS, unit_named
from .fhir import parse_fhir
from .files import MEGABYTE, check_file, read_text
from .guards import naming
from .sheets import MAX_BYTES, check_size, sheet_cells, workbook

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".txt", ".json", ".ndjson", *SPREADSHEETS)
OVERFLOW = "beyond the header"
"""Starts the name of a column that holds cells to the right of the last header."""

_HEADER_WITHIN = 40

KnownHeader = Callable[[str], object]


def read_table(path: Path, known: KnownHeader, *, sheet: str | None = None) -> pd.DataFrame:
    """Read delimited text, a spreadsheet or a FHIR bundle.

    The header is the early row with the most cells that ``known`` accepts. Every cell is text,
    empty rows are dropped, and the index is each row's number in the file.
    """
    check_file(path, limit=MAX_BYTES)
    with naming(path):
        if path.suffix.lower() in SPREADSHEETS:
            return _from_rows(_read_sheet(path, known, sheet), known)
        return parse_table(read_text(path), known)


def parse_table(text: str, known: KnownHeader) -> pd.DataFrame:
    """Read delimited text, such as a paste from a spreadsheet, as `read_table` does."""
    if re.match(r"\s*(\[\s*)?\{", text):
        return parse_fhir(text)
    if "\0" in text[:10_000]:
        raise InputError("The file is not a table: it holds binary data.")
    lines = max(text.count("\n"), text.count("\r")) + (not text.endswith(("\n", "\r")))
    check_size(lines, 0, len(text))
    start = text[:MEGABYTE].splitlines()[:_HEADER_WITHIN]
    starts = {mark: [_split(line, mark) for line in start] for mark in ",;\t|"}
    delimiter = max(starts, key=lambda mark: _find_header(starts[mark], known)[0])
    skipped = _find_header(starts[delimiter], known)[1]
    if start:
        header = starts[delimiter][skipped]
        check_size(0, len(header), len(text))
        body = _read_rectangle(text, delimiter, skipped + 1, len(header))
        if body is not None and len(body) == lines - skipped - 1:
            return _tidy(header, body, first_row=skipped + 2)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error:
        raise InputError(
            f"Row {len(rows) + 1} has a misplaced quotation mark, or a cell of too much text."
        ) from None
    check_size(len(rows), max(map(len, rows), default=0), len(text))
    return _from_rows(rows, known)


def sheet_names(path: Path) -> list[str]:
    """Empty for a file that is no spreadsheet."""
    if path.suffix.lower() not in SPREADSHEETS:
        return []
    check_file(path, limit=MAX_BYTES)
    with naming(path), workbook(path) as book:
        return book.sheet_names


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter), [])


def _find_header(rows: Iterable[Sequence[str]], known: KnownHeader) -> tuple[tuple[int, int], int]:
    """How much the likeliest header looks like one, and its position."""
    ranks = [
        (len({known(cell) for cell in row if cell} - {None, False}), sum(map(_is_word, row)))
        for row in islice(rows, _HEADER_WITHIN)
    ] or [(0, 0)]
    return max(ranks), ranks.index(max(ranks))


def _is_word(cell: str) -> bool:
    return any(character.isalpha() for character in cell)


def _read_rectangle(text: str, delimiter: str, skip: int, width: int) -> pd.DataFrame | None:
    """The quick way, for the usual file whose rows all have the header's width."""
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return table.to_pandas()


def _read_sheet(path: Path, known: KnownHeader, name: str | None) -> list[list[str]]:
    """The named sheet, or the only one that has the likeliest header."""
    with workbook(path) as book:
        if name is not None and name not in book.sheet_names:
            raise InputError(f"No sheet “{name}”. There are: {', '.join(book.sheet_names)}.")
        titles = [name] if name is not None else book.sheet_names
        sheets = {title: sheet_cells(book, title, path.stat().st_size) for title in titles}
    ranks = {title: _find_header(rows, known)[0][0] for title, rows in sheets.items() if rows}
    best = [title for title, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        raise AmbiguousInputError(
            f"Several sheets hold such a table: {', '.join(best)}. Which is meant?",
            f'--sheet "{best[0]}"',
        )
    return sheets[best[0]] if best else []


def _from_rows(rows: list[list[str]], known: KnownHeader) -> pd.DataFrame:
    if not any(map(any, rows)):
        raise InputError("The table is empty.")
    skipped = _find_header(rows, known)[1]
    header = rows[skipped]
    width = max(map(len, rows[skipped:]))
    padded = [row + [""] * (width - len(row)) for row in rows[skipped + 1 :]]
    body = pd.DataFrame(padded, columns=range(width), dtype=str)
    overflow = [f"{OVERFLOW} {n + 1}" for n in range(body.shape[1] - len(header))]
    return _tidy(header + overflow, body, first_row=skipped + 2)


def _tidy(header: list[str], body: pd.DataFrame, *, first_row: int) -> pd.DataFrame:
    """Name each column once, and drop empty rows and nameless empty columns."""
    if len(body) > 1 and _holds_units(below := body.iloc[0].tolist()):
        header = [
            f"{name} {unit}" if _holds_units([unit]) and not _ends_in(name, unit) else name
            for name, unit in zip(header, below, strict=True)
        ]
        body, first_row = body.iloc[1:], first_row + 1
    filled = np.zeros(len(body), bool)
    seen: Counter[str] = Counter()
    columns = {}
    for position, (title, (_, cells)) in enumerate(zip(header, body.items(), strict=True), 1):
        has_text = (cells.str.strip() != "").to_numpy()
        name = " ".join(title.split())
        if has_text.any() or (name and not name.startswith(OVERFLOW)):
            name = name or f"column {position}"
            seen[name] += 1
            columns[name if seen[name] == 1 else f"{name} ({seen[name]})"] = cells
            filled |= has_text
    if not filled.any():
        raise InputError("The table has a header and no rows.")
    table = pd.DataFrame(columns).set_axis(pd.RangeIndex(first_row, first_row + len(body)))
    return table if filled.all() else table[filled]


def _ends_in(header: str, unit: str) -> bool:
    """Whether a header states the unit already, as ``head_cm`` does."""
    return re.findall(r"[a-z]+", header.lower())[-1:] == [unit.strip("() ").lower()]


def _holds_units(row: list[str]) -> bool:
    """Whether a row only continues the header, as in ``,,cm,kg``."""
    words = [cell.strip("() ") for cell in row if cell.strip() and cell != "M"]
    units = [word for word in words if any(unit_named(word, dimension) for dimension in FACTORS)]
    return (
        bool(units)
        and not any(character.isdigit() for word in words for character in word)
        and 2 * len(units) >= len(words)
    )
