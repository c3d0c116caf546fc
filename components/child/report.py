"""What the PDF says about a child's record."""

from dataclasses import replace

import numpy as np

from ...engine.centiles.wording import visit_remarks
from ...engine.clinic.assessment import Assessment
from ...engine.clinic.course import Pair
from ...engine.clinic.parents import for_parents
from ...engine.errors import InputError
from ..head_scenes import outlook_scene
from ..report import Part, Report, child_facts
from ..scan_scenes import kept_surface, scan_pictures

_LISTED_VISITS = 14


def case_report(
    assessment: Assessment, pair: Pair | None = None, *, grow_held: bool = False
) -> Report:
    """A page on growth. With scans, one on their course comes first, and one for the parents last.

    Those two tell of the chosen ``pair``, by default the last scan against the first.
    """
    case, child, pair = assessment.case, assessment.child, pair or assessment.pair()
    if assessment.doubts:
        raise InputError("A scan may be another child's. Answer the question beside it first.")
    if assessment.errors:
        raise InputError("Correct the marked fields first: the report would leave them out.")
    if not (assessment.findings or assessment.readings):
        raise InputError("There is nothing to report yet. Enter the sex, an age and a measurement.")
    facts = child_facts(child, f"Born {case.birth_date}" if case.birth_date else "")
    facts += [f"{name.capitalize()}: {getattr(case, name)}" for name in assessment.events]
    facts += ["Simulated"] if case.simulated else []
    growth = [_growth(assessment, grow_held)] if assessment.findings else []
    scans = [_course(assessment, pair)] if pair else []
    parents = for_parents(assessment, pair) if pair else []
    return Report(case.label or "Head growth", facts, scans + growth, parents)


def _growth(assessment: Assessment, grow_held: bool) -> Part:
    results, head, pictures = assessment.results, assessment.head, {}
    latest = np.nanmax(results.scores.visits.age, keepdims=True)
    if not assessment.readings and head.model.covers(assessment.child.corrected(latest)[0]):
        scene = outlook_scene(assessment.outlook, latest, ghost=False, units=assessment.case.units)
        pictures[f"At {scene.steps[0]}. {assessment.outlook.basis} {head.provenance.label}."] = (
            scene
        )
    table, remarks = assessment.visit_table, visit_remarks(results)
    if len(table.rows) > _LISTED_VISITS:
        remarks.insert(0, f"The table lists the last {_LISTED_VISITS} of {len(table.rows)} visits.")
    return Part(
        [one.text for one in assessment.findings],
        results.scores.sources + (head.sources if pictures else []),
        list(assessment.charts(grow_held=grow_held).values()),
        pictures,
        [replace(table, rows=table.rows[-_LISTED_VISITS:])],
        remarks,
    )


def _course(assessment: Assessment, pair: Pair) -> Part:
    course, reading, other = assessment.course, pair.reading, pair.other
    return Part(
        reading.sentences(other),
        reading.sources,
        pictures=scan_pictures(reading, kept_surface(reading.scan), other),
        tables=[course.table, reading.table(other)],
        remarks=assessment.scan_warnings,
        sketches=course.sketches if course.readings[1:] else course.sketches[:1],
        subject=pair.title,
    )
