"""One child's most likely head at any age, from tape and caliper values."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..centiles.ages import days_early
from ..centiles.change import CLINIC_TAPE_ERROR
from ..centiles.forecast import forecast
from ..centiles.scoring import TYPICAL_WITHIN, Scores
from ..shapes.growth import Observation
from ..stats.gaussian import Z_90
from .reference import HeadReference

CIRCUMFERENCE = "skin_circumference_mm"
HELD = (
    "The reference does not describe how such a head grows: it lies outside the reference's "
    "spread, or has been treated. It keeps its whole deviation, and has no range."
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
    """A measure at each age. The 90% range is NaN where the head is held."""

    expected: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Outlook:
    """The head at each of ``ages``, which are corrected, as ``(T, K)`` weights on the basis.

    ``seen`` is the age of the last measurement, or None. A ``held`` head lies outside the
    reference's spread or was treated: it keeps its whole deviation and has no range.
    """

    ages: Array
    coefficients: Array
    measures: dict[str, Estimate]
    seen: float | None
    held: bool
    basis: str


def outlook(
    head: HeadReference,
    sex: int,
    ages: Array,
    scores: Scores | None = None,
    *,
    treated: bool = False,
    tape_error: float = CLINIC_TAPE_ERROR,
) -> Outlook:
    """Condition the reference on one child's visits, if there are any.

    After the last visit the shape keeps its deviation, and the size follows the forecast that
    the growth chart shows.
    """
    seen = _observations(head, sex, scores) if scores else {}
    observations = [one for some in seen.values() for one in some]
    last_tape = _last_scored_tape(scores) if scores and CIRCUMFERENCE in head.curves else None
    known = [one.age for one in observations] + ([] if last_tape is None else [last_tape])
    last = max(known, default=None)
    covariance = head.model.posterior(observations, ages)[1]
    latent = head.model.posterior(observations, np.minimum(ages, max(known, default=0)))[0]
    expected, reach = {}, {}
    for name in head.curves:
        mean, gradient = head.curve(name, sex, ages)
        expected[name] = mean + np.sum(gradient * latent, axis=1)
        variance = np.einsum("tm,tmn,tn->t", gradient, covariance, gradient)
        reach[name] = Z_90 * np.sqrt(np.maximum(variance, 0))

    # Where the growth chart has scored the latest tape value, the chart judges the size.
    charted = last_tape is not None and all(one.age <= last_tape for one in seen.get("head", []))
    judged = ["cephalic_index"] if charted else ["cephalic_index", "head"]
    held = (treated and last is not None) or any(_outside(seen[n][-1]) for n in judged if n in seen)
    size, charted_range = np.ones(len(ages)), None
    if scores and last_tape is not None and charted:
        early = float(days_early(scores.visits.gestation[0]))
        ahead = forecast(scores, "head", ages + early, hold=held, tape_error=tape_error)
        assert ahead is not None
        held = ahead.held
        covered = (ages > last_tape) & np.isfinite(ahead.expected)
        ratio = (ahead.expected / expected[CIRCUMFERENCE])[covered]
        size = np.interp(ages, np.append(last_tape, ages[covered]), np.append(1, ratio))
        charted_range = covered, ahead.low[covered], ahead.high[covered]
    measures = {}
    for name, value in expected.items():
        value = value * size ** _POWERS.get(name.rpartition("_")[2], 0)
        half = np.nan if held else reach[name]
        measures[name] = Estimate(value, value - half, value + half)
    if charted_range:
        tape, (covered, low, high) = measures[CIRCUMFERENCE], charted_range
        tape.low[covered], tape.high[covered] = low, high
    coefficients = head.model.coefficients(sex, ages, latent) * size[:, None]
    sized = "head" in seen or last_tape is not None
    return Outlook(
        ages, coefficients, measures, last, held, _BASES[sized, "cephalic_index" in seen]
    )


def _observations(head: HeadReference, sex: int, scores: Scores) -> dict[str, list[Observation]]:
    """For each measure, its values within the reference's ages, oldest first."""
    visits = scores.visits
    ages = visits.age - days_early(visits.gestation)
    values = visits.values | {name: scored.value for name, scored in scores.measures.items()}
    seen: dict[str, list[Observation]] = {}
    for name, (measure, within) in _FROM_VISITS.items():
        for row in np.argsort(ages) if name in values and measure in head.curves else []:
            if np.isfinite(values[name][row]) and head.model.covers(ages[row]):
                mean, gradient = head.curve(measure, sex, ages[row])
                residual = np.array([values[name][row] - mean])
                one = Observation(float(ages[row]), gradient[None], residual, np.array([within]))
                seen.setdefault(name, []).append(one)
    return seen


def _last_scored_tape(scores: Scores) -> float | None:
    if "head" not in scores.measures:
        return None
    ages = scores.visits.age - days_early(scores.visits.gestation)
    return max(ages[np.isfinite(scores.measures["head"].z)].tolist(), default=None)


def _outside(seen: Observation) -> bool:
    return bool(abs(seen.residual[0]) > TYPICAL_WITHIN * np.linalg.norm(seen.design))
