"""Distances from points to a surface."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array
from .mesh import Mesh


class Nearest:
    """Finds the closest point of a surface, among the faces whose centres lie nearest."""

    def __init__(self, mesh: Mesh, *, candidates: int = 8) -> None:
        self._mesh = mesh
        self._faces = np.flatnonzero(mesh.areas > 0)
        self._tree = KDTree(mesh.centres[self._faces], balanced_tree=False)
        self._candidates = min(candidates, len(self._faces))

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """The closest points ``(n, 3)`` and their faces ``(n,)``."""
        from trimesh.triangles import closest_point

        near = self._faces[self._tree.query(points, range(1, self._candidates + 1))[1]]
        triangles = self._mesh.vertices[self._mesh.faces[near.ravel()]]
        closest = closest_point(triangles, np.repeat(points, self._candidates, axis=0))
        closest = closest.reshape(len(points), self._candidates, 3)
        best = np.sum((closest - points[:, None]) ** 2, axis=2).argmin(axis=1)
        rows = np.arange(len(points))
        return closest[rows, best], near[rows, best]


def surface_distance(points: Array, mesh: Mesh) -> Array:
    """The distance of each point from the surface."""
    return np.linalg.norm(Nearest(mesh)(points)[0] - points, axis=1)
