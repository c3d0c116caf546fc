"""The verbs, for any kind of reference."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..centiles.categories import parse_sex
from ..centiles.columns import Choices
from ..centiles.reference import CentileReference
from ..errors import InputError
from ..io.quantities import parse_age, parse_amount, parse_gestation
from ..progress import Progress, silent
from ..validation import Validation
from . import centiles, kind_named
from .base import Fitted, Outcome, Study, Subject
from .library import Entry, open_reference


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


def fit(kind: str, cohort: str | Path, output: str | Path | None = None, **told: Any) -> Fitted:
    """Build a reference, and with ``output`` save it. The options are the fields of `Study`."""
    verbs, study = kind_named(kind), Study(Path(cohort), **told)
    if study.method not in (None, *verbs.methods):
        raise InputError(
            f"“{study.method}” is no method of {kind}. There are: {', '.join(verbs.methods)}."
        )
    if not study.cohort.exists():
        raise InputError(f"There is no file “{cohort}”.")
    if output is not None and not Path(output).resolve().parent.is_dir():
        raise InputError(f"Cannot write “{output}”: its folder does not exist.")
    fitted = verbs.fit(study)
    if output is not None:
        Entry(kind, fitted.reference).write(Path(output))
    return fitted


def validate(reference: str | Path, cohort: str | Path | None = None, **told: Any) -> Validation:
    """On another cohort or, without one, the fit's own validation."""
    entry = open_reference(reference)
    if cohort is not None:
        return kind_named(entry.kind).validate(entry.reference, Study(Path(cohort), **told))
    if entry.reference.validation is None:
        raise InputError(
            f"“{entry.reference.title}” was not fitted here, so give a cohort to validate it on."
        )
    return entry.reference.validation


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
    side: str | None = None,
    circumference: str | None = None,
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
        side=side,
        circumference=None
        if circumference is None
        else parse_amount(circumference, "length", "cm"),
        choices=choices or Choices(),
    )
