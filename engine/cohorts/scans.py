"""Scans, from their sources to their measures."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..cranium.bone_mesh import measure_bone_mesh
from ..cranium.calvaria import Calvaria
from ..cranium.ct import measure_image
from ..cranium.mesh_unit import parse_unit
from ..cranium.photo import measure_photo
from ..cranium.scan import Scan
from ..cranium.slices import Slice, slices_of
from ..errors import InputError, refuse_unused
from ..geometry.mesh import Mesh
from ..geometry.sampling import simplify
from ..io.images import NO_SERIES, is_volume_file, read_image
from ..io.voxels import Image
from ..progress import Progress, silent
from ..result import Shape
from .cohort import Cohort
from .members import Member
from .sources import Source, is_mesh, load_landmarks, load_mesh, name_of


@dataclass(frozen=True)
class Opened:
    """A scan with what is too large to keep in a record.

    ``surface`` is the skin in the input's frame. A CT has its calvaria in full ``detail``.
    """

    scan: Scan
    surface: Mesh
    detail: Calvaria | None = None
    slices: tuple[Slice, ...] = ()

    @property
    def shape(self) -> Shape:
        """The calvaria with its bones, or else the skin that was measured, in the input's frame."""
        mesh, seen = self.scan.main_surface
        values = {"seen": seen.astype(np.uint8)}
        if bone := self.scan.bone:
            values |= {"bone": bone.bones, "thickness": bone.thickness.astype(np.float32)}
        return Shape.of(self.scan.to_head.inverse.mesh(mesh), "", **values)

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
    source: Source,
    landmarks: Source | None = None,
    progress: Progress = silent,
    *,
    series: str | None = None,
    unit: str | None = None,
    age: float | None = None,
    bone: bool = False,
) -> Opened:
    """``landmarks``, in the input's own frame, replace those that are found.

    ``series`` picks a DICOM series by the number or the description that the warnings show.
    A mesh may have a stated ``unit``, or else the corrected ``age`` in days may settle it.
    ``bone`` says that it is of a skull.
    """
    progress(0.05, "Reading the file")
    first, *others = scans_in(source)
    if others:
        raise InputError(f"“{name_of(source)}” holds {len(others) + 1} scans. Give one.")
    source, given = first, {}
    if series is not None and is_mesh(source):
        raise InputError(NO_SERIES)
    if not is_mesh(source):
        told = {"unit": unit, "bone": bone}
        refuse_unused(filter(told.get, told), "A CT or an MRI")
    if landmarks is not None:
        if bone:
            refuse_unused(["landmarks"], "A mesh of bone")
        marks = load_landmarks(landmarks)
        if not marks.names or marks.points.shape[1] != 3:
            raise InputError(f"“{name_of(landmarks)}” needs a name, x, y and z for each landmark.")
        names = ("_".join(name.lower().split()) for name in marks.names)
        placed = zip(names, marks.on(image=not is_mesh(source)), strict=True)
        given = {name: point for name, point in placed if np.isfinite(point).all()}
    if is_mesh(source):
        unit, mesh = None if unit is None else parse_unit(unit), load_mesh(source)
        progress(0.5, "Finding and measuring the head")
        scan = (
            measure_bone_mesh(mesh, stated=unit, age=age)
            if bone
            else measure_photo(mesh, given, unit=unit, age=age)
        )
        opened = Opened(scan, mesh)
    elif isinstance(source, Path):
        opened = _open_image(source, series, given, progress)
    else:
        raise InputError(
            f"This needs a mesh, or the file of a CT or an MRI, and not this {name_of(source)}."
        )
    if unknown := sorted(given.keys() - opened.scan.landmarks.keys()):
        known = ", ".join(opened.scan.landmarks)
        raise InputError(f"“{unknown[0]}” is not a landmark of this scan: {known}.")
    return opened


def _open_image(
    path: Path, series: str | None, given: dict[str, Array], progress: Progress
) -> Opened:
    """Where the headers do not say which series is the head, it is the first that holds one."""

    def opened(image: Image) -> Opened:
        found = measure_image(image, given, progress)
        slices = slices_of(image.volume, found.scan, found.detail)
        return Opened(found.scan, found.skin, found.detail, slices)

    image = read_image(path, series=series)
    try:
        return opened(image)
    except InputError as error:
        for rival in image.rivals:
            with suppress(InputError):
                return opened(read_image(path, series=rival))
        error.args = (" ".join([str(error), *image.notes]),)
        raise


def read_scans(cohort: Cohort[None], stage: tuple[float, float]) -> Cohort[Scan]:
    """What a row leaves unsaid of its child is taken from the scan's header."""
    read = cohort.read_cached(Scan, _scan_of, stage, parallel_from=30, by_age=True)
    members = (replace(one, child=one.child.filled_from(scan.header)) for one, scan in read)
    return replace(read, members=tuple(members))


def _scan_of(member: Member) -> Scan:
    """Without its patient, as it is cached."""
    scan = open_scan(member.source, member.landmarks, age=member.child.corrected_age).scan
    return replace(scan, patient=None)


def scans_in(source: Source) -> list[Source]:
    """The meshes, volumes and zips in a folder, or else the source itself.

    A folder with DICOM slices, such as a patient's CD, is one scan, whatever lies beside them.
    """
    files = sorted(filter(Path.is_file, source.rglob("[!.]*"))) if isinstance(source, Path) else []
    found = {f for f in files if is_mesh(f) or is_volume_file(f) or f.suffix.lower() == ".zip"}
    if not found:
        return [source]
    from ..io.dicom import holds_dicom

    return [source] if holds_dicom([f for f in files if f not in found]) else [*sorted(found)]
