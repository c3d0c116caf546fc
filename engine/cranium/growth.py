"""A scanned head at a later age, if growth is typical from here.

The scan itself is moved by the reference's mean growth, so it keeps every deviation of its shape.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..child import Sex
from ..geometry.mesh import unit
from ..geometry.sphere import fit_harmonics, harmonics, icosphere
from .bone import BONE_LANDMARKS, bone_measures
from .reference import EVEN_POINTS, HeadReference
from .scan import Scan
from .skin import skin_measures

DEGREE = 6
_CHUNK = 200_000


@dataclass(frozen=True)
class Growth:
    """At each of T ages, the harmonics of the displacement relative to the radius, ``(T, k, 3)``."""

    fields: Array

    @classmethod
    def typical(cls, head: HeadReference, sex: Sex, age: float, ages: Array) -> "Growth":
        """From ``age`` to each of ``ages``, all of them corrected."""
        shapes = head.model.shape(sex, np.append(age, ages))
        now, *later = head.anatomy.surfaces[head.anatomy.outer[0]].of(shapes)[:, :EVEN_POINTS]
        basis, degrees = harmonics(unit(now), DEGREE)
        relative = (np.array(later) - now) / np.linalg.norm(now, axis=1, keepdims=True)
        flat = relative.transpose(1, 0, 2).reshape(len(now), -1)
        fields = fit_harmonics(basis, degrees, flat, 1e-6)
        return cls(fields.reshape(len(degrees), len(ages), 3).transpose(1, 0, 2))

    def scaled(self, factors: Array) -> "Growth":
        """With the grown head enlarged by a factor at each age."""
        ways = icosphere(2).vertices
        outward = fit_harmonics(*harmonics(ways, DEGREE), ways, 0)
        return Growth(factors[:, None, None] * (self.fields + outward) - outward)

    def distorted(self, fields: Array) -> "Growth":
        """With further displacements, which are relative to the grown radius."""
        sizes = np.linalg.norm(self(icosphere(1).vertices), axis=2).mean(axis=1)
        return Growth(self.fields + sizes[:, None, None] * fields)

    def __call__(self, points: Array) -> Array:
        """Points of the head frame at each age, ``(T, n, 3)``."""
        moved = [
            p
            + np.linalg.norm(p, axis=1, keepdims=True)
            * (harmonics(unit(p), DEGREE)[0] @ self.fields)
            for p in np.array_split(points, 1 + len(points) // _CHUNK)
        ]
        return np.concatenate(moved, axis=1)


def grown_measures(scan: Scan, growth: Growth) -> dict[str, Array]:
    """Add to each of the scan's measures what the growth changes of it, at each age."""
    growth = Growth(np.concatenate([0 * growth.fields[:1], growth.fields]))
    rows: list[dict[str, float]] = [{} for _ in growth.fields]
    if scan.skin:
        for row, points in zip(rows, growth(scan.skin.mesh.vertices), strict=True):
            row |= skin_measures(scan.skin.mesh.with_vertices(points))
    if scan.bone:
        outer = scan.main_surface[0]
        marks = growth(np.array([scan.head_landmarks[name] for name in BONE_LANDMARKS]))
        for row, points, moved in zip(rows, growth(outer.vertices), marks, strict=True):
            named = dict(zip(BONE_LANDMARKS, moved, strict=True))
            row |= bone_measures(
                outer.with_vertices(points), scan.bone.face_bones, scan.bone.thickness, named
            )
            del row["bone_thickness_mm"]  # only the outer surface is grown
    now, *later = rows
    return {
        name: (scan.measures[name] + np.array([row[name] for row in later]) - now[name]).clip(0)
        for name in now
        if name in scan.measures
    }
