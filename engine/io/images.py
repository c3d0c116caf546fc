"""CT and MRI files, as volumes in RAS."""

import gzip
import math
import re
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.frames import Similarity
from ..geometry.volume import Volume
from .files import MEGABYTE, atomic_write, check_file

FORMATS = (".nii", ".nii.gz", ".nrrd", ".mha")
MAX_BYTES = 4000 * MEGABYTE
MAX_VOXELS = 1_000_000_000
LEAST_SLICES = 10
LPS_TO_RAS = Similarity(np.diag([-1.0, -1.0, 1.0]), np.zeros(3))


@dataclass(frozen=True)
class Image:
    """Of a file's header, only these are kept. ``age`` is in days, and ``sex`` is M or F."""

    volume: Volume
    modality: str | None = None
    sex: str | None = None
    age: float | None = None


def is_volume_file(path: Path) -> bool:
    return path.name.lower().endswith(FORMATS)


def read_image(path: Path) -> Image:
    """NIfTI, NRRD or MHA, or else DICOM as a folder, a zip or one multi-frame file."""
    if not is_volume_file(path):
        from .dicom import read_dicom

        return read_dicom(path)
    check_file(path, limit=MAX_BYTES)
    return Image(read_volume(path))


def read_volume(path: Path) -> Volume:
    import SimpleITK as sitk

    _require_whole(path)
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        size = reader.GetSize()
        check_extent(size[:3] if len(size) >= 3 else (*size, 1))
        if np.prod(size[3:]) > 1 or reader.GetNumberOfComponents() > 1:
            raise InputError(f"“{path.name}” holds several values a voxel. Give one grey volume.")
        image = reader.Execute()
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1].replace(str(path), path.name)
        raise InputError(f"“{path.name}” is damaged or truncated ({reason}).") from None
    image = image[(slice(None),) * 3 + (0,) * (image.GetDimension() - 3)]
    values = sitk.GetArrayFromImage(image)
    axes = np.reshape(image.GetDirection(), (3, 3)).T * np.array(image.GetSpacing())[:, None]
    values = (
        np.nan_to_num(values.astype(np.float32), copy=False) if values.dtype.kind == "f" else values
    )
    return from_lps(values, np.array(image.GetOrigin()), axes[::-1])


def write_volume(volume: Volume, path: Path) -> None:
    """For a grid without shear."""
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(volume.values)
    image.SetOrigin(LPS_TO_RAS(volume.origin).tolist())
    image.SetSpacing(volume.spacing[::-1].tolist())
    image.SetDirection(LPS_TO_RAS(volume.steps / volume.spacing[:, None])[::-1].T.ravel().tolist())
    with atomic_write(path) as scratch:
        sitk.WriteImage(image, scratch)


def from_lps(values: Array, origin: Array, steps: Array) -> Volume:
    if not np.isfinite(steps).all() or abs(np.linalg.det(steps)) < 1e-6:
        raise InputError("The image's header gives it no usable voxel size.")
    return Volume(values, LPS_TO_RAS(origin), LPS_TO_RAS(steps))


def check_extent(size: tuple[int, ...]) -> None:
    if min(size) < LEAST_SLICES:
        raise InputError(
            f"The image has {min(size)} slices, like a scout or a single picture. Give the whole series."
        )
    if np.prod(size, dtype=float) > MAX_VOXELS:
        raise InputError(f"The image has more than the limit of {MAX_VOXELS:,} voxels.")


def _require_whole(path: Path) -> None:
    """ITK pads a truncated NIfTI file in silence, and follows headers that name other files."""
    name = path.name.lower()
    with (gzip.open if name.endswith(".gz") else open)(path, "rb") as file:
        try:
            header = file.read(20_000)
        except (OSError, EOFError, zlib.error):
            raise InputError(f"“{path.name}” is damaged or truncated.") from None
    if ".nii" not in name[-7:]:
        if re.search(rb"(?im)^(data ?file\s*:|ElementDataFile\s*=(?!\s*LOCAL))", header):
            raise InputError(
                f"“{path.name}” keeps its voxels in another file. Save it as one file."
            )
        return
    for order in "<>":
        if len(header) >= 348 and struct.unpack_from(f"{order}i", header) == (348,):
            rank, *size = struct.unpack_from(f"{order}8h", header, 40)
            (bits,), (start,) = (
                struct.unpack_from(f"{order}h", header, 72),
                struct.unpack_from(f"{order}f", header, 108),
            )
            expected, found = start + math.prod(size[:rank]) * bits // 8, path.stat().st_size
            if name.endswith(".gz"):  # a gzip file ends with its unpacked size
                with path.open("rb") as packed:
                    packed.seek(-4, 2)
                    found = int.from_bytes(packed.read(), "little")
            if not 0 <= found - expected % 2**32 <= 4096:
                raise InputError(f"“{path.name}” is truncated: it lacks part of its voxels.")
