"""Landmark files."""

from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .quantities import parse_amounts
from .tables import read_table


def read_named_points(path: Path) -> dict[str, Array]:
    """A table with the columns name, x, y and z."""
    table = read_table(path, lambda cell: cell.strip().lower() in ("name", "x", "y", "z") and cell)
    table = table.rename(columns=str.lower)
    if not {"name", "x", "y", "z"} <= set(table.columns):
        raise InputError(f"“{path.name}” needs the columns name, x, y and z.")
    points = np.column_stack([parse_amounts(table[axis], "number", None).values for axis in "xyz"])
    if np.isnan(points).any():
        raise InputError(f"“{path.name}” has a coordinate that is not a number.")
    return {
        "_".join(name.lower().split()): point
        for name, point in zip(table["name"], points, strict=True)
    }
