"""The kind ``shape``."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from ..geometry.frames import align
from ..geometry.mesh import Mesh
from ..geometry.nonrigid import register_template
from ..geometry.sampling import simplify
from ..geometry.sphere import harmonics, icosphere
from ..io.export import write_table
from ..io.meshes import write_mesh
from ..progress import within
from ..shapes.model import LinearModel
from ..shapes.procrustes import procrustes
from ..shapes.statistical import (
    MAX_MODES,
    ShapeReference,
    doubt,
    held_out_errors,
    mode_counts,
    quality,
    reconstruction_errors,
)
from ..stats.gaussian import Z_90
from ..store.parallel import each
from ..validation import Table, Validation
from .base import Exhibit, Fitted, Kind, Picture, Review, Shown, Study, Subject
from .cohorts import Member, is_left
from .specimens import (
    Specimen,
    in_order,
    read_shapes,
    read_subject_shape,
    require_shape,
    require_subjects,
    stack,
    suffixes_for,
    usable,
)

_TEMPLATE_VERTICES = 2500
_MEAN_LENGTH = {2: 1.253, 3: 1.596}
"""Of a standard normal vector, by its dimensions."""
_MIRROR = np.array([-1.0, 1.0, 1.0])


def fit(study: Study) -> Fitted:
    specimens, reviews = _read(study)
    require_subjects([one.member for one in specimens], reviews)
    first = specimens[0]
    if first.faces is not None and not all(_corresponds(one, first.faces) for one in specimens):
        specimens = _registered(specimens, _template(specimens), study, reviews)
        require_subjects([one.member for one in specimens], reviews)
    specimens, shapes = stack(specimens, reviews)
    require_subjects([one.member for one in specimens], reviews)
    study.progress(0.8, "Aligning and decomposing")
    aligned, dimensions = procrustes(shapes, scale=not study.keep_size), shapes.shape[2]
    rows = aligned.shapes.reshape(len(shapes), -1)
    subjects = np.array([one.member.id for one in specimens])
    # With as many modes as subjects, the model would hold each of them exactly.
    model = LinearModel.fit(rows, most=min(MAX_MODES, len(rows) - 2))
    if model.total < 1e-20 * np.sum(model.mean**2) or not len(model.sds):
        raise InputError("The shapes are all the same, so there is no variation to model.")
    model = model.truncated(int(np.sum(model.sds > 1e-5 * model.sds[0])))
    used = min(model.modes_for(0.95), max(len(rows) // 2, 1))
    errors, tested = held_out_errors(rows, subjects, dimensions, mode_counts(model, used))
    count = len(set(subjects))
    warnings = [f"With only {count} subjects, its modes and centiles are uncertain."] * (count < 30)
    warnings += ["The alignment did not converge."] * (not aligned.converged)
    size = "Size is kept." if study.keep_size else "Size is removed."
    reference = ShapeReference(
        study.provenance(
            f"{count} subjects",
            "any",
            f"{shapes.shape[1]} points in {dimensions}D. {size}",
            warnings,
        ),
        model,
        dimensions,
        study.keep_size,
        used,
        max(
            float(
                errors[:, np.searchsorted(mode_counts(model, used), used)].mean()
                / _MEAN_LENGTH[dimensions]
            ),
            0.02 * np.sqrt(model.total / rows.shape[1]),
        ),
        specimens[0].names,
        specimens[0].faces,
        quality(model, used, rows, errors, tested, dimensions, aligned),
    )
    usual = float(np.median(aligned.distances))
    reviews += [
        Review(
            one.member.name,
            shape,
            one.faces,
            doubt=doubt(shape, aligned.mean, usual) if far else "",
            scores=scores[:used],
        )
        for one, shape, scores, far in zip(
            specimens,
            aligned.shapes,
            model.scores(rows),
            aligned.distances > 2 * usual,
            strict=True,
        )
    ]
    return Fitted(reference, tuple(warnings), tuple(reviews))


def project(reference: ShapeReference, subject: Subject) -> Shown:
    own = read_subject_shape(subject, reference.names, None)
    flip = (_MIRROR if is_left(subject.side, "the subject") else np.ones(3))[: own.points.shape[1]]
    assert subject.file is not None
    specimen = Specimen(Member("", subject.file.name, subject.file), own.points * flip, own.faces)
    if (
        reference.faces is not None
        and own.faces is not None
        and not _corresponds(specimen, reference.faces)
    ):
        specimen = _register(specimen, Mesh(reference.mean, reference.faces))
    points = require_shape(specimen, reference.mean.shape)
    found, missing, source = (
        reference.project(points),
        np.isnan(points).any(axis=1),
        reference.provenance,
    )
    distance = float(np.linalg.norm(found.scores))
    centile = (
        reference.model.centile(found.scores)
        if source.gives_centiles and not missing.any()
        else None
    )
    rank = (
        f", which {centile:.1f}% of such subjects stay below"
        if centile is not None
        else ""
        if source.gives_centiles
        else ", in assumed spread"
    )
    sentences = [
        f"The Mahalanobis distance over {reference.used} modes of {source.label} is {distance:.2f}{rank}.",
        f"The modes leave an RMS residual of {found.residual:.3g}.",
    ]
    usual = np.sqrt(reference.model.total) / np.linalg.norm(reference.model.mean)
    warnings = [] if missing.any() else list(filter(None, [doubt(points, reference.mean, usual)]))
    if missing.any():
        reach = Z_90 * found.sd[missing].mean()
        sentences.append(
            f"{missing.sum()} missing points are estimated, within about ±{reach:.3g} (90% "
            "range). A partial shape gets no centile."
        )
    completed = found.completed * flip
    data = {
        "reference": source.label,
        "scores": found.scores.tolist(),
        "mahalanobis": distance,
        "centile": centile,
        "residual": found.residual,
        "points": own.as_saved(completed).tolist(),
        "estimated": np.flatnonzero(missing).tolist(),
        "sd": found.sd[missing].tolist(),
        "warnings": warnings,
    }
    table = Table(
        "Scores",
        ["Mode", "SDs"],
        [[mode + 1, score] for mode, score in enumerate(found.scores.tolist())],
    )
    typical = align(reference.mean, found.completed, scale=not reference.keep_size)(reference.mean)
    apart = np.linalg.norm(found.completed - typical, axis=1)
    views = {
        "Against the mean": [
            Picture(found.completed, reference.faces, apart, "from the mean"),
            Picture(typical, reference.faces, translucent=True),
        ],
        "Residual": [
            Picture(
                found.completed,
                reference.faces,
                np.linalg.norm(found.completed - found.fitted, axis=1),
                "residual",
            )
        ],
    }
    sentences += warnings
    write = partial(own.write, completed, reference.names, reference.faces)
    return Shown(
        data,
        "\n".join([*sentences, "", str(table)]),
        write,
        sentences,
        [table],
        views,
        suffixes_for(reference.faces),
        found.scores,
    )


def validate(reference: ShapeReference, study: Study) -> Validation:
    specimens, reviews = _read(study)
    if reference.faces is not None and not all(
        _corresponds(one, reference.faces) for one in specimens
    ):
        specimens = _registered(specimens, Mesh(reference.mean, reference.faces), study, reviews)
    require_subjects([one.member for one in specimens], reviews, 2)
    shapes = [
        require_shape(in_order(one, reference.names), reference.mean.shape, whole=True)
        for one in specimens
    ]
    rows, model = np.array([reference.aligned(shape) for shape in shapes]), reference.model
    errors = reconstruction_errors(
        model, rows, reference.dimensions, mode_counts(model, reference.used)
    )
    return quality(
        model,
        reference.used,
        rows,
        errors,
        np.array([one.member.id for one in specimens]),
        reference.dimensions,
    )


def exhibit(reference: ShapeReference) -> Exhibit:
    model = reference.model.truncated(reference.used)
    modes = (model.modes * model.sds[:, None]).reshape(reference.used, *reference.mean.shape)
    return Exhibit(reference.mean, modes, reference.model.shares, reference.faces)


def sample(folder: Path, count: int = 40) -> Study:
    """Patella-like pebbles, and one more as ``subject.ply``."""
    sphere, random = icosphere(3), np.random.default_rng(0)
    basis, degrees = harmonics(sphere.vertices, 3)
    x, y, z = sphere.vertices.T
    mean = np.column_stack([21 * x * (1 + 0.25 * z), 10 * y + 3 * (1 - x**2) * (y > 0) * y, 22 * z])
    names = [*(f"{number + 1}.ply" for number in range(count)), "subject.ply"]
    for name in names:
        bumps = basis @ (random.normal(0, 0.09, len(degrees)) / (1 + degrees) ** 1.3)
        write_mesh(
            sphere.with_vertices(
                mean * (1 + bumps[:, None]) * random.lognormal(0, [0.08, 0.06, 0.04])
            ),
            folder / name,
        )
    write_table(
        pd.DataFrame({"id": range(1, count + 1), "file": names[:-1]}), folder / "cohort.csv"
    )
    return Study(folder / "cohort.csv", "Simulated kneecaps", simulated=True)


def _read(study: Study) -> tuple[list[Specimen], list[Review]]:
    """Those marked as left are mirrored."""
    specimens, reviews = read_shapes(replace(study, progress=within(study.progress, 0, 0.2)))
    for index, one in enumerate(specimens):
        if is_left(one.member.side, one.member.name):
            specimens[index] = replace(one, points=one.points * _MIRROR[: one.points.shape[1]])
    return specimens, reviews


def _corresponds(specimen: Specimen, faces: Array) -> bool:
    return specimen.faces is None or np.array_equal(specimen.faces, faces)


def _template(specimens: list[Specimen]) -> Mesh:
    """The mesh of median area, simplified."""
    meshes = sorted(
        (Mesh(one.points, one.faces) for one in specimens if one.faces is not None),
        key=lambda m: m.areas.sum(),
    )
    middle = meshes[len(meshes) // 2]
    return simplify(middle, float(np.sqrt(1.4 * middle.areas.sum() / _TEMPLATE_VERTICES)))


def _registered(
    specimens: list[Specimen], template: Mesh, study: Study, reviews: list[Review]
) -> list[Specimen]:
    orders = [(one, template) for one in specimens]
    results = each(
        _register,
        orders,
        within(study.progress, 0.2, 0.8),
        scheduler=study.scheduler,
        heavy=len(orders) > 12,
    )
    return usable([one.member for one in specimens], results, reviews)


def _register(specimen: Specimen, template: Mesh) -> Specimen:
    if specimen.faces is None:
        raise InputError("It has landmarks, where the others have meshes.")
    points = register_template(template, Mesh(specimen.points, specimen.faces))
    return replace(specimen, points=points, faces=template.faces)


KIND = Kind(
    "shape",
    ShapeReference,
    {"pca": "Procrustes analysis and PCA"},
    fit,
    project,
    validate,
    sample,
    cohort=(
        "Landmark files (CSV, TPS, NTS, PTS, 3D Slicer) or meshes, with or without a table of "
        "id and file. Or one file of many specimens."
    ),
    options=("keep_size",),
    asks=("side",),
    exhibit=exhibit,
)
