"""The format version of stored files, and the version that each stored field came with."""

from dataclasses import fields
from math import inf
from typing import Any

FORMAT_VERSION = 3

NEVER_STORED = {"since": inf}
"""The metadata of a dataclass field that no file holds."""


def since(version: int) -> dict[str, int]:
    """The metadata of a dataclass field that older files lack. They get its default."""
    return {"since": version}


def keys_of(stored: Any, version: int) -> list[str]:
    """The fields of a dataclass that a file of this version holds."""
    return [one.name for one in fields(stored) if one.metadata.get("since", 1) <= version]
