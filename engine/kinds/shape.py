"""The kind ``shape``."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError
from ..geometry.mesh import Mesh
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
from ..validation import Validation
from .base import Exhibit, Fitted, Kind, Review, Study
from .cohorts import is_left
from .correspondence import MIRROR, all_registered, corresponds, template_of
from .shape_projection import project
from .specimens import (
    Specimen,
    in_order,
    read_shapes,
    require_shape,
    require_subjects,
    stack,
)

_MEAN_LENGTH = {2: 1.253, 3: 1.596}
"""Of a standard normal vector, by its dimensions."""


def fit(study: Study) -> Fitted:
    specimens, reviews = _read(study)
    require_subjects([one.member for one in specimens], reviews)
    first = specimens[0]
    if first.faces is not None and not all(corresponds(one, first.faces) for one in specimens):
        specimens = all_registered(specimens, template_of(specimens), study, reviews)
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
    counts = mode_counts(model, used)
    errors, tested = held_out_errors(rows, subjects, dimensions, counts)
    noise = errors[:, np.searchsorted(counts, used)].mean() / _MEAN_LENGTH[dimensions]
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
        float(max(noise, 0.02 * np.sqrt(model.total / rows.shape[1]))),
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


def validate(reference: ShapeReference, study: Study) -> Validation:
    specimens, reviews = _read(study)
    if reference.faces is not None and not all(
        corresponds(one, reference.faces) for one in specimens
    ):
        specimens = all_registered(specimens, Mesh(reference.mean, reference.faces), study, reviews)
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
            specimens[index] = replace(one, points=one.points * MIRROR[: one.points.shape[1]])
    return specimens, reviews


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
