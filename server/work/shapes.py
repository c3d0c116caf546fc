"""The work of the Shapes page: a subject, set against a model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...engine.kinds import kind_named
from ..jobs.shapes import project_upload
from ..models import Model
from .drafts import Draft
from .tickets import Job, Outcome

TOLD = ("side", "sex", "age", "gestation", "to_age", "circumference")
"""The fields that are options of `project`."""


@dataclass(frozen=True)
class SubjectDraft(Draft):
    """A subject of one model, with what is told of it, and the job that has its ``result``.

    ``picture`` is the result's that is on show, or the number of one of the model's own subjects.
    """

    side: str = ""
    sex: str = ""
    age: str = ""
    gestation: str = ""
    to_age: str = ""
    circumference: str = ""
    result: str = ""
    picture: str = ""


@dataclass(frozen=True)
class ProjectSubject(Job):
    subject: SubjectDraft

    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        subject, model = self.subject, Model.named(self.subject.of)
        asked = kind_named(model.entry.kind).asks
        told = {name: getattr(subject, name).strip() for name in TOLD if name in asked}
        if subject.sample and "side" in asked:
            told["side"] = told["side"] or "right"
        path = subject.drop.path if subject.drop else model.sample_subject
        given = {name: text for name, text in told.items() if text}
        return project_upload, {"reference": str(model.path), "subject": str(path), **given}

    def outcome(self, folder: Path) -> Outcome:
        return Outcome(changes=self.subject.changed(result=folder.name, picture=""))
