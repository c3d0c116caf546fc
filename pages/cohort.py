"""Cohort: a whole table of children, and which of them to look at."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dash import ALL, Input, Output, ctx, html, no_update

from ..components import blocks, column_form, controls
from ..components.blocks import Component
from ..components.cohort import views as cohort_views
from ..components.graph import EMPTY, Figure, graph
from ..components.keeping import Order, Slot, act_on, panel
from ..components.transfer import Zone, download
from ..components.views import on_click, output, shows
from ..engine.centiles.reference import CentileReference
from ..engine.centiles.scored_table import ScoredTable, score_table
from ..engine.centiles.worklist import latest_rows, summary, worklist
from ..engine.errors import AmbiguousInputError, InputError
from ..engine.io.export import write_table
from ..engine.visits.measures import measure_named
from ..server import references
from ..server.work.cases import ClinicDraft, OpenRow

_CLINIC = Slot("clinic", ClinicDraft, preferred=True)
_TABLE, _NOW = _CLINIC.outlet("table"), _CLINIC.outlet("now", eager=True)
_OPEN = Order(OpenRow, "clinic", {"clinic": _CLINIC.name}, owner=_CLINIC.name)
_EXPORTS = {"csv": "CSV", "xlsx": "Excel"}


def layout(**_query: str) -> Component:
    zone = Zone(_CLINIC, "clinic")
    paste = [
        html.Label(
            [
                html.Span("Or paste from a spreadsheet, with the header"),
                html.Textarea(id="cohort-paste", rows=2),
            ],
            className="field",
        ),
        blocks.row(
            controls.action("Read the paste", "paste", zone=zone.json, source="cohort-paste")
        ),
    ]
    start = blocks.card(
        "Your table",
        blocks.columns(
            zone.area(
                "Drop a table here, or choose one",
                "CSV, TSV, Excel or a FHIR bundle; one row a visit or a measurement",
            ),
            html.Div(paste, className="stack"),
        ),
        panel("clinic"),
        blocks.row(
            controls.menu("reference", "Reference", references.offered(CentileReference)),
            controls.when("file", "From ", controls.shown("file"), className="aside"),
        ),
        html.Div(
            [html.Div(id="cohort-problem"), column_form.reading_fold("cohort")],
            id="cohort-read",
            className="region",
        ),
        actions=[controls.action("Try a simulated clinic", "sample", slot=_CLINIC.name)],
    )
    tools = blocks.row(
        controls.menu("measure", "Measure", {}, id="cohort-measure"),
        *(
            blocks.button(f"Export {name}", {"cohort-export": end})
            for end, name in _EXPORTS.items()
        ),
    )
    results = [
        blocks.card(
            None,
            html.P(id="cohort-summary", className="answer-lead", role="status"),
            blocks.aside(id="cohort-remarks"),
            tools,
        ),
        blocks.columns(
            blocks.card(
                "All visits",
                graph("cohort-chart", size="large"),
                actions=[controls.choice("view", "Show", cohort_views.VIEWS)],
            ),
            blocks.card("Against the reference", graph("cohort-distribution", size="large")),
            kind="wide-narrow",
        ),
        blocks.card(
            "Worklist", blocks.aside(id="worklist-caption"), cohort_views.worklist_grid("worklist")
        ),
        html.Div(id="cohort-queries"),
    ]
    return blocks.page(
        "Cohort",
        "Score a whole table, and see which children to look at first.",
        controls.kept(
            _CLINIC.name,
            start,
            html.Div(results, id="cohort-results", className="stack", hidden=True),
            className="stack",
        ),
        _CLINIC.layout(_TABLE, _NOW),
    )


@dataclass(frozen=True)
class Clinic:
    problem: Component = output("cohort-problem")
    form: Component = output("cohort-columns")
    no_form: bool = output("cohort-reading", "hidden", True)
    no_results: bool = output("cohort-results", "hidden", True)
    measures: Component = output("cohort-measure")
    summary: str = output("cohort-summary")
    remarks: str = output("cohort-remarks")
    chart: Figure = output("cohort-chart", "figure", EMPTY)
    distribution: Figure = output("cohort-distribution", "figure", EMPTY)
    caption: str = output("worklist-caption")
    columns: list[dict[str, Any]] = output("worklist", "columnDefs", [])
    children: list[dict[str, Any]] = output("worklist", "rowData", [])
    queries: Component = output("cohort-queries")
    form_is_open: bool = output("cohort-reading", "open", no_update)


@shows("cohort-read", "cohort-results", clinic=_TABLE.input)
def show(clinic: ClinicDraft) -> Clinic:
    if not clinic.has_file:
        return Clinic()
    reference = clinic.centiles
    read = column_form.read(clinic.source, clinic, (*reference.measures,))
    try:
        if read.problem:
            raise read.problem
        results = score_table(read.table, reference, clinic.choices)
        if "head" in reference.measures and "head" not in (
            *results.scores.measures,
            *clinic.chosen("column"),
        ):
            raise AmbiguousInputError(
                "No column was read as the head circumference. Choose it below, or go on without.",
                answers={"Go on without heads": ("column", "head", "")},
            )
        shown = _scored(results, clinic)
    except InputError as error:
        shown = Clinic(column_form.ask(_CLINIC.name, clinic, error), form_is_open=True)
    return replace(shown, form=read.form, no_form=not read.form)


def _scored(results: ScoredTable, clinic: ClinicDraft) -> Clinic:
    measures = {name: measure_named(name).label for name in results.scores.measures}
    measure = clinic.measure if clinic.measure in measures else next(iter(measures))
    children = worklist(results, measure)
    z = results.scores.measures[measure].z[latest_rows(results, measure)]
    caption = (
        "Outside the typical range, or changing fast, at the last visit; the most extreme "
        "first. Click a child, or a point above, to open the record."
    )
    if len(children) > cohort_views.LISTED:
        caption += (
            f" These are the first {cohort_views.LISTED:,} of {len(children):,}. The export has "
            "every row."
        )
    columns, rows = cohort_views.worklist_content(children, measure)
    return Clinic(
        no_results=False,
        measures=controls.entries(measures),
        summary=("Simulated sample. " if clinic.sample else "") + summary(results, measure),
        remarks=" ".join(results.remarks),
        chart=cohort_views.cohort_figure(results, measure, clinic.view),
        distribution=cohort_views.distribution_figure(z),
        caption=caption,
        columns=columns,
        children=rows,
        queries=cohort_views.rows_to_check(results),
    )


act_on(Input("worklist", "cellClicked"), "start", "{ row: value.rowId }", order=_OPEN.json)
act_on(
    Input("cohort-chart", "clickData"),
    "start",
    "value.points[0].customdata !== undefined && { row: value.points[0].customdata }",
    order=_OPEN.json,
)


@on_click(
    Input({"cohort-export": ALL}, "n_clicks"),
    clinic=_NOW.state,
    running=[(Output({"cohort-export": end}, "loading"), True, False) for end in _EXPORTS],
)
def export(clinic: ClinicDraft) -> None:
    name = f"scores.{ctx.triggered_id['cohort-export']}"
    download(name, partial(write_table, clinic.scored.frame()))
