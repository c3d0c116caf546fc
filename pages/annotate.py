"""Annotate: a model places landmarks on images, and the user corrects them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from dash import Input, html

from ..components import blocks, controls
from ..components.annotate.views import points_figure
from ..components.blocks import Component
from ..components.controls import data
from ..components.graph import EMPTY, Figure, graph
from ..components.keeping import Order, Slot, panel
from ..components.picker import Picker, describe
from ..components.transfer import Zone, download
from ..components.views import on_click, output, shows
from ..engine.annotation.export import annotation_table
from ..engine.api import project
from ..engine.errors import InputError
from ..engine.io.export import write_table
from ..engine.shapes.statistical import ShapeReference
from ..server import references
from ..server.films import Film, films
from ..server.work.annotate import AnnotateImages, CorrectFilm, FilmsDraft
from ..server.work.drafts import Menu

_PICKER = Picker("annotate")
_FILMS = Slot("films", FilmsDraft)
_FILM = _FILMS.outlet("film", only=("film", "turn"))
_SCORED = _FILMS.outlet("scored", only=("film", "turn", "shape"))
_ANNOTATE = Order(AnnotateImages, "annotate", {"menu": _PICKER.slot.name, "films": _FILMS.name})
_CORRECT = Order(CorrectFilm, "correct", {"films": _FILMS.name})


def layout(reference: str = "", **_query: str) -> Component:
    images = blocks.card(
        "Images",
        Zone(_ANNOTATE, many=True).area(
            "Drop images here, or choose their files", "PNG, JPEG, TIFF, BMP or DICOM."
        ),
        actions=[html.Div(_ANNOTATE.button("Try a simulated image"), id="annotate-sample")],
        id="annotate-images",
        hidden=True,
    )
    points = blocks.card(
        "The points",
        graph("annotate-picture", size="picture"),
        blocks.aside(
            "Drag a point to correct it. Orange diamonds are doubtful, and green squares were "
            "moved. Drag elsewhere to zoom, and double-click to see the whole image."
        ),
        actions=[controls.menu("film", "Image", {}, id="annotate-image", bare=True)],
    )
    steps = [
        html.Div(
            _CORRECT.button(name.capitalize(), action=name, attributes=data(repeats="")),
            id=f"annotate-{name}",
        )
        for name in ("undo", "redo")
    ]
    question = data(ask="Remove this image and your corrections to it?")
    summary = blocks.card(
        "This image",
        html.Div(id="annotate-summary", className="stack", role="status"),
        blocks.row(
            controls.menu("point", "Move a point", {}, id="annotate-point"),
            controls.text("", "Type x; y and press Enter", act="start"),
        ),
        panel(_CORRECT.panel),
        blocks.aside(
            "The CSV holds every image that has these landmarks. A point is model-labelled until "
            "you move it."
        ),
        actions=[
            *steps,
            _CORRECT.button("Remove", action="remove", attributes=question),
            blocks.button("Download CSV", "annotate-download"),
        ],
    )
    models = _flat_models()
    score = blocks.card(
        "Against a shape model",
        controls.menu(
            "shape", "Shape model", {"": "None" if models else "Make one on Build"} | models
        ),
        html.Div(id="annotate-scores", role="status"),
        html.Div(id="annotate-unscored"),
    )
    review = blocks.columns(
        points, html.Div([summary, score], className="stack"), kind="wide-narrow"
    )
    return blocks.page(
        "Annotate",
        "A model places landmarks on your images, and you correct them.",
        _PICKER.card("The annotator", reference, {"annotator": "Plates"}),
        images,
        panel(_ANNOTATE.panel),
        html.Div(
            controls.kept(_FILMS.name, review, **data(given={"order": _CORRECT.json})),
            id="annotate-review",
            hidden=True,
        ),
        blocks.card("Sources", html.Div(id="annotate-sources"), id="annotate-about", hidden=True),
        _FILMS.layout(_FILM, _SCORED),
    )


def _flat_models() -> dict[str, str]:
    return {
        name: entry.reference.title
        for name, entry in references.library().entries("shape").items()
        if isinstance(entry.reference, ShapeReference) and entry.reference.dimensions == 2
    }


def _on_show(draft: FilmsDraft, every: dict[str, Film]) -> Film | None:
    """The chosen film or, if that is gone, the latest."""
    chosen = (film for film in every.values() if film.key == draft.film)
    return next(chosen, next(reversed(every.values()), None))


@dataclass(frozen=True)
class Annotator:
    entries: Component = output(_PICKER.id)
    answer: Component = output("annotate-answer")
    no_images: bool = output("annotate-images", "hidden", True)
    no_sources: bool = output("annotate-about", "hidden", True)
    no_sample: bool = output("annotate-sample", "hidden", True)
    sources: Component = output("annotate-sources")


@shows("annotate-answer", "annotate-about", menu=_PICKER.outlet.input)
def show_annotator(menu: Menu) -> Annotator:
    if (model := _PICKER.model(menu.reference)) is None:
        return Annotator(_PICKER.entries(), describe(None))
    return Annotator(
        _PICKER.entries(),
        describe(model),
        no_images=False,
        no_sources=False,
        no_sample=not model.sample_subject,
        sources=blocks.source_details(model.entry.reference.sources),
    )


@dataclass(frozen=True)
class Review:
    hidden: bool = output("annotate-review", "hidden", True)
    on_show: dict[str, Any] | None = output("annotate-review", "data-given")
    images: Component = output("annotate-image")
    image: str = output("annotate-image", "data-value", "")
    points: Component = output("annotate-point")
    figure: Figure = output("annotate-picture", "figure", EMPTY)
    summary: Component = output("annotate-summary")
    cannot_undo: bool = output("annotate-undo", "hidden", True)
    cannot_redo: bool = output("annotate-redo", "hidden", True)


@shows(draft=_FILM.input)
def show_film(draft: FilmsDraft) -> Review:
    every = films()
    if (film := _on_show(draft, every)) is None:
        return Review()
    titles = {
        one.key: f"{title} ({len(one.doubtful)} doubtful)" if one.doubtful else title
        for title, one in every.items()
    }
    sentences = [
        f"{len(film.names)} points: {len(film.doubtful)} doubtful, {len(film.moved)} moved by you.",
        *([f"Check {', '.join(film.doubtful)}."] if film.doubtful else []),
        f"“{film.batch.annotator}” placed them on “{film.image.name}”.",
    ]
    done, undone = film.history
    return Review(
        hidden=False,
        on_show={"film": film.key},
        images=controls.entries(titles),
        image=film.key,
        points=controls.entries({str(n): name for n, name in enumerate(film.names)}, "Choose one"),
        figure=points_figure(film),
        summary=blocks.answer(sentences),
        cannot_undo=not done,
        cannot_redo=not undone,
    )


@dataclass(frozen=True)
class Scored:
    answer: Component = output("annotate-scores")
    problem: Component = output("annotate-unscored")


@shows(draft=_SCORED.input)
def score_points(draft: FilmsDraft) -> Scored:
    if not draft.shape or (film := _on_show(draft, films())) is None:
        return Scored()
    points = dict(zip(film.names, film.points, strict=True))
    found = project(references.named(draft.shape, ShapeReference), points)
    return Scored([blocks.aside(f"Of “{film.image.name}”."), *blocks.answer(found.sentences)])


@on_click(Input("annotate-download", "n_clicks"), draft=_FILM.state)
def download_points(draft: FilmsDraft) -> None:
    every = films()
    if (shown := _on_show(draft, every)) is None:
        raise InputError("No image was annotated.")
    tables = [
        annotation_table(title, film.names, film.found, film.moved)
        for title, film in every.items()
        if film.names == shown.names
    ]
    download("landmarks.csv", partial(write_table, pd.concat(tables, ignore_index=True)))
