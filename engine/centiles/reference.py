"""A centile reference: curves, and the choice among them for each visit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..child import CORRECT_UNTIL, NO_SEX, PRETERM_BELOW, TERM, Sex, corrected_age, days_early
from ..provenance import Provenance
from ..units import WEEK
from ..validation import Validation
from ..versions import since
from ..visits.context import ContextColumns
from .curves import Curve
from .effects import Effects

NO_CURVE = -1
PRETERM_STANDARD = (27 * WEEK - TERM - 0.5, 64 * WEEK - TERM + 0.5)
"""The corrected ages at which a preterm infant is not read on the curves of mature ones."""
FIRST_DAY = 1.0
"""Until this age, a child with a stated gestation is read on its size at birth."""


@dataclass(frozen=True, repr=False)
class CentileReference:
    """Each visit is read on the first curve of its measure that covers it.

    A ``pooled`` reference has the same curves for both sexes, so a table need give no sex.
    ``effects`` are those of sites and covariates, which `at` leaves to `Lookup.given`.
    """

    title: str
    curves: tuple[Curve, ...]
    validation: Validation | None = None
    pooled: bool = False
    effects: Effects | None = field(default=None, metadata=since(2))

    @property
    def context(self) -> ContextColumns:
        return self.effects.columns if self.effects else ContextColumns()

    @cached_property
    def floors(self) -> dict[str, float]:
        """The measures that can be zero or negative, each with the value at which its curves end."""
        return {curve.measure: curve.origin for curve in self.curves if curve.origin}

    @cached_property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(curve.measure for curve in self.curves))

    @cached_property
    def sources(self) -> list[Provenance]:
        return list(dict.fromkeys(curve.source for curve in self.curves))

    def __repr__(self) -> str:
        labels = ", ".join(source.label for source in self.sources)
        return f"<CentileReference of {', '.join(self.measures)}: {labels}>"

    def curves_of(self, measure: str) -> list[Curve]:
        return [curve for curve in self.curves if curve.measure == measure]

    def edges(self, measure: str, gestation: Array) -> Iterator[Array]:
        """The days since birth at which each child may change curve, or NaN; the earliest first."""
        early, curves = days_early(gestation), self.curves_of(measure)
        if any(curve.births == "newborn" for curve in curves):
            yield FIRST_DAY + 0 * gestation
        general = {
            (end, c.axis == "postmenstrual")
            for c in curves
            if c.births in ("all", "mature")
            for end in c.ages
        }
        for end, postmenstrual in sorted(
            general | {(end, False) for end in (*PRETERM_STANDARD, CORRECT_UNTIL)}
        ):
            if postmenstrual:
                yield end - np.nan_to_num(gestation - TERM)
            else:
                applies = (early > 0) | ((end, False) in general)
                yield np.where(applies, end + early * (end <= CORRECT_UNTIL), np.nan)

    def changes_source(self, before: "Lookup", after: "Lookup") -> Array:
        numbers = np.array([self.sources.index(curve.source) for curve in self.curves] + [NO_CURVE])
        return numbers[before.index] != numbers[after.index]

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
        since_birth, age = age, corrected_age(age, gestation)
        preterm = (gestation < PRETERM_BELOW) & (age < PRETERM_STANDARD[1])
        newborn = (np.isfinite(gestation) & (since_birth < FIRST_DAY)) | (
            preterm & (age < PRETERM_STANDARD[0])
        )
        births = {"all": True, "preterm": preterm, "mature": ~preterm, "newborn": newborn}
        index, waiting = np.full(age.shape, NO_CURVE, np.int16), sex != NO_SEX
        groups = []
        for position, curve in enumerate(self.curves):
            if curve.measure != measure or not (inside := waiting & births[curve.births]).any():
                continue
            when = age
            if curve.axis == "postmenstrual":
                when = since_birth + np.nan_to_num(gestation - TERM)
            x = length if curve.axis == "length" else when
            inside &= (when >= curve.ages[0]) & (when < curve.ages[1])
            for one_sex in Sex:
                rows = curve.covered(one_sex, (inside & (sex == one_sex)).nonzero()[0], x)
                if rows.size:
                    index[rows], waiting[rows] = position, False
                    groups.append((curve, one_sex, rows, x[rows]))
        return Lookup(index, groups)


@dataclass(frozen=True)
class Lookup:
    """Visits placed on curves. ``index`` is each one's position in the reference's curves."""

    index: Array
    _groups: list[tuple[Curve, Sex, Array, Array]]
    _expected: Array | None = None

    def given(self, expected: Array | None) -> "Lookup":
        """With scores taken about each visit's own mean and SD, from `Effects.at`."""
        return self if expected is None else replace(self, _expected=expected)

    def z(self, value: Array | float) -> Array:
        """NaN where no curve applies."""
        z = self._apply(Curve.z, value)
        return z if self._expected is None else (z - self._expected[0]) / self._expected[1]

    def value(self, z: Array | float) -> Array:
        """NaN where no curve applies."""
        if self._expected is not None:
            z = self._expected[0] + self._expected[1] * z
        return self._apply(Curve.value, z)

    def lines(self, zs: Array) -> Array:
        """The `value` of every visit at each of several z, as ``(len(zs), visits)``."""
        if self._expected is not None:
            return np.array([self.value(z) for z in zs])
        result = np.full((len(zs), len(self.index)), np.nan)
        for curve, sex, rows, x in self._groups:
            values = curve.value(sex, np.tile(x, len(zs)), zs.repeat(len(x)))
            result[:, rows] = values.reshape(len(zs), -1)
        return result

    def _apply(self, method: Callable[..., Array], given: Array | float) -> Array:
        given = np.full(self.index.shape, given, float)
        result = np.full(self.index.shape, np.nan)
        for curve, sex, rows, x in self._groups:
            result[rows] = method(curve, sex, x, given[rows])
        return result
