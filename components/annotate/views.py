"""A picture with points that can be dragged."""

import time

import numpy as np

from ...server.films import Film
from ...server.jobs.annotate import read_preview
from .. import palette
from ..graph import Figure, dots, figure, plain, translucent
from ..snapshot import picture

_RING = "M6,0L4.2,4.2L0,6L-4.2,4.2L-6,0L-4.2,-4.2L0,-6L4.2,-4.2Z"
_DIAMOND = "M9,0L0,9L-9,0L0,-9Z"
_SQUARE = "M5,5L-5,5L-5,-5L5,-5Z"


def points_figure(film: Film) -> Figure:
    """``assets/annotate.js`` drags its shapes. Each figure redraws them, to undo a refused drag."""
    one, grey = film.image, read_preview(film.folder, film.index)
    points, moved, shapes = film.points, film.moved, []
    for number, (x, y) in enumerate(points.tolist()):
        path, colour = (
            (_DIAMOND, palette.FLAG) if film.found.doubtful[number] else (_RING, palette.GHOST)
        )
        if number in moved:
            path, colour = _SQUARE, palette.SERIES[2]
        shapes.append(
            {"type": "path", "path": path, "xanchor": x, "yanchor": y}
            | {"xsizemode": "pixel", "ysizemode": "pixel", "fillcolor": translucent(colour, 0.35)}
            | {"line": {"color": colour, "width": 2}}
        )
    image = picture(np.dstack([grey] * 3), np.full(2, (one.step - 1) / 2), one.step)
    centres = dots(points[:, 0], points[:, 1], "white", size=2, texts=list(film.names))
    label = {"showarrow": False, "xanchor": "left", "xshift": 9, "bgcolor": "rgba(0,0,0,0.55)"}
    names = [
        {"x": x, "y": y, "text": plain(name), "font": {"size": 10}} | label
        for name, (x, y) in zip(film.names, points.tolist(), strict=True)
    ]
    axis = {"showgrid": False, "constrain": "domain"}
    return figure(
        [image | {"hoverinfo": "skip"}, centres],
        "x (pixels)",
        "y (pixels)",
        xaxis=axis,
        yaxis=axis,
        shapes=shapes,
        annotations=names,
        uirevision=film.key,
        datarevision=time.time(),
    )
