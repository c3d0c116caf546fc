"""One child's scans through time, with the dates of any treatment."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from ..cranium.patterns import TRAITS
from ..cranium.repeatability import REPEATABILITY
from ..cranium.scan import CIRCUMFERENCE, MODALITIES
from ..cranium.skin import find_tape
from ..units import MONTH, format_moment
from ..validation import Cell, Table
from ..visits.measures import measure_named
from .reading import Reading

_FOLLOWED = ("cvai_percent", "skin_cephalic_index")
_AGE = "Age (months)"


@dataclass(frozen=True)
class Sketch:
    """Named lines of ``(n, 2)`` points. ``marks`` name places on the x axis. An outline is ``to_scale``."""

    title: str
    x_title: str
    y_title: str
    lines: dict[str, Array]
    marks: dict[str, float] = field(default_factory=dict)
    to_scale: bool = False
    least_span: float = 0.0

    @property
    def y_range(self) -> tuple[float, float]:
        """At least ``least_span`` wide, so that noise does not look like change."""
        y = np.vstack(list(self.lines.values()))[:, 1]
        middle, half = (y.min() + y.max()) / 2, max(np.ptp(y), self.least_span) / 2
        return float(middle - half), float(middle + half)


@dataclass(frozen=True)
class Pair:
    """The scan that the user chose to see, and the ``other`` that it is compared with.

    ``index`` is the first one's place in the record, and ``title`` names both.
    """

    index: int
    reading: Reading
    other: Reading | None
    title: str


@dataclass(frozen=True)
class Course:
    """``readings`` have ages, the oldest first. ``events`` are days since birth."""

    readings: list[Reading]
    dates: list[str]
    events: dict[str, float]

    @property
    def table(self) -> Table:
        names = (CIRCUMFERENCE, *_FOLLOWED)
        rows: list[list[Cell]] = []
        for reading, date in zip(self.readings, self.dates, strict=True):
            scan = reading.scan
            rows.append(
                [
                    ", ".join(filter(None, (date, reading.child.describe_age()))),
                    MODALITIES[scan.modality],
                    *(
                        measure_named(n).format(scan.measures[n]) if n in scan.measures else ""
                        for n in names
                    ),
                    scan.flattened_side or "",
                    ", ".join(pattern.name for pattern in reading.marked_patterns),
                ]
            )
        return Table(
            "Scans",
            ["Scan", "Kind", "Circumference", "CVAI", "Cephalic index", "Flatter back", "Pattern"],
            rows,
        )

    @property
    def sketches(self) -> list[Sketch]:
        """The outlines overlaid, and the indices and patterns through time."""
        marks = {name: age / MONTH for name, age in self.events.items()}
        tapes = {
            f"{number}: {format_moment(one.child.age or 0)}": find_tape(one.scan.skin.mesh)
            for number, one in enumerate(self.readings, 1)
            if one.scan.skin and CIRCUMFERENCE in one.scan.measures
        }
        across = "Left to right" if all(one.scan.sided for one in self.readings) else "Side to side"
        outlines = {name: tape.outline() for name, tape in tapes.items()}
        found = [
            Sketch(
                "Outlines, from above",
                f"{across} (mm)",
                "Back to front (mm)",
                outlines,
                to_scale=True,
            )
        ]
        for name, title in zip(_FOLLOWED, ("CVAI", "Cephalic index"), strict=True):
            line = self._through([one.scan.measures.get(name, np.nan) for one in self.readings])
            title_with = f"{title}, repeatable to {REPEATABILITY[name]:g}"
            found.append(
                Sketch(
                    title_with,
                    _AGE,
                    f"{title} (%)",
                    {title: line} if len(line) else {},
                    marks,
                    least_span=6 * REPEATABILITY[name],
                )
            )
        scores = [{p.name: p.score for p in one.patterns} for one in self.readings]
        lines = {name: self._through([one.get(name, np.nan) for one in scores]) for name in TRAITS}
        title = "Patterns"
        found.append(
            Sketch(title, _AGE, "Score (SD)", lines if any(scores) else {}, marks, least_span=5)
        )
        return [sketch for sketch in found if sketch.lines]

    def _through(self, values: list[float]) -> Array:
        points = np.column_stack([[(one.child.age or 0) / MONTH for one in self.readings], values])
        return points[np.isfinite(points[:, 1])]
