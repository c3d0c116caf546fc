"""The PDF for the notes. Users' text reaches ``report.typ`` as data, never as markup."""

import datetime as dt
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.centiles.charts import Chart
from ..engine.centiles.wording import DISCLAIMER
from ..engine.child import Child
from ..engine.clinic.course import Sketch
from ..engine.io.files import atomic_write
from ..engine.provenance import Provenance
from ..engine.units import format_gestation
from ..engine.validation import Table
from .growth_chart import label_heights
from .sketches import sketch_colours
from .snapshot import snapshot
from .viewer import Scene

_TEMPLATE = Path(__file__).with_name("report.typ")
_VIEW_MARKS = {
    "oblique": "From the right front",
    "top": "From above: right on the right",
    "back": "From behind: right on the right",
    "front": "From the front: right on the left",
    "right": "From the right",
    "left": "From the left",
}


@dataclass(frozen=True)
class Part:
    """One page. ``pictures`` holds each scene under its caption, and ``subject`` names the scans."""

    sentences: list[str]
    sources: list[Provenance]
    charts: list[Chart] = field(default_factory=list)
    pictures: dict[str, Scene] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    sketches: list[Sketch] = field(default_factory=list)
    subject: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    facts: list[str]
    parts: list[Part]
    for_parents: list[str] = field(default_factory=list)


def child_facts(child: Child, when: str) -> list[str]:
    """For under a report's title. ``when`` is the birth or the age."""
    facts = [
        "" if child.sex is None else child.sex.noun.capitalize(),
        when,
        f"Gestation {format_gestation(child.gestation) if child.gestation else 'term'}",
        "After surgery or a helmet" if child.treated else "",
    ]
    return list(filter(None, facts))


def write_report(report: Report, path: Path) -> None:
    import typst

    content = vars(report) | {
        "date": dt.date.today().isoformat(),
        "parts": [_part(part) for part in report.parts],
        "disclaimer": DISCLAIMER,
    }
    pdf = typst.compile(_TEMPLATE.read_bytes(), sys_inputs={"content": json.dumps(content)})
    with atomic_write(path) as scratch:
        scratch.write_bytes(pdf)


def _part(part: Part) -> dict[str, Any]:
    return vars(part) | {
        "charts": [_chart(chart) for chart in part.charts],
        "sketches": [_sketch(sketch) for sketch in part.sketches],
        "pictures": [_picture(caption, scene) for caption, scene in part.pictures.items()],
        "sources": [source.summary for source in part.sources],
        "tables": [(table.head, table.text_rows()) for table in part.tables],
    }


def _picture(caption: str, scene: Scene) -> dict[str, Any]:
    """In the view that faces its finding and from above. A map is also seen from behind."""
    scale = next((vars(one.scale) for one in scene.layers if one.scale and one.scale.title), None)
    names = dict.fromkeys((scene.view.lower(), "top", *(["back"] if scale else [])))
    views = [
        {
            "png": list(snapshot(scene, view, size=340)),
            "marks": _VIEW_MARKS[view] if "R" in scene.marks else "",
        }
        for view in names
    ]
    return {"caption": caption, "views": views, "scale": scale}


def _sketch(sketch: Sketch) -> dict[str, Any]:
    points = np.vstack(list(sketch.lines.values()))
    xs, ys = np.append(points[:, 0], list(sketch.marks.values())), np.array(sketch.y_range)
    if sketch.to_scale:
        xs, ys = (
            (a.min() + a.max()) / 2 + np.ptp(points, axis=0).max() * np.array([-0.5, 0.5])
            for a in points.T
        )
    (x_ticks, across), (y_ticks, up) = (_axis(a.min(), a.max(), margin=0.07) for a in (xs, ys))
    return vars(sketch) | {
        "x_ticks": [(across(tick), f"{tick:g}") for tick in x_ticks],
        "y_ticks": [(1 - up(tick), f"{tick:g}") for tick in y_ticks],
        "marks": [(across(x), name) for name, x in sketch.marks.items()],
        "lines": [
            (name, colour, np.column_stack([across(line[:, 0]), 1 - up(line[:, 1])]).tolist())
            for (name, line), colour in zip(
                sketch.lines.items(), sketch_colours(sketch).values(), strict=True
            )
        ],
    }


def _chart(chart: Chart) -> dict[str, Any]:
    """The chart in shares of its plot area, from the top left."""
    points, fan = chart.points, chart.fan
    ys = [
        chart.lines.ravel(),
        *(chart.beneath.lines if chart.beneath else []),
        *(chart.family or []),
        *([points.y] if points else []),
        *([fan.expected, fan.high, fan.low] if fan else []),
    ]
    x_ticks, across = _axis(*chart.x_range, margin=0.015)
    y_ticks, up = _axis(np.nanmin(np.concatenate(ys)), np.nanmax(np.concatenate(ys)), margin=0.04)

    def pieces(x: Array, y: Array) -> list[list[list[float]]]:
        runs = np.split(np.column_stack([across(x), 1 - up(y)]), np.flatnonzero(np.isnan(y)))
        return [
            run[np.isfinite(run[:, 1])].tolist() for run in runs if np.isfinite(run[:, 1]).any()
        ]

    def areas(x: Array, low: Array, high: Array) -> list[list[list[float]]]:
        gaps = 0 * (low + high)
        return [
            a + b[::-1] for a, b in zip(pieces(x, low + gaps), pieces(x, high + gaps), strict=True)
        ]

    return {
        "title": chart.title,
        "caption": chart.caption,
        "x_title": chart.x_title,
        "y_title": chart.y_title,
        "x_ticks": [(across(tick), f"{tick:g}") for tick in x_ticks],
        "y_ticks": [(1 - up(tick), f"{tick:g}") for tick in y_ticks],
        "corrected": [(across(x), label) for x, label in chart.corrected],
        "switches": [(across(x), label) for x, label in chart.switches],
        "band": areas(chart.x, chart.lines[1], chart.lines[-2]),
        "lines": [pieces(chart.x, y) for y in chart.lines],
        "beneath": [pieces(chart.beneath.x, y) for y in chart.beneath.lines]
        if chart.beneath
        else [],
        "family": [piece for y in chart.family or () for piece in pieces(chart.x, y)],
        "labels": [(1 - up(y), label) for label, y in label_heights(chart).items()],
        "fan": areas(fan.x, fan.low, fan.high) if fan else [],
        "forecast": pieces(fan.x, fan.expected) if fan else [],
        "points": pieces(points.x, points.y)[0] if points else [],
        "flagged": points.flagged.tolist() if points else [],
    }


def _axis(low: float, high: float, *, margin: float) -> tuple[Array, Any]:
    """Round ticks, and the function that takes a value to its share of the axis."""
    span = (high - low) or 1.0
    power = 10 ** np.floor(np.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= 7)
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return ticks, lambda value: (value - low + margin * span) / (span * (1 + 2 * margin))
