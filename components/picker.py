"""The menu of the references that a research page can show."""

from dataclasses import dataclass
from functools import cached_property

from dash import html

from ..server.models import Model, model_on, models
from ..server.work.build import FitSample
from ..server.work.drafts import Menu
from . import blocks, controls
from .keeping import Order, Outlet, Slot, panel


@dataclass(frozen=True)
class Picker:
    """The menu on one ``page``. A view sends its `entries` to the element `id`."""

    page: str

    @cached_property
    def slot(self) -> Slot:
        return Slot(f"{self.page}-model", Menu)

    @cached_property
    def outlet(self) -> Outlet:
        return self.slot.outlet("chosen")

    @property
    def id(self) -> str:
        return f"{self.page}-reference"

    def entries(self) -> list[blocks.Component]:
        offered = models(self.page)
        return controls.entries(offered, "Choose one" if offered else "Build one, or try a sample")

    def model(self, name: str) -> Model | None:
        return model_on(self.page, name)

    def layout(self, linked: str = "") -> blocks.Component:
        """Until the user chooses, it shows the newest."""
        newest = next(iter(models(self.page)), "")
        menu = controls.menu("reference", "Reference", {}, id=self.id, keep=self.slot.name)
        kept = self.slot.layout(self.outlet, linked=linked, reference=newest)
        return html.Div([menu, kept], className="picker")

    def card(self, title: str, linked: str, samples: dict[str, str]) -> blocks.Component:
        """The menu, the answer ``{page}-answer``, and a button for the sample of each of these kinds."""
        order = Order(FitSample, f"{self.page}-sample", {"menu": self.slot.name})
        return blocks.card(
            title,
            self.layout(linked),
            panel(order.panel),
            html.Div(id=f"{self.page}-answer", role="status"),
            actions=[
                blocks.aside("Simulated:"),
                *(order.button(label, kind=kind) for kind, label in samples.items()),
            ],
        )


def describe(model: Model | None) -> list[blocks.Component]:
    """How good a reference is, or without one a prompt."""
    if model is None:
        return blocks.answer([], "Try a simulated sample, or make one on Build.")
    reference = model.entry.reference
    sentences = reference.validation.sentences if reference.validation else []
    return blocks.answer([*sentences, f"{reference.sources[0].label}."])
