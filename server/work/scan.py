"""The work of the Scan page: one child's scans, their landmarks, and the scans of many children."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.child import Child
from ...engine.clinic.case import MAX_SCANS, Case, KeptScan
from ...engine.clinic.times import age_at, date_order, day_of_birth
from ...engine.cohorts.scans import Opened
from ...engine.errors import InputError
from ...engine.io.quantities import parse_gestation, parse_point
from ...engine.samples.scans import SCANS
from ..jobs.scan import measure_many, measure_sample, measure_upload, read_items, read_opened
from ..sessions import item
from .drafts import Draft, Drop
from .records import Held, ScanFile
from .tickets import Job, Outcome, ScanRow

_NO_FILE = "The record keeps a scan's map, and not its file."


def opened_at(held: Held) -> Opened:
    return read_opened(item(held.job), held.index)


@dataclass(frozen=True)
class Move:
    """A landmark's move, in one of four ways.

    It goes ``by`` mm of the head frame, to ``typed`` coordinates, ``at`` a point of the head frame,
    or to the ``click`` of a slice's number, x and y. The last two are on the scan as it was ``seen``.
    """

    name: str
    seen: Held | None = None
    by: tuple[float, float, float] | None = None
    typed: str | None = None
    at: tuple[float, float, float] | None = None
    click: tuple[int, float, float] | None = None

    def point(self, now: Held) -> list[float]:
        """Where it is to lie, in the file's frame. A nudge starts from the scan as it is ``now``."""
        if self.typed is not None:
            return parse_point(self.typed, 3)
        opened = opened_at(now if self.by else self.seen or now)
        to_head, landmarks = opened.scan.to_head, opened.scan.landmarks
        if self.name not in landmarks:
            raise InputError("Choose a landmark of this scan first.")
        if self.click:
            return opened.slices[self.click[0]].point(*self.click[1:]).tolist()
        target = to_head(landmarks[self.name]) + self.by if self.by else np.array(self.at)
        return to_head.inverse(target).tolist()


@dataclass(frozen=True)
class MeasureScans(Job):
    """Measure the scans of a row's ``file``, or its one scan again.

    ``name`` and ``when`` are the row's. The ``child`` comes without the record's ``others``.
    """

    file: ScanFile
    name: str
    when: str
    child: Case
    others: int
    move: Move | None = None

    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        file = self.file
        if file.sample:
            return measure_sample, {"sample": file.sample}
        if file.drop is None:
            raise InputError(_NO_FILE)
        return measure_upload, {
            "path": str(file.drop.path),
            "only": file.only,
            "room": MAX_SCANS - self.others,
            "landmarks": self._landmarks,
            "unit": file.unit or None,
            "bone": file.bone,
            "age": self._corrected_age,
        }

    def outcome(self, folder: Path) -> Outcome:
        rows, items, sample = [], read_items(folder), SCANS.get(self.file.sample)
        drop, landmarks = self.file.drop or Drop(folder.name), self._landmarks
        for index, one in enumerate(items):
            name = one.name if sample else drop.names.get(one.name, self.name)
            file = replace(
                self.file,
                drop=Drop(drop.upload, name, {one.name: name}),
                only=one.name,
                landmarks=landmarks,
                mesh=one.mesh,
                sample="",
            )
            if one.problem:
                rows.append(ScanRow(KeptScan("", "", name), file, self.worded(one.problem)))
                continue
            kept = KeptScan.of(
                sample.ages[index] if sample else "", read_opened(folder, index).scan
            )
            kept = replace(kept, name=name, moved=tuple(landmarks), simulated=bool(sample))
            rows.append(ScanRow(kept, replace(file, held=Held(folder.name, index))))
        return Outcome(scans=rows)

    def worded(self, problem: str) -> str:
        return self.file.drop.named(problem) if self.file.drop else problem

    @property
    def _landmarks(self) -> dict[str, list[float]]:
        if not (self.move and self.file.held):
            return self.file.landmarks
        return self.file.landmarks | {self.move.name: self.move.point(self.file.held)}

    @property
    def _corrected_age(self) -> float | None:
        """It only helps to tell a mesh's unit."""
        case = self.child
        with suppress(InputError):
            order = date_order(case, self.when)
            age = age_at(self.when, day_of_birth(case.birth_date, order), order)
            gestation = parse_gestation(case.gestation) if case.gestation.strip() else None
            return Child(age=age, gestation=gestation).corrected_age
        return None


@dataclass(frozen=True)
class ManyDraft(Draft):
    """The drop of each job that has measured many children, by the job's name."""

    tables: dict[str, Drop] = field(default_factory=dict)


@dataclass(frozen=True)
class MeasureMany(Job):
    many: ManyDraft
    drop: Drop

    def order(self) -> tuple[Callable[..., None], dict[str, Any]]:
        return measure_many, {"path": str(self.drop.path)}

    def outcome(self, folder: Path) -> Outcome:
        return Outcome(changes=self.many.changed(tables={folder.name: self.drop}))

    def worded(self, problem: str) -> str:
        return self.drop.named(problem)
