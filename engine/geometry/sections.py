"""Cuts through a surface, and the tape measure round them."""

import numpy as np

from ..arrays import Array
from .mesh import Mesh

_ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def sections(mesh: Mesh, heights: Array) -> list[Array]:
    """For each of the rising heights, the x and y where edges cross it, ``(n, 2)``, unordered."""
    ends = mesh.sides
    level = np.searchsorted(heights, mesh.vertices[:, 2], side="right")
    # Of the two faces at an edge, one runs up it.
    ends = ends[level[ends[:, 0]] < level[ends[:, 1]]]
    first, last = level[ends].T
    low, high = mesh.vertices[ends[:, 0]], mesh.vertices[ends[:, 1]]
    cuts = []
    for index, height in enumerate(heights):
        crossing = (first <= index) & (index < last)
        a, b = low[crossing], high[crossing]
        share = (height - a[:, 2:]) / (b[:, 2:] - a[:, 2:])
        cuts.append(a[:, :2] + share * (b[:, :2] - a[:, :2]))
    return cuts


def clip_mesh(mesh: Mesh, height: Array) -> tuple[Mesh, Array]:
    """The part where a height is positive, and the former index of each of its vertices.

    Each vertex just below the cut is drawn up to it, so that the rim is smooth.
    """
    part, kept = mesh.part(~mesh.faces_within(height <= 0))
    height = height[kept]
    low, high = np.vstack([part.edges, part.edges[:, ::-1]]).T
    crossing = (height[low] <= 0) & (height[high] > 0)
    low, high = low[crossing], high[crossing]
    share = (height[low] / (height[low] - height[high]))[:, None]
    cuts = part.vertices[low] + share * (part.vertices[high] - part.vertices[low])
    vertices, counts = part.vertices.copy(), np.bincount(low, minlength=len(kept))
    for axis in range(3):
        vertices[counts > 0, axis] = (
            np.bincount(low, cuts[:, axis], len(kept))[counts > 0] / counts[counts > 0]
        )
    return part.with_vertices(vertices), kept


def convex_perimeter(points: Array) -> float:
    """The length of a tape round ``(n, 2)`` points: π times their mean width (Cauchy)."""
    return float(2 * np.pi * (points @ _DIRECTIONS).max(axis=0).mean()) if len(points) else 0.0


def outline_radii(points: Array, centre: Array, angles: Array) -> Array:
    """The distance from ``centre`` to a star-shaped outline, at angles anticlockwise from x."""
    x, y = (points - centre).T
    return np.interp(angles, np.arctan2(y, x), np.hypot(x, y), period=2 * np.pi)
