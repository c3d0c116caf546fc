"""Annotate: a model places landmarks on images, and the user corrects them."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from dash import Input, Output, State, callback, ctx, dcc, html
from dash.exceptions import PreventUpdate

from ..components import annotation_views as views
from ..components import blocks, job
from ..components.graph import EMPTY, graph
from ..components.transfer import download, upload
from ..engine.annotation.export import annotation_table
from ..engine.errors import InputError
from ..engine.io.export import write_table
from ..engine.io.landmark_export import write_landmarks
from ..engine.kinds import kind_named
from ..engine.kinds.base import Shown, Subject
from ..engine.kinds.build_jobs import build
from ..engine.kinds.library import open_reference
from ..engine.shapes.statistical import ShapeReference
from ..server import references
from ..server.sessions import item, session_folder
from ..server.transfers import uploaded

Ticket = dict[str, Any] | None
Corrections = dict[str, dict[str, Any]]
"""By job and image, then by the landmark's index: where the user put it."""

_JUST_BUILT = "built"


def layout(**_query: str) -> blocks.Component:
    start = blocks.card(
        "The annotator",
        blocks.row(
            blocks.menu(
                "annotate-reference",
                "Reference",
                {},
                w=320,
                placeholder="Build one, or try a sample",
            )
        ),
        job.job_panel("build"),
        html.Div(id="annotate-answer", role="status"),
        actions=[blocks.button("Try a simulated annotator", "annotate-build")],
    )
    images = blocks.card(
        "Images",
        upload(
            "annotate-upload",
            "Drop images here, or choose their files",
            "PNG, JPEG, TIFF, BMP or DICOM.",
            many=True,
        ),
        job.job_panel("annotate"),
        html.Div(id="annotate-refused", className="stack", role="status"),
        actions=[blocks.button("Try a simulated image", "annotate-sample")],
    )
    points = blocks.card(
        "The points",
        graph("annotate-picture", size="large", edits={"shapePosition": True}),
        blocks.aside(
            "Drag a point to correct it. Orange diamonds are doubtful, and green squares were "
            "moved. Drag elsewhere to zoom, and double-click to see the whole image."
        ),
        actions=[blocks.menu("annotate-image", None, {}, size="xs", **{"aria-label": "Image"})],
    )
    summary = blocks.card(
        "This image",
        html.Div(id="annotate-summary", className="stack", role="status"),
        blocks.aside("The CSV holds every image. A point is model-labelled until you move it."),
        actions=[
            blocks.button("Undo moves", "annotate-undo"),
            blocks.button("Download CSV", "annotate-download"),
        ],
    )
    score = blocks.card(
        "Against a shape model",
        blocks.menu("annotate-shape", "Shape model", {}, placeholder="Make one on Build"),
        html.Div(id="annotate-scores", role="status"),
        actions=[blocks.button("Score these points", "annotate-score")],
    )
    review = blocks.columns(
        points, html.Div([summary, score], className="stack"), kind="wide-narrow"
    )
    results = [
        images,
        html.Div(review, id="annotate-review", hidden=True),
        blocks.card("Sources", html.Div(id="annotate-sources")),
    ]
    return blocks.page(
        "Annotate",
        "A model places landmarks on your images, and you correct them.",
        start,
        html.Div(results, id="annotate-results", className="stack", hidden=True),
        dcc.Store(id="annotate-moved", data={}, storage_type="session"),
    )


def _path(name: str, built: Ticket) -> Path:
    if name == _JUST_BUILT and built:
        return item(built["name"]) / "reference"
    return references.library().path(name)


def _identity(name: str | None, built: Ticket) -> list[str | None]:
    """Tells one just-built annotator from the next."""
    return [name, built["name"] if built and name == _JUST_BUILT else None]


def _key(done: dict[str, Any], image: int | str) -> str:
    return f"{done['name']}/{image}"


def _moved(corrections: Corrections, done: dict[str, Any], image: int | str) -> views.Moved:
    return {int(i): (x, y) for i, (x, y) in corrections.get(_key(done, image), {}).items()}


@callback(
    Output(job.part("build", "ticket"), "data", allow_duplicate=True),
    Input("annotate-build", "n_clicks"),
    prevent_initial_call=True,
)
def build_sample(clicks: int | None) -> Ticket:
    if not clicks:
        raise PreventUpdate
    order: dict[str, Any] = {"kind": "annotator", "told": {"title": "", "exclude": []}}
    return job.start_job(build, cohort=None, **order) | order | {"upload": None}


@callback(
    Output("annotate-reference", "data"),
    Output("annotate-reference", "value"),
    Output("annotate-shape", "data"),
    Output("annotate-shape", "value"),
    Input(job.part("build", "done"), "data"),
    Input("annotate-results", "id"),
)
def list_references(built: Ticket, _here: str) -> tuple[Any, ...]:
    options = references.offered(object, "annotator")
    if built and built["kind"] == "annotator":
        title = open_reference(_path(_JUST_BUILT, built)).reference.title
        options = {_JUST_BUILT: f"{title} (just built)"} | options
    flat = {
        name: entry.reference.title
        for name, entry in references.library().entries("shape").items()
        if isinstance(entry.reference, ShapeReference) and entry.reference.dimensions == 2
    }
    return (
        blocks.entries(options),
        next(iter(options), None),
        blocks.entries(flat),
        next(iter(flat), None),
    )


@callback(
    Output("annotate-results", "hidden"),
    Output("annotate-answer", "children"),
    Output("annotate-sources", "children"),
    Output("annotate-sample", "display"),
    Input("annotate-reference", "value"),
    State(job.part("build", "done"), "data"),
)
def show_annotator(name: str | None, built: Ticket) -> tuple[Any, ...]:
    if not name:
        prompt = "Try a simulated annotator, or make one on Build."
        return True, blocks.answer([], prompt), None, "none"
    path = _path(name, built)
    reference = open_reference(path).reference
    sentences = [
        *(reference.validation.sentences if reference.validation else []),
        f"{reference.sources[0].label}.",
    ]
    return (
        False,
        blocks.answer(sentences),
        blocks.source_details(reference.sources),
        "block" if (path.parent / "sample/subject.png").exists() else "none",
    )


@callback(
    Output(job.part("annotate", "ticket"), "data"),
    Input("annotate-upload", "data"),
    Input("annotate-sample", "n_clicks"),
    State("annotate-reference", "value"),
    State(job.part("build", "done"), "data"),
    State(job.part("annotate", "ticket"), "data"),
    prevent_initial_call=True,
)
def start_annotating(
    upload_name: str, _sample: Any, name: str, built: Ticket, ticket: Ticket
) -> Ticket:
    path, is_sample = _path(name, built), ctx.triggered_id == "annotate-sample"
    images = path.parent / "sample/subject.png" if is_sample else uploaded(upload_name)
    started = job.start_job(
        views.annotate_upload, replacing=ticket, reference=str(path), images=str(images)
    )
    return started | {"reference": _identity(name, built)}


@callback(
    Output("annotate-review", "hidden"),
    Output("annotate-refused", "children"),
    Output("annotate-image", "data"),
    Output("annotate-image", "value"),
    Input(job.part("annotate", "done"), "data"),
    Input("annotate-reference", "value"),
    State(job.part("build", "done"), "data"),
)
def list_images(done: Ticket, name: str | None, built: Ticket) -> tuple[Any, ...]:
    if not done or done["reference"] != _identity(name, built):
        return True, None, [], None
    images = views.read_batch(item(done["name"])).images
    refused = [
        blocks.problem(one.problem if one.name in one.problem else f"“{one.name}”: {one.problem}")
        for one in images
        if one.found is None
    ]
    options = {
        str(index): one.name
        + f" ({one.found.doubtful.sum()} doubtful)" * bool(one.found.doubtful.any())
        for index, one in enumerate(images)
        if one.found is not None
    }
    return not options, refused, blocks.entries(options), next(iter(options), None)


@callback(
    Output("annotate-moved", "data"),
    Input("annotate-picture", "relayoutData"),
    Input("annotate-undo", "n_clicks"),
    State("annotate-image", "value"),
    State(job.part("annotate", "done"), "data"),
    State("annotate-moved", "data"),
    prevent_initial_call=True,
)
def move_point(
    relayout: Any, _undo: Any, image: str | None, done: Ticket, corrections: Corrections
) -> Corrections:
    if not done or image is None:
        raise PreventUpdate
    if ctx.triggered_id == "annotate-undo":
        return corrections | {_key(done, image): {}}
    if not (dragged := views.dragged(relayout)):
        raise PreventUpdate
    moved = _moved(corrections, done, image) | dragged
    return corrections | {_key(done, image): {str(i): point for i, point in moved.items()}}


@callback(
    Output("annotate-picture", "figure"),
    Output("annotate-summary", "children"),
    Input("annotate-image", "value"),
    Input("annotate-moved", "data"),
    State(job.part("annotate", "done"), "data"),
)
def show_image(image: str | None, corrections: Corrections, done: Ticket) -> tuple[Any, Any]:
    if not done or image is None:
        return EMPTY, None
    folder, moved = item(done["name"]), _moved(corrections, done, image)
    batch = views.read_batch(folder)
    one = batch.images[int(image)]
    assert one.found is not None
    doubtful = [n for i, n in enumerate(batch.names) if one.found.doubtful[i] and i not in moved]
    sentences = [
        f"{len(batch.names)} points: {len(doubtful)} doubtful, {len(moved)} moved by you.",
        *([f"Check {', '.join(doubtful)}."] if doubtful else []),
    ]
    return views.points_figure(folder, batch, int(image), moved), blocks.answer(sentences)


@callback(
    Output("annotate-scores", "children"),
    Input("annotate-score", "n_clicks"),
    Input("annotate-shape", "value"),
    Input("annotate-image", "value"),
    Input("annotate-moved", "data"),
    State(job.part("annotate", "done"), "data"),
    prevent_initial_call=True,
)
def score_points(
    _clicks: Any, shape: str | None, image: str | None, corrections: Corrections, done: Ticket
) -> blocks.Component:
    """Any change but the button's clears the score, which no longer holds."""
    if ctx.triggered_id != "annotate-score" or not done or image is None:
        return None
    if not shape:
        return blocks.notice("Make a shape model of the same 2D landmarks on Build, and save it.")
    batch = views.read_batch(item(done["name"]))
    found = batch.images[int(image)].found
    assert found is not None
    with TemporaryDirectory(dir=session_folder()) as scratch:
        file = Path(scratch) / "points.csv"
        write_landmarks(views.corrected(found, _moved(corrections, done, image)), batch.names, file)
        try:
            reference = references.named(shape, ShapeReference)
            shown = kind_named("shape").project(reference, Subject(file=file))
        except InputError as error:
            return blocks.problem(str(error))
    assert isinstance(shown, Shown)
    return blocks.answer(shown.sentences)


@callback(
    Input("annotate-download", "n_clicks"),
    State(job.part("annotate", "done"), "data", allow_optional=True),
    State("annotate-moved", "data", allow_optional=True),
    prevent_initial_call=True,
)
def download_points(clicks: int | None, done: Ticket, corrections: Corrections) -> None:
    if not done or not clicks:
        raise PreventUpdate
    batch = views.read_batch(item(done["name"]))
    tables = [
        annotation_table(one.name, batch.names, one.found, _moved(corrections, done, index))
        for index, one in enumerate(batch.images)
        if one.found is not None
    ]
    if not tables:
        raise InputError("No image was annotated.")
    download("landmarks.csv", partial(write_table, pd.concat(tables, ignore_index=True)))
