"""A cohort of skulls with their skin, sampled alike and aligned."""

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array
from ..cranium.vaults import sample_vault, vault_rays
from ..errors import InputError
from ..geometry.frames import Similarity
from ..geometry.rays import RayCaster
from ..io.images import FORMATS as VOLUMES
from ..io.landmarks import read_landmarks
from ..progress import within
from ..store.cache import cached, lifetime, path_digest
from ..store.parallel import each
from ..tissue.patches import patch_between
from ..tissue.reference import Pairs
from .base import Review, Study
from .cohorts import Member
from .specimens import members_of, require_subjects, usable
from .tissue_files import Head, read_head, thickness_over

MAX_SUBJECTS = 500
"""The reference holds each one's vault and skin."""


def read_pairs(
    study: Study, mean: Array | None = None
) -> tuple[list[Member], Pairs, list[Similarity], list[Review]]:
    """Aligned to a given mean vault, or else to their own."""
    members, reviews = members_of(study, VOLUMES)
    if len(members) > MAX_SUBJECTS:
        raise InputError(
            f"That is {len(members):,} subjects. The limit for tissue is {MAX_SUBJECTS}."
        )
    least, orders = 5 if mean is None else 1, [(member, study.session) for member in members]
    stage = within(study.progress, 0, 0.35)
    results = each(_read_member, orders, stage, scheduler=study.scheduler, heavy=len(orders) > 15)
    read = usable(members, results, reviews)
    require_subjects(members := [member for member, *_ in read], reviews, least)
    target = np.median([points for *_, points in read], axis=0) if mean is None else mean
    heads, stage = [(one, head, target) for one, head, _ in read], within(study.progress, 0.35, 0.4)
    placed = usable(members, each(_place, heads, stage, heavy=False), reviews)
    require_subjects([member for member, *_ in placed], reviews, least)
    kept, frames, skulls, thickness = zip(*placed, strict=True)
    facts = np.array([(member.age, member.sex) for member in kept], float)
    return (
        list(kept),
        Pairs(vault_rays().faces, np.array(skulls), np.array(thickness), facts),
        list(frames),
        reviews,
    )


def _read_member(member: Member, session: str) -> tuple[Member, Head, Array]:
    inputs = ["tissue", session, path_digest(member.file), member.skin and path_digest(member.skin)]
    head = cached(
        Head, inputs, lambda: read_head(member.file, member.skin), expire=lifetime(session)
    )
    return member, head, sample_vault(RayCaster(head.skull), head.frames[0])[0]


def _place(member: Member, head: Head, mean: Array) -> tuple[Member, Similarity, Array, Array]:
    if head.skin is None:
        raise InputError("It has no skin: name a mesh in the column “skin”.")
    frame, skull, _ = head.vault_like(mean)
    return member, frame, skull, thickness_over(skull, frame, head.skin)


def region_of(members: list[Member], frames: list[Similarity], pairs: Pairs) -> Array:
    """The patch between the cohort's landmarks, if every subject has them. Otherwise the whole vault.

    The skin's vertices lie along the skull's normals, so the same mask gives the skin's patch.
    """
    if not all(member.landmarks for member in members):
        return np.ones(pairs.skulls.shape[1], bool)
    places: list[Array] = []
    for member, frame, skull in zip(members, frames, pairs.skulls, strict=True):
        marks = read_landmarks(member.landmarks or Path())
        points = marks.as_saved(marks.points)
        if (
            points.shape[1] != 3
            or np.isnan(points).any()
            or (places and len(points) != len(places[0]))
        ):
            raise InputError(
                f"The landmarks of “{member.name}” are not the same 3D points as the others'."
            )
        places.append(pairs.mean.vertices[KDTree(skull).query(frame(points))[1]])
    return pairs.mean.spread(patch_between(pairs.mean, np.mean(places, axis=0)) * 1.0) > 0
