"""Scans, from their files to what is said of them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..centiles.categories import parse_sex
from ..centiles.reference import CentileReference
from ..cranium.calvaria import Calvaria
from ..cranium.ct import measure_image
from ..cranium.growth import Growth
from ..cranium.photo import measure_photo
from ..cranium.reading import Reading
from ..cranium.reference import HeadReference
from ..cranium.scan import Scan
from ..cranium.skull_measures import encoding_error, standard_map
from ..cranium.slices import Slice, slices_of
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..geometry.sampling import simplify
from ..io.images import is_volume_file, read_image
from ..io.landmarks import read_named_points
from ..io.meshes import FORMATS, read_mesh, write_mesh
from ..progress import Progress, silent
from ..validation import aligned


@dataclass(frozen=True)
class Opened:
    """A scan with what is too large to keep in a record.

    ``surface`` is the skin in the input's frame. A CT has its calvaria in full ``detail``.
    """

    scan: Scan
    surface: Mesh
    detail: Calvaria | None = None
    slices: tuple[Slice, ...] = ()

    def grown(self, growth: Growth) -> Mesh:
        """The skin, or a CT's calvaria, at the last age of a forecast, in the input's frame."""
        to_head, bone = self.scan.to_head, self.scan.surface("bone")
        mesh = bone[0] if bone else to_head.mesh(self.surface)
        return mesh.with_vertices(to_head.inverse(growth(mesh.vertices)[-1]))

    def write_surface(self, path: Path) -> None:
        """The calvaria with its bones, or else the skin that was measured, in the input's frame."""
        mesh, seen = self.scan.main_surface
        values = {"seen": seen.astype(np.uint8)}
        if bone := self.scan.bone:
            values |= {"bone": bone.bones, "thickness": bone.thickness.astype(np.float32)}
        write_mesh(self.scan.to_head.inverse.mesh(mesh), path, **values)

    def for_display(self) -> "Opened":
        """With the head alone, in few enough faces for a browser."""
        to_head = self.scan.to_head
        mesh = to_head.mesh(self.surface)
        reach = self.scan.main_surface[0].vertices[:, 2].max()
        mesh = mesh.part(np.linalg.norm(mesh.centres - [0, 5, 20], axis=1) < 1.15 * reach)[0]
        mesh = simplify(mesh, reach / 62)
        return replace(
            self, surface=Mesh(to_head.inverse(mesh.vertices), mesh.faces.astype(np.int32))
        )


def open_scan(
    path: Path, landmarks: dict[str, Array] | None = None, progress: Progress = silent
) -> Opened:
    """``landmarks``, in the input's own frame, replace those that are found."""
    progress(0.05, "Reading the file")
    path = scans_in(path)[0]
    if is_mesh(path):
        mesh = read_mesh(path)
        progress(0.5, "Finding and measuring the head")
        return Opened(measure_photo(mesh, landmarks), mesh)
    image = read_image(path)
    found = measure_image(image, landmarks, progress)
    return Opened(
        found.scan, found.skin, found.detail, slices_of(image.volume, found.scan, found.detail)
    )


def given_landmarks(scan: Path, file: Path | None) -> dict[str, Array]:
    """In the scan's own frame."""
    return read_named_points(file, lps=not is_mesh(scan)) if file else {}


def is_mesh(path: Path) -> bool:
    return path.suffix.lower() in FORMATS


def scans_in(path: Path) -> list[Path]:
    """The meshes and volumes in a folder, or else the path itself, which may be a DICOM folder."""
    files = (file for file in path.rglob("[!.]*") if file.is_file())
    named = (*FORMATS, ".zip")
    return sorted(f for f in files if f.suffix.lower() in named or is_volume_file(f)) or [path]


def reading_of(
    scan: Scan,
    head: HeadReference,
    centiles: CentileReference,
    sex: int | None,
    age: float | None,
    **more: Any,
) -> Reading:
    """What the user says of the sex and age overrides what the scan's header does."""
    sex = parse_sex(scan.sex) if sex is None and scan.sex else sex
    return Reading(scan, head, centiles, sex, scan.age if age is None else age, **more)


def reading_data(reading: Reading) -> dict[str, Any]:
    """A reading as JSON."""
    scan = reading.scan
    data: dict[str, Any] = {
        "modality": scan.modality,
        "measures": scan.measures,
        "landmarks": {name: point.tolist() for name, point in scan.landmarks.items()},
        "warnings": list(scan.warnings),
        "sex": None if reading.sex is None else "MF"[reading.sex],
        "age_days": reading.age,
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
    if scan.bone and "calvarial_volume_ml" in scan.measures:
        data["rbf_error_mm"] = encoding_error(standard_map(scan.bone, scan.head_landmarks))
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
    lines = aligned(reading.table()[1])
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
