"""The jobs behind the Scan page."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from ...engine.api import measure
from ...engine.child import Child
from ...engine.clinic.case import MAX_SCANS
from ...engine.cohorts.many import Many
from ...engine.cohorts.members import Member, members_named
from ...engine.cohorts.scans import Opened, open_scan, scans_in
from ...engine.cohorts.sources import as_source, is_mesh, name_of
from ...engine.cranium.photo import measure_photo
from ...engine.errors import InputError
from ...engine.io.archive import read_archive, write_archive
from ...engine.progress import Progress
from ...engine.samples.scans import SCANS, simulated_photo
from . import RESULT

MAX_MANY = 500


@dataclass(frozen=True)
class Item:
    """One uploaded scan. ``problem`` says why it was refused."""

    name: str
    mesh: bool
    problem: str = ""


def warm_up() -> None:
    """Load what measuring needs, so that a job which comes later need not."""
    for library in ("SimpleITK", "pydicom", "skimage.measure", "trimesh"):
        import_module(library)
    measure_photo(simulated_photo(180, 0))


def measure_upload(
    folder: Path,
    progress: Progress,
    *,
    path: str,
    only: str | None = None,
    room: int = MAX_SCANS,
    landmarks: dict[str, list[float]] | None = None,
    unit: str | None = None,
    bone: bool = False,
    age: float | None = None,
) -> None:
    """Measure each scan of one child's upload, or ``only`` the one of that name.

    The record has ``room`` for so many. The ``unit`` and ``bone`` hold for meshes. The corrected
    ``age`` is one scan's, and not several's.
    """
    paths = [one for one in scans_in(Path(path)) if only in (None, name_of(one))]
    if len(paths) > room:
        raise InputError(
            f"This record has room for {room} more scans, and these are {len(paths):,}. "
            "For several children, use “Measure many children”."
        )

    def work(member: Member, stage: Progress) -> Path:
        mesh, file = is_mesh(member.source), folder / f"scan-{paths.index(member.source)}"
        opened = open_scan(
            member.source,
            as_source(landmarks) if landmarks else None,
            stage,
            unit=unit if mesh else None,
            age=None if paths[1:] else age,
            bone=bone and mesh,
        )
        for name, point in (landmarks or {}).items():
            # A file's landmarks may be put into another frame. A move is meant as it is.
            if not np.allclose(opened.scan.landmarks[name], point):
                raise InputError("That is not where a head has this landmark.")
        write_archive(file, "opened", opened.for_display())
        return file

    outcomes = Many(members_named(paths)).each(work, Child(), progress)
    if len(outcomes) == 1 and not outcomes[0].found:
        raise InputError(outcomes[0].note)
    items = [
        Item(name_of(source), is_mesh(source), one.note)
        for source, one in zip(paths, outcomes, strict=True)
    ]
    write_archive(folder / "items", "items", items)


def measure_sample(folder: Path, progress: Progress, *, sample: str) -> None:
    """Simulate scans, leave them as an upload's files would lie, and measure them."""
    progress(0, "Simulating")
    SCANS[sample].write(folder / "files")
    measure_upload(folder, progress, path=str(folder / "files"))


def measure_many(folder: Path, progress: Progress, *, path: str) -> None:
    """Measure the scans of many children, as the command does."""
    if (count := len(scans_in(Path(path)))) > MAX_MANY:
        raise InputError(
            f"That is {count:,} scans. The page takes {MAX_MANY}: use calvaria measure."
        )
    measure(Path(path), confined=True, progress=progress).write(folder / RESULT)


def read_items(folder: Path) -> list[Item]:
    return read_archive(folder / "items").restored(list[Item])


def read_opened(folder: Path, index: int) -> Opened:
    return read_archive(folder / f"scan-{int(index)}").restored(Opened)
