"""What the Scan page says about the scan on show, and about the child's course."""

from dash import html

from ...engine.centiles.scoring import TYPICAL_WITHIN
from ...engine.centiles.wording import format_centile
from ...engine.clinic.course import Course
from ...engine.clinic.reading import Reading
from ...engine.cranium.patterns import LIMITS
from ...engine.cranium.scan import CIRCUMFERENCE
from ...engine.visits.measures import measure_named
from .. import blocks
from ..blocks import Component, aside, card
from ..graph import graph
from ..sketches import sketch_figure, strip_figure
from .form import Shown

_TILES = {
    CIRCUMFERENCE: "Circumference",
    "skin_cephalic_index": "Cephalic index",
    "cvai_percent": "CVAI",
}


def answer(shown: Shown) -> list[Component]:
    sentences = [text for text in shown.reading.sentences(shown.other) if text != LIMITS]
    return [
        aside(shown.pair.title),
        html.Div(_tiles(shown.reading), className="tiles"),
        *blocks.answer(sentences),
        *map(aside, shown.record.assessment.notes_on(shown.pair.index)),
    ]


def _tiles(reading: Reading) -> list[Component]:
    tiles = []
    for name, title in _TILES.items():
        if name in reading.scan.measures:
            score = reading.scores.get(name)
            rank = (
                f"{format_centile(score.z)} centile" if score and score.centile is not None else ""
            )
            value = measure_named(name).format(reading.scan.measures[name])
            if name == "cvai_percent":
                rank = f"level {reading.severity} of 5"
            tiles.append(
                blocks.tile(
                    title, value, rank, flagged=bool(score and abs(score.z) > TYPICAL_WITHIN)
                )
            )
    return tiles


def pattern_card(reading: Reading) -> Component:
    if not reading.patterns:
        return None
    return card(
        "Patterns", graph(figure=strip_figure(reading.patterns), size="small"), aside(LIMITS)
    )


def course_cards(course: Course) -> list[Component]:
    if len(course.readings) < 2:
        return []
    sketches = [card(one.title, graph(figure=sketch_figure(one))) for one in course.sketches]
    return [blocks.columns(*sketches, kind="tiles"), card("The course", blocks.table(course.table))]
