"""The kind ``annotator``."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..annotation.export import annotation_table
from ..annotation.finder import METHODS, Examples, Finder, Found
from ..annotation.reference import Annotator, Confidence
from ..annotation.validation import validate_points
from ..arrays import Array
from ..errors import InputError
from ..io.export import write_table
from ..io.landmark_export import write_landmarks
from ..io.landmarks import read_landmarks
from ..io.pictures import FORMATS, read_picture
from ..progress import within
from ..stats.threads import in_threads
from ..store.parallel import each
from ..validation import Validation
from .base import Fitted, Kind, Outcome, Review, Study, Subject
from .cohorts import Member
from .specimens import (
    Specimen,
    in_order,
    members_of,
    require_shape,
    require_subjects,
    stack,
    usable,
)

MAX_PICTURES, MAX_LANDMARKS = 1000, 200


def fit(study: Study) -> Fitted:
    specimens, shapes, reviews = _read(study, 8)
    method = study.method or next(iter(METHODS))
    names = specimens[0].names or tuple(str(number + 1) for number in range(shapes.shape[1]))
    ids, codes = np.unique([one.member.id for one in specimens], return_inverse=True)
    held = np.random.default_rng(0).permutation(len(ids))[codes] % 5 == 0
    examples = Examples.of(
        lambda index: read_picture(specimens[index].member.file),
        shapes,
        within(study.progress, 0.1, 0.4),
    )
    trial = Finder.train(examples, np.flatnonzero(~held), within(study.progress, 0.4, 0.65))
    found = _find(trial, [specimens[index] for index in np.flatnonzero(held)])
    finder = Finder.train(examples, np.arange(len(shapes)), within(study.progress, 0.7, 1))
    confidence = Confidence.of([one[method] for one in found], shapes[held])
    warnings = [f"With only {len(ids)} subjects, its errors are uncertain."] * (len(ids) < 30)
    provenance = study.provenance(
        f"{len(shapes)} pictures of {len(ids)} subjects",
        "not used",
        f"Method “{method}”, {len(names)} landmarks.",
        warnings,
    )
    annotator = Annotator(provenance, names, method, finder, confidence)
    reviews += [Review(one.member.name, one.points * [1, -1]) for one in specimens]
    validation = validate_points(annotator, found, shapes[held], "left out of training")
    return Fitted(replace(annotator, validation=validation), tuple(warnings), tuple(reviews))


def project(annotator: Annotator, subject: Subject) -> Outcome:
    if subject.file is None:
        raise InputError("Give the picture to annotate.")
    found = annotator.annotate(read_picture(subject.file))
    table = annotation_table(subject.file.name, annotator.names, found)
    return Outcome(
        {"landmarks": table.to_dict("records")},
        table.to_string(index=False),
        partial(write_table, table),
    )


def validate(annotator: Annotator, study: Study) -> Validation:
    specimens = _read(study, 1)[0]
    wanted = annotator.finder.mean.shape
    truth = [require_shape(in_order(one, annotator.names), wanted, whole=True) for one in specimens]
    return validate_points(
        annotator, _find(annotator.finder, specimens), np.array(truth), "of the given cohort"
    )


def sample(folder: Path, count: int = 15) -> Study:
    """Noisy pictures of a six-cornered plate, and one more with no landmarks."""
    from PIL import Image, ImageDraw

    random, names = np.random.default_rng(0), [*map(str, range(1, count + 1)), "subject"]
    plate = np.array([[-70, -60], [10, -85], [80, -30], [35, 10], [55, 75], [-60, 55]])
    for name in names:
        corners = (plate + random.normal(0, 5, plate.shape)) * random.uniform(
            0.9, 1.1
        ) + random.normal(160, 10, 2)
        drawing = Image.new("L", (1280, 1280), 60)
        ImageDraw.Draw(drawing).polygon((4 * corners + 2).ravel().tolist(), 180)
        values = np.asarray(drawing.reduce(4)) + random.normal(0, 8, (320, 320))
        Image.fromarray(values.clip(0, 255).astype(np.uint8)).save(folder / f"{name}.png")
        if name != "subject":
            write_landmarks(corners, tuple("ABCDEF"), folder / f"points_{name}.csv")
    rows = [
        {"id": name, "file": f"{name}.png", "landmarks": f"points_{name}.csv"}
        for name in names[:-1]
    ]
    write_table(pd.DataFrame(rows), folder / "cohort.csv")
    return Study(folder / "cohort.csv", "Simulated plates", simulated=True)


def _find(finder: Finder, specimens: list[Specimen]) -> list[dict[str, Found]]:
    def find(specimen: Specimen) -> dict[str, Found]:
        return finder.find(read_picture(specimen.member.file), tuple(METHODS))

    return list(in_threads(find, specimens))


def _read(study: Study, least: int) -> tuple[list[Specimen], Array, list[Review]]:
    members, reviews = members_of(study, FORMATS)
    if len(members) > MAX_PICTURES:
        raise InputError(f"That is {len(members):,} pictures. The limit is {MAX_PICTURES:,}.")
    results = each(
        _read_member, [(member,) for member in members], within(study.progress, 0, 0.1), heavy=False
    )
    read = usable(members, results, reviews)
    require_subjects([one.member for one in read], reviews, least)
    specimens, shapes = stack(read, reviews)
    require_subjects([one.member for one in specimens], reviews, least)
    return specimens, shapes, reviews


def _read_member(member: Member) -> Specimen:
    if member.landmarks is None:
        raise InputError("It has no landmarks: name their file in the column “landmarks”.")
    marks, picture = read_landmarks(member.landmarks), read_picture(member.file)
    if marks.points.shape[1] != 2 or not 3 <= len(marks.points) <= MAX_LANDMARKS:
        raise InputError(f"It needs 3 to {MAX_LANDMARKS} landmarks, each an x and a y in pixels.")
    if np.any((marks.points < -1) | (marks.points > picture.shape[::-1])):
        raise InputError(
            "A landmark lies outside the picture. Give pixels from the top left corner."
        )
    return Specimen(member, marks.points, None, marks.names)


KIND = Kind(
    "annotator",
    Annotator,
    METHODS,
    fit,
    project,
    validate,
    sample,
    cohort="A table with the columns id, file (a picture) and landmarks (a file of x and y in pixels).",
)
