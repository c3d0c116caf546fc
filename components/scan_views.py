"""The ways in which the Scan page can show a scan."""

from ..engine.errors import InputError
from . import palette
from .scan_form import Form
from .scan_scenes import change_scene, forecast_scene, norm_scene, plain_scene
from .viewer import Scene


def modes(form: Form) -> dict[str, str]:
    """Those that the scan and the form allow. The first is the default."""
    assert form.reading
    offered = {}
    try:
        form.reading.comparison(size_removed=True)
    except InputError:
        offered["scan"] = "The scan"
    else:
        offered |= {"mm": "Difference in mm", "sd": "Difference in SDs", "forecast": "Forecast"}
        if (
            form.earlier
            and not form.earlier.why_no_norm
            and form.earlier.child[1] <= form.reading.child[1]
        ):
            offered |= {"change": "Change", "beyond": "Change beyond typical growth"}
    return offered | {"landmarks": "Landmarks"}


def scan_scene(form: Form, mode: str, *, size_removed: bool, grow_held: bool) -> Scene:
    reading, opened = form.reading, form.opened
    assert reading and opened
    surface = reading.scan.to_head.mesh(opened.surface)
    if mode in ("mm", "sd"):
        return norm_scene(reading, surface, in_sds=mode == "sd", size_removed=size_removed)
    if mode == "forecast":
        return forecast_scene(reading, surface, grow_held=grow_held)
    if form.earlier and mode in ("change", "beyond"):
        return change_scene(reading, form.earlier, surface, beyond_growth=mode == "beyond")
    return plain_scene(reading.scan, surface, palette.SKIN_TONE, "The scan and its landmarks.")
