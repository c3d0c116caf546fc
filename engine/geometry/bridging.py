"""Values on a mesh, carried across the places where they are unknown."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ..arrays import Array
from .mesh import Mesh


def neighbour_mean(mesh: Mesh, values: Array) -> Array:
    return (mesh.links @ values) / np.diff(mesh.links.indptr)


def widen(mesh: Mesh, mask: Array, rings: int) -> Array:
    for _ in range(rings):
        mask = mask | (mesh.links @ mask > 0)
    return mask


def smooth(mesh: Mesh, values: Array, passes: int) -> Array:
    for _ in range(passes):
        values = 0.3 * values + 0.7 * neighbour_mean(mesh, values)
    return values


def bridge(mesh: Mesh, values: Array) -> Array:
    """Span the NaNs like a membrane."""
    gap, filled = np.isnan(values), np.nan_to_num(values).astype(float)
    if gap.any():
        rows = mesh.links[gap]
        degree = sparse.diags_array(np.diff(rows.indptr) + 1e-9, format="csr")
        filled[gap] = spsolve(degree - rows[:, gap], rows @ filled)
    return filled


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
