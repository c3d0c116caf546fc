"""A validation, and the subjects behind a fit."""

from dataclasses import replace
from itertools import cycle

from dash import html

from ...engine.cohorts.cohort import Review
from ...engine.result import Result
from ...engine.validation import Plot
from .. import blocks, controls, palette
from ..graph import Figure, band, dots, figure, graph, line, plain, translucent
from ..snapshot import data_address, thumbnail

_NAMED = 5
"""How many of those left out are named beside the result."""


def left_out(reviews: tuple[Review, ...]) -> list[blocks.Component]:
    """A notice of the observations that a fit did not use, if there are any."""
    reasons = [html.Li(f"{one.name}: {one.problem}") for one in reviews if one.problem]
    if not reasons:
        return []
    lead = f"Left out: {len(reasons)} of {len(reviews)}. “Subjects”, below, lists them all."
    return [blocks.notice([lead, html.Ul(reasons[:_NAMED])])]


def validation_cards(validation: Result, lead: str = "") -> list[blocks.Component]:
    """``lead`` starts each title. A table of many columns takes the page's width."""
    plots = [blocks.card(lead + p.title, graph(figure=plot_figure(p))) for p in validation.plots]
    for title in validation.pictures:
        from ...engine.figures import figure_address  # Matplotlib is slow to load

        image = html.Img(src=figure_address(validation.draw(title)), alt=title, width="100%")
        plots.append(blocks.card(lead + title, image))
    wide, narrow = (
        [
            blocks.card(lead + t.title, blocks.table(replace(t, title=lead + t.title)))
            for t in validation.tables
            if (len(t.head) > 4) == is_wide
        ]
        for is_wide in (True, False)
    )
    return [*wide[:1], blocks.columns(*plots, *narrow), *wide[1:]]


def plot_figure(plot: Plot) -> Figure:
    colours, traces = cycle(palette.SERIES), []
    for series in plot.series:
        colour = next(colours) if series.name else palette.LINE
        if series.upper is not None:
            traces.append(band(series.x, series.y, series.upper, translucent(colour, 0.2)))
        elif series.style == "dots":
            named: Figure = {"name": plain(series.name)} if series.name else {}
            traces.append(dots(series.x, series.y, colour, size=6, **named))
        else:
            traces.append(line(series.x, series.y, colour, name=series.name, width=1.6))
    return figure(
        traces, plot.x_title, plot.y_title, yaxis={"scaleanchor": "x"} if plot.to_scale else {}
    )


def review_tile(review: Review, *, excluded: bool) -> blocks.Component:
    picture = None
    if review.points is not None:
        picture = html.Img(src=data_address(thumbnail(review.points, review.faces)), alt="")
    usable = excluded or not review.problem
    ticked = usable and not excluded
    use = controls.tick("use", review.name, disabled=not usable, key=review.name, value=ticked)
    return html.Div(
        [picture, use, blocks.aside(review.problem or review.doubt)], className="subject"
    )
