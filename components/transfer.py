"""Files to and from the browser. ``assets/upload.js`` is the other half."""

from collections.abc import Callable
from pathlib import Path

from dash import Input, clientside_callback, dcc, html, set_props

from ..server.transfers import store_download
from .blocks import Component

DOWNLOAD = "download"


def upload(
    id: str, label: str, hint: Component = None, *, many: bool = False, folder: bool = False
) -> Component:
    """A drop zone or, with no ``hint``, a button. The store ``id`` gets the upload's name."""
    options = {"data-upload": id, "data-many": str(many).lower()}
    face = [html.Strong(label), html.Span(hint)] if hint is not None else label
    return html.Div(
        [
            dcc.Store(id=id),
            html.Button(face, className="upload-button" if hint is None else "dropzone", **options),
            html.Button(
                "Choose a folder", className="upload-button", **options, **{"data-folder": "true"}
            )
            if folder
            else None,
            html.Div(id=f"{id}-progress", className="upload-progress", role="status"),
        ],
        className="upload",
    )


def download(file_name: str, write: Callable[[Path], object]) -> None:
    """From within a callback, have the browser save a file."""
    set_props(DOWNLOAD, {"data": store_download(file_name, write)})


clientside_callback(
    "address => void Object.assign(document.createElement('a'), {href: address, download: ''}).click()",
    Input(DOWNLOAD, "data"),
    prevent_initial_call=True,
)
