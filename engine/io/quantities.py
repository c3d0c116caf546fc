"""Numbers and amounts as people type them: ``43,5``, ``17 1/4 in``, ``7 lb 6 oz``, ``32+4``."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..errors import InputError
from ..units import FACTORS, WEEK, YEAR, Dimension, unit_named

BLANKS = frozenset(
    ["", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "missing", "-", "--", "–", "—", "."]
)

LONGEST = 100
"""Characters in an amount or a date. It bounds the time that their patterns take."""
LARGEST = 1e15
"""No amount or coordinate reaches this, so arithmetic on them cannot overflow."""

_TERM = re.compile(
    r"\s*(?:(?:(?P<whole>\d+)[ -])?(?P<above>\d+)/(?P<below>[1-9]\d*)"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?))\s*(?P<unit>[^\d\s+]*)\s*"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,. '’])\d{3})(?:\1\d{3})*(?!\d)")
_WEEKS_AND_DAYS = re.compile(r"(\d\d)\s*(?:w[a-z]*)?\s*[+w]\s*([0-6])(?:/7)?\s*(?:[dw][a-z]*)?")


@dataclass(frozen=True)
class Parsed:
    """A column as numbers: NaN where blank or unreadable.

    ``problems`` gives the reason for each of the unreadable rows, ``bad_rows``.
    """

    values: Array
    bad_rows: Array = field(default_factory=lambda: np.empty(0, int))
    problems: Array = field(default_factory=lambda: np.empty(0, object))


def distinct_cells(column: pd.Series) -> tuple[Array, list[str]]:
    """The distinct cells of a column as trimmed text, and each row's index among them."""
    codes, cells = column.array.factorize()
    return codes, [str(cell).strip() for cell in cells.to_numpy(object)] + [
        ""
    ]  # code -1 is a blank


def parse_column(column: pd.Series, parse: Callable[[str], float]) -> Parsed:
    """Apply ``parse``, which raises `InputError`, once to each distinct cell."""
    codes, cells = distinct_cells(column)
    values = np.full(len(cells), np.nan)
    problems = np.full(len(cells), "", object)
    for index, cell in enumerate(cells):
        if cell.lower() not in BLANKS:
            try:
                values[index] = parse(cell)
            except InputError as error:
                problems[index] = str(error)
    bad_rows = np.flatnonzero((problems != "")[codes])
    return Parsed(values[codes], bad_rows, problems[codes[bad_rows]])


def parse_amounts(column: pd.Series, dimension: Dimension, unit: str | None) -> Parsed:
    """A column in engine units. ``unit`` applies to the cells that name none."""
    numbers = _plain_numbers(column)
    if numbers is not None and (unit or dimension == "number"):
        fractions = numbers[numbers % 1 > 0] if unit in ("g", "days") else numbers[:0]
        could_be_grouped = fractions.size and np.array_equal(fractions, fractions.round(3))
        if not could_be_grouped or pd.api.types.is_numeric_dtype(column):
            return Parsed(numbers * FACTORS[dimension].get(unit or "", 1.0))
    # One cell such as 14.5 shows that the column's separators are decimal marks.
    has_decimals = column.astype(str).str.contains(r"\d[.,](?:\d{1,2}|\d{4,})\b").any()
    return parse_column(
        column, lambda cell: parse_amount(cell, dimension, unit, grouping=not has_decimals)
    )


def parse_amount(
    text: str, dimension: Dimension, unit: str | None = None, *, grouping: bool = True
) -> float:
    """One amount in engine units. Several terms add up, as in ``2y 3mo``."""
    if len(text.strip()) > LONGEST:
        raise InputError(f"“{shorten(text)}” is not a number")
    rest = re.sub(r"(?<=\d)(?=[¼½¾⅛⅜⅝⅞])", " ", text)
    rest = unicodedata.normalize("NFKC", rest).lower().replace("⁄", "/").replace("−", "-").strip()
    sign = -1.0 if rest.startswith("-") else 1.0
    rest = _ungroup(rest.removeprefix("-").removeprefix("+"), unit, dimension, grouping)
    terms = list(_TERM.finditer(rest))
    if not terms or "".join(term[0] for term in terms) != rest:
        raise InputError(f"“{shorten(text)}” is not a number")
    if dimension == "number" and len(terms) == 1 and terms[0]["unit"] in ("", "%"):
        return sign * _size(terms[0])
    if len(terms) == 1 and not terms[0]["unit"]:
        if unit is None:
            raise InputError(f"“{shorten(text)}” needs a unit: {', '.join(FACTORS[dimension])}")
        return sign * _size(terms[0]) * FACTORS[dimension][unit]
    factors = [FACTORS[dimension].get(unit_named(t["unit"], dimension) or "", 0) for t in terms]
    if not all(factors) or factors != sorted(set(factors), reverse=True):
        raise InputError(f"“{shorten(text)}” is not a number with a known unit")
    return sign * sum(_size(term) * factor for term, factor in zip(terms, factors, strict=True))


def parse_age(text: str) -> float:
    """Days from an age such as ``14d``, ``6w``, ``6mo`` or ``1.5y``."""
    days = parse_amount(text, "time")
    if not 0 <= days <= 125 * YEAR:
        raise InputError(f"“{shorten(text)}” is not an age between 0 and 125 years")
    return days


def parse_gestation(text: str) -> float:
    """Whole days from ``32+4``, ``32w4d``, ``32 4/7``, ``term``, or bare weeks or days."""
    cell = text.lower().strip()
    if cell in ("term", "full term", "full-term"):
        return 40 * WEEK
    if len(cell) <= LONGEST and (match := _WEEKS_AND_DAYS.fullmatch(cell)):
        days = int(match[1]) * WEEK + int(match[2])
    else:
        try:
            days = parse_amount(cell, "time", "weeks")
        except InputError:
            raise InputError(f"“{shorten(text)}” is not a gestation such as 32+4") from None
        if days >= 140 * WEEK:  # no pregnancy lasts 140 weeks, so the number counts days
            days /= WEEK
    if not 20 * WEEK <= days < 46 * WEEK:
        raise InputError(f"a gestation of “{shorten(text)}” is outside 20 to 45 weeks")
    return math.floor(days + 0.5)


def shorten(text: str) -> str:
    """A user's text, cut to a length that fits in a message."""
    return text if len(text) <= 40 else text[:39] + "…"


def _plain_numbers(column: pd.Series) -> Array | None:
    """The column as floats, if every cell is a bare number below `LARGEST` or empty."""
    try:
        cells = pa.array(column.array, from_pandas=True)
        if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        numbers = cells.cast(pa.float64())
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError):
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    return None if (np.abs(values) >= LARGEST).any() else values


def _ungroup(text: str, unit: str | None, dimension: Dimension, grouping: bool) -> str:
    """Drop thousands separators, and turn a decimal comma into a point.

    ``3,562`` is thousands only in grams, days and millimetres. In kilograms it is a decimal.
    """
    if match := _GROUPED.match(text):
        mark, tail = match[1], text[match.end() :]
        unit = unit_named(tail, dimension) or unit
        certain = mark not in ",." or tail[:1] in (",", ".") or match[0].count(mark) > 1
        # Nobody means 152,188 days.
        likely = grouping and (unit == "g" or (unit in ("days", "mm") and len(match[0]) == 5))
        if likely and not certain and unit == "days" and mark == ".":
            raise InputError(f"“{text}” could be thousands or a decimal: drop the point")
        if certain or likely:
            text = match[0].replace(mark, "") + tail
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _size(term: re.Match[str]) -> float:
    if term["number"]:
        size = float(term["number"])
    else:
        size = float(term["whole"] or 0) + float(term["above"]) / float(term["below"])
    if size >= LARGEST:
        raise InputError(f"“{shorten(term[0])}” is not a number")
    return size
