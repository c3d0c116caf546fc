"""Pictures of a scan: its maps, its landmarks and its forecast."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..engine.arrays import Array
from ..engine.clinic.outlook import Outlook
from ..engine.clinic.reading import Reading
from ..engine.cranium.change import against_mirror
from ..engine.cranium.comparison import Comparison
from ..engine.cranium.patterns import Pattern, pattern_on
from ..engine.cranium.scan import Scan
from ..engine.cranium.sides import unsided_landmark
from ..engine.errors import InputError
from ..engine.geometry.mesh import Mesh
from ..engine.geometry.sections import clip_mesh
from ..engine.visits.measures import Units
from . import palette
from .head_scenes import LEVEL, outlook_ages, through_age
from .viewer import HEAD_MARKS, Layer, Morph, Scale, Scene

_FACING = {"sagittal": "Top", "metopic": "Top", "coronal": "Front"}
_UNKNOWN, _OBJECT = "#aeb4bd", "#70767f"


def kept_surface(scan: Scan, name: str | None = None) -> Mesh:
    """What a record holds of a scan, with its holes."""
    own = scan.surface(name or scan.surfaces[0])
    if own is None:
        raise InputError(f"The scan has no {name}.")
    return own[0].part(own[0].faces_within(own[1]))[0]


def marked(scene: Scene, scan: Scan) -> Scene:
    """A scan that may be a mirror image shows no left and right."""
    return scene if scan.sided else replace(scene, marks={"Front": HEAD_MARKS["Front"]})


def apart_from_objects(scan: Scan, surface: Mesh) -> tuple[Mesh, tuple[Layer, ...]]:
    """The head itself, and a grey layer of whatever lies on it."""
    if not (scan.skin and (foreign := scan.skin.is_object(surface.centres)).any()):
        return surface, ()
    objects = surface.part(foreign)[0]
    return surface.part(~foreign)[0], (
        Layer(Morph.still(objects.vertices), objects.faces, _OBJECT),
    )


def landmark_label(scan: Scan, name: str) -> str:
    return (name if scan.sided else unsided_landmark(name)).replace("_", " ")


def painted(
    surface: Mesh, vault: Mesh, values: Array, unit: str, caption: str, limit: float | None = None
) -> Scene:
    """``values`` belong to the vault's vertices, and may be NaN. The rest of the surface is grey."""
    known = np.isfinite(values)
    distance, near = KDTree(vault.vertices[known]).query(surface.vertices, 4)
    weights = 1 / (distance + 1) ** 2
    colours = np.sum(values[known][near] * weights, axis=1) / weights.sum(axis=1)
    # Positive within the map. Its lower edge is level, and runs between the surface's vertices.
    spacing = np.sqrt(vault.vertex_areas.max())
    inside = np.minimum(
        1.2 * spacing + 1 - distance[:, 0],
        surface.vertices[:, 2] - vault.vertices[:, 2].min() - spacing / 2,
    )
    (part, kept), (rest, _) = clip_mesh(surface, inside), clip_mesh(surface, -inside)
    limit = limit or max(4.0, float(np.ceil(np.nanmax(np.abs(values)))))
    scale = Scale(palette.DIVERGING, -limit, limit, unit)
    layers = [
        Layer(
            Morph.still(part.vertices), part.faces, values=Morph.still(colours[kept]), scale=scale
        )
    ]
    if len(rest.faces):
        layers.append(Layer(Morph.still(rest.vertices), rest.faces, _UNKNOWN))
    return Scene(
        tuple(layers),
        captions=(f"{caption} Grey and holes are unknown or not compared.",),
        tilt=LEVEL,
    )


def _facing(reading: Reading, comparison: Comparison) -> str:
    """The view that faces what most needs attention."""
    if reading.marked_patterns:
        return _FACING[reading.marked_patterns[0].name]
    if not comparison.crosses:
        return "Oblique"
    x, y, z = comparison.deviation.vault.vertex_normals[np.nanargmax(np.abs(comparison.z))]
    ways = {"Right": x, "Left": -x, "Front": y, "Back": -1.3 * y, "Top": z}
    return max(ways, key=ways.__getitem__)


def norm_scene(
    reading: Reading, surface: Mesh, *, in_sds: bool, size_removed: bool, name: str | None = None
) -> Scene:
    comparison, source = (
        reading.comparison(size_removed=size_removed, surface=name),
        reading.head.provenance,
    )
    caption = (
        f"Against {source.label}, size {'removed' if size_removed else 'included'}: red is "
        "fuller and blue flatter."
    )
    vault, view = comparison.deviation.reached, _facing(reading, comparison)
    if not in_sds:
        return replace(
            painted(surface, vault, comparison.deviation.depth, "mm", caption), view=view
        )
    caption += (
        f" SDs of {source.spread_label}; the whole-head threshold is {comparison.threshold:.1f}."
    )
    return replace(painted(surface, vault, comparison.z, "SD", caption, limit=5), view=view)


def change_scene(reading: Reading, other: Reading, surface: Mesh, *, beyond_growth: bool) -> Scene:
    """The change is painted on the later scan. ``surface`` is that of the ``reading``."""
    earlier, later = reading.in_order(other)
    found = later.change_since(earlier, beyond_growth=beyond_growth)
    if later is other:
        surface = kept_surface(later.scan, next(filter(earlier.scan.surface, later.scan.surfaces)))
    caption = (
        "Red has grown more than is typical, and blue less."
        if beyond_growth
        else "Movement outwards since the earlier scan."
    )
    return painted(surface, found.reached, found.depth, "mm", caption)


def plain_scene(scan: Scan, surface: Mesh, colour: str, caption: str) -> Scene:
    """The scan with its landmarks."""
    points = scan.to_head(np.array(list(scan.landmarks.values())))
    marks = Layer(
        Morph.still(points),
        colour=palette.CHILD,
        labels=tuple(landmark_label(scan, name) for name in scan.landmarks),
    )
    return Scene(
        (Layer(Morph.still(surface.vertices), surface.faces, colour), marks),
        captions=(caption,),
        tilt=LEVEL,
    )


def pattern_scene(scan: Scan, surface: Mesh, pattern: Pattern) -> Scene:
    assert scan.skin is not None
    own = scan.skin.mesh
    values = pattern_on(own, pattern)
    vault, kept = own.part(own.faces_within(np.isfinite(values)))
    caption = (
        f"The {pattern.name} pattern itself: such heads are fuller at red, and flatter at blue."
    )
    scene = painted(surface, vault, values[kept], "mm", caption)
    return replace(scene, view=_FACING[pattern.name])


def mirror_scene(scan: Scan, surface: Mesh) -> Scene:
    found = against_mirror(scan)
    scene = painted(
        surface,
        found.reached,
        found.depth,
        "mm",
        "Against its mirror image: red is fuller than the other side.",
    )
    return replace(scene, view="Top")


def forecast_ages(outlook: Outlook, *, grow_held: bool) -> Array:
    ages = outlook_ages(outlook, grow_held=grow_held or bool(outlook.fused))
    return ages[ages >= (outlook.child.age or 0)]


def forecast_scene(
    outlook: Outlook,
    surface: Mesh,
    *,
    grow_held: bool,
    colour: str = palette.SKIN_TONE,
    units: Units = "metric",
) -> Scene:
    """A scan's surface from its own age on. A fused suture's growth stands beside the typical."""
    ages = forecast_ages(outlook, grow_held=grow_held)
    heads = outlook.at(ages)
    points = heads.move(surface.vertices)
    if not outlook.fused:
        return through_age(outlook, heads, [Layer(Morph.of(points), surface.faces, colour)], units)
    typical = replace(outlook, fused=None).at(ages).move(surface.vertices)
    aside = np.array([0.62 * np.ptp(typical[-1, :, 0]), 0, 0])
    layers = [
        Layer(Morph.of(points + aside), surface.faces, colour),
        Layer(Morph.of(typical - aside), surface.faces, _UNKNOWN),
    ]
    caption = f"{outlook.basis} Typical growth is beside it, in grey."
    return replace(
        through_age(outlook, heads, layers, units),
        captions=(caption,),
        view="Top",
        marks={"Front": HEAD_MARKS["Front"]},
    )


def scan_pictures(reading: Reading, surface: Mesh, other: Reading | None) -> dict[str, Scene]:
    """The maps that the scan allows, or else the scan itself."""
    scenes = []
    with suppress(InputError):
        scenes.append(norm_scene(reading, surface, in_sds=False, size_removed=True))
        scenes += [change_scene(reading, other, surface, beyond_growth=True)] if other else []
    scenes = scenes or [plain_scene(reading.scan, surface, palette.BONE, "The scan.")]
    return {scene.captions[0]: marked(scene, reading.scan) for scene in scenes}


def across(scan: Scan, title: str = "Left to right") -> str:
    """An axis's title, which names no side unless the scan has one."""
    return title if scan.sided else title.replace("Left to right", "Side to side")
