"""Creates the Dash app. ``python app.py`` serves it."""

import sys
from pathlib import Path

import dash
import flask

from calvaria.components.shell import shell
from calvaria.components.views import show_error
from calvaria.pages import register_pages
from calvaria.server import protect
from calvaria.server.settings import Settings
from calvaria.server.work.tickets import tickets


def create_app(settings: Settings | None = None) -> dash.Dash:
    """One app a process: Dash keeps its pages and callbacks in module state."""
    settings = settings or Settings.from_environment()
    server = flask.Flask(__name__, static_folder=None)
    protect(server, settings)
    server.register_blueprint(tickets)
    dash._dash_renderer._set_react_version("19.2.4")  # Mantine 3 draws nothing on React 18
    app = dash.Dash(
        __name__,
        server=server,
        assets_folder=str(Path(__file__).parent / "assets"),
        use_pages=True,
        pages_folder="",
        title="Calvaria",
        update_title=None,
        include_pages_meta=False,
        suppress_callback_exceptions=True,
        on_error=show_error,
        health_endpoint="health",
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = shell(*register_pages(), demo=settings.demo)
    return app


if __name__ == "__main__":
    from importlib import import_module

    sys.argv.insert(1, "serve")
    import_module("calvaria.cli").main()
