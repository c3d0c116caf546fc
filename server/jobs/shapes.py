"""The job that sets a subject against a reference for the Shapes page."""

from pathlib import Path
from typing import Any

from ...engine.api import project
from ...engine.cohorts.members import lists_files
from ...engine.cohorts.sources import is_table
from ...engine.kinds import kind_named
from ...engine.library import open_reference
from ...engine.progress import Progress
from . import RESULT
from .uploads import data_files, without_notes


def project_upload(
    folder: Path, progress: Progress, reference: str, subject: str, **typed: Any
) -> None:
    """``typed`` are the page's fields. A table beside one scan is that scan's landmarks."""
    progress(0.2, "Fitting")
    entry, source, landmarks = open_reference(Path(reference)), without_notes(Path(subject)), None
    files = sorted(data_files(source), key=is_table)
    paired = list(map(is_table, files)) == [False, True] and not lists_files(files[1])
    if paired and "landmarks" in kind_named(entry.kind).asks:
        source, landmarks = files
    project(
        entry.reference, source, landmarks=landmarks, confined=True, progress=progress, **typed
    ).write(folder / RESULT)
