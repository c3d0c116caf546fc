"""Work on the library of saved references: import, save, rename and remove."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ...engine.child import Sex
from ...engine.errors import InputError
from ...engine.library import open_reference
from ...engine.visits.columns import Choices
from .. import references
from .build import BuiltDraft
from .drafts import Draft, Drop, Menu
from .tickets import Outcome, Work


@dataclass(frozen=True)
class ImportDraft(Draft):
    """What the user says of an LMS table that leaves it open."""

    measure: str = ""
    sex: str = ""
    age_unit: str = ""


@dataclass(frozen=True)
class ImportReference(Work):
    """Once the file is in, the ``menu`` shows it, and its answers are spent."""

    file: ImportDraft
    menu: Menu

    def outcome(self, folder: Path) -> Outcome:
        file = self.file
        entry = open_reference(
            (file.drop or Drop()).path,
            measure=file.measure or None,
            sex=Sex[file.sex] if file.sex else None,
            choices=Choices(units={"age": file.age_unit} if file.age_unit else {}),
        )
        name = references.library().add(entry)
        reference = references.library().get(name).reference
        said = f"“{reference.title}” is now in the menus. {reference.sources[0].definitions}"
        if reference.title != entry.reference.title:
            said += " To rename it or remove an earlier one, open “Saved references”."
        spent = file.changed(**asdict(ImportDraft(file.id)))
        return Outcome(said, spent | self.menu.changed(reference=name, turn=folder.name))


@dataclass(frozen=True)
class SaveReference(Work):
    built: BuiltDraft
    menu: Menu

    def outcome(self, folder: Path) -> Outcome:
        name = references.library().add(self.built.shareable)
        changes = self.built.changed(saved=name) | self.menu.changed(turn=folder.name)
        return Outcome(changes=changes)


@dataclass(frozen=True)
class TitleDraft(Draft):
    """A new title for the saved reference that it is of."""

    title: str = ""


@dataclass(frozen=True)
class ChangeSaved(Work):
    """Rename a saved reference, or ``remove`` it."""

    saved: TitleDraft
    menu: Menu
    remove: bool = False

    def outcome(self, folder: Path) -> Outcome:
        if not self.saved.of:
            raise InputError("Choose a saved reference first.")
        if self.remove:
            references.library().remove(self.saved.of)
        else:
            references.library().rename(self.saved.of, self.saved.title)
        changes = self.saved.changed(title="") | self.menu.changed(turn=folder.name)
        return Outcome("Removed." if self.remove else "Renamed.", changes)
