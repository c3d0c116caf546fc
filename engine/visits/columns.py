"""What the headers of a table say: which field each column holds, and in which unit."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import pandas as pd

from ..errors import InputError
from ..io.dates import DateOrder
from ..units import Dimension, unit_named
from .fields import COMPLETED_MONTHS, FIELDS, Field

_FILLERS = frozenset(["of", "the", "s"])
_QUALIFIERS = frozenset(
    ["in", "child", "baby", "infant", "patient", "pt", "current", "today", "measured"]
)
"""Words that leave a header's meaning as it is."""
_FORMAT = re.compile(
    r"(?i)[(\[]\s*(?:[dmy/.\- ]{6,}|\w ?/ ?\w|\d+|\d ?=[^)\]]*|w\w* ?\+ ?d\w*)\s*[)\]]"
)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_NAMES = {key: spec.names.split() for key, spec in FIELDS.items()}


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Whatever is left out is read from the table itself.

    ``columns`` maps fields to headers (an empty one says that the table lacks the field, and
    ``A+B`` adds two columns), and ``units`` maps
    fields to units. ``male_code`` is the number that means male, where sex is a number.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    male_code: int | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Column:
    """``unit`` is the one that the header or the user states.

    The ``others`` hold the same field. They are ``added`` to this one, as months to years, or
    else fill its blanks. One that is added ``is_part``. ``rank`` is the place of its name among the
    field's. ``point`` is what the user says of a gestation's decimal point.
    """

    header: str
    unit: str | None = None
    rank: int = 0
    others: tuple["Column", ...] = ()
    added: bool = False
    is_part: bool = False
    point: str | None = None

    @property
    def all(self) -> tuple["Column", ...]:
        return (self, *self.others)


def recognise(header: str) -> str | None:
    """The field that a header names, if any."""
    return next(iter(_meanings(header)), None)


def candidates(
    headers: Iterable[str], choices: Choices, extra: Iterable[str] = ()
) -> dict[str, list[Column]]:
    """The columns whose headers could mean each field, or each ``extra`` measure, likeliest first."""
    headers = list(headers)
    keys = [*FIELDS, *(name for name in extra if name not in FIELDS)]
    if unknown := [key for key in (*choices.columns, *choices.units) if key not in keys]:
        raise InputError(f"“{unknown[0]}” is no field. The fields are: {', '.join(keys)}.")
    chosen = {
        key: [
            find_header(one, headers)
            for one in (name.split("+", 1) if _is_sum(name, headers) else [name])
            if one
        ]
        for key, name in choices.columns.items()
    }
    free = [header for header in headers if not any(header in some for some in chosen.values())]
    found: dict[str, list[Column]] = {}
    for key in keys:
        if key in ("variable", "unit") and "value" not in found:
            continue
        names = (
            chosen[key]
            if key in chosen
            else [
                h
                for h in free
                if key in _meanings(h)
                or (key not in FIELDS and header_words(h) == header_words(key))
            ]
        )
        columns = sorted(
            (_column(key, name) for name in names), key=lambda one: 0 if key in chosen else one.rank
        )
        if columns and (unit := choices.units.get(key)):
            columns[0] = replace(columns[0], unit=(unit := _chosen_unit(key, unit)), point=unit)
        if columns:
            found[key] = columns
            free = [header for header in free if header != columns[0].header]
    return found


def match_columns(
    headers: Iterable[str], choices: Choices, *, extra: Iterable[str] = ()
) -> dict[str, Column]:
    """The likeliest of the `candidates`."""
    return {key: found[0] for key, found in candidates(headers, choices, extra).items()}


def _is_sum(name: str, headers: list[str]) -> bool:
    return "+" in name and header_words(name) not in map(header_words, headers)


def find_header(name: str, headers: Iterable[str]) -> str:
    """The header that a user means, whatever its case and punctuation."""
    headers = list(headers)
    alike = [header for header in headers if header_words(header) == header_words(name)]
    if name not in headers and not alike:
        raise InputError(f"There is no column “{name}”. There are: {', '.join(headers[:30])}.")
    return name if name in headers else alike[0]


def header_words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header).lower().replace("²", "2")
    return re.findall(r"[^\W_]+|[\"″]", spaced)


@lru_cache(maxsize=4096)
def _meanings(header: str) -> dict[str, tuple[int, str | None]]:
    """The fields that a header could name, each with the name's rank and the unit."""
    if not 0 < len(header) < 80 or not re.match(r"\W*(?:[^\W\d]|\d{4,5}-\d$)", header):
        return {}
    return {key: match for key in FIELDS if (match := _match(_FORMAT.sub("", header), key))}


def _match(header: str, key: str) -> tuple[int, str | None] | None:
    # A synonym in brackets adds nothing, as in “Head circumference (OFC)”.
    header = _BRACKETS.sub(
        lambda m: " " if "".join(header_words(m[1])) in _NAMES[key] else m[0], header
    )
    dimension = FIELDS[key].dimension
    words = [word for word in header_words(header) if word not in _FILLERS]
    completed = "completed" in words
    words = [word for word in words if word != "completed"]
    bare = [
        w
        for place, w in enumerate(words, 1)
        if w not in _QUALIFIERS or (w, place) == ("in", len(words))
    ]
    bare = (
        [word for word in bare if not dimension or word not in ("at", "visit")]
        if "visit" in bare
        else bare
    )
    if key == "gestation":  # the current one, or that at a visit, is not the one at birth
        bare = [word for word in words if word not in ("in", "child", "baby", "infant", "s")]
    for whole in ("".join(words), "".join(bare)):
        found = []
        for rank, name in enumerate(_NAMES[key]):
            rest = whole[len(name) :]
            unit = unit_named(rest, dimension) if dimension and whole.startswith(name) else None
            if unit or whole == name:
                # “hcircm” is in cm, not m: a whole name beats the longer unit, and that the shorter.
                found.append((bool(rest), -len(rest), rank, unit))
        if found:
            *_, rank, unit = min(found)
            return rank, COMPLETED_MONTHS if completed and unit == "months" else unit
    return None


def stated_unit(header: str, dimension: Dimension) -> str | None:
    """The last of a header's words that is a unit."""
    return next(
        filter(None, (unit_named(word, dimension) for word in header_words(header)[::-1])), None
    )


def _column(key: str, header: str) -> Column:
    if match := _meanings(header).get(key):
        return Column(header, match[1], match[0])
    dimension = FIELDS[key].dimension if key in FIELDS else None
    return Column(header, stated_unit(header, dimension) if dimension else None)


def _chosen_unit(key: str, word: str) -> str:
    spec = FIELDS.get(key, Field(key, ""))
    unit = word if word in spec.also else unit_named(word, spec.dimension or "number")
    if unit is None:
        raise InputError(f"“{word}” is not a unit of {key}.")
    return unit


def with_index(table: pd.DataFrame) -> pd.DataFrame:
    """Turn each named level of the index into a column, unless a column has its name."""
    levels = [name for name in table.index.names if isinstance(name, str) and name not in table]
    return table.reset_index(levels) if levels else table
