"""An input is a file, or what a program already holds: a mesh, an array or a DataFrame."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Array, require_faces, require_shapes
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..io import meshes
from ..io.archive import pack
from ..io.guards import refusing
from ..io.headers import KnownHeader
from ..io.images import read_image
from ..io.landmarks import Landmarks, read_specimens, specimens_in
from ..io.pictures import grey_values, read_picture
from ..io.tables import TABLES, read_table
from ..io.voxels import Image
from ..store.cache import path_digest
from ..visits.columns import recognise, with_index

Source: TypeAlias = Path | Mesh | Array | pd.DataFrame


def as_source(given: Any) -> Source:
    """A mesh is anything with ``vertices`` and ``faces``, or a pair of them. A dict names points."""
    if isinstance(given, str | os.PathLike):
        return Path(given)
    if isinstance(given, pd.DataFrame):
        return given
    with refusing(
        f"This {type(given).__name__} is no path, DataFrame, array of numbers, or mesh "
        "with (n, 3) vertices and triangles that index them."
    ):
        if isinstance(given, Mapping):
            points = np.array(list(given.values()), float)
            return pd.DataFrame({"name": list(given), **dict(zip("xyz", points.T, strict=False))})
        if hasattr(given, "vertices") and hasattr(given, "faces"):
            given = given.vertices, given.faces
        if _is_pair(given):
            mesh = Mesh(np.array(given[0], float), np.array(given[1]))
            require_shapes((mesh.vertices, (len(mesh.vertices), 3)))
            require_faces(mesh.faces, len(mesh.vertices))
            return meshes.usable_part(mesh)
        values = np.array(given, float)
        require_shapes((values, values.shape if values.ndim > 1 else (-1,)))
        return values


def as_sources(given: Any) -> Source | list[Source]:
    """Read one input, or a list of several. A list of points is one, and so is a mesh's pair."""
    several = isinstance(given, list | tuple) and not _is_pair(given)
    if several and not any(map(_is_point, given)):
        return [as_source(one) for one in given]
    return as_source(given)


def _is_point(given: Any) -> bool:
    return isinstance(given, list | tuple | np.ndarray) and all(map(np.isscalar, given))


def _is_pair(given: Any) -> bool:
    """Whether it is a mesh's vertices and its triangles. Two meshes' pairs are not."""
    if not (isinstance(given, tuple) and len(given) == 2):
        return False
    faces = given[1]
    is_rows = isinstance(faces, list | tuple) and all(map(_is_point, faces))
    if not (is_rows or isinstance(faces, np.ndarray)):
        return False
    return all(np.asarray(face).dtype.kind in "iu" for face in faces[:1])


def name_of(source: Source) -> str:
    if isinstance(source, Path):
        return source.name
    return (
        "mesh"
        if isinstance(source, Mesh)
        else "array"
        if isinstance(source, np.ndarray)
        else "table"
    )


def is_mesh(source: Source) -> bool:
    """A zip is one if it holds a mesh and no DICOM."""
    if isinstance(source, Path):
        return _ends_in(source, meshes.FORMATS) or meshes.is_mesh_zip(source)
    return isinstance(source, Mesh)


def is_table(source: Source) -> bool:
    return isinstance(source, pd.DataFrame) or _ends_in(source, TABLES)


def load_table(
    source: Source, known: KnownHeader = recognise, sheet: str | None = None
) -> pd.DataFrame:
    """Read a table, in which each named level of a DataFrame's index is a column."""
    return with_index(table_as_given(source, known, sheet))


def table_as_given(
    source: Source, known: KnownHeader = recognise, sheet: str | None = None
) -> pd.DataFrame:
    """Read a table. A DataFrame keeps its index, and its columns' names become text."""
    if isinstance(source, pd.DataFrame):
        if source.columns.dtype != "str":
            source = source.set_axis(list(map(_header, source.columns)), axis=1)
        if source.empty or not source.columns.is_unique:
            raise InputError("The table is empty." if source.empty else "Two columns share a name.")
        return source
    return read_table(_path(source, "a table"), known, sheet=sheet)


def load_mesh(source: Source, *, merge: bool = False) -> Mesh:
    return (
        source
        if isinstance(source, Mesh)
        else meshes.read_mesh(_path(source, "a mesh"), merge=merge)
    )


def load_image(source: Source) -> Image:
    return read_image(_path(source, "a mesh, or the file of a CT or an MRI"))


def load_picture(source: Source) -> Array:
    """An array is indexed by y, x and perhaps colour."""
    if isinstance(source, np.ndarray):
        coloured = source.ndim == 3 and source.shape[2] in (3, 4)
        return grey_values(source[..., :3] @ [0.299, 0.587, 0.114] if coloured else source)
    return read_picture(_path(source, "a picture"))


def load_specimens(source: Source) -> list[Landmarks]:
    """An array is ``(points, d)`` or ``(specimens, points, d)``, with NaN for a missing point."""
    if isinstance(source, pd.DataFrame):
        return specimens_in(load_table(source).astype(str).fillna(""))
    if not isinstance(source, np.ndarray):
        return read_specimens(_path(source, "landmarks"))
    if (
        source.ndim > 3
        or source.shape[-1] not in (2, 3)
        or not source.size
        or np.isinf(source).any()
    ):
        raise InputError(f"An array of shape {source.shape} holds no finite points in 2D or 3D.")
    return [Landmarks(points) for points in source.reshape(-1, *source.shape[-2:])]


def load_landmarks(source: Source) -> Landmarks:
    first, *others = load_specimens(source)
    if others:
        raise InputError(f"“{name_of(source)}” holds {len(others) + 1} specimens. Give one.")
    return first


def digest(source: Source | None) -> str:
    """Of its content."""
    if source is None or isinstance(source, Path):
        return path_digest(source) if source else ""
    content = source.to_csv() if isinstance(source, pd.DataFrame) else source
    return hashlib.sha256(pack("", content, compress=False)).hexdigest()


def _header(name: object) -> str:
    """A column's name as text. That of several levels has spaces between them."""
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _ends_in(source: Source, suffixes: tuple[str, ...]) -> bool:
    return isinstance(source, Path) and source.suffix.lower() in suffixes


def _path(source: Source, wanted: str) -> Path:
    if not isinstance(source, Path):
        raise InputError(f"This needs {wanted}, and not this {name_of(source)}.")
    return source
