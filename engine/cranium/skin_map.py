"""The skin of the vault as a spherical map: its distance from a centre in each direction."""

from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array
from ..errors import InputError
from ..geometry import bridging
from ..geometry.frames import Similarity
from ..geometry.mesh import Mesh, unit
from ..geometry.rays import RayCaster
from ..geometry.sphere import fit_harmonics, harmonics
from ..versions import since
from .clutter import cut_faces, sort_out
from .skin_grid import directions
from .template import template

_DEGREE = 9


@dataclass(frozen=True)
class SkinMap:
    """In the head frame. Where the scan has a hole or an ear, the radius is interpolated.

    ``seen`` marks the directions that were measured, ``ears`` those that an ear covers, and
    ``covered`` those in which something lies on the scalp.
    """

    centre: Array
    radii: Array
    seen: Array
    ears: Array
    covered: Array = field(
        default_factory=lambda: np.zeros(len(directions().vertices), bool), metadata=since(2)
    )

    def __post_init__(self) -> None:
        shapes = {a.shape for a in (self.radii, self.seen, self.ears, self.covered)}
        if self.centre.shape != (3,) or shapes != {(len(directions().vertices),)}:
            raise ValueError("the arrays do not have the size of a skin map")

    @cached_property
    def mesh(self) -> Mesh:
        return directions().with_vertices(self.centre + directions().vertices * self.radii[:, None])

    def is_object(self, points: Array) -> Array:
        """Whether each point of the scan, in the head frame, belongs to something that lies on the head."""
        if not self.covered.any():
            return np.zeros(len(points), bool)
        offsets = points - self.centre
        near = KDTree(directions().vertices).query(unit(offsets))[1]
        # The map ends at the neck, and does not look for objects on the face.
        beside = bridging.widen(directions(), self.covered, 2) | ~(self.seen | self.ears)
        apart = np.linalg.norm(offsets, axis=1) - self.radii[near]
        return (beside[near] & (apart > 1)) | (self.covered[near] & ~self.seen[near]) | (apart > 12)

    @cached_property
    def gaps(self) -> Array:
        """For each vertex, the mm to the nearest that was seen or lies under an ear."""
        known, points = self.seen | self.ears, self.mesh.vertices
        gaps = np.zeros(len(points))
        gaps[~known] = KDTree(points[known]).query(points[~known])[0]
        return gaps


def sample_skin(surface: RayCaster, to_head: Similarity, size: float, tragi: Array) -> SkinMap:
    """Cast the map. ``to_head`` takes the caster's frame to the head frame.

    ``size`` is the head's over the template's, and ``tragi`` is ``(2, 3)`` in the head frame.
    """
    model, ways, back = template(), directions().vertices, to_head.inverse
    centre, turned = model.centre * size, ways @ back.rotation.T
    origin = back(centre)
    crossings = surface.cast(origin, turned).distance, surface.outermost(origin, turned).distance
    first, last = np.array(crossings) * to_head.scale
    smooth = size * _template_radii()
    within = np.abs(np.array([first, last]) / smooth - 1) < 0.45
    first, last = np.where(within, [first, last], np.nan)
    points = centre + ways * smooth[:, None]
    beside = np.abs(points[:, :1]) > 0.5 * np.abs(tragi[:, 0])
    offsets = (points[:, None, 1:] - tragi[:, 1:]) / size - [-8, 4]
    near_ear = (
        beside
        & (points[:, :1] * tragi[:, 0] > 0)
        & (np.linalg.norm(offsets / [30, 36], axis=2) < 1)
    ).any(axis=1)
    scalp = (points[:, 2] > -4 * size) & ~((points[:, 1] > 30 * size) & (points[:, 2] < 14 * size))
    first, last = np.where(cut_faces(last, scalp) & (last - first < 1), np.nan, [first, last])
    basis, degrees = _basis()
    prior = smooth

    def fit(radii: Array) -> Array:
        known = np.flatnonzero(np.isfinite(radii))
        if len(known) < 0.25 * scalp.sum():
            raise InputError("Too little of the vault is in the scan to measure it.")
        few = known[:: 1 + len(known) // 2500]
        return prior + basis @ fit_harmonics(basis[few], degrees, (radii - prior)[few], 4e-5)

    for scale in (12.0, 4.0, 2.5):
        # Of two crossings, the skin is the one nearer the smooth surface.
        radii = np.where(
            np.isnan(first) | (np.abs(last - smooth) < np.abs(first - smooth) + 0.5), last, first
        )
        miss = (radii - smooth) / size
        use = scalp & (np.abs(miss) < 3 * scale) & ~(near_ear & (np.abs(miss) > scale / 2))
        smooth = fit(np.where(use, radii, np.nan))
    covered = hidden = np.zeros(len(ways), bool)
    if found := sort_out(np.array([first, last]), smooth, scalp, near_ear, fit):
        covered, hidden = found.covers, np.isnan(found.radii) & np.isfinite(last)
        radii, smooth = np.where(found.radii == last, radii, found.radii), found.smooth
    miss = (radii - smooth) / size
    ears = near_ear & bridging.widen(directions(), near_ear & (np.abs(miss) > 1.6), 2) & ~hidden
    # Anything this far off the surface is a loose piece, seen through a hole.
    seen = (np.abs(miss) < np.where(scalp, 9, 20)) & ~ears
    # A tape rides on the peaks of a scanner's noise, so noise would lengthen it.
    detail = bridging.smooth(
        directions(), bridging.bridge(directions(), np.where(seen, radii - smooth, np.nan)), 3
    )
    return SkinMap(centre, (smooth + detail).astype(np.float32), seen, ears, covered)


@cache
def _basis() -> tuple[Array, Array]:
    return harmonics(directions().vertices, _DEGREE)


@cache
def _template_radii() -> Array:
    model = template()
    return RayCaster(model.skin).outermost(model.centre, directions().vertices).distance
