"""Reading and writing files safely."""

import os
import secrets
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import charset_normalizer

from ..errors import DISK_FULL, InputError, is_disk_full

MEGABYTE = 1_000_000


def shown(path: Path) -> str:
    """As a user typed it. An absolute path may be a server's, so of that only the name."""
    return path.name if path.is_absolute() else str(path)


def files_among(inputs: Iterable[object]) -> tuple[Path, ...]:
    """Pick those that name a file, within lists too, as absolute paths."""
    flat = (one for given in inputs for one in (given if isinstance(given, list) else [given]))
    paths = (Path(one) for one in flat if isinstance(one, str | os.PathLike))
    return tuple(path.absolute() for path in paths if path.is_file())


def keep_inputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Refuse to write over an input, under any of its names, or to write one file twice."""
    wanted = [path for path in outputs if path]
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise InputError("Two outputs have the same name. Give each its own.")
    read = files_among(inputs)
    for path in wanted:
        if path.exists() and any(map(path.samefile, read)):
            raise InputError(
                f"“{shown(path)}” is an input, and would be overwritten. Choose another name."
            )


def check_file(path: Path, *, limit: int) -> None:
    """Refuse a file that is missing, empty, or larger than ``limit`` bytes."""
    if not path.is_file():
        raise InputError(f"There is no file “{shown(path)}”.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"“{path.name}” is empty.")
    if size > limit:
        raise InputError(
            f"“{path.name}” has {size / MEGABYTE:,.0f} MB. The limit is {limit // MEGABYTE:,} MB."
        )


def check_zip(
    archive: zipfile.ZipFile, size: int, *, limit: int, count: int = 20_000, ratio: int = 200
) -> None:
    """Refuse, without unpacking it, a zip of more than ``limit`` bytes or ``count`` files.

    ``size`` is the zip's own. Only a decompression bomb unpacks to over ``ratio`` times that.
    """
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if len(members) > count:
        raise InputError(f"The zip holds {len(members):,} files. The limit is {count:,}.")
    if unpacked > limit:
        raise InputError(f"The file unpacks to more than the limit of {limit // MEGABYTE:,} MB.")
    if unpacked > max(10 * MEGABYTE, ratio * size):
        raise InputError(f"The file unpacks to more than the limit of {ratio} times its size.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError("The file is protected by a password. Give it without one.")
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InputError("The zip is damaged or unusually compressed. Unpack it, or zip it again.")


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than its stated size is unpacked, which `ZipFile.read` does not ensure."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def read_text(path: Path) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252."""
    match = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None:
        raise InputError(f"“{path.name}” is not a text file.")
    return str(match)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only once it is written whole."""
    scratch = path.with_name(f".{secrets.token_hex(6)}{''.join(path.suffixes[-2:])}")
    try:
        scratch.touch()
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        reason = f"Cannot write “{shown(path)}”: {error.strerror or error}."
        raise InputError(DISK_FULL if is_disk_full(error) else reason) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
