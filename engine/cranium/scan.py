"""What is kept of a scan, whatever its modality."""

from dataclasses import dataclass, field
from typing import Literal

from ..arrays import Array
from ..child import Child
from ..errors import InputError
from ..geometry.frames import Similarity
from ..geometry.mesh import Mesh
from ..io.dicom_child import Patient
from ..versions import since
from .calvaria import Calvaria
from .repeatability import exceeds_repeatability
from .skin_map import SkinMap

CIRCUMFERENCE = "skin_circumference_mm"
MODALITIES = {"photo": "3D photo", "ct": "CT", "mri": "MRI", "bone": "Mesh of bone"}


@dataclass(frozen=True)
class Scan:
    """``landmarks`` lie in the input's own frame and unit, which ``to_head`` maps to the head frame.

    ``measures`` holds only those that the scan supports, and ``warnings`` says why others are absent.
    ``header`` is what a DICOM file says of the child, and ``patient`` whose it is.
    ``estimated`` names the landmarks of the
    skin that were not seen. The header's age may be off by ``age_within`` days either way, and
    ``why_no_age`` says why an age that it holds was not used. A scan that is not ``sided`` may be
    the head's mirror image.
    """

    modality: Literal["photo", "ct", "mri", "bone"]
    to_head: Similarity
    landmarks: dict[str, Array]
    measures: dict[str, float]
    warnings: tuple[str, ...] = ()
    skin: SkinMap | None = None
    bone: Calvaria | None = None
    header: Child = field(default_factory=Child)
    estimated: tuple[str, ...] = field(default=(), metadata=since(2))
    age_within: float = field(default=0.0, metadata=since(2))
    why_no_age: str = field(default="", metadata=since(2))
    sided: bool = field(default=True, metadata=since(2))
    patient: Patient | None = field(default=None, metadata=since(3))

    def surface(self, name: str) -> tuple[Mesh, Array] | None:
        """The ``skin`` or the ``bone`` in the head frame, and which of its vertices were seen."""
        if name == "bone" and self.bone:
            return self.bone.surface, self.bone.seen
        return (self.skin.mesh, self.skin.seen) if name == "skin" and self.skin else None

    def shared_with(self, other: "Scan") -> tuple[tuple[Mesh, Array], tuple[Mesh, Array]]:
        """The same `surface` of both: the bone if both have it."""
        for name in self.surfaces:
            if (own := self.surface(name)) and (theirs := other.surface(name)):
                return own, theirs
        raise InputError("The two scans share no surface: one has only bone, and the other skin.")

    @property
    def main_surface(self) -> tuple[Mesh, Array]:
        """The bone if there is any, and otherwise the skin."""
        found = self.surface("bone") or self.surface("skin")
        assert found is not None
        return found

    @property
    def head_landmarks(self) -> dict[str, Array]:
        return {name: self.to_head(point) for name, point in self.landmarks.items()}

    @property
    def surfaces(self) -> list[str]:
        return [name for name in ("bone", "skin") if self.surface(name)]

    @property
    def flattened_side(self) -> Literal["left", "right"] | None:
        """The side of the back of the head at which the shorter diagonal ends, if a rescan would agree."""
        if not self.sided or not exceeds_repeatability(
            "cvai_percent", self.measures.get("cvai_percent", 0)
        ):
            return None
        return (
            "right"
            if self.measures["diagonal_left_mm"] < self.measures["diagonal_right_mm"]
            else "left"
        )
