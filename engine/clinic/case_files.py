"""A child's record as a file, and as taken from a table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..centiles.builtin import who
from ..centiles.scored_table import ScoredTable
from ..centiles.worklist import child_names, child_rows
from ..cranium.reference import built_in_head
from ..errors import InputError
from ..io.archive import read_archive, write_archive
from ..io.dates import format_date, latest_today
from ..io.guards import naming, refusing
from ..io.quantities import BLANKS
from ..units import format_gestation
from ..visits.measures import measure_named
from ..visits.reading import Visits
from .assessment import assess
from .case import MAX_VISITS, Case, KeptScan, Visit

_TYPED = ("head", "length", "weight", "head_length", "head_width")


def write_case(case: Case, path: Path) -> None:
    """A scan from an older file loses its face too."""
    scans = tuple(replace(kept, data=KeptScan.of("", kept.scan).data) for kept in case.scans)
    write_archive(path, "case", replace(case, scans=scans))


def read_case(path: Path) -> Case:
    stored = read_archive(path)
    if stored.kind != "case":
        raise InputError(
            f"“{path.name}” is a reference of kind {stored.kind}, and not a case file."
        )
    with naming(path), refusing():
        case = stored.restored(Case)
        assess(
            case, who(), built_in_head()
        )  # a damaged record is refused before it replaces the open one
    return case


def case_from_table(results: ScoredTable, row: int, reference: str) -> Case:
    """The child that a row belongs to. A cell that could not be read is carried over as typed."""
    visits, rows = results.scores.visits, child_rows(results, row)
    rows = rows[np.argsort(visits.age[rows], kind="stable")]
    born = visits.born[row]
    if born + np.nanmax(visits.age[rows], initial=0) > latest_today():  # an anonymiser moved them
        born = np.nan
    merged: list[dict[str, str]] = []
    for one in rows:
        if np.isnan(visits.age[one]) and not any(_typed(visits, name, one) for name in _TYPED):
            continue  # a row that only enrols the child
        age = visits.age[one]
        when = f"{round(age, 2):g}d" if np.isnan(born) or age % 1 else format_date(born + age)
        cells = {name: text for name in _TYPED if (text := _typed(visits, name, one))}
        if "length" in cells and np.isfinite(visits.posture[one]):
            cells["posture"] = ("lying", "standing")[int(visits.posture[one])]
        if "weight" in cells and visits.oedema[one]:
            cells["oedema"] = "yes"
        if not merged or merged[-1]["when"] != when or cells.keys() & merged[-1].keys():
            merged.append({"when": when if np.isfinite(age) else ""})
        merged[-1] |= cells
    if len(merged) > MAX_VISITS:
        raise InputError(
            f"That id has {len(merged):,} visits. A child's record holds {MAX_VISITS}."
        )
    child = visits.child_at(row)
    parents: dict[str, Any] = {
        key: f"{mm[row] / 10:.5g}" for key, mm in visits.parents.items() if mm[row] > 0
    }
    return Case(
        label=child_names(results, np.array([row]))[0],
        sex="" if child.sex is None else child.sex.letter,
        birth_date=format_date(born) if np.isfinite(born) else "",
        gestation=format_gestation(child.gestation) if child.gestation else "",
        reference=reference,
        tape_error=results.change.tape_error if results.change else Case.tape_error,
        visits=tuple(Visit(**cells) for cells in merged),
        **parents,
    )


def _typed(visits: Visits, name: str, row: int) -> str:
    if name not in visits.values:
        return ""
    if np.isfinite(value := visits.values[name][row]):
        return f"{value / measure_named(name).scale:.5g}"
    cells = (
        (str(visits.cells[one.header].iloc[row]).strip(), one.unit)
        for one in visits.columns[name].all
    )
    typed = (
        f"{text} {unit}" if unit and text[-1:].isdigit() else text
        for text, unit in cells
        if text.lower() not in BLANKS
    )
    return " ".join(typed)
