"""Scans through Python and the command."""

import tempfile
import time
from pathlib import Path

from calvaria.engine import measure
from calvaria.engine.io.meshes import write_mesh
from calvaria.engine.kinds.samples import simulated_photo

from .harness import CALVARIA, DATA, process, report, seconds
from .variations import subdivide


def photos(folder: Path) -> None:
    if (real := DATA / "heads/child_photo.ply").exists():
        report(
            "measure, Python, child_photo.ply, CPU",
            seconds(lambda: measure(real), 4, time.process_time),
        )
    for times in (0, 3, 4):
        mesh, path = subdivide(simulated_photo(300, 6, seed=times), times), folder / "photo.ply"
        write_mesh(mesh, path)
        what = f"photo of {len(mesh.faces):,} triangles"
        report(f"measure, Python, {what}", seconds(lambda path=path: measure(path), 2))
        elapsed, peak = process(CALVARIA, "measure", path, "--age", "300d", "--sex", "M")
        report(f"measure, command, {what}", elapsed, megabytes=peak)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        photos(Path(folder))
