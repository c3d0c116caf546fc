"""Moving one surface onto another in the distance between their currents."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ..arrays import Array
from ..geometry.frames import Similarity, motion_basis, small_motion
from ..geometry.mesh import Mesh
from .currents import Clusters, Current, mismatch, product, to_vertices

REACH = 25.0
"""The width in mm of the Gaussians of which an elastic displacement is made."""
STIFFNESS = 1e-4
"""The cost of a displacement's squared norm, against the mean squared gap that remains."""


def register(source: Current, target: Current, bandwidth: float) -> Similarity:
    """The rotation, translation and scale that bring a roughly aligned source nearest a target."""
    start, end = (
        np.average(c.centres, axis=0, weights=np.linalg.norm(c.vectors, axis=1))
        for c in (source, target)
    )
    centred = Current(source.centres - start, source.vectors)
    goal = Current(target.centres - end, target.vectors)
    radius = np.sqrt(np.mean(np.sum(centred.centres**2, axis=1)))
    per_mm = 1 / np.array([radius] * 3 + [1] * 3 + [2 * radius])
    to_gap = _to_gap(goal, bandwidth)

    def cost(step: Array) -> tuple[float, Array]:
        step = step * per_mm
        motion = small_motion(step)
        moved = centred.moved(motion)
        value, by = mismatch(moved, goal, bandwidth)
        slope = motion_basis(moved.centres - motion.translation, by.centres).sum(axis=0)
        turning = motion_basis(moved.vectors, by.vectors).sum(axis=0)
        slope += turning * [1, 1, 1, 0, 0, 0, 2]
        slope[:3] = slope[:3] @ _turn_rate(step[:3])
        return value * to_gap, slope * per_mm * to_gap

    motion = small_motion(_descend(cost, 7) * per_mm)
    return Similarity(np.eye(3), -start).then(motion).then(Similarity(np.eye(3), end))


def deform(mesh: Mesh, target: Current, bandwidth: float, clusters: Clusters) -> Array:
    """The vertices ``(n, 3)`` after a smooth displacement towards a target coarsened alike."""
    start = clusters.current(mesh)
    basis, to_gap = _modes(mesh.vertices, start.centres[::2]), _to_gap(start, bandwidth)

    def displaced(amounts: Array) -> Array:
        return mesh.vertices + basis @ amounts.reshape(-1, 3)

    def cost(amounts: Array) -> tuple[float, Array]:
        moved = mesh.with_vertices(displaced(amounts))
        value, by = mismatch(clusters.current(moved), target, bandwidth)
        slope = (basis.T @ to_vertices(moved, clusters.to_faces(by))).ravel()
        return (
            value * to_gap + STIFFNESS * float(amounts @ amounts),
            slope * to_gap + 2 * STIFFNESS * amounts,
        )

    return displaced(_descend(cost, 3 * basis.shape[1]))


def _descend(cost: Callable[[Array], tuple[float, Array]], size: int) -> Array:
    options = {"maxfun": 60, "maxls": 5, "ftol": 1e-8, "gtol": 1e-4}
    return minimize(cost, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x


def _to_gap(current: Current, bandwidth: float) -> float:
    """What turns a squared distance from a current into roughly the mean squared gap in mm²."""
    return bandwidth**2 / (2 * product(current, current, bandwidth))


def _turn_rate(vector: Array) -> Array:
    """The small rotation that a change of a rotation vector adds: its left Jacobian."""
    angle, skew = max(float(np.linalg.norm(vector)), 1e-4), np.cross(np.eye(3), vector)
    first, second = (1 - np.cos(angle)) / angle**2, (angle - np.sin(angle)) / angle**3
    return np.eye(3) + first * skew + second * skew @ skew


def _modes(points: Array, controls: Array) -> Array:
    """Smooth functions at the points, ``(n, k)``, orthonormal in the Gaussian's own norm."""
    among, at = (np.exp(-cdist(p, controls, "sqeuclidean") / REACH**2) for p in (controls, points))
    values, vectors = np.linalg.eigh(among)
    kept = values > 1e-4 * values[-1]
    return at @ (vectors[:, kept] / np.sqrt(values[kept]))
