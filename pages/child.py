"""Child: one child's centiles, growth charts and head."""

from dataclasses import dataclass
from typing import Any

from dash import html

from ..components import blocks, controls
from ..components.blocks import Component
from ..components.child.record import Remarks, record_card, record_outlet
from ..components.child.results import answer, chart_card, score_card
from ..components.graph import EMPTY, Figure, graph
from ..components.growth_chart import chart_figure
from ..components.head_scenes import outlook_ages, outlook_scene
from ..components.scan_scenes import forecast_scene, kept_surface, marked
from ..components.viewer import encode, known_state, scene_output, viewer
from ..components.views import output, shows
from ..engine.centiles.builtin import who
from ..engine.centiles.charts import reference_chart
from ..engine.clinic.case import CASES
from ..engine.clinic.outlook import HELD
from ..engine.units import YEAR
from ..server.work.records import Record

_SCORES = record_outlet("scores", "grow_held", ignoring=("files",))
_HEAD = record_outlet(
    "head",
    "grow_held",
    "ghost",
    ignoring=(
        "files",
        "case.label",
        *(f"case.visits.{name}" for name in ("length", "weight", "posture", "oedema")),
    ),
)


def layout(**_query: str) -> Component:
    samples = [
        controls.action(name, "sample-child", record=Record.of(case))
        for name, case in CASES.items()
    ]
    form = record_card(
        blocks.row(blocks.aside("Try a simulated child:"), *samples),
        remarks="child-remarks",
        visits=True,
    )
    grow = controls.tick("grow_held", "Grow it anyway, without a range", keep="view")
    head = blocks.card(
        "The head in 3D",
        html.Div(
            [
                viewer("child", size="medium"),
                blocks.aside(id="head-basis"),
                html.Div(grow, id="child-grow", hidden=True),
            ],
            id="child-head",
            className="region",
        ),
        actions=[controls.tick("ghost", "Average head", keep="view")],
    )
    stands = blocks.card("Where this child stands", html.Div(id="answer", role="status"))
    chart = blocks.card(
        "Head circumference",
        html.Div(
            [graph("head-chart", size="tall"), blocks.aside(id="head-chart-caption")],
            id="child-chart",
            className="region",
        ),
    )
    more = [
        html.Div(id="other-charts", className="columns columns-halves"),
        html.Div(id="visit-table"),
        blocks.card("Sources", html.Div(id="child-sources")),
    ]
    return blocks.page(
        "Child",
        "Where a child's head stands, how it is changing, and how it may grow.",
        html.Div(
            [
                html.Div([form, chart], className="stack"),
                html.Div([stands, head], className="stack"),
            ],
            className="columns columns-wide-narrow columns-woven",
        ),
        html.Div(more, id="child-more", className="stack"),
        _SCORES.layout(),
        _HEAD.layout(),
    )


@dataclass(frozen=True)
class Scores:
    remarks: Remarks | None = output("child-remarks", "data-remarks")
    answer: Component = output("answer")
    chart: Figure = output("head-chart", "figure", EMPTY)
    caption: str = output("head-chart-caption")
    other_charts: Component = output("other-charts")
    table: Component = output("visit-table")
    sources: Component = output("child-sources")


@shows("answer", "child-chart", "child-more", record=_SCORES.input)
def show_scores(record: Record) -> Scores:
    assessment = record.assessment
    scores = assessment.results.scores
    charts = assessment.charts(grow_held=record.view.grow_held)
    shown = scores.reference if "head" in scores.reference.measures else who()
    main = charts.pop("head", None) or reference_chart(
        shown, "head", assessment.child.sex or 0, span=(0, 2 * YEAR), units=scores.units
    )
    usual = [one.source for one in shown.curves_of("head") if one.births in ("all", "mature")]
    return Scores(
        remarks=Remarks.on(record),
        answer=answer(assessment),
        chart=chart_figure(main),
        caption=main.caption if assessment.child.sex is not None else f"Boys. {main.caption}",
        other_charts=[chart_card(chart) for chart in charts.values()],
        table=score_card(assessment),
        sources=blocks.source_details([*(scores.sources or usual[:1]), *assessment.head.sources]),
    )


@dataclass(frozen=True)
class Head:
    scene: dict[str, Any] | None = scene_output("child")
    basis: str = output("head-basis")
    cannot_grow: bool = output("child-grow", "hidden", True)


@shows("child-head", record=_HEAD.input, known=known_state("child"))
def show_head(record: Record, known: list[str] | None) -> Head:
    assessment, view, units = record.assessment, record.view, record.case.units
    outlook = assessment.outlook
    if scan := outlook.scan:
        surface = kept_surface(scan, scan.surfaces[-1])
        scene = marked(
            forecast_scene(outlook, surface, grow_held=view.grow_held, units=units), scan
        )
        *earlier, last = (one for one in assessment.readings if not one.why_no_norm)
        text = [outlook.basis, *last.shape_sentences(earlier[0] if earlier else None)[:2]]
    else:
        ages = outlook_ages(outlook, grow_held=view.grow_held)
        scene = outlook_scene(outlook, ages, ghost=view.ghost, units=units)
        text = [outlook.basis, f"{outlook.head.provenance.label}."]
        if len(scene.layers) > 1:
            text.append("Blue lines are on the average head.")
    return Head(
        scene=encode(scene, known),
        basis=" ".join([*text, HELD] if outlook.held else text),
        cannot_grow=not outlook.held,
    )
