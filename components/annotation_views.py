"""The job behind the Annotate page, and a picture with points that can be dragged."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.annotation.reference import Annotation, Annotator
from ..engine.arrays import Array
from ..engine.errors import InputError
from ..engine.io.archive import read_archive, restore, write_archive
from ..engine.io.pictures import read_picture
from ..engine.kinds.library import open_reference
from ..engine.progress import Progress
from . import palette
from .ct_views import picture
from .graph import Figure, dots, figure, translucent

Moved = dict[int, tuple[float, float]]

_SHOWN_PIXELS = 1600
# Paths, because Plotly resizes a circle that is dragged near its edge.
_RING = "M6,0L4.2,4.2L0,6L-4.2,4.2L-6,0L-4.2,-4.2L0,-6L4.2,-4.2Z"
_DIAMOND = "M9,0L0,9L-9,0L0,-9Z"
_SQUARE = "M5,5L-5,5L-5,-5L5,-5Z"


@dataclass(frozen=True)
class Annotated:
    """One image, or why it was refused. A pixel of its preview spans ``step`` of its own."""

    name: str
    found: Annotation | None = None
    step: int = 1
    problem: str = ""


@dataclass(frozen=True)
class Batch:
    """``names`` are the landmarks'."""

    names: tuple[str, ...]
    images: tuple[Annotated, ...]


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
        results.append(Annotated(name, found, step))
    write_archive(folder / "annotated", "annotated", Batch(annotator.names, tuple(results)))


def read_batch(folder: Path) -> Batch:
    return restore(Batch, read_archive(folder / "annotated")[1])


def corrected(found: Annotation, moved: Moved) -> Array:
    points = np.array(found.points, float)
    for index, point in moved.items():
        points[index] = point
    return points


def dragged(relayout: dict[str, Any] | None) -> Moved:
    """The points that a Plotly event moved."""
    event = relayout or {}
    return {
        int(match[1]): (float(x), float(event[f"shapes[{match[1]}].yanchor"]))
        for key, x in event.items()
        if (match := re.fullmatch(r"shapes\[(\d+)]\.xanchor", key))
    }


def points_figure(folder: Path, batch: Batch, index: int, moved: Moved) -> Figure:
    one, grey = batch.images[index], np.load(folder / f"preview-{index}.npy")
    assert one.found is not None
    points, shapes = corrected(one.found, moved), []
    for number, (x, y) in enumerate(points.tolist()):
        path, colour = (
            (_DIAMOND, palette.FLAG) if one.found.doubtful[number] else (_RING, palette.GHOST)
        )
        if number in moved:
            path, colour = _SQUARE, palette.SERIES[2]
        shapes.append(
            {"type": "path", "path": path, "xanchor": x, "yanchor": y}
            | {"xsizemode": "pixel", "ysizemode": "pixel", "fillcolor": translucent(colour, 0.35)}
            | {"line": {"color": colour, "width": 2}}
        )
    image = picture(np.dstack([grey] * 3), np.full(2, (one.step - 1) / 2), one.step)
    centres = dots(points[:, 0], points[:, 1], "white", size=2, texts=list(batch.names))
    axis = {"showgrid": False, "constrain": "domain"}
    return figure(
        [image | {"hoverinfo": "skip"}, centres],
        "x (pixels)",
        "y (pixels)",
        xaxis=axis,
        yaxis=axis,
        shapes=shapes,
        uirevision=f"{folder.name}/{index}",
        editrevision=repr(moved),
    )
