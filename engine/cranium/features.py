"""The sellion and the tragi, found on a surface that lies in the template's frame."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from ..geometry.fitting import peak_centre
from ..geometry.mesh import join
from ..geometry.rays import RayCaster
from ..geometry.volume import blur_known
from .template import EAR, template

_EAR_STEP, _EAR_HALF, _EAR_SEARCH = 2.0, 13, 10
_EAR_MATCH, _WHOLE_EAR_MATCH = 0.35, 0.5
"""The least correlation with the template's ear of a trace of one, and of a whole one."""
_NOSE_DEPTH = 2.0
"""The sellion lies at least this far behind the line from brow to nose, in the template's mm."""


@dataclass(frozen=True)
class Features:
    """``estimated`` names the landmarks that were not seen, but placed by the template.

    ``loose`` names those of them that nothing near by holds in place, so that the pitch of the
    base plane is in doubt.
    """

    landmarks: dict[str, Array]
    estimated: list[str]
    loose: list[str]


def find_features(surface: RayCaster, *, trust_ears: bool) -> Features:
    expected = template().landmarks
    ears = {side: _match_ear(surface, side) for side in (-1, 1)}
    shifts = {side: shift for side, (shift, match) in ears.items() if match >= _EAR_MATCH}
    landmarks, estimated = {}, []
    for side, name in ((-1, "tragus_left"), (1, "tragus_right")):
        if side not in shifts:
            estimated.append(name)
        shift = shifts.get(side, shifts.get(-side, np.zeros(2)))
        # Seen from within, the ear cannot hide the tragus.
        hit = surface.cast(np.array([[40.0 * side, *shift]]), np.array([side, 0.0, 0.0]))
        reach = 40 + hit.distance[0] if hit.distance[0] < 45 else abs(expected[name][0])
        landmarks[name] = np.array([side * reach, *shift])
    loose = [] if shifts else list(estimated)
    sellion = _nasal_root(surface, _sellion_offset())
    if sellion is None:
        sellion = expected["sellion"]
        estimated.append("sellion")
        # The face round it, or two whole ears, keep the template true in pitch.
        whole = min(match for _, match in ears.values()) >= _WHOLE_EAR_MATCH
        if not (trust_ears and whole) and not _has_face(surface):
            loose.append("sellion")
    return Features({"sellion": sellion} | landmarks, estimated, loose)


def _has_face(surface: RayCaster) -> bool:
    """Whether most of the eyes and the nose's root is there. A hole does not remove a face."""
    return bool(np.mean(np.abs(_face_heights(surface) - _template_face()) < 9) > 0.5)


def _face_heights(surface: RayCaster) -> Array:
    return _heights(surface, 1, 1, np.arange(-32.0, 33, 4), np.arange(-12.0, 9, 4))


@cache
def _template_face() -> Array:
    return _face_heights(RayCaster(template().skin))


def _heights(surface: RayCaster, axis: int, side: int, first: Array, second: Array) -> Array:
    """How far the surface reaches along an axis, over a grid of the other two. NaN at holes."""
    origins = np.insert(
        np.stack(np.meshgrid(first, second, indexing="ij"), -1), axis, 115.0 * side, -1
    )
    distance = surface.cast(origins.reshape(-1, 3), -side * np.eye(3)[axis]).distance
    return np.where(distance < 85, 115 - distance, np.nan).reshape(len(first), len(second))


def _ear_relief(surface: RayCaster, side: int, half: int) -> Array:
    """The side of the head with its overall curve taken out, and zero at holes."""
    offsets = _EAR_STEP * np.arange(-half, half + 1)
    heights = _heights(surface, 0, side, EAR[0] + offsets, EAR[1] + offsets)
    known = np.isfinite(heights)
    y, z = np.meshgrid(offsets, offsets, indexing="ij")
    terms = np.stack([y**0, y, z, y * y, y * z, z * z], axis=-1)
    if known.sum() < 50:
        return np.zeros_like(heights)
    heights = heights - terms @ np.linalg.lstsq(terms[known], heights[known])[0]
    return np.nan_to_num(blur_known(heights, 1.0) - blur_known(heights, 6.0)) * known


@cache
def _ear_pattern() -> Array:
    model, margin = template(), _EAR_SEARCH
    relief = _ear_relief(RayCaster(join(model.skin, model.ears)), 1, _EAR_HALF + margin)
    pattern = relief[margin:-margin, margin:-margin]
    return (pattern - pattern.mean()) / np.linalg.norm(pattern - pattern.mean())


def _match_ear(surface: RayCaster, side: int) -> tuple[Array, float]:
    """How far the ear lies from the template's in y and z, and their normalised correlation."""
    pattern = _ear_pattern()
    windows = sliding_window_view(
        _ear_relief(surface, side, _EAR_HALF + _EAR_SEARCH), pattern.shape
    )
    # The floor keeps a faint ripple from matching as well as an ear.
    spread = np.sqrt(pattern.size * (windows.var(axis=(2, 3)) + 0.5**2))
    match = np.einsum("abyz,yz->ab", windows, pattern) / spread
    offsets = _EAR_STEP * np.arange(-_EAR_SEARCH, _EAR_SEARCH + 1)
    shifts = np.stack(np.meshgrid(offsets, offsets, indexing="ij"), -1)
    match -= 0.1 * np.sum(shifts**2, axis=-1) / 15**2
    best = float(match.max())
    return peak_centre(match, shifts, 0.9) if best > 0 else np.zeros(2), best


@cache
def _sellion_offset() -> float:
    """The height of the template's own sellion over its nasal root, so that both frames agree."""
    root = _nasal_root(RayCaster(template().skin), 0.0)
    assert root is not None
    return -float(root[2])


def _nasal_root(surface: RayCaster, offset: float) -> Array | None:
    """The point of the profile ``offset`` above its deepest, along the ridge of the nose."""
    x, z = np.arange(-24.0, 25), np.arange(-36.0, 37)
    heights = blur_known(_heights(surface, 1, 1, x, z), 1.5)
    # The ridge stands above what lies 9 mm to either side.
    ridge = (2 * heights[9:-9] - heights[:-18] - heights[18:])[:, (z > -22) & (z < 4)]
    # A hole would pull the ridge aside, so only the heights that are known right across count.
    whole = np.isfinite(ridge).all(axis=0)
    if whole.sum() < 8 or (ridge := ridge[:, whole].mean(axis=1)).max() < 2.5:
        return None
    middle = float(peak_centre(ridge, x[9:-9], 0.7))
    profile = heights[round(middle - x[0])]
    # Depth behind the line that touches the brow and the nose.
    known = np.isfinite(profile)
    if not known[np.abs(z) <= 14].all():
        return None
    slopes = np.linspace(-0.3, 0.7, 51)[:, None]
    touching = (profile - slopes * z)[:, known].max(axis=1, keepdims=True) + slopes * z
    depth = np.where(np.abs(z) <= 18, np.nan_to_num(touching.min(axis=0) - profile), 0)
    if depth.max() < _NOSE_DEPTH:
        return None
    level = float(peak_centre(depth, z, 0.9)) + offset
    return np.array([middle, np.interp(level, z[known], profile[known]), level])
