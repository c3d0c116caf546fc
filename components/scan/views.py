"""The ways in which the Scan page can show a scan."""

from dataclasses import replace

from ...engine.clinic.outlook import Outlook
from ...engine.cranium.comparison import shared_surface
from ...engine.cranium.fusion import SUTURES
from ...engine.geometry.mesh import Mesh
from .. import palette
from ..scan_scenes import (
    apart_from_objects,
    change_scene,
    forecast_scene,
    kept_surface,
    marked,
    mirror_scene,
    norm_scene,
    pattern_scene,
    plain_scene,
)
from ..viewer import Scene
from .ct_views import bone_scene
from .form import Shown

FORECASTS = {"forecast": "Forecast"} | {
    name: f"If {name.replace('_', ' ')} stays fused" for name in SUTURES
}


def modes(shown: Shown) -> dict[str, str]:
    """Those that the scan and the record allow. The first shows what most needs attention.

    The forecast is offered with the scan that it starts from, which is the latest.
    """
    reading, other, scan = shown.reading, shown.other, shown.reading.scan
    offered = {"bone": "Bare bone", "labels": "Bones, as estimated"} if shown.opened.detail else {}
    patterns = {f"pattern {one.name}": f"The {one.name} pattern" for one in reading.patterns}
    if reading.crosses is None:
        offered |= {"scan": "The scan"}
    else:
        offered |= {"mm": "Difference in mm", "sd": "Difference in SDs"}
    if other and scan.sided and other.scan.sided and set(scan.surfaces) & set(other.scan.surfaces):
        offered |= {"change": "Change"}
        offered |= (
            {}
            if reading.in_order(other)[0].crosses is None
            or reading.why_no_norm
            or other.why_no_norm
            else {"beyond": "Change beyond typical growth"}
        )
    offered |= {"mirror": "Against its mirror image"} if "cvai_percent" in scan.measures else {}
    offered |= patterns | (FORECASTS if shown.record.assessment.outlook.scan is scan else {})
    return offered | ({"landmarks": "Landmarks"} if scan.skin else {})


def mode_of(shown: Shown) -> str:
    """The one that the user chose, if this scan allows it."""
    offered, chosen = modes(shown), shown.record.view.mode
    return chosen if chosen in offered else next(iter(offered))


def outlook_of(shown: Shown, mode: str) -> Outlook:
    """The record's one forecast, perhaps with a suture fused."""
    return replace(shown.record.assessment.outlook, fused=mode if mode in SUTURES else None)


def scan_scene(shown: Shown, mode: str) -> Scene:
    scan = shown.reading.scan
    surface = scan.to_head.mesh(shown.opened.surface)
    head, objects = (surface, ()) if scan.bone else apart_from_objects(scan, surface)
    scene = _scene(shown, head, mode)
    return marked(
        scene if mode in FORECASTS else replace(scene, layers=scene.layers + objects), scan
    )


def _scene(shown: Shown, skin: Mesh, mode: str) -> Scene:
    view, units = shown.record.view, shown.record.case.units
    reading, other, scan = shown.reading, shown.other, shown.reading.scan
    if shown.opened.detail and mode in ("bone", "labels"):
        return bone_scene(shown.opened.detail, labelled=mode == "labels")
    if patterns := [one for one in reading.patterns if mode == f"pattern {one.name}"]:
        return pattern_scene(scan, skin, patterns[0])
    if other and mode in ("change", "beyond"):
        surface = kept_surface(scan, "bone") if scan.bone and other.scan.bone else skin
        return change_scene(reading, other, surface, beyond_growth=mode == "beyond")
    if mode == "mirror":
        return mirror_scene(scan, kept_surface(scan) if scan.bone else skin)
    of_bone = shared_surface(scan, reading.head) == "bone"
    surface = kept_surface(scan, "bone") if of_bone else skin
    if mode in ("mm", "sd"):
        return norm_scene(reading, surface, in_sds=mode == "sd", size_removed=view.size_removed)
    if mode in FORECASTS:
        colour = palette.BONE if of_bone else palette.SKIN_TONE
        return forecast_scene(
            outlook_of(shown, mode), surface, grow_held=view.grow_held, colour=colour, units=units
        )
    return plain_scene(scan, skin, palette.SKIN_TONE, "The scan and its landmarks.")
