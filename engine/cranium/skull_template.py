"""The labelled skull that CTs are registered to, generated from the built-in head."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..geometry.frames import Similarity, align_landmarks
from ..geometry.mesh import Mesh
from .bone import BONE_LANDMARKS
from .reference import built_in_head

_USUAL_LENGTH = 155.0


@dataclass(frozen=True)
class SkullTemplate:
    """``bones`` labels each face. The landmarks include the skin's."""

    mesh: Mesh
    bones: Array
    landmarks: dict[str, Array]

    def moved(self, move: Callable[[Array], Array]) -> "SkullTemplate":
        landmarks = {name: move(point) for name, point in self.landmarks.items()}
        return SkullTemplate(
            self.mesh.with_vertices(move(self.mesh.vertices)), self.bones, landmarks
        )


def skull_template(length: float = _USUAL_LENGTH) -> SkullTemplate:
    """The mean skull, in the head frame, of the age at which it is this many mm long."""
    head = built_in_head()
    assert head.anatomy.bones is not None
    age = np.interp(length, head.curves["bone_length_mm"].mean[0], head.model.ages)
    shape = head.model.shape(0, age) * length / head.curve("bone_length_mm", 0, age)[0]
    mesh = head.anatomy.surfaces["bone"].mesh(shape)
    return SkullTemplate(mesh, head.anatomy.bones, head.anatomy.landmarks_of(shape))


def frame_of_skull(landmarks: dict[str, Array], measures: dict[str, float]) -> Similarity:
    """Into the head frame without the skin: rigidly, by the base landmarks, onto the template's."""
    skull = skull_template(measures.get("bone_length_mm", _USUAL_LENGTH))
    return align_landmarks(landmarks, skull.landmarks, BONE_LANDMARKS)


def register(
    skull: SkullTemplate, outer: Array, known: dict[str, Array] | None = None
) -> SkullTemplate:
    """An affine registration to points of the outer bone, in a frame that is nearly the template's.

    ``known`` landmarks pull their counterparts in. Rotation and shear are held small.
    """
    from scipy.spatial import KDTree

    tree, source = KDTree(outer), skull.mesh.vertices
    centre, normals = source.mean(axis=0), skull.mesh.vertex_normals
    terms = np.column_stack([(source - centre) / 70, np.ones(len(source))])
    prior = np.vstack([np.where(np.eye(3), 0.002, 0.02), np.full(3, 1e-4)]).ravel()
    shift = np.zeros((4, 3))
    for reach in (20, 12, 8, 5, 5, 4):
        moved = source + terms @ shift
        distance, nearest = tree.query(moved)
        weight = 1 / (1 + (distance / reach) ** 4) / len(source) * 8
        design = (terms[:, :, None] * normals[:, None]).reshape(len(source), -1)
        normal = (design.T * weight) @ design + np.diag(prior)
        pull = (design.T * weight) @ np.sum((outer[nearest] - source) * normals, axis=1)
        for name, point in (known or {}).items():
            rows = np.kron(np.append((skull.landmarks[name] - centre) / 70, 1), np.eye(3))
            normal += 0.5 * rows.T @ rows
            pull += 0.5 * rows.T @ (point - skull.landmarks[name])
        shift = np.linalg.solve(normal, pull).reshape(4, 3)
    return skull.moved(lambda points: points + (points - centre) / 70 @ shift[:3] + shift[3])
