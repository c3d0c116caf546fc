"""`measure`: one scan, or a table of many."""

import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..centiles.reference import CentileReference
from ..cranium.reading import Reading
from ..cranium.reference import HeadReference
from ..errors import InputError
from ..io.export import append_columns, csv_text, write_table
from ..io.tables import TABLES
from ..progress import Progress, silent, within
from .base import Outcome, Subject
from .cohorts import Member, read_cohort
from .scans import (
    Opened,
    given_landmarks,
    open_scan,
    reading_data,
    reading_of,
    reading_row,
    reading_text,
    scans_in,
)


def read_subject(
    subject: Subject, head: HeadReference, centiles: CentileReference, progress: Progress = silent
) -> tuple[Opened, Reading]:
    assert subject.file is not None
    given = given_landmarks(subject.file, subject.landmarks)
    opened = open_scan(subject.file, given, progress)
    if unknown := sorted(given.keys() - opened.scan.landmarks.keys()):
        raise InputError(
            f"“{unknown[0]}” is not a landmark of this scan: {', '.join(opened.scan.landmarks)}."
        )
    more = {"gestation": subject.gestation, "treated": subject.treated}
    return opened, reading_of(opened.scan, head, centiles, subject.sex, subject.age, **more)


@dataclass(frozen=True)
class Measured(Outcome):
    """The outcome for one scan. ``write`` saves its measures as a table."""

    opened: Opened
    reading: Reading


def measure_one(
    subject: Subject, head: HeadReference, centiles: CentileReference, progress: Progress
) -> Measured:
    opened, reading = read_subject(subject, head, centiles, progress)
    write = partial(write_table, pd.DataFrame([reading_row(reading)]))
    return Measured(reading_data(reading), reading_text(reading), write, opened, reading)


def is_many(paths: list[Path]) -> bool:
    return len(paths) > 1 or paths[0].suffix.lower() in TABLES or len(scans_in(paths[0])) > 1


def measure_many(
    paths: list[Path],
    subject: Subject,
    head: HeadReference,
    centiles: CentileReference,
    progress: Progress,
) -> Outcome:
    """Files, folders of them, or a cohort's table. A scan that is refused gets a note."""
    if len(paths) == 1 and paths[0].suffix.lower() in TABLES:
        table, members = read_cohort(paths[0])
    else:
        members = [Member("", str(file), file) for path in paths for file in scans_in(path)]
        table = pd.DataFrame({"file": [member.name for member in members]})
    rows = []
    for index, member in enumerate(members):
        own: dict[str, Any] = {
            "file": member.file,
            "landmarks": member.landmarks,
            "gestation": member.gestation,
        }
        own |= {
            name: value
            for name, value in (("sex", member.sex), ("age", member.age))
            if value is not None
        }
        stage = within(
            progress, index / len(members), (index + 1) / len(members), f"Scan {index + 1}: "
        )
        try:
            if member.problem:
                raise InputError(member.problem)
            rows.append(
                reading_row(read_subject(replace(subject, **own), head, centiles, stage)[1])
            )
        except InputError as error:
            rows.append({"note": str(error)})
    frame = with_columns(table, rows)
    data = {"rows": json.loads(frame.to_json(orient="records"))}
    return Outcome(data, csv_text(frame), partial(write_table, frame))


def with_columns(table: pd.DataFrame, rows: list[dict[str, Any]]) -> pd.DataFrame:
    """The table with each row's results beside it, the note last."""
    added = pd.DataFrame(rows, index=table.index)
    return append_columns(table, {name: added[name] for name in sorted(added, key="note".__eq__)})
