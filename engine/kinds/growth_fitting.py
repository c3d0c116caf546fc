"""`fit growth`: from a cohort of scans, meshes or landmarks to a reference."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..centiles.ages import days_early
from ..cranium.cohort_shapes import head_shapes
from ..cranium.outlook import CIRCUMFERENCE
from ..cranium.reference import HeadReference, with_curves
from ..errors import InputError
from ..io import landmarks
from ..progress import within
from ..shapes.gaussian import Gaussian, smooth_curve
from ..shapes.growth import ShapeGrowth
from ..shapes.growth_validation import cross_validate
from ..shapes.methods import METHODS, growth_model, sex_factors
from ..shapes.procrustes import procrustes
from ..shapes.series import Series, maturity
from ..units import format_age
from .base import Fitted, Review, Study
from .cohorts import Member
from .scan_cohorts import Scanned, measure_members
from .scans import is_mesh, open_scan
from .specimens import (
    Specimen,
    cohort_file,
    lists_files,
    members_of,
    read_shapes,
    read_specimen,
    require_subjects,
    stack,
)

_SMALL_COHORT = 100
_WIDEST_GAP = 0.45
"""As a share of the age range, on the scale of maturity. In days, the share is a third."""
_ASSUMED = "No repeat visits could teach the correlation between ages, so it is assumed."


@dataclass(frozen=True)
class GrowthCohort:
    """Either ``scans`` of heads, or ``specimens`` with corresponding points."""

    scans: list[Scanned]
    specimens: list[Specimen]
    reviews: list[Review]


def corrected_age(member: Member) -> float:
    assert member.age is not None
    return member.age - float(days_early(member.gestation))


def load_cohort(study: Study) -> GrowthCohort:
    """Observations without an age are left out."""
    if lists_files(cohort_file(study.cohort)):
        members, reviews = members_of(study, ())
        if _are_heads(members):
            scans = measure_members(members, study, reviews)
            dated = [
                replace(one, member=replace(one.member, age=one.scan.age))
                if one.member.age is None
                else one
                for one in scans
            ]
            return GrowthCohort(_with_ages(dated, reviews), [], reviews)
    specimens, reviews = read_shapes(study)
    return GrowthCohort([], _with_ages(specimens, reviews), reviews)


def fit(study: Study) -> Fitted:
    cohort = load_cohort(replace(study, progress=within(study.progress, 0, 0.6)))
    reviews, scans = cohort.reviews, _complete(cohort.scans, cohort.reviews)
    chosen: list[Any] = _without_gaps(scans or cohort.specimens, reviews)
    require_subjects([one.member for one in chosen], reviews)
    study.progress(0.6, "Bringing the shapes into correspondence")
    heads = head_shapes([one.scan for one in chosen]) if scans else None
    if heads:
        shapes = heads.points
    else:
        chosen, shapes = stack(chosen, reviews)
        require_subjects([one.member for one in chosen], reviews)
        shapes = procrustes(shapes, scale=False).shapes
    members = [one.member for one in chosen]
    ages, sexes = (
        np.array([corrected_age(m) for m in members]),
        np.array([-1 if m.sex is None else m.sex for m in members]),
    )
    if len(np.unique(ages.round())) < 3:
        raise InputError("A growth model needs observations at three ages or more.")
    series = Series.of(shapes, ages, np.array([member.id for member in members]))
    factors = sex_factors(series, sexes)
    series = replace(series, values=series.values / np.append(factors, 1)[sexes, None])
    method = study.method or "gaussian"
    study.progress(0.65, "Fitting")
    predictor = METHODS[method](series)
    model, count = growth_model(predictor, series, factors), series.subjects.max() + 1
    limits = [
        f"With only {count} subjects, its mean and above all its spread are uncertain."
    ] * int(count < _SMALL_COHORT)
    limits += [_ASSUMED] * (isinstance(predictor, Gaussian) and not predictor.learnt)
    limits += ["Both sexes share one model: there are too few of each to tell them apart."] * bool(
        (factors == 1).all()
    )
    limits += [f"The method “{method}” gives forecasts without a range."] * (method != "gaussian")
    provenance = study.provenance(
        f"{count} subjects, {len(members)} observations",
        " to ".join(map(format_age, series.span)),
        f"Method “{method}”. "
        + (heads.method if heads else f"{shapes.shape[1]} corresponding points, aligned rigidly."),
        limits,
    )
    stage = within(study.progress, 0.7, 0.95)
    reference: HeadReference | ShapeGrowth
    if heads:
        anatomy = heads.anatomy
        if heads.thickness is not None:
            curve = smooth_curve(series.maturity(ages), heads.thickness, series.subjects)
            anatomy = replace(anatomy, thickness=np.array([curve(series.maturity(model.ages))] * 2))
        reference = with_curves(provenance, model, anatomy, knots=4)
        # A measure that the scans mostly lack would rest on bridged holes.
        curves = {
            n: c
            for n, c in reference.curves.items()
            if np.mean([n in one.scan.measures for one in chosen]) >= 0.8
        }
        typical = None if heads.thickness is None else heads.thickness.mean(axis=0)
        validation = cross_validate(
            series,
            method,
            unit="mm",
            measurer=lambda points: volume_and_index(anatomy.measure(points, typical), curves),
            progress=stage,
        )
        reference = replace(reference, curves=curves, validation=validation)
    else:
        validation = cross_validate(series, method, unit="units", progress=stage)
        reference = ShapeGrowth(provenance, model, chosen[0].names, chosen[0].faces, validation)
    return Fitted(reference, tuple(limits), (*reviews, *(one.review() for one in chosen)))


def volume_and_index(measures: dict[str, float], among: Any) -> Array:
    """Of the bone where there is any. NaN for what is not ``among`` the supported measures."""
    names = (
        ("calvarial_volume_ml", "bone_cephalic_index")
        if "bone_cephalic_index" in measures
        else ("skin_volume_ml", "skin_cephalic_index")
    )
    return np.array([measures.get(name, np.nan) if name in among else np.nan for name in names])


def _are_heads(members: list[Member]) -> bool:
    """Volumes are. Meshes are, unless they correspond and show no face."""
    if not members or members[0].file.suffix.lower() in landmarks.FORMATS:
        return False
    if not all(is_mesh(member.file) for member in members):
        return True
    try:
        if len({read_specimen(member).points.shape for member in members[:4]}) > 1:
            return True
    except InputError:
        return True
    try:
        return not any("sellion" in warning for warning in open_scan(members[0].file).scan.warnings)
    except InputError:
        return False


def _with_ages(found: list[Any], reviews: list[Review]) -> list[Any]:
    reviews += [
        Review(one.member.name, problem="It has no age.") for one in found if one.member.age is None
    ]
    return [one for one in found if one.member.age is not None]


def _complete(scans: list[Scanned], reviews: list[Review]) -> list[Scanned]:
    """A cohort of CTs needs whole calvariae, and any other the skin at the measuring level."""
    needed = "calvarial_volume_ml" if all(one.scan.bone for one in scans) else CIRCUMFERENCE
    reviews += [
        replace(one.review(), problem="Too much of the head is missing.")
        for one in scans
        if needed not in one.scan.measures
    ]
    return [one for one in scans if needed in one.scan.measures]


def _without_gaps(found: list[Any], reviews: list[Review]) -> list[Any]:
    """Where a stretch of ages has no data, the side of it with fewer observations is left out."""
    ages = np.array([corrected_age(one.member) for one in found])
    distinct = np.unique(ages)
    if len(distinct) < 5:
        return found
    gaps = np.diff(maturity(distinct, (distinct[0], distinct[-1])))
    gaps = np.minimum(gaps, 1.3 * np.diff(distinct) / np.ptp(distinct))
    if gaps.max() < _WIDEST_GAP:
        return found
    low, high = distinct[gaps.argmax() :][:2]
    keep = ages <= low if np.mean(ages <= low) >= 0.5 else ages >= high
    reason = (
        f"Left out of the range: there are no data from {format_age(low)} to {format_age(high)}."
    )
    reviews += [
        Review(one.member.name, problem=reason)
        for one, kept in zip(found, keep, strict=True)
        if not kept
    ]
    return _without_gaps([one for one, kept in zip(found, keep, strict=True) if kept], reviews)
