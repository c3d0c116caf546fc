"""The result of `measure` for many scans: a table, in which a repeated id is one child's course."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, get_args

import numpy as np
import pandas as pd

from ..centiles.reference import CentileReference
from ..child import Child
from ..cohorts.many import Many, Outcome
from ..cohorts.members import Member
from ..cohorts.scans import open_scan
from ..cranium.change import measured_change
from ..cranium.reference import HeadReference
from ..errors import InputError
from ..io.dates import format_date, latest_today
from ..io.export import append_columns
from ..progress import Progress
from ..result import Result
from ..units import format_gestation
from .assessment import Assessment, assess
from .case import Case, KeptScan
from .identity import Doubt, doubts_about
from .measuring import reading_row
from .reading import Reading


@dataclass(frozen=True, repr=False, kw_only=True)
class Batch(Result):
    """The table, and for each of its rows the reading or the reason that there is none."""

    outcomes: list[Outcome[Reading]]

    def record(self) -> Assessment:
        """Make the record of the one child whose scans these are."""
        if len({one.member.id for one in self.outcomes}) > 1:
            raise InputError("A report is of one child. Give a table of scans with one id.")
        scans = []
        for one in self.outcomes:
            name, reading = one.member.name, one.found
            if reading is None:
                raise InputError(f"The report would leave out “{name}”: {one.note}")
            if reading.child.age is None or reading.child.sex is None:
                raise InputError(f"The report needs the sex and the age at “{name}”.")
            scans.append((one.member, reading))
        if fact := _torn(scans):
            raise InputError(f"The rows give the child more than one {fact}.")
        member, first = scans[0]
        child, last = first.child, max(reading.child.age or 0 for _, reading in scans)
        case = Case(
            label=member.id,
            sex="" if child.sex is None else child.sex.letter,
            birth_date=format_date(member.born) if member.born + last <= latest_today() else "",
            gestation=format_gestation(child.gestation) if child.gestation else "",
            treated=child.treated,
            scans=tuple(
                replace(KeptScan.of(f"{one.child.age}d", one.scan), confirmed=get_args(Doubt))
                for _, one in scans
            ),
        )
        return assess(case, first.centiles, first.head)


def measure_batch(
    many: Many,
    norms: tuple[HeadReference, CentileReference],
    told: Child,
    progress: Progress,
    **of_meshes: Any,
) -> Batch:
    """Give a row to each scan. Only a table's ids make several of them one child's."""

    def read(member: Member, stage: Progress) -> Reading:
        age = member.child.corrected_age
        opened = open_scan(member.source, member.landmarks, stage, age=age, **of_meshes)
        return Reading.of(opened.scan, *norms, member.child)

    outcomes, table = many.each(read, told, progress), many.table
    rows = [reading_row(one.found) if one.found else {} for one in outcomes]
    notes = [[row.pop("note", ""), one.note] for row, one in zip(rows, outcomes, strict=True)]
    if table is None:
        table = pd.DataFrame({"file": [str(many.folder / one.name) for one in many.members]})
    else:
        for index, (change, note) in _changes(outcomes).items():
            rows[index]["vault_change_mm"] = round(change, 2) + 0.0
            notes[index].append(note)
    added = pd.DataFrame(rows, index=table.index)
    added["note"] = [" ".join(filter(None, texts)) for texts in notes]
    found = Result.of_rows([*many.remarks], append_columns(table, dict(added.items())))
    return Batch(**vars(found.read_from(*many.inputs)), outcomes=outcomes)


def _torn(scans: list[tuple[Member, Reading]]) -> str:
    """The first fact in which the scans of one id are of different children, if any."""
    facts: dict[str, set[Any]] = {
        "sex": {one.child.sex for _, one in scans} - {None},
        "date of birth": {member.born for member, _ in scans if np.isfinite(member.born)},
        "gestation": {one.child.days_early for _, one in scans},
    }
    return next((name for name, values in facts.items() if len(values) > 1), "")


def _changes(outcomes: list[Outcome[Reading]]) -> dict[int, tuple[float, str]]:
    """By row, the mean outward change since that child's last scan, and any note on it.

    The order is that of the ages, or else of the rows.
    """
    children: dict[str, list[tuple[int, Reading]]] = {}
    for index, one in enumerate(outcomes):
        if one.found:
            children.setdefault(one.member.id, []).append((index, one.found))
    changes: dict[int, tuple[float, str]] = {}
    for scans in children.values():
        if fact := _torn([(outcomes[index].member, one) for index, one in scans]):
            note = f"No change is given: this id has more than one {fact}."
            changes |= {index: (np.nan, note) for index, _ in scans}
            continue
        if dated := [one for one in scans if one[1].child.age is not None]:
            scans = sorted(dated, key=lambda one: one[1].child.age or 0)
        for (_, earlier), (index, later) in pairwise(scans):
            change = np.nan
            with suppress(InputError):
                change = measured_change(later.scan, earlier.scan).mean_depth
            changes[index] = change, " ".join(doubts_about(later.scan, [earlier.scan]).values())
    return changes
