"""Renames and removes the references that users have saved."""

from dataclasses import dataclass

from ..server import references
from ..server.work.drafts import Menu
from ..server.work.library import ChangeSaved, TitleDraft
from . import blocks, controls
from .keeping import Order, Outlet, Slot, panel
from .views import output, shows

_CHOSEN = Slot("saved", Menu)
_TITLE = Slot("saved-title", TitleDraft, within=_CHOSEN.name)


@dataclass(frozen=True)
class SavedFold:
    """The fold on one page. Its ``menu`` is listed anew after each change."""

    menu: Slot

    def __post_init__(self) -> None:
        @dataclass(frozen=True)
        class Listing:
            names: blocks.Component = output(f"{self.menu.name}-saved")

        @shows(menu=self._turns.input)
        def list_saved() -> Listing:
            return Listing(controls.entries(references.saved(), "Choose one"))

    @property
    def _turns(self) -> Outlet:
        return self.menu.outlet("turns", only=("turn",))

    def layout(self) -> blocks.Component:
        order = Order(ChangeSaved, "saved", {"saved": _TITLE.name, "menu": self.menu.name})
        question = "Remove this reference from everyone's menus? Records that use it will lose it."
        return blocks.fold(
            "Saved references",
            blocks.row(
                controls.menu(
                    "reference", "Saved as", {}, id=f"{self.menu.name}-saved", keep=_CHOSEN.name
                ),
                controls.text("title", "New name", keep=_TITLE.name),
                order.button("Rename"),
                order.button("Remove", remove=True, attributes=controls.data(ask=question)),
            ),
            panel("saved"),
            self._turns.layout(),
            _CHOSEN.layout(),
            _TITLE.layout(),
        )
