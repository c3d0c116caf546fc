"""The images that a session has annotated, with the user's corrections.

They belong to the session and not to their annotator, so they outlast its removal.
"""

import json
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from ..engine.annotation.reference import Annotation
from ..engine.arrays import Array
from ..engine.errors import InputError
from ..engine.io.files import atomic_write
from ..engine.library import told_apart
from ..engine.store.home import LASTING
from .jobs.annotate import Annotated, Batch, read_batch
from .sessions import item, items_with


@dataclass(frozen=True)
class Step:
    """One thing that the user did to an image. A ``move`` puts a ``point`` at ``x`` and ``y``."""

    action: Literal["move", "undo", "redo", "remove"]
    point: int = 0
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True)
class Film:
    """An image of a job. Each step is a file of its own, so quick ones cannot collide."""

    folder: Path
    index: int

    @classmethod
    def named(cls, key: str) -> "Film":
        name, index = key.split("/")
        return cls(item(name), int(index))

    @property
    def key(self) -> str:
        return f"{self.folder.name}/{self.index}"

    @property
    def batch(self) -> Batch:
        return read_batch(self.folder)

    @property
    def image(self) -> Annotated:
        return self.batch.images[self.index]

    @property
    def names(self) -> tuple[str, ...]:
        return self.batch.names

    @property
    def found(self) -> Annotation:
        if self.image.found is None:
            raise InputError(self.image.problem)
        return self.image.found

    @cached_property
    def steps(self) -> list[Step]:
        files = sorted((self.folder / f"steps-{self.index}").glob("[!.]*"))
        return [Step(**json.loads(file.read_text())) for file in files]

    @cached_property
    def history(self) -> tuple[list[Step], list[Step]]:
        """The moves that stand, and those that were undone and can be redone."""
        done: list[Step] = []
        undone: list[Step] = []
        for step in self.steps:
            if step.action == "move":
                done, undone = [*done, step], []
            elif step.action == "undo" and done:
                undone.append(done.pop())
            elif step.action == "redo" and undone:
                done.append(undone.pop())
        return done, undone

    @property
    def moved(self) -> dict[int, tuple[float, float]]:
        """By the landmark's index: where the user put it."""
        return {step.point: (step.x, step.y) for step in self.history[0]}

    @property
    def points(self) -> Array:
        points = np.array(self.found.points, float)
        for index, point in self.moved.items():
            points[index] = point
        return points

    @property
    def doubtful(self) -> list[str]:
        """The names of the doubtful points that the user has not moved."""
        marked = np.flatnonzero(self.found.doubtful)
        return [self.names[index] for index in marked if index not in self.moved]

    def take(self, step: Step, name: str) -> None:
        """Record a step, once for each ``name``. From then on, its job outlasts a stop of the server."""
        right, bottom = (side - 1 for side in self.image.size)
        if not (0 <= step.x <= right and 0 <= step.y <= bottom):
            raise InputError(f"That is off the image: x is 0 to {right}, and y is 0 to {bottom}.")
        if step.point not in range(len(self.names)):
            raise InputError("Choose the point first.")
        folder = self.folder / f"steps-{self.index}"
        folder.mkdir(exist_ok=True)
        (self.folder / LASTING).touch()
        if not any(folder.glob(f"*-{name}")):
            with atomic_write(folder / f"{time.time_ns()}-{name}") as scratch:
                scratch.write_text(json.dumps(asdict(step)))


def films() -> dict[str, Film]:
    """Each image that is annotated and not removed, under a distinct name, the oldest first."""
    every = {
        film.key: film
        for folder in map(item, reversed(items_with("annotated")))
        for film in (Film(folder, index) for index in range(len(read_batch(folder).images)))
        if film.image.found and Step("remove") not in film.steps
    }
    titles = told_apart({key: film.image.name for key, film in every.items()})
    return {title: every[key] for key, title in titles.items()}
