"""Build: a reference from your own cohort, with its validation."""

from functools import partial
from math import ceil
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from ..components import blocks, job
from ..components.importer import importer
from ..components.transfer import download, upload
from ..components.validation_view import review_tile, validation_cards
from ..engine.centiles.lms_tables import lms_table
from ..engine.centiles.reference import CentileReference
from ..engine.errors import InputError
from ..engine.io.export import write_table
from ..engine.kinds import KINDS, kind_named
from ..engine.kinds.build_jobs import build, read_built
from ..server import references
from ..server.sessions import item
from ..server.transfers import uploaded

Ticket = dict[str, Any] | None

_PER_PAGE = 24


def layout(**_query: str) -> blocks.Component:
    fields = [
        blocks.menu("build-kind", "Kind", KINDS),
        blocks.menu("build-method", "Method", {}),
        dmc.TextInput(id="build-title", label="Title", placeholder="optional"),
        dmc.TextInput(id="build-value", label="Column to fit", placeholder="such as head_cm"),
        dmc.Switch(id="build-size", label="Keep size in the model", checked=False, mt=30),
    ]
    form = blocks.card(
        "Your cohort",
        html.Div(fields, className="readings"),
        upload(
            "build-upload",
            "Drop the cohort here, or choose its files",
            "A table, with the files or the folder that it names",
            many=True,
            folder=True,
        ),
        blocks.aside(id="build-hint"),
        blocks.row(
            blocks.button("Build", "build-start", primary=True), blocks.aside(id="build-uploaded")
        ),
        job.job_panel("build"),
        importer(),
        actions=[blocks.button("Try a simulated cohort", "build-sample")],
    )
    keep = blocks.row(
        blocks.button("Save on this server", {"build-action": "save"}),
        blocks.button("Download", {"build-action": "download"}),
        blocks.button("Download as an LMS table", {"build-action": "lms"}),
        dmc.Checkbox(
            id="build-consent",
            label="I may share the individual shapes in this file",
            checked=False,
        ),
    )
    subjects = blocks.card(
        "Subjects",
        html.Div(id="build-gallery", className="gallery"),
        dmc.Pagination(id="build-page", total=1, value=1, size="sm", withControls=False),
        actions=[blocks.button("Build again without the unticked", "build-again")],
        id="build-subjects",
    )
    results = [
        blocks.card(
            "How good it is",
            html.Div(id="build-answer", role="status"),
            keep,
            html.Div(id="build-saved"),
            html.Div(id="build-sources"),
        ),
        html.Div(id="build-validation", className="stack"),
        subjects,
    ]
    return blocks.page(
        "Build",
        "Make a reference from your own cohort, see how good it is, and share it as one file.",
        dcc.Store(id="build-excluded", data=[]),
        form,
        html.Div(results, id="build-results", className="stack", hidden=True),
    )


@callback(
    Output("build-method", "data"),
    Output("build-method", "value"),
    Output("build-hint", "children"),
    Output("build-value", "display"),
    Output("build-size", "display"),
    Input("build-kind", "value"),
)
def choose_kind(name: str) -> tuple[Any, ...]:
    kind = kind_named(name)
    shown = ["block" if option in kind.options else "none" for option in ("value", "keep_size")]
    return blocks.entries(kind.methods), next(iter(kind.methods)), kind.cohort, *shown


@callback(
    Output("build-uploaded", "children"), Input("build-upload", "data"), prevent_initial_call=True
)
def count_files(name: str) -> str:
    path = uploaded(name)
    return (
        f"{sum(f.is_file() for f in path.rglob('*')):,} files are ready."
        if path.is_dir()
        else "The file is ready."
    )


@callback(
    Output(job.part("build", "ticket"), "data"),
    Input("build-start", "n_clicks"),
    Input("build-sample", "n_clicks"),
    Input("build-again", "n_clicks"),
    State(job.part("build", "ticket"), "data"),
    State("build-upload", "data"),
    State("build-excluded", "data"),
    *(State(f"build-{name}", "value") for name in ("kind", "method", "title", "value")),
    State("build-size", "checked"),
    prevent_initial_call=True,
)
def start(
    _start: Any,
    _sample: Any,
    _again: Any,
    ticket: Ticket,
    name: str | None,
    excluded: list[str],
    *form: Any,
) -> Ticket:
    kind, method, title, value, keep_size = form
    told = {
        "method": method,
        "title": title or "",
        "value": value or None,
        "keep_size": keep_size,
        "exclude": [],
    }
    if ctx.triggered_id == "build-again" and ticket:
        kind, name, told = ticket["kind"], ticket["upload"], ticket["told"] | {"exclude": excluded}
    elif ctx.triggered_id == "build-sample":
        name = None
    elif name is None:
        raise InputError("Upload a cohort first, or try the simulated one.")
    told = {
        key: told[key]
        for key in ("method", "title", "value", "keep_size", "exclude")
        if key in told
    }
    started = job.start_job(
        build, replacing=ticket, kind=kind, cohort=name and str(uploaded(name)), told=told
    )
    return started | {"kind": kind, "upload": name, "told": told}


@callback(
    Output("build-results", "hidden"),
    Output("build-answer", "children"),
    Output("build-sources", "children"),
    Output("build-validation", "children"),
    Output({"build-action": "lms"}, "display"),
    Output("build-consent", "display"),
    Output("build-subjects", "hidden"),
    Output("build-page", "total"),
    Output("build-page", "value"),
    Input(job.part("build", "done"), "data"),
    Input("build-results", "id"),
)
def show(done: Ticket, _here: str) -> tuple[Any, ...]:
    if not done:
        return True, *[no_update] * 8
    entry, built = read_built(item(done["name"]))
    reference, validation = entry.reference, entry.reference.validation
    assert validation is not None
    answer = [*blocks.answer(validation.sentences), *map(blocks.notice, built.warnings)]
    wanted = isinstance(reference, CentileReference), kind_named(entry.kind).holds_individuals
    return (
        False,
        html.Div(answer, className="stack fold-body"),
        blocks.source_details(reference.sources),
        validation_cards(validation),
        *("block" if flag else "none" for flag in wanted),
        not built.reviews,
        ceil(len(built.reviews) / _PER_PAGE),
        1,
    )


@callback(
    Output("build-gallery", "children"),
    Output("build-excluded", "data"),
    Input("build-page", "value"),
    Input({"use-subject": ALL}, "checked"),
    Input(job.part("build", "done"), "data"),
    State("build-excluded", "data"),
    prevent_initial_call=True,
)
def review(page: int, _ticks: Any, done: Ticket, excluded: list[str]) -> tuple[Any, Any]:
    triggers = list(ctx.triggered_prop_ids.values())
    if not done or not triggers:
        raise PreventUpdate
    if all("use-subject" in trigger for trigger in triggers):
        unticked = {one["id"]["use-subject"]: not one["value"] for one in ctx.inputs_list[1]}
        return no_update, [
            name for name, out in (dict.fromkeys(excluded, True) | unticked).items() if out
        ]
    excluded = done["told"]["exclude"] if job.part("build", "done") in triggers else excluded
    reviews = read_built(item(done["name"]))[1].reviews[(page - 1) * _PER_PAGE :][:_PER_PAGE]
    unique = {one.name: one for one in reviews}
    return [review_tile(one, excluded=name in excluded) for name, one in unique.items()], excluded


@callback(
    Output("build-saved", "children"),
    Input({"build-action": ALL}, "n_clicks"),
    Input(job.part("build", "done"), "data"),
    State("build-consent", "checked"),
    prevent_initial_call=True,
)
def keep(_clicks: Any, done: Ticket, consent: bool) -> blocks.Component:
    action = (ctx.triggered_id or {}).get("build-action")
    if not done or not action:
        return None
    entry = read_built(item(done["name"]))[0]
    if kind_named(entry.kind).holds_individuals and not consent:
        return blocks.notice(
            "This reference holds the shape of each subject. Tick the box to confirm that you may share them."
        )
    if action == "save":
        references.library().add(entry)
        return blocks.aside(f"Saved. “{entry.reference.title}” is now in the menus.")
    if action == "lms":
        download("lms.csv", partial(write_table, lms_table(entry.as_type(CentileReference, ""))))
    else:
        download(f"{entry.kind}.calvaria", entry.write)
    return None
