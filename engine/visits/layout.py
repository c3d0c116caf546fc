"""Which columns of a table are read as what. Their values settle what their headers leave open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from ..errors import AmbiguousInputError
from ..io.quantities import shorten
from ..units import FACTORS, PARTS, USUAL_PARTS, unit_named
from .amounts import amounts, remainders, whole_unit
from .columns import Choices, Column, candidates, header_words, match_columns, recognise, with_index
from .fields import FIELDS, Field
from .hints import are_dates, groups_children, suggested_field
from .long_form import spread_out
from .notes import Notes

_LONG = ("value", "variable", "unit")
_AT_BIRTH = FIELDS["gestation"].names.split().index("gestation")
"""The names of a gestation before this one say that it is the one at birth."""
_NAMES = ("name", "patientname", "childname")
_HEADED_BY_UNIT = {"age": ("years", "months"), "weight": ("lb", "oz")}
"""A column headed by one of these units alone, as ENA heads its ages."""
_ROW_NUMBERS = ("id", "recordid")
_MOSTLY = 0.9
_AGREEING = 0.01
"""Two columns hold the same measurement if they differ by no more than this share."""


@dataclass(frozen=True)
class Layout:
    """``table`` has a column for each measure, even if the user's was ``long``: one row a measurement.

    ``question`` is what must be settled before it can be scored. ``roles`` says which headers
    are read as a site or a covariate.
    """

    table: pd.DataFrame
    columns: dict[str, Column]
    notes: Notes
    long: bool = False
    question: AmbiguousInputError | None = None
    roles: dict[str, str] = field(default_factory=dict)

    @cached_property
    def unread(self) -> list[str]:
        read = {one.header for column in self.columns.values() for one in column.all}
        read.update(self.roles)
        return [header for header in self.table.columns.tolist() if header not in read]

    def describe(self) -> str:
        """What each column was read as, and which were not read."""
        parts = []
        for key, column in self.columns.items():
            spec = FIELDS.get(key, Field(key, ""))
            headers = [
                f"“{one.header}”" + (f" ({unit})" if (unit := one.unit or spec.unit) else "")
                for one in column.all
            ]
            parts.append(
                f"{(' plus ' if column.added else ' or else ').join(headers)} as {key.replace('_', ' ')}"
            )
        parts += [f"“{header}” as {role}" for header, role in self.roles.items()]
        unread = [f"“{shorten(header)}”" for header in self.unread]
        text = f"Read {', '.join(parts)}. " if parts else ""
        return text + (f"Not read: {', '.join(unread)}." if unread else "Every column was read.")


def find_layout(table: pd.DataFrame, choices: Choices, extra: Sequence[str] = ()) -> Layout:
    """``extra`` names measures beyond the built-in ones."""
    table, notes = _plain(table), Notes()
    own = {key: name for key, name in choices.columns.items() if key in _LONG}
    columns = match_columns(table.columns.tolist(), Choices(own))
    if long := {"variable", "value"} <= columns.keys():
        named = {*extra, *choices.columns.values()}
        table = spread_out(
            table, columns, lambda n: n in named or recognise(n) or suggested_field(n), notes
        )
    rest = {**choices.columns, **dict.fromkeys(_LONG, "")}
    found = candidates(table.columns.tolist(), replace(choices, columns=rest), extra)
    dates = [key for key in ("birth_date", "date") if key in found and key not in choices.columns]
    if (
        len({"birth_date", "date"} & found.keys()) == 1
        and dates
        and not are_dates(table[found[dates[0]][0].header])
    ):
        del found[dates[0]]  # “measured” or “birth” can head much else
    for key, units in _HEADED_BY_UNIT.items():
        if key not in (*found, *choices.columns):
            headed = (
                Column(h, unit_named(h, FIELDS[key].dimension or "number"))
                for h in table.columns.tolist()
                if len(h) > 1
            )
            found |= {key: some} if (some := [one for one in headed if one.unit in units]) else {}
    table = _with_unit_columns(table, found)
    layout = Layout(table, {key: some[0] for key, some in found.items()}, notes, long)
    for key, some in found.items():
        try:
            column = _settle(
                layout,
                key,
                _with_its_part(layout, key, some, key in choices.columns),
                key in choices.columns,
            )
        except AmbiguousInputError as question:
            layout = replace(layout, question=layout.question or question)
        else:
            layout = (
                layout
                if column is some[0]
                else replace(layout, columns=layout.columns | {key: column})
            )
    return layout


def _with_unit_columns(table: pd.DataFrame, found: dict[str, list[Column]]) -> pd.DataFrame:
    """A column of units joins the cells of the field that it names or follows, or else alone suits."""
    headers, read = table.columns.tolist(), {one.header for some in found.values() for one in some}
    for header in (
        h for h in headers if h not in read and {"unit", "units", "uom"} & {*header_words(h)}
    ):
        units = table[header].astype(str).fillna("").str.strip()
        named = recognise(re.sub(r"(?i)units?|uom", "", header))
        suited = {
            key: some[0].header
            for key, some in found.items()
            if key in FIELDS
            and (dimension := FIELDS[key].dimension)
            and named in (key, None)
            and any(unit_named(word, dimension) for word in units.unique())
        }
        before = [own for own in suited.values() if own == headers[headers.index(header) - 1]]
        for own in before or suited.values():
            cells = table[own].astype(str).fillna("").str.strip()
            table = table.assign(
                **{own: cells.mask(cells.str.contains(r"\d$"), cells + " " + units)}
            )
        table = table.drop(columns=header) if suited else table
    return table


def _with_its_part(layout: Layout, key: str, found: list[Column], chosen: bool) -> list[Column]:
    """The part that is left over may be headed by its unit alone, as “oz” after “Weight (lb)”."""
    first, headers = found[0], layout.table.columns.tolist()
    units = PARTS.get(whole_unit(key, first) or "", ())
    if chosen and len(found) > 1 and not units:
        whole = next((big for big, small in USUAL_PARTS.items() if small == found[1].unit), None)
        return [replace(first, unit=whole or first.unit), found[1]]
    if chosen and len(found) > 1:
        return [first, replace(found[1], unit=found[1].unit or units[0])]
    later = headers[headers.index(first.header) + 1 :]
    for header in later[: None if key == "weight" else 1] if units and not chosen else []:
        words = [
            word
            for word in header_words(header)
            if word not in ("and", "plus", "extra", "additional")
        ]
        unit = unit_named("".join(words), FIELDS[key].dimension or "number")
        if unit in units and header in layout.unread and Column(header, unit) not in found:
            return [*found, Column(header, unit)]
    return found


def _settle(layout: Layout, key: str, found: list[Column], chosen: bool) -> Column:
    """One field's several columns as one."""
    table, spec = layout.table, FIELDS.get(key)
    if len(found) == 1 or spec is None:
        return found[0]
    if key == "id":
        return (
            replace(found[0], others=(found[1],), added=True)
            if chosen
            else _child_id(layout, found)
        )
    if not spec.dimension:
        if found[0].rank == found[1].rank and not table[found[0].header].equals(
            table[found[1].header]
        ):
            raise _which(key, *found[:2])
        return found[0]
    size = {one: FACTORS[spec.dimension].get(whole_unit(key, one) or "", 0) for one in found}
    parts = sorted(found, key=lambda one: -size[one])
    if all(b.unit in PARTS.get(whole_unit(key, a) or "", ()) for a, b in pairwise(parts)):
        parts = [
            replace(one, unit=whole_unit(key, one), is_part=place > 0)
            for place, one in enumerate(parts)
        ]
        values = [amounts(table, key, one).values for one in parts]
        both, fits = remainders(key, parts[-2], values[-2], values[-1])
        # A stray misfit is a slip in its row, unless the two columns say the same there.
        same = np.abs(values[-2] - values[-1]) < FACTORS[spec.dimension][parts[-2].unit or ""]
        if chosen or (
            both.any() and fits.sum() > np.sum(both & ~fits) and not np.any(same & ~fits)
        ):
            return replace(parts[0], others=tuple(parts[1:]), added=True)
    if spec.dimension == "time":  # the finest unit is the most exact
        found = sorted(
            found,
            key=lambda one: (key == "gestation" and one.rank >= _AT_BIRTH, size[one] or np.inf),
        )
    parsed = {one: amounts(table, key, one) for one in found}
    # A column of which nothing can be read is left to be asked about.
    first, *others = [
        one for one, p in parsed.items() if np.isfinite(p.values).any() or not p.bad_rows.size
    ] or found[:1]
    ours = parsed[first].values
    for other in others:
        theirs = parsed[other].values
        both, step = np.isfinite(ours + theirs), max(size[first], size[other])
        rounding = step if spec.dimension == "time" else step / 2 if first.unit != other.unit else 0
        agree = np.abs(ours - theirs)[both] <= rounding + _AGREEING * ours[both]
        settled = (key == "gestation" and first.rank < _AT_BIRTH <= other.rank) or (
            key == "length" and says_standing(first.header) != says_standing(other.header)
        )
        if both.any() and agree.mean() < _MOSTLY and not settled:
            raise _which(key, first, other)
    if key == "gestation":
        others = [one for one in others if (one.rank < _AT_BIRTH) == (first.rank < _AT_BIRTH)]
    return replace(first, others=tuple(others))


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """With each named level of its index as a column, and with cells such as lists as text."""
    table = with_index(table if table.columns.dtype == "str" else table.rename(columns=str))
    texts = {
        name: table[name].astype(str)
        for name, kind in table.dtypes.items()
        if kind == "object" and pd.api.types.infer_dtype(table[name]).startswith("mixed")
    }
    return table.assign(**texts) if texts else table


def says_standing(header: str) -> bool:
    """Whether a column of lengths is headed as a height."""
    return not re.search(r"(?i)len|8306", header)


def _child_id(layout: Layout, found: list[Column]) -> Column:
    """An “id” that never repeats numbers the rows, if another column numbers the children."""
    first, table = found[0], layout.table
    if "".join(header_words(first.header)) not in _ROW_NUMBERS or not table[first.header].is_unique:
        return first
    repeating = (one for one in found[1:] if "".join(header_words(one.header)) not in _NAMES)
    sex = table[layout.columns["sex"].header] if "sex" in layout.columns else None
    return next((one for one in repeating if groups_children(table[one.header], sex)), first)


def _which(key: str, first: Column, second: Column) -> AmbiguousInputError:
    return AmbiguousInputError(
        f"Both “{first.header}” and “{second.header}” could be the {FIELDS[key].label.lower()}. "
        "Which is meant?",
        f'--column {key}="{first.header}"',
        {f"“{one.header}”": ("column", key, one.header) for one in (first, second)},
    )
