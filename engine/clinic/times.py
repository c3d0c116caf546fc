"""The dates and ages that are typed in a record, as days since birth. None lies in the future."""

import re

import numpy as np

from ..errors import InputError
from ..io.dates import DateOrder, latest_today, orders_among, parse_date
from ..io.quantities import parse_age
from ..units import format_age
from .case import Case

_CALENDAR = 3
"""The days by which an age in calendar months may fall short of one in mean months."""


def date_order(case: Case, *more: str) -> DateOrder | None:
    """The order that the record's own dates show, as 14/10/2026 does."""
    dates = [
        case.birth_date,
        case.helmet,
        case.operation,
        *more,
        *(one.when for one in case.visits),
        *(one.when for one in case.scans),
    ]
    shown = orders_among([date.strip() for date in dates]).keys() - {"either"}
    return "dmy" if shown == {"dmy"} else "mdy" if shown == {"mdy"} else None


def day_of_birth(text: str, order: DateOrder | None) -> float:
    """Read a date of birth as days since 1970. A blank one is NaN."""
    day = parse_date(text, order) if text.strip() else np.nan
    if day > latest_today():
        raise InputError("the birth is in the future")
    return day


def age_at(text: str, born: float, order: DateOrder | None, within: float = 0) -> float:
    """Read an age or a date as days since birth. An age may be ``within`` days too great."""
    if text.strip().lower() in ("birth", "0"):
        return 0.0
    try:
        age = parse_age(text)
    except InputError:
        return _age_on(text, born, order)
    if age - within - _CALENDAR > (now := latest_today() - born):
        raise InputError(f"that is in the future: the child is {format_age(now)} old")
    return age


def _age_on(text: str, born: float, order: DateOrder | None) -> float:
    if len(re.findall(r"\d+|[a-z]+", text.lower())) < 3 and not re.fullmatch(r"\d{8}", text):
        raise InputError("write a date, or an age such as 14d, 6w, 6mo or 1.5y")
    day = parse_date(text, order)
    if np.isnan(born):
        raise InputError("a date needs the date of birth")
    if day < born:
        raise InputError("that is before the birth")
    if day > latest_today():
        raise InputError("that is in the future")
    return day - born
