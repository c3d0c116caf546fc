"""A reference of heads: a growth model, the anatomy of its points, and its measures by age."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Array, require_faces, require_shapes
from ..geometry.mesh import Mesh, join
from ..io.archive import read_archive
from ..provenance import Provenance, Sourced
from ..shapes.differences import Group
from ..shapes.growth import GrowthModel
from ..stats.interpolation import interpolate
from ..stats.pca import principal_axes
from ..validation import Validation
from ..versions import since
from .bone import bone_measures
from .skin import skin_measures

BUILT_IN = Path(__file__).parent / "data" / "head.calvaria"
EVEN_POINTS = 2562
"""The built-in skin starts with this many points, evenly spread. The rest refine its face."""

_MEASURED_MODES = 48
_ASYMMETRIES = ("cva_mm", "cvai_percent", "cvai_loveday_percent")


@dataclass(frozen=True)
class Surface:
    """The ``size`` points of a model from ``start`` on, and the faces among them."""

    start: int
    size: int
    faces: Array

    def of(self, values: Array) -> Array:
        """This surface's share of ``(..., points, dimensions)``."""
        return values[..., self.start : self.start + self.size, :]

    def mesh(self, points: Array) -> Mesh:
        return Mesh(self.of(points), self.faces)


@dataclass(frozen=True)
class Anatomy:
    """What a model's points are. All lie in the head frame.

    ``surfaces`` may hold ``skin``, ``ears`` and ``bone``. ``bones`` labels each face of the bone,
    and ``thickness`` is ``(2, A, 8)`` by sex, the model's ages and bone. ``tint`` shades the
    features of a face on the skin, from 0 to 1.
    """

    surfaces: dict[str, Surface]
    landmarks: dict[str, int]
    bones: Array | None = None
    thickness: Array | None = None
    tint: Array | None = None

    def landmarks_of(self, points: Array) -> dict[str, Array]:
        return {name: points[index] for name, index in self.landmarks.items()}

    @property
    def outer(self) -> list[str]:
        """The surfaces that are seen from outside."""
        return [name for name in ("skin", "ears") if name in self.surfaces] or ["bone"]

    def portrait(self, points: Array) -> Mesh:
        return join(*(self.surfaces[name].mesh(points) for name in self.outer))

    def measure(self, points: Array, thickness: Array | None) -> dict[str, float]:
        """Every measure of one shape. ``thickness`` is that of each bone."""
        measures: dict[str, float] = {}
        if "skin" in self.surfaces:
            measures |= skin_measures(self.surfaces["skin"].mesh(points))
        if self.bones is not None and thickness is not None:
            outer = self.surfaces["bone"].mesh(points)
            depth = outer.spread(thickness[self.bones]) / outer.spread(np.ones(len(self.bones)))
            measures |= bone_measures(outer, self.bones, depth, self.landmarks_of(points))
        return measures


@dataclass(frozen=True)
class MeasureCurve:
    """A measure's ``mean``, ``(2, A)``, and its change with each latent value, ``(2, A, M)``."""

    mean: Array
    gradient: Array


@dataclass(frozen=True, repr=False)
class HeadReference(Sourced):
    model: GrowthModel
    anatomy: Anatomy
    curves: dict[str, MeasureCurve]
    validation: Validation | None = None
    groups: tuple[Group, ...] = field(default=(), metadata=since(2))

    def __post_init__(self) -> None:
        ages, points, anatomy = len(self.model.ages), self.model.basis.shape[1], self.anatomy
        for curve in self.curves.values():
            require_shapes((curve.mean, (2, ages)), (curve.gradient, (2, ages, self.model.modes)))
        for surface in anatomy.surfaces.values():
            require_faces(surface.faces, min(surface.size, points - surface.start))
        if anatomy.bones is not None:
            require_shapes((anatomy.bones, anatomy.surfaces["bone"].faces.shape[:1]))
        if anatomy.thickness is not None:
            require_shapes((anatomy.thickness, (2, ages, 8)))
        if not set(anatomy.outer) <= anatomy.surfaces.keys():
            raise ValueError("expected a skin or a bone")

    def require_age(self, age: float) -> None:
        self.provenance.require_age(age, covered=self.model.covers(age))

    def curve(self, measure: str, sex: int, age: Array | float) -> tuple[Array, Array]:
        """The mean and the gradient of a measure. The gradient's length is its SD."""
        curve, ages = self.curves[measure], self.model.ages
        return interpolate(age, ages, curve.mean[sex]), interpolate(age, ages, curve.gradient[sex])

    def mesh(self, surface: str, sex: int, age: float, latent: Array | None = None) -> Mesh:
        return self.anatomy.surfaces[surface].mesh(self.model.shape(sex, age, latent))

    def measure(self, sex: int, age: float, latent: Array | None = None) -> dict[str, float]:
        """Measure the shape itself, where `curve` gives a linear approximation."""
        thickness = self.anatomy.thickness
        if thickness is not None:
            thickness = interpolate(age, self.model.ages, thickness[sex])
        return self.anatomy.measure(self.model.shape(sex, age, latent), thickness)

    def spread(self, surface: str, sex: int, age: float) -> Array:
        """The SD of each point along its normal, in mm."""
        moves = self.anatomy.surfaces[surface].of(self.model.displacements(sex, age))
        along = np.einsum("mpd,pd->mp", moves, self.mesh(surface, sex, age).vertex_normals)
        return np.linalg.norm(along, axis=0)

    def growth_rate(self, surface: str, sex: int, age: float) -> Array:
        """How fast each point of the mean moves outwards, in mm a day."""
        ages = self.model.ages
        before, after = np.clip([0.9 * age - 3, 1.1 * age + 3], ages[0], ages[-1])
        first, last = (self.mesh(surface, sex, at) for at in (before, after))
        moved = np.sum((last.vertices - first.vertices) * first.vertex_normals, axis=1)
        return moved / (after - before)


def with_curves(
    provenance: Provenance, model: GrowthModel, anatomy: Anatomy, *, knots: int = 12
) -> HeadReference:
    """Measure a model: its means at every age, and its gradients at ``knots`` of them."""
    bare = HeadReference(provenance, model, anatomy, {})
    names = [name for name in bare.measure(0, model.ages[0]) if name not in _ASYMMETRIES]

    def values(sex: int, age: float, latent: Array | None = None) -> Array:
        measures = bare.measure(sex, age, latent)
        return np.array([measures[name] for name in names])

    def slopes(sex: int, age: float) -> Array:
        # Latent values that move the shape alike share one measurement.
        loadings = interpolate(age, model.ages, model.loadings[sex]).astype(float)
        steps = principal_axes(loadings, count=_MEASURED_MODES)[1] / 2
        changes = np.array([values(sex, age, step) - values(sex, age, -step) for step in steps])
        return 2 * steps.T @ changes

    some = model.ages[np.unique(np.linspace(0, len(model.ages) - 1, knots).round().astype(int))]
    sexes = (0,) if np.array_equal(*model.mean) else (0, 1)
    mean = np.array([[values(sex, age) for age in model.ages] for sex in sexes])[[0, -1]]
    at_knots = [np.array([slopes(sex, age) for age in some]) for sex in sexes]
    by_age = [interpolate(model.ages, some, one) for one in at_knots]
    gradient = np.array(by_age, np.float32)[[0, -1]]
    curves = {name: MeasureCurve(mean[..., i], gradient[..., i]) for i, name in enumerate(names)}
    return HeadReference(provenance, model, anatomy, curves)


@cache
def built_in_head() -> HeadReference:
    """The reference ``head``, which ``scripts/head`` assembles."""
    return read_archive(BUILT_IN).restored(HeadReference)
