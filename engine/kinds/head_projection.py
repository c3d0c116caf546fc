"""`project` for a reference of heads."""

from functools import partial
from typing import Any

import numpy as np

from ..centiles.ages import days_early
from ..centiles.builtin import who
from ..centiles.forecast import CONDITION
from ..centiles.measures import measure_named
from ..centiles.results import Results
from ..cranium.outlook import HELD, Estimate, outlook
from ..cranium.reference import HeadReference
from ..errors import InputError
from ..io.meshes import write_mesh
from ..io.tables import TABLES
from ..units import format_age
from .base import Outcome, Subject
from .centiles import score
from .measuring import read_subject
from .scans import reading_data, reading_text


def project_head(head: HeadReference, subject: Subject) -> Outcome:
    """The most likely head from sex and age alone, a table of one child's visits, or a scan."""
    sex, age, early, results = subject.sex, subject.age, float(days_early(subject.gestation)), None
    if subject.file is not None and subject.file.suffix.lower() not in TABLES:
        return _project_scan(head, subject)
    if subject.file is not None:
        results = score(subject.file, "who", subject.choices)
        sex, age, early = _the_child(results)
    age = age if subject.to_age is None else subject.to_age
    if sex is None or age is None:
        raise InputError("Give the sex and the age, or a file for the child.")
    head.require_age(age - early)
    scores = results.scores if results else None
    view = outlook(head, sex, np.array([age - early]), scores, treated=subject.treated)
    later = view.seen is not None and age - early > view.seen
    heading = f"The most likely head at {format_age(age)}{f', {CONDITION}' if later else ''}."
    data, text = _estimates(head, view.measures, age, f"{heading} {view.basis}", held=view.held)
    skin = head.anatomy.portrait(head.model.points(view.coefficients[0]))
    return Outcome(data, text, partial(write_mesh, skin))


def _project_scan(head: HeadReference, subject: Subject) -> Outcome:
    opened, reading = read_subject(subject, head, who())
    if reading.sex is None or reading.age is None:
        raise InputError("Give the sex and the age at the scan.")
    age = reading.age if subject.to_age is None else subject.to_age
    growth = reading.growth(np.array([age - reading.early]))
    data, text = reading_data(reading), reading_text(reading)
    if subject.to_age is not None:
        heading = f"This head at {format_age(age)}, {CONDITION}."
        ahead, more = _estimates(head, growth.measures, age, heading, held=growth.held)
        data = data | {"forecast": ahead, "warnings": data["warnings"] + ahead["warnings"]}
        text += f"\n\n{more}"
    return Outcome(data, text, lambda path: write_mesh(opened.grown(growth), path))


def _estimates(
    head: HeadReference, estimates: dict[str, Estimate], age: float, heading: str, *, held: bool
) -> tuple[dict[str, Any], str]:
    """Measures at one age with their ranges, as JSON and as text."""
    spread = head.provenance.spread_label
    lines = [heading, f"Reference: {head.provenance.label}."]
    lines += [HELD] if held else [f"In brackets: the 90% range, from {spread}."]
    measures, ranges = {}, {}
    for name, estimate in estimates.items():
        spec = measure_named(name)
        measures[name] = float(estimate.expected[0])
        line = f"  {spec.label}: {spec.format(measures[name])}"
        if estimate.high[0] > estimate.low[0]:
            ranges[name] = [float(estimate.low[0]), float(estimate.high[0])]
            line += " ({} to {})".format(*map(spec.format, ranges[name]))
        lines.append(line)
    data = {
        "age_days": age,
        "measures": measures,
        "ranges": ranges,
        "spread": spread,
        "reference": head.provenance.label,
        "description": heading,
        "warnings": [HELD] if held else [],
    }
    return data, "\n".join(lines)


def _the_child(results: Results) -> tuple[int, float, float]:
    """The sex, the latest age and the days born early of the one child in a table."""
    visits = results.scores.visits
    for row, topic, level, text in results.notes.each():
        if level == "error":
            raise InputError(f"Row {results.table.index[row]}, {topic}: {text}.")
    if len(set(visits.child)) > 1 or len(set(visits.sex)) > 1:
        raise InputError("The table holds more than one child. Give one child's visits.")
    visits.child[:] = 0
    return int(visits.sex[0]), float(visits.age.max()), float(days_early(visits.gestation[0]))
