"""Masks and values on a mesh's vertices, carried along its edges."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ..arrays import Array
from .mesh import Mesh


def widen(mesh: Mesh, mask: Array, rings: int) -> Array:
    for _ in range(rings):
        mask = mask | (mesh.links @ mask > 0)
    return mask


def largest_piece(mesh: Mesh, mask: Array) -> Array:
    from scipy.sparse.csgraph import connected_components

    piece = connected_components(mesh.links[mask][:, mask])[1]
    largest = np.zeros(len(mask), bool)
    largest[np.flatnonzero(mask)[piece == np.bincount(piece).argmax()]] = True
    return largest


def smooth(mesh: Mesh, values: Array, passes: int) -> Array:
    for _ in range(passes):
        values = 0.3 * values + 0.7 * ((mesh.links @ values) / np.diff(mesh.links.indptr))
    return values


def bridge(mesh: Mesh, values: Array) -> Array:
    """Span the NaNs like a membrane."""
    gap, filled = np.isnan(values), np.nan_to_num(values).astype(float)
    if gap.any():
        rows = mesh.links[gap]
        degree = sparse.diags_array(np.diff(rows.indptr) + 1e-9, format="csr")
        filled[gap] = spsolve(degree - rows[:, gap], rows @ filled)
    return filled
