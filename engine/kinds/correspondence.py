"""Meshes brought into correspondence, by registering a template to each."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..geometry.nonrigid import register_template
from ..geometry.sampling import simplify
from ..progress import within
from ..store.parallel import each
from .base import Review, Study
from .specimens import (
    Specimen,
    usable,
)

_TEMPLATE_VERTICES = 2500
MIRROR = np.array([-1.0, 1.0, 1.0])
"""Turns a left side into a right one."""


def corresponds(specimen: Specimen, faces: Array) -> bool:
    return specimen.faces is None or np.array_equal(specimen.faces, faces)


def template_of(specimens: list[Specimen]) -> Mesh:
    """The mesh of median area, simplified."""
    meshes = sorted(
        (Mesh(one.points, one.faces) for one in specimens if one.faces is not None),
        key=lambda m: m.areas.sum(),
    )
    middle = meshes[len(meshes) // 2]
    return simplify(middle, float(np.sqrt(1.4 * middle.areas.sum() / _TEMPLATE_VERTICES)))


def all_registered(
    specimens: list[Specimen], template: Mesh, study: Study, reviews: list[Review]
) -> list[Specimen]:
    orders = [(one, template) for one in specimens]
    results = each(
        registered,
        orders,
        within(study.progress, 0.2, 0.8),
        scheduler=study.scheduler,
        heavy=len(orders) > 12,
    )
    return usable([one.member for one in specimens], results, reviews)


def registered(specimen: Specimen, template: Mesh) -> Specimen:
    if specimen.faces is None:
        raise InputError("It has landmarks, where the others have meshes.")
    points = register_template(template, Mesh(specimen.points, specimen.faces))
    return replace(specimen, points=points, faces=template.faces)
