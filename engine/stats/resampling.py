"""Folds and bootstrap intervals that keep each subject's observations together."""

import numpy as np

from ..arrays import Array


def subject_folds(subjects: Array, count: int = 10) -> list[Array]:
    """Masks of the observations that each fold holds out. Up to twice ``count`` subjects, one each."""
    names, codes = np.unique(subjects, return_inverse=True)
    count = len(names) if len(names) <= 2 * count else count
    fold = np.random.default_rng(0).permutation(len(names))[codes] % count
    return [fold == number for number in range(count)]


def bootstrap_mean(values: Array, subjects: Array, draws: int = 2000) -> tuple[float, float]:
    """A 95% interval of the mean of ``values``, from resampling the subjects."""
    codes = np.unique(subjects, return_inverse=True)[1]
    totals, counts = np.bincount(codes, values), np.bincount(codes)
    drawn = np.random.default_rng(0).integers(len(counts), size=(draws, len(counts)))
    low, high = np.quantile(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)
