"""Cards, tables and messages."""

from collections.abc import Iterable, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ..engine.provenance import Provenance
from ..engine.validation import Table
from ..engine.visits.measures import MEASURES

Component = Any

_EVIDENCE_COLOURS = {"modelled": "orange", "simulated": "grape"}


def page(title: str, lead: str, *children: Component) -> Component:
    heading = html.Div([html.H1(title), html.P(lead)], className="page-heading")
    return html.Div([heading, *children], className="page")


def card(
    title: Component, *children: Component, actions: Sequence[Component] = (), **props: Any
) -> Component:
    head = (
        html.Div([html.H2(title), row(*actions)], className="card-head")
        if title is not None
        else None
    )
    return html.Section([head, *children], className="card", **props)


def columns(*children: Component, kind: str = "halves") -> Component:
    """Side by side where there is room. ``kind`` is ``halves``, ``wide-narrow`` or ``tiles``."""
    return html.Div(list(children), className=f"columns columns-{kind}")


def row(*children: Component, **props: Any) -> Component:
    return html.Div(list(children), className="row", **props)


def aside(children: Component = None, **props: Any) -> Component:
    """Small print."""
    return html.P(children, className="aside", **props)


def button(label: str, id: Any, **props: Any) -> Component:
    """A button for a callback."""
    return dmc.Button(label, id=id, variant="default", size="xs", **props)


def table(shown: Table) -> Component:
    """It scrolls within its card, also by keyboard."""
    content = dmc.Table(
        data={
            "head": list(map(_plain_name, shown.head)),
            "body": [[*map(_plain_name, row[:1]), *row[1:]] for row in shown.text_rows()],
        },
        stickyHeader=True,
        tabularNums=True,
        highlightOnHover=True,
    )
    return html.Div(
        content, className="table", tabIndex=0, role="region", **{"aria-label": shown.title}
    )


def _plain_name(name: str) -> str:
    """A measure's label in place of its name, with the unit that the name has."""
    if "_" not in name or name not in MEASURES:
        return name
    return f"{MEASURES[name].label} (mm)" if name.endswith("_mm") else MEASURES[name].title


def answer(sentences: Sequence[str], prompt: str = "") -> list[Component]:
    """The first sentence large and the rest beneath it or, with none, a prompt."""
    if not sentences:
        return [html.P(prompt, className="answer-lead answer-empty")]
    more = html.Ul([html.Li(text) for text in sentences[1:]], className="answer-more")
    return [html.P(sentences[0], className="answer-lead"), more]


def tile(title: str, figure: str, beneath: str = "", *, flagged: bool = False) -> Component:
    parts = [html.Span(title), html.Strong(figure), html.Span(beneath)]
    return html.Div(parts, className="answer-figure flagged" if flagged else "answer-figure")


def fold(title: str, *children: Component, **props: Any) -> Component:
    """Detail that opens on request."""
    body = html.Div(list(children), className="stack fold-body")
    return html.Details([html.Summary(title), body], className="source", **props)


def problem(text: str) -> Component:
    return dmc.Alert(sentence(text), color="red", variant="light")


def notice(text: Component) -> Component:
    return dmc.Alert(text, color="yellow", variant="light")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def evidence_badge(source: Provenance) -> Component:
    colour = _EVIDENCE_COLOURS.get(source.evidence, "gray")
    return dmc.Badge(source.evidence, color=colour, variant="light", size="sm")


def source_details(sources: Iterable[Provenance], *, open: bool = False) -> list[Component]:
    """Each source under its title and evidence, with its population and limits."""

    def details(source: Provenance) -> Component:
        facts = {
            "Population": source.population,
            "Sample": source.sample_size,
            "Ages": source.ages,
            "Definitions": source.definitions,
            "Source": source.citation,
            "Limits": html.Ul([html.Li(text) for text in source.limits]) if source.limits else "",
        }
        terms = [
            part
            for name, fact in facts.items()
            if fact != ""
            for part in (html.Dt(name), html.Dd(fact))
        ]
        summary = html.Summary([html.Span(source.title), evidence_badge(source)])
        return html.Details([summary, html.Dl(terms)], className="source", open=open)

    return [details(source) for source in sources]
