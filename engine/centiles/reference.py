"""A centile reference: curves, and the choice among them for each visit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..provenance import Provenance
from ..validation import Validation
from .ages import TERM, days_early, scoring_age
from .curves import FEMALE, MALE, Curve

NO_CURVE = -1


@dataclass(frozen=True)
class CentileReference:
    """Each visit is read on the first curve of its measure that covers it.

    A ``pooled`` reference has the same curves for both sexes, so a table need give no sex.
    """

    title: str
    curves: tuple[Curve, ...]
    validation: Validation | None = None
    pooled: bool = False

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(curve.measure for curve in self.curves))

    @property
    def sources(self) -> list[Provenance]:
        return list(dict.fromkeys(curve.source for curve in self.curves))

    @property
    def preterm_until(self) -> float:
        """The corrected age until which preterm infants are scored on their own standard alone."""
        return max((c.ages[1] for c in self.curves if c.births == "preterm"), default=-np.inf)

    def curves_of(self, measure: str) -> list[Curve]:
        return [curve for curve in self.curves if curve.measure == measure]

    def at(
        self,
        measure: str,
        sex: Array | int,
        age: Array | float,
        gestation: Array | float = np.nan,
        length: Array | float = np.nan,
    ) -> "Lookup":
        """Place visits on the curves. ``age`` is days since birth, and arguments broadcast."""
        sex, age, gestation, length = np.broadcast_arrays(
            *np.atleast_1d(sex, age, gestation, length)
        )
        preterm = days_early(gestation) > 0
        from_term = age + np.nan_to_num(gestation - TERM)
        age = scoring_age(age, gestation)
        on_own = preterm & (age < self.preterm_until)
        index = np.full(age.shape, NO_CURVE, np.int16)
        groups = []
        for position, curve in enumerate(self.curves):
            if curve.measure != measure:
                continue
            when = from_term if curve.axis == "postmenstrual" else age
            x = length if curve.axis == "length" else when
            eligible = (index == NO_CURVE) & (on_own == (curve.births == "preterm"))
            for one_sex in (MALE, FEMALE):
                rows = np.flatnonzero(eligible & (sex == one_sex) & curve.covers(one_sex, when, x))
                if rows.size:
                    index[rows] = position
                    groups.append((curve, one_sex, rows, x[rows]))
        return Lookup(index, on_own, groups)


@dataclass(frozen=True)
class Lookup:
    """Visits placed on curves. ``index`` is each one's position in the reference's curves."""

    index: Array
    on_preterm_standard: Array
    _groups: list[tuple[Curve, int, Array, Array]]

    def z(self, value: Array | float) -> Array:
        """NaN where no curve applies."""
        return self._apply(Curve.z, value)

    def value(self, z: Array | float) -> Array:
        """NaN where no curve applies."""
        return self._apply(Curve.value, z)

    def _apply(self, method: Callable[..., Array], given: Array | float) -> Array:
        given = np.broadcast_to(np.asarray(given, float), self.index.shape)
        result = np.full(self.index.shape, np.nan)
        for curve, sex, rows, x in self._groups:
            result[rows] = method(curve, sex, x, given[rows])
        return result
