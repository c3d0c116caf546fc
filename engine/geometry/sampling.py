"""Fewer points or faces that stand for a large mesh."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array
from .mesh import Mesh


def sample_surface(mesh: Mesh, count: int, among: Array | None = None) -> tuple[Array, float]:
    """Points spread evenly by area over the faces ``among``, and the area that each stands for.

    The same mesh always gives the same points.
    """
    random = np.random.default_rng(0)
    total = np.cumsum(mesh.areas if among is None else mesh.areas * among)
    faces = np.searchsorted(total, (np.arange(count) + random.random(count)) / count * total[-1])
    corners = mesh.vertices[mesh.faces[random.permutation(faces)]]
    weights = random.dirichlet(np.ones(3), count)
    return np.einsum("nc,ncd->nd", weights, corners), float(total[-1] / count)


def estimate_normals(points: Array) -> Array:
    """Unit normals of either sign, from the plane through each point's ten nearest."""
    near = points[KDTree(points).query(points, 10)[1]]
    near -= near.mean(axis=1, keepdims=True)
    return np.linalg.eigh(near.mT @ near)[1][..., 0]


def simplify(mesh: Mesh, cell: float) -> Mesh:
    """Merge the vertices within each cube of a grid."""
    cells = np.floor((mesh.vertices - mesh.vertices.min(axis=0)) / cell).astype(np.int64)
    keys = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    _, merged, counts = np.unique(keys, return_inverse=True, return_counts=True)
    vertices = np.column_stack([np.bincount(merged, axis) for axis in mesh.vertices.T])
    faces = merged[mesh.faces]
    distinct = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    return Mesh(vertices / counts[:, None], faces).part(distinct)[0]
