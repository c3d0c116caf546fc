"""Landmarks that a user gives, checked against the head that they are meant for."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import AmbiguousInputError, InputError
from ..geometry.frames import align_landmarks
from ..geometry.mesh import Mesh
from ..geometry.rays import RayCaster
from ..geometry.sphere import icosphere
from .pose import Pose
from .skin import SKIN_LANDMARKS
from .template import template

# All are assumed. Lengths are in mm of a head of the template's size.
LANDMARK_REACH = 30.0  # mm from the template's landmark, along each axis
_ELSEWHERE = 1.5  # radii from a head's centre, beyond which landmarks may be another head's
_VAULT_RISE = 0.3  # the least upward component of a ray from the centre to the vault
_VAULT_SLACK = 0.3  # the share of the radius by which a vault may differ from a sphere
_LEAST_VAULT = 0.5  # the share of rays that must meet a vault
_CLEARLY_MORE = 0.15  # how much greater a share it takes to overrule the user

_OTHER_EAR = {"tragus_left": "tragus_right", "tragus_right": "tragus_left"}
_OTHER_FRAME = np.array([-1.0, -1.0, 1.0])
_SWAPPED = "the left and right tragus are swapped, or the scan is a mirror image"
_TURNED = "they are in RAS and the scan in LPS, or the reverse"


@dataclass(frozen=True)
class Reading:
    """One way to take the given landmarks. ``fault`` is what it corrects, if anything."""

    points: dict[str, Array]
    fault: str = ""


def fits(points: dict[str, Array], pose: Pose) -> bool:
    """Whether each lies where the head in this pose has it."""
    expected = template().landmarks
    return all(
        np.abs(pose.to_template(point) - expected[name]).max() < LANDMARK_REACH
        for name, point in points.items()
    )


def reconcile(given: dict[str, Array], mesh: Mesh, pose: Pose, *, certain: bool) -> Reading:
    """The reading of landmarks that do not fit the ``pose``.

    A ``certain`` pose decides. Otherwise the landmarks stand if a vault lies over them.
    """
    swapped = {_OTHER_EAR.get(name, name): point for name, point in given.items()}
    readings = [
        Reading(given),
        Reading(swapped, _SWAPPED),
        Reading({name: p * _OTHER_FRAME for name, p in given.items()}, _TURNED),
        Reading(
            {name: p * _OTHER_FRAME for name, p in swapped.items()}, f"{_SWAPPED}; and {_TURNED}"
        ),
    ]
    if not given.keys() >= _OTHER_EAR.keys():  # one ear cannot show that the two are swapped
        readings = readings[::2]
    possible = [one for one in readings if fits(one.points, pose)] if certain else []
    if not possible and len(given) == len(SKIN_LANDMARKS):
        middle = pose.to_template(np.mean(list(given.values()), axis=0))
        elsewhere = np.linalg.norm(middle - template().centre) > _ELSEWHERE * template().radius
        if elsewhere or not certain:
            possible = _under_a_vault(readings, mesh)
    if not possible:
        raise InputError(
            "The given sellion and tragi do not lie where the head in the scan has them. Check "
            "their names and places, and that they are in this scan's frame and unit."
            if certain or len(given) == len(SKIN_LANDMARKS)
            else "No head was found for certain. Give the sellion and both tragi."
        )
    if len(possible) > 1:
        raise AmbiguousInputError(
            f"The given landmarks do not fit the head: either {possible[0].fault}; or "
            f"{possible[1].fault}. Correct their file."
        )
    return possible[0]


def _under_a_vault(readings: list[Reading], mesh: Mesh) -> list[Reading]:
    """The first, unless others have clearly more of a vault above them."""
    model, surface, ways = template(), RayCaster(mesh), icosphere(2).vertices
    ways, shares = ways[ways[:, 2] > _VAULT_RISE], []
    for one in readings:
        back = align_landmarks(model.landmarks, one.points, SKIN_LANDMARKS, scale=True)
        reach = surface.cast(back(model.centre), ways @ back.rotation.T).distance
        radius = back.scale * model.radius
        shares.append(float(np.mean(np.abs(reach - radius) < _VAULT_SLACK * radius)))
    least = max(_LEAST_VAULT, max(shares) - _CLEARLY_MORE)
    if shares[0] >= least:
        return readings[:1]
    return [one for one, share in zip(readings, shares, strict=True) if share >= least]
