"""A scan that may be a mirror image, told without naming a side."""

import re
from dataclasses import replace

from .comparison import Comparison
from .scan import Scan

_NOTE = "The file has no clear orientation, so it may be the head's mirror image. No side is named."
_ONE_SIDED = ("diagonal_", "quadrant_")
_LETTERS = {"left": "a", "right": "b"}
_SIDES = {"left": "one side", "right": "the other side"}


def unsided(scan: Scan) -> Scan:
    measures = {
        name: value for name, value in scan.measures.items() if not name.startswith(_ONE_SIDED)
    }
    warnings = (*map(unsided_text, scan.warnings), _NOTE)
    return replace(scan, sided=False, measures=measures, warnings=warnings)


def unsided_landmark(name: str) -> str:
    return re.sub(r"(?<=[_ ])(left|right)$", lambda side: _LETTERS[side[1]], name)


def unsided_text(text: str) -> str:
    """Reword its regions and landmarks: “the left temple” becomes “the temple on one side”."""

    def region(found: re.Match[str]) -> str:
        side, place = _SIDES[found[1]], found[2]
        return side if place == "side" else f"the {place} on {side}"

    text = re.sub(r"tragus (left|right)", lambda name: unsided_landmark(name[0]), text)
    return re.sub(r"the (left|right) (upper temple|parietal area|\w+)", region, text)


class UnsidedComparison(Comparison):
    def findings(self) -> list[tuple[str, float]]:
        return [(unsided_text(name), depth) for name, depth in super().findings()]
