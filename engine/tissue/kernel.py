"""Sums of a Gaussian over all pairs of points, compiled, in single precision and linear memory.

Points are scaled so that the kernel is 2 ** -r². Sources are ``(6, m)``: rows x, y, z of the
points and then of their vectors, so that the inner loops run on whole SIMD registers.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from ..arrays import Array

_HALVING = tuple(
    map(np.float32, [1.0, -0.69314694, 0.2402212, -0.05550713, 0.00967554, -0.00132765])
)
"""The coefficients of 2 ** -x for x within a half of zero, good to 3e-7."""


def _bitcast(typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.float32))

    return types.float32(types.int32), build


_from_bits: Any = intrinsic(_bitcast)
"""The float32 that has the bits of an int32."""


@njit(cache=True, fastmath=True, inline="always")
def _gaussian(x: Any, y: Any, z: Any) -> Any:
    # The cap keeps products clear of denormal numbers, which are slow.
    square = min(x * x + y * y + z * z, np.float32(60))
    whole = np.rint(square)
    rest = square - whole
    a, b, c, d, e, f = _HALVING
    power = _from_bits(np.int32((127 - np.int32(whole)) << 23))
    return power * (a + rest * (b + rest * (c + rest * (d + rest * (e + rest * f)))))


@njit(cache=True, fastmath=True, nogil=True)
def field(points: Array, sources: Array) -> Array:
    """The sum of kernel times vector at each of ``(3, n)`` points, ``(n, 3)``."""
    sums = np.empty((points.shape[1], 3))
    for i in range(points.shape[1]):
        x, y, z = points[0, i], points[1, i], points[2, i]
        u = v = w = np.float32(0)
        for j in range(sources.shape[1]):
            k = _gaussian(sources[0, j] - x, sources[1, j] - y, sources[2, j] - z)
            u += k * sources[3, j]
            v += k * sources[4, j]
            w += k * sources[5, j]
        sums[i, 0], sums[i, 1], sums[i, 2] = u, v, w
    return sums


@njit(cache=True, fastmath=True, nogil=True)
def field_and_pull(targets: Array, sources: Array) -> Array:
    """For ``(6, n)`` targets, `field` and the sum of kernel × dot product × offset, ``(n, 6)``."""
    sums = np.empty((targets.shape[1], 6))
    for i in range(targets.shape[1]):
        x, y, z = targets[0, i], targets[1, i], targets[2, i]
        a, b, c = targets[3, i], targets[4, i], targets[5, i]
        u = v = w = p = q = r = np.float32(0)
        for j in range(sources.shape[1]):
            dx, dy, dz = sources[0, j] - x, sources[1, j] - y, sources[2, j] - z
            k = _gaussian(dx, dy, dz)
            u += k * sources[3, j]
            v += k * sources[4, j]
            w += k * sources[5, j]
            k *= a * sources[3, j] + b * sources[4, j] + c * sources[5, j]
            p += k * dx
            q += k * dy
            r += k * dz
        sums[i, 0], sums[i, 1], sums[i, 2] = u, v, w
        sums[i, 3], sums[i, 4], sums[i, 5] = p, q, r
    return sums
