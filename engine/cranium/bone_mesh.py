"""The measures of a mesh that the user says is a skull."""

import numpy as np

from ..errors import InputError
from ..geometry.bridging import bridge
from ..geometry.frames import Similarity
from ..geometry.mesh import Mesh, unit
from ..geometry.sphere import icosphere
from ..stats.threads import on_one_core
from .bone import BONE_LANDMARKS, to_bone_frame
from .calvaria import Calvaria
from .mesh_unit import UNITS, choose_unit
from .scan import Scan
from .search import find_head
from .skull_template import register, skull_template
from .template import template, template_girth

# All are assumed.
_NEAR = 0.2  # the share of its distance from the centre by which bone may miss the fitted skull
_LEAST_BONE = 0.6  # the share of the calvaria that must be there
_END, _LEAST_END = 0.03, 0.6  # the share of an extent that is its end, and of that to be seen
_WITHHELD = (
    "A mesh of bone gives only length, width and index, in a frame placed by the template. "
    "Thickness, volumes, areas and the interfrontal angle need a CT, and skin measures the skin."
)


@on_one_core
def measure_bone_mesh(mesh: Mesh, *, stated: str | None = None, age: float | None = None) -> Scan:
    """``stated`` is the mesh's unit, and the corrected ``age`` is in days."""
    head = find_head(mesh, {}, trust_ears=False)
    head.pose.require_head()
    if not head.certain:
        raise InputError("No skull was found for certain: nothing shows its front and top.")
    scale = head.pose.to_template.scale
    name, notes = choose_unit(template_girth() / scale, stated, age)
    size = UNITS[name] / scale
    to_head = head.pose.to_template.then(Similarity.scaling(size))
    centre, ways = template().centre, icosphere(4).vertices
    reach = head.surface.outermost(centre, ways).distance
    outer = size * (centre + ways * reach[:, None])[reach < 2 * template().radius]
    length = float(np.ptp(outer[outer[:, 2] > 0.5 * size * centre[2], 1]))
    skull = register(skull_template(length), outer)

    offsets = skull.mesh.vertices / size - centre
    fitted, ways = np.linalg.norm(offsets, axis=1), unit(offsets)
    miss = head.surface.outermost(centre, ways).distance - fitted
    solid = np.abs(miss) < _NEAR * fitted
    if solid.mean() < _LEAST_BONE:
        raise InputError("Too little of the skull's vault is in the mesh to measure it.")
    radii = fitted + bridge(skull.mesh, np.where(solid, miss, np.nan))
    points = size * (centre + ways * radii[:, None])
    bones = np.zeros(len(points), np.uint8)
    bones[skull.mesh.faces] = skull.bones[:, None]
    compact = Mesh(points.astype(np.float32), skull.mesh.faces.astype(np.int32))
    calvaria = Calvaria(compact, bones, np.full(len(points), np.nan, np.float16), solid, solid)

    framed, measures = to_bone_frame(skull.landmarks)(points), {}
    for axis, measure in ((1, "length"), (0, "width")):
        along = framed[:, axis]
        ends = np.abs(along - [[along.min()], [along.max()]]) < _END * np.ptp(along)
        if min(solid[end].mean() for end in ends) >= _LEAST_END:
            measures[f"bone_{measure}_mm"] = float(np.ptp(along))
        else:
            notes.append(f"No {measure} or index: the skull has a gap where it would be measured.")
    if len(measures) == 2:
        measures["bone_cephalic_index"] = (
            100 * measures["bone_width_mm"] / measures["bone_length_mm"]
        )
    landmarks = {name: to_head.inverse(skull.landmarks[name]) for name in BONE_LANDMARKS}
    return Scan("bone", to_head, landmarks, measures, (*notes, _WITHHELD), bone=calvaria)
