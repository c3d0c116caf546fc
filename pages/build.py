"""Build: a reference from your own cohort, with its validation."""

from dataclasses import dataclass
from functools import partial

from dash import Input, dcc, html

from ..components import blocks, controls
from ..components.blocks import Component
from ..components.build.form import COHORT, PICKER, cohort_card
from ..components.build.views import left_out, review_tile, validation_cards
from ..components.keeping import Order, Slot, panel
from ..components.transfer import download
from ..components.views import on_click, output, shows
from ..engine.centiles.lms_tables import lms_table
from ..engine.centiles.reference import CentileReference
from ..engine.io.export import write_table
from ..engine.kinds import kind_named
from ..engine.result import Result
from ..server import references
from ..server.jobs import RESULT
from ..server.sessions import item_path
from ..server.work.build import BuiltDraft, CohortDraft, FitAgain, TestReference
from ..server.work.library import SaveReference

_PER_PAGE = 24
_BUILT = Slot("built", BuiltDraft, within=PICKER.slot.name)
_RESULT = _BUILT.outlet("result", only=("tested", "tested_on"))
_GALLERY = _BUILT.outlet("gallery", only=("page",))
_KEEPING = _BUILT.outlet("keeping", only=("saved",))
_NOW = _BUILT.outlet("now", eager=True)
_FILES = COHORT.outlet("files", only=())

_WITH_MENU = {"built": _BUILT.name, "menu": PICKER.slot.name}
_SAVE = Order(SaveReference, "built", _WITH_MENU, owner=_BUILT.name)
_AGAIN = Order(FitAgain, "build", _WITH_MENU, clears=PICKER.slot.name)
_TEST = Order(
    TestReference, "test", {"built": _BUILT.name, "cohort": COHORT.name}, owner=_BUILT.name
)


def layout(**_query: str) -> Component:
    keep = blocks.row(
        controls.text("title", "Save under another title", "optional"),
        html.Div(_SAVE.button("Save on this server"), id="build-save"),
        blocks.button("Download", "build-download"),
        html.Div(blocks.button("Download as an LMS table", "build-lms"), id="build-table"),
        _TEST.button("Test it on the cohort above"),
        html.Div(
            controls.tick("consent", "I may share the individual shapes in this file"),
            id="build-consent",
        ),
    )
    subjects = blocks.card(
        "Subjects",
        html.Div(id="build-gallery", className="gallery"),
        actions=[
            controls.menu("page", "Subjects shown", {}, id="build-page", bare=True),
            _AGAIN.button("Build again without the unticked"),
        ],
        id="build-subjects",
        hidden=True,
    )
    found = [
        html.Div(id="build-answer", className="stack", role="status"),
        keep,
        panel(_SAVE.panel),
        panel(_TEST.panel),
        html.Div(id="build-saved", role="status"),
        html.Div(id="build-sources"),
    ]
    results = [
        blocks.card(
            "How good it is",
            PICKER.layout(),
            html.Div(id="build-earlier", role="status"),
            html.Div(found, id="build-found", className="region", hidden=True),
        ),
        html.Div(id="build-validation", className="stack"),
        subjects,
    ]
    return blocks.page(
        "Build",
        "Make a reference from your own cohort, see how good it is, and share it as one file.",
        cohort_card(),
        html.Div(
            controls.kept(_BUILT.name, *results, className="stack"), id="build-results", hidden=True
        ),
        _BUILT.layout(_RESULT, _GALLERY, _KEEPING, _NOW),
        _FILES.layout(),
    )


@dataclass(frozen=True)
class Keeping:
    """The menu, and where the chosen reference stands."""

    entries: Component = output(PICKER.id)
    hidden: bool = output("build-results", "hidden", True)
    earlier: Component = output("build-earlier")
    saved: Component = output("build-saved")


@shows(
    "build-earlier",
    "build-saved",
    built=_KEEPING.input,
    cohort=_FILES.input,
    menu=PICKER.outlet.input,
)
def show_keeping(built: BuiltDraft, cohort: CohortDraft) -> Keeping:
    """A result must not pass for that of a cohort that has been dropped in since."""
    entries = PICKER.entries()
    if (model := PICKER.model(built.of)) is None:
        return Keeping(entries, hidden=len(entries) < 2)
    upload = cohort.drop.upload if cohort.drop else ""
    is_other = upload not in (model.built.order.cohort or "")
    earlier = f"This is “{model.entry.reference.title}”, which was built earlier."
    title = references.saved().get(built.saved)
    # The clinicians' pages offer saved references alone.
    name = built.saved if title else built.of if model.page != "norms" or not model.folder else ""
    link = dcc.Link(f"Open it on {model.page.capitalize()}", href=f"/{model.page}?reference={name}")
    return Keeping(
        entries,
        hidden=False,
        earlier=blocks.aside(earlier) if is_other else None,
        saved=blocks.aside([f"Saved. “{title}” is now in the menus. " if title else "", link])
        if name
        else None,
    )


@dataclass(frozen=True)
class Validated:
    hidden: bool = output("build-found", "hidden", True)
    answer: Component = output("build-answer")
    sources: Component = output("build-sources")
    cards: Component = output("build-validation")
    is_saved: bool = output("build-save", "hidden", True)
    has_no_table: bool = output("build-table", "hidden", True)
    needs_no_consent: bool = output("build-consent", "hidden", True)


@shows("build-found", "build-validation", built=_RESULT.input, menu=PICKER.outlet.input)
def show_validation(built: BuiltDraft) -> Validated:
    if (model := PICKER.model(built.of)) is None:
        return Validated()
    entry, own = model.entry, model.entry.reference.validation
    sections = [("", Result.of_validation(own))] if own else []
    warnings = list(model.built.warnings)
    if built.tested and (file := item_path(built.tested) / RESULT).exists():
        tested = Result.read(file)
        sections.insert(0, (f"On “{built.tested_on}”: ", tested))
        warnings = tested.remarks + warnings
    answer = blocks.answer(
        [lead + text for lead, one in sections for text in one.sentences],
        "It was not fitted here. Drop in a cohort, and test it on that.",
    )
    return Validated(
        hidden=False,
        answer=[html.Div(answer), *left_out(model.built.reviews), *map(blocks.notice, warnings)],
        sources=blocks.source_details(entry.reference.sources),
        cards=[card for lead, one in sections for card in validation_cards(one, lead)],
        is_saved=not model.folder,
        has_no_table=not isinstance(entry.reference, CentileReference),
        needs_no_consent=not kind_named(entry.kind).holds_individuals,
    )


@dataclass(frozen=True)
class Gallery:
    hidden: bool = output("build-subjects", "hidden", True)
    pages: Component = output("build-page")
    tiles: Component = output("build-gallery")


@shows("build-subjects", built=_GALLERY.input)
def show_gallery(built: BuiltDraft) -> Gallery:
    model = PICKER.model(built.of)
    if model is None or not (reviews := model.built.reviews):
        return Gallery()
    pages = {
        str(start): f"{start + 1} to {min(start + _PER_PAGE, len(reviews))} of {len(reviews)}"
        for start in range(0, len(reviews), _PER_PAGE)
    }
    excluded = model.built.order.exclude
    shown = {one.name: one for one in reviews[int(built.page) :][:_PER_PAGE]}
    tiles = [review_tile(one, excluded=name in excluded) for name, one in shown.items()]
    return Gallery(False, controls.entries(pages), tiles)


@on_click(Input("build-download", "n_clicks"), built=_NOW.state)
def download_reference(built: BuiltDraft) -> None:
    entry = built.shareable
    download(f"{entry.kind}.calvaria", entry.write)


@on_click(Input("build-lms", "n_clicks"), built=_NOW.state)
def download_table(built: BuiltDraft) -> None:
    table = lms_table(built.shareable.as_type(CentileReference, "It has no LMS table."))
    download("lms.csv", partial(write_table, table))
