"""The landmarks of the skull's base, refined in the image from where the template puts them."""

import numpy as np
from scipy import ndimage

from ..arrays import Array
from ..geometry.fitting import peak_centre
from ..geometry.frames import Similarity
from ..geometry.volume import Volume
from .bone import dorsum_of

NOTCHES = ("supraorbital_notch_left", "supraorbital_notch_right")

_PIXEL = 0.5
_GLABELLA_OVER_NASION = 0.09
"""As a share of the way from glabella to opisthion, measured in a real adult CT."""
_FAINT_BONE = 125.0
"""The dorsum is so thin that it barely passes this many Hounsfield units."""
_NOTCH_ACROSS = 0.17
"""As a share of the skull's width."""


class Section:
    """A sagittal picture of the skull, thickened sideways to span the sutures of the midline."""

    def __init__(self, volume: Volume, to_frame: Similarity, x: float, half: float) -> None:
        self.x, self._volume, self._back = x, volume, to_frame.inverse
        self._sides = x + np.linspace(-half, half, 5)

    def at(self, points: Array) -> Array:
        """The picture at ``(..., 2)`` points of y and z."""
        layers = np.array([np.insert(points, 0, x, axis=-1) for x in self._sides])
        return self._volume.sample(self._back(layers)).max(axis=0)

    def front(self, z: Array, level: float, around: float) -> Array:
        """The most anterior bone at each height, within 30 mm of ``around``. NaN without any."""
        y = around + np.arange(-30, 22, _PIXEL)
        bone = self.at(np.stack(np.meshgrid(y, z, indexing="xy"), -1)) > level
        return np.where(bone.any(axis=1), y[len(y) - 1 - bone[:, ::-1].argmax(axis=1)], np.nan)


def refine_landmarks(
    volume: Volume, to_frame: Similarity, expected: dict[str, Array], level: float
) -> tuple[dict[str, Array], list[str]]:
    """The landmarks in the frame, and those that the image does not show. ``level`` is bone's."""
    span = float(np.linalg.norm(expected["glabella"] - expected["opisthion"]))
    section = Section(volume, to_frame, 0, 0.02 * span)
    dorsum = dorsum_of(expected)
    glabella = _glabella(section, expected["glabella"][1:], span, level)
    opisthion = _opisthion(section, expected["opisthion"][1:], dorsum[1:], span, level)
    ends = np.array(
        [
            expected[n][1:] if p is None else p
            for n, p in (("glabella", glabella), ("opisthion", opisthion))
        ]
    )
    # The template's dorsum follows the two ends.
    dorsum[1:] += (ends - [expected["glabella"][1:], expected["opisthion"][1:]]).mean(axis=0)
    top = _dorsum(section, dorsum[1:], ends, min(level, _FAINT_BONE))
    half = np.linalg.norm(expected["dorsum_sellae_left"] - expected["dorsum_sellae_right"]) / 2
    middle = dorsum[1:] if top is None else top
    landmarks = {
        "glabella": np.append(0, ends[0]),
        "dorsum_sellae_left": np.append(-half, middle),
        "dorsum_sellae_right": np.append(half, middle),
        "opisthion": np.append(0, ends[1]),
    }
    found = {"glabella": glabella, "dorsum sellae": top, "opisthion": opisthion}
    return landmarks, [name for name, point in found.items() if point is None]


def _glabella(section: Section, expected: Array, span: float, level: float) -> Array | None:
    """On the bone, a fixed share above the nasion, which is the deepest point of the profile."""
    z = expected[1] + span * np.arange(-0.3, 0.2, 0.004)
    profile = section.front(z, level, expected[0])
    known = np.isfinite(profile)
    if known.mean() < 0.6:
        return None
    profile = ndimage.gaussian_filter1d(np.interp(z, z[known], profile[known]), 2, mode="nearest")
    arm = 18
    depth = (profile[: -2 * arm] + profile[2 * arm :]) / 2 - profile[arm:-arm]
    usual = expected[1] - _GLABELLA_OVER_NASION * span
    depth = np.minimum(depth, 4) * np.exp(-0.5 * ((z[arm:-arm] - usual) / (0.09 * span)) ** 2)
    if depth.max() < 0.6:
        return None
    nasion = peak_centre(depth, z[arm:-arm], 0.8)
    along = np.append(0, np.cumsum(np.hypot(np.diff(z), np.diff(profile))))
    height = np.interp(np.interp(nasion, z, along) + _GLABELLA_OVER_NASION * span, along, z)
    return np.array([np.interp(height, z, profile), height])


def _opisthion(
    section: Section, expected: Array, dorsum: Array, span: float, level: float
) -> Array | None:
    """Where the occipital bone ends, followed forwards from the back of the head."""
    centre = (expected + dorsum) / 2 + [-0.1 * span, 0.3 * span]
    reach, middle = np.linalg.norm(expected - centre), np.arctan2(*(expected - centre)[::-1])
    angles = middle + np.arange(-0.75, 0.5, _PIXEL / reach)
    radii = reach * np.arange(0.6, 1.6, _PIXEL / reach)
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    values = section.at(centre + ways[:, None] * radii[:, None])
    bone = values > level
    if not bone[0].any() and not bone[12].any():
        return None
    radius, last = radii[(bone[0] | bone[12]).argmax()], None
    for index, row in enumerate(bone):
        gap = index - (last[0] if last else 0)
        close = np.flatnonzero(row & (np.abs(radii - radius) < 3 + 0.6 * gap * _PIXEL))
        if close.size:
            radius, last = radii[close[0]], (index, radii[close].mean())
        elif np.isnan(values[index, np.abs(radii - radius).argmin()]):
            return None
        elif gap * _PIXEL > 0.075 * span:  # wider than a synchondrosis: the foramen magnum
            break
    else:
        return None
    # A low threshold sees the edge a millimetre or two beyond the bone.
    point = None if last is None else centre + ways[max(last[0] - 3, 0)] * last[1]
    return point if point is not None and np.linalg.norm(point - expected) < 0.25 * span else None


def _dorsum(section: Section, expected: Array, ends: Array, level: float) -> Array | None:
    """The top of the clivus: the bone near the expected place that lies most up and back."""
    forward = ends[0] - ends[1]
    span = np.linalg.norm(forward)
    offsets = np.stack(np.meshgrid(*[np.arange(-0.13 * span, 0.13 * span, _PIXEL)] * 2), -1)
    bone = (section.at(expected + offsets) > level) & (
        np.linalg.norm(offsets, axis=-1) < 0.13 * span
    )
    pieces = ndimage.label(bone)[0]
    bone &= np.bincount(pieces.ravel())[pieces] * _PIXEL**2 > 5
    if not bone.any():
        return None
    up, back = np.array([-forward[1], forward[0]]) / span, -forward / span
    height = offsets[bone] @ (0.92 * up + 0.4 * back)
    top = offsets[bone][height > height.max() - 0.03 * span].mean(axis=0)
    return expected + top if np.linalg.norm(top) < 0.11 * span else None


def find_notches(
    volume: Volume, to_frame: Similarity, glabella: Array, width: float, level: float
) -> dict[str, Array]:
    """The upper rim of each orbit, at the usual distance of the notch from the midline."""
    notches = {}
    for name, side in zip(NOTCHES, (-1, 1), strict=True):
        section = Section(volume, to_frame, side * _NOTCH_ACROSS * width, 0.5)
        z = glabella[2] + np.arange(14, -22, -_PIXEL)
        profile = section.front(z, level, glabella[1] - 4)
        falls = ~(np.diff(profile) > -1.5 * _PIXEL - 0.01) & np.isfinite(profile[:-1])
        falls[:-6] &= ~(profile[7:] > profile[:-7] - 5)
        if not falls.any():
            return {}
        notches[name] = np.array([section.x, profile[falls.argmax()], z[falls.argmax()]])
    return notches
