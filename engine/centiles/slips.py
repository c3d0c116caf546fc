"""Queries on values that are possible, but unlikely given the child's other visits.

A queried value is still scored, as it was typed.
"""

import numpy as np

from ..arrays import Array
from ..visits.notes import Notes
from ..visits.reading import Visits
from .change import Change
from .scoring import Scores
from .tracking import MAX_VISITS, scored_rows

_SHRINKING = {"head": 10.0, "length": 20.0}
"""A fall of this many mm is more than two ordinary measurements disagree by."""
_SURPRISING = 3.0
_REPEATED = ("head", "head_length", "head_width")
"""Guidance asks for several readings of a head, and a scan adds its own."""


def query_slips(scores: Scores, change: Change | None, notes: Notes) -> None:
    visits = scores.visits
    order = visits.order
    duplicates = np.zeros(len(visits), bool)
    for measure, values in visits.values.items():
        earlier, later = _consecutive(visits, order[np.isfinite(values[order])])
        same_day = visits.age[later] - visits.age[earlier] < 0.5
        repeated = same_day & (values[earlier] != values[later]) & (measure in _REPEATED)
        duplicates[later[same_day & ~repeated]] = True
        if measure == "head":
            smaller = np.where(values[earlier] < values[later], earlier, later)[repeated]
            notes.add(measure, "info", np.unique(smaller), "the largest reading of a day counts")
        fall = values[earlier] - values[later] >= _SHRINKING.get(measure, np.inf) - 1e-6
        notes.add(measure, "query", later[fall & ~same_day], "smaller than at the previous visit")
    notes.add("visit", "query", duplicates, "a duplicate? This child has another on the same day")
    if "head" in scores.measures:
        text = f"it has over {MAX_VISITS:,} visits, too many for one child, so no change is scored"
        notes.add("id", "query", scored_rows(scores, "head")[1], text)
    if change is not None:
        _query_swapped_digits(scores, change, notes)


def _consecutive(visits: Visits, order: Array) -> tuple[Array, Array]:
    same = np.diff(visits.child[order]) == 0
    return order[:-1][same], order[1:][same]


def _query_swapped_digits(scores: Scores, change: Change, notes: Notes) -> None:
    """Where a value is far from the expected one, and swapping two digits brings it close."""
    head = scores.measures["head"].value
    rows = np.flatnonzero((np.abs(change.z) > _SURPRISING) & (scores.units == "metric"))
    tens, units, tenths = (np.round(head[rows]) // 10**place % 10 for place in (2, 1, 0))
    swaps = np.array([100 * units + 10 * tens + tenths, 100 * tens + 10 * tenths + units])
    expected = change.expected[rows]
    best = swaps[np.abs(swaps - expected).argmin(axis=0), np.arange(len(rows))]
    fits = np.abs((best - expected) / (head[rows] - expected) * change.z[rows]) < 1.5
    # It must be the likelier value, and not say that the head has shrunk.
    fits &= np.abs(scores.lookup("head", rows).z(best)) < np.abs(scores.measures["head"].z[rows])
    fits &= best > head[change.since[rows].astype(int)]
    texts = np.array([f"swapped digits? {mm / 10:.1f} cm would fit" for mm in best[fits]], object)
    notes.add("head", "query", rows[fits], texts)
