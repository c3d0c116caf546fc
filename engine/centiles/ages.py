"""Correction of age for a preterm birth. A gestation of NaN means term."""

import numpy as np

from ..arrays import Array
from ..units import MONTH, WEEK

TERM = 40 * WEEK
PRETERM_BELOW = 37 * WEEK
CORRECT_UNTIL = 24 * MONTH
"""In days of corrected age."""


def days_early(gestation: Array | float) -> Array:
    """Zero for a birth from 37 weeks on."""
    return np.where(np.less(gestation, PRETERM_BELOW), np.subtract(TERM, gestation), 0.0)


def scoring_age(age: Array | float, gestation: Array | float) -> Array:
    """The age at which a reference is read. It is negative before the due date."""
    corrected = age - days_early(gestation)
    return np.where(corrected < CORRECT_UNTIL, corrected, age)
