"""A child's record as the tab sends it. ``assets/tab/5-records.js`` keeps and changes it."""

from dataclasses import dataclass, field
from functools import cached_property

from ...engine.centiles.reference import CentileReference
from ...engine.clinic.assessment import SCORED, Assessment, assess
from ...engine.clinic.case import OPTIONAL, Case
from ...engine.clinic.course import Pair
from ...engine.cranium.reference import HeadReference
from .. import references
from .drafts import Drop


@dataclass(frozen=True)
class Held:
    """Where a job has left a scan in full."""

    job: str
    index: int


@dataclass(frozen=True)
class ScanFile:
    """A scan's file, and how it is measured. It is the ``only`` one of that name in its ``drop``.

    ``unit`` and ``bone`` concern a ``mesh``. ``sample`` names simulated scans, which need no drop.
    """

    drop: Drop | None = None
    only: str | None = None
    unit: str = ""
    bone: bool = False
    landmarks: dict[str, list[float]] = field(default_factory=dict)
    mesh: bool = True
    sample: str = ""
    held: Held | None = None


@dataclass(frozen=True)
class View:
    """How the user has chosen to see this child. ``shown`` and ``against`` are keys of scans."""

    shown: str = ""
    against: str = ""
    mode: str = ""
    landmark: str = ""
    size_removed: bool = True
    grow_held: bool = False
    ghost: bool = True
    more_columns: bool = False


@dataclass(frozen=True)
class Record:
    """The ``case``, with a key for each of its visits and scans, and each scan's file if it has one."""

    id: str = ""
    case: Case = field(default_factory=Case)
    view: View = field(default_factory=View)
    visit_keys: tuple[str, ...] = ()
    scan_keys: tuple[str, ...] = ()
    files: tuple[ScanFile | None, ...] = ()

    @classmethod
    def of(cls, case: Case) -> "Record":
        """For the tab to open, and to give an identity."""
        more = any(getattr(visit, name) for visit in case.visits for name in OPTIONAL)
        return cls(case=case, view=View(more_columns=more))

    @cached_property
    def assessment(self) -> Assessment:
        """A record from another server may name a reference that this one lacks: the first serves."""
        centiles = references.named_or_first(
            self.case.reference, CentileReference, child_centiles()
        )
        heads = references.offered(HeadReference)
        return assess(
            self.case, centiles, references.named_or_first(self.case.head, HeadReference, heads)
        )

    @cached_property
    def pair(self) -> Pair | None:
        """The scans that the page, the report and each download tell of."""
        places = {key: index for index, key in enumerate(self.scan_keys)}
        return self.assessment.pair(places.get(self.view.shown), places.get(self.view.against))


def child_centiles() -> dict[str, str]:
    """The title of each reference that can score something in a child's record, by name."""
    return references.offered(CentileReference, lambda one: not SCORED.isdisjoint(one.measures))
