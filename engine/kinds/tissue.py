"""The kind ``tissue``."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cranium.reference import built_in_head
from ..errors import InputError
from ..geometry.distances import surface_distance
from ..geometry.mesh import Mesh
from ..io.export import write_table
from ..io.meshes import write_mesh
from ..progress import within
from ..stats.gaussian import Z_90
from ..stats.resampling import subject_folds
from ..tissue.reference import METHODS, Pairs, TissueReference
from ..tissue.regression import Comparisons, Setting
from ..tissue.validation import validate_skins
from ..units import YEAR, format_age
from ..validation import Table, Validation
from .base import Fitted, Kind, Picture, Review, Shown, Study, Subject
from .tissue_cohorts import read_pairs, region_of
from .tissue_files import read_head


def fit(study: Study) -> Fitted:
    members, pairs, frames, reviews = read_pairs(study)
    ids, method = np.array([member.id for member in members]), study.method or next(iter(METHODS))
    comparisons = Comparisons(
        pairs.skulls, pairs.skins, pairs.faces, within(study.progress, 0.4, 0.7)
    )
    region, folds = region_of(members, frames, pairs), subject_folds(ids)

    def trials() -> Iterator[tuple[Pairs, Setting, Pairs, Array]]:
        for number, held in enumerate(folds):
            study.progress(
                0.7 + 0.3 * number / len(folds), f"Validating, fold {number + 1} of {len(folds)}"
            )
            yield (
                pairs.part(~held),
                comparisons.choose(np.flatnonzero(~held)),
                pairs.part(held),
                ids[held],
            )

    ages = pairs.facts[np.isfinite(pairs.facts[:, 0]), 0]
    warnings = [f"With only {len(set(ids))} subjects, its ranges are uncertain."] * (
        len(set(ids)) < 30
    )
    provenance = study.provenance(
        f"{len(set(ids))} subjects",
        f"{format_age(ages.min())} to {format_age(ages.max())}" if ages.size else "not known",
        f"Method “{method}”. Skin along the normals of the vault and forehead.",
        [*warnings, "It holds the vault and the skin of each subject."],
    )
    validation = validate_skins(trials(), method, region, "each left out in turn")
    reference = TissueReference(
        provenance, pairs, method, comparisons.choose(np.arange(len(ids))), region, validation
    )
    reviews += [
        Review(member.name, skin, pairs.faces)
        for member, skin in zip(members, pairs.skins, strict=True)
    ]
    return Fitted(reference, tuple(warnings), tuple(reviews))


def project(reference: TissueReference, subject: Subject) -> Shown:
    if subject.file is None:
        raise InputError("Give the skull: a mesh, a CT or a label volume.")
    head, pairs = read_head(subject.file), reference.pairs
    frame, skull, seen = head.vault_like(pairs.mean.vertices)
    pairs.require_alike(skull)
    facts = np.array([subject.age, subject.sex], float)
    found = pairs.predict(skull, reference.method, reference.setting, facts, subject.circumference)
    back, whole = frame.inverse, Mesh(found.points, pairs.faces)
    skin, kept = back.mesh(whole).part(whole.faces_within(seen & reference.region))
    if not kept.size:
        raise InputError("The skull lacks the part that the reference covers.")
    thickness, reach, source = found.thickness[kept], Z_90 * found.sd[kept], reference.provenance
    warnings = [
        "Only the part that the reference covers gets skin: the face and the base get none."
    ]
    warnings += ["Where the skull has a hole, it gets no skin."] * bool(
        (~seen & reference.region).mean() > 0.01
    )
    sentences = [
        f"The skin is about {thickness.mean():.1f} mm thick, within ±{reach.mean():.1f} mm "
        f"at a point (90% range, {source.spread_label}).",
        f"Reference: {source.label}, method “{reference.method}”.",
    ]
    bone = Picture(back(skull), pairs.faces)
    views = {
        "Skull under the skin": [bone, Picture(skin.vertices, skin.faces, translucent=True)],
        "Thickness": [Picture(skin.vertices, skin.faces, thickness, "mm")],
        "90% range": [Picture(skin.vertices, skin.faces, reach, "± mm")],
    }
    data: dict[str, Any] = {
        "reference": source.label,
        "mean_thickness_mm": float(thickness.mean()),
        "mean_range_mm": float(reach.mean()),
        "warnings": warnings,
    }
    if head.skin is not None:
        error = surface_distance(skin.vertices, head.skin)
        views["Error"] = [Picture(skin.vertices, skin.faces, error, "mm")]
        data["error_mm"] = float(error.mean())
        sentences.append(
            "The file has the true skin too, which played no part. It lies "
            f"{error.mean():.2f} mm away on average."
        )
    weights = found.weights if found.weights is not None else np.ones(len(pairs.skulls))
    used = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    table = Table(
        "Subjects used",
        ["Subject", "Weight (%)"],
        [[int(i) + 1, float(100 * weights[i] / weights.sum())] for i in used],
    )
    sentences += warnings
    write = partial(
        write_mesh,
        skin,
        thickness=thickness.astype(np.float32),
        sd=found.sd[kept].astype(np.float32),
    )
    return Shown(data, "\n".join(sentences), write, sentences, [table], views, (".ply", ".stl"))


def validate(reference: TissueReference, study: Study) -> Validation:
    members, test = read_pairs(study, reference.pairs.mean.vertices)[:2]
    trial = reference.pairs, reference.setting, test, np.array([member.id for member in members])
    return validate_skins([trial], reference.method, reference.region, "of a separate cohort")


def sample(folder: Path, count: int = 8) -> Study:
    """Skulls and skins of children drawn from the built-in head, and one more skull."""
    head, random = built_in_head(), np.random.default_rng(0)
    names = [*map(str, range(1, count + 1)), "subject"]
    for name in names:
        latent = random.standard_normal(head.model.modes)
        skull, skin = (head.mesh(surface, 0, 8 * YEAR, latent) for surface in ("bone", "skin"))
        flesh = random.uniform(0, 2) + 0.6 * np.sin(skin.vertices @ random.normal(0, 0.02, 3))
        write_mesh(skull, folder / f"{name}.ply")
        write_mesh(
            skin.with_vertices(skin.vertices + flesh[:, None] * skin.vertex_normals),
            folder / f"skin_{name}.ply",
        )
    rows = [{"id": name, "file": f"{name}.ply", "skin": f"skin_{name}.ply"} for name in names[:-1]]
    write_table(pd.DataFrame(rows), folder / "cohort.csv")
    return Study(folder / "cohort.csv", "Simulated scalps", simulated=True)


KIND = Kind(
    "tissue",
    TissueReference,
    METHODS,
    fit,
    project,
    validate,
    sample,
    cohort=(
        "CTs, or label volumes (1 scalp, 2 skull, higher values inside). Or a table with the "
        "columns id, file (a skull's mesh) and skin."
    ),
    asks=("sex", "age", "circumference"),
    holds_individuals=True,
)
