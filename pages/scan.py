"""Scan: the open child's scans, measured, compared with the norm and grown forward."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from dash import Input, State, html

from ..components import blocks, controls, viewer
from ..components.blocks import Component
from ..components.child.record import NOW, Remarks, record_outlet
from ..components.graph import EMPTY, Figure, graph
from ..components.scan import results
from ..components.scan.ct_views import slice_cards
from ..components.scan.form import Shown, scan_card
from ..components.scan.many import many_card
from ..components.scan.moving import MOVE, landmark_tools
from ..components.scan.outline import outline_figure, outlines
from ..components.scan.views import FORECASTS, mode_of, modes, outlook_of, scan_scene
from ..components.scan_scenes import forecast_ages, landmark_label
from ..components.transfer import download
from ..components.views import on_click, output, shows
from ..engine.clinic.forecasting import scan_forecast_result
from ..engine.clinic.measuring import reading_row
from ..engine.clinic.outlook import HELD
from ..engine.errors import InputError
from ..engine.io.export import write_table
from ..engine.units import MONTH
from ..server.work.records import Record

_WORDS = record_outlet("words", "shown", "against")
_PICTURE = record_outlet(
    "picture", "shown", "against", "mode", "size_removed", "grow_held", ignoring=("case.label",)
)
_LANDMARK = record_outlet("landmark", "shown", "landmark", ignoring=("case.label",))


def layout(**_query: str) -> Component:
    picture = blocks.card(
        "The head in 3D",
        blocks.row(
            html.Div(controls.tick("size_removed", "Remove size"), id="scan-size"),
            html.Div(controls.tick("grow_held", "Grow it anyway, without a range"), id="scan-grow"),
        ),
        landmark_tools(),
        viewer.viewer("scan", size="tall", pick=MOVE),
        blocks.aside(id="scan-held"),
        actions=[
            controls.menu("mode", "Show", {}, id="scan-mode", bare=True),
            blocks.button("Download the surface", "scan-surface"),
        ],
        id="scan-picture",
        **controls.data(keep="view"),
    )
    outline = blocks.card(
        "At the measuring level",
        graph("scan-outline", size="large"),
        blocks.aside("Seen from above, with the two diagonals."),
        id="scan-level",
    )
    pair = blocks.row(
        controls.menu("shown", "Scan", {}, id="scan-choice", keep="view"),
        controls.menu("against", "Compared with", {}, id="scan-against", keep="view"),
        id="scan-pair",
        hidden=True,
    )
    said = html.Div(
        [pair, html.Div(id="scan-answer", role="status")], id="scan-said", className="region"
    )
    found = [
        blocks.columns(
            picture,
            html.Div([outline, html.Div(id="scan-patterns")], className="stack"),
            kind="wide-narrow",
        ),
        html.Div(id="scan-course", className="stack"),
        html.Div(id="scan-slices", className="columns columns-halves"),
        blocks.card(
            "Measures",
            html.Div(id="scan-table"),
            actions=[blocks.button("Download CSV", "scan-csv")],
        ),
        blocks.card("Sources", html.Div(id="scan-sources")),
    ]
    return blocks.page(
        "Scan",
        "A head measured, compared with the norm and grown forward, with no clicks.",
        blocks.columns(
            scan_card("scan-remarks"), blocks.card("What the scan shows", said), kind="wide-narrow"
        ),
        many_card(),
        html.Div(found, id="scan-results", className="stack", hidden=True),
        *(one.layout() for one in (_WORDS, _PICTURE, _LANDMARK)),
    )


def _on_show(shown: Shown) -> dict[str, Any]:
    """What an action on the picture or the slices must know of the scan that they show."""
    return {"scan": shown.record.scan_keys[shown.pair.index], "seen": shown.held}


@dataclass(frozen=True)
class Words:
    remarks: Remarks | None = output("scan-remarks", "data-remarks")
    answer: Component = output("scan-answer")
    no_results: bool = output("scan-results", "hidden", True)
    no_choice: bool = output("scan-pair", "hidden", True)
    choices: Component = output("scan-choice")
    others: Component = output("scan-against")
    table: Component = output("scan-table")
    sources: Component = output("scan-sources")
    slices: Component = output("scan-slices")
    on_slices: dict[str, Any] | None = output("scan-slices", "data-given")
    patterns: Component = output("scan-patterns")
    course: Component = output("scan-course")


@shows("scan-said", "scan-results", record=_WORDS.input)
def describe(record: Record) -> Words:
    assessment = record.assessment
    if (shown := Shown.of(record)) is None:
        asked = "Answer the question beside the scan." if assessment.doubts else ""
        prompt = asked or "Drop in a scan, or try a simulated one."
        return Words(Remarks.on(record), blocks.answer([], prompt))
    reading = shown.reading
    names = {record.scan_keys[index]: assessment.name_of(index) for index in assessment.scans}
    return Words(
        remarks=Remarks.on(record),
        answer=results.answer(shown),
        no_results=False,
        no_choice=len(names) < 2,
        choices=controls.entries({"": "The last"} | names),
        others=controls.entries({"": "The first"} | names),
        table=blocks.table(reading.table(shown.other)),
        sources=blocks.source_details(reading.sources) or blocks.aside("No reference is used yet."),
        slices=slice_cards(shown.opened),
        on_slices=_on_show(shown),
        patterns=results.pattern_card(reading),
        course=results.course_cards(assessment.course),
    )


@dataclass(frozen=True)
class Picture:
    scene: dict[str, Any] | None = viewer.scene_output("scan")
    on_show: dict[str, Any] | None = output("scan-picture", "data-given")
    modes: Component = output("scan-mode")
    outline: Figure = output("scan-outline", "figure", EMPTY)
    held: str | None = output("scan-held")
    cannot_grow: bool = output("scan-grow", "hidden", True)
    has_no_size: bool = output("scan-size", "hidden", True)
    cannot_move: bool = output("scan-moving", "hidden", True)


@shows("scan-picture", "scan-level", record=_PICTURE.input, known=viewer.known_state("scan"))
def draw(record: Record, known: list[str] | None) -> Picture:
    if (shown := Shown.of(record)) is None:
        return Picture()
    mode = mode_of(shown)
    held = mode == "forecast" and record.assessment.outlook.held
    lines = outlines(shown.reading, shown.other, size_removed=record.view.size_removed)
    movable = mode == "landmarks" or bool(shown.opened.slices)
    return Picture(
        scene=viewer.encode(scan_scene(shown, mode), known),
        on_show=_on_show(shown) if movable else None,
        modes=controls.entries(modes(shown)),
        outline=outline_figure(lines, shown.reading.scan),
        held=HELD if held else None,
        cannot_grow=not held,
        has_no_size=mode not in ("mm", "sd"),
        cannot_move=not movable,
    )


@dataclass(frozen=True)
class Landmark:
    names: Component = output("scan-landmark")
    point: str = output("scan-point", "data-value", "")


@shows(record=_LANDMARK.input)
def show_landmark(record: Record) -> Landmark:
    if record.pair is None:
        return Landmark()
    scan = record.pair.reading.scan
    names = {name: landmark_label(scan, name) for name in scan.landmarks}
    point = scan.landmarks.get(record.view.landmark, ())
    return Landmark(
        controls.entries({"": "No landmark"} | names), "; ".join(f"{value:.5g}" for value in point)
    )


def _shown(record: Record) -> Shown:
    if (shown := Shown.of(record)) is None:
        raise InputError("This record has no scan.")
    return shown


@on_click(Input("scan-csv", "n_clicks"), record=NOW.state)
def export_measures(record: Record) -> None:
    shown, case = _shown(record), record.case
    whose = {"id": case.label, "file": shown.kept.name, "age_days": shown.reading.child.age}
    row = pd.DataFrame([whose | reading_row(shown.reading)])
    download(case.file_name("measures.csv"), partial(write_table, row))


@on_click(
    Input("scan-surface", "n_clicks"),
    record=NOW.state,
    step=State(viewer.part("scan", "step"), "value"),
)
def export_surface(record: Record, step: int) -> None:
    """The surface is the one on show: a forecast's is at the slider's age."""
    shown, name = _shown(record), record.case.file_name
    if (mode := mode_of(shown)) not in FORECASTS:
        return download(name("surface.ply"), shown.opened.shape.write)
    outlook = outlook_of(shown, mode)
    ages = forecast_ages(outlook, grow_held=record.view.grow_held)
    age = float(ages[min(step, len(ages) - 1)])
    ahead = scan_forecast_result(
        shown.reading, shown.opened, record.assessment.outlook, age, outlook.fused
    )
    return download(name(f"{mode}-{age / MONTH:.0f}mo.ply"), ahead.write)
