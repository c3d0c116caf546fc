"""The results of `project` for a head."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..centiles.forecast import CONDITION
from ..child import days_early
from ..cohorts.scans import Opened
from ..cranium.fusion import parse_suture
from ..errors import InputError
from ..io.export import append_columns
from ..result import Result, Shape
from ..validation import Cell, Table
from ..visits.columns import Choices, match_columns
from ..visits.measures import measure_named
from ..visits.reading import read_visits
from .measuring import measured
from .outlook import HELD, Heads, Outlook
from .reading import Reading


def outlook_of_table(table: pd.DataFrame, told: Outlook, choices: Choices) -> Outlook:
    """With the visits of the one child in a table, whose age becomes that of the last."""
    if "id" not in match_columns(table.columns, choices):
        read_visits(table, choices, given=told.child)  # asks about a column that could be one
        table = append_columns(table, {"id": np.zeros(len(table), int)})
        choices = replace(choices, columns={**choices.columns, "id": "id"})
    visits = read_visits(table, choices, given=told.child)
    for row, topic, level, text in visits.notes.each():
        if level == "error":
            raise InputError(f"Row {table.index[row]}, {topic}: {text}.")
    if np.isnan(visits.age).all():
        raise InputError("No row of the table has an age.")
    child = visits.child_at(int(np.nanargmax(visits.age)))
    if any(np.ptp(values) for values in (visits.child, visits.sex, days_early(visits.gestation))):
        raise InputError(
            "The table holds more than one id, sex or gestation. Give one child's visits."
        )
    visits = replace(visits, child=np.zeros(len(visits), int))
    return replace(told, child=child.filled_from(told.child), visits=visits)


def forecast_result(outlook: Outlook, age: float | None) -> Result:
    """Of a head without a scan, at days since birth."""
    if outlook.child.sex is None or age is None:
        raise InputError("Give the sex and the age, or a file for the child.")
    head, heads = outlook.head, outlook.at(np.array([age]))
    ahead = _describe(outlook, heads)
    skin = head.anatomy.portrait(head.model.points(heads.coefficients[0]))
    remarks = [] if outlook.visits is None else [outlook.visits.how_read, *outlook.visits.remarks]
    return replace(
        ahead, data=ahead.data | {"forecast": ahead.data}, shape=Shape.of(skin), remarks=remarks
    )


def scan_forecast_result(
    reading: Reading, opened: Opened, outlook: Outlook, age: float | None, fused: str | None = None
) -> Result:
    """The scan's own result, with its skin, or a CT's calvaria, grown to an age.

    The ``outlook`` is that of the child's whole record, and starts from this scan.
    """
    now, to_head = measured(reading, opened), reading.scan.to_head
    if fused and age is None:
        raise InputError("Give the age to which the head is to grow with the suture fused.")
    ages = np.array([reading.child.age if age is None else age])
    heads = outlook.at(ages)
    ahead, bone = _describe(outlook, heads), reading.scan.surface("bone")
    if fused:
        outlook = replace(outlook, fused=parse_suture(fused))
        heads = outlook.at(ages)
        ahead = _beside(_describe(outlook, heads), ahead, outlook)
    mesh = bone[0] if bone else to_head.mesh(opened.surface)
    shape = Shape.of(mesh.with_vertices(to_head.inverse(heads.move(mesh.vertices)[0])))
    if age is None:
        return Result(
            now.sentences,
            now.data | {"forecast": ahead.data},
            now.tables,
            shape=shape,
            rows=now.rows,
        )
    data = now.data | {
        "forecast": ahead.data,
        "warnings": now.data["warnings"] + ahead.data["warnings"],
    }
    return replace(
        ahead,
        sentences=ahead.sentences + now.sentences,
        data=data,
        tables=ahead.tables + now.tables,
        shape=shape,
    )


def _beside(fused: Result, typical: Result, outlook: Outlook) -> Result:
    """Growth with a fused suture, beside typical growth."""
    rows: list[list[Cell]] = [
        [own[0], own[1], usual[1]]
        for own, usual in zip(fused.tables[0].rows, typical.tables[0].rows, strict=True)
    ]
    return replace(
        fused,
        data=fused.data | {"fused": outlook.fused, "evidence": "modelled", "typical": typical.data},
        tables=[Table("Forecast", ["Measure", "Fused (modelled)", "Typical growth"], rows)],
    )


def _describe(outlook: Outlook, heads: Heads) -> Result:
    """The measures at one age, with their ranges."""
    source, child = outlook.head.provenance, outlook.child.at(float(heads.ages[0]))
    later = f", {CONDITION}" if outlook.seen is not None and heads.ages[0] > outlook.seen else ""
    lead = (
        f"The head at {child.describe_age()}"
        if outlook.fused
        else f"The most likely head at {child.describe_age()}{later}"
    )
    heading = f"{lead}. {outlook.basis}"
    measures, ranges, rows = {}, {}, []
    for name, estimate in heads.measures.items():
        spec, measures[name] = measure_named(name), float(estimate.expected[0])
        if estimate.high[0] > estimate.low[0]:
            ranges[name] = [float(estimate.low[0]), float(estimate.high[0])]
        row: list[Cell] = [
            spec.label,
            spec.format(measures[name]),
            " to ".join(map(spec.format, ranges.get(name, []))),
        ]
        rows.append(row)
    warnings = [HELD] if outlook.held and not outlook.fused else []
    data = child.data() | {
        "measures": measures,
        "ranges": ranges,
        "held": outlook.held,
        "spread": source.spread_label,
        "reference": source.label,
        "description": heading,
        "warnings": warnings,
    }
    sentences = [heading, *warnings, f"Reference: {source.label}."]
    if outlook.visits is not None:
        sentences[-1] += f" The size follows the growth chart: {outlook.centiles.title}."
    table = Table("Forecast", ["Measure", "Expected", f"90% range ({source.spread_label})"], rows)
    return Result(
        sentences,
        data,
        [table],
        rows=Table("", ["age_days", *measures], [[child.age, *measures.values()]]),
    )
