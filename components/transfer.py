"""Files to and from the browser. ``assets/tab/3-uploads.js`` is the other half."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dash import Input, clientside_callback, html, set_props

from ..server.transfers import store_download
from .blocks import Component
from .controls import action
from .keeping import Order, Slot

DOWNLOAD = "download"


@dataclass(frozen=True)
class Zone:
    """Where dropped files go: to the draft of a slot, to work that is ordered, or to a child's scans.

    A slot's upload is shown in its ``panel``. Scans that are for the ``next`` child start a new record,
    unless the open one is still empty. ``private`` files reach the server under numbers,
    unless one has an ending that is ``listed``: a table's rows refer to the others by name.
    """

    to: Slot | Order | None = None
    panel: str = ""
    next: bool = False
    many: bool = False
    private: bool = False
    listed: tuple[str, ...] = ()

    @property
    def json(self) -> dict[str, Any]:
        if isinstance(self.to, Slot):
            return vars(self) | {"to": "draft", "slot": self.to.name}
        return vars(self) | ({"to": "work", "order": self.to.json} if self.to else {"to": "scans"})

    def button(self, label: str) -> Component:
        return action(label, "browse", zone=self.json)

    def area(self, label: Component, hint: Component, *, folder: bool = False) -> Component:
        """A place to drop files, perhaps with a button that chooses a ``folder``."""
        face = action([html.Strong(label), html.Span(hint)], "browse", zone=self.json)
        face.className = "dropzone"
        more = action("Choose a folder", "browse", zone=self.json, folder=True) if folder else None
        return html.Div([face, more], className="upload")


def download(file_name: str, write: Callable[[Path], object]) -> None:
    """From within a callback, have the browser save a file. The server does not store its name."""
    address = store_download("download" + "".join(Path(file_name).suffixes), write)
    set_props(DOWNLOAD, {"data": {"href": address, "download": file_name}})


clientside_callback(
    "link => void Object.assign(document.createElement('a'), link).click()",
    Input(DOWNLOAD, "data"),
    prevent_initial_call=True,
)
