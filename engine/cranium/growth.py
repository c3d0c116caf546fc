"""A scanned head at a later age, if growth is typical from here.

The scan itself is moved by the reference's mean growth, so it keeps every deviation of its shape.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.mesh import unit
from ..geometry.sphere import fit_harmonics, harmonics
from ..stats.gaussian import Z_90
from .bone import BONE_LANDMARKS, bone_measures
from .outlook import CIRCUMFERENCE, Estimate
from .reference import EVEN_POINTS, HeadReference
from .scan import Scan
from .skin import skin_measures

_DEGREE = 6
_CHUNK = 200_000


@dataclass(frozen=True)
class Growth:
    """For each of ``ages``: ``fields`` holds harmonics of the relative displacement, ``(T, k, 3)``.

    A ``held`` head keeps its size's z-score too, and its measures have no range.
    """

    ages: Array
    fields: Array
    measures: dict[str, Estimate]
    held: bool

    def __call__(self, points: Array) -> Array:
        """Points of the head frame at each age, ``(T, n, 3)``."""
        return _move(self.fields, points)


def grow(
    scan: Scan, head: HeadReference, sex: int, age: float, ages: Array, *, held: bool
) -> Growth:
    """``age`` is the scan's. All ages are corrected, and ``ages`` are none of them earlier."""
    for one in (age, ages.max()):
        head.require_age(one)
    if ages.min() < age - 0.5:
        raise InputError("The age to predict is earlier than the scan.")
    shapes = head.model.shape(sex, np.append(age, ages))
    outer = head.anatomy.surfaces[head.anatomy.outer[0]]
    now, *later = outer.of(shapes)[:, :EVEN_POINTS]
    basis, degrees = harmonics(unit(now), _DEGREE)
    relative = (np.array(later) - now) / np.linalg.norm(now, axis=1, keepdims=True)
    fields = fit_harmonics(basis, degrees, relative.transpose(1, 0, 2).reshape(len(now), -1), 1e-6)
    fields = fields.reshape(len(degrees), len(ages), 3).transpose(1, 0, 2)
    kept = head.model.correlation(np.array([age]), ages)[0]

    if scan.skin and CIRCUMFERENCE in scan.measures and CIRCUMFERENCE in head.curves:
        # Size follows the forecast of a tape measurement.
        (mean, slope), (means, slopes) = (head.curve(CIRCUMFERENCE, sex, at) for at in (age, ages))
        carried = (
            np.linalg.norm(slopes, axis=1) / np.linalg.norm(slope)
            if held
            else (slopes * kept) @ slope / (slope @ slope)
        )
        target = means + carried * (scan.measures[CIRCUMFERENCE] - mean)
        factor = target / _measures(scan, fields)[CIRCUMFERENCE]
        outward = fit_harmonics(basis, degrees, unit(now), 0)
        fields = factor[:, None, None] * (fields + outward) - outward
    measures = {}
    for name, values in _measures(scan, fields).items():
        half: Array | float = np.nan
        if name in head.curves and not held:
            half = Z_90 * np.sqrt(
                np.sum(head.curve(name, sex, ages)[1] ** 2 * (1 - kept**2), axis=1)
            )
        measures[name] = Estimate(values, values - half, values + half)
    return Growth(ages, fields, measures, held)


def _move(fields: Array, points: Array) -> Array:
    chunks = np.array_split(points, 1 + len(points) // _CHUNK)
    moved = [
        p + np.linalg.norm(p, axis=1, keepdims=True) * (harmonics(unit(p), _DEGREE)[0] @ fields)
        for p in chunks
    ]
    return np.concatenate(moved, axis=1)


def _measures(scan: Scan, fields: Array) -> dict[str, Array]:
    """Of the grown head, where the scan supports them."""
    rows: list[dict[str, float]] = [{} for _ in fields]
    if scan.skin:
        for row, points in zip(rows, _move(fields, scan.skin.mesh.vertices), strict=True):
            row |= skin_measures(scan.skin.mesh.with_vertices(points))
    if scan.bone:
        outer = scan.main_surface[0]
        marks = _move(fields, np.array([scan.head_landmarks[name] for name in BONE_LANDMARKS]))
        for row, points, moved in zip(rows, _move(fields, outer.vertices), marks, strict=True):
            named = dict(zip(BONE_LANDMARKS, moved, strict=True))
            row |= bone_measures(
                outer.with_vertices(points), scan.bone.face_bones, scan.bone.thickness, named
            )
            del row["bone_thickness_mm"]  # only the outer surface is grown
    return {
        name: np.array([row[name] for row in rows]) for name in rows[0] if name in scan.measures
    }
