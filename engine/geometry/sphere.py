"""Directions on the sphere, smooth functions of them, and their flat map."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import Array
from .mesh import Mesh, unit


@cache
def icosphere(subdivisions: int) -> Mesh:
    """``10 * 4**subdivisions + 2`` even directions, symmetric in each axis plane.

    The vertices of a coarser icosphere come first in a finer one.
    """
    if subdivisions == 0:
        golden = (1 + 5**0.5) / 2
        corners = [(0, a, b * golden) for a in (-1, 1) for b in (-1, 1)]
        return triangulate(unit(np.vstack([np.roll(corners, k, axis=1) for k in range(3)])))
    coarse = icosphere(subdivisions - 1)
    size, edges = len(coarse.vertices), coarse.edges
    ends = np.sort(coarse.sides.reshape(-1, 3, 2), axis=2)
    middles = size + np.searchsorted(edges @ [size, 1], ends @ [size, 1])
    faces = np.hstack([coarse.faces, middles])[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]]
    vertices = np.vstack([coarse.vertices, unit(coarse.vertices[edges].sum(axis=1))])
    return Mesh(vertices, faces.reshape(-1, 3))


def triangulate(directions: Array) -> Mesh:
    """The closed mesh over unit vectors, with its faces turned outwards."""
    hull = Mesh(directions, ConvexHull(directions).simplices.astype(np.int64))
    inward = np.sum(hull.area_vectors * hull.centres, axis=1) < 0
    return Mesh(directions, np.where(inward[:, None], hull.faces[:, ::-1], hull.faces))


def harmonics(directions: Array, degree: int, *, symmetric: bool = False) -> tuple[Array, Array]:
    """Real spherical harmonics ``(n, k)`` of unit mean square, and the degree of each.

    With ``symmetric``, only those that are the same left and right, under x to -x.
    """
    x, y, z = directions.T
    around = np.ones(len(directions), complex)
    columns, degrees, start = [], [], 1.0
    for m in range(degree + 1):
        before, legendre = np.zeros_like(z), np.full_like(z, start)
        for n in range(m, degree + 1):
            parts = [around.real] if symmetric or m == 0 else [around.real, around.imag]
            columns += [legendre * part * (2**0.5 if m else 1) for part in parts]
            degrees += [n] * len(parts)
            up = np.sqrt((4 * (n + 1) ** 2 - 1) / ((n + 1) ** 2 - m**2))
            down = np.sqrt((n**2 - m**2) / (4 * n**2 - 1)) if n > m else 0.0
            before, legendre = legendre, up * (z * legendre - down * before)
        around = around * (y + 1j * x)
        start *= np.sqrt((2 * m + 3) / (2 * m + 2))
    return np.array(columns).T, np.array(degrees)


def fit_harmonics(basis: Array, degrees: Array, values: Array, stiffness: float) -> Array:
    """Coefficients for `harmonics` that trade mean squared error against bending."""
    bending = stiffness * (degrees * (degrees + 1.0)) ** 2
    return np.linalg.solve(
        basis.T @ basis / len(basis) + np.diag(bending), basis.T @ values / len(basis)
    )


def to_flat(directions: Array) -> Array:
    """The view from above that keeps angles from the top: ``(n, 2)`` in radians."""
    return unit(directions[:, :2]) * np.arccos(np.clip(directions[:, 2:], -1, 1))


def from_flat(flat: Array) -> Array:
    """The inverse of `to_flat`, for ``(..., 2)``."""
    polar = np.linalg.norm(flat, axis=-1, keepdims=True)
    return np.concatenate([unit(flat) * np.sin(polar), np.cos(polar)], axis=-1)
