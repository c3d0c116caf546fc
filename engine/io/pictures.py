"""Radiographs and other flat pictures, as grey values from 0 to 1."""

import warnings
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .files import MEGABYTE, check_file

FORMATS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".dcm")
MAX_BYTES = 500 * MEGABYTE
MAX_PIXELS = 80_000_000


def read_picture(path: Path) -> Array:
    """Indexed by y and then x. A file whose name has no picture's suffix is read as DICOM."""
    check_file(path, limit=MAX_BYTES)
    try:
        values = (_photograph if path.suffix.lower() in FORMATS[:-1] else _dicom)(path)
    except InputError:
        raise
    except Exception as error:  # the decoders raise every kind of error on a damaged file
        raise InputError(
            f"“{path.name}” is not a readable picture (PNG, JPEG, TIFF or DICOM)."
        ) from error
    if values.ndim != 2 or min(values.shape) < 32:
        raise InputError(f"“{path.name}” is not one flat picture of at least 32 pixels a side.")
    values = np.nan_to_num(values.astype(np.float32))
    low, high = np.quantile(values[:: 1 + len(values) // 300, ::3], [0.002, 0.998]).tolist()
    if high <= low:
        raise InputError(f"“{path.name}” is blank.")
    return ((values - low) / (high - low)).clip(0, 1)


def _photograph(path: Path) -> Array:
    from PIL import Image

    with Image.open(path, formats=["PNG", "JPEG", "TIFF", "BMP"]) as image:
        _check_size(path, image.width * image.height)
        return np.asarray(image.convert("F"))


def _dicom(path: Path) -> Array:
    import pydicom
    import SimpleITK as sitk

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pydicom's warnings quote the patient's tags
        header = pydicom.dcmread(path, stop_before_pixels=True)
        _check_size(path, header.Rows * header.Columns * int(header.get("NumberOfFrames") or 1))
    # ITK turns MONOCHROME1 so that bone is bright.
    return sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO="GDCMImageIO")).squeeze()


def _check_size(path: Path, pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(f"“{path.name}” has more than the limit of {MAX_PIXELS:,} pixels.")
