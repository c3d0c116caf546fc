"""One child's record as it was typed."""

import base64
import re
from dataclasses import dataclass, field
from functools import cached_property

from ..centiles.change import CLINIC_TAPE_ERROR
from ..cranium.faceless import without_face
from ..cranium.scan import CIRCUMFERENCE, Scan
from ..errors import InputError
from ..io.archive import pack, unpack
from ..io.guards import refusing
from ..samples.children import CHILDREN
from ..versions import since
from ..visits.fields import PARENTS
from ..visits.measures import Units, measure_named
from .identity import Doubt

MAX_VISITS = 200
MAX_SCANS = 20
SIMULATED = "Simulated sample"
OPTIONAL = ("posture", "head_length", "head_width", "oedema")
"""The fields of a visit that few users need."""
EVENTS = ("helmet", "operation")
"""The fields of a record that hold the date or age of a treatment."""


def unit_of(name: str, units: Units) -> str:
    """That of a bare number in a field of the record."""
    return measure_named("length" if name in PARENTS else name, units).unit


@dataclass(frozen=True)
class Visit:
    """``when`` is a date, or an age with its unit."""

    when: str = ""
    head: str = ""
    length: str = ""
    weight: str = ""
    posture: str = ""
    head_length: str = ""
    head_width: str = ""
    oedema: str = field(default="", metadata=since(2))


@dataclass(frozen=True)
class KeptScan:
    """A scan in a child's record. ``data`` is its archive in base 64, so that a tab can hold it.

    With no ``when``, the age in its header holds. ``name`` is its file's, and ``moved`` names the
    landmarks that the user placed. The user has ``confirmed`` that it is this child's, in spite
    of those doubts.
    """

    when: str
    data: str
    name: str = field(default="", metadata=since(2))
    moved: tuple[str, ...] = field(default=(), metadata=since(2))
    simulated: bool = field(default=False, metadata=since(2))
    confirmed: tuple[Doubt, ...] = field(default=(), metadata=since(3))

    @classmethod
    def of(cls, when: str, scan: Scan) -> "KeptScan":
        return cls(when, base64.b64encode(pack("scan", without_face(scan))).decode())

    @cached_property
    def scan(self) -> Scan:
        with refusing("A scan in the record is damaged."):
            return unpack(base64.b64decode(self.data)).restored(Scan)

    def as_visit(self) -> Visit:
        """Its measures that a tape and calipers would give."""
        measures, age = self.scan.measures, self.scan.header.age
        when = self.when.strip() or ("" if age is None else f"{age}d")
        if CIRCUMFERENCE not in measures:
            return Visit(when)
        sizes = {
            f"head_{name}": f"{measures[f'skin_{name}_mm']:.2f}"
            for name in ("length", "width")
            if f"skin_{name}_mm" in measures
        }
        return Visit(when, f"{measures[CIRCUMFERENCE] / 10:.3f} cm", **sizes)


@dataclass(frozen=True)
class Case:
    """``treated`` means after surgery or a helmet. ``tape_error`` is an SD in mm.

    ``units`` are those of a bare number, and those in which results are written.
    """

    label: str = ""
    sex: str = ""
    birth_date: str = ""
    gestation: str = ""
    reference: str = "who"
    head: str = "head"
    treated: bool = False
    tape_error: float = CLINIC_TAPE_ERROR
    visits: tuple[Visit, ...] = (Visit(),)
    scans: tuple[KeptScan, ...] = ()
    mother_head: str = field(default="", metadata=since(2))
    father_head: str = field(default="", metadata=since(2))
    mother_height: str = field(default="", metadata=since(2))
    father_height: str = field(default="", metadata=since(2))
    units: Units = field(default="metric", metadata=since(2))
    helmet: str = field(default="", metadata=since(2))
    operation: str = field(default="", metadata=since(2))

    def __post_init__(self) -> None:
        if len(self.visits) > MAX_VISITS:
            raise InputError(f"A child's record holds at most {MAX_VISITS} visits.")
        if len(self.scans) > MAX_SCANS:
            raise InputError(f"A child's record holds at most {MAX_SCANS} scans.")

    @property
    def simulated(self) -> bool:
        return self.label == SIMULATED or any(one.simulated for one in self.scans)

    def file_name(self, ending: str) -> str:
        """That of an export, which says whose it is."""
        own = re.sub(r"\W+", "-", self.label)[:60].strip("-")
        return f"{own}-{ending}" if own else ending


CASES = {
    name: Case(SIMULATED, own[0], own[1], own[2], visits=tuple(Visit(*visit) for visit in visits))
    for name, (own, *visits) in CHILDREN.items()
}
