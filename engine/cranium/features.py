"""The sellion and the tragi, found on a surface that lies in the template's frame."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..arrays import Array
from ..geometry.mesh import join
from ..geometry.rays import RayCaster
from .template import EAR, template

_EAR_STEP, _EAR_HALF, _EAR_SEARCH = 2.0, 13, 10
_EAR_MATCH = 0.35
_NOSE_DEPTH = 2.0
"""The sellion lies at least this far behind the line from brow to nose, in the template's mm."""


def find_landmarks(surface: RayCaster) -> tuple[dict[str, Array], list[str]]:
    """The three landmarks, and the names of those that were not seen but placed by the template."""
    expected = template().landmarks
    shifts = {side: _ear_shift(surface, side) for side in (-1, 1)}
    seen = [shift for shift in shifts.values() if shift is not None]
    landmarks, estimated = {}, []
    for side, name in ((-1, "tragus_left"), (1, "tragus_right")):
        shift = shifts[side]
        if shift is None:
            estimated.append(name)
            shift = seen[0] if seen else np.zeros(2)
        # Seen from within, the ear cannot hide the tragus.
        hit = surface.cast(np.array([[40.0 * side, *shift]]), np.array([side, 0.0, 0.0]))
        reach = 40 + hit.distance[0] if hit.distance[0] < 45 else abs(expected[name][0])
        landmarks[name] = np.array([side * reach, *shift])
    sellion = _nasal_root(surface, _sellion_offset())
    if sellion is None:
        estimated.append("sellion")
    return {"sellion": expected["sellion"] if sellion is None else sellion} | landmarks, estimated


def has_face(surface: RayCaster) -> bool:
    """Whether there is skin where the template has its sellion."""
    near = _heights(surface, 1, 1, np.array([-4.0, 0, 4]), np.array([-4.0, 0, 4]))
    return bool((np.abs(near - template().landmarks["sellion"][1]) < 9).sum() >= 5)


def _heights(surface: RayCaster, axis: int, side: int, first: Array, second: Array) -> Array:
    """How far the surface reaches along an axis, over a grid of the other two. NaN at holes."""
    origins = np.insert(
        np.stack(np.meshgrid(first, second, indexing="ij"), -1), axis, 115.0 * side, -1
    )
    distance = surface.cast(origins.reshape(-1, 3), -side * np.eye(3)[axis]).distance
    return np.where(distance < 85, 115 - distance, np.nan).reshape(len(first), len(second))


def _smooth(values: Array, sd: float) -> Array:
    known = np.isfinite(values)
    weight = ndimage.gaussian_filter(known.astype(float), sd, mode="constant")
    total = ndimage.gaussian_filter(np.where(known, values, 0), sd, mode="constant")
    return np.where(weight > 0.3, total / np.maximum(weight, 0.3), np.nan)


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
    return np.nan_to_num(_smooth(heights, 1.0) - _smooth(heights, 6.0)) * known


@cache
def _ear_pattern() -> Array:
    model, margin = template(), _EAR_SEARCH
    relief = _ear_relief(RayCaster(join(model.skin, model.ears)), 1, _EAR_HALF + margin)
    pattern = relief[margin:-margin, margin:-margin]
    return (pattern - pattern.mean()) / np.linalg.norm(pattern - pattern.mean())


def _ear_shift(surface: RayCaster, side: int) -> Array | None:
    """How far the ear lies from the template's in y and z, by normalised cross-correlation."""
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
    if match.max() < _EAR_MATCH:
        return None
    weight = np.maximum(match - 0.9 * match.max(), 0)
    return np.tensordot(weight, shifts, 2) / weight.sum()


@cache
def _sellion_offset() -> float:
    """The height of the template's own sellion over its nasal root, so that both frames agree."""
    root = _nasal_root(RayCaster(template().skin), 0.0)
    assert root is not None
    return -float(root[2])


def _nasal_root(surface: RayCaster, offset: float) -> Array | None:
    """The point of the profile ``offset`` above its deepest, along the ridge of the nose."""
    x, z = np.arange(-24.0, 25), np.arange(-36.0, 37)
    heights = _smooth(_heights(surface, 1, 1, x, z), 1.5)
    # The ridge stands above what lies 9 mm to either side.
    ridge = np.nan_to_num(2 * heights[9:-9] - heights[:-18] - heights[18:])[
        :, (z > -22) & (z < 4)
    ].mean(axis=1)
    weight = np.maximum(ridge - 0.7 * ridge.max(), 0)
    if ridge.max() < 2.5:
        return None
    middle = float(weight @ x[9:-9] / weight.sum())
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
    weight = np.maximum(depth - 0.9 * depth.max(), 0)
    level = float(weight @ z / weight.sum()) + offset
    return np.array([middle, np.interp(level, z[known], profile[known]), level])
