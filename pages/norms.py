"""Norms: any reference's curves, table, sources and limits, and the head through age."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dash import html, no_update

from ..components import blocks, controls
from ..components.blocks import Component
from ..components.graph import EMPTY, Figure, graph
from ..components.head_scenes import COLOURINGS, norms_scene
from ..components.importer import importer
from ..components.keeping import Slot
from ..components.norms import views as norm_views
from ..components.saved import SavedFold
from ..components.viewer import Scene, encode, scene_output, viewer
from ..components.views import output, shows
from ..engine.centiles.reference import CentileReference
from ..engine.cranium.reference import HeadReference
from ..engine.store.cache import cached
from ..engine.validation import Table
from ..server import references
from ..server.work.drafts import Menu

# For each type of reference: the measures that it offers, and the view of one.
_VIEWS: dict[type, tuple[Any, Any]] = {
    CentileReference: (norm_views.centile_measures, norm_views.centile_view),
    HeadReference: (norm_views.head_measures, norm_views.head_view),
}
_SEXES = {"0": "Boys", "1": "Girls"}


@dataclass(frozen=True)
class NormDraft(Menu):
    """What the user has chosen to see. It holds for any reference that has it, so two can be compared."""

    measure: str = ""
    sex: str = "0"
    colouring: str = next(iter(COLOURINGS))

    @cached_property
    def name(self) -> str:
        """The first reference stands in for one that has been removed."""
        offered = references.offered(tuple(_VIEWS))
        return self.reference if self.reference in offered else next(iter(offered))

    @cached_property
    def shown(self) -> Any:
        return references.library().get(self.name).reference

    @property
    def head_name(self) -> str:
        """The reference's own if it has a shape, and otherwise the built-in head's."""
        return self.name if isinstance(self.shown, HeadReference) else "head"

    @cached_property
    def measures(self) -> dict[str, str]:
        return _VIEWS[type(self.shown)][0](self.shown)

    def curves(self, sex: int) -> norm_views.View:
        measure = self.measure if self.measure in self.measures else next(iter(self.measures))
        return _VIEWS[type(self.shown)][1](self.shown, measure, sex)

    @cached_property
    def sexes(self) -> dict[str, str]:
        """Those for which there are curves."""
        return {key: title for key, title in _SEXES.items() if self.curves(int(key))[-1]} or _SEXES

    @property
    def shown_sex(self) -> int:
        return int(self.sex if self.sex in self.sexes else next(iter(self.sexes)))


_NORM = Slot("norm", NormDraft)
_CURVES = _NORM.outlet("curves", only=("reference", "turn", "measure", "sex"))
_HEAD = _NORM.outlet("head", only=("reference", "sex", "colouring"))
_SKULL = _NORM.outlet("skull", only=("reference", "sex"))
_SAVED = SavedFold(_NORM)


def layout(reference: str = "", **_query: str) -> Component:
    offered = references.offered(tuple(_VIEWS))
    chosen = blocks.row(
        controls.menu("reference", "Reference", offered, id="norm-reference"),
        controls.menu("measure", "Measure", {}, id="norm-measure"),
        html.Div(id="norm-sex"),
    )
    parts = [
        blocks.card(None, chosen, importer(_NORM), _SAVED.layout()),
        blocks.columns(
            blocks.card(
                "Curves",
                graph("norm-chart", size="tall"),
                blocks.aside(id="norm-caption"),
                id="norm-curves",
            ),
            blocks.card(
                "The head through age",
                html.Div(viewer("norms"), id="norm-head"),
                blocks.aside(id="norm-head-source"),
                actions=[controls.choice("colouring", "Colour by", COLOURINGS)],
            ),
        ),
        html.Div(id="skull-charts", className="columns columns-tiles"),
        blocks.columns(
            blocks.card("Table", html.Div(id="norm-table")),
            blocks.card("Sources and limits", html.Div(id="norm-sources")),
        ),
    ]
    return blocks.page(
        "Norms",
        "What each reference expects, where it comes from, and what it cannot say.",
        controls.kept(_NORM.name, *parts, className="stack"),
        _NORM.layout(_CURVES, _HEAD, _SKULL, linked=reference, reference=next(iter(offered))),
    )


@dataclass(frozen=True)
class Curves:
    references: Component = output("norm-reference", blank=no_update)
    measures: Component = output("norm-measure")
    sexes: Component = output("norm-sex")
    chart: Figure = output("norm-chart", "figure", EMPTY)
    caption: str = output("norm-caption")
    table: Component = output("norm-table")
    sources: Component = output("norm-sources")


@shows("norm-curves", "norm-table", "norm-sources", norm=_CURVES.input)
def show_curves(norm: NormDraft) -> Curves:
    head = references.named(norm.head_name, HeadReference)
    first, *others = dict.fromkeys([*norm.shown.sources, *head.sources])
    chart, caption, columns, body = norm.curves(norm.shown_sex)
    return Curves(
        references=controls.entries(references.offered(tuple(_VIEWS))),
        measures=controls.entries(norm.measures),
        sexes=controls.choice("sex", "Sex", norm.sexes, value=str(norm.shown_sex)),
        chart=chart,
        caption=caption,
        table=blocks.table(Table("The reference's values", columns, [[*row] for row in body])),
        sources=blocks.source_details([first], open=True) + blocks.source_details(others),
    )


@dataclass(frozen=True)
class Head:
    scene: dict[str, Any] | None = scene_output("norms")


@shows("norm-head", norm=_HEAD.input)
def show_head(norm: NormDraft) -> Head:
    head, sex = references.named(norm.head_name, HeadReference), norm.shown_sex
    inputs = ["norms scene", norm.head_name, head.title, sex, norm.colouring]
    return Head(encode(cached(Scene, inputs, lambda: norms_scene(head, sex, norm.colouring))))


@dataclass(frozen=True)
class Skull:
    charts: Component = output("skull-charts")
    source: str = output("norm-head-source")


@shows("skull-charts", "norm-head-source", norm=_SKULL.input)
def show_skull(norm: NormDraft) -> Skull:
    head = references.named(norm.head_name, HeadReference)
    source = head.provenance
    cards = [
        blocks.card(
            title,
            graph(figure=figure, size="small"),
            blocks.aside(
                f"{source.label}."
                + ("" if "thickness" in title else f" ±1 SD, {source.spread_label}.")
            ),
        )
        for title, figure in norm_views.skull_figures(head, norm.shown_sex).items()
    ]
    return Skull(cards, f"{source.label}.")
