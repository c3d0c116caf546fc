"""A child's record in plain words, for the parents."""

import numpy as np

from ..centiles.curves import centile
from ..cranium.change import index_change
from ..units import format_moment
from .assessment import Assessment
from .course import Pair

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
    first, last = pair.reading.in_order(pair.other or pair.reading)
    now, said = last.scan.measures, []
    if "cvai_percent" in now:
        apart = f"From corner to corner, its two diagonals differ by {now['cva_mm']:.0f} mm."
        side = last.scan.flattened_side
        at = "" if last.child.age is None else f" at {format_moment(last.child.age)}"
        said.append(
            f"In the scan{at}, the back of the head is flatter on the {side}. {apart}"
            if side
            else f"The head was scanned{at}. {apart}"
        )
    if pair.other and (change := index_change("cvai_percent", last.scan, first.scan)):
        since = f"the scan at {format_moment(first.child.age or 0)}"
        then = f"when they differed by {first.scan.measures['cva_mm']:.0f} mm"
        if not change.is_clear:
            said.append(f"Since {since}, the size of that difference has not clearly changed.")
        elif change.swapped:
            said.append(f"The flatter side has changed since {since}, {then} the other way.")
        else:
            way = "less" if change.now > change.then else "more"
            said.append(f"The head has become {way} even since {since}, {then}.")
    if pair.reading.marked_patterns or last.marked_patterns:
        said.append(
            "The shape resembles one that can be seen when a seam between the skull's bones closes "
            "early. A scan of the surface cannot tell whether that is so, and a specialist can."
        )
    return said
