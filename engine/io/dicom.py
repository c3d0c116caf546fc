"""A DICOM export as a volume: one series of it, placed by each slice's own position."""

import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.volume import Volume
from ..stats.interpolation import interpolate
from . import meshes
from .dicom_child import child_of, patient_of
from .dicom_choice import anonymous, choose
from .dicom_files import decode, is_scan, read_header
from .dicom_stacks import Stack, heights_of, survey
from .files import check_file, check_zip
from .guards import quietly, refusing
from .voxels import FORMATS, LEAST_SLICES, MAX_BYTES, Image, check_grid, from_lps

MAX_FILES = 20_000


def read_dicom(path: Path, series: str | None = None) -> Image:
    with _files(path) as files:
        stacks, broken = survey(files)
        if usable := [stack for stack in stacks if len(stack) >= LEAST_SLICES]:
            stack, notes, rivals = choose(usable, series)
            header = stack[0].header
            if problem := broken.get(str(header.get("SeriesInstanceUID"))) or broken.get(None):
                raise InputError(problem)
            scans = (*meshes.FORMATS, *FORMATS)
            if beside := [f"“{file.name}”" for file in files if file.name.lower().endswith(scans)]:
                names = anonymous(", ".join(beside), header)
                notes.append(f"The DICOM series is measured. Not used: {names}.")
            modality = {"CT": "ct", "MR": "mri"}.get(header.get("Modality"))
            return Image(
                _assemble(stack),
                modality,
                *child_of(header),
                notes=tuple(notes),
                rivals=rivals,
                patient=patient_of(header),
            )
    if broken:
        raise InputError(next(iter(broken.values())))
    if stacks:
        check_grid((max(map(len, stacks)),) * 3)
    raise InputError(
        f"“{path.name}” holds no scan. Give a mesh (PLY, OBJ, STL, GLB), a volume (NIfTI, NRRD, MHA), "
        "or a DICOM folder or zip of a CT or MRI."
    )


def holds_dicom(files: list[Path]) -> bool:
    """Whether any is a slice of a CT or an MRI."""
    with quietly():
        for file in files:
            with suppress(InputError), refusing():
                if is_scan(read_header(file)):
                    return True
    return False


@contextmanager
def _files(path: Path) -> Iterator[list[Path]]:
    if path.is_dir():
        files = list(islice((file for file in path.rglob("*") if file.is_file()), MAX_FILES + 1))
        if len(files) > MAX_FILES:
            raise InputError(f"The folder holds more than the limit of {MAX_FILES:,} files.")
        yield sorted(files)
        return
    check_file(path, limit=MAX_BYTES)
    if path.suffix.lower() != ".zip":
        yield [path]
        return
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
        check_zip(archive, path.stat().st_size, limit=MAX_BYTES, count=MAX_FILES)
        archive.extractall(folder)
        yield sorted(file for file in Path(folder).rglob("*") if file.is_file())


def _assemble(slices: Stack) -> Volume:
    """A tilted gantry gives a sheared grid, which is kept. Uneven steps are made even."""
    heights, header = heights_of(slices), slices[0].header
    check_grid((len(slices), header.Rows, header.Columns), header.get("SamplesPerPixel", 1))
    positions = np.array([one.position for one in slices])
    share = (heights - heights[0]) / np.ptp(heights)
    if np.abs(positions[0] + share[:, None] * (positions[-1] - positions[0]) - positions).max() > 1:
        raise InputError("The slices of the series do not lie along one line.")
    steps = np.diff(heights)
    thickness = np.array([one.thickness for one in slices])
    if (steps > np.maximum(2.2 * np.maximum(thickness[1:], np.median(steps)), 4)).any():
        raise InputError(f"The series lacks slices: it has a gap of {steps.max():.0f} mm.")
    values = _values(slices)
    if np.ptp(steps) > 0.02 * steps.mean():
        count = int(np.ptp(heights) / np.quantile(steps, 0.25) * 1.5) + 1
        check_grid((count, *values.shape[1:]))
        even = np.linspace(heights[0], heights[-1], count)
        values = np.array([interpolate(height, heights, values) for height in even], np.float32)
    step = (positions[-1] - positions[0]) / (len(values) - 1)
    return from_lps(values, positions[0], np.vstack([step, slices[0].axes]))


def _values(slices: Stack) -> Array:
    """Each slice with its own rescaling. A file is decoded once."""
    by_file = defaultdict(list)
    for index, one in enumerate(slices):
        by_file[one.path].append((index, one))
    values = np.empty(0, np.float32)
    for path, held in by_file.items():
        frames = decode(path)
        if not values.size:  # only now is the size that the header claims borne out
            values = np.empty((len(slices), *frames.shape[1:]), np.float32)
        for index, one in held:
            values[index] = frames[one.frame] * np.float32(one.slope) + np.float32(one.intercept)
    return values
