"""The one forecast of a child's head, from tape values, calipers and a scan alike.

The size always follows the growth chart. The shape is the scan's own, moved by typical growth, or
else the reference's, conditioned on the calipers.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..centiles.builtin import completed
from ..centiles.change import CLINIC_TAPE_ERROR
from ..centiles.curves import Curve, normal_table
from ..centiles.forecast import Forecast, forecast
from ..centiles.reference import CentileReference
from ..centiles.scoring import TYPICAL_WITHIN, Scores, derived_values, score_visits
from ..centiles.tracking import SAME_DAY, History
from ..child import Child, Sex
from ..cranium.fusion import built_in_fusions, describe_fusion
from ..cranium.growth import Growth, grown_measures
from ..cranium.reference import HeadReference
from ..cranium.scan import CIRCUMFERENCE, Scan
from ..errors import InputError
from ..shapes.growth import Observation
from ..stats.gaussian import Z_90
from ..visits.notes import Notes
from ..visits.reading import Visits

HELD = (
    "The reference does not describe how such a head grows: it lies outside the reference's "
    "spread, shows a pattern, or has been treated. It keeps its whole deviation, and has no range."
)

# The model's measure for each of a visit's values, and the SD within which the head matches it.
_FROM_VISITS = {
    "head": (CIRCUMFERENCE, 0.3),
    "head_length": ("skin_length_mm", 2.0),
    "head_width": ("skin_width_mm", 2.0),
    "cephalic_index": ("skin_cephalic_index", 0.3),
}
_POWERS = {"mm": 1, "cm2": 2, "ml": 3}
# By whether the size is known, and whether the cephalic index is.
_BASES = {
    (False, False): "This is the average head for the sex and age.",
    (True, False): "The size is this child's. The shape is the average.",
    (False, True): "The length and width are this child's. The rest is the average.",
    (True, True): "The size, length and width are this child's. The rest is the average.",
}


@dataclass(frozen=True)
class Estimate:
    """A measure at each age. The 90% range is NaN where the head is held, or was measured."""

    expected: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Heads:
    """A head at each of T ``ages`` since birth.

    A scan's points are carried there by ``move``. Without a scan, the head is ``(T, K)``
    ``coefficients`` on the model's basis.
    """

    ages: Array
    measures: dict[str, Estimate]
    _shapes: Growth | Array

    def move(self, points: Array) -> Array:
        assert isinstance(self._shapes, Growth)
        return self._shapes(points)

    @property
    def coefficients(self) -> Array:
        assert not isinstance(self._shapes, Growth)
        return self._shapes


@dataclass(frozen=True)
class Outlook:
    """What is known of one child's head. ``child`` has the age of the ``scan``, if there is one.

    ``crosses`` says that the scan's shape passes the whole-head threshold, or shows a pattern.
    ``tape_error`` is an SD in mm. ``fused`` names a suture that is modelled as fused.
    """

    head: HeadReference
    centiles: CentileReference
    child: Child
    visits: Visits | None = None
    scan: Scan | None = None
    crosses: bool = False
    tape_error: float = CLINIC_TAPE_ERROR
    fused: str | None = None

    @cached_property
    def seen(self) -> float | None:
        """The age of the last measurement of the head."""
        ages = [age for age, *_ in self._sizes] + [age for _, age, _ in self._observed]
        return max(ages + ([self.child.age or 0] if self.scan else []), default=None)

    @cached_property
    def held(self) -> bool:
        """Whether the head keeps its whole deviation, and is grown only on request."""
        return self.holds("head", self._sizes[-1][1] if self._sizes else 0)

    def holds(self, measure: str, z: float) -> bool:
        """No reference says how a child outside its spread grows, or a head after treatment.

        ``z`` is the measure's latest score.
        """
        if abs(z) > TYPICAL_WITHIN:
            return True
        return (
            measure in _FROM_VISITS
            and self.seen is not None
            and (self.child.treated or self._misshapen)
        )

    @property
    def basis(self) -> str:
        """What of the head that is shown is this child's."""
        if self.fused:
            return describe_fusion(self.fused)
        if self.scan:
            return "The latest scan, with its own size and shape."
        return _BASES[
            bool(self._sizes), any(name == "cephalic_index" for name, *_ in self._observed)
        ]

    def at(self, ages: Array) -> Heads:
        """``ages`` are days since birth."""
        corrected = self.child.corrected(ages)
        for age in corrected[[0, -1]]:
            self.head.require_age(age)
        shapes: Growth | Array
        if self.scan:
            if ages.min() < (self.child.age or 0) - 0.5:
                raise InputError("The age to predict is earlier than the scan.")
            shapes, expected, reach = self._grown(self.scan, corrected)
        else:
            shapes, expected, reach = self._modelled(corrected)
        factors, tape = np.ones(len(ages)), self._size(ages) if CIRCUMFERENCE in expected else None
        if tape is not None:
            # Before the last visit, the reference's head follows the visits already.
            last, size = self._sizes[-1][0], tape.expected.copy()
            measured = np.zeros(len(ages), bool)
            for age, _, reading in self._sizes:
                that_day = np.abs(ages - age) < SAME_DAY
                size[that_day], measured[that_day] = reading, True
            sized = np.isfinite(size) & (measured | (ages > last) | bool(self.scan))
            factors[sized] = (size / expected[CIRCUMFERENCE])[sized]
        measures = {}
        for name, value in expected.items():
            value = value * factors ** _POWERS.get(name.rpartition("_")[2], 0)
            half = np.nan if self.held else reach.get(name, np.nan)
            measures[name] = Estimate(value, value - half, value + half)
        if tape is not None:
            ahead, own = sized & (ages > last), measures[CIRCUMFERENCE]
            own.low[ahead], own.high[ahead] = tape.low[ahead], tape.high[ahead]
            own.low[measured] = own.high[measured] = np.nan
        scaled = shapes.scaled(factors) if isinstance(shapes, Growth) else shapes * factors[:, None]
        if self.fused and self.scan and isinstance(scaled, Growth):
            since = built_in_fusions().since(self.fused, self.child.corrected_age or 0, corrected)
            scaled = scaled.distorted(since)
            measures = {
                name: Estimate(value, value * np.nan, value * np.nan)
                for name, value in grown_measures(self.scan, scaled).items()
            }
        return Heads(ages, measures, scaled)

    def _size(self, ages: Array) -> Forecast | None:
        if self._scores is None:
            return None
        return forecast(self._scores, "head", ages, held=self.held, tape_error=self.tape_error)

    def _grown(self, scan: Scan, ages: Array) -> tuple[Growth, dict[str, Array], dict[str, Array]]:
        """The scan at corrected ages, its measures, and half the range of each."""
        head, age = self.head, self.child.corrected_age or 0
        growth = Growth.typical(head, self._sex, age, ages)
        fresh = 1 - head.model.correlation(np.array([age]), ages)[0] ** 2
        reach = {
            name: Z_90 * np.sqrt(np.sum(head.curve(name, self._sex, ages)[1] ** 2 * fresh, axis=1))
            for name in head.curves
        }
        return growth, grown_measures(scan, growth), reach

    def _modelled(self, ages: Array) -> tuple[Array, dict[str, Array], dict[str, Array]]:
        """As `_grown`, for the reference's head. After the last visit, it keeps its deviation."""
        model, observations = self.head.model, [one for *_, one in self._observed]
        last = max((one.age for one in observations), default=0)
        covariance = model.posterior(observations, ages)[1]
        latent = model.posterior(observations, np.minimum(ages, last))[0]
        expected, reach = {}, {}
        for name in self.head.curves:
            mean, gradient = self.head.curve(name, self._sex, ages)
            expected[name] = mean + np.sum(gradient * latent, axis=1)
            variance = np.einsum("tm,tmn,tn->t", gradient, covariance, gradient)
            reach[name] = Z_90 * np.sqrt(np.maximum(variance, 0))
        return model.coefficients(self._sex, ages, latent), expected, reach

    @property
    def _sex(self) -> Sex:
        return self.child.sex or Sex.MALE

    @cached_property
    def _scores(self) -> Scores | None:
        """Circumferences on the chart's curves and, where those end, on the reference of heads."""
        if self.visits is None or "head" not in self.visits.values:
            return None
        curves = completed(self.centiles).curves_of("head")
        if CIRCUMFERENCE in self.head.curves:
            own, ages = self.head.curves[CIRCUMFERENCE], self.head.model.ages
            sds = np.linalg.norm(own.gradient.astype(float), axis=2)
            boys, girls = (normal_table(ages, own.mean[sex], sds[sex]) for sex in Sex)
            span = float(ages[0]) - 0.5, float(ages[-1]) + 1
            curves.append(Curve("head", self.head.provenance, (boys, girls), span))
        return score_visits(self.visits, CentileReference("", (*curves,))) if curves else None

    @cached_property
    def _sizes(self) -> list[tuple[float, float, float]]:
        """The age, z and value of each day's circumference, oldest first."""
        if self._scores is None:
            return []
        history = History.of(self._scores, "head")
        values = self._scores.measures["head"].value[history.rows]
        return list(zip(history.ages.tolist(), history.z, values, strict=True))

    @cached_property
    def _observed(self) -> list[tuple[str, float, Observation]]:
        """The measure, age since birth and observation of each value in the model's ages, oldest first."""
        if (visits := self.visits) is None:
            return []
        values, ages = derived_values(visits, visits.corrected_age, Notes()), visits.corrected_age
        found = []
        for row in np.argsort(ages):
            for name, (measure, within) in _FROM_VISITS.items():
                known = name in values and np.isfinite(values[name][row])
                if known and measure in self.head.curves and self.head.model.covers(ages[row]):
                    mean, gradient = self.head.curve(measure, self._sex, ages[row])
                    residual, noise = np.array([[values[name][row] - mean], [within]])
                    one = Observation(float(ages[row]), gradient[None], residual, noise)
                    found.append((name, float(visits.age[row]), one))
        return found

    @property
    def _misshapen(self) -> bool:
        """By the scan if there is one, and otherwise by the latest cephalic index."""
        indices = [one for name, _, one in self._observed if name == "cephalic_index"]
        if self.scan or not indices:
            return self.crosses
        last = indices[-1]
        return bool(abs(last.residual[0]) > TYPICAL_WITHIN * np.linalg.norm(last.design))
