"""Shapes: a model's modes, its cohort, and a new subject against it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, clientside_callback, ctx, html

from ..components import blocks, controls, viewer
from ..components.blocks import Component
from ..components.graph import EMPTY, Figure, graph
from ..components.keeping import Order, Slot, act_on, panel
from ..components.picker import Picker, describe
from ..components.shapes import views as shape_views
from ..components.transfer import Zone, download
from ..components.views import on_click, output, shows
from ..engine.errors import InputError
from ..engine.io.export import write_table
from ..engine.kinds import kind_named
from ..engine.result import Result
from ..engine.validation import Picture
from ..server.jobs import RESULT
from ..server.sessions import item
from ..server.work.drafts import Menu
from ..server.work.shapes import TOLD, ProjectSubject, SubjectDraft

_PICKER = Picker("shapes")
_PROJECT = Order(ProjectSubject, "subject", {"subject": "subject"}, owner="subject")
_SUBJECT = Slot("subject", SubjectDraft, _PICKER.slot.name, runs=_PROJECT, reads=TOLD)
_RESULT = _SUBJECT.outlet("result", only=("result", "picture"))
_SAMPLES = {"shape": "Kneecaps", "joint": "Humeral heads", "tissue": "Scalps"}
_TOLD = {
    "side": ("Side", "left or right"),
    "sex": ("Sex", "M or F"),
    "age": ("Age", "35y"),
    "gestation": ("Gestation", "term, or 32+4"),
    "to_age": ("Forecast to the age", "40y"),
    "circumference": ("Head (cm)", ""),
}


def layout(reference: str = "", **_query: str) -> Component:
    ticks = [{"value": sd, "label": f"{sd:+d}" if sd else "0"} for sd in (-3, 0, 3)]
    sliders = [
        html.Div(
            [
                blocks.aside(f"Mode {mode + 1} (SD)"),
                dmc.Slider(
                    id={"shape-mode": mode},
                    min=-3,
                    max=3,
                    step=0.1,
                    value=0,
                    marks=ticks,
                    updatemode="drag",
                    thumbLabel=f"Mode {mode + 1}",
                    mb=18,
                ),
            ],
            id={"shape-mode-row": mode},
        )
        for mode in range(shape_views.SLIDERS)
    ]
    modes = blocks.columns(
        blocks.card("Modes", viewer.viewer("modes"), html.Div(sliders, className="readings")),
        html.Div(
            [
                blocks.card("Variance of each mode", graph("shape-scree", size="small")),
                blocks.card(
                    "Scores",
                    graph("shape-scores", size="small"),
                    blocks.aside(
                        "Click a subject to see it. A saved reference holds no "
                        "individuals, so only one just built shows its cohort."
                    ),
                    id="shape-cohort",
                ),
            ],
            className="stack",
        ),
        kind="wide-narrow",
    )
    told = [
        html.Div(controls.text(name, *_TOLD[name]), id={"told": name}, className="told")
        for name in TOLD
    ]
    sample = controls.action("Try a simulated subject", "sample", slot=_SUBJECT.name)
    subject = blocks.columns(
        blocks.card(
            "The subject",
            viewer.viewer("subject"),
            actions=[controls.menu("picture", "Show", {}, id="subject-picture", bare=True)],
            id="subject-stage",
        ),
        blocks.card(
            "A new subject",
            Zone(_SUBJECT, _PROJECT.panel, many=True).area(
                "Drop subjects here, or choose their files", "Landmarks, a mesh or a volume."
            ),
            controls.when(
                "file", "These fields describe ", controls.shown("file"), ".", className="aside"
            ),
            blocks.row(*told),
            panel(_PROJECT.panel),
            html.Div(
                [
                    html.Div(id="subject-problem"),
                    html.Div(id="subject-answer", className="stack", role="status"),
                ],
                id="subject-said",
            ),
            actions=[html.Div(sample, id="subject-sample")],
        ),
        kind="wide-narrow",
    )
    results = [
        html.Div(modes, id="shape-modes"),
        controls.kept(_SUBJECT.name, subject),
        blocks.card("Sources", html.Div(id="shape-sources")),
    ]
    return blocks.page(
        "Shapes",
        "How a shape varies, and where a new subject stands.",
        _PICKER.card("The model", reference, _SAMPLES),
        html.Div(results, id="shape-results", className="stack", hidden=True),
        _SUBJECT.layout(_RESULT),
    )


@dataclass(frozen=True)
class Modes:
    entries: Component = output(_PICKER.id)
    answer: Component = output("shapes-answer")
    no_results: bool = output("shape-results", "hidden", True)
    sources: Component = output("shape-sources")
    no_sample: bool = output("subject-sample", "hidden", True)
    not_asked: list[bool] = output({"told": ALL}, "hidden", [True] * len(TOLD))
    no_modes: bool = output("shape-modes", "hidden", True)
    scene: dict[str, Any] | None = viewer.scene_output("modes")
    scree: Figure = output("shape-scree", "figure", EMPTY)
    unused: list[bool] = output({"shape-mode-row": ALL}, "hidden", [True] * shape_views.SLIDERS)
    sliders: list[int] = output({"shape-mode": ALL}, "value", [0] * shape_views.SLIDERS)


@shows("shapes-answer", "shape-results", menu=_PICKER.outlet.input)
def show_model(menu: Menu) -> Modes:
    if (model := _PICKER.model(menu.reference)) is None:
        return Modes(_PICKER.entries(), describe(None))
    reference, kind = model.entry.reference, kind_named(model.entry.kind)
    shown = Modes(
        _PICKER.entries(),
        describe(model),
        no_results=False,
        sources=blocks.source_details(reference.sources),
        no_sample=not model.sample_subject,
        not_asked=[name not in kind.asks for name in TOLD],
    )
    if kind.exhibit is None:
        return shown
    exhibit = kind.exhibit(reference)
    return replace(
        shown,
        no_modes=False,
        scene=viewer.encode(shape_views.modes_scene(exhibit)),
        scree=shape_views.scree_figure(exhibit.shares),
        unused=[mode >= len(exhibit.modes) for mode in range(shape_views.SLIDERS)],
    )


clientside_callback(
    "values => [1, ...values]",
    Output(viewer.part("modes", "weights"), "data"),
    Input({"shape-mode": ALL}, "value"),
)
act_on(
    Input("shape-scores", "clickData"),
    "choose",
    "value.points[0].customdata !== undefined && { value: String(value.points[0].customdata) }",
    slot=_SUBJECT.name,
    name="picture",
)


@dataclass(frozen=True)
class Projected:
    scores: Figure = output("shape-scores", "figure", EMPTY)
    answer: Component = output("subject-answer")
    pictures: Component = output("subject-picture")
    scene: dict[str, Any] | None = viewer.scene_output("subject")
    problem: Component = output("subject-problem")


@shows("subject-stage", "subject-said", "shape-cohort", subject=_RESULT.input)
def show_subject(subject: SubjectDraft) -> Projected:
    if (model := _PICKER.model(subject.of)) is None:
        return Projected()
    reviews, found = model.built.reviews, _result(subject) if subject.result else None
    pictures = {f"{title}.": parts for title, parts in found.pictures.items()} if found else {}
    offered = {caption: caption[:-1] for caption in pictures}
    caption = subject.picture if subject.picture in pictures else next(iter(pictures), "")
    if subject.picture.isdigit() and (own := reviews[int(subject.picture)]).points is not None:
        caption, offered[subject.picture] = f"{own.name}. {own.doubt}", own.name
        pictures[caption] = [Picture(own.points, own.faces)]
    title = subject.drop.title if subject.drop else "the simulated subject"
    scores = found.data.get("scores") if found and found.shape else None
    return Projected(
        scores=shape_views.scores_figure(reviews, scores),
        answer=shape_views.answer(found, title) if found else None,
        pictures=controls.entries(offered),
        scene=viewer.encode(shape_views.pictures_scene(pictures[caption], caption))
        if caption
        else None,
    )


def _result(subject: SubjectDraft) -> Result:
    return Result.read(item(subject.result) / RESULT)


@on_click(Input({"subject-download": ALL}, "n_clicks"), subject=_RESULT.state)
def download_result(subject: SubjectDraft) -> None:
    found, wanted = _result(subject), ctx.triggered_id["subject-download"]
    if wanted == shape_views.ROWS and found.rows:
        download("scores.csv", partial(write_table, found.rows.frame()))
    elif found.shape and wanted in found.shape.suffixes:
        download(f"result{wanted}", found.shape.write)
    else:
        raise InputError("There is no such result.")
