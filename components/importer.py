"""Adds a user's reference file or LMS table to the menus."""

from ..engine.centiles.lms_layout import BODY_MEASURES
from ..engine.child import Sex
from ..engine.units import FACTORS
from ..engine.visits.measures import MEASURES
from ..server.work.library import ImportDraft, ImportReference
from . import blocks, controls
from .keeping import Order, Slot, panel
from .transfer import Zone


def importer(menu: Slot) -> blocks.Component:
    """The page's ``menu`` shows what has been imported. Answers hold for one file alone."""
    name = f"{menu.name}-import"
    order = Order(ImportReference, "import", {"file": name, "menu": menu.name}, owner=name)
    slot = Slot(name, ImportDraft, runs=order, reads=("measure", "sex", "age_unit"))
    measures = {"": "as its values show"} | {name: MEASURES[name].label for name in BODY_MEASURES}
    sexes = {"": "as the table says"} | {sex.name: f"{sex.noun}s" for sex in Sex}
    units = {"": "as the table says"} | {unit: unit for unit in FACTORS["time"]}
    return blocks.fold(
        "Import your own reference",
        blocks.aside(
            "A Calvaria reference file, or an LMS table (UK90, Fenton, a syndrome's chart) with "
            "the columns age, L, M and S."
        ),
        blocks.row(
            controls.menu("measure", "Measure of an LMS table", measures),
            controls.menu("sex", "The table is for", sexes),
            controls.menu("age_unit", "Its rows count in", units),
            Zone(slot, "import").button("Choose a file"),
            **controls.data(keep=slot.name),
        ),
        panel("import"),
        slot.layout(),
    )
