"""Landmarks written in any of the formats that are read."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from .export import write_table
from .files import atomic_write

_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/"
    "Schema/markups-schema-v1.0.3.json#"
)


def write_landmarks(
    points: Array, names: tuple[str, ...], path: Path, *, lps: bool = False, **columns: object
) -> None:
    """In the format that the name asks for. ``columns`` go into tables only."""
    suffix = path.suffix.lower()
    names = names or tuple(str(number + 1) for number in range(len(points)))
    if suffix in (".csv", ".xlsx"):
        axes = dict(zip("xyz", points.T.round(5), strict=False))
        write_table(pd.DataFrame({"name": names, **axes, **columns}), path)
        return
    plain, slicer = {".tps": _tps, ".nts": _nts, ".pts": _pts}, {".fcsv": _fcsv, ".json": _markups}
    if suffix in plain:
        lines = plain[suffix](points)
    elif suffix in slicer:
        in_space = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
        lines = slicer[suffix](in_space, names, "LPS" if lps else "RAS")
    else:
        raise InputError(
            f"Cannot write “{path.name}”: landmarks go in .csv, .xlsx, {', '.join(plain | slicer)}."
        )
    with atomic_write(path) as scratch:
        scratch.write_text("\n".join(lines) + "\n", "utf-8")


def _rows(points: Array) -> list[str]:
    return [" ".join(f"{value:.8g}" for value in point) for point in points]


def _tps(points: Array) -> list[str]:
    keyword = "LM3" if points.shape[1] == 3 else "LM"
    return [f"{keyword}={len(points)}", *_rows(points), "ID=1"]


def _nts(points: Array) -> list[str]:
    count, dimensions = points.shape
    return [f"1 {count} {dimensions} 0 dim={dimensions}", *_rows(points)]


def _pts(points: Array) -> list[str]:
    rows = (f"S{number:03} {row}" for number, row in enumerate(_rows(points)))
    return ["Version 1.0", str(len(points)), *rows]


def _fcsv(points: Array, names: tuple[str, ...], system: str) -> list[str]:
    return [
        "# Markups fiducial file version = 5.0",
        f"# CoordinateSystem = {system}",
        "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID",
        *(
            f"{number},{x},{y},{z},0,0,0,1,1,1,0,{name.replace(',', ' ')},,"
            for number, (name, (x, y, z)) in enumerate(zip(names, points, strict=True))
        ),
    ]


def _markups(points: Array, names: tuple[str, ...], system: str) -> list[str]:
    marks = [
        {"label": name, "position": point}
        for name, point in zip(names, points.tolist(), strict=True)
    ]
    markup = {"type": "Fiducial", "coordinateSystem": system, "controlPoints": marks}
    return [json.dumps({"@schema": _SCHEMA, "markups": [markup]})]
