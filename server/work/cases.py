"""Work that opens a child's record: from a case file, or from a row of the table on Cohort."""

from dataclasses import dataclass
from pathlib import Path

from ...engine.centiles.reference import CentileReference
from ...engine.centiles.scored_table import ScoredTable
from ...engine.clinic.case_files import case_from_table, read_case
from ...engine.cohorts.sources import Source
from ...engine.cohorts.tables import score_source
from ...engine.errors import InputError
from ...engine.samples.children import simulated_clinic
from .. import references
from .drafts import Drop, TableDraft
from .records import Record
from .tickets import Outcome, Work


@dataclass(frozen=True)
class OpenCase(Work):
    drop: Drop

    def outcome(self, folder: Path) -> Outcome:
        return Outcome(record=Record.of(read_case(self.drop.path)))

    def worded(self, problem: str) -> str:
        return self.drop.named(problem)


@dataclass(frozen=True)
class ClinicDraft(TableDraft):
    """A table of visits on Cohort, with its ``reference``, and the ``measure`` and ``view`` on show."""

    reference: str = "who"
    measure: str = ""
    view: str = "z"

    @property
    def source(self) -> Source:
        if self.sample:
            return simulated_clinic().astype(str)
        if self.drop is None:
            raise InputError("Drop in a table first.")
        return self.drop.path

    @property
    def centiles(self) -> CentileReference:
        among = references.offered(CentileReference)
        return references.named_or_first(self.reference, CentileReference, among)

    @property
    def scored(self) -> ScoredTable:
        return score_source(self.source, self.centiles, self.choices)


@dataclass(frozen=True)
class OpenRow(Work):
    """Open the child that a ``row`` of the table belongs to."""

    clinic: ClinicDraft
    row: int

    def outcome(self, folder: Path) -> Outcome:
        case = case_from_table(self.clinic.scored, self.row, self.clinic.reference)
        return Outcome(record=Record.of(case), page="/")
