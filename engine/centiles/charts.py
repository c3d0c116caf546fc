"""What a growth chart shows, in display units, for the page and the PDF to draw."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Array
from ..child import CORRECT_UNTIL, corrected_age, days_early
from ..units import MONTH, WEEK, YEAR
from ..visits.measures import Units, measure_named
from .forecast import CONDITION, forecast
from .reference import FIRST_DAY, NO_CURVE, CentileReference
from .scored_table import ScoredTable
from .scoring import TYPICAL_WITHIN
from .wording import format_centile, format_z

LINES = np.arange(-4, 5) * 2 / 3
"""Nine lines two thirds of an SD apart. The second and the eighth bound the typical range."""

_SAMPLES = 150


@dataclass(frozen=True)
class Fan:
    """``low`` and ``high`` are NaN where a forecast has no range."""

    x: Array
    expected: Array
    low: Array
    high: Array
    label: str


@dataclass(frozen=True)
class Points:
    x: Array
    y: Array
    flagged: Array
    texts: list[str]


@dataclass(frozen=True)
class Chart:
    """``lines`` is ``(9, n)`` over ``x``, broken by NaN wherever the curve changes.

    ``switches`` names those places. For a preterm child, ``corrected`` holds the positions and
    labels of a second age axis. ``family`` is the range that the parents lead one to expect, over
    ``x``. The general curves may lie ``beneath`` a condition's.
    """

    title: str
    source: str
    x_title: str
    y_title: str
    x: Array
    lines: Array
    ranked: bool
    days_per_unit: float = np.nan
    switches: tuple[tuple[float, str], ...] = ()
    corrected: tuple[tuple[float, str], ...] = ()
    points: Points | None = None
    fan: Fan | None = None
    family: tuple[Array, Array] | None = None
    beneath: "Chart | None" = None

    @property
    def labels(self) -> list[str]:
        return [format_centile(z) if self.ranked else f"{z:+.1f} SD" for z in LINES]

    @property
    def caption(self) -> str:
        parts = [
            f"{self.source}.",
            "Shaded: the typical range." if self.ranked else "Assumed spread.",
        ]
        if self.beneath:
            parts.append(f"Green: these curves. Grey: {self.beneath.source}.")
        if self.family:
            parts.append("Between the purple lines: the family's range.")
        if self.switches:
            parts.append("A step at a dashed rule is a change of curve, not growth.")
        return " ".join(parts + ([f"Dashed line: {self.fan.label}."] if self.fan else []))

    @property
    def x_range(self) -> tuple[float, float]:
        shown = np.concatenate([self.x, self.points.x if self.points else []])
        return float(shown.min()), float(shown.max())


def age_unit(days: float) -> tuple[str, float]:
    """The unit that suits an axis up to this age, and its length in days."""
    return ("weeks", WEEK) if days < 200 else ("months", MONTH) if days < 1150 else ("years", YEAR)


def age_span(
    reference: CentileReference, measure: str, gestation: float = np.nan
) -> tuple[float, float]:
    """The days since birth that a measure's curves cover."""
    early = float(days_early(gestation))
    curves = reference.curves_of(measure)
    start, end = min(c.ages[0] for c in curves), max(c.ages[1] for c in curves)
    return max(start + early, 0.0), end + early * (end < CORRECT_UNTIL) - 0.51


def reference_chart(
    reference: CentileReference,
    measure: str,
    sex: int,
    *,
    span: tuple[float, float] | None = None,
    gestation: float = np.nan,
    units: Units = "metric",
    family: float = np.nan,
) -> Chart:
    """The centile lines over a span of days since birth. By default, over all of them.

    A chart against length shows the curve in force at the end of the span. ``family`` is the z
    that the parents lead one to expect.
    """
    spec, curves = measure_named(measure, units), reference.curves_of(measure)
    start, end = span or age_span(reference, measure, gestation)
    if curves[0].axis == "length":
        grids = np.concatenate([curve.tables[sex][0] for curve in curves])
        x = np.arange(grids.min(), grids.max() + 1, 5.0)
        ages, lengths = np.full(len(x), end), x
        x_title, per_unit = (
            measure_named("length", units).title,
            measure_named("length", units).scale,
        )
    else:
        # Denser early on, where growth is fastest.
        x = start + (end - start) * np.linspace(0, 1, _SAMPLES) ** 1.6
        edges = np.add.outer(
            [*reference.edges(measure, np.array([gestation]))], [-0.51, 0, 0.5]
        ).ravel()
        x = np.concatenate([x.round() if end - start > _SAMPLES else x, edges])
        x = ages = np.unique(x[(x >= start) & (x <= end)])
        lengths = np.full(len(x), np.nan)
        unit, per_unit = age_unit(end)
        x_title = f"Age{' since birth' if days_early(gestation) else ''} ({unit})"
    lookup = reference.at(measure, sex, ages, gestation, lengths)
    inside = lookup.index != NO_CURVE
    band = [] if np.isnan(family) else [family - TYPICAL_WITHIN, family + TYPICAL_WITHIN]
    lines = lookup.lines(np.append(LINES, band))[:, inside] / spec.scale
    x, ages = x[inside] / per_unit, ages[inside]
    index, corrected = lookup.index[inside], corrected_age(ages, gestation) != ages
    sources = [reference.curves[position].source for position in index.tolist()]
    changes = (1 + np.flatnonzero(np.diff(index) | np.diff(corrected))).tolist()
    breaks = [
        i for i in changes if sources[i] != sources[i - 1] or corrected[i] != corrected[i - 1]
    ]
    distinct = [sources[i] for i in [0, *breaks][: len(x)]]
    lines = np.insert(lines, breaks, np.nan, axis=1)
    ranked = all(source.gives_centiles for source in distinct)
    return Chart(
        spec.label,
        ", then ".join(dict.fromkeys(source.label for source in distinct)),
        x_title,
        spec.title if curves[0].axis != "length" else measure_named("weight", units).title,
        np.insert(x, breaks, x[breaks]),
        lines[: len(LINES)],
        ranked,
        per_unit if curves[0].axis != "length" else np.nan,
        tuple(
            (float(x[i]), "correction ends" if sources[i] == sources[i - 1] else sources[i].title)
            for i in breaks
        ),
        _corrected_axis(ages[corrected], gestation, per_unit) if curves[0].axis != "length" else (),
        family=(lines[-2], lines[-1]) if band else None,
    )


def child_chart(
    results: ScoredTable,
    measure: str,
    *,
    held: bool,
    grow_held: bool,
    tape_error: float,
    general: CentileReference | None = None,
) -> Chart:
    """One child's visits on the chart, with a forecast. At least one has a score.

    A held forecast, which has no range, is drawn only if ``grow_held`` asks for it.
    """
    scores = results.scores
    visits, scored, spec = scores.visits, scores.measures[measure], scores.spec(measure)
    rows = np.flatnonzero(np.isfinite(scored.z))
    rows = rows[np.lexsort((scored.value[rows], visits.age[rows]))]
    sex, gestation, ages = visits.sex[rows[-1]], visits.gestation[rows[-1]], visits.age[rows]
    first, last = age_span(scores.reference, measure, gestation)
    end = max(min(last, ages[-1] + np.clip(ages[-1], 190, 2 * YEAR)), ages[-1])
    start = min(max(first, ages[0] - 2 * YEAR, FIRST_DAY * np.isfinite(gestation)), ages[0])
    by_length = scores.reference.curves_of(measure)[0].axis == "length"
    span = start, ages[-1] if by_length else end
    expected_z = {"head": results.family.head, "length": results.family.height}.get(measure)
    draw = partial(
        reference_chart,
        measure=measure,
        sex=sex,
        span=span,
        gestation=gestation,
        units=scores.units,
    )
    chart = draw(scores.reference, family=np.nan if expected_z is None else expected_z[rows[-1]])
    chart, per_length = (
        replace(chart, beneath=draw(general) if general else None),
        scores.spec("length").scale,
    )
    texts = [
        f"{visits.child_at(row).describe_age()}: {spec.format(scored.value[row])}, "
        f"z {format_z(scored.z[row])}"
        for row in rows.tolist()
    ]
    x = scores.length[rows] / per_length if by_length else ages / chart.days_per_unit
    points = Points(x, scored.value[rows] / spec.scale, results.flagged(measure)[rows], texts)

    later = np.unique(np.linspace(ages[-1], end, 40).round())
    lengths: Array | float = np.nan
    if by_length:
        later = later[(later < CORRECT_UNTIL) == (ages[-1] < CORRECT_UNTIL)]
        growth = forecast(scores, "length", later) if "length" in scores.measures else None
        lengths = growth.expected if growth else np.nan
    ahead = forecast(scores, measure, later, held=held, tape_error=tape_error, lengths=lengths)
    if ahead is None or (ahead.held and not grow_held):
        return replace(chart, points=points)
    known = np.isfinite(ahead.expected)
    detail = "same z, no range" if ahead.held else "90% range"
    detail += ", assumed spread" if ahead.assumed and not ahead.held else ""
    along = np.full(len(later), lengths) / per_length if by_length else later / chart.days_per_unit
    expected, low, high = np.array([ahead.expected, ahead.low, ahead.high])[:, known] / spec.scale
    fan = Fan(along[known], expected, low, high, f"{CONDITION} ({detail})")
    return replace(chart, points=points, fan=fan if known.sum() > 1 else None)


def _corrected_axis(
    ages: Array, gestation: float, per_unit: float
) -> tuple[tuple[float, str], ...]:
    if not ages.size:
        return ()
    early = float(days_early(gestation))
    low, high = (ages[[0, -1]] - early) / per_unit
    step = next(s for s in (0.5, 1, 2, 3, 4, 6, 12) if (high - low) / s <= 8)
    ticks = np.arange(np.ceil(low / step), np.floor(high / step + 0.02) + 1) * step
    return tuple(
        (float(tick + early / per_unit), f"{tick:g}".replace("-", "−") if tick else "term")
        for tick in ticks
    )
