"""The jobs behind the Build page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.api import fit_study, validate_study
from ...engine.centiles.reference import CentileReference
from ...engine.cohorts.cohort import Review, Study
from ...engine.errors import AmbiguousInputError, InputError
from ...engine.geometry.mesh import Mesh
from ...engine.geometry.sampling import simplify
from ...engine.io.archive import read_archive, restore, write_archive
from ...engine.kinds import kind_named
from ...engine.library import open_reference
from ...engine.progress import Progress
from ...engine.store.cache import path_digest
from ...engine.visits.columns import Choices
from . import RESULT
from .uploads import data_files, upload_title


@dataclass(frozen=True)
class Order:
    """What the page asks for. Without a ``cohort``, it is the kind's simulated sample.

    ``base`` is a built-in reference's name, or a saved one's file.
    """

    kind: str = ""
    cohort: str | None = None
    choices: Choices = field(default_factory=Choices)
    value: str | None = None
    title: str = ""
    method: str = ""
    keep_size: bool = False
    exclude: tuple[str, ...] = ()
    group: str | None = None
    site: str | None = None
    covariate: tuple[str, ...] = ()
    base: str | None = None


@dataclass(frozen=True)
class Built:
    """What a fit leaves beside its reference."""

    warnings: tuple[str, ...] = ()
    reviews: tuple[Review, ...] = ()
    order: Order = field(default_factory=Order)


def build(folder: Path, progress: Progress, order: dict[str, Any]) -> None:
    """``order`` is an `Order` as JSON."""
    asked = restore(Order, order)
    with _studying(folder, progress, asked) as study:
        if asked.cohort is None:
            progress(0, "Simulating a cohort")
            (folder / "sample").mkdir()
            sample = kind_named(asked.kind).sample(folder / "sample")
            study = replace(
                study, cohort=sample.cohort, title=study.title or sample.title, simulated=True
            )
        elif not study.title:
            study = replace(study, title=upload_title(Path(asked.cohort)))
        fitted = fit_study(asked.kind, study)
    fitted.write(folder / "reference")
    doubtful_first = sorted(fitted.reviews, key=lambda one: (not one.problem, not one.doubt))
    built = Built(tuple(fitted.warnings), tuple(map(_small, doubtful_first)), asked)
    write_archive(folder / "built", "built", built)


def validate_upload(
    folder: Path, progress: Progress, reference: str, order: dict[str, Any], trained: str | None
) -> None:
    """``trained`` is the upload that the reference was built from, if that is known."""
    asked = restore(Order, order)
    files = _digests(asked.cohort)
    shared = files & _digests(trained)
    if shared == files:
        raise InputError(
            "This is its training cohort, so a test on it would flatter it. The figures above "
            "come from subjects left out of the fit. Drop in other subjects to test it."
        )
    caveat = (
        f"{len(shared)} of these {len(files)} files are in its training cohort, which flatters it."
        if shared
        else "The test is fair only if none of these subjects was in its training cohort."
    )
    with _studying(folder, progress, asked) as study:
        found = validate_study(open_reference(Path(reference)), study)
    replace(found, remarks=[caveat]).write(folder / RESULT)


def _digests(upload: str | None) -> set[str]:
    return set(map(path_digest, data_files(Path(upload)))) if upload else set()


@lru_cache(maxsize=8)
def read_built(folder: Path) -> Built:
    return read_archive(folder / "built").restored(Built)


@contextmanager
def _studying(folder: Path, progress: Progress, order: Order) -> Iterator[Study]:
    """The study of an upload. A question about its table says where it is answered."""
    options = {name: value for name, value in vars(order).items() if name not in ("kind", "cohort")}
    if order.base:
        options["base"] = open_reference(order.base).as_type(CentileReference, "Choose centiles.")
    try:
        yield Study(
            Path(order.cohort or folder),
            confined=True,
            session=folder.parent.name,
            progress=progress,
            **options,
        )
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
