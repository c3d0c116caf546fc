"""The Scan page's card for dropping scans, and the scan of the open child that is on show."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...engine.clinic.case import SIMULATED, Case, KeptScan
from ...engine.clinic.course import Pair
from ...engine.clinic.reading import Reading
from ...engine.cohorts.scans import Opened
from ...engine.errors import InputError
from ...engine.samples.scans import SCANS
from ...server.work.records import Held, Record
from ...server.work.scan import opened_at
from .. import blocks, controls
from ..child.record import record_card
from ..scan_scenes import kept_surface
from ..transfer import Zone
from .many import MANY


@dataclass(frozen=True)
class Shown:
    """A record, and the ``pair`` of its scans that the user has chosen."""

    record: Record
    pair: Pair

    @classmethod
    def of(cls, record: Record) -> "Shown | None":
        return cls(record, record.pair) if record.pair else None

    @property
    def kept(self) -> KeptScan:
        return self.record.case.scans[self.pair.index]

    @property
    def reading(self) -> Reading:
        return self.pair.reading

    @property
    def other(self) -> Reading | None:
        return self.pair.other

    @property
    def held(self) -> Held | None:
        file = self.record.files[self.pair.index]
        return file.held if file else None

    @cached_property
    def opened(self) -> Opened:
        """In full while the server holds it, and after that as the record does."""
        if self.held:
            with suppress(InputError):
                return opened_at(self.held)
        scan = self.reading.scan
        return Opened(scan, scan.to_head.inverse.mesh(kept_surface(scan, scan.surfaces[-1])))


def scan_card(remarks: str) -> blocks.Component:
    boy = Record.of(Case(SIMULATED, "M"))
    return record_card(
        Zone(next=True, many=True, private=True).area(
            ["Drop ", controls.shown("whose"), " scans here, or choose them"],
            "3D photos (PLY, OBJ, STL, GLB), CT or MRI (DICOM, NIfTI, NRRD, MHA), all of one child.",
            folder=True,
        ),
        blocks.row(
            Zone(many=True, private=True).button("Add scans to this child"),
            MANY.button("Measure many children"),
            blocks.aside("Simulated:"),
            *(controls.action(name, "sample-scans", sample=name, record=boy) for name in SCANS),
        ),
        remarks=remarks,
        visits=False,
    )
