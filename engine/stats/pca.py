"""Principal components, through the smaller of the two Gram matrices."""

import numpy as np

from ..arrays import Array


def principal_axes(rows: Array, *, count: int | None = None) -> tuple[Array, Array]:
    """Singular values ``(k,)``, largest first, and orthonormal axes ``(k, p)`` of ``(n, p)`` rows.

    The rows are taken as they are, so centre them first for a PCA. Axes without variance are
    dropped. Each axis has its largest entry positive, so that results repeat across machines.
    """
    wide = rows.shape[0] <= rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    keep = np.flatnonzero(squares > max(squares[-1], 0) * 50 * np.finfo(squares.dtype).eps)
    keep = keep[::-1][:count]
    values = np.sqrt(squares[keep])
    axes = (vectors[:, keep] / values).T @ rows if wide else vectors[:, keep].T
    flip = axes.max(axis=1, initial=0) < -axes.min(axis=1, initial=0)
    axes[flip] *= -1
    return values, axes


def low_rank(rows: Array, tolerance: float) -> tuple[Array, Array]:
    """The fewest weights ``(n, k)`` and axes ``(k, p)`` that give each row within an RMS error."""
    axes = principal_axes(rows)[1]
    weights = rows @ axes.T
    worst = np.sqrt(np.cumsum(weights[:, ::-1] ** 2, axis=1).max(axis=0)[::-1] / rows.shape[1])
    count = max(1, int(np.count_nonzero(worst > tolerance)))
    return weights[:, :count], axes[:count]
