"""The anatomical neck, found as the edge of the smooth ball at a bone's end."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..geometry.distances import Nearest
from ..geometry.fitting import find_ball, fit_sphere
from ..geometry.frames import Similarity
from ..geometry.mesh import Mesh, unit
from ..geometry.rays import RayCaster
from ..geometry.sampling import sample_surface
from ..geometry.sphere import from_flat, icosphere
from ..stats.pca import principal_axes

_END = 70.0
"""The length of each end of a long bone in which the ball is sought, in mm."""
_TOLERANCE = 0.04
"""How far a joint surface strays from its sphere, as a share of the radius."""
_TILT = np.radians(12)
"""How far its normals stray from the sphere's."""
_EDGE = 0.4
"""The roundness at which the joint surface ends."""


@dataclass(frozen=True)
class Ball:
    """``cover`` is the share of the sphere that the bone follows."""

    centre: Array
    radius: float
    cover: float


def head_ball(bone: Mesh) -> Ball | None:
    """The most complete sphere at either end of the bone, if it could be a joint's head."""
    spread = sample_surface(bone, 500)[0]
    along = bone.centres @ principal_axes(spread - spread.mean(axis=0))[1][0]
    ends = [along > along.max() - _END, along < along.min() + _END]
    balls = []
    for end in ends if np.ptp(along) > 1.5 * _END else [ends[0] | ends[1]]:
        part = bone.part(end)[0]
        points, area = sample_surface(part, 2000)
        normals = unit(part.area_vectors[Nearest(part, candidates=2)(points)[1]])
        if found := find_ball(points, normals, area, tolerance=_TOLERANCE):
            centre, radius, on = found
            balls.append(Ball(centre, radius, on.sum() * area / (4 * np.pi * radius**2)))
    likely = [ball for ball in balls if 8 < ball.radius < 40 and ball.cover > 0.15]
    return max(likely, key=lambda ball: min(ball.cover, 0.6) * ball.radius, default=None)


def flat_base(bone: Mesh) -> Array | None:
    """The vertices ``(n, 3)`` of the base of a head that is already cut, if this is one."""
    total = np.cumsum(bone.areas)
    tried = np.searchsorted(total, np.linspace(0.02, 0.98, 25) * total[-1])
    normals = unit(bone.area_vectors)
    level = np.abs(normals[tried] @ normals.T) > 0.9999
    base = level[np.argmax(level @ bone.areas)]
    if bone.areas[base].sum() < 0.15 * total[-1]:
        return None
    points = bone.part(base)[0].vertices
    return points if np.ptp(points @ normals[base][0]) < 0.1 else None


def neck_points(bone: Mesh, ball: Ball) -> Array:
    """Points ``(n, 3)`` round the head, where the bone leaves its sphere."""
    caster, centre, radius = RayCaster(bone), ball.centre, ball.radius

    def roundness(directions: Array) -> tuple[Array, Array]:
        """Above zero on the sphere and below it elsewhere, and the distances to the bone."""
        hits = caster.cast(centre, directions)
        facing = np.abs(np.sum(unit(hits.blend(bone.vertex_normals)) * directions, axis=1))
        tilt, stray = np.arccos(np.minimum(facing, 1)), hits.distance / radius - 1
        score = np.exp(-((stray / _TOLERANCE) ** 2 + (tilt / _TILT) ** 2) / 2) - _EDGE
        return np.nan_to_num(score, nan=-0.02), hits.distance

    directions, axes = icosphere(4).vertices, icosphere(3).vertices
    cosines = axes @ directions.T
    order = np.argsort(-cosines, axis=1)
    for _ in range(3):
        score, distance = roundness(directions)
        best, last = divmod(int(np.cumsum(score[order], axis=1).argmax()), len(directions))
        cap = order[best, : last + 1]
        if len(on := cap[score[cap] > 0]) > 20:
            centre, radius = fit_sphere(centre + distance[on, None] * directions[on])

    axis, opening = axes[best], np.arccos(np.clip(cosines[best, order[best, last]], -1, 1))
    aside = np.eye(3)[np.abs(axis).argmin()]
    turn = Similarity.into_frame(centre, axis, aside).rotation[[1, 2, 0]]
    around = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    polar = opening + np.radians(np.linspace(-15, 15, 31))
    flat = np.column_stack([np.cos(around), np.sin(around)])[:, None] * polar[:, None]
    meridians = from_flat(flat) @ turn
    score = roundness(meridians.reshape(-1, 3))[0].reshape(flat.shape[:2])
    edge = np.cumsum(score, axis=1).argmax(axis=1)
    return centre + radius * meridians[np.arange(len(around)), edge]
