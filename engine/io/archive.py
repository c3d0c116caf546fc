"""The container of reference and case files: a zip of one JSON document and plain arrays."""

import dataclasses
import io
import json
import zipfile
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..versions import FORMAT_VERSION, keys_of
from .files import MEGABYTE, atomic_write, check_file, check_zip, read_member
from .guards import naming, refusing

MAX_BYTES = 2000 * MEGABYTE

_NOT_OURS = "This is not a Calvaria file, or it is damaged or truncated."

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Document:
    """What a file holds, as plain dicts, lists and arrays."""

    kind: str
    content: Any
    version: int

    def restored(self, expected: type[T]) -> T:
        """Rebuild its dataclasses. Each must have exactly the keys of the file's version."""
        value = restore(expected, self.content)
        with refusing():
            _require_keys(value, self.content, self.version)
        return value


def pack(kind: str, content: Any, *, compress: bool = True) -> bytes:
    """Nested dataclasses, dicts, sequences and arrays as bytes. Equal content gives equal bytes."""
    arrays: dict[str, Array] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = f"{len(arrays)}.npy"
            arrays[name] = value
            return {"$array": name}
        if isinstance(value, np.generic):
            return value.item()
        return {name: getattr(value, name) for name in keys_of(value, FORMAT_VERSION)}

    document = {"format": "calvaria", "version": FORMAT_VERSION, "kind": kind, "content": content}
    members = {"document.json": json.dumps(document, default=encode, indent=1).encode()}
    for name, array in arrays.items():
        stream = io.BytesIO()
        np.save(stream, np.ascontiguousarray(array), allow_pickle=False)
        members[name] = stream.getvalue()
    packed = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=3)
    return packed.getvalue()


def unpack(data: bytes) -> Document:
    """Read the bytes that `pack` gave, in this or an earlier format version."""
    with refusing(_NOT_OURS), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_zip(archive, len(data), limit=MAX_BYTES)
        unread = set(archive.namelist())

        def decode(value: dict[str, Any]) -> Any:
            if value.keys() != {"$array"}:
                return value
            unread.remove(value["$array"])  # each is named once, so the zip's size bounds memory
            stream = io.BytesIO(read_member(archive, value["$array"]))
            return np.lib.format.read_array(stream, allow_pickle=False)

        document = json.loads(read_member(archive, "document.json"), object_hook=decode)
        version, kind, content = int(document["version"]), document["kind"], document["content"]
        if version not in range(1, 1000) or not isinstance(kind, str) or len(kind) > 40:
            raise InputError(_NOT_OURS)
        if version > FORMAT_VERSION:
            raise InputError(f"This file has format version {version}. Update Calvaria to open it.")
        if document.keys() != {"format", "version", "kind", "content"}:
            raise InputError(_NOT_OURS)
        return Document(
            kind, _migrated_scan(content, version) if kind == "scan" else content, version
        )


def _migrated_scan(scan: dict[str, Any], version: int) -> dict[str, Any]:
    if version < 2:  # the header's sex, as a letter, and its age were fields of the scan
        sex, age = {"M": 0, "F": 1}.get(scan.pop("sex")), scan.pop("age")
        scan["header"] = {"sex": sex, "age": age, "gestation": None, "treated": False}
    if version < 3 and scan["modality"] == "photo" and scan["skin"] is None:
        scan["modality"] = "bone"
    return scan


def _require_keys(value: Any, stored: Any, version: int) -> None:
    """A key that is lost or misspelt would leave its field at the default, and change a score."""
    if isinstance(stored, list):
        for pair in zip(value, stored, strict=True):
            _require_keys(*pair, version)
    elif isinstance(stored, dict):
        if dataclasses.is_dataclass(value):
            known, value = set(keys_of(value, version)), vars(value)
            if unknown := sorted(stored.keys() - known):
                raise InputError(
                    f"This Calvaria file is damaged: format version {version} has no "
                    f"“{unknown[0][:40]}”."
                )
            if lost := sorted(known - stored.keys()):
                raise InputError(f"This Calvaria file is damaged: “{lost[0]}” is missing.")
        for own, held in stored.items():
            _require_keys(value.get(own), held, version)


def restore(expected: type[T], content: Any) -> T:
    """Rebuild and check the dataclasses of unpacked content."""
    from pydantic import ValidationError

    adapter = _adapter(expected)  # type: ignore[arg-type]
    with refusing("This Calvaria file is damaged: its parts do not fit together."):
        try:
            return adapter.validate_python([content])[0]
        except ValidationError as error:
            first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause
        part = ".".join(map(str, first["loc"][1:]))
        fault = "missing" if first["type"] == "missing" else "not valid"
        raise InputError(f"This Calvaria file is damaged: “{part or 'content'}” is {fault}.")


def write_archive(path: Path, kind: str, content: Any) -> None:
    with atomic_write(path) as scratch:
        scratch.write_bytes(pack(kind, content))


def read_archive(path: Path) -> Document:
    check_file(path, limit=MAX_BYTES)
    with naming(path):
        return unpack(path.read_bytes())


@cache
def _adapter(expected: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(list[expected], config=ConfigDict(arbitrary_types_allowed=True))
