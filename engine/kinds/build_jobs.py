"""The jobs behind the Build page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..centiles.columns import Choices
from ..errors import AmbiguousInputError, InputError
from ..geometry.mesh import Mesh
from ..geometry.sampling import simplify
from ..io.archive import read_archive, restore, write_archive
from ..progress import Progress
from ..validation import Validation
from . import kind_named
from .base import Review
from .verbs import fit, validate


@dataclass(frozen=True)
class Built:
    """What a fit leaves beside its reference. ``order`` holds the arguments of `build`."""

    warnings: tuple[str, ...] = ()
    reviews: tuple[Review, ...] = ()
    order: dict[str, Any] = field(default_factory=dict)


def build(
    folder: Path, progress: Progress, kind: str, cohort: str | None, told: dict[str, Any]
) -> None:
    """Without a ``cohort``, fit the kind's simulated sample. ``told`` is a `Study` as JSON."""
    order = {"kind": kind, "cohort": cohort, "told": told}
    if cohort is None:
        progress(0, "Simulating a cohort")
        (folder / "sample").mkdir()
        study = kind_named(kind).sample(folder / "sample")
        cohort, title = str(study.cohort), told.get("title") or study.title
        told = told | {"title": title, "simulated": True, "value": study.value, "choices": {}}
    with _as_study(folder, progress, told) as options:
        fitted = fit(kind, cohort, folder / "reference", **options)
    doubtful_first = sorted(fitted.reviews, key=lambda one: (not one.problem, not one.doubt))
    built = Built(fitted.warnings, tuple(map(_small, doubtful_first)), order)
    write_archive(folder / "built", "built", built)


def validate_upload(
    folder: Path, progress: Progress, reference: str, cohort: str, told: dict[str, Any]
) -> None:
    with _as_study(folder, progress, told) as options:
        write_archive(folder / "validation", "validation", validate(reference, cohort, **options))


def read_built(folder: Path) -> Built:
    return restore(Built, read_archive(folder / "built")[1])


def read_validation(folder: Path) -> Validation:
    return restore(Validation, read_archive(folder / "validation")[1])


@contextmanager
def _as_study(folder: Path, progress: Progress, told: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The verbs' options for an upload. A question about its table says where it is answered."""
    try:
        yield told | {
            "exclude": tuple(told.get("exclude", ())),
            "choices": Choices(**told.get("choices", {})),
            "confined": True,
            "session": folder.parent.name,
            "progress": progress,
        }
    except AmbiguousInputError as error:
        raise InputError(f"{error} Answer under “How the columns were read”.") from None


def _small(review: Review) -> Review:
    """Enough of a surface for a thumbnail."""
    if review.points is None or review.faces is None:
        return review
    mesh = simplify(
        Mesh(review.points, review.faces), float(np.ptp(review.points, axis=0).max()) / 30
    )
    return replace(
        review, points=mesh.vertices.astype(np.float32), faces=mesh.faces.astype(np.int32)
    )
