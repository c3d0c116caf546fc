"""The references that a research page can show: those built in this session, then the saved ones."""

from dataclasses import dataclass
from pathlib import Path

from ..engine.annotation.reference import Annotator
from ..engine.centiles.reference import CentileReference
from ..engine.cranium.reference import HeadReference
from ..engine.library import Entry, open_saved, told_apart
from . import references
from .jobs.build import Built, read_built
from .sessions import item, items_with

_PAGES = {CentileReference: "norms", HeadReference: "norms", Annotator: "annotate"}


@dataclass(frozen=True)
class Model:
    """A reference and its file. One that this session built has the ``folder`` of its job."""

    path: Path
    folder: Path | None = None

    @classmethod
    def named(cls, name: str) -> "Model":
        """Find it by a value of the menu. Only a saved reference's name has a hyphen."""
        if "-" in name:
            return cls(references.library().path(name))
        return cls(item(name) / "reference", item(name))

    @property
    def entry(self) -> Entry:
        return open_saved(self.path)

    @property
    def built(self) -> Built:
        return read_built(self.folder) if self.folder else Built()

    @property
    def sample_subject(self) -> Path | None:
        """That of a simulated cohort."""
        return next(self.folder.glob("sample/subject.*"), None) if self.folder else None

    @property
    def page(self) -> str:
        """The one that uses it."""
        return _PAGES.get(type(self.entry.reference), "shapes")


def models(page: str) -> dict[str, str]:
    """The title of each that a page uses, by name, the newest build first. Build uses all."""
    built = {
        name: f"{Model.named(name).entry.reference.title} (built in this session)"
        for name in reversed(items_with("built"))
    }
    titles = dict(reversed(told_apart(built).items())) | references.saved()
    return {
        name: title for name, title in titles.items() if page in ("build", Model.named(name).page)
    }


def model_on(page: str, name: str) -> Model | None:
    """None if no reference is chosen, or if the chosen one has been removed or has expired."""
    return Model.named(name) if name in models(page) else None
