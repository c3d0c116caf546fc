"""Many subjects at once: who they are, and one piece of work done for each.

`measure`, `project` and the pages all come this way.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

import pandas as pd

from ..child import Child
from ..errors import InputError
from ..io import landmarks
from ..progress import Progress, within
from ..visits.columns import Choices
from .members import (
    Member,
    cohort_file,
    describe_columns,
    lists_files,
    members_listed,
    members_named,
)
from .scans import scans_in
from .sources import Source, is_mesh, load_specimens
from .specimens import members_of_specimens

T = TypeVar("T")


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What the work ``found`` for a member, or None. The ``note`` says why, or what to know."""

    member: Member
    found: T | None
    note: str = ""


@dataclass(frozen=True)
class Many:
    """Subjects, with the user's ``table`` of them if there is one, and how that was read.

    The members of a folder are named within it. It is the ``folder`` if the user may see its path.
    ``source`` is the one table or file that holds them all.
    """

    members: list[Member]
    table: pd.DataFrame | None = None
    remarks: tuple[str, ...] = ()
    folder: Path = field(default_factory=Path)
    source: Source | None = None

    @classmethod
    def listed(cls, source: Source, choices: Choices, *, confined: bool = False) -> "Many":
        """Read a table that names a file in each row."""
        table, members = members_listed(source, choices, confined=confined)
        return cls(members, table, (describe_columns(source, choices),), source=source)

    @property
    def inputs(self) -> list[Source | None]:
        own = (one for member in self.members for one in (member.source, member.landmarks))
        return [self.source, *own]

    def each(
        self, work: Callable[[Member, Progress], T], told: Child, progress: Progress
    ) -> list[Outcome[T]]:
        """What is ``told`` fills in what a member leaves unsaid. A refused one stops no other."""
        outcomes: list[Outcome[T]] = []
        count = len(self.members)
        for index, member in enumerate(self.members):
            lead = f"{index + 1} of {count}: " if count > 1 else ""
            stage = within(progress, index / count, (index + 1) / count, lead)
            notes = [
                f"The row's own {name} is used, not the one given."
                for name in member.child.contradictions(told)
            ]
            member, found = replace(member, child=member.child.filled_from(told)), None
            try:
                if member.problem:
                    raise InputError(member.problem)
                stage(0, "Reading the file")
                found = work(member, stage)
            except InputError as error:
                notes.insert(0, str(error))
            outcomes.append(Outcome(member, found, " ".join(notes)))
        return outcomes


def many_in(
    source: Source | list[Source], choices: Choices, *, scans: bool, confined: bool = False
) -> Many | None:
    """Find the subjects of a list, a folder, a table of files or a file of specimens.

    One subject gives None. Unless they are ``scans``, files of landmarks are subjects too.
    A ``confined`` table may name no file outside its own folder.
    """
    if isinstance(source, list):
        return Many(members_named(source))
    if isinstance(source, Path) and source.is_dir():
        folder, source = source, cohort_file(source)
        if source.is_dir() or (scans and not lists_files(source)):
            marks = [] if scans else filter(_holds_landmarks, folder.rglob("[!.]*"))
            files = {*marks, *(one for one in scans_in(folder) if isinstance(one, Path))} - {folder}
            members = members_named(sorted(files), folder)
            return Many(members, folder=Path() if confined else folder) if files else None
    if lists_files(source):
        return Many.listed(source, choices, confined=confined)
    if scans or is_mesh(source) or (isinstance(source, Path) and not _holds_landmarks(source)):
        return None
    found = load_specimens(source)
    if len(found) < 2:
        return None
    pairs = zip(members_of_specimens(found, choices), found, strict=True)
    return Many([replace(member, source=_as_table(one)) for member, one in pairs], source=source)


def _holds_landmarks(file: Path) -> bool:
    return file.suffix.lower() in landmarks.FORMATS


def _as_table(one: landmarks.Landmarks) -> Source:
    if not one.names:
        return one.points
    axes = list("xyz")[: one.points.shape[1]]
    return pd.DataFrame(one.points, columns=axes).assign(name=one.names)
