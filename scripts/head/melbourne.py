"""The proportions of a child's head and face, measured on the Melbourne mean heads.

Data: Matthews and colleagues 2018, Scientific Reports 8. The heads have their size removed.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from calvaria.engine.arrays import Array
from calvaria.engine.cranium.skin import to_head_frame
from calvaria.engine.geometry.mesh import Mesh, unit
from calvaria.engine.geometry.rays import RayCaster
from calvaria.engine.geometry.sphere import fit_harmonics, harmonics, icosphere
from calvaria.engine.units import YEAR

_FILES = {1.12: "1_12", 3.0: "3_00", 10.0: "10_00"}
_TO_RAS = 14_000 * np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])
"""To roughly millimetres."""
_DEGREE = 9
_MIRROR = np.array([-1, 1, 1])

# Model-labelled on the youngest head: x and z seen from the front, or y and z from the right.
# The three meshes correspond, so each point is the same vertex in all of them.
_FROM_FRONT = {
    "sellion": (0, -10),
    "glabella": (0, 3),
    "nose_tip": (0, -35),
    "nostril": (12, -39),
    "stomion": (0, -62),
    "mouth_corner": (20, -63),
    "chin": (0, -80),
    "eye": (32, -12),
}
_FROM_RIGHT = {"tragus": (-8, -25), "ear_top": (-13, -3), "ear_lobe": (-12, -44)}


@dataclass(frozen=True)
class Proportions:
    """55 harmonics of the radius without nose and ears, and landmarks, in the head frame."""

    coefficients: Array
    landmarks: dict[str, Array]

    def radius(self, directions: Array) -> Array:
        return harmonics(directions, _DEGREE, symmetric=True)[0] @ self.coefficients


def measure_heads(folder: Path) -> list[Proportions]:
    meshes = []
    for name in _FILES.values():
        loaded = trimesh.load_mesh(folder / f"melbourne_boy_{name}.obj", process=False)
        meshes.append(Mesh(loaded.vertices @ _TO_RAS, loaded.faces))
    caster = RayCaster(meshes[0])

    def vertex(origin: list[float], direction: list[float]) -> int:
        hit = caster.cast(np.array([origin]), np.array(direction))
        return int(hit.corners[0, hit.weights[0].argmax()])

    vertices = {name: vertex([x, 200, z], [0, -1, 0]) for name, (x, z) in _FROM_FRONT.items()}
    vertices |= {name: vertex([200, y, z], [-1, 0, 0]) for name, (y, z) in _FROM_RIGHT.items()}
    return [_measure(mesh, vertices) for mesh in meshes]


def proportions_at(heads: list[Proportions], age: float) -> Proportions:
    """Linear in the logarithm of age since conception, and continued back to birth."""
    knots, at = np.log(np.array(list(_FILES)) + 0.75), np.log(age / YEAR + 0.75)
    first = int(at > knots[1])
    share = (at - knots[first]) / (knots[first + 1] - knots[first])
    a, b = heads[first : first + 2]
    return Proportions(
        a.coefficients + share * (b.coefficients - a.coefficients),
        {name: point + share * (b.landmarks[name] - point) for name, point in a.landmarks.items()},
    )


def _measure(mesh: Mesh, vertices: dict[str, int]) -> Proportions:
    points = {name: mesh.vertices[index].copy() for name, index in vertices.items()}
    for name, (x, _) in _FROM_FRONT.items():
        points[name][0] *= x != 0
    tragi = {"tragus_right": points["tragus"], "tragus_left": points["tragus"] * _MIRROR}
    frame = to_head_frame(points | tragi)
    points = {name: frame(point) for name, point in points.items()}
    directions = icosphere(5).vertices
    radii = RayCaster(frame.mesh(mesh)).outermost(np.zeros(3), directions).distance
    one_side = np.abs(directions * [1, 0, 0]) + directions * [0, 1, 1]
    ear = unit(points["ear_top"] + points["ear_lobe"] - [0, 14, 0])
    smooth = (one_side @ ear < np.cos(0.42)) & (
        directions @ unit(points["nose_tip"]) < np.cos(0.22)
    )
    # The neck is open. Close it with a shallow bowl.
    rim = frame(mesh.vertices[np.unique(mesh.border)])
    plane = np.linalg.lstsq(rim, np.ones(len(rim)))[0]
    below = np.isnan(radii) & (directions @ plane > 0)
    radii[below] = (1 + 0.35 * (directions[below] @ unit(plane)) ** 2) / (directions[below] @ plane)
    radii[below] = np.minimum(radii[below], np.median(np.linalg.norm(rim, axis=1)))
    use = smooth & np.isfinite(radii)
    basis, degrees = harmonics(directions[use], _DEGREE, symmetric=True)
    return Proportions(fit_harmonics(basis, degrees, radii[use], 5e-6), points)
