"""A reference of joint heads: aggregates only."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array
from ..provenance import Sourced
from ..shapes.model import LinearModel
from ..validation import Validation


@dataclass(frozen=True)
class JointReference(Sourced):
    """``means`` and ``sds`` follow `MEASURES`. ``automatic`` is the share of necks found unaided."""

    model: LinearModel
    unevenness: Array
    means: Array
    sds: Array
    subjects: int
    automatic: float
    validation: Validation | None = None

    def centiles(self, measures: Array) -> Array:
        """For a new subject, by Student's t. Two sides of one subject count as one."""
        spread = np.maximum(self.sds, 1e-6) * np.sqrt(1 + 1 / self.subjects)
        return 100 * special.stdtr(self.subjects - 1, (measures - self.means) / spread)
