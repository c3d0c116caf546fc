"""The mean calvaria, from a few dozen figures measured on the Colorado shapes and tables.

Data: Liu, Porras and colleagues, cuMIP/normativeCranialGrowth and cuMIP/cranialSutureGrowth (MIT).
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special
from scipy.interpolate import PchipInterpolator

from calvaria.engine.arrays import Array
from calvaria.engine.cranium.bone import BONE_LANDMARKS, height_above_base
from calvaria.engine.geometry.mesh import Mesh, unit
from calvaria.engine.geometry.sphere import fit_harmonics, harmonics, icosphere
from calvaria.engine.units import YEAR

_CENTRE = np.array([0.0, -18.0, -4.0])
"""Near the middle of the Colorado newborn, in its frame."""
_DEGREE = 7
_KINDS = np.array([-1, 0, 0, 1, 1, 2, 3, 3])
"""Frontal, parietal, occipital or temporal, for each label."""
_DORSUM_ALONG = 0.537
"""The share of the way from glabella to opisthion, as measured in a real adult CT."""
_DORSUM_HALF_WIDTH = 0.052
"""As a share of the skull's width: 7 mm in an adult."""


@dataclass(frozen=True)
class Skull:
    """``points(age)`` gives the vertices, then the four landmarks, in the Colorado frame."""

    faces: Array
    bones: Array
    points: Callable[[float], Array]


def named_landmarks(points: Array) -> dict[str, Array]:
    """The last four points."""
    return dict(zip(BONE_LANDMARKS, points[-4:], strict=True))


def colorado_table(folder: Path, name: str, ages: Array) -> Array:
    """A table at the given days, as ``(2, ages, columns)`` by sex."""
    table = pd.read_csv(folder / f"{name}.csv").to_numpy(float)
    values = PchipInterpolator(table[:, 0] * YEAR, table[:, 1:])(ages)
    return np.array([values[:, 0::2], values[:, 1::2]])


def measure_skull(folder: Path) -> Skull:
    """36 harmonics of the newborn's radius, 45 for its sutures, and a cubic field of growth."""
    data = np.load(folder / "trajectories.npz")
    shapes, ages = data["normal"].astype(float), data["age_years"] * YEAR
    newborn = Mesh(shapes[0], data["faces"])
    directions = unit(newborn.vertices - _CENTRE)
    basis, degrees = harmonics(directions, _DEGREE, symmetric=True)
    radii = np.linalg.norm(newborn.vertices - _CENTRE, axis=1)
    shape = fit_harmonics(basis, degrees, radii, 1e-6)

    def surface(towards: Array) -> Array:
        radius = harmonics(towards, _DEGREE, symmetric=True)[0] @ shape
        return _CENTRE + towards * radius[:, None]

    rim = np.unique(newborn.border)
    landmarks = np.array([_base_landmarks(vertices, rim) for vertices in shapes])
    bone_towards = _fit_sutures(directions, data["bone"])

    def label(towards: Array) -> Array:
        named = named_landmarks(landmarks[0])
        return np.where(height_above_base(surface(towards), named) > 0, bone_towards(towards), 0)

    sphere = _snap_to_borders(icosphere(4), label)
    bones = label(unit(sphere.centres))
    vault = sphere.part(bones > 0)[0]
    start = surface(vault.vertices)
    grown = [_carry(shapes[0], vertices, start) for vertices in shapes]
    course = PchipInterpolator(ages, np.concatenate([grown, landmarks], axis=1))
    return Skull(vault.faces, bones[bones > 0], course)


def _base_landmarks(vertices: Array, rim: Array) -> Array:
    """The rim's two ends, and between them the hinge of the two planes that fit it best."""
    middle = vertices[rim, 1:][np.abs(vertices[rim, 0]) < 0.1 * np.ptp(vertices[:, 0])]
    front = middle[:, 0] > middle[:, 0].mean()
    glabella, opisthion = middle[front].mean(axis=0), middle[~front].mean(axis=0)
    back, down = opisthion - glabella

    def hinge_at(height: Array) -> Array:
        return glabella + np.array([_DORSUM_ALONG, *height]) @ [[back, down], [down, -back]]

    def misfit(height: Array) -> Array:
        planes = np.array([opisthion, hinge_at(height), glabella])
        return vertices[rim, 2] - np.interp(vertices[rim, 1], *planes.T)

    hinge = hinge_at(optimize.least_squares(misfit, [0.1]).x)
    half = _DORSUM_HALF_WIDTH * np.ptp(vertices[:, 0])
    return np.array([[0, *glabella], [-half, *hinge], [half, *hinge], [0, *opisthion]])


def _fit_sutures(directions: Array, bones: Array) -> Callable[[Array], Array]:
    """A multinomial logistic regression of the kind of bone on harmonics of direction."""
    features = harmonics(directions, 4, symmetric=True)[0]
    truth = np.eye(4)[_KINDS[bones]]

    def loss(flat: Array) -> tuple[float, Array]:
        log_chance = special.log_softmax(features @ flat.reshape(-1, 4), axis=1)
        gradient = features.T @ (np.exp(log_chance) - truth)
        return -np.sum(truth * log_chance) + 0.005 * flat @ flat, gradient.ravel() + 0.01 * flat

    weights = optimize.minimize(loss, np.zeros(features.shape[1] * 4), jac=True).x.reshape(-1, 4)

    def bone_towards(towards: Array) -> Array:
        kind = (harmonics(towards, 4, symmetric=True)[0] @ weights).argmax(axis=1)
        return np.array([1, 3, 5, 6])[kind] + ((towards[:, 0] < 0) & (kind != 2))

    return bone_towards


def _snap_to_borders(sphere: Mesh, label: Callable[[Array], Array]) -> Mesh:
    """Move the nearer end of each edge that crosses a border onto it, so borders run smoothly."""
    labels = label(sphere.vertices)
    edges = sphere.edges[np.ptp(labels[sphere.edges], axis=1) > 0]
    start, end = sphere.vertices[edges].transpose(1, 0, 2)
    share = np.full(len(edges), 0.5)
    for step in 0.5 ** np.arange(2, 12):
        same = label(unit(start + share[:, None] * (end - start))) == labels[edges[:, 0]]
        share += np.where(same, step, -step)
    nearest_last = np.argsort(np.abs(share - 0.5))
    moved = sphere.vertices.copy()
    which = np.where(share < 0.5, edges[:, 0], edges[:, 1])
    moved[which[nearest_last]] = unit(start + share[:, None] * (end - start))[nearest_last]
    return sphere.with_vertices(moved)


def _carry(source: Array, target: Array, points: Array) -> Array:
    """Move points by the symmetric cubic field that best takes ``source`` to ``target``."""
    powers = np.array([p for p in np.ndindex(4, 4, 4) if sum(p) <= 3])
    known, wanted = (
        np.prod(((x - _CENTRE) / 50)[:, None] ** powers, axis=2) for x in (source, points)
    )
    moved = points.copy()
    for axis in range(3):
        terms = powers[:, 0] % 2 == (axis == 0)
        design = known[:, terms]
        # On a nearly round surface, some polynomials are all but zero. The ridge settles them.
        normal = design.T @ design + 0.05 * np.eye(terms.sum())
        field = np.linalg.solve(normal, design.T @ (target - source)[:, axis])
        moved[:, axis] += wanted[:, terms] @ field
    return moved
