"""Dates in common spellings, as whole days since 1970. Times and zones play no part."""

import datetime as dt
import re
from typing import Literal

import pandas as pd

from ..errors import InputError
from .quantities import LONGEST, Parsed, distinct_cells, parse_column, shorten

DateOrder = Literal["dmy", "mdy"]

_EPOCH = dt.date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = dt.date(1899, 12, 30).toordinal()
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)
}
_TIME = r"(?i)(?:T|,?\s{1,9}(?:at\s{1,9})?)\d{1,2}:\d\d.*$"
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(?:\d{4}|\d\d)\.?")


def order_evidence(column: pd.Series) -> dict[str, str]:
    return orders_among(distinct_cells(_without_times(column))[1])


def orders_among(dates: list[str]) -> dict[str, str]:
    """An example of each kind of date: one that only ``dmy`` or ``mdy`` reads, or ``either``."""
    examples: dict[str, str] = {}
    for cell in dates:
        if match := _DAY_AND_MONTH.fullmatch(cell):
            first, second = int(match[1]), int(match[2])
            if first != second and min(first, second) <= 12 and max(first, second) <= 31:
                examples.setdefault(
                    "dmy" if first > 12 else "mdy" if second > 12 else "either", cell
                )
    return examples


def parse_dates(column: pd.Series, order: DateOrder | None, *, from_1904: bool = False) -> Parsed:
    """Some workbooks count their serial days ``from_1904``."""

    def parse(cell: str) -> float:
        return parse_date(cell, order) + (1462 if from_1904 and _SERIAL.fullmatch(cell) else 0)

    return parse_column(_without_times(column), parse)


def day_number(date: dt.date) -> int:
    return date.toordinal() - _EPOCH


def latest_today() -> int:
    """The date that it is in the easternmost time zone."""
    return day_number(dt.datetime.now(dt.UTC) + dt.timedelta(hours=14))


def parse_date(text: str, order: DateOrder | None = None) -> float:
    """One date. Without an ``order``, a date that reads both ways is refused."""
    cell = text.strip() if len(text.strip()) <= LONGEST else ""
    cell = _WEEKDAY.sub("", re.sub(_TIME, "", cell).strip().lower())
    cell = re.sub(r"(?<=\d{4})(:\d\d){3}$", "", cell)  # as SAS writes a time
    if _SERIAL.fullmatch(cell):
        return int(cell[:5]) + _SPREADSHEET_EPOCH - _EPOCH
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:\.0)?", cell):
        cell = "-".join(match.groups())
    words = [word for word in re.findall(r"[^\W\d_]+", cell) if word not in _FILLERS]
    numbers = re.findall(r"\d+", cell)
    if len(words) == 1 and words[0] in _MONTH_NUMBERS and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        month = str(_MONTH_NUMBERS[words[0]])
    elif not words and len(numbers) == 3 and len(numbers[0]) == 4:
        year, month, day = numbers
    elif _DAY_AND_MONTH.fullmatch(cell):
        day, month, year = numbers
        if order is None and int(day) != int(month) and max(int(day), int(month)) <= 12:
            raise InputError(
                f"“{shorten(text)}” could be day or month first: write it like 1 Mar 2026"
            )
        if order == "mdy" or (order is None and int(month) > 12):
            day, month = month, day
    else:
        raise InputError(f"“{shorten(text)}” is not a date such as 2026-03-01 or 1 Mar 2026")
    try:
        return day_number(dt.date(_full_year(year), int(month), int(day)))
    except (ValueError, OverflowError):
        raise InputError(f"“{shorten(text)}” is not a day in the calendar") from None


def format_date(days: float) -> str:
    return dt.date.fromordinal(int(days) + _EPOCH).isoformat()


_FILLERS = ("st", "nd", "rd", "th", "of")


def _without_times(column: pd.Series) -> pd.Series:
    return column.astype(str).str.replace(_TIME, "", regex=True)


def _full_year(digits: str) -> int:
    """Two digits mean the latest such year that is at most next year."""
    if len(digits) == 2:
        latest = dt.date.today().year + 1
        return latest - (latest - int(digits)) % 100
    if not 1880 <= int(digits) <= 2200:
        raise ValueError(digits)
    return int(digits)
