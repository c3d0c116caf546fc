"""How heads differ about the mean: size, two patterns with published spreads, and smooth modes.

Every mode moves each point along its ray from the origin, so the landmarks stay in their frame.
"""

import numpy as np
from scipy import special

from calvaria.engine.arrays import Array
from calvaria.engine.centiles.correlation import clock
from calvaria.engine.cranium.reference import EVEN_POINTS
from calvaria.engine.geometry.mesh import Mesh, unit
from calvaria.engine.units import MONTH

SMOOTH_MODES = 44
_MOULDING = 1.2
_KERNEL = ((1.3, 60.0), (0.75, 28.0))
"""Assumed: the SD and the reach in mm, at one year, of two Gaussian kernels."""


def index_sd(ages: Array) -> Array:
    """Caliper norms to 6 months, and the cranial growth paper's at 2 years."""
    return np.interp(ages, [3 * MONTH, 24 * MONTH], [6.2, 4.8])


def asymmetry_sd(ages: Array) -> Array:
    """Assumed: the SD of the signed CVAI in percent, largest in early infancy."""
    return np.interp(ages, [3 * MONTH, 24 * MONTH], [4.0, 2.5])


def relative_fields(points: Array, skin: Mesh) -> Array:
    """Each mode as a relative change of radius, ``(modes, points)``, for the mean at one year.

    The first widens and shortens the head, and the second skews it. The rest are the leading
    eigenfunctions of the kernel over the vault.
    """
    x, y, z = unit(points).T
    fade = 1 / (1 + np.exp(-(z + 0.12) / 0.16))
    even = skin.vertices[:EVEN_POINTS]
    vault = even[unit(even)[:, 2] > -0.1]

    def kernel(a: Array, b: Array) -> Array:
        squares = np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T
        broad, fine = (sd**2 * np.exp(-squares / (2 * reach**2)) for sd, reach in _KERNEL)
        return broad + fine * np.outer(moulding(a), moulding(b))

    def moulding(p: Array) -> Array:
        """Assumed: birth and lying mould the crown and the back, and spare the forehead."""
        return 1 + _MOULDING * special.expit((p[:, 2] - p[:, 1] + 5) / 10) * special.expit(
            (p[:, 2] - 25) / 10
        )

    variances, vectors = np.linalg.eigh(kernel(vault, vault))
    leading = (vectors / np.sqrt(np.abs(variances)))[:, : -SMOOTH_MODES - 1 : -1]
    # Bone and skin move together: both take the value on the skin along their ray.
    radii = np.linalg.norm(skin.vertices, axis=1)[(unit(points) @ unit(skin.vertices).T).argmax(1)]
    smooth = kernel(unit(points) * radii[:, None], vault) @ leading / radii[:, None]
    return np.vstack([0.02 * fade * (x**2 - y**2), 0.02 * fade * x * y, smooth.T])


def clocks(ages: Array, modes: int) -> Array:
    """Size follows the head circumference's correlation. Shape is assumed to do the same."""
    return np.repeat(clock(ages)[:, None], modes, axis=1)
