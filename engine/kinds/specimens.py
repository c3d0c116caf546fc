"""The members of a cohort, and their landmarks or meshes."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from ..arrays import Array
from ..centiles.columns import Choices, recognise
from ..centiles.visits import read_children
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..io import landmarks as landmark_files
from ..io import meshes
from ..io.landmark_export import write_landmarks
from ..io.landmarks import Landmarks, axis_named, read_landmarks, read_specimens
from ..io.tables import TABLES, read_table
from ..store.parallel import each
from .base import Review, Study, Subject
from .cohorts import Member, cohort_header, read_cohort

LEAST_SUBJECTS = 5

T = TypeVar("T")


@dataclass(frozen=True)
class Specimen:
    """``points`` are landmarks or, with ``faces``, a mesh's vertices."""

    member: Member
    points: Array
    faces: Array | None = None
    names: tuple[str, ...] = ()

    def review(self, doubt: str = "") -> Review:
        return Review(self.member.name, self.points, self.faces, doubt=doubt)


def cohort_file(path: Path) -> Path:
    """In a folder, the table that lists files or holds all landmarks. Without one, the folder."""
    if not path.is_dir():
        return path
    tables = [
        file
        for file in sorted(path.rglob("[!.]*"), key=lambda f: len(f.parts))
        if file.suffix.lower() in TABLES
    ]
    return next(
        (file for file in tables[:300] if lists_files(file)),
        tables[0] if len(tables) == 1 else path,
    )


def members_of(study: Study, suffixes: tuple[str, ...]) -> tuple[list[Member], list[Review]]:
    """Those to use, and the reviews of the rest. A folder with no table gives its files of these types."""
    path = cohort_file(study.cohort)
    if path.is_dir():
        files = sorted(
            f for f in path.rglob("[!.]*") if f.name.lower().endswith(suffixes) and f.is_file()
        )
        members = [Member(file.stem, str(file.relative_to(path)), file) for file in files]
    else:
        members = read_cohort(path, study.choices, confined=study.confined)[1]
    return _sort_out(members, study)


def read_shapes(study: Study) -> tuple[list[Specimen], list[Review]]:
    """From a table of files, a folder of them, or one file of many specimens' landmarks."""
    path = cohort_file(study.cohort)
    if path.is_file() and not lists_files(path):
        found = read_specimens(path)
        members = _members_within(found, path, study.choices)
        kept, reviews = _sort_out(members, study)
        wanted = {id(member) for member in kept}
        return [
            Specimen(m, one.points, None, one.names)
            for m, one in zip(members, found, strict=True)
            if id(m) in wanted
        ], reviews
    members, reviews = members_of(study, (*landmark_files.FORMATS, *meshes.FORMATS))
    results = each(read_specimen, [(member,) for member in members], study.progress, heavy=False)
    return usable(members, results, reviews), reviews


def read_specimen(member: Member) -> Specimen:
    if member.file.suffix.lower() in meshes.FORMATS:
        mesh = meshes.read_mesh(member.file, merge=True)
        return Specimen(member, mesh.vertices, mesh.faces)
    found = read_landmarks(member.file)
    return Specimen(member, found.points, None, found.names)


@dataclass(frozen=True)
class SubjectShape:
    """A subject's points in a reference's order, and the way back to the frame of its file."""

    points: Array
    faces: Array | None = None
    lps: bool = False

    def as_saved(self, points: Array) -> Array:
        return Landmarks(points, lps=self.lps).as_saved(points)

    def write(self, points: Array, names: tuple[str, ...], faces: Array | None, path: Path) -> None:
        if path.suffix.lower() in meshes.FORMATS and faces is not None:
            meshes.write_mesh(Mesh(self.as_saved(points), faces), path)
        else:
            write_landmarks(self.as_saved(points), names, path, lps=self.lps)


def suffixes_for(faces: Array | None) -> tuple[str, ...]:
    """The formats in which a page offers a mesh, or landmarks."""
    return (".csv", ".tps") if faces is None else (".ply", ".stl")


def read_subject_shape(
    subject: Subject, names: tuple[str, ...], shape: tuple[int, ...] | None
) -> SubjectShape:
    """``shape`` is the number of points and dimensions that it must have."""
    if subject.file is None:
        raise InputError("Give the subject's file of landmarks, or its mesh.")
    specimen = in_order(read_specimen(Member("", subject.file.name, subject.file)), names)
    lps = specimen.faces is None and read_landmarks(subject.file).lps
    return SubjectShape(
        require_shape(specimen, shape) if shape else specimen.points, specimen.faces, lps
    )


def require_shape(specimen: Specimen, shape: tuple[int, ...], *, whole: bool = False) -> Array:
    if specimen.points.shape != tuple(shape):
        has, wanted = ("{} points in {}D".format(*one) for one in (specimen.points.shape, shape))
        raise InputError(f"“{specimen.member.name}” has {has}, where {wanted} are expected.")
    if whole and np.isnan(specimen.points).any():
        raise InputError(f"“{specimen.member.name}” lacks a landmark.")
    return specimen.points


def usable(members: list[Member], results: list[T | InputError], reviews: list[Review]) -> list[T]:
    """The results that are no errors. The others join ``reviews``."""
    reviews += [
        Review(m.name, problem=str(r))
        for m, r in zip(members, results, strict=True)
        if isinstance(r, InputError)
    ]
    return [result for result in results if not isinstance(result, InputError)]


def require_subjects(
    members: list[Member], reviews: list[Review], least: int = LEAST_SUBJECTS
) -> None:
    if (count := len({member.id for member in members})) < least:
        reasons = "".join(
            f" {one.name}: {one.problem}" for one in [r for r in reviews if r.problem][:3]
        )
        raise InputError(
            f"Too few subjects: {count} can be used, and at least {least} are needed.{reasons}"
        )


def stack(specimens: list[Specimen], reviews: list[Review]) -> tuple[list[Specimen], Array]:
    """Corresponding points as ``(n, points, d)``. A specimen with a missing landmark is left out."""
    usual = Counter(one.points.shape for one in specimens).most_common(1)[0][0]
    for one in specimens:
        require_shape(one, usual)
    names = specimens[0].names
    if len(set(names)) == usual[0]:  # named landmarks may come in any order
        specimens = [in_order(one, names) for one in specimens]
    reviews += [
        Review(s.member.name, problem="A landmark is missing.")
        for s in specimens
        if np.isnan(s.points).any()
    ]
    whole = [one for one in specimens if not np.isnan(one.points).any()]
    return whole, np.array([one.points for one in whole]).reshape(-1, *usual)


def in_order(specimen: Specimen, names: tuple[str, ...]) -> Specimen:
    """With the same names as ``names``, or some of them, its points go to those places."""
    own = specimen.names
    if not own or own == names or len(set(own)) < len(own) or not set(own) <= set(names):
        return specimen
    points = np.full((len(names), specimen.points.shape[1]), np.nan)
    points[[names.index(name) for name in own]] = specimen.points
    return replace(specimen, points=points, names=names)


def lists_files(path: Path) -> bool:
    if path.suffix.lower() not in TABLES or path.suffix.lower() == ".json":
        return False
    try:
        headers = read_table(path, lambda cell: cohort_header(cell) or axis_named(cell)).columns
    except InputError:
        return False
    return "file" in map(cohort_header, headers) and "x" not in map(axis_named, headers)


def _members_within(found: list[Landmarks], path: Path, choices: Choices) -> list[Member]:
    """The id is the column so headed, or else the first that is no age or sex."""
    table = pd.DataFrame([one.row for one in found], index=range(len(found)), dtype=str)
    children = read_children(table, choices)
    ids = sorted(
        (h for h in table.columns if recognise(h) in ("id", None)),
        key=lambda h: recognise(h) is None,
    )
    return [
        Member(
            one.row[ids[0]] if ids else str(index),
            one.label or f"specimen {index + 1}",
            path,
            int(sex) if sex >= 0 else None,
            float(age) if np.isfinite(age) else None,
        )
        for index, (one, sex, age) in enumerate(zip(found, children.sex, children.age, strict=True))
    ]


def _sort_out(members: list[Member], study: Study) -> tuple[list[Member], list[Review]]:
    problems = [
        member.problem or "Excluded by you." * (member.name in study.exclude) for member in members
    ]
    reviews = [
        Review(member.name, problem=problem)
        for member, problem in zip(members, problems, strict=True)
        if problem
    ]
    return [
        member for member, problem in zip(members, problems, strict=True) if not problem
    ], reviews
