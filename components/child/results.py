"""What the Child page says about a case: the answer, the charts and the table."""

from dash import html

from ...engine.centiles.charts import Chart
from ...engine.centiles.wording import format_centile, visit_remarks
from ...engine.clinic.assessment import Assessment
from .. import blocks
from ..blocks import Component, aside, card
from ..graph import graph
from ..growth_chart import chart_figure

_SHORT = {"head": "Head", "length": "Length", "weight_for_length": "Weight/length"}
_PROMPT = "Enter the sex, an age or the dates, and a head circumference. Or try a sample."


def answer(assessment: Assessment) -> list[Component]:
    """Tiles, then what needs attention. The other sentences open on request."""
    if not assessment.findings:
        marked = assessment.errors or assessment.doubts
        return blocks.answer([], "Check the marked fields." if marked else _PROMPT)
    first, *others = assessment.findings
    flagged = [html.Li(one.text, className="flagged") for one in others if one.flagged]
    rest = [html.Li(one.text) for one in others if not one.flagged]
    return [
        html.Div(_tiles(assessment), className="tiles"),
        html.P(first.text, className="answer-lead"),
        html.Ul(flagged, className="answer-more") if flagged else None,
        aside("A marked value is left out until it is corrected.") if assessment.errors else None,
        *map(aside, assessment.scan_warnings),
        blocks.fold("The rest, in words", html.Ul(rest, className="answer-more")) if rest else None,
    ]


def _tiles(assessment: Assessment) -> list[Component]:
    """Each measure's latest centile, under its name."""
    results = assessment.results
    return [
        blocks.tile(
            _SHORT.get(measure) or results.scores.spec(measure).label,
            format_centile(float(scored.z[row])),
            "centile",
            flagged=bool(results.flagged(measure)[row]),
        )
        for measure, scored in results.scores.measures.items()
        if (row := assessment.latest(measure)) is not None and scored.ranked[row]
    ]


def chart_card(chart: Chart) -> Component:
    return card(chart.title, graph(figure=chart_figure(chart)), aside(chart.caption))


def score_card(assessment: Assessment) -> Component:
    table, remarks = assessment.visit_table, visit_remarks(assessment.results)
    return card("Scores", blocks.table(table), *map(aside, remarks)) if table.rows else None
