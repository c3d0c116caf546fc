"""The work of the Build page: a fit, a fit without some subjects, and a test."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ...engine.errors import InputError
from ...engine.kinds import KINDS, kind_named
from ...engine.library import BUILT_IN, Entry
from .. import references
from ..jobs.build import Order, build, validate_upload
from ..jobs.uploads import without_notes
from ..models import Model
from .drafts import Draft, Menu, TableDraft
from .tickets import Job, Outcome


@dataclass(frozen=True)
class KindDraft(Draft):
    """The kind that is to be built. A ``method`` of another kind stands for this one's first."""

    kind: str = next(iter(KINDS))
    method: str = ""
    keep_size: bool = False
    base: str = ""


@dataclass(frozen=True)
class CohortDraft(TableDraft):
    """A cohort's files, its title, and the columns that a fit is to use."""

    title: str = ""
    value: str = ""
    group: str = ""
    site: str = ""
    covariate: str = ""

    @property
    def path(self) -> Path:
        if self.drop is None:
            raise InputError("Drop in a cohort first.")
        return without_notes(self.drop.path)


@dataclass(frozen=True)
class BuiltDraft(Draft):
    """What the user has chosen of a reference: its ``title`` when saved, and the subjects to ``use``.

    ``tested`` is the job that last tested it, on the files called ``tested_on``. ``saved`` is its
    name in the library.
    """

    title: str = ""
    consent: bool = False
    use: dict[str, bool] = field(default_factory=dict)
    page: str = "0"
    tested: str = ""
    tested_on: str = ""
    saved: str = ""

    @property
    def shareable(self) -> Entry:
        """The reference under its chosen title. One that holds individuals needs consent."""
        model, title = Model.named(self.of), self.title.strip()
        if kind_named(model.entry.kind).holds_individuals and not self.consent:
            raise InputError(
                "This reference holds the shape of each subject. Tick the box to confirm that you "
                "may share them."
            )
        return model.entry.titled(title) if title else model.entry


@dataclass(frozen=True)
class Fit(Job):
    """A fit, which the ``menu`` shows once it is done."""

    menu: Menu

    @abstractmethod
    def ordered(self) -> Order: ...

    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        return build, {"order": asdict(self.ordered())}

    def outcome(self, folder: Path) -> Outcome:
        return Outcome(changes=self.menu.changed(reference=folder.name))


@dataclass(frozen=True)
class FitCohort(Fit):
    """Fit the cohort's files or, if ``simulated``, the kind's sample, which has none of their choices."""

    kind: KindDraft
    cohort: CohortDraft
    simulated: bool = False

    def ordered(self) -> Order:
        chosen, cohort, kind = self.kind, self.cohort, kind_named(self.kind.kind)
        base = chosen.base
        if base and base not in BUILT_IN and "base" in kind.options:
            base = str(references.library().path(base))
        options: dict[str, Any] = {"keep_size": chosen.keep_size, "base": base}
        order = Order(chosen.kind, method=chosen.method if chosen.method in kind.methods else "")
        if not (self.simulated and cohort.drop):
            order = replace(order, title=cohort.title.strip())
        if not self.simulated:
            order = replace(order, cohort=str(cohort.path), choices=cohort.choices)
            options |= {name: getattr(cohort, name).strip() for name in ("value", "group", "site")}
            options["covariate"] = tuple(filter(None, map(str.strip, cohort.covariate.split(","))))
        # A field that the kind hides says nothing.
        return replace(order, **{k: v for k, v in options.items() if v and k in kind.options})


@dataclass(frozen=True)
class FitSample(Fit):
    kind: str

    def ordered(self) -> Order:
        return Order(self.kind)


@dataclass(frozen=True)
class FitAgain(Fit):
    """Fit a reference's cohort again, without the subjects that are unticked."""

    built: BuiltDraft

    def ordered(self) -> Order:
        order = Model.named(self.built.of).built.order
        use = dict.fromkeys(order.exclude, False) | self.built.use
        return replace(order, exclude=tuple(name for name, used in use.items() if not used))


@dataclass(frozen=True)
class TestReference(Job):
    built: BuiltDraft
    cohort: CohortDraft

    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        model, cohort = Model.named(self.built.of), self.cohort
        kind = model.entry.kind
        value = cohort.value.strip() if "value" in kind_named(kind).options else ""
        order = Order(kind, str(cohort.path), cohort.choices, value or None)
        return validate_upload, {
            "reference": str(model.path),
            "order": asdict(order),
            "trained": model.built.order.cohort,
        }

    def outcome(self, folder: Path) -> Outcome:
        title = self.cohort.drop.title if self.cohort.drop else ""
        return Outcome(changes=self.built.changed(tested=folder.name, tested_on=title))
