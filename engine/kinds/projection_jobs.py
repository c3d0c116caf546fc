"""The job that sets a subject against a reference for the Shapes page."""

from dataclasses import dataclass
from pathlib import Path

from ..arrays import Array
from ..errors import InputError
from ..io.archive import read_archive, restore, write_archive
from ..progress import Progress
from ..validation import Table
from .base import Picture, Shown
from .verbs import project


@dataclass(frozen=True)
class Projected:
    """A `Shown` outcome as it is kept. Its folder holds ``result`` with each of the ``suffixes``."""

    sentences: list[str]
    tables: list[Table]
    views: dict[str, list[Picture]]
    suffixes: tuple[str, ...]
    scores: Array | None


def project_upload(
    folder: Path, progress: Progress, reference: str, subject: str, told: dict[str, str]
) -> None:
    """Of two uploaded files, the table is the other's landmarks."""
    progress(0.2, "Fitting the subject")
    files = sorted(
        Path(subject).rglob("[!.]*"), key=lambda file: file.suffix.lower() == ".csv"
    ) or [Path(subject)]
    if len(files) > 2:
        raise InputError("Give one subject: its file, and if you wish a CSV of its landmarks.")
    shown = project(
        Path(reference), files[0], landmarks=files[1] if len(files) == 2 else None, **told
    )
    assert isinstance(shown, Shown)
    for suffix in shown.suffixes:
        shown.write(folder / f"result{suffix}")
    kept = Projected(shown.sentences, shown.tables, shown.views, shown.suffixes, shown.scores)
    write_archive(folder / "projected", "projected", kept)


def read_projected(folder: Path) -> Projected:
    return restore(Projected, read_archive(folder / "projected")[1])
