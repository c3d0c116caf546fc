"""The growth of heads, from photos, MRIs and CTs."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...centiles.builtin import who
from ...child import Child, Sex
from ...clinic.forecasting import forecast_result, outlook_of_table, scan_forecast_result
from ...clinic.outlook import Outlook
from ...clinic.reading import Reading
from ...cohorts.cohort import Cohort, Review, Study
from ...cohorts.scans import open_scan, read_scans
from ...cohorts.sources import is_table, load_table
from ...cranium.cohort_shapes import head_shapes
from ...cranium.deviation import deviation
from ...cranium.reference import HeadReference, with_curves
from ...cranium.scan import CIRCUMFERENCE, Scan
from ...errors import InputError
from ...progress import within
from ...result import Result
from ...shapes.gaussian import smooth_curve
from ...shapes.growth_validation import Trials, cross_validate
from ...validation import Validation
from ...visits.columns import Choices
from ..base import Fitted, Subject
from ..grouping import at_one_age, with_group_scores, with_groups
from .fitting import dated, fit_growth, try_pairs, without_gaps

_MOSTLY = 0.8
"""A measure that a smaller share of the scans has would rest on bridged holes."""


def fit(study: Study) -> Fitted:
    cohort = dated(read_scans(Cohort.of_files(study, ()), (0, 0.6)))
    # A cohort of CTs needs whole calvariae, and any other the skin at the measuring level.
    needed = "calvarial_volume_ml" if all(scan.bone for scan in cohort.values) else CIRCUMFERENCE
    cohort = cohort.without(
        "" if needed in scan.measures else "Too much of the head is missing."
        for scan in cohort.values
    )
    cohort = without_gaps(cohort).at_least()
    study.progress(0.6, "Bringing the shapes into correspondence")
    heads = head_shapes(list(cohort.values))
    provenance, model, series = fit_growth(cohort, heads.points, heads.method)
    anatomy, typical = heads.anatomy, None
    if heads.thickness is not None:
        depth = smooth_curve(series.maturity(series.ages), heads.thickness, series.subjects)
        anatomy = replace(anatomy, thickness=np.array([depth(series.maturity(model.ages))] * 2))
        typical = heads.thickness.mean(axis=0)
    curves = {
        name: curve
        for name, curve in with_curves(provenance, model, anatomy, knots=4).curves.items()
        if np.mean([name in scan.measures for scan in cohort.values]) >= _MOSTLY
    }
    validation = cross_validate(
        series,
        study.method,
        unit="mm",
        measurer=lambda points: _volume_and_index(anatomy.measure(points, typical), curves),
        progress=within(study.progress, 0.7, 0.95),
    )
    reviews = list(cohort.left_out)
    for member, scan in cohort:
        mesh, seen = scan.main_surface
        shown = mesh.part(mesh.faces_within(seen))[0]
        reviews.append(
            Review(member.name, shown.vertices, shown.faces, "", " ".join(scan.warnings))
        )
    reference = HeadReference(provenance, model, anatomy, curves, validation)
    faces = anatomy.surfaces[anatomy.outer[0]]
    shapes = faces.of(at_one_age(model, heads.points, cohort.corrected_ages))
    reference = with_groups(reference, cohort, shapes, faces.faces, dated=True)
    return Fitted("growth", reference, [*provenance.limits], reviews)


def project(head: HeadReference, subject: Subject) -> Result:
    """The most likely head from sex and age alone, a table of one child's visits, or a scan."""
    source, centiles = subject.source, subject.centiles or who()
    asks = ("sex", "age", "gestation", "treated", "to_age", "centiles")
    if source is None or is_table(source):
        subject.uses_only(asks if source is None else (*asks, "choices"), "A head without a scan")
        outlook = Outlook(head, centiles, subject.child)
        if source is not None:
            choices = subject.choices or Choices()
            outlook = outlook_of_table(load_table(source, sheet=choices.sheet), outlook, choices)
        return forecast_result(
            outlook, outlook.child.age if subject.to_age is None else subject.to_age
        )
    subject.uses_only((*asks, "landmarks", "series", "unit", "fused"), "A scan of a head")
    opened = open_scan(
        source,
        subject.landmarks,
        series=subject.series,
        unit=subject.unit,
        age=subject.child.corrected_age,
    )
    reading = Reading.of(opened.scan, head, centiles, subject.child)
    if reading.child.sex is None or reading.child.age is None:
        raise InputError("Give the sex and the age at the scan.")
    found = scan_forecast_result(reading, opened, reading.outlook(), subject.to_age, subject.fused)
    return _with_groups(found, reading)


def _with_groups(result: Result, reading: Reading) -> Result:
    """Only a scan that gives the same points as the cohort's did has scores."""
    head, name = reading.head, reading.head.anatomy.outer[0]
    if not head.groups or not reading.scan.surface(name):
        return result
    scan = reading.scan if "bone" in head.anatomy.surfaces else replace(reading.scan, bone=None)
    points = head_shapes([scan]).points
    if points.shape[1:] != head.model.basis.shape[1:]:
        return result
    shapes = at_one_age(head.model, points, np.array([reading.norm[1]]))
    return with_group_scores(result, head.groups, head.anatomy.surfaces[name].of(shapes))


def validate(head: HeadReference, study: Study) -> Validation:
    def attempt(
        trials: Trials, child: Child, first: Scan, later: Child, then: Scan, scale: float
    ) -> None:
        start, end = (
            Reading(scan, head, who(), one.filled_from(Child(Sex.MALE)))
            for scan, one in ((first, child), (then, later))
        )
        outlook, truth = start.outlook(), _volume_and_index(then.measures, then.measures)
        estimates = outlook.at(np.array([later.age])).measures
        expected = {name: estimate.expected[0] for name, estimate in estimates.items()}
        error = end.forecast_error(start)
        trials.record("reference", error, _volume_and_index(expected, expected), truth)
        if (
            (tape := estimates.get(CIRCUMFERENCE))
            and not outlook.held
            and CIRCUMFERENCE in then.measures
        ):
            inside = tape.low[0] <= then.measures[CIRCUMFERENCE] <= tape.high[0]
            trials.covered.setdefault("reference", []).append(float(inside))
        (mesh, seen), now = first.shared_with(then)
        error = deviation(*now, mesh.with_vertices(scale * mesh.vertices), seen).mean_distance
        trials.record(
            "scale", error, _volume_and_index(first.measures, first.measures) * [scale**3, 1], truth
        )

    cohort = read_scans(Cohort.of_files(study, ()), (0, 0.8)).at_least(1)
    return try_pairs(cohort, head.model, "mm", attempt)


def _volume_and_index(measures: dict[str, float], among: Container[str]) -> Array:
    """Of the bone where there is any. NaN for what is not ``among`` the supported measures."""
    names = ("skin_volume_ml", "skin_cephalic_index")
    if "bone_cephalic_index" in measures:
        names = ("calvarial_volume_ml", "bone_cephalic_index")
    return np.array([measures.get(name, np.nan) if name in among else np.nan for name in names])
