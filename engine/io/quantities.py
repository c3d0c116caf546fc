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
from ..units import FACTORS, PARTS, WEEK, YEAR, Dimension, unit_named

BLANKS = frozenset(
    ["", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "missing", "-", "--", "–", "—", "."]
)

WEEKS_POINT_DAYS = "weeks.days"

LONGEST = 100
"""Characters in an amount or a date. It bounds the time that their patterns take."""
LARGEST = 1e15
"""No amount or coordinate reaches this, so arithmetic on them cannot overflow."""

_TERM = re.compile(
    r"\s*(?:(?:(?P<whole>\d+)[ -])?(?P<above>\d+)/(?P<below>[1-9]\d*)"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?))\s*(?P<unit>[^\d\s+]*)\s*"
)
_DECORATION = re.compile(r"^\(!\)|\(?!\)?$|(?<=[a-z.'\"]),|(?<=[a-z]) and ")
"""A record's mark for an unusual value, and what people write between the parts of one."""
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

    @property
    def blank(self) -> Array:
        blank = np.isnan(self.values)
        blank[self.bad_rows] = False
        return blank


def distinct_cells(column: pd.Series) -> tuple[Array, list[str]]:
    """The distinct cells of a column as trimmed text, and each row's index among them."""
    codes, cells = column.array.factorize()  # code -1 is a blank
    return codes, [*(str(cell).strip() for cell in cells.to_numpy(object)), ""]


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
    rest = _DECORATION.sub(" ", rest).strip()
    if twice := re.fullmatch(r"([^()]+)\(([^()]+)\)", rest):
        return _stated_twice(twice[1], twice[2], dimension, unit)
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
    if (
        len(terms) == 2
        and not terms[1]["unit"]
        and (first := unit_named(terms[0]["unit"], dimension)) in ("lb", "ft")
    ):
        factors[1] = FACTORS[dimension][PARTS[first][0]]
    if not all(factors) or factors != sorted(set(factors), reverse=True):
        raise InputError(f"“{shorten(text)}” is not a number with a known unit")
    sizes = [_size(term) for term in terms]
    for place in range(1, len(terms)):
        if sizes[place - 1] % 1 or sizes[place] * factors[place] > factors[place - 1] - 1e-9:
            raise InputError(
                f"the parts of “{shorten(text)}” do not fit together. Is one mistyped?"
            )
    return sign * float(np.dot(sizes, factors))


def _stated_twice(first: str, second: str, dimension: Dimension, unit: str | None) -> float:
    """Health records follow a value with the same in other units, or with its centile."""
    amount = parse_amount(first, dimension, unit)
    is_rank = re.search(r"%|centile|\bz\b|\bsds?\b", second)
    if not is_rank and abs(parse_amount(second, dimension) - amount) > 0.02 * abs(amount):
        raise InputError(f"“{shorten(first.strip())}” and “{shorten(second)}” are not the same")
    return amount


def parse_age(text: str) -> float:
    """Days from an age such as ``14d``, ``6w``, ``6mo`` or ``1.5y``."""
    days = parse_amount(text, "time")
    if not 0 <= days <= 125 * YEAR:
        raise InputError(f"“{shorten(text)}” is not an age between 0 and 125 years")
    return days


def parse_gestation(text: str, point: str | None = None) -> float:
    """Whole days from ``32+4``, ``32w4d``, ``32 4/7``, ``32/40``, ``term``, or bare weeks or days.

    ``point`` says whether ``30.6`` is decimal ``weeks``, or `WEEKS_POINT_DAYS`.
    """
    cell = re.sub(r"\s*/\s*(40|52)$", "", text.lower().strip()[:LONGEST])
    if cell in ("term", "full term", "full-term", "at term"):
        return 40 * WEEK
    match = _WEEKS_AND_DAYS.fullmatch(cell)
    if dotted := re.fullmatch(r"(\d\d)[.,]([0-6])\s*(?:w[a-z]*)?", cell):
        weeks, tenths = int(dotted[1]), int(dotted[2])
        if point is None and tenths > 1 and weeks < 37:  # otherwise it changes no corrected age
            raise InputError(
                f"“{shorten(text)}” could be {weeks}+{tenths} or {weeks}+{round(0.7 * tenths)}. Write which"
            )
        match = dotted if point == WEEKS_POINT_DAYS else None
    if match:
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


def parse_gestations(column: pd.Series, point: str | None = None) -> Parsed:
    """One cell such as 30.8 or 30.57 shows that the column's points are decimal."""
    if point is None and any(
        re.match(r"\d\d[.,]([7-9]|\d\d)", cell) for cell in distinct_cells(column)[1]
    ):
        point = "weeks"
    return parse_column(column, lambda cell: parse_gestation(cell, point))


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


def parse_point(text: str, dimensions: int) -> list[float]:
    """Read typed coordinates. Semicolons part them, as a comma may be a decimal mark."""
    parts = text.split(";")
    if len(parts) != dimensions:
        raise InputError(f"write {dimensions} numbers, with semicolons between them")
    return [parse_amount(part, "number") for part in parts]
