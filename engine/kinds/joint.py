"""The kind ``joint``: a model of the head of a humerus or a femur."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Array
from ..geometry.bridging import bridge
from ..io.export import write_table
from ..io.meshes import write_mesh
from ..joints import dome
from ..joints.head import Head
from ..joints.measures import DEFINITIONS, measure
from ..joints.model import along_mode, complete, fit_model, unevenness
from ..joints.phantom import humerus
from ..joints.reference import JointReference
from ..joints.validation import Trial, cross_validate, summarise, try_head
from ..validation import Validation
from .base import Exhibit, Fitted, Kind, Review, Study
from .cohorts import Member
from .joint_files import NO_SIDE, read_heads
from .joint_projection import MIRRORED, project
from .specimens import require_subjects

_POOR_DICE = 0.93


def fit(study: Study) -> Fitted:
    found, reviews = read_heads(study)
    require_subjects([member for member, _ in found], reviews)
    radii, maps, ids = _arrays(found)
    study.progress(0.95, "Validating")
    model, trials = fit_model(maps), cross_validate(radii, maps, ids)
    values, people = np.array([measure(one) for one in radii]), len(set(ids))
    reference = JointReference(
        study.provenance(
            f"{len(found)} heads of {people} subjects",
            "Any age: it is not modelled",
            DEFINITIONS,
            ["For research only.", "It holds for the bone that it was built from, and no other."],
        ),
        model,
        unevenness(radii),
        values.mean(axis=0),
        values.std(axis=0, ddof=1),
        people,
        float(np.mean([head.automatic for _, head in found])),
        summarise(model, trials, radii, ids),
    )
    warnings = [f"{review.name} was left out: {review.problem}" for review in reviews]
    if unsided := sum(NO_SIDE in head.doubts for _, head in found):
        warnings.append(f"{unsided} of the bones have no side, and are taken as right sides.")
    for (member, head), one, trial in zip(found, radii, trials, strict=True):
        solid, doubts = dome.solid(one), _doubts(head, trial)
        warnings += [f"{member.name}: {doubt}" for doubt in doubts]
        scores = complete(model, one).scores
        reviews.append(
            Review(member.name, solid.vertices, solid.faces, "", " ".join(doubts), scores)
        )
    return Fitted(reference, tuple(warnings), tuple(reviews))


def validate(reference: JointReference, study: Study) -> Validation:
    found, reviews = read_heads(study)
    require_subjects([member for member, _ in found], reviews, least=2)
    radii, maps, ids = _arrays(found)
    trials = [try_head(reference.model, *pair) for pair in zip(radii, maps, strict=True)]
    validation = summarise(reference.model, trials, radii, ids)
    if reviews:
        validation.sentences.append(f"{len(reviews)} of the cohort's bones could not be used.")
    return validation


def exhibit(reference: JointReference) -> Exhibit:
    model = reference.model
    mean = dome.solid(dome.zero_level(model.mean))
    steps = [
        dome.solid((along_mode(model, mode, 1) - along_mode(model, mode, -1)) / 2).vertices
        for mode in range(len(model.sds))
    ]
    return Exhibit(mean.vertices, np.array(steps), model.shares, mean.faces)


def sample(folder: Path, count: int = 12) -> Study:
    """Proximal humeri, and ``subject.ply``: a worn right one that is not among them."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = [{"id": f"s{n}", "file": f"humerus-{n}.ply", "side": "RL"[n % 2]} for n in range(count)]
    for seed, row in enumerate(rows):
        write_mesh(humerus(seed, left=row["side"] == "L"), folder / row["file"])
    write_mesh(humerus(len(rows), wear=3.0), folder / "subject.ply")
    write_table(pd.DataFrame(rows), folder / "cohort.csv")
    return Study(folder / "cohort.csv", "Simulated humeral heads", simulated=True)


def _arrays(found: list[tuple[Member, Head]]) -> tuple[Array, Array, Array]:
    """The radii with small holes spanned, the distance maps and the ids."""
    radii = np.array([bridge(dome.rays(), head.radii) for _, head in found])
    maps = np.array([dome.distance_map(one) for one in radii])
    return radii, maps, np.array([member.id for member, _ in found])


def _doubts(head: Head, trial: Trial) -> list[str]:
    doubts = [doubt for doubt in head.doubts if doubt != NO_SIDE]
    if trial.dice[0] < _POOR_DICE:
        doubts.append(f"The other heads explain it poorly (Dice {trial.dice[0]:.2f}).")
    return doubts + [MIRRORED] * trial.mirrored


KIND = Kind(
    "joint",
    JointReference,
    {"pca": "Principal components of the cut heads' signed distance maps"},
    fit,
    project,
    validate,
    sample,
    cohort=(
        "A table with the columns id, file and side, and the meshes, label volumes or CTs that it "
        "names. A column landmarks may name files of neck points."
    ),
    asks=("side",),
    exhibit=exhibit,
)
