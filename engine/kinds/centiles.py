"""The kind ``centiles``."""

import json
from functools import partial
from pathlib import Path

import pandas as pd

from ..centiles.columns import Choices, recognise
from ..centiles.reference import CentileReference
from ..centiles.results import Results, score_table
from ..errors import InputError
from ..io.export import write_table
from ..io.tables import read_table
from ..validation import Validation
from .base import Fitted, Kind, Outcome, Study, Subject
from .library import open_reference

METHODS = {
    "bct": "Box-Cox t: LMS curves that also follow heavy tails",
    "lms": "LMS: smooth curves of skew, median and spread",
}


def read_visit_table(path: Path, choices: Choices) -> pd.DataFrame:
    return read_table(path, recognise, sheet=choices.sheet)


def score(
    table: pd.DataFrame | Path | str,
    reference: CentileReference | Path | str = "who",
    choices: Choices | None = None,
    *,
    tape_error: float | None = None,
) -> Results:
    """Score a table or a file of visits. ``tape_error`` is an SD in mm."""
    if not isinstance(reference, CentileReference):
        entry = open_reference(reference)
        reference = entry.as_type(CentileReference, "Scoring a table needs centiles.")
    if not isinstance(table, pd.DataFrame):
        table = read_visit_table(Path(table), choices or Choices())
    return score_table(table, reference, choices, tape_error=tape_error)


def project(reference: CentileReference, subject: Subject) -> Outcome:
    if subject.file is None:
        raise InputError("Give a table of visits to score.")
    results = score(subject.file, reference, subject.choices)
    frame = results.frame()
    data = {"rows": json.loads(frame.to_json(orient="records")), "remarks": results.remarks}
    return Outcome(data, frame.to_string(index=False, na_rep=""), partial(write_table, frame))


def fit(study: Study) -> Fitted:
    from . import centile_fit

    method = study.method or next(iter(METHODS))
    return centile_fit.fit(read_visit_table(study.cohort, study.choices), study, method)


def validate(reference: CentileReference, study: Study) -> Validation:
    from . import centile_fit

    return centile_fit.validate(reference, read_visit_table(study.cohort, study.choices), study)


def sample(folder: Path, count: int = 1200) -> Study:
    from .samples import simulated_clinic

    path = folder / "clinic.csv"
    simulated_clinic(count).to_csv(path, index=False)
    return Study(path, "Simulated clinic", value="head", simulated=True)


KIND = Kind(
    "centiles",
    CentileReference,
    METHODS,
    fit,
    project,
    validate,
    sample,
    cohort="A table of visits with the sex, the age and the measure.",
    options=("value",),
)
