"""What the PDF says about a case."""

import numpy as np

from ..engine.centiles.wording import visit_remarks, visit_table
from ..engine.cranium.reference import HeadReference
from ..engine.errors import InputError
from ..engine.kinds.case import Assessment
from ..engine.units import format_age
from .head_scenes import outlook_scene
from .report import Report
from .scan_report import scan_pictures
from .scan_scenes import kept_surface
from .viewer import Scene

_LISTED_VISITS = 14


def case_report(assessment: Assessment, head: HeadReference, *, grow_held: bool) -> Report:
    case, results = assessment.case, assessment.results
    sentences = list(assessment.sentences().values())
    if assessment.errors:
        raise InputError("Correct the marked fields first: the report would leave them out.")
    if not sentences or assessment.sex is None:
        raise InputError("There is nothing to report yet. Enter the sex, an age and a measurement.")
    facts = [("Boy", "Girl")[assessment.sex]]
    facts += [f"Born {case.birth_date}"] * bool(case.birth_date)
    facts += [f"Gestation {case.gestation or 'term'}"] + [
        "After surgery or a helmet"
    ] * case.treated
    pictures: dict[str, Scene] = {}
    latest = assessment.corrected_ages.max()
    if readings := assessment.readings(head):
        last, earlier = readings[-1], [None, *readings][-2]
        pictures = scan_pictures(last, kept_surface(last.scan), earlier)
        sentences += [
            f"Scan at {format_age(last.age or 0)}: " + " ".join(last.shape_sentences(earlier))
        ]
    elif head.model.covers(latest):
        view = assessment.outlook(head, np.array([latest]), grow_held=True)
        scene = outlook_scene(
            head, assessment.sex, view, corrected=assessment.days_early > 0, ghost=False
        )
        pictures[f"At {scene.steps[0]}. {view.basis} {head.provenance.label}."] = scene
    header, rows = visit_table(results)
    remarks = [f"The table lists the last {_LISTED_VISITS} of {len(rows)} visits."] * (
        len(rows) > _LISTED_VISITS
    )
    remarks += visit_remarks(results) + ([results.change.remark] if results.change else [])
    return Report(
        case.label or "Head growth",
        facts,
        sentences,
        results.scores.sources + head.sources * bool(pictures),
        list(assessment.charts(grow_held=grow_held).values()),
        pictures,
        [(header, rows[-_LISTED_VISITS:])],
        remarks,
    )
