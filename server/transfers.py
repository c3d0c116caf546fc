"""Uploads that stream to the session's folder, and downloads from it."""

import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import flask
from werkzeug.exceptions import ClientDisconnected
from werkzeug.security import safe_join

from ..engine.errors import InputError, explain
from ..engine.io.files import MEGABYTE, atomic_write
from .quota import SESSION_BYTES, require_room
from .sessions import item, new_item

MAX_FILES = 20_000

transfers = flask.Blueprint("transfers", __name__)


@transfers.errorhandler(InputError)
def _refuse(error: InputError) -> flask.Response:
    return flask.Response(str(error), 400, mimetype="text/plain")


@transfers.errorhandler(OSError)
def _cannot_store(error: OSError) -> flask.Response:
    reason = explain(error) or f"The server cannot store the file: {error.strerror}."
    return flask.Response(reason, 507, mimetype="text/plain")


@transfers.post("/uploads")
def _start_upload() -> dict[str, str]:
    """The browser states the sizes first, so that too much is refused before it is sent."""
    sizes = flask.request.get_json(silent=True)
    if not isinstance(sizes, list) or not all(isinstance(s, int) and s >= 0 for s in sizes):
        raise InputError("An upload starts with the list of its files' sizes.")
    if len(sizes) > MAX_FILES:
        raise InputError(f"That is {len(sizes):,} files. The limit is {MAX_FILES:,}.")
    require_room(sum(sizes))
    folder = new_item()
    for index, size in enumerate(sizes):
        (folder / f"size-{index}").write_text(str(size))
    return {"name": folder.name}


@transfers.put("/uploads/<name>/<int:index>")
def _receive(name: str, index: int) -> str:
    """The file's name travels in a header, which servers and proxies do not log."""
    folder, request = item(name), flask.request
    stated = folder / f"size-{index}"
    if not stated.is_file() or request.content_length != int(stated.read_text()):
        raise InputError("The file does not have the size that was stated.")
    parts = PurePosixPath(unquote(request.headers.get("X-File-Name", ""))).parts
    target = safe_join(str(folder / "files"), *parts) if parts else None
    if target is None or "\0" in target or (folder / f"done-{index}").exists():
        raise InputError("The file's name cannot be used.")
    request.max_content_length = SESSION_BYTES
    try:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(Path(target)) as scratch, scratch.open("wb") as file:
            shutil.copyfileobj(request.stream, file, MEGABYTE)
        (folder / f"done-{index}").touch()
    except ClientDisconnected:
        raise InputError("The upload was cut off.") from None
    return "stored"


@transfers.get("/downloads/<name>")
def _send(name: str) -> flask.Response:
    file = next((item(name) / "download").glob("*"), None)
    if file is None:
        raise InputError("There is no such download.")
    response = flask.send_file(file, as_attachment=True)
    response.headers["Content-Disposition"] = "attachment"  # the page gives it its name
    response.headers["Cache-Control"] = "no-store"
    return response


def uploaded(name: str) -> Path:
    """An upload of this session: its one file, or the folder of its several."""
    folder = item(name) / "files"
    files = [path for path in folder.rglob("*") if path.is_file()]
    if not files:
        raise InputError("No file arrived. Please upload it again.")
    return files[0] if len(files) == 1 else folder


def store_download(file_name: str, write: Callable[[Path], object]) -> str:
    """Return the address from which this session can fetch the file."""
    require_room(0)
    folder = new_item()
    (folder / "download").mkdir()
    try:
        write(folder / "download" / file_name)
        require_room(0)
    except InputError:
        shutil.rmtree(folder)
        raise
    return f"/downloads/{folder.name}"
