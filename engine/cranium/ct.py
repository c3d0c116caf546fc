"""From a head CT to its calvaria, landmarks and measures, and from an MRI to its skin."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array
from ..errors import InputError
from ..geometry.frames import Similarity, rotation_about
from ..geometry.mesh import Mesh
from ..geometry.rays import RayCaster
from ..geometry.sphere import icosphere
from ..geometry.volume import Volume
from ..imaging.contrast import sinus_level
from ..imaging.envelope import envelope, is_ct
from ..imaging.holder import without_holder
from ..imaging.profiles import FAINTEST, find_plates
from ..io.voxels import LPS_TO_RAS, Image
from ..progress import Progress, silent
from ..stats.threads import on_one_core
from .bone import BONE_LANDMARKS, dorsum_of
from .calvaria import Calvaria, cast_calvaria
from .ct_skin import measure_skin
from .gaps import Gap, find_gaps
from .interfrontal import ANGLE_LANDMARKS, interfrontal_angle
from .midline import midline
from .photo import measure_photo
from .pose import Pose, scanner_poses
from .scan import Scan
from .sides import unsided
from .skull_base import refine_landmarks
from .skull_measures import intracranial_volume, resolved_measures, supported_bone_measures
from .skull_template import SkullTemplate, frame_of_skull, register, skull_template
from .template import template

_FARTHEST_MOVE = 0.3
"""Assumed, for a given landmark: as a share of the way from glabella to opisthion."""
_NO_CAVITY = "No intracranial volume: the scan does not show the whole cranial cavity."
_BARE = -500.0
"""In Hounsfield units. A skull whose cavity is darker holds air."""
_OVER_VESSELS = 1.2
"""Assumed: with contrast, bone is what passes the sinus by this ratio."""


@dataclass(frozen=True)
class Imaged:
    """A scan with its skin, in LPS, and for a CT the calvaria at full detail, in the head frame."""

    scan: Scan
    skin: Mesh
    detail: Calvaria | None = None


@dataclass(frozen=True)
class _Head:
    """A CT less its holder. ``reach`` is from ``centre`` to the skin, along each way of `_sphere`.

    ``tissue`` is the brain's level.
    """

    volume: Volume
    skin: Mesh
    pose: Pose
    centre: Array
    reach: Array
    tissue: float
    notes: tuple[str, ...] = ()


@on_one_core
def measure_image(
    image: Image, given: dict[str, Array] | None = None, progress: Progress = silent
) -> Imaged:
    """Points that go in and come out are in LPS."""
    given, ct = given or {}, image.modality == "ct" if image.modality else is_ct(image.volume)
    # The pipeline runs in the frame that its results are wanted in.
    lps = LPS_TO_RAS.inverse
    volume = Volume(image.volume.values, lps(image.volume.origin), lps(image.volume.steps))
    progress(0.3, "Finding the head")
    skin = envelope(volume, ct=ct)
    pose = scanner_poses(skin, LPS_TO_RAS.rotation)[0]
    if ct:
        head = _find_head(volume, skin, pose)
        scan, detail = _measure_ct(head, given, progress, sided=image.sided)
        skin = head.skin
    else:
        # Pads press on the ears in an MRI's coil.
        scan, detail = measure_photo(skin, given, unit="mm", pose=pose, trust_ears=False), None
        notes = (*scan.warnings, "An MRI shows no bone, so it gives no bone measures.")
        scan = replace(scan, modality="mri", warnings=notes)
    scan = replace(
        scan,
        warnings=(*scan.warnings, *image.notes),
        header=image.header,
        patient=image.patient,
        age_within=image.age_within,
        why_no_age=image.why_no_age,
    )
    return Imaged(scan if image.sided else unsided(scan), skin, detail)


def _sphere() -> Mesh:
    return icosphere(4)


def _find_head(volume: Volume, skin: Mesh, pose: Pose) -> _Head:
    head = _locate(volume, skin, pose)
    if head.tissue > _BARE and (
        cleared := without_holder(volume, head.centre, _sphere(), head.reach, head.tissue)
    ):
        skin = envelope(cleared, ct=True)
        head = _locate(cleared, skin, scanner_poses(skin, LPS_TO_RAS.rotation)[0])
        head = replace(head, notes=("A head holder touches the scalp. It was left out.",))
    return head


def _locate(volume: Volume, skin: Mesh, pose: Pose) -> _Head:
    pose.require_head()
    centre = pose.to_template.inverse(template().centre)
    brain = centre + 0.4 * template().radius / pose.to_template.scale * icosphere(2).vertices
    tissue = float(np.nanmedian(volume.sample(brain)))
    reach = RayCaster(skin).cast(centre, _sphere().vertices).distance
    return _Head(volume, skin, pose, centre, reach, tissue)


def _measure_ct(
    head: _Head, given: dict[str, Array], progress: Progress, *, sided: bool
) -> tuple[Scan, Calvaria]:
    volume, centre, tissue = head.volume, head.centre, head.tissue
    progress(0.5, "Finding the base of the skull")
    rough, level = _rough_bone(head)
    to_frame, mean = _find_midline(volume, head.pose, rough)
    radius = template().radius / head.pose.to_template.scale
    sinus = sinus_level(volume, to_frame, to_frame(centre), radius, tissue)
    to_frame, landmarks, unseen = _find_base(
        volume, to_frame, mean, rough, max(level, _OVER_VESSELS * sinus) if sinus else level
    )
    landmarks = _corrected(landmarks, given, to_frame)
    skull = register(
        mean, to_frame(rough), {name: to_frame(point) for name, point in landmarks.items()}
    )
    placed = skull.moved(to_frame.inverse)
    progress(0.65, "Labelling the bones")
    fine, coarse = cast_calvaria(volume, centre, rough, placed, landmarks, tissue)
    gaps = find_gaps(coarse, placed, landmarks, sided=sided)

    progress(0.85, "Measuring")
    measures, warnings = supported_bone_measures(coarse, landmarks, gaps)
    in_view = coarse.seen.all()
    fine, coarse = (_without(gaps, coarse, one) for one in (fine, coarse))
    if unseen := [
        name for name in unseen if not any(key.startswith(name.replace(" ", "_")) for key in given)
    ]:
        warnings.append(f"Not seen in the scan, and placed by the template: {', '.join(unseen)}.")
    bare = tissue < _BARE
    if bare or not in_view or "opisthion" in unseen:
        warnings.append(_NO_CAVITY)
    elif coarse.seen.all():
        cavity = intracranial_volume(volume, centre, coarse, landmarks, level)
        measures |= cavity
        if not cavity:
            warnings.append(_NO_CAVITY)
    measures, unresolved = resolved_measures(
        measures, float(volume.spacing.max()), contrast=sinus is not None
    )
    angle, no_angle = interfrontal_angle(coarse, given)
    warnings += [*unresolved, *head.notes, *no_angle]
    scan = Scan("ct", frame_of_skull(landmarks, measures), {}, {})
    try:
        if bare:
            raise InputError("This is a bare skull.")
        scan = measure_skin(head.skin, given, placed, coarse)
    except InputError as error:
        warnings.append(f"No skin measures. {error}")
    scan = replace(
        scan,
        modality="ct",
        landmarks=landmarks | scan.landmarks | {n: given[n] for n in ANGLE_LANDMARKS if n in given},
        measures=scan.measures | measures | angle,
        warnings=(*warnings, *scan.warnings),
        bone=coarse.moved(scan.to_head),
    )
    return scan, fine.moved(scan.to_head)


def _without(gaps: list[Gap], coarse: Calvaria, calvaria: Calvaria) -> Calvaria:
    """With the large gaps of ``coarse`` marked as not seen."""
    if not (large := [gap.points for gap in gaps if gap.large]):
        return calvaria
    nearest = KDTree(coarse.mesh.vertices).query(calvaria.mesh.vertices)[1]
    return replace(calvaria, seen=calvaria.seen & ~np.any(large, axis=0)[nearest])


def _corrected(
    found: dict[str, Array], given: dict[str, Array], to_frame: Similarity
) -> dict[str, Array]:
    """With the landmarks of the base that are given, if the skull could have them there."""
    own = {name: given[name] for name in BONE_LANDMARKS if name in given}
    reach = _FARTHEST_MOVE * np.linalg.norm(found["glabella"] - found["opisthion"])
    for name, point in own.items():
        away = np.linalg.norm(point - found[name])
        if away > reach:
            raise InputError(
                f"The {name.replace('_', ' ')} that was given lies {away:.0f} mm from where this skull "
                "has it. Check the point, and that the landmarks are in the image's LPS frame."
            )
    placed = found | own
    left, right = "dorsum_sellae_left", "dorsum_sellae_right"
    if to_frame(placed[left])[0] > to_frame(placed[right])[0]:
        raise InputError(f"“{left}” lies to the right of “{right}”. Are they swapped?")
    return placed


def _rough_bone(head: _Head) -> tuple[Array, float]:
    """Points of the outer bone beneath the skin, and a level that tells this skull's bone from tissue."""
    volume, centre, reach, tissue = head.volume, head.centre, head.reach, head.tissue
    ways = _sphere().vertices
    usual = np.nanmedian(reach)
    far = np.where(np.abs(reach / usual - 1) < 0.55, reach + 2, 1.3 * usual)
    plates = find_plates(
        volume, centre, ways, np.maximum(far - 0.45 * usual, 0.4 * usual), far, tissue=tissue
    )
    found = np.isfinite(plates.outer) & plates.inside
    if found.mean() < 0.35:
        raise InputError("No skull was found: the scan may be of another part of the body.")
    level = tissue + float(
        np.clip(0.3 * np.median(plates.peak[found]), FAINTEST, 200 - 0.6 * min(tissue, 0))
    )
    return centre + ways[found] * plates.outer[found, None], level


def _find_midline(volume: Volume, pose: Pose, rough: Array) -> tuple[Similarity, SkullTemplate]:
    """A rigid frame on the skull's midline, and the template of this skull's size."""
    size, to_frame = 1 / pose.to_template.scale, pose.to_frame
    vault = to_frame(rough)[to_frame(rough)[:, 2] > 25 * size]
    mean = skull_template(float(np.diff(np.quantile(vault[:, 1], [0.005, 0.995]))[0]))
    dorsum = dorsum_of(register(mean, to_frame(rough)).landmarks)
    return midline(volume, to_frame, dorsum * [0, 1, 1], size), mean


def _find_base(
    volume: Volume, to_frame: Similarity, mean: SkullTemplate, rough: Array, level: float
) -> tuple[Similarity, dict[str, Array], list[str]]:
    """The frame at its best pitch, the landmarks in the volume's frame, and those not seen."""
    attempts = []
    # A vault that is cut off or swollen can mislead the pitch. Then let the landmarks decide.
    for pitch in np.radians([0, -15, 15, -30]):
        turn = rotation_about(np.array([pitch, 0, 0]))
        middle = mean.mesh.vertices.mean(axis=0)
        frame = to_frame.then(Similarity(turn, middle - turn @ middle))
        found, unseen = refine_landmarks(
            volume, frame, register(mean, frame(rough)).landmarks, level
        )
        attempts.append(
            (frame, {name: frame.inverse(point) for name, point in found.items()}, unseen)
        )
        if not unseen:
            break
    return min(attempts, key=lambda attempt: len(attempt[2]))
