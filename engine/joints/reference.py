"""A reference of joint heads: aggregates only."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from ..arrays import Array, require_shapes
from ..provenance import Sourced
from ..shapes.model import LinearModel
from ..validation import Validation
from ..versions import since
from .dome import SHELLS, rays
from .measures import MEASURES
from .thresholds import Thresholds


@dataclass(frozen=True, repr=False)
class JointReference(Sourced):
    """``means`` and ``sds`` follow `MEASURES`. ``automatic`` is the share of necks found unaided.

    An older file has no ``thresholds``.
    """

    model: LinearModel
    unevenness: Array
    means: Array
    sds: Array
    subjects: int
    automatic: float
    validation: Validation | None = None
    thresholds: Thresholds | None = field(default=None, metadata=since(2))

    def __post_init__(self) -> None:
        count, measures = len(rays().vertices), (len(MEASURES),)
        require_shapes((self.unevenness, (count,)), (self.means, measures), (self.sds, measures))
        require_shapes((self.model.mean, (count * len(SHELLS),)))

    def centiles(self, measures: Array) -> Array:
        """A new subject's centiles, by Student's t. Two sides of one subject count as one."""
        spread = np.maximum(self.sds, 1e-6) * np.sqrt(1 + 1 / self.subjects)
        return 100 * special.stdtr(self.subjects - 1, (measures - self.means) / spread)
