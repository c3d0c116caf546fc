"""What every reader of volumes shares, and the headers and voxels of NRRD and MHA files.

ITK follows headers that name other files, allocates whatever they claim, and pads a truncated
file, so NRRD is checked before it reads it. Its MHA parser corrupts memory on a malformed header
and ignores a failed checksum, so that format is read here.
"""

import math
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..child import Child
from ..errors import InputError
from ..geometry.frames import Similarity
from ..geometry.volume import Volume
from .dicom_child import Patient
from .files import MEGABYTE

FORMATS = (".nii", ".nii.gz", ".nrrd", ".mha")
MAX_BYTES = 4000 * MEGABYTE
MAX_VOXELS = 1_000_000_000
LEAST_SLICES = 10
LPS_TO_RAS = Similarity(np.diag([-1.0, -1.0, 1.0]), np.zeros(3))


_BAD_HEADER = "The file's header is damaged or truncated."
_ELSEWHERE = "The file keeps its voxels in another file. Save it as one file."
_TRUNCATED = "The file is truncated: it lacks part of its voxels."
_MHA_TYPES = {
    **{"CHAR": "i1", "SHORT": "i2", "INT": "i4", "LONG": "i4", "LONG_LONG": "i8"},
    **{"UCHAR": "u1", "USHORT": "u2", "UINT": "u4", "ULONG": "u4", "ULONG_LONG": "u8"},
    **{"FLOAT": "f4", "DOUBLE": "f8"},
}
_MILLIMETRES = {
    **dict.fromkeys(("", "mm", "millimeter", "millimetre", "unknown"), 1.0),
    **dict.fromkeys(("cm", "centimeter", "centimetre"), 10.0),
    **dict.fromkeys(("m", "meter", "metre"), 1000.0),
    **dict.fromkeys(("um", "µm", "micron", "micrometer", "micrometre"), 0.001),
}
_DEFLATE_RATIO = 1032
"""The most that gzip or zlib can compress."""


@dataclass(frozen=True)
class Image:
    """A volume and what is kept of its header.

    ``age_within``, ``why_no_age`` and ``sided`` are as in a `Scan`. ``notes`` say which part of the
    input was used, where there was a choice. ``rivals`` are other series that may be the head.
    """

    volume: Volume
    modality: str | None = None
    header: Child = field(default_factory=Child)
    age_within: float = 0.0
    why_no_age: str = ""
    sided: bool = True
    notes: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    patient: Patient | None = None


@dataclass(frozen=True)
class Storage:
    """The voxels lie in a stream from byte ``start`` of the file, after ``skip`` bytes of it.

    ``width`` is the least bytes a voxel, where that is not the width of the type that ITK gives.
    """

    start: int
    packed: bool
    skip: int = 0
    width: int | None = None


def millimetres_in(unit: str) -> float:
    if (size := _MILLIMETRES.get(unit.lower().removesuffix("s"))) is None:
        raise InputError(f"The image's unit, “{unit}”, is not mm, cm, m or µm.")
    return size


def from_itk(image: Any, unit: float) -> Volume:
    """The volume of a SimpleITK image in ``unit`` mm, whose axes beyond the third have a length of one."""
    import SimpleITK as sitk

    if image.GetDimension() > 3:
        image = image[(slice(None),) * 3 + (0,) * (image.GetDimension() - 3)]
    axes = np.reshape(image.GetDirection(), (3, 3)).T * np.array(image.GetSpacing())[:, None]
    return from_lps(
        sitk.GetArrayFromImage(image), unit * np.array(image.GetOrigin()), unit * axes[::-1]
    )


def from_lps(values: Array, origin: Array, steps: Array) -> Volume:
    """The volume in RAS of a grid in LPS. Floats become finite and single."""
    spacing = np.linalg.norm(steps, axis=1)
    if not ((spacing > 1e-3) & (spacing < 100)).all() or abs(np.linalg.det(steps)) < 1e-6:
        raise InputError("The image's header gives it no usable voxel size.")
    if not (np.abs(origin) < 1e6).all():
        raise InputError("The image's header gives it no usable position.")
    if values.dtype.kind == "f":
        values = np.nan_to_num(values.astype(np.float32, copy=False), copy=False)
    return Volume(values, LPS_TO_RAS(origin), LPS_TO_RAS(steps))


def check_grid(size: tuple[int, ...], channels: int = 1) -> None:
    """Refuse what is not one grey volume of a usable size."""
    slices = min((*size, 1, 1)[:3])
    if slices < LEAST_SLICES:
        raise InputError(
            f"The image has {slices} slices, like a scout or a single picture. Give the whole series."
        )
    if math.prod(size[:3]) > MAX_VOXELS:
        raise InputError(f"The image has more than the limit of {MAX_VOXELS:,} voxels.")
    if math.prod(size[3:]) * channels != 1:
        raise InputError("The image holds several values a voxel. Give one grey volume.")


def require_voxels(
    path: Path,
    storage: Storage,
    size: tuple[int, ...],
    width: int,
    keep: Callable[[bytes], None] = lambda _: None,
) -> None:
    """Refuse a file without ``size`` voxels of ``width`` bytes, or one that fails its checksum.

    What is unpacked on the way goes to ``keep``.
    """
    needed = storage.skip + math.prod(size) * (storage.width or width)
    found = path.stat().st_size - storage.start
    if storage.packed and needed <= found * _DEFLATE_RATIO:
        found = 0
        for chunk in _chunks(path, storage.start, packed=True):
            found += len(chunk)
            keep(chunk)
            if found > needed + MEGABYTE:
                raise InputError("The file is damaged: it holds more voxels than its header says.")
    if found < needed:
        raise InputError(_TRUNCATED)


def read_voxels(path: Path, storage: Storage, size: tuple[int, ...], kind: np.dtype) -> Array:
    """In the file's order."""
    data = bytearray()
    require_voxels(path, storage, size, kind.itemsize, data.extend)
    if storage.packed:
        return np.frombuffer(data, kind, math.prod(size), storage.skip)
    return np.fromfile(path, kind, math.prod(size), offset=storage.start + storage.skip)


def _chunks(path: Path, start: int, *, packed: bool) -> Iterator[bytes]:
    """The file from ``start``, a megabyte at a time. If ``packed``, its gzip or zlib streams."""
    with path.open("rb") as file:
        file.seek(start)
        if not packed:
            yield from iter(lambda: file.read(MEGABYTE), b"")
            return
        data = file.read(MEGABYTE)
        while True:
            stream = zlib.decompressobj(32 + zlib.MAX_WBITS)
            while not stream.eof:
                if not data:
                    raise InputError(_TRUNCATED)
                yield stream.decompress(data, MEGABYTE)
                data = stream.unused_data or stream.unconsumed_tail or file.read(MEGABYTE)
            if not data.startswith(b"\x1f"):  # parallel compressors write several gzip streams
                return


def read_nrrd(path: Path) -> Image:
    import SimpleITK as sitk

    storage, header = _nrrd_header(next(_chunks(path, 0, packed=False)))
    reader = sitk.ImageFileReader()
    reader.SetImageIO("NrrdImageIO")
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    check_grid(reader.GetSize(), reader.GetNumberOfComponents())
    width = sitk.Image(1, 1, reader.GetPixelID()).GetSizeOfPixelComponent()
    require_voxels(path, storage, reader.GetSize(), width)
    # ITK ignores the units, and takes a grid without an anatomical space for LPS.
    stated = "".join(re.findall(r"(?im)^(?:space ?)?units:(.*)", header))
    units = {millimetres_in(unit) for unit in re.findall(r'"([^"]*)"', stated) if unit} or {1.0}
    if len(units) > 1:
        raise InputError("The image's axes have different units. Save it in mm.")
    sided = re.search(r"(?im)^space: +(left-|right-|RAS|LAS|LPS)", header)
    return Image(from_itk(reader.Execute(), units.pop()), sided=bool(sided))


def _nrrd_header(start: bytes) -> tuple[Storage, str]:
    """Where the voxels lie, and the header's text. A header that ITK must not see is refused."""
    end = re.search(rb"\n\r?\n", start)
    header = start[: end.start()] if end else start
    if re.search(rb"(?im)^data ?file:", header):
        raise InputError(_ELSEWHERE)
    fields = [line for line in header.splitlines() if not re.match(rb"#|[^:]+:=|content: ", line)]
    encoding = re.search(rb"(?im)^encoding: +(\w+)", header)
    if not (end and encoding and header.startswith(b"NRRD")) or max(map(len, fields)) > 400:
        raise InputError(_BAD_HEADER)
    name = encoding[1].lower()
    is_text = name in (b"ascii", b"text", b"txt")
    storage = Storage(end.end(), name in (b"gz", b"gzip"), width=1 if is_text else None)
    return storage, header.decode(errors="replace")


def read_mha(path: Path) -> Image:
    start = next(_chunks(path, 0, packed=False))
    end = re.search(rb"(?m)^ElementDataFile *=(.*)\n", start)
    if not end:
        raise InputError(_BAD_HEADER)
    if end[1].strip().upper() != b"LOCAL":
        raise InputError(_ELSEWHERE)
    lines = (line.partition("=") for line in start[: end.start()].decode("latin-1").split("\n"))
    fields = {key.strip(): value.split() for key, _, value in lines}

    def field(*synonyms: str, default: str = "") -> list[str]:
        return next((fields[key] for key in synonyms if key in fields), default.split())

    def flag(*synonyms: str, default: str = "False") -> bool:
        return field(*synonyms, default=default)[0][0] in "Tt1"

    size = tuple(map(int, fields["DimSize"]))
    check_grid(size, int(field("ElementNumberOfChannels", default="1")[0]))
    if not flag("BinaryData", default="True"):
        raise InputError("The file has its voxels as text. Save it as binary.")
    order = ">" if flag("BinaryDataByteOrderMSB", "ElementByteOrderMSB") else "<"
    kind = np.dtype(order + _MHA_TYPES[fields["ElementType"][0].removeprefix("MET_")])
    storage = Storage(end.end(), flag("CompressedData"))
    values = read_voxels(path, storage, size, kind).reshape(size[2::-1])
    origin = np.array(field("Offset", "Position", "Origin", default="0 0 0"), float)[:3]
    spacing = np.array(field("ElementSpacing", "ElementSize", default="1 1 1"), float)[:3]
    turn = field("TransformMatrix", "Rotation", "Orientation")
    axes = np.array(turn, float).reshape(len(size), len(size))[:3, :3] if turn else np.eye(3)
    steps = axes * spacing.reshape(3, 1)
    values = values.astype(kind.newbyteorder("="), copy=False)
    return Image(from_lps(values, origin.reshape(3), steps[::-1]), sided=bool(turn))
