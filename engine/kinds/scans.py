"""Scans, from their files to what is said of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..cranium.growth import Growth
from ..cranium.photo import measure_photo
from ..cranium.reading import Reading
from ..cranium.scan import Scan
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..geometry.sampling import simplify
from ..io.meshes import FORMATS, read_mesh, write_mesh
from ..progress import Progress, silent


@dataclass(frozen=True)
class Opened:
    """A scan with what is too large to keep in a record. ``surface`` is in the input's frame."""

    scan: Scan
    surface: Mesh

    def grown(self, growth: Growth) -> Mesh:
        """The surface at the last age of a forecast, in the input's frame."""
        to_head = self.scan.to_head
        return self.surface.with_vertices(
            to_head.inverse(growth(to_head(self.surface.vertices))[-1])
        )

    def write_surface(self, path: Path) -> None:
        """The skin that was measured, in the input's frame, with which vertices were seen."""
        skin = self.scan.skin
        assert skin is not None
        write_mesh(self.scan.to_head.inverse.mesh(skin.mesh), path, seen=skin.seen.astype(np.uint8))

    def for_display(self) -> "Opened":
        """With the head alone, in few enough faces for a browser."""
        to_head = self.scan.to_head
        mesh = to_head.mesh(self.surface)
        reach = mesh.vertices[np.linalg.norm(mesh.vertices, axis=1) < 190, 2].max(initial=100)
        mesh = mesh.part(np.linalg.norm(mesh.centres - [0, 5, 20], axis=1) < 1.15 * reach)[0]
        mesh = simplify(mesh, reach / 62)
        surface = Mesh(to_head.inverse(mesh.vertices), mesh.faces.astype(np.int32))
        return Opened(self.scan, surface)


def open_scan(
    path: Path, landmarks: dict[str, Array] | None = None, progress: Progress = silent
) -> Opened:
    """``landmarks``, in the input's own frame, replace those that are found."""
    progress(0.05, "Reading the file")
    mesh = read_mesh(path)
    progress(0.5, "Finding and measuring the head")
    return Opened(measure_photo(mesh, landmarks), mesh)


def scans_in(path: Path) -> list[Path]:
    """The scans in a folder, or else the path itself."""
    found = sorted(file for file in path.rglob("*") if file.suffix.lower() in FORMATS)
    return found or [path]


def reading_data(reading: Reading) -> dict[str, Any]:
    """A reading as JSON."""
    scan = reading.scan
    data: dict[str, Any] = {
        "modality": scan.modality,
        "measures": scan.measures,
        "landmarks": {name: point.tolist() for name, point in scan.landmarks.items()},
        "warnings": list(scan.warnings),
        "flattened_side": scan.flattened_side,
        "scores": {
            name: {
                "z": score.z,
                "centile": score.centile,
                "reference": score.source.label,
                "spread": score.source.spread_label,
            }
            for name, score in reading.scores.items()
        },
        "description": reading.sentences(),
    }
    try:
        comparison = reading.comparison(size_removed=True)
    except InputError as error:
        if reading.age is not None:
            data["warnings"].append(str(error))
        return data
    data["comparison"] = {
        "reference": reading.head.provenance.label,
        "spread": reading.head.provenance.spread_label,
        "surface": comparison.surface,
        "size_removed": True,
        "threshold_sd": comparison.threshold,
        "largest_sd": float(np.nanmax(np.abs(comparison.z))),
        "crosses_threshold": comparison.crosses,
        "regions_mm": dict(comparison.findings()),
    }
    return data


def reading_text(reading: Reading) -> str:
    rows = reading.table()[1]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(
        [*reading.sentences(), "", *lines, *(f"Note: {text}" for text in reading.scan.warnings)]
    )


def reading_row(reading: Reading) -> dict[str, Any]:
    """A reading as one row of a table."""
    row: dict[str, Any] = {name: round(value, 2) for name, value in reading.scan.measures.items()}
    for name, score in reading.scores.items():
        if score.centile is not None:
            row |= {f"{name}_z": round(score.z, 3), f"{name}_centile": round(score.centile, 3)}
    ranked = dict.fromkeys(s.source.label for s in reading.scores.values() if s.centile is not None)
    return row | {
        "flattened_side": reading.scan.flattened_side,
        "source": " + ".join(ranked),
        "note": " ".join(reading.scan.warnings),
    }
