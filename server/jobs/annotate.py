"""The job behind the Annotate page."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...engine.annotation.reference import Annotation, Annotator
from ...engine.arrays import Array
from ...engine.errors import InputError
from ...engine.io.archive import read_archive, write_archive
from ...engine.io.pictures import read_picture
from ...engine.library import open_reference
from ...engine.progress import Progress

_SHOWN_PIXELS = 1600


@dataclass(frozen=True)
class Annotated:
    """One image, or why it was refused. A pixel of its preview spans ``step`` of its own.

    ``size`` is its width and height.
    """

    name: str
    found: Annotation | None = None
    step: int = 1
    problem: str = ""
    size: tuple[int, ...] = ()


@dataclass(frozen=True)
class Batch:
    """``names`` are the landmarks', and ``annotator`` is the reference's title."""

    names: tuple[str, ...]
    images: tuple[Annotated, ...]
    annotator: str = ""


def annotate_upload(folder: Path, progress: Progress, reference: str, images: str) -> None:
    """``images`` is a file or a folder. One that is refused does not stop the others."""
    from PIL import Image

    annotator = open_reference(Path(reference)).as_type(Annotator, "Choose an annotator.")
    source = Path(images)
    files = sorted(file for file in source.rglob("[!.]*") if file.is_file()) or [source]
    results = []
    for index, file in enumerate(files):
        progress(index / len(files), f"Image {index + 1} of {len(files)}")
        name = file.name if file == source else file.relative_to(source).as_posix()
        try:
            values = read_picture(file)
            found = annotator.annotate(values)
        except InputError as error:
            results.append(Annotated(name, problem=str(error)))
            continue
        step = -(-max(values.shape) // _SHOWN_PIXELS)
        preview = Image.fromarray((255 * values).round().astype(np.uint8)).reduce(step)
        np.save(folder / f"preview-{index}.npy", np.asarray(preview))
        results.append(Annotated(name, found, step, size=values.shape[::-1]))
    write_archive(
        folder / "annotated", "annotated", Batch(annotator.names, tuple(results), annotator.title)
    )


@lru_cache(maxsize=256)
def read_batch(folder: Path) -> Batch:
    return read_archive(folder / "annotated").restored(Batch)


def read_preview(folder: Path, index: int) -> Array:
    return np.load(folder / f"preview-{index}.npy")
