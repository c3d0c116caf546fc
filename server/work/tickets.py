"""Work that a tab orders under a ticket, and asks after until it is done.

``assets/tab/2-jobs.js`` is the other half. The tab names each ticket, so asking twice starts nothing
twice. What comes back names the drafts that it is for, and the tab knows the ticket's record.
"""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import flask

from ...engine.clinic.case import KeptScan
from ...engine.errors import FAILED, InputError, explain
from ...engine.io.archive import restore
from ...engine.store import jobs
from ..background import launcher
from ..quota import has_turn, require_room
from ..sessions import item_path
from .records import Record, ScanFile

tickets = flask.Blueprint("tickets", __name__)


@dataclass(frozen=True)
class ScanRow:
    """A scan for a record's list. One that was refused has no data, and a ``problem``."""

    cells: KeptScan
    file: ScanFile
    problem: str = ""


@dataclass(frozen=True)
class Outcome:
    """What work has ``said``, the ``changes`` to drafts by their ids, and what part it ``refused``.

    ``scans`` take the place of the ticket's row in its record. A ``record`` is opened, on a ``page``
    if one is named.
    """

    said: str = ""
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    refused: str = ""
    scans: list[ScanRow] = field(default_factory=list)
    record: Record | None = None
    page: str = ""


@dataclass(frozen=True)
class Reply:
    state: Literal["running", "done", "failed"]
    share: float = 0.0
    message: str = ""
    outcome: Outcome | None = None


class Work(ABC):
    """Work that is done at once. Each kind is a dataclass of what its ticket gives."""

    KINDS: ClassVar[dict[str, type["Work"]]] = {}

    def __init_subclass__(cls) -> None:
        Work.KINDS[cls.__name__] = cls

    @abstractmethod
    def outcome(self, folder: Path) -> Outcome:
        """``folder`` has the ticket's name. Only a job's exists."""

    def advance(self, folder: Path) -> Reply:
        return Reply("done", 1, outcome=self.outcome(folder))

    def worded(self, problem: str) -> str:
        """Put a problem in the user's terms."""
        return problem


class Job(Work):
    """Work that is done in a process of its own, which leaves its results in the ticket's folder."""

    @abstractmethod
    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        """Give the function that the process is to run, and its arguments as JSON."""

    def advance(self, folder: Path) -> Reply:
        if not folder.exists():
            if not has_turn():
                return Reply("running", 0, "Waiting for other jobs")
            self._start(folder)
        status = jobs.status(folder)
        if status.state == "done":
            return super().advance(folder)
        return Reply(
            "running" if status.state == "running" else "failed", status.share, status.message
        )

    def _start(self, folder: Path) -> None:
        require_room(0)
        function, arguments = self.order()
        folder.mkdir(parents=True)
        try:
            launcher.start(folder, function, **arguments)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


@tickets.post("/jobs/<name>")
def _advance(name: str) -> dict[str, Any]:
    ticket, work = flask.request.get_json(), None
    try:
        work = restore(Work.KINDS[ticket["work"]], ticket["given"])
        reply = work.advance(item_path(name))
    except Exception as error:  # noqa: BLE001
        reply = Reply("failed", 0, explain(error) or FAILED)
    message = work.worded(reply.message) if work else reply.message
    return asdict(reply) | {"message": message[:1].upper() + message[1:]}


@tickets.delete("/jobs/<name>")
def _cancel(name: str) -> str:
    with suppress(InputError):
        jobs.cancel(item_path(name))
    return "cancelled"
