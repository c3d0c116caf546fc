"""Pictures of a scan: its maps, its landmarks, its forecast and its outline."""

import numpy as np
from scipy.spatial import KDTree

from ..engine.arrays import Array
from ..engine.centiles.forecast import CONDITION
from ..engine.cranium.deviation import Deviation
from ..engine.cranium.outlook import CIRCUMFERENCE
from ..engine.cranium.reading import Reading
from ..engine.cranium.scan import Scan
from ..engine.cranium.skin import find_tape
from ..engine.errors import InputError
from ..engine.geometry.mesh import Mesh
from . import palette
from .graph import EMPTY, Figure, figure, line
from .head_scenes import LEVEL, slider_ages, slider_steps, slider_ticks, tape_caption
from .viewer import Layer, Morph, Scale, Scene

_UNKNOWN = "#aeb4bd"


def kept_surface(scan: Scan, name: str | None = None) -> Mesh:
    """What a record holds of a scan, with its holes."""
    own = scan.surface(name or scan.surfaces[0])
    if own is None:
        raise InputError(f"The scan has no {name}.")
    return own[0].part(own[0].faces_within(own[1]))[0]


def painted(
    surface: Mesh,
    found: Deviation,
    values: Array,
    unit: str,
    caption: str,
    limit: float | None = None,
) -> Scene:
    """``values`` belong to the deviation's points. The rest of the surface is grey."""
    distance, near = KDTree(found.points[found.known]).query(surface.vertices, 4)
    weights = 1 / (distance + 1) ** 2
    colours = np.sum(values[found.known][near] * weights, axis=1) / weights.sum(axis=1)
    close = distance[:, 0] < 0.85 * np.sqrt(found.vault.vertex_areas.max()) + 1
    covered = surface.faces_within(close)
    limit = limit or max(4.0, float(np.ceil(np.nanmax(np.abs(values)))))
    (part, kept), rest = surface.part(covered), surface.part(~covered)[0]
    scale = Scale(palette.DIVERGING, -limit, limit, unit)
    layers = [
        Layer(
            Morph.still(part.vertices), part.faces, values=Morph.still(colours[kept]), scale=scale
        )
    ]
    layers += [Layer(Morph.still(rest.vertices), rest.faces, _UNKNOWN)] * bool(len(rest.faces))
    return Scene(
        tuple(layers),
        captions=(f"{caption} Grey and holes are unknown or not compared.",),
        tilt=LEVEL,
    )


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
    if not in_sds:
        return painted(surface, comparison.deviation, comparison.deviation.depth, "mm", caption)
    caption += (
        f" SDs of {source.spread_label}; the whole-head threshold is {comparison.threshold:.1f}."
    )
    return painted(surface, comparison.deviation, comparison.z, "SD", caption, limit=5)


def change_scene(
    reading: Reading, earlier: Reading, surface: Mesh, *, beyond_growth: bool
) -> Scene:
    found = reading.change_since(earlier, beyond_growth=beyond_growth)
    caption = (
        "Red has grown more than is typical, and blue less."
        if beyond_growth
        else "Movement outwards since the earlier scan."
    )
    return painted(surface, found, found.depth, "mm", caption)


def plain_scene(scan: Scan, surface: Mesh, colour: str, caption: str) -> Scene:
    """The scan with its landmarks."""
    points = scan.to_head(np.array(list(scan.landmarks.values())))
    marks = Layer(
        Morph.still(points),
        colour=palette.CHILD,
        labels=tuple(name.replace("_", " ") for name in scan.landmarks),
    )
    return Scene(
        (Layer(Morph.still(surface.vertices), surface.faces, colour), marks),
        captions=(caption,),
        tilt=LEVEL,
    )


def forecast_scene(
    reading: Reading, surface: Mesh, *, grow_held: bool, colour: str = palette.SKIN_TONE
) -> Scene:
    age = reading.child[1]
    ages = slider_ages(reading.head, (age,))
    ages = ages[ages == age] if reading.held and not grow_held else ages[ages >= age]
    growth = reading.growth(ages)
    tape = growth.measures.get(CIRCUMFERENCE)
    captions = [
        tape_caption(reading.head, tape, step, later=step > 0)
        or f"{CONDITION.capitalize()}." * (step > 0)
        for step in range(len(ages))
    ]
    corrected = reading.early > 0
    steps, ticks = slider_steps(ages, corrected=corrected), slider_ticks(ages, corrected=corrected)
    layer = Layer(Morph.of(growth(surface.vertices)), surface.faces, colour)
    return Scene((layer,), steps, tuple(captions), ticks=ticks, tilt=LEVEL)


def outlines(reading: Reading, earlier: Reading | None, *, size_removed: bool) -> dict[str, Array]:
    """Closed lines at the measuring level, each about its own centre."""
    meshes = {
        name: one.scan.skin.mesh
        for name, one in (("This scan", reading), ("Earlier scan", earlier))
        if one and one.scan.skin and CIRCUMFERENCE in one.scan.measures
    }
    if (
        "This scan" in meshes
        and not reading.why_no_norm
        and "skin" in reading.head.anatomy.surfaces
    ):
        typical = reading.head.mesh("skin", *reading.child)
        size = (
            reading.scan.measures[CIRCUMFERENCE]
            / reading.head.curve(CIRCUMFERENCE, *reading.child)[0]
        )
        name = "Typical, at this size" if size_removed else "Typical"
        meshes[name] = typical.with_vertices(typical.vertices * (size if size_removed else 1))
    tapes = {name: find_tape(mesh) for name, mesh in meshes.items()}
    return {name: tape.outline() - tape.centre for name, tape in tapes.items()}


def outline_figure(lines: dict[str, Array]) -> Figure:
    if "This scan" not in lines:
        return EMPTY
    styles = {"This scan": (palette.CHILD, "solid"), "Earlier scan": (palette.SERIES[1], "dot")}
    own = lines["This scan"]
    traces = [
        line(own[start::90, 0], own[start::90, 1], palette.LINE, width=0.8) for start in (30, 60)
    ]
    for name, points in lines.items():
        colour, dash = styles.get(name, (palette.LINE, "dash"))
        traces.append(line(points[:, 0], points[:, 1], colour, name=name, dash=dash))
    return figure(traces, "Left to right (mm)", "Back to front (mm)", yaxis={"scaleanchor": "x"})
