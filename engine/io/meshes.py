"""Mesh files."""

from pathlib import Path

from ..errors import InputError
from ..geometry.mesh import Mesh
from .files import atomic_write

FORMATS = (".ply", ".obj", ".stl", ".glb")


def write_mesh(mesh: Mesh, path: Path) -> None:
    """In the format that the name asks for."""
    import trimesh

    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot write “{path.name}”: a mesh's name ends in {', '.join(FORMATS)}.")
    with atomic_write(path) as scratch:
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(scratch)
