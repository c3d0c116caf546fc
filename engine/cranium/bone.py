"""The bones of the calvaria, its base planes and its measures."""

import numpy as np

from ..arrays import Array
from ..geometry.frames import Similarity
from ..geometry.mesh import Mesh, unit

BONE_LANDMARKS = ("glabella", "dorsum_sellae_left", "dorsum_sellae_right", "opisthion")
BONES = {
    1: "Right frontal",
    2: "Left frontal",
    3: "Right parietal",
    4: "Left parietal",
    5: "Occipital",
    6: "Right temporal",
    7: "Left temporal",
}
BONE_GROUPS = {"frontal": (1, 2), "parietal": (3, 4), "occipital": (5,)}


def dorsum_of(landmarks: dict[str, Array]) -> Array:
    """The middle of the dorsum sellae."""
    return (landmarks["dorsum_sellae_left"] + landmarks["dorsum_sellae_right"]) / 2


def to_bone_frame(landmarks: dict[str, Array]) -> Similarity:
    """The origin is the dorsum sellae, x points right, and y towards the glabella."""
    middle = dorsum_of(landmarks)
    return Similarity.into_frame(
        middle, landmarks["dorsum_sellae_right"] - middle, landmarks["glabella"] - middle
    )


def height_above_base(points: Array, landmarks: dict[str, Array]) -> Array:
    """Positive on the calvaria's side of the two planes that meet at the dorsum sellae.

    One plane runs forward to the glabella and the other back to the opisthion.
    """
    frame = to_bone_frame(landmarks)
    local = frame(points)
    back = unit(np.cross(frame(landmarks["opisthion"]), [1, 0, 0]))
    return np.maximum(local[..., 2], local @ back)


def bone_measures(
    outer: Mesh, bones: Array, thickness: Array, landmarks: dict[str, Array]
) -> dict[str, float]:
    """Measures of an outer calvaria, given the bone of each face and each vertex's thickness."""
    outer = to_bone_frame(landmarks).mesh(outer)
    width, length, _ = np.ptp(outer.vertices, axis=0)
    plates = outer.areas * (bones <= 5)
    measures = {
        "bone_length_mm": length,
        "bone_width_mm": width,
        "bone_cephalic_index": 100 * width / length,
        "bone_thickness_mm": thickness[outer.faces].mean(axis=1) @ plates / plates.sum(),
        # The cone from the rim to the dorsum sellae lies in the two base planes.
        "calvarial_volume_ml": outer.offset(-thickness).volume() / 1000,
        **{
            f"{name}_area_cm2": outer.areas[np.isin(bones, labels)].sum() / 100
            for name, labels in BONE_GROUPS.items()
        },
    }
    return {name: float(value) for name, value in measures.items()}
