"""Serving the app: gunicorn, or waitress on Windows."""

import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import flask

from ..engine.errors import InputError
from ..engine.library import BUILT_IN, open_reference
from ..engine.store import jobs
from ..engine.store.home import empty_sessions, sessions_folder
from . import background
from .access import is_loopback
from .quota import SESSION_BYTES
from .settings import Settings

_THREADS = 4


def run(server: flask.Flask, settings: Settings, *, host: str, port: int, workers: int) -> None:
    """Serve until stopped."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    _warm_up(server, settings)
    shown = f"[{host}]" if family == socket.AF_INET6 else host
    print(f"Calvaria is at http://{shown}:{port}/ (Ctrl+C stops it)", file=sys.stderr)
    if not (is_loopback(host) or settings.password or settings.demo):
        print("Other computers are refused: set CALVARIA_PASSWORD or use --demo.", file=sys.stderr)
    with _home(settings):
        if sys.platform == "win32":
            background.begin()
            serve_with_waitress(server, listener, workers)
        else:
            _gunicorn(server, listener, workers)


@contextmanager
def _home(settings: Settings) -> Iterator[None]:
    """Uploads go when the server does, unless a job still reads them. A demo leaves nothing."""
    owner, folder = (
        os.getpid(),
        tempfile.mkdtemp(prefix="calvaria-demo-") if settings.demo else None,
    )
    if folder:
        os.environ["CALVARIA_HOME"] = folder
    try:
        yield
    finally:
        if os.getpid() == owner:  # workers leave through here too
            busy = jobs.running(sessions_folder())
            if folder:
                for job in busy:
                    jobs.cancel(job)
                shutil.rmtree(folder, ignore_errors=True)
            else:
                empty_sessions(keep={job.parent for job in busy})


def serve_with_waitress(server: flask.Flask, listener: socket.socket, workers: int) -> None:
    import waitress

    waitress.serve(
        server,
        sockets=[listener],
        threads=workers * _THREADS,
        clear_untrusted_proxy_headers=False,  # the guard reads them, to refuse what a proxy forwards
        max_request_body_size=SESSION_BYTES,
    )


def _warm_up(server: flask.Flask, settings: Settings) -> None:
    """Let Dash finish its set-up, and load the built-in references, once, before the fork."""
    # Plotly looks into this module once it is listed, so one thread's import could fail another's answer.
    import_module("PIL.Image")
    for name in BUILT_IN:
        open_reference(name)
    server.test_client().get("/", auth=("", settings.password or ""))


def _gunicorn(server: flask.Flask, listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": _THREADS,
        "graceful_timeout": 3,
        "keepalive": 75,  # longer than a proxy's, which would else send on a closing connection
        "post_fork": lambda _arbiter, _worker: background.begin(),
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Application(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> flask.Flask:
            return server

    Application().run()
