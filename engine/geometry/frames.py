"""Similarity transforms, and the least-squares alignment of corresponding points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .mesh import Mesh, unit


@dataclass(frozen=True)
class Similarity:
    """Maps x to ``scale * rotation @ x + translation``. Variables name it ``a_to_b``."""

    rotation: Array
    translation: Array
    scale: float = 1.0

    @classmethod
    def identity(cls, dimensions: int = 3) -> "Similarity":
        return cls(np.eye(dimensions), np.zeros(dimensions))

    @classmethod
    def shifting(cls, translation: Array) -> "Similarity":
        return cls(np.eye(len(translation)), translation)

    @classmethod
    def scaling(cls, scale: float) -> "Similarity":
        return cls(np.eye(3), np.zeros(3), scale)

    @classmethod
    def into_frame(cls, origin: Array, x: Array, y: Array) -> "Similarity":
        """Into the right-handed frame at ``origin`` whose first axis is x and second is nearest y."""
        x = unit(x)
        y = unit(y - x * (x @ y))
        rotation = np.array([x, y, np.cross(x, y)])
        return cls(rotation, -rotation @ origin)

    def __call__(self, points: Array) -> Array:
        return points @ (self.scale * self.rotation.T) + self.translation

    def mesh(self, mesh: Mesh) -> Mesh:
        return mesh.with_vertices(self(mesh.vertices))

    def then(self, later: "Similarity") -> "Similarity":
        return Similarity(
            later.rotation @ self.rotation, later(self.translation), later.scale * self.scale
        )

    @property
    def inverse(self) -> "Similarity":
        back = self.rotation.T
        return Similarity(back, -back @ self.translation / self.scale, 1 / self.scale)


def best_rotation(cross: Array) -> tuple[Array, Array]:
    """The rotations R that maximise ``trace(R.T @ cross)``, and those maxima. None reflects.

    ``cross`` is ``(..., d, d)``: the sum over points of target times source transposed.
    See Umeyama 1991, doi 10.1109/34.88573, equations 39 and 40.
    """
    u, values, vt = np.linalg.svd(cross)
    sign = np.sign(np.linalg.det(u @ vt))
    u[..., -1] *= sign[..., None]
    values[..., -1] *= sign
    return u @ vt, values.sum(axis=-1)


def align(
    source: Array, target: Array, *, scale: bool = False, weights: Array | None = None
) -> Similarity:
    """The least-squares transform of ``source`` onto ``target``, both ``(n, d)``."""
    share = np.full(len(source), 1 / len(source)) if weights is None else weights / weights.sum()
    source_centre, target_centre = share @ source, share @ target
    centred = source - source_centre
    rotation, agreement = best_rotation(((target - target_centre) * share[:, None]).T @ centred)
    factor = float(agreement / (share @ np.sum(centred**2, axis=1))) if scale else 1.0
    return Similarity(rotation, target_centre - factor * rotation @ source_centre, factor)


def align_landmarks(
    source: dict[str, Array], target: dict[str, Array], names: Sequence[str], *, scale: bool = False
) -> Similarity:
    """`align`, on the points of these names."""
    ours, theirs = (np.array([points[name] for name in names]) for points in (source, target))
    return align(ours, theirs, scale=scale)


def rotation_about(vector: Array) -> Array:
    """The rotation about each of ``(..., 3)`` vectors by its length in radians (Rodrigues)."""
    angle = np.linalg.norm(vector, axis=-1)[..., None, None]
    skew = np.cross(np.eye(3), unit(np.asarray(vector, float))[..., None, :])
    return np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew


def motion_basis(points: Array, directions: Array) -> Array:
    """How far each point moves along its direction under small motions, ``(..., 7)``.

    The columns are rotation about x, y and z, translation along them, and relative scale.
    """
    outward = np.einsum("...d,...d->...", points, directions)[..., None]
    return np.concatenate([np.cross(points, directions), directions, outward], axis=-1)


def small_motion(step: Array) -> Similarity:
    """The transform of six or seven coefficients of `motion_basis`."""
    scale = float(np.exp(step[6])) if len(step) > 6 else 1.0
    return Similarity(rotation_about(step[:3]), step[3:6], scale)
