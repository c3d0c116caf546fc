"""A scan's outline at the measuring level, beside the typical and the other one."""

from ...engine.arrays import Array
from ...engine.clinic.reading import Reading
from ...engine.cranium.scan import CIRCUMFERENCE, Scan
from ...engine.cranium.skin import find_tape
from .. import palette
from ..graph import EMPTY, Figure, figure, line
from ..scan_scenes import across


def outlines(reading: Reading, other: Reading | None, *, size_removed: bool) -> dict[str, Array]:
    """Closed lines at the measuring level, each about its own centre."""
    theirs = "Earlier scan" if other and reading.in_order(other)[0] is other else "Later scan"
    meshes = {
        name: one.scan.skin.mesh
        for name, one in (("This scan", reading), (theirs, other))
        if one and one.scan.skin and CIRCUMFERENCE in one.scan.measures
    }
    if (
        "This scan" in meshes
        and not reading.why_no_norm
        and "skin" in reading.head.anatomy.surfaces
    ):
        typical = reading.head.mesh("skin", *reading.norm)
        size = (
            reading.scan.measures[CIRCUMFERENCE]
            / reading.head.curve(CIRCUMFERENCE, *reading.norm)[0]
        )
        name = "Typical, at this size" if size_removed else "Typical"
        meshes[name] = typical.with_vertices(typical.vertices * (size if size_removed else 1))
    tapes = {name: find_tape(mesh) for name, mesh in meshes.items()}
    return {name: tape.outline() - tape.centre for name, tape in tapes.items()}


def outline_figure(lines: dict[str, Array], scan: Scan) -> Figure:
    if "This scan" not in lines:
        return EMPTY
    styles = dict.fromkeys(("Earlier scan", "Later scan"), (palette.SERIES[1], "dot"))
    styles["This scan"] = palette.CHILD, "solid"
    own = lines["This scan"]
    traces = [
        line(own[start::90, 0], own[start::90, 1], palette.LINE, width=0.8) for start in (30, 60)
    ]
    for name, points in lines.items():
        colour, dash = styles.get(name, (palette.LINE, "dash"))
        traces.append(line(points[:, 0], points[:, 1], colour, name=name, dash=dash))
    return figure(traces, f"{across(scan)} (mm)", "Back to front (mm)", yaxis={"scaleanchor": "x"})
