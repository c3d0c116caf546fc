"""The Build page's form: the kind, the cohort's files, and the choices that belong to them."""

from dataclasses import dataclass

from dash import html

from ...engine.centiles.reference import CentileReference
from ...engine.cohorts.members import cohort_file
from ...engine.kinds import KINDS, kind_named
from ...server import references
from ...server.work.build import CohortDraft, FitCohort, KindDraft
from .. import blocks, column_form, controls
from ..blocks import Component
from ..importer import importer
from ..keeping import Order, Slot, panel
from ..picker import Picker
from ..saved import SavedFold
from ..transfer import Zone
from ..views import output, shows

PICKER = Picker("build")
COHORT = Slot("build-cohort", CohortDraft)

_KIND = Slot("build-kind", KindDraft)
_KINDS = _KIND.outlet("kind", only=("kind",))
_READING = COHORT.outlet("reading", only=("sheet", "reading"))
_SAVED = SavedFold(PICKER.slot)
_FIT = Order(
    FitCohort,
    "build",
    {"menu": PICKER.slot.name, "kind": _KIND.name, "cohort": COHORT.name},
    clears=PICKER.slot.name,
)


def cohort_card() -> Component:
    def optional(name: str, control: Component) -> Component:
        return html.Div(control, id=f"build-{name}", hidden=True)

    kind = [
        controls.menu("kind", "Kind", KINDS),
        controls.menu("method", "Method", {}, id="build-method"),
        optional("base", controls.menu("base", "Centiles to adapt", {}, id="build-bases")),
        optional("keep_size", controls.tick("keep_size", "Keep size in the model")),
    ]
    columns = [
        controls.text("title", "Title", "optional"),
        optional("value", controls.text("value", "Column to fit", "such as head_cm")),
        optional("group", controls.text("group", "Column of groups", "optional")),
        optional("site", controls.text("site", "Column of sites", "optional")),
        optional(
            "covariate", controls.text("covariate", "Covariates, with commas between", "optional")
        ),
    ]
    return blocks.card(
        "Your cohort",
        controls.kept(_KIND.name, *kind, className="readings readings-wide"),
        Zone(COHORT, "cohort", many=True).area(
            "Drop the cohort here, or choose its files", html.Span(id="build-hint"), folder=True
        ),
        panel("cohort"),
        controls.kept(
            COHORT.name,
            html.Div(id="build-uploaded"),
            html.Div(id="build-problem"),
            html.Div(columns, className="readings readings-wide"),
            column_form.reading_fold("build"),
            className="region",
        ),
        blocks.row(_FIT.button("Build", look="primary")),
        panel(_FIT.panel),
        importer(PICKER.slot),
        _SAVED.layout(),
        _KIND.layout(_KINDS),
        COHORT.layout(_READING),
        actions=[_FIT.button("Try a simulated cohort", simulated=True)],
    )


@dataclass(frozen=True)
class KindFields:
    """Each option's field is hidden unless the kind has it."""

    methods: Component = output("build-method")
    hint: str = output("build-hint")
    bases: Component = output("build-bases")
    value: bool = output("build-value", "hidden", True)
    group: bool = output("build-group", "hidden", True)
    site: bool = output("build-site", "hidden", True)
    covariate: bool = output("build-covariate", "hidden", True)
    base: bool = output("build-base", "hidden", True)
    keep_size: bool = output("build-keep_size", "hidden", True)


@shows(draft=_KINDS.input, library=PICKER.outlet.input)
def show_kind(draft: KindDraft) -> KindFields:
    kind = kind_named(draft.kind)
    return KindFields(
        methods=controls.entries(kind.methods),
        hint=kind.cohort,
        bases=controls.entries({"": "None"} | references.offered(CentileReference)),
        **{name: False for name in kind.options if name != "scheduler"},
    )


@dataclass(frozen=True)
class Files:
    ready: Component = output("build-uploaded")
    columns: Component = output("build-columns")
    no_columns: bool = output("build-reading", "hidden", True)
    problem: Component = output("build-problem")


@shows("build-uploaded", "build-reading", "build-problem", cohort=_READING.input)
def show_files(cohort: CohortDraft) -> Files:
    if not (cohort.drop and cohort.has_file):
        return Files()
    form = column_form.read(cohort_file(cohort.path), cohort).form
    return Files(blocks.aside(f"The cohort “{cohort.drop.title}” is ready."), form, not form)
