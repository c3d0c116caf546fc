"""Conditioning of jointly Gaussian variables."""

import numpy as np

from ..arrays import Array

Z_90 = 1.6448536269514722
"""A 90% range reaches this many SDs either side of the mean."""


def condition(covariance: Array, cross: Array, residual: Array) -> tuple[Array, Array]:
    """What observations say about targets.

    ``covariance`` is the observations', noise included, ``(..., n, n)``. ``cross`` is that of
    targets with observations, ``(..., t, n)``. ``residual`` is observed less expected,
    ``(..., n)``. Returns the shift of the targets' mean, ``(..., t)``, and the part of their
    covariance that is explained, ``(..., t, t)``.
    """
    gain = np.linalg.solve(covariance, cross.mT).mT
    return (gain @ residual[..., None])[..., 0], gain @ cross.mT


def latent_posterior(design: Array, residual: Array, noise: Array | float) -> tuple[Array, Array]:
    """Mean and covariance of ``z ~ N(0, I)`` given ``residual = design @ z + noise``.

    This is `condition` in the form that suits many observations, ``(n, m)`` with n above m.
    ``noise`` is an SD.
    """
    weight = np.broadcast_to(1 / np.asarray(noise), residual.shape)
    whitened = design * weight[:, None]
    covariance = np.linalg.inv(np.eye(design.shape[1]) + whitened.T @ whitened)
    return covariance @ (whitened.T @ (residual * weight)), covariance
