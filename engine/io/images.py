"""CT and MRI files, as volumes in RAS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.frames import Similarity
from ..geometry.volume import Volume
from .files import MEGABYTE, atomic_write, check_file
from .guards import naming, quietly, refusing
from .voxels import check_grid, find_voxels, read_mha, require_voxels

FORMATS = (".nii", ".nii.gz", ".nrrd", ".mha")
MAX_BYTES = 4000 * MEGABYTE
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
    with naming(path), refusing(), quietly():
        if not is_volume_file(path):
            from .dicom import read_dicom

            return read_dicom(path)
        check_file(path, limit=MAX_BYTES)
        if path.suffix.lower() == ".mha":
            return Image(from_lps(*read_mha(path)))
        return Image(from_itk(_read_with_itk(path)))


def write_volume(volume: Volume, path: Path) -> None:
    """For a grid without shear."""
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(volume.values)
    image.SetOrigin(LPS_TO_RAS(volume.origin).tolist())
    image.SetSpacing(volume.spacing[::-1].tolist())
    image.SetDirection(LPS_TO_RAS(volume.steps / volume.spacing[:, None])[::-1].T.ravel().tolist())
    with atomic_write(path) as scratch:
        sitk.WriteImage(image, scratch)


def from_itk(image: Any) -> Volume:
    """Of a SimpleITK image, whose axes beyond the third have a length of one."""
    import SimpleITK as sitk

    if image.GetDimension() > 3:
        image = image[(slice(None),) * 3 + (0,) * (image.GetDimension() - 3)]
    axes = np.reshape(image.GetDirection(), (3, 3)).T * np.array(image.GetSpacing())[:, None]
    return from_lps(sitk.GetArrayFromImage(image), np.array(image.GetOrigin()), axes[::-1])


def from_lps(values: Array, origin: Array, steps: Array) -> Volume:
    """Floats become finite and single."""
    spacing = np.linalg.norm(steps, axis=1)
    if not ((spacing > 1e-3) & (spacing < 100)).all() or abs(np.linalg.det(steps)) < 1e-6:
        raise InputError("The image's header gives it no usable voxel size.")
    if not (np.abs(origin) < 1e6).all():
        raise InputError("The image's header gives it no usable position.")
    if values.dtype.kind == "f":
        values = np.nan_to_num(values.astype(np.float32, copy=False), copy=False)
    return Volume(values, LPS_TO_RAS(origin), LPS_TO_RAS(steps))


def _read_with_itk(path: Path) -> Any:
    import SimpleITK as sitk

    storage = find_voxels(path)
    reader = sitk.ImageFileReader()
    reader.SetImageIO("NrrdImageIO" if path.suffix.lower() == ".nrrd" else "NiftiImageIO")
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    check_grid(reader.GetSize(), reader.GetNumberOfComponents())
    width = sitk.Image(1, 1, reader.GetPixelID()).GetSizeOfPixelComponent()
    require_voxels(path, storage, reader.GetSize(), width)
    return reader.Execute()
