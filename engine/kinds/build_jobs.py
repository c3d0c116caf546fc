"""The job behind the Build page."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry.mesh import Mesh
from ..geometry.sampling import simplify
from ..io.archive import read_archive, restore, write_archive
from ..progress import Progress
from . import kind_named
from .base import Review
from .library import Entry, open_reference
from .verbs import fit


@dataclass(frozen=True)
class Built:
    """What a fit leaves beside its reference."""

    warnings: tuple[str, ...]
    reviews: tuple[Review, ...]


def build(
    folder: Path, progress: Progress, kind: str, cohort: str | None, told: dict[str, Any]
) -> None:
    """Without a ``cohort``, fit the kind's simulated sample."""
    told |= {"exclude": tuple(told["exclude"]), "confined": True, "session": folder.parent.name}
    if cohort is None:
        progress(0, "Simulating a cohort")
        (folder / "sample").mkdir()
        study = kind_named(kind).sample(folder / "sample")
        cohort = str(study.cohort)
        told |= {"title": told["title"] or study.title, "simulated": True, "value": study.value}
    fitted = fit(kind, cohort, folder / "reference", progress=progress, **told)
    doubtful_first = sorted(fitted.reviews, key=lambda one: (not one.problem, not one.doubt))
    write_archive(
        folder / "built", "built", Built(fitted.warnings, tuple(map(_small, doubtful_first)))
    )


def read_built(folder: Path) -> tuple[Entry, Built]:
    return open_reference(folder / "reference"), restore(Built, read_archive(folder / "built")[1])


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
