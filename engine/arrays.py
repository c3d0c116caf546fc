"""The array type of every signature. Docstrings give shapes, units and frames."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def require_shapes(*expected: tuple[Array, tuple[int, ...]]) -> None:
    """For the constructor of whatever a file can hold: each array is numbers of its shape."""
    for array, shape in expected:
        if array.shape != shape or array.dtype.kind not in "biuf":
            raise ValueError(f"expected numbers of shape {shape}, not {array.dtype} {array.shape}")


def require_faces(faces: Array | None, vertices: int) -> None:
    """If there are faces, they are triangles of that many vertices."""
    if faces is not None:
        require_shapes((faces, (len(faces), 3)))
        if faces.dtype.kind not in "iu" or faces.min() < 0 or faces.max() >= vertices:
            raise ValueError(f"expected faces that index {vertices} vertices")
