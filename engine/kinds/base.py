"""What every kind of reference takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ..centiles.columns import Choices
from ..provenance import Provenance


class Reference(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def sources(self) -> list[Provenance]: ...


@dataclass(frozen=True)
class Subject:
    """What a verb is told about a subject. Ages are days since birth."""

    file: Path | None = None
    sex: int | None = None
    age: float | None = None
    to_age: float | None = None
    gestation: float = float("nan")
    treated: bool = False
    landmarks: Path | None = None
    choices: Choices = field(default_factory=Choices)


@dataclass(frozen=True)
class Outcome:
    """The result of a verb: ``data`` is JSON, ``text`` is for reading, and ``write`` saves it."""

    data: dict[str, Any]
    text: str
    write: Callable[[Path], None]


@dataclass(frozen=True)
class Kind:
    """A kind of reference: its type, and its verbs."""

    name: str
    reference: Any
    project: Callable[[Any, Subject], Outcome]
