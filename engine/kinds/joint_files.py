"""Heads from files: a mesh, a label volume or a CT, with a side and perhaps neck points."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.mesh import Mesh
from ..io import images, meshes
from ..io.landmarks import read_landmarks
from ..joints.bones import mesh_bones, volume_bones
from ..joints.head import Head, choose_bone, cut_head, neck_plane
from ..stats.threads import on_one_core
from ..store.cache import cached, lifetime, path_digest
from ..store.parallel import each
from .base import Review, Study
from .cohorts import Member, is_left
from .scans import is_mesh
from .specimens import members_of, usable

NO_SIDE = "No side was given, so it is taken as a right side."


@on_one_core
def read_head(file: Path, landmarks: Path | None, side: str) -> tuple[Head, Mesh]:
    """The head and its bone: a mesh's in its own frame, an image's in RAS."""
    left = is_left(side, file.name)
    given = _read_neck(landmarks, image=not is_mesh(file)) if landmarks else None
    if is_mesh(file):
        bones = mesh_bones(meshes.read_mesh(file))
    else:
        bones = volume_bones(images.read_image(file).volume)
    if not bones:
        raise InputError(f"“{file.name}” holds no bone, or is not in millimetres.")
    bone, neck = choose_bone(bones, given, file.name)
    head = cut_head(bone, neck, file.name, left=left, automatic=given is None)
    return head if side.strip() else replace(head, doubts=(*head.doubts, NO_SIDE)), bone


def read_heads(study: Study) -> tuple[list[tuple[Member, Head]], list[Review]]:
    """The cohort's whole heads, and the reviews of the rest."""
    members, reviews = members_of(study, (*meshes.FORMATS, *images.FORMATS))
    heavy = sum(1 if is_mesh(member.file) else 10 for member in members) > 50
    orders = [(member, study.session) for member in members]
    results = each(_read_member, orders, study.progress, scheduler=study.scheduler, heavy=heavy)
    return usable(members, results, reviews), reviews


def _read_member(member: Member, session: str) -> tuple[Member, Head]:
    files = [file and path_digest(file) for file in (member.file, member.landmarks)]
    head = cached(
        Head,
        ["joint", session, *files, member.side],
        lambda: read_head(member.file, member.landmarks, member.side)[0],
        expire=lifetime(session),
    )
    if (missing := np.isnan(head.radii).mean()) > 0.05:
        raise InputError(f"“{member.name}” lacks {missing:.0%} of its head's surface.")
    return member, head


def _read_neck(path: Path, *, image: bool) -> Array:
    """Slicer's files declare their frame. Other files are in the bone's own: LPS for an image."""
    found = read_landmarks(path)
    if found.points.shape[1] != 3:
        raise InputError(f"“{path.name}” needs x, y and z for each neck point.")
    points = found.points[np.isfinite(found.points).all(axis=1)]
    neck_plane(points, path.name)
    if not image:
        return found.as_saved(points)
    return points if path.suffix.lower() in (".fcsv", ".json") else images.LPS_TO_RAS(points)
