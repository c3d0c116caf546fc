"""The verbs, for any kind of reference."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..centiles.categories import parse_sex
from ..centiles.columns import Choices
from ..centiles.reference import CentileReference
from ..io.quantities import parse_age, parse_gestation
from ..progress import Progress, silent
from . import centiles, kind_named
from .base import Outcome, Subject
from .library import open_reference


def reference(name: str | Path) -> Any:
    """``who``, ``cdc``, ``head``, or the path of a reference file."""
    return open_reference(name).reference


def score(
    table: pd.DataFrame | Path | str,
    reference: Any = "who",
    choices: Choices | None = None,
    *,
    tape_error: float | None = None,
) -> pd.DataFrame:
    """The table with its z-scores, centiles and notes. Its ``attrs`` hold the remarks."""
    results = centiles.score(table, reference, choices, tape_error=tape_error)
    frame = results.frame()
    frame.attrs["remarks"] = results.remarks
    return frame


def project(reference: str | Path, subject: str | Path | None = None, **told: Any) -> Outcome:
    """A subject against a reference. The options are those of `describe_subject`."""
    entry = open_reference(reference)
    return kind_named(entry.kind).project(entry.reference, describe_subject(subject, **told))


def measure(
    *scans: str | Path,
    reference: str | Path = "who",
    head: str | Path = "head",
    progress: Progress = silent,
    **told: Any,
) -> Outcome:
    """Measure a scan. Several, a folder of them or a cohort's table give a table."""
    from ..cranium.reference import HeadReference
    from .measuring import is_many, measure_many, measure_one

    centiles = open_reference(reference).as_type(CentileReference, "Scores need centiles.")
    shape = open_reference(head).as_type(HeadReference, "A comparison needs a reference of heads.")
    paths, subject = [Path(scan) for scan in scans], describe_subject(scans[0], **told)
    if is_many(paths):
        return measure_many(paths, subject, shape, centiles, progress)
    return measure_one(subject, shape, centiles, progress)


def describe_subject(
    file: str | Path | None,
    *,
    sex: str | None = None,
    age: str | None = None,
    to_age: str | None = None,
    gestation: str | None = None,
    treated: bool = False,
    landmarks: str | Path | None = None,
    choices: Choices | None = None,
) -> Subject:
    """Ages are written ``14d``, ``6w``, ``6mo`` or ``1.5y``, and a gestation ``32+4``."""
    return Subject(
        file=None if file is None else Path(file),
        sex=None if sex is None else parse_sex(sex),
        age=None if age is None else parse_age(age),
        to_age=None if to_age is None else parse_age(to_age),
        gestation=float("nan") if gestation is None else parse_gestation(gestation),
        treated=treated,
        landmarks=None if landmarks is None else Path(landmarks),
        choices=choices or Choices(),
    )
