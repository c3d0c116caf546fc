"""A child's true z-score through age, from visits that are measured with error.

The true score is Gaussian and Markov, with the correlation of `correlation.clock`, so a Kalman
filter conditions each visit on all the earlier ones. A child's first visit is taken at face value:
clinics see selected children, who do not gather round the reference's median.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..child import corrected_age, days_early
from ..units import WEEK
from ..visits.identity import NO_CHILD
from .correlation import clock
from .reference import FIRST_DAY, CentileReference
from .scoring import Scores

SAME_DAY = 0.5
_INSTANT = 1e-3
MAX_VISITS = 1000
"""An id with more visits than this is no single child's."""


@dataclass(frozen=True)
class State:
    """The mean and variance of the true z-score."""

    mean: Array
    variance: Array

    def __getitem__(self, rows: Array) -> "State":
        return State(self.mean[rows], self.variance[rows])


@dataclass(frozen=True)
class History:
    """The scored visits of one measure, ordered by child and age.

    A visit is a child's readings on one day, of which the largest counts. ``rows`` holds its row
    in the table, and ``step`` counts the child's earlier visits. ``sd`` is the reference's SD
    there, in the measure's unit. Each of ``all_rows`` belongs to the visit ``visit_of``.
    """

    scores: Scores
    measure: str
    rows: Array
    step: Array
    z: Array
    sd: Array
    all_rows: Array
    visit_of: Array

    @classmethod
    def of(cls, scores: Scores, measure: str) -> "History":
        visits, scored = scores.visits, scores.measures[measure]
        every = scored_rows(scores, measure)[0]
        other_child = np.diff(visits.child[every], prepend=NO_CHILD) != 0
        starts = other_child | (np.diff(visits.age[every], prepend=0) >= SAME_DAY)
        visit_of = np.cumsum(starts) - 1
        if not starts.all():
            every = every[np.lexsort((-scored.value[every], visit_of))]
        rows = every[starts]
        position = np.arange(len(rows))
        step = position - np.maximum.accumulate(position * other_child[starts])
        lookup = scores.lookup(measure, rows)
        sd = lookup.value(0.5) - lookup.value(-0.5)
        return cls(scores, measure, rows, step, scored.z[rows], sd, every, visit_of)

    @cached_property
    def ages(self) -> Array:
        return self.scores.visits.age[self.rows]

    @cached_property
    def links(self) -> tuple[Array, Array]:
        """From the visit before: the correlation, and the step in z that changes of curve make."""
        visits, now = self.scores.visits, np.flatnonzero(self.step)
        sex, gestation = visits.sex[self.rows[now]], visits.gestation[self.rows[now]]
        start, end, z = self.ages[now - 1], self.ages[now], self.z[now - 1]
        kept, shift = np.zeros((2, len(self.rows)))
        kept[now] = correlation(gestation, start, end)
        shift[now] = (
            carry(z, self.scores.reference, self.measure, sex, gestation, start, end)
            - kept[now] * z
        )
        return kept, shift

    def on_rows(self, values: Array) -> Array:
        """Each visit's value on all its rows of the table, and NaN on the others."""
        spread = np.full(len(self.scores.visits), np.nan)
        spread[self.all_rows] = values[self.visit_of]
        return spread

    def moved_on(self, state: State, now: Array) -> State:
        """States at the visits before those of ``now``, carried to these."""
        kept, shift = (link[now] for link in self.links)
        return State(kept * state.mean + shift, 1 + kept**2 * (state.variance - 1))

    def track(self, error: Array | float) -> State:
        """The state after each visit. ``error`` is an SD in z."""
        noise = np.broadcast_to(np.square(error), len(self.rows))
        after = State(self.z.copy(), noise.copy())
        order = np.argsort(self.step, kind="stable")
        for now in np.split(order, np.cumsum(np.bincount(self.step))[:-1])[1:]:
            state = self.moved_on(after[now - 1], now)
            gain = state.variance / (state.variance + noise[now])
            after.mean[now] = state.mean + gain * (self.z[now] - state.mean)
            after.variance[now] = state.variance * (1 - gain)
        return after


def scored_rows(scores: Scores, measure: str) -> tuple[Array, Array]:
    """The rows that have a score, by child and age, and apart from them those of too full an id."""
    visits = scores.visits
    rows = visits.order[np.isfinite(scores.measures[measure].z[visits.order])]
    crowded = np.bincount(visits.child[rows])[visits.child[rows]] > MAX_VISITS
    return rows[~crowded], rows[crowded]


def correlation(gestation: Array, start: Array, end: Array) -> Array:
    """Between two ages in days since birth."""
    early = days_early(gestation)
    return np.exp(clock(start - early) - clock(end - early))


def carry(
    z: Array,
    reference: CentileReference,
    measure: str,
    sex: Array,
    gestation: Array,
    start: Array,
    end: Array,
    *,
    regress: bool = True,
) -> Array:
    """The expected score at ``end``, of one that was ``z`` at ``start``; both in days since birth.

    Where a child changes curve, the score is restated on the new one, so that the step between two
    curves never counts as growth. Without ``regress`` the score keeps its level.
    """
    z, since = z.copy(), start.astype(float)
    for edge in reference.edges(measure, gestation):
        rows = np.flatnonzero((since < edge) & (edge <= end))
        if not rows.size:
            continue
        at, born = edge[rows], gestation[rows]
        old, new = (reference.at(measure, sex[rows], at + side, born) for side in (-_INSTANT, 0))
        level = z[rows] * correlation(born, since[rows], at) ** regress
        restated = new.z(old.value(level))
        if (term := (at == FIRST_DAY) & (days_early(born) == 0)).any():
            # This step is that of being a week or two younger or older, which fades as growth slows.
            first, last = (_pace(reference, measure, sex[rows], age) for age in (at, end[rows]))
            restated = np.where(
                term, level + (restated - level) * np.nan_to_num(last / first), restated
            )
        jumps = corrected_age(at, born) - corrected_age(at - _INSTANT, born) > 1
        changes = (reference.changes_source(old, new) | jumps) & np.isfinite(restated)
        z[rows], since[rows] = np.where(changes, restated, level), at
    return z * correlation(gestation, since, end) ** regress


def _pace(reference: CentileReference, measure: str, sex: Array, age: Array) -> Array:
    """The SDs by which the median rises in three weeks."""
    return reference.at(measure, sex, age).z(reference.at(measure, sex, age + 3 * WEEK).value(0))
