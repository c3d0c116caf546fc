"""The change between two scans, from the scans alone."""

from dataclasses import dataclass

from ..errors import InputError
from ..geometry.mesh import Mesh, mirror
from .deviation import Deviation, movement
from .repeatability import exceeds_repeatability
from .scan import Scan


@dataclass(frozen=True)
class IndexChange:
    """An index in two scans. It has ``swapped`` if the flatter side is now the other one."""

    name: str
    then: float
    now: float
    swapped: bool

    @property
    def is_clear(self) -> bool:
        """Whether it is more than two scans of one head would differ by."""
        return self.swapped or exceeds_repeatability(self.name, self.now - self.then)


def index_change(name: str, scan: Scan, earlier: Scan) -> IndexChange | None:
    """None unless both scans have that measure."""
    if name not in scan.measures or name not in earlier.measures:
        return None
    swapped = {earlier.flattened_side, scan.flattened_side} == {"left", "right"}
    then, now = earlier.measures[name], scan.measures[name]
    return IndexChange(name, then, now, swapped and name == "cvai_percent")


def measured_change(scan: Scan, earlier: Scan) -> Deviation:
    """How far the scan lies outside the earlier one, at each point of that one's vault."""
    if not (scan.sided and earlier.sided):
        raise InputError("No map of change: one scan may be the head's mirror image.")
    now, then = scan.shared_with(earlier)
    return movement(*now, *then)


def against_mirror(scan: Scan) -> Deviation:
    """How far each side lies outside the mirror image of the other."""
    mesh, seen = scan.main_surface
    return movement(mesh, seen, Mesh(mirror(mesh.vertices), mesh.faces[:, ::-1]), seen)
