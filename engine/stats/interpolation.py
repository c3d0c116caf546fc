"""Interpolation of tables whose entries are arrays."""

import numpy as np

from ..arrays import Array


def interpolate(x: Array | float, grid: Array, table: Array) -> Array:
    """Linear along the first axis of ``table``, and constant beyond the ends of ``grid``."""
    position = np.asarray(np.interp(x, grid, np.arange(len(grid))))
    below = np.minimum(position.astype(int), max(len(grid) - 2, 0))
    share = (position - below).reshape(position.shape + (1,) * (table.ndim - 1))
    return table[below] * (1 - share) + table[np.minimum(below + 1, len(grid) - 1)] * share
