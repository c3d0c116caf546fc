"""The job behind the Scan page."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from ...engine.cohorts.scans import Opened, open_scan, scans_in
from ...engine.cohorts.sources import as_source, is_mesh, name_of
from ...engine.cranium.photo import measure_photo
from ...engine.errors import InputError
from ...engine.io.archive import read_archive, write_archive
from ...engine.progress import Progress, within
from ...engine.samples.scans import simulated_photo

MAX_SCANS = 500


@dataclass(frozen=True)
class Item:
    """One uploaded scan. ``problem`` says why it was refused."""

    name: str
    problem: str = ""


def warm_up() -> None:
    """Load what measuring needs, so that a job which comes later need not."""
    for library in ("SimpleITK", "pydicom", "skimage.measure", "trimesh"):
        import_module(library)
    measure_photo(simulated_photo(180, 0))


def measure_upload(
    folder: Path,
    progress: Progress,
    path: str,
    landmarks: dict[str, list[float]] | None = None,
    only: str | None = None,
    unit: str | None = None,
    age: float | None = None,
    bone: bool = False,
) -> None:
    """Measure each scan of an upload, or ``only`` the one of that name.

    The ``unit`` and ``bone`` hold for its meshes. The corrected ``age`` is one scan's, not several's.
    """
    found = scans_in(Path(path))
    paths = [one for one in found if only in (None, name_of(one))]
    if len(paths) > MAX_SCANS:
        raise InputError(
            f"That is {len(paths):,} scans. The page takes {MAX_SCANS}: use calvaria measure."
        )
    given, items = as_source(landmarks) if landmarks else None, []
    for index, one in enumerate(paths):
        count = f"Scan {index + 1} of {len(paths)}: " if len(paths) > 1 else ""
        try:
            opened = open_scan(
                one,
                given,
                within(progress, index / len(paths), (index + 1) / len(paths), count),
                unit=unit if is_mesh(one) else None,
                age=None if paths[1:] else age,
                bone=bone and is_mesh(one),
            )
        except InputError as error:
            if len(paths) == 1:
                raise
            items.append(Item(name_of(one), str(error)))
        else:
            write_archive(folder / f"scan-{index}", "scan", opened.for_display())
            items.append(Item(name_of(one)))
    write_archive(folder / "items", "items", items)


def read_items(folder: Path) -> list[Item]:
    return read_archive(folder / "items").restored(list[Item])


def read_opened(folder: Path, index: int) -> Opened:
    return read_archive(folder / f"scan-{int(index)}").restored(Opened)
