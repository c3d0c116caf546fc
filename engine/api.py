"""The verbs, as Python users call them. Each raises `InputError` for bad input.

An input is a path, a DataFrame, an array of points or a mesh: anything with ``vertices`` and
``faces``. A reference is ``who``, ``cdc``, ``head``, a file, or what `fit` or `reference` gave.
"""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .centiles.reference import CentileReference
from .child import Child, Sex
from .cohorts.cohort import Study
from .cohorts.members import (
    describe_columns,
    lists_files,
    parse_side,
)
from .cohorts.sources import Source, as_source, as_sources, is_table
from .cohorts.tables import score_source
from .errors import InputError, refuse_unused
from .io.files import files_among, keep_inputs, shown
from .io.quantities import parse_age, parse_amount, parse_gestation
from .kinds import kind_named
from .kinds.base import Fitted, Kind, Subject, reference_path
from .library import AnyReference, Entry, open_reference
from .progress import Progress, silent
from .result import Result
from .visits.categories import parse_sex, parse_yes_no
from .visits.columns import Choices

Input = Any
Age = str | float | dt.timedelta
"""Days, or text such as ``14d``, ``6w``, ``6mo`` or ``1.5y``."""
Gestation = str | float | dt.timedelta
"""Weeks, days, or text such as ``32+4``."""


def reference(
    name: AnyReference,
    *,
    measure: str | None = None,
    sex: str | None = None,
    choices: Choices | None = None,
) -> Any:
    """The reference itself. The options say what an LMS table leaves open."""
    return open_reference(
        name, measure=measure, sex=_child(sex, None, None).sex, choices=_chosen(choices)
    ).reference


def score(
    table: pd.DataFrame | str | Path,
    reference: AnyReference = "who",
    choices: Choices | None = None,
    *,
    tape_error: float | str | None = None,
    sex: str | None = None,
    gestation: Gestation | None = None,
) -> pd.DataFrame:
    """The table with its z-scores, centiles and notes. Its ``attrs`` hold the remarks.

    ``tape_error`` is an SD: a number of mm, or text such as ``0.4cm``. ``sex`` and ``gestation``
    hold for every row.
    """
    child, error = _child(sex, None, gestation), _tape_error(tape_error)
    scored = score_source(
        as_source(table), _centiles(reference), _chosen(choices), tape_error=error, child=child
    )
    frame = scored.frame()
    frame.attrs["remarks"] = scored.remarks
    return frame


def measure(
    *scans: Input,
    sex: str | None = None,
    age: Age | None = None,
    gestation: Gestation | None = None,
    treated: bool = False,
    landmarks: Input = None,
    reference: AnyReference = "who",
    head: AnyReference = "head",
    series: str | None = None,
    unit: str | None = None,
    bone: bool = False,
    choices: Choices | None = None,
    confined: bool = False,
    progress: Progress = silent,
) -> Result:
    """Measure a scan. Several, a folder of them or a cohort's table give a table.

    ``unit`` is a mesh's: mm, cm, inches or m. ``bone`` says that a mesh is of a skull.
    A ``confined`` table of scans may name none outside its folder.
    """
    from .clinic.batch import measure_batch
    from .clinic.measuring import measured
    from .clinic.reading import Reading
    from .cohorts.many import Many, many_in
    from .cohorts.scans import open_scan, scans_in
    from .cranium.mesh_unit import parse_unit
    from .cranium.reference import HeadReference

    centiles, child = _centiles(reference), _child(sex, age, gestation, treated)
    shape = open_reference(head).as_type(HeadReference, "A comparison needs a reference of heads.")
    given = as_sources(scans[0] if len(scans) == 1 else list(scans))
    if isinstance(given, list):
        given = [found for one in given for found in scans_in(one)]
        given = given[0] if len(given) == 1 else given
    if isinstance(given, list) and not given:
        raise InputError("Give a scan to measure.")
    subject = Subject(landmarks=_source(landmarks), series=series, choices=_chosen(choices))
    unit, choices = None if unit is None else parse_unit(str(unit)), choices or Choices()
    if not isinstance(given, list) and is_table(given):
        many: Many | None = Many.listed(given, choices, confined=confined)
    else:
        many = many_in(given, choices, scans=True, confined=confined)
    if many and (many.table is not None or many.members[1:]):
        listed = many.table is not None
        subject.uses_only(("choices",) * listed, f"A {'table' if listed else 'list'} of scans")
        batch = measure_batch(many, (shape, centiles), child, progress, unit=unit, bone=bone)
        return batch.read_from(given, reference, head)
    subject.uses_only(("landmarks", "series"), "One scan")
    source = many.members[0].source if many else given
    assert not isinstance(source, list)
    opened = open_scan(
        source,
        subject.landmarks,
        progress,
        series=series,
        unit=unit,
        age=child.corrected_age,
        bone=bone,
    )
    found = measured(Reading.of(opened.scan, shape, centiles, child), opened)
    return found.read_from(source, landmarks, reference, head)


def project(
    reference: AnyReference,
    subject: Input = None,
    *,
    sex: str | None = None,
    age: Age | None = None,
    to_age: Age | None = None,
    gestation: Gestation | None = None,
    treated: bool = False,
    landmarks: Input = None,
    side: str | None = None,
    circumference: str | float | None = None,
    series: str | None = None,
    unit: str | None = None,
    fused: str | None = None,
    centiles: AnyReference | None = None,
    choices: Choices | None = None,
    confined: bool = False,
    progress: Progress = silent,
) -> Result:
    """A subject against a reference. An option that its kind cannot use is refused.

    A ``circumference`` without a unit is in cm. A head's size follows ``centiles``, by default WHO.
    ``unit`` is that of a head's mesh. ``fused`` models a scan's growth with that suture fused.
    Many subjects give a table. A ``confined`` table of files may name none outside its folder.
    """
    entry = open_reference(reference)
    kind = kind_named(entry.kind)
    told = Subject(
        None,
        _child(sex, age, gestation, treated),
        _days(to_age),
        parse_side(str(side or "")),
        _source(landmarks),
        None if circumference is None else parse_amount(str(circumference), "length", "cm"),
        None if centiles is None else _centiles(centiles),
        _chosen(choices),
        series,
        None if unit is None else str(unit),
        fused,
        confined,
    )
    told.uses_only(kind.asks, f"A reference of kind {entry.kind}")
    source = None if subject is None else as_sources(subject)
    found = _project_subjects(entry, source, told, progress)
    return found.read_from(source, landmarks, reference, centiles)


def _project_subjects(
    entry: Entry, source: Source | list[Source] | None, told: Subject, progress: Progress
) -> Result:
    """A kind whose subjects are specimens, with a side, also takes many."""
    from .cohorts.many import many_in
    from .cranium.reference import HeadReference
    from .kinds.many import project_many

    kind, scans = kind_named(entry.kind), isinstance(entry.reference, HeadReference)
    if source is not None and "side" in kind.asks:
        many = many_in(source, told.choices or Choices(), scans=scans, confined=told.confined)
        if many and many.members:
            return project_many(partial(kind.project, entry.reference), many, told, progress)
    if isinstance(source, list):
        raise InputError(f"A reference of kind {entry.kind} takes one subject, and no list.")
    return kind.project(entry.reference, replace(told, source=source))


def methods(reference: AnyReference) -> str:
    """A paragraph on how a reference was made, with its citations."""
    from .methods_text import methods_paragraph

    return methods_paragraph(open_reference(reference))


def fit(
    kind: str,
    cohort: Input,
    output: str | Path | None = None,
    *,
    method: str | None = None,
    value: str | None = None,
    title: str = "",
    keep_size: bool = False,
    group: str | None = None,
    site: str | None = None,
    covariate: str | Iterable[str] = (),
    base: AnyReference | None = None,
    simulated: bool = False,
    exclude: Iterable[str] = (),
    scheduler: str | None = None,
    choices: Choices | None = None,
    progress: Progress = silent,
) -> Fitted:
    """Build a reference, and with ``output`` save it. A cohort may also be a list of inputs."""
    path = None if output is None else reference_path(output)
    keep_inputs([path], [cohort, base])
    study = _study(cohort, value, exclude, scheduler, choices, progress)
    study = replace(
        study,
        group=group,
        site=site,
        covariate=(covariate,) if isinstance(covariate, str) else tuple(covariate),
        base=None if base is None else _centiles(base),
    )
    fitted = fit_study(
        kind,
        replace(study, title=title, method=method or "", keep_size=keep_size, simulated=simulated),
    )
    fitted = replace(fitted, inputs=files_among([study.cohort, study.source, base]))
    if path:
        fitted.write(path)
    return fitted


def validate(
    reference: AnyReference,
    cohort: Input = None,
    *,
    value: str | None = None,
    exclude: Iterable[str] = (),
    scheduler: str | None = None,
    choices: Choices | None = None,
    progress: Progress = silent,
) -> Result:
    """On another cohort or, without one, the fit's own validation."""
    entry = open_reference(reference)
    if cohort is not None:
        study = _study(cohort, value, exclude, scheduler, choices, progress)
        return validate_study(entry, study).read_from(reference, study.cohort, study.source)
    given = {
        "value": value,
        "exclude": exclude,
        "scheduler": scheduler,
        "choices": _chosen(choices),
    }
    refuse_unused(filter(given.get, given), "A validation without a cohort")
    if entry.reference.validation is None:
        raise InputError(
            f"“{entry.reference.title}” was not fitted here, so give a cohort to validate it on."
        )
    return Result.of_validation(entry.reference.validation).read_from(reference)


def fit_study(kind: str, study: Study) -> Fitted:
    verbs = _verbs(kind, study)
    if study.method not in ("", *verbs.methods):
        raise InputError(
            f"“{study.method}” is no method of {kind}. There are: {', '.join(verbs.methods)}."
        )
    fitted = verbs.fit(replace(study, method=study.method or next(iter(verbs.methods))))
    return replace(fitted, how_read=fitted.how_read + _how_read(study))


def validate_study(entry: Entry, study: Study) -> Result:
    found = _verbs(entry.kind, study).validate(entry.reference, study)
    return replace(Result.of_validation(found), remarks=_how_read(study))


def _how_read(study: Study) -> list[str]:
    listed = study.source is not None and lists_files(study.source)
    return [describe_columns(study.source, study.choices, study.group or "")] if listed else []


def _verbs(kind: str, study: Study) -> Kind:
    verbs = kind_named(kind)
    given = (
        name
        for name in ("value", "keep_size", "scheduler", "group", "site", "covariate", "base")
        if getattr(study, name)
    )
    refuse_unused((name for name in given if name not in verbs.options), f"The kind {kind}")
    return verbs


def _study(
    cohort: Input,
    value: str | None,
    exclude: Iterable[str],
    scheduler: str | None,
    choices: Choices | None,
    progress: Progress,
) -> Study:
    source = (
        [as_source(one) for one in cohort]
        if isinstance(cohort, list | tuple)
        else as_source(cohort)
    )
    if isinstance(source, Path) and not source.exists():
        raise InputError(f"There is no file “{shown(source)}”.")
    names = (exclude,) if isinstance(exclude, str) else tuple(map(str, exclude))
    return Study(
        source,
        value=value,
        exclude=names,
        scheduler=scheduler,
        choices=_chosen(choices) or Choices(),
        progress=progress,
    )


def _child(
    sex: str | None, age: Age | None, gestation: Gestation | None, treated: bool = False
) -> Child:
    return Child(
        sex if isinstance(sex, Sex) else None if pd.isna(sex) else parse_sex(str(sex)),
        _days(age),
        None if pd.isna(gestation) else parse_gestation(_with_unit(gestation, "")),
        bool(parse_yes_no(str(treated))),
    )


def _tape_error(given: float | str | None) -> float | None:
    if given is None:
        return None
    text = str(given).strip()
    mm = parse_amount(text, "length", "mm")
    if not 0.1 <= mm <= 30:
        raise InputError(f"A tape error of {mm:g} mm is outside 0.1 to 30 mm.")
    if mm < 1 and text[-1].isdigit():
        raise InputError(
            f"A tape error of {mm:g} mm is finer than a tape can be read. "
            f'If centimetres are meant, write "{mm:g}cm", and otherwise "{mm:g}mm".'
        )
    return mm


def _days(age: Age | None) -> float | None:
    return None if pd.isna(age) else parse_age(_with_unit(age, "d"))


def _with_unit(time: Age | None, unit: str) -> str:
    """As text. A bare number gets the ``unit``."""
    if isinstance(time, dt.timedelta | np.timedelta64):
        return f"{pd.Timedelta(time) / pd.Timedelta(days=1)}d"
    return time if isinstance(time, str) else f"{time}{unit}"


def _source(given: Input) -> Source | None:
    return None if given is None else as_source(given)


def _chosen(choices: Choices | None) -> Choices | None:
    if not isinstance(choices, Choices | None):
        raise InputError("Give the options for a table as Choices(...).")
    return None if choices == Choices() else choices


def _centiles(name: AnyReference) -> CentileReference:
    return open_reference(name).as_type(CentileReference, "Scores need centiles.")
