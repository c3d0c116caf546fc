"""Mesh files."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..geometry.mesh import Mesh, join
from .files import MEGABYTE, atomic_write, check_file

FORMATS = (".ply", ".obj", ".stl", ".glb")
MAX_BYTES = 1500 * MEGABYTE
MAX_TRIANGLES = 20_000_000


def read_mesh(path: Path, *, merge: bool = False) -> Mesh:
    """Every triangle in the file, in its own unit. No file that it refers to is opened.

    With ``merge``, the corners that an STL file repeats become one vertex.
    """
    import trimesh

    check_file(path, limit=MAX_BYTES)
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"“{path.name}” is not a mesh: its name must end in {', '.join(FORMATS)}.")
    try:
        data = io.BytesIO(path.read_bytes())
        scene = trimesh.load_scene(
            data, path.suffix[1:].lower(), process=False, skip_materials=True, maintain_order=merge
        )
        placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
        parts = [
            Mesh(trimesh.transform_points(part.vertices, pose), np.asarray(part.faces))
            for pose, name in placed
            if isinstance(part := scene.geometry[name], trimesh.Trimesh) and len(part.faces)
        ]
    except Exception as error:  # the parsers raise every kind of error on a damaged file
        raise InputError(f"“{path.name}” is damaged or truncated: {error}") from error
    if not parts:
        raise InputError(
            f"“{path.name}” holds no triangles. It may be truncated, or a point cloud."
        )
    mesh = parts[0] if len(parts) == 1 else join(*parts)
    if len(mesh.faces) > MAX_TRIANGLES:
        raise InputError(
            f"“{path.name}” has {len(mesh.faces):,} triangles. The limit is {MAX_TRIANGLES:,}."
        )
    if (
        mesh.faces.shape[1:] != (3,)
        or mesh.faces.min() < 0
        or mesh.faces.max() >= len(mesh.vertices)
    ):
        raise InputError(f"“{path.name}” is damaged: its faces name vertices that it lacks.")
    finite: Any = (np.abs(mesh.vertices) < 1e9).all(axis=1)
    if not finite.all():
        mesh = mesh.part(mesh.faces_within(finite))[0]
    if not mesh.areas.any():
        raise InputError(f"“{path.name}” holds no surface with any area.")
    if merge and path.suffix.lower() == ".stl":
        _, first, index = np.unique(mesh.vertices, axis=0, return_index=True, return_inverse=True)
        mesh = Mesh(mesh.vertices[np.sort(first)], np.argsort(np.argsort(first))[index][mesh.faces])
    return mesh


def write_mesh(mesh: Mesh, path: Path, note: str = "", /, **vertex_values: Any) -> None:
    """In the format that the name asks for. Of these, PLY keeps the ``vertex_values``.

    ``note`` goes in the file's header: one line of ASCII, of which STL keeps 80 characters.
    """
    import trimesh

    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot write “{path.name}”: a mesh's name ends in {', '.join(FORMATS)}.")
    surface = trimesh.Trimesh(
        mesh.vertices, mesh.faces, vertex_attributes=vertex_values, process=False
    )
    if note:
        surface.metadata["note"] = note
    with atomic_write(path) as scratch:
        surface.export(scratch)
        if note:
            scratch.write_bytes(_noted(scratch.read_bytes(), path.suffix.lower(), note.encode()))


def _noted(data: bytes, suffix: str, note: bytes) -> bytes:
    """GLB has its note already, from the mesh's metadata."""
    if suffix == ".stl":
        return note[:80].ljust(80) + data[80:]
    if suffix == ".ply":
        return data.replace(b"\nelement ", b"\ncomment " + note + b"\nelement ", 1)
    return b"# " + note + b"\n" + data if suffix == ".obj" else data
