"""What every kind of reference takes and gives."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from ..arrays import Array
from ..centiles.reference import CentileReference
from ..child import Child
from ..cohorts.cohort import Review, Study
from ..cohorts.members import Member
from ..cohorts.sources import Source, is_table, name_of
from ..errors import InputError, refuse_unused
from ..io.archive import write_archive
from ..io.files import keep_inputs, shown
from ..provenance import Provenance
from ..result import Result
from ..samples import Sample
from ..validation import Validation
from ..visits.columns import Choices


class Reference(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def sources(self) -> list[Provenance]: ...

    @property
    def validation(self) -> Validation | None: ...


@dataclass(frozen=True)
class Subject:
    """What `project` is told. ``to_age`` is days since birth, and ``circumference`` mm.

    ``unit`` is that of a head's mesh, and ``fused`` a suture to model as fused.
    A ``confined`` table may name no file outside its own folder.
    """

    source: Source | None = None
    child: Child = field(default_factory=Child)
    to_age: float | None = None
    left: bool | None = None
    landmarks: Source | None = None
    circumference: float | None = None
    centiles: CentileReference | None = None
    choices: Choices | None = None
    series: str | None = None
    unit: str | None = None
    fused: str | None = None
    confined: bool = False

    def member(self, wanted: str) -> Member:
        """``wanted`` says what the subject's source must be."""
        if self.source is None:
            raise InputError(f"Give {wanted}.")
        return Member("", name_of(self.source), self.source, self.child, self.left, self.landmarks)

    def uses_only(self, options: Container[str], user: str) -> None:
        """Refuse any other option that was given, as it would change nothing."""
        given = (
            vars(self)
            | vars(self.child)
            | {"side": self.left, "treated": self.child.treated or None}
        )
        for name in ("source", "child", "left", "confined"):
            del given[name]
        refuse_unused(
            (name for name, value in given.items() if value is not None and name not in options),
            user,
        )


@dataclass(frozen=True)
class Exhibit:
    """A model's modes: ``mean`` is ``(n, d)`` and ``modes`` ``(M, n, d)``, at one SD each.

    ``shares`` is each mode's share of the variance.
    """

    mean: Array
    modes: Array
    shares: Array
    faces: Array | None = None


@dataclass(frozen=True, repr=False)
class Fitted:
    """A reference of a kind, with what its maker should be told."""

    kind: str
    reference: Any
    warnings: list[str]
    reviews: list[Review] = field(default_factory=list)
    how_read: list[str] = field(default_factory=list)
    inputs: tuple[Path, ...] = ()

    @property
    def remarks(self) -> list[str]:
        """On each observation that was left out or deserves a look, and then the warnings."""
        return [
            *(f"Left out, {one.name}: {one.problem}" for one in self.reviews if one.problem),
            *(f"Check {one.name}: {one.doubt}" for one in self.reviews if one.doubt),
            *(f"Warning: {warning}" for warning in self.warnings),
            *self.how_read,
        ]

    @property
    def result(self) -> Result:
        """The fit's own validation, and the remarks."""
        found = Result.of_validation(self.reference.validation)
        sentences = [self.reference.sources[0].summary, *found.sentences, *self.remarks]
        return replace(found, sentences=sentences, inputs=self.inputs)

    def write(self, path: str | Path) -> None:
        """Save the reference."""
        keep_inputs([Path(path)], self.inputs)
        write_archive(reference_path(path), self.kind, self.reference)

    def __repr__(self) -> str:
        return repr(replace(self.result, tables=[]))

    def _repr_html_(self) -> str:
        return self.result._repr_html_()


def reference_path(name: str | Path) -> Path:
    """Where a reference can be saved, and opened again."""
    path = Path(name)
    if not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write “{shown(path)}”: its folder does not exist.")
    if is_table(path):
        raise InputError(f"“{path.name}” is a table's name. End a reference's in .calvaria.")
    return path


@dataclass(frozen=True)
class Kind:
    """A kind of reference: its type and its verbs.

    ``methods`` describes each, the default first. ``validate`` tests a reference on another
    cohort. The fit's own validation is the reference's ``validation``. ``sample`` writes a
    simulated cohort, of ``count`` subjects if given, into a folder. ``cohort`` says what a cohort
    consists of. ``options`` names those of `fit` that not every kind has, and ``asks`` the
    options of `project` that this one uses.
    """

    reference: Any
    methods: dict[str, str]
    fit: Callable[[Study], Fitted]
    project: Callable[[Any, Subject], Result]
    validate: Callable[[Any, Study], Validation]
    sample: Callable[..., Sample]
    cohort: str
    options: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    holds_individuals: bool = False
    exhibit: Callable[[Any], Exhibit] | None = None
