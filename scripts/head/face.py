"""A stylised face and ears, drawn at the measured landmarks. They carry no statistics."""

import numpy as np

from calvaria.engine.arrays import Array
from calvaria.engine.geometry.frames import rotation_about
from calvaria.engine.geometry.mesh import Mesh, join, tube_faces, unit
from calvaria.engine.geometry.sphere import icosphere, triangulate

# The ear from its middle outwards and then behind: a share of the outline, and the height in mm.
_EAR_PROFILE = np.array(
    [
        (0.0, -0.5),
        (0.22, -0.2),
        (0.40, 2.0),
        (0.52, 3.4),
        (0.66, 2.4),
        (0.78, 3.8),
        (0.88, 5.2),
        (0.98, 4.4),
        (1.02, 2.2),
        (0.95, -0.4),
        (0.72, -4.0),
        (0.55, -14.0),
    ]
)
_EAR_AROUND = 24


def skin_directions() -> Mesh:
    """Directions 4° apart, and 1° apart over the features of the face."""
    directions = icosphere(6).vertices
    x, y, z = directions.T
    across, up = np.degrees(np.abs(np.arctan2(x, y))), np.degrees(np.arcsin(z))
    eyes_and_nose = (across < 42) & (up > -12) & (up < 10) | (across < 24) & (up > -48) & (up < 0)
    face = (across < 50) & (up > -62) & (up < 18)
    index = np.arange(len(directions))
    coarse, middle = (len(icosphere(level).vertices) for level in (4, 5))
    return triangulate(directions[(index < coarse) | face & (index < middle) | eyes_and_nose])


def with_features(skin: Array, landmarks: dict[str, Array]) -> tuple[Array, Array]:
    """The skin with a nose, lips and closed eyes, and a tint from 0 to 1 that shades them."""
    size = landmarks["eye"][0] / 32
    x, z = np.abs(skin[:, 0]) / size, skin[:, 2] / size
    at = {name: point / size for name, point in landmarks.items()}
    front = np.clip(skin[:, 1] / (25 * size) - 0.3, 0, 1)

    def spot(centre_x: float, centre_z: Array | float, wide: float, high: float) -> Array:
        across = np.exp(-(((x - centre_x) / wide) ** 2))
        if centre_x:
            across += np.exp(-(((x + centre_x) / wide) ** 2))
        return front * across * np.exp(-(((z - centre_z) / high) ** 2))

    tip, eye, nostril = at["nose_tip"][2], at["eye"], at["nostril"]
    lips = at["stomion"][2] + 1.2 * (x / at["mouth_corner"][0]) ** 2
    lashes = eye[2] - 3.0 + 3.2 * ((x - eye[0]) / 13) ** 2
    brow = eye[2] + 13 - 3.0 * ((x - eye[0]) / 16) ** 2
    nose = (
        spot(0, tip, 9.5, 7.5)
        + 0.42 * spot(0, 0.6 * tip, 7.5, 0.36 * -tip)
        + 0.48 * spot(nostril[0] - 1, nostril[2], 5.5, 5)
    )
    # The nose stands out as far as the measured tip does.
    apex = np.argmin(np.hypot(x, z - tip) + 1e3 * (front < 1))
    relief = (
        nose / nose[apex] * (at["nose_tip"][1] - skin[apex, 1] / size)
        - 3.6 * spot(eye[0] - 7, eye[2] + 1, 15, 9)
        + 3.4 * spot(eye[0] - 1, eye[2] + 0.5, 11, 6)
        - 1.0 * spot(eye[0], lashes, 12, 1.6)
        + 3.6 * spot(0, lips + 4, 14, 4.5)
        + 2.8 * spot(0, lips - 4, 12, 3.5)
        - 3.0 * spot(0, lips, 18, 1.7)
        - 2.0 * spot(0, lips - 11, 16, 4)
        + 1.6 * spot(0, at["chin"][2], 14, 7)
    )
    tint = (
        1.3 * spot(eye[0], lashes, 11, 1.5)
        + 0.3 * spot(eye[0], brow, 13, 2.2)
        + 0.42 * spot(0, lips, 14, 5)
        + 0.5 * spot(0, lips, 16, 1.4)
        + 0.13 * spot(eye[0] + 6, tip - 2, 14, 13)
    )
    return skin + size * relief[:, None] * [0, 1, 0], np.clip(tint, 0, 1)


def ears(tragus: Array, landmarks: dict[str, Array]) -> Mesh:
    """Both ears, given the right tragus on the skin."""
    size = (landmarks["ear_top"][2] - landmarks["ear_lobe"][2]) / 41
    angle = np.linspace(0, 2 * np.pi, _EAR_AROUND, endpoint=False)
    forward, up = 13.5 * np.cos(angle) * (1 + 0.24 * np.sin(angle)), 22.5 * np.sin(angle)
    reach, height = _EAR_PROFILE.T[:, :, None]
    # The rim sinks into the cheek in front, and the bowl sits low and forward.
    fade = 1 - 0.85 * np.clip(np.cos(angle + 0.35), 0, 1) ** 2 * (height > 0)
    bowl = np.clip(1 - reach, 0, 1)
    shell = np.stack([height * fade, reach * forward + 4 * bowl - 11, reach * up - 3 * bowl], -1)
    along = unit(landmarks["ear_top"] - landmarks["ear_lobe"])
    pose = rotation_about(np.array([-np.arctan2(along[1], along[2]) + 0.15, 0, 0]))
    pose = pose @ rotation_about(np.array([0, 0.2, 0])) @ rotation_about(np.array([0, 0, 0.36]))
    right = tragus + size * (shell.reshape(-1, 3) @ pose.T + [0.5, 0, 1])
    faces = tube_faces(len(_EAR_PROFILE), _EAR_AROUND)
    return join(Mesh(right, faces[:, ::-1]), Mesh(right * [-1, 1, 1], faces))
