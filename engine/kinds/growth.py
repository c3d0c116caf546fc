"""The kind ``growth``: of heads, or of any shape with corresponding points."""

from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..centiles.builtin import who
from ..cranium.deviation import deviation
from ..cranium.outlook import CIRCUMFERENCE
from ..cranium.reading import Reading
from ..cranium.reference import HeadReference, built_in_head
from ..errors import InputError
from ..geometry.frames import align
from ..io.export import write_table
from ..io.meshes import write_mesh
from ..shapes.growth import ShapeGrowth
from ..shapes.growth_validation import Trials, mean_distance, summarise
from ..stats.gaussian import Z_90
from ..units import YEAR, format_age
from ..validation import Validation
from .base import Kind, Outcome, Picture, Shown, Study, Subject
from .growth_fitting import corrected_age, fit, load_cohort, volume_and_index
from .head_projection import project_head
from .specimens import in_order, read_subject_shape, require_shape, suffixes_for

METHODS = {
    "gaussian": "Gaussian model, with ranges",
    "bilinear": "Bilinear model of the cranial growth paper",
    "scale": "Baseline: scale only",
    "polynomial": "Baseline: polynomial regression",
    "pca": "Baseline: regression of PCA scores",
}


def project(reference: HeadReference | ShapeGrowth, subject: Subject) -> Outcome:
    if isinstance(reference, HeadReference):
        return project_head(reference, subject)
    if subject.age is None:
        raise InputError("Give the subject's age.")
    own = read_subject_shape(subject, reference.names, reference.model.basis.shape[1:])
    age = subject.age if subject.to_age is None else subject.to_age
    points, sd = reference.forecast(own.points, subject.sex, subject.age, age)
    data = {
        "age_days": age,
        "reference": reference.provenance.label,
        "points": own.as_saved(points).tolist(),
        "sd": None if sd is None else sd.tolist(),
    }
    spread = (
        "with no range"
        if sd is None
        else (
            f"each coordinate within about ±{Z_90 * sd.mean():.3g} (90% range, "
            f"{reference.provenance.spread_label})"
        )
    )
    text = (
        f"The shape at {format_age(age)}, if growth is typical from here, {spread}. Reference: "
        f"{reference.provenance.label}."
    )
    views = {
        "The forecast over the subject": [
            Picture(points, reference.faces),
            Picture(own.points, reference.faces, translucent=True),
        ]
    }
    write = partial(own.write, points, reference.names, reference.faces)
    return Shown(data, text, write, [text], [], views, suffixes_for(reference.faces))


def validate(reference: HeadReference | ShapeGrowth, study: Study) -> Validation:
    """On another cohort's repeat visits, beside scaling by the reference's own mean size."""
    cohort, trials, model = load_cohort(study), Trials(), reference.model
    if bool(cohort.scans) != isinstance(reference, HeadReference):
        raise InputError("The cohort and the reference are not both of heads, or both of points.")
    visits: dict[str, list[Any]] = {}
    found: list[Any] = [*cohort.scans, *cohort.specimens]
    for one in found:
        if model.covers(corrected_age(one.member)):
            visits.setdefault(one.member.id, []).append(one)
    for name, own in visits.items():
        for first, later in combinations(sorted(own, key=lambda one: one.member.age), 2):
            ages = np.array([corrected_age(one.member) for one in (first, later)])
            if ages[1] > ages[0]:
                trials.add(name, *ages)
                sizes = np.linalg.norm(model.shape(first.member.sex or 0, ages), axis=(1, 2))
                (_try_heads if cohort.scans else _try_points)(
                    reference, first, later, ages, sizes[1] / sizes[0], trials
                )
    return summarise(trials, "reference", "mm" if cohort.scans else "units", "in a separate cohort")


def _try_heads(
    head: Any, first: Any, later: Any, ages: Array, scale: float, trials: Trials
) -> None:
    readings = [
        Reading(one.scan, head, who(), one.member.sex or 0, age)
        for one, age in zip((first, later), ages, strict=True)
    ]
    growth, truth = (
        readings[0].growth(ages[1:]),
        volume_and_index(later.scan.measures, later.scan.measures),
    )
    expected = {name: estimate.expected[0] for name, estimate in growth.measures.items()}
    error = readings[1].change_since(readings[0], beyond_growth=True).mean_distance
    trials.record("reference", error, volume_and_index(expected, expected), truth)
    if (
        (tape := growth.measures.get(CIRCUMFERENCE))
        and not growth.held
        and CIRCUMFERENCE in later.scan.measures
    ):
        trials.covered.setdefault("reference", []).append(
            float(tape.low[0] <= later.scan.measures[CIRCUMFERENCE] <= tape.high[0])
        )
    name = next(name for name in later.scan.surfaces if name in first.scan.surfaces)
    (mesh, seen), (now, now_seen) = first.scan.surface(name), later.scan.surface(name)
    error = deviation(now, now_seen, mesh.with_vertices(scale * mesh.vertices), seen).mean_distance
    trials.record(
        "scale",
        error,
        volume_and_index(first.scan.measures, first.scan.measures) * [scale**3, 1],
        truth,
    )


def _try_points(
    reference: Any, first: Any, later: Any, ages: Array, scale: float, trials: Trials
) -> None:
    start, truth = (
        require_shape(in_order(one, reference.names), reference.model.basis.shape[1:], whole=True)
        for one in (first, later)
    )
    points, sd = reference.forecast(start, first.member.sex, *ages)
    trials.record("reference", mean_distance(points, truth))
    trials.record("scale", mean_distance(scale * start, truth))
    if sd is not None:
        trials.covered.setdefault("reference", []).append(
            np.mean(np.abs(align(truth, points)(truth) - points) <= Z_90 * sd)
        )


def sample(folder: Path, count: int = 24) -> Study:
    """Photos of children drawn from the built-in head, a third of them seen twice."""
    head, random = built_in_head(), np.random.default_rng(0)
    rows: list[dict[str, Any]] = []
    for child in range(count):
        ages = np.sort(random.uniform(0.1, 2, 1 + (child % 3 == 0)) * YEAR).round()
        kept, latent = (
            head.model.correlation(ages[:1], ages)[0],
            random.standard_normal(head.model.modes),
        )
        for age, r in zip(ages, kept, strict=True):
            now = r * latent + np.sqrt(1 - r**2) * random.standard_normal(len(latent))
            rows.append(
                {
                    "id": child + 1,
                    "file": f"{child + 1}_{age:.0f}d.ply",
                    "sex": "MF"[child % 2],
                    "age_days": age,
                }
            )
            write_mesh(
                head.anatomy.portrait(head.model.shape(child % 2, age, now)),
                folder / rows[-1]["file"],
            )
    write_table(pd.DataFrame(rows), folder / "cohort.csv")
    return Study(folder / "cohort.csv", "Simulated heads", simulated=True)


KIND = Kind(
    "growth",
    HeadReference | ShapeGrowth,
    METHODS,
    fit,
    project,
    validate,
    sample,
    cohort=(
        "A table with the columns id, file, sex and an age, and the CTs, photos, meshes or "
        "landmark files that it names. Or one table of landmarks with an id and an age."
    ),
    asks=("sex", "age", "to_age"),
)
