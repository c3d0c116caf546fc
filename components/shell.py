"""What surrounds every page."""

import secrets
from dataclasses import asdict

import dash
import dash_mantine_components as dmc
from dash import dcc, html

from ..engine.centiles.wording import DISCLAIMER
from ..engine.errors import explain
from ..engine.kinds.case import Case
from .blocks import Component, sentence
from .transfer import DOWNLOAD

CASE = "case"
"""The store of the open child's record. It lives in the browser's tab."""

_FAILED = "Something went wrong on the server. What you entered is kept."
_THEME = {
    "primaryColor": "blue",
    "primaryShade": 8,
    "defaultRadius": "md",
    "fontFamily": "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
}


def shell(pages: dict[str, str], *, demo: bool) -> Component:
    """``pages`` maps each path to its title."""
    links = [dmc.NavLink(label=title, href=path, active="exact") for path, title in pages.items()]
    header = html.Header(
        [
            dcc.Link(
                [html.Img(src="/assets/logo.svg", alt=""), "Calvaria"], href="/", className="brand"
            ),
            html.Nav(links, **{"aria-label": "Pages"}),
            dmc.Badge("Demo: enter no real patient", color="grape", variant="light")
            if demo
            else None,
            dmc.ColorSchemeToggle(
                lightIcon="☀",
                darkIcon="☾",
                variant="default",
                size="lg",
                **{"aria-label": "Switch between light and dark"},
            ),
        ],
        className="masthead",
    )
    return dmc.MantineProvider(
        [
            dcc.Store(id=CASE, storage_type="session"),
            dcc.Store(id=DOWNLOAD),
            dcc.Location(id="destination", refresh="callback-nav"),
            html.Div(id="toast", className="toasts"),
            header,
            html.Div(id="connection", className="connection", role="status"),
            html.Main(dash.page_container),
            html.Footer(DISCLAIMER),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )


def open_case(case: Case) -> None:
    """From within a callback, show a record on the Child page."""
    dash.set_props(CASE, {"data": asdict(case)})
    dash.set_props("destination", {"href": f"/?{secrets.token_hex(2)}"})  # a new value each time


def show_error(error: Exception) -> None:
    """What a callback does with an error that it has no place for."""
    alert = dmc.Alert(
        sentence(explain(error) or _FAILED),
        id={"toast": secrets.token_hex(4)},
        color="red",
        withCloseButton=True,
        closeButtonLabel="Close",
        duration=15_000,
    )
    dash.set_props("toast", {"children": alert})
