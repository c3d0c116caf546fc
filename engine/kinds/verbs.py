"""The verbs, for any kind of reference."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..centiles.categories import parse_sex
from ..centiles.columns import Choices
from ..io.quantities import parse_age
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


def project(
    reference: str | Path,
    subject: str | Path | None = None,
    *,
    sex: str | None = None,
    age: str | None = None,
    to_age: str | None = None,
    treated: bool = False,
    choices: Choices | None = None,
) -> Outcome:
    """A subject against a reference. Ages are written ``14d``, ``6w``, ``6mo`` or ``1.5y``."""
    told = Subject(
        file=None if subject is None else Path(subject),
        sex=None if sex is None else parse_sex(sex),
        age=None if age is None else parse_age(age),
        to_age=None if to_age is None else parse_age(to_age),
        treated=treated,
        choices=choices or Choices(),
    )
    entry = open_reference(reference)
    return kind_named(entry.kind).project(entry.reference, told)
