"""A private folder for each browser session, which expires."""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

import flask

from ..engine.errors import InputError
from ..engine.store.home import sessions_folder

_COOKIE = "calvaria_session"
_EXPIRED = "That upload or result has expired. Please upload the file again."
_TOKEN = re.compile(r"[0-9a-f]{32}")


def session_folder() -> Path:
    """That of the request's session. It may not exist yet."""
    return sessions_folder() / hashlib.sha256(flask.g.session.encode()).hexdigest()[:32]


def new_item() -> Path:
    """An empty folder in the session. Its name is what the browser holds on to."""
    folder = session_folder() / secrets.token_hex(16)
    folder.mkdir(parents=True)
    return folder


def item_path(name: str) -> Path:
    """Where an upload, a job or a download of this session lies, or will lie."""
    if not _TOKEN.fullmatch(str(name)):
        raise InputError(_EXPIRED)
    return session_folder() / name


def item(name: str) -> Path:
    """The folder of one that is there."""
    if not item_path(name).is_dir():
        raise InputError(_EXPIRED)
    return item_path(name)


def items_with(file_name: str) -> list[str]:
    """The names of the session's items that hold such a file, the newest first."""
    files = sorted(session_folder().glob(f"*/{file_name}"), key=lambda file: -file.stat().st_mtime)
    return [file.parent.name for file in files]


def resume_session() -> None:
    given = flask.request.cookies.get(_COOKIE, "")
    flask.g.session = given if _TOKEN.fullmatch(given) else secrets.token_hex(16)
    with suppress(OSError):
        os.utime(session_folder())


def remember_session(response: flask.Response) -> flask.Response:
    token = flask.g.get("session")
    if token and token != flask.request.cookies.get(_COOKIE):
        secure = flask.request.is_secure
        response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax", secure=secure)
    return response
