"""Ray casting, on Embree."""

from dataclasses import dataclass

import numpy as np
from embreex import mesh_construction, rtcore_scene

from ..arrays import Array
from .mesh import Mesh


@dataclass(frozen=True)
class Hits:
    """For each ray, the distance (NaN for a miss), the face's corners and their weights."""

    distance: Array
    face: Array
    corners: Array
    weights: Array

    @property
    def found(self) -> Array:
        return self.face >= 0

    def blend(self, per_vertex: Array) -> Array:
        """A value of the vertices at each hit. It means nothing for a miss."""
        return np.einsum("nc,nc...->n...", self.weights, per_vertex[self.corners])


class RayCaster:
    """Finds where rays first meet a surface, from either side."""

    def __init__(self, mesh: Mesh) -> None:
        self._faces = mesh.faces
        self._bounds = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(
            self._scene,
            np.ascontiguousarray(mesh.vertices, np.float32),
            np.ascontiguousarray(mesh.faces, np.int32),
        )

    def cast(self, origins: Array, directions: Array) -> Hits:
        """``origins`` and unit ``directions`` broadcast to ``(n, 3)``."""
        rays = (
            np.ascontiguousarray(a, np.float32) for a in np.broadcast_arrays(origins, directions)
        )
        hit = self._scene.run(*rays, output=1)
        face = hit["primID"]
        u, v = (np.where(face >= 0, hit[name], 0.0) for name in "uv")
        distance = np.where(face >= 0, hit["tfar"].astype(float), np.nan)
        return Hits(distance, face, self._faces[face], np.column_stack([1 - u - v, u, v]))

    def outermost(self, centre: Array, directions: Array) -> Hits:
        """The last crossing of each ray from ``centre``, with its distance from there."""
        reach = float(np.linalg.norm(np.abs(np.array(self._bounds) - centre).max(axis=0))) * 1.01
        hits = self.cast(centre + reach * directions, -directions)
        found = hits.distance < reach
        distance = np.where(found, reach - hits.distance, np.nan)
        return Hits(distance, np.where(found, hits.face, -1), hits.corners, hits.weights)
