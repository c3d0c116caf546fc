"""What surrounds every page."""

import dash
import dash_mantine_components as dmc
from dash import dcc, html

from ..engine.centiles.wording import DISCLAIMER
from . import controls
from .blocks import Component
from .child.record import records_config
from .transfer import DOWNLOAD
from .views import TOAST

_FULL = (
    "This tab has no room left, so a reload would lose your latest changes. "
    "Save and close the records that you no longer need."
)
_THEME = {
    "primaryColor": "blue",
    "primaryShade": 8,
    "defaultRadius": "md",
    "fontFamily": "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
}


def shell(clinic: dict[str, str], research: dict[str, str], *, demo: bool) -> Component:
    """Each group of pages maps their paths to their titles."""
    links = [
        dmc.NavLink(label=title, href=path, active="exact")
        for path, title in (clinic | research).items()
    ]
    links.insert(len(clinic), html.Span("Research", className="research"))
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
            records_config(demo=demo),
            dcc.Store(id=DOWNLOAD),
            dcc.Location(id="destination", refresh="callback-nav"),
            html.Div(id=TOAST, className="toasts"),
            header,
            html.Div(id="connection", className="connection", role="status"),
            controls.kept(
                "storage", controls.when("full", _FULL, className="connection", role="alert")
            ),
            html.Main([dash.page_container, html.P(DISCLAIMER, className="disclaimer")]),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )
