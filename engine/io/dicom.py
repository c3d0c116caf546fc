"""A DICOM export: the best series in it, placed by each slice's own position."""

import datetime as dt
import re
import struct
import tempfile
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk

from ..arrays import Array
from ..errors import InputError
from ..geometry.volume import Volume
from ..stats.interpolation import interpolate
from ..units import MONTH, WEEK, YEAR
from .files import check_file, check_zip
from .images import LEAST_SLICES, MAX_BYTES, Image, check_extent, from_lps, read_volume

MAX_FILES = 20_000

_AGE_UNITS = {"D": 1, "W": WEEK, "M": MONTH}
_DAMAGE = (
    pydicom.errors.InvalidDicomError,
    OSError,
    ValueError,
    EOFError,
    struct.error,
    TypeError,
    AttributeError,
    NotImplementedError,
)


@dataclass(frozen=True)
class _Slice:
    path: Path
    header: Any
    position: Array
    axes: Array
    """The steps of a row and of a column, in mm."""


def read_dicom(path: Path) -> Image:
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    with _files(path) as files, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pydicom's warnings quote the patient's tags
        series: dict[tuple[Any, ...], list[_Slice]] = defaultdict(list)
        stacks, patients = [], set()
        for file in files:
            with suppress(*_DAMAGE):
                header = pydicom.dcmread(file, stop_before_pixels=True)
                if header.get("Modality") not in ("CT", "MR"):
                    continue
                patients.add(header.get("PatientID"))
                if int(header.get("NumberOfFrames") or 1) > 1:
                    stacks.append((file, header))
                else:
                    one = _place(file, header)
                    key = (
                        header.get("SeriesInstanceUID"),
                        header.Rows,
                        header.Columns,
                        header.get("EchoNumbers"),
                    )
                    series[*key, *one.axes.round(3).ravel()].append(one)
        if len(patients) > 1:
            raise InputError("The DICOM files are of more than one patient. Give one patient's.")
        usable = [slices for slices in series.values() if len(slices) >= LEAST_SLICES]
        if usable:
            slices = max(usable, key=_merit)
            return _describe(_assemble(slices), slices[0].header)
        if stacks:
            file, header = max(stacks, key=lambda stack: int(stack[1].NumberOfFrames))
            return _describe(read_volume(file), header)
    if series:
        check_extent((max(map(len, series.values())),))
    raise InputError(
        f"“{path.name}” holds no scan. Give a mesh (PLY, OBJ, STL, GLB), a volume (NIfTI, NRRD, MHA), "
        "or a DICOM folder or zip of a CT or MRI."
    )


@contextmanager
def _files(path: Path) -> Iterator[list[Path]]:
    if path.is_dir():
        files = list(islice((file for file in path.rglob("*") if file.is_file()), MAX_FILES + 1))
        if len(files) > MAX_FILES:
            raise InputError(f"The folder holds more than the limit of {MAX_FILES:,} files.")
        yield files
        return
    check_file(path, limit=MAX_BYTES)
    if path.suffix.lower() != ".zip":
        yield [path]
        return
    check_zip(path, limit=MAX_BYTES, count=MAX_FILES)
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
        try:
            archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise InputError(f"“{path.name}” cannot be unpacked: {error}") from None
        yield [file for file in Path(folder).rglob("*") if file.is_file()]


def _place(path: Path, header: Any) -> _Slice:
    along_row, along_column = np.array(header.ImageOrientationPatient, float).reshape(2, 3)
    axes = np.array([along_column, along_row]) * np.array(header.PixelSpacing, float)[:, None]
    return _Slice(path, header, np.array(header.ImagePositionPatient, float).reshape(3), axes)


def _heights(slices: list[_Slice]) -> Array:
    normal = np.cross(*slices[0].axes)
    return np.array([one.position for one in slices]) @ normal / np.linalg.norm(normal)


def _merit(slices: list[_Slice]) -> tuple[Any, ...]:
    """An original CT that spans a head, in the most slices."""
    header, heights = slices[0].header, _heights(slices)
    kind = list(header.get("ImageType") or [])
    return (
        "LOCALIZER" not in kind,
        np.ptp(heights) > 80,
        header.Modality == "CT",
        "ORIGINAL" in kind,
        len(np.unique(heights.round(2))),
    )


def _assemble(slices: list[_Slice]) -> Volume:
    """A tilted gantry gives a sheared grid, which is kept. Uneven steps are made even."""
    heights, first = np.unique(_heights(slices).round(2), return_index=True)
    slices = [slices[index] for index in first]
    check_extent((len(slices), slices[0].header.Rows, slices[0].header.Columns))
    positions = np.array([one.position for one in slices])
    share = (heights - heights[0]) / np.ptp(heights)
    if np.abs(positions[0] + share[:, None] * (positions[-1] - positions[0]) - positions).max() > 1:
        raise InputError("The slices of the series do not lie along one line.")
    steps = np.diff(heights)
    thickness = np.array([float(one.header.get("SliceThickness") or 0) for one in slices])
    if (steps > np.maximum(2.2 * np.maximum(thickness[1:], np.median(steps)), 4)).any():
        raise InputError(f"The series lacks slices: it has a gap of {steps.max():.0f} mm.")
    values = np.empty((len(slices), slices[0].header.Rows, slices[0].header.Columns), np.float32)
    for index, one in enumerate(slices):
        values[index] = _pixels(one)
    if np.ptp(steps) > 0.02 * steps.mean():
        count = int(np.ptp(heights) / np.quantile(steps, 0.25) * 1.5) + 1
        check_extent((count, *values.shape[1:]))
        even = np.linspace(heights[0], heights[-1], count)
        values = np.array([interpolate(height, heights, values) for height in even], np.float32)
    step = (positions[-1] - positions[0]) / (len(values) - 1)
    return from_lps(values, positions[0], np.vstack([step, slices[0].axes]))


def _pixels(one: _Slice) -> Array:
    """SimpleITK decodes every JPEG variant, and applies the rescaling."""
    header = one.header
    try:
        whole = pydicom.dcmread(one.path).PixelData
        needed = header.Rows * header.Columns * header.BitsAllocated // 8
        if not header.file_meta.TransferSyntaxUID.is_compressed and len(whole) < needed:
            raise EOFError
        return sitk.GetArrayFromImage(sitk.ReadImage(str(one.path), imageIO="GDCMImageIO")).reshape(
            header.Rows, header.Columns
        )
    except (RuntimeError, *_DAMAGE):
        raise InputError(f"The DICOM file “{one.path.name}” is damaged or truncated.") from None


def _describe(volume: Volume, header: Any) -> Image:
    """An age in whole years is too coarse for a child's centile, and serves for an adult only."""
    age = None
    if match := re.fullmatch(r"(\d{1,3})([DWMY])", str(header.get("PatientAge") or "")):
        age = int(match[1]) * _AGE_UNITS.get(match[2], YEAR)
        age = None if match[2] == "Y" and int(match[1]) < 18 else age
    with suppress(ValueError, TypeError):
        born, scanned = (
            dt.date.fromisoformat(header.get(tag)) for tag in ("PatientBirthDate", "StudyDate")
        )
        # Anonymisers rewrite dates, so they count only if a stated age bears them out.
        days = (scanned - born).days
        slack = _AGE_UNITS.get(match[2], YEAR) + 1 if match else np.inf
        if days >= 0 and (not match or abs(days - int(match[1]) * (slack - 1)) <= slack):
            age = days
    sex = header.get("PatientSex")
    return Image(
        volume, {"CT": "ct", "MR": "mri"}[header.Modality], sex if sex in ("M", "F") else None, age
    )
