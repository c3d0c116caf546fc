"""A cohort's scans, measured in parallel and cached by content."""

from dataclasses import dataclass

from ..cranium.scan import Scan
from ..store.cache import cached, lifetime, path_digest
from ..store.parallel import each
from .base import Review, Study
from .cohorts import Member
from .scans import given_landmarks, is_mesh, open_scan
from .specimens import usable


@dataclass(frozen=True)
class Scanned:
    member: Member
    scan: Scan

    def review(self) -> Review:
        mesh, seen = self.scan.main_surface
        shown = mesh.part(mesh.faces_within(seen))[0]
        return Review(
            self.member.name, shown.vertices, shown.faces, doubt=" ".join(self.scan.warnings)
        )


def measure_members(members: list[Member], study: Study, reviews: list[Review]) -> list[Scanned]:
    orders = [(member, study.session) for member in members]
    heavy = sum(1 if is_mesh(member.file) else 10 for member in members) > 30
    return usable(
        members,
        each(_measure, orders, study.progress, scheduler=study.scheduler, heavy=heavy),
        reviews,
    )


def _measure(member: Member, session: str) -> Scanned:
    def measure() -> Scan:
        return open_scan(member.file, given_landmarks(member.file, member.landmarks)).scan

    inputs = [
        "scan",
        session,
        path_digest(member.file),
        member.landmarks and path_digest(member.landmarks),
    ]
    return Scanned(member, cached(Scan, inputs, measure, expire=lifetime(session)))
