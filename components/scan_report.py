"""What the PDF says about a scan."""

from contextlib import suppress

from ..engine.cranium.reading import Reading
from ..engine.cranium.scan import MODALITIES
from ..engine.errors import InputError
from ..engine.geometry.mesh import Mesh
from ..engine.kinds.scans import Opened
from ..engine.units import format_age
from . import palette
from .ct_views import bone_scene
from .report import Report
from .scan_scenes import change_scene, kept_surface, norm_scene, plain_scene
from .viewer import Scene


def scan_pictures(reading: Reading, surface: Mesh, earlier: Reading | None) -> dict[str, Scene]:
    """The maps that the scan allows, or else the scan itself."""
    scenes = []
    with suppress(InputError):
        scenes.append(norm_scene(reading, surface, in_sds=False, size_removed=True))
        scenes += [change_scene(reading, earlier, surface, beyond_growth=True)] if earlier else []
    scenes = scenes or [plain_scene(reading.scan, surface, palette.BONE, "The scan.")]
    return {scene.captions[0]: scene for scene in scenes}


def scan_report(
    reading: Reading, opened: Opened | None, earlier: Reading | None = None, *, label: str = ""
) -> Report:
    scan = reading.scan
    surface = scan.to_head.mesh(opened.surface) if opened and not scan.bone else kept_surface(scan)
    bare = (
        {"The calvaria as bare bone, with its real gaps.": bone_scene(opened.detail)}
        if opened and opened.detail
        else {}
    )
    facts = [label] * bool(label)
    facts += [] if reading.sex is None else [("Boy", "Girl")[reading.sex]]
    facts += [] if reading.age is None else [format_age(reading.age)]
    facts += ["After surgery or a helmet"] * reading.treated
    return Report(
        f"{MODALITIES[scan.modality]} of the head",
        facts,
        reading.sentences(earlier),
        reading.sources,
        pictures=bare | scan_pictures(reading, surface, earlier),
        tables=[reading.table(earlier)],
        remarks=list(scan.warnings),
    )
