"""A child's record in plain words, for the parents."""

import numpy as np

from ..centiles.curves import centile
from ..cranium.change import index_change
from ..units import format_moment
from .assessment import Assessment
from .course import Pair
from .reading import Reading

_CLOSING = (
    "These are measurements, and not a diagnosis. They say nothing about how your child's brain is "
    "developing. Your clinician will tell you whether anything needs to be done."
)


def for_parents(assessment: Assessment, pair: Pair) -> list[str]:
    """Tell of the head's latest size, and of its shape in the chosen scans."""
    return [*_size(assessment), *_shape(pair), _CLOSING]


def _size(assessment: Assessment) -> list[str]:
    if (row := assessment.latest("head")) is None:
        return []
    scores, change = assessment.results.scores, assessment.results.change
    head = scores.measures["head"]
    text = (
        f"At {format_moment(scores.visits.age[row])}, your child's head measured "
        f"{scores.spec('head').format(head.value[row])} round."
    )
    if head.ranked[row]:
        smaller = round(float(centile(head.z[row])))
        count = {0: "hardly any", 100: "nearly all"}.get(smaller, f"about {smaller}")
        text += f" Of 100 children of the same age and sex, {count} have a smaller head."
        text += (
            " That is outside the usual range."
            if head.flagged[row]
            else " That is within the usual range."
        )
    if change and np.isfinite(change.drift[row]):
        pace = "faster" if change.drift[row] > 0 else "more slowly"
        text += (
            f" It has been growing {pace} than expected."
            if change.flagged[row]
            else " It has been growing as expected."
        )
    return [text]


def _shape(pair: Pair) -> list[str]:
    reading, said = pair.reading, []
    if "cvai_percent" in (measures := reading.scan.measures):
        at = "" if reading.child.age is None else f" at {format_moment(reading.child.age)}"
        said.append(
            f"In the scan{at}, the head's two diagonals, from corner to corner, differ by "
            f"{measures['cva_mm']:.0f} mm."
        )
        if side := reading.scan.flattened_side:
            said[-1] += f" The back of the head is flatter on the {side}."
    if pair.other:
        said += _change(*reading.in_order(pair.other))
    if reading.marked_patterns:
        said.append(
            "The shape resembles one that can be seen when a seam between the skull's bones closes "
            "early. A scan of the surface cannot tell whether that is so, and a specialist can."
        )
    return said


def _change(first: Reading, last: Reading) -> list[str]:
    """Tell of the same changes as the clinician is told of, by the same judgement."""
    span = "From the scan at {} to the one at {}".format(
        *(format_moment(one.child.age or 0) for one in (first, last))
    )
    said = []
    if change := index_change("cvai_percent", last.scan, first.scan):
        how = f"the head has become {'less' if change.now > change.then else 'more'} even"
        how = "the flatter side has changed" if change.swapped else how
        then, now = (one.scan.measures["cva_mm"] for one in (first, last))
        said.append(
            f"{span}, {how}. The difference was {then:.0f} mm, and then {now:.0f} mm."
            if change.is_clear
            else f"{span}, the difference between the diagonals has not clearly changed."
        )
    if (change := index_change("skin_cephalic_index", last.scan, first.scan)) and change.is_clear:
        how = "wider" if change.now > change.then else "narrower"
        said.append(f"{span}, the head has become {how} for its length.")
    return said
