"""One subject against a shape model."""

from functools import partial

import numpy as np

from ..geometry.frames import align
from ..geometry.mesh import Mesh
from ..shapes.statistical import (
    Fit,
    ShapeReference,
    doubt,
)
from ..stats.gaussian import Z_90
from ..validation import Table
from .base import Picture, Shown, Subject
from .cohorts import Member, is_left
from .correspondence import MIRROR, corresponds, registered
from .specimens import (
    Specimen,
    read_subject_shape,
    require_shape,
    suffixes_for,
)


def project(reference: ShapeReference, subject: Subject) -> Shown:
    own = read_subject_shape(subject, reference.names, None)
    flip = (MIRROR if is_left(subject.side, "the subject") else np.ones(3))[: own.points.shape[1]]
    assert subject.file is not None
    specimen = Specimen(Member("", subject.file.name, subject.file), own.points * flip, own.faces)
    if reference.faces is not None and not corresponds(specimen, reference.faces):
        specimen = registered(specimen, Mesh(reference.mean, reference.faces))
    points = require_shape(specimen, reference.mean.shape)
    found, missing = reference.project(points), np.isnan(points).any(axis=1)
    source, distance = reference.provenance, float(np.linalg.norm(found.scores))

    centile, rank = None, "" if source.gives_centiles else ", in assumed spread"
    if source.gives_centiles and not missing.any():
        centile = reference.model.centile(found.scores)
        rank = f", which {centile:.1f}% of such subjects stay below"
    sentences = [
        f"The Mahalanobis distance over {reference.used} modes of {source.label} is "
        f"{distance:.2f}{rank}.",
        f"The modes leave an RMS residual of {found.residual:.3g}.",
    ]
    usual = np.sqrt(reference.model.total) / np.linalg.norm(reference.model.mean)
    warnings = []
    if missing.any():
        reach = Z_90 * found.sd[missing].mean()
        sentences.append(
            f"{missing.sum()} missing points are estimated, within about ±{reach:.3g} (90% "
            "range). A partial shape gets no centile."
        )
    elif odd := doubt(points, reference.mean, usual):
        warnings.append(odd)
    sentences += warnings

    completed, scores = found.completed * flip, found.scores.tolist()
    data = {
        "reference": source.label,
        "scores": scores,
        "mahalanobis": distance,
        "centile": centile,
        "residual": found.residual,
        "points": own.as_saved(completed).tolist(),
        "estimated": np.flatnonzero(missing).tolist(),
        "sd": found.sd[missing].tolist(),
        "warnings": warnings,
    }
    table = Table("Scores", ["Mode", "SDs"], [list(pair) for pair in enumerate(scores, 1)])
    text, views = "\n".join([*sentences, "", str(table)]), _views(reference, found)
    write = partial(own.write, completed, reference.names, reference.faces)
    suffixes = suffixes_for(reference.faces)
    return Shown(data, text, write, sentences, [table], views, suffixes, found.scores)


def _views(reference: ShapeReference, found: Fit) -> dict[str, list[Picture]]:
    own, faces = found.completed, reference.faces
    typical = align(reference.mean, own, scale=not reference.keep_size)(reference.mean)
    apart, residual = (np.linalg.norm(own - other, axis=1) for other in (typical, found.fitted))
    return {
        "Against the mean": [
            Picture(own, faces, apart, "from the mean"),
            Picture(typical, faces, translucent=True),
        ],
        "Residual": [Picture(own, faces, residual, "residual")],
    }
