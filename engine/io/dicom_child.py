"""What a DICOM header says of the child, and how well it knows the age."""

import datetime as dt
import hashlib
import re
from dataclasses import dataclass
from typing import Any

from ..child import Child, Sex
from ..units import MONTH, WEEK, YEAR
from .dates import day_number

_OLDEST = 110 * YEAR
"""Days. A greater age is an anonymiser's placeholder."""
_DUMMY = "The header's age is not used: it looks like an anonymiser's placeholder."


@dataclass(frozen=True)
class _Unit:
    """An age of fewer than ``least`` completed units is too coarse to score.

    Half a unit then moves the z of a head's circumference by more than about 0.6.
    """

    name: str
    days: float
    least: int


_UNITS = {
    "D": _Unit("days", 1, 0),
    "W": _Unit("weeks", WEEK, 0),
    "M": _Unit("months", MONTH, 1),
    "Y": _Unit("years", YEAR, 2),
}


@dataclass(frozen=True)
class Patient:
    """Enough of a header to tell two patients apart. What it leaves blank is None.

    ``id`` and ``name`` are digests, too short to be traced back. ``born`` is days since 1970.
    """

    id: str | None = None
    name: str | None = None
    born: float | None = None

    def is_unlike(self, other: "Patient") -> bool:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def patient_of(header: Any) -> Patient:
    born = date_of(header, "PatientBirthDate")
    day = day_number(born) if born and not _is_dummy(born) else None
    return Patient(_digest(header.get("PatientID")), _digest(header.get("PatientName")), day)


def _digest(text: object) -> str | None:
    """The same for any letter case, punctuation and order of words."""
    words = sorted(re.findall(r"[^\W_]+", str(text or "").casefold()))
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:5] if words else None


def child_of(header: Any) -> tuple[Child, float, str]:
    """The child, the days by which its age may be off either way, and why an age was not used."""
    sex = next((one for one in Sex if one.letter == header.get("PatientSex")), None)
    age, within, why_not = _age(header)
    return Child(sex, age), within, why_not


def date_of(header: Any, tag: str) -> dt.date | None:
    try:
        return dt.date.fromisoformat(str(header.get(tag)).replace(".", ""))
    except ValueError:
        return None


def _age(header: Any) -> tuple[float | None, float, str]:
    """Anonymisers rewrite dates, so a stated age overrules those that it does not bear out."""
    born, scanned = date_of(header, "PatientBirthDate"), date_of(header, "StudyDate")
    days = _days_between(born, scanned) if born and scanned else None
    stated = re.fullmatch(r"(\d{1,3})([DWMY])", str(header.get("PatientAge") or ""))
    if not stated:
        return (days, 0, "") if days else (None, 0, _DUMMY if born and scanned else "")
    count, unit = int(stated[1]), _UNITS[stated[2]]
    # Scanners round an age down or to the nearest unit. Equal dates need an age in days or weeks.
    agrees = days is not None and abs(days - count * unit.days) <= unit.days + 1
    if agrees and (days or unit.days <= WEEK):
        return days, 0, ""
    if count * unit.days > _OLDEST or (
        count == 0 and (unit.days == 1 or (born and born == scanned))
    ):
        return None, 0, _DUMMY
    if count < unit.least:
        return (
            None,
            0,
            f"The header gives the age in whole {unit.name}, too coarse for so young a child.",
        )
    within = unit.days / 2 if unit.days > 1 else 0
    return count * unit.days + within, within, ""


def _days_between(born: dt.date, scanned: dt.date) -> int | None:
    """None for dummy dates."""
    days = (scanned - born).days
    return None if _is_dummy(born) or _is_dummy(scanned) or not 0 <= days <= _OLDEST else days


def _is_dummy(date: dt.date) -> bool:
    """Anonymisers that keep only the year write 1 January."""
    return (date.month, date.day) == (1, 1)
