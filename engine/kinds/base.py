"""What every kind of reference takes and gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ..arrays import Array
from ..centiles.columns import Choices
from ..progress import Progress, silent
from ..provenance import Provenance
from ..validation import Table, Validation


class Reference(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def sources(self) -> list[Provenance]: ...

    @property
    def validation(self) -> Validation | None: ...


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
    side: str | None = None
    circumference: float | None = None
    choices: Choices = field(default_factory=Choices)


@dataclass(frozen=True)
class Outcome:
    """The result of a verb: ``data`` is JSON, ``text`` is for reading, and ``write`` saves it."""

    data: dict[str, Any]
    text: str
    write: Callable[[Path], None]


@dataclass(frozen=True)
class Picture:
    """A surface or, without ``faces``, points. ``values`` colour its vertices, in ``unit``."""

    points: Array
    faces: Array | None = None
    values: Array | None = None
    unit: str = ""
    translucent: bool = False


@dataclass(frozen=True)
class Shown(Outcome):
    """An outcome that the Shapes page can show. Each of ``views`` is a few pictures in one frame.

    ``suffixes`` are the formats that ``write`` suits, and ``scores`` the subject's modes in SDs.
    """

    sentences: list[str]
    tables: list[Table]
    views: dict[str, list[Picture]]
    suffixes: tuple[str, ...]
    scores: Array | None = None


@dataclass(frozen=True)
class Exhibit:
    """A model for the Shapes page: ``mean`` is ``(n, d)`` and ``modes`` ``(M, n, d)``, at one SD each.

    ``shares`` is each mode's share of the variance.
    """

    mean: Array
    modes: Array
    shares: Array
    faces: Array | None = None


@dataclass(frozen=True)
class Study:
    """What `fit` and `validate` are told about a cohort.

    ``exclude`` names observations to leave out. An upload is ``confined``: its table may name no
    file outside its own folder. ``session`` keeps what is cached for one browser apart.
    """

    cohort: Path
    title: str = ""
    method: str | None = None
    value: str | None = None
    keep_size: bool = False
    scheduler: str | None = None
    choices: Choices = field(default_factory=Choices)
    exclude: tuple[str, ...] = ()
    simulated: bool = False
    confined: bool = False
    session: str = ""
    progress: Progress = silent

    def provenance(
        self, sample_size: str, ages: str, definitions: str, limits: Iterable[str] = ()
    ) -> Provenance:
        return Provenance(
            self.title or self.cohort.stem,
            "simulated" if self.simulated else "fitted",
            "Simulated subjects" if self.simulated else "The cohort of whoever fitted it",
            sample_size,
            ages,
            definitions,
            limits=tuple(limits),
        )


@dataclass(frozen=True)
class Review:
    """One observation of a cohort, for its owner to look at. It is no part of the reference.

    ``name`` is what `Study.exclude` takes. ``points`` is ``(n, 2 or 3)``, and a surface if there
    are ``faces``. ``problem`` says why it was left out, and ``doubt`` why it deserves a look.
    ``scores`` are its modes in SDs.
    """

    name: str
    points: Array | None = None
    faces: Array | None = None
    problem: str = ""
    doubt: str = ""
    scores: Array | None = None


@dataclass(frozen=True)
class Fitted:
    """A reference, with what its maker should be told."""

    reference: Any
    warnings: tuple[str, ...] = ()
    reviews: tuple[Review, ...] = ()


@dataclass(frozen=True)
class Kind:
    """A kind of reference: its type and its verbs.

    ``methods`` describes each, the default first. ``validate`` tests a reference on another
    cohort. The fit's own validation is the reference's ``validation``. ``sample`` writes a
    simulated cohort, of ``count`` subjects if given, into a folder and returns the study of it.
    ``cohort`` says what a cohort consists of. ``options`` names the fields of `Study` that only
    this kind reads, and ``asks`` those of `Subject` that its `project` uses.
    """

    name: str
    reference: Any
    methods: dict[str, str]
    fit: Callable[[Study], Fitted]
    project: Callable[[Any, Subject], Outcome]
    validate: Callable[[Any, Study], Validation]
    sample: Callable[..., Study]
    cohort: str
    options: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    holds_individuals: bool = False
    exhibit: Callable[[Any], Exhibit] | None = None
