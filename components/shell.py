"""What surrounds every page."""

import dash
import dash_mantine_components as dmc
from dash import dcc, html

from ..engine.centiles.wording import DISCLAIMER
from .blocks import Component

CASE = "case"
"""The store of the open child's record. It lives in the browser's tab."""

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
            header,
            html.Main(dash.page_container),
            html.Footer(DISCLAIMER),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )
