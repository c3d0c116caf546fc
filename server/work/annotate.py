"""The work of the Annotate page: placing the points on images, and each correction of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...engine.io.quantities import parse_point
from ..films import Film, Step
from ..jobs.annotate import annotate_upload, read_batch
from ..models import Model
from .drafts import Draft, Drop, Menu
from .tickets import Job, Outcome, Work


@dataclass(frozen=True)
class FilmsDraft(Draft):
    """The ``film`` on show, the ``point`` to be typed, and the ``shape`` model to score against.

    ``turn`` is the last ticket that changed a film.
    """

    film: str = ""
    point: str = ""
    shape: str = ""
    turn: str = ""


@dataclass(frozen=True)
class AnnotateImages(Job):
    """Annotate the images of a ``drop`` or, without one, the annotator's sample."""

    menu: Menu
    films: FilmsDraft
    drop: Drop | None = None

    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        model = Model.named(self.menu.reference)
        images = self.drop.path if self.drop else model.sample_subject
        return annotate_upload, {"reference": str(model.path), "images": str(images)}

    def outcome(self, folder: Path) -> Outcome:
        """Its first image is shown."""
        images = read_batch(folder).images
        refused = [
            one.problem if one.name in one.problem else f"“{one.name}”: {one.problem}"
            for one in images
            if one.found is None
        ]
        found = [Film(folder, index).key for index, one in enumerate(images) if one.found]
        shown = {"film": found[0]} if found else {}
        return Outcome(
            changes=self.films.changed(turn=folder.name, **shown), refused=" ".join(refused)
        )


@dataclass(frozen=True)
class CorrectFilm(Work):
    """Take a step on the ``film`` that was on show.

    A move is of a ``point`` to where it was dragged, ``at``, or of the chosen one to where is ``typed``.
    """

    films: FilmsDraft
    film: str
    action: Literal["move", "undo", "redo", "remove"] = "move"
    point: str = ""
    at: tuple[float, float] | None = None
    typed: str = ""

    def outcome(self, folder: Path) -> Outcome:
        step = Step(self.action)
        if self.action == "move":
            point = int(self.point or self.films.point or -1)
            step = Step("move", point, *(self.at or parse_point(self.typed, 2)))
        Film.named(self.film).take(step, folder.name)
        return Outcome(changes=self.films.changed(turn=folder.name))
