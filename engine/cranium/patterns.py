"""How far an infant's vault resembles those of three synostoses. It describes, and does not diagnose."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..geometry.mesh import Mesh, mirror
from ..geometry.rays import RayCaster
from ..geometry.sphere import icosphere
from ..io.archive import read_archive
from ..shapes.groups import Contrast
from ..units import MONTH
from .skin_map import SkinMap

BUILT_IN = Path(__file__).parent / "data" / "patterns.calvaria"
OLDEST = 18 * MONTH
STANDS_OUT = 0.99
"""A pattern stands out beyond this share of infants without synostosis."""
LIMITS = (
    "The patterns come from one clinic's patients, and do not cover lambdoid or combined synostosis. "
    "The absence of a pattern rules nothing out."
)
TRAITS = {
    "sagittal": ("The head is", "longer and narrower", "long and narrow"),
    "metopic": ("The forehead is", "more pointed", "pointed"),
    "coronal": ("The forehead is", "flatter and higher", "flat and high"),
}

_SPHERE = icosphere(3).vertices
WAYS = _SPHERE[(_SPHERE[:, 2] >= -0.1) & (_SPHERE[:, 0] >= 0)]
"""The right half of the directions, from the vault's middle, in which its radius is taken."""
_FOREHEAD = (WAYS[:, 1] > 0.4) & (WAYS[:, 2] < 0.6)
_MIDDLE = 0.25  # of the vault's height: clear of the ears, and of the cut of a removed face
_ONE_SIDED = 0.012  # the forehead's halves differ from their mean by more than this share
_WIDEST_GAP, _LEAST_SEEN = 20.0, 0.8  # mm, and the share of the directions


@dataclass(frozen=True)
class Patterns:
    contrasts: dict[str, Contrast]


@dataclass(frozen=True)
class Pattern:
    """``score`` is in SDs of infants without synostosis. ``side`` is that of the flatter forehead."""

    name: str
    score: float
    contrast: Contrast
    side: str | None = None

    @property
    def stands_out(self) -> bool:
        return self.contrast.beyond(self.score) > STANDS_OUT

    def describe(self) -> str:
        subject, more, plain = TRAITS[self.name]
        among = self.contrast.among(self.score)
        like = (
            "less so than"
            if among < 0.1
            else "more so than"
            if among > 0.9
            else f"about as {plain} as"
        )
        side = f" The flatter side is the {self.side}." if self.side else ""
        return (
            f"{subject} {more} than in {STANDS_OUT:.0%} of infants without synostosis, and {like} "
            f"is usual in {self.name} synostosis.{side}"
        )


@dataclass(frozen=True)
class Vault:
    """The logarithms of the radii about ``centre``, right and left, with size removed."""

    centre: Array
    right: Array
    left: Array

    @classmethod
    def of(cls, skin: Mesh) -> "Vault":
        level = _MIDDLE * skin.vertices[:, 2].max()
        upper = skin.vertices[skin.vertices[:, 2] > level, :2]
        centre = np.append((upper.min(axis=0) + upper.max(axis=0)) / 2, level)
        radii = np.log(RayCaster(skin).cast(centre, np.vstack([WAYS, mirror(WAYS)])).distance)
        return cls(centre, *(radii - radii.mean()).reshape(2, -1))

    @property
    def lean(self) -> float:
        """Positive where the forehead is flatter on the left."""
        return float(np.mean((self.right - self.left)[_FOREHEAD]) / 2)

    def features(self, name: str) -> Array:
        """The symmetric part and, for the one pattern that has a side, the rest as if that were the left."""
        even, odd = (self.right + self.left) / 2, (self.right - self.left) / 2
        return np.append(even, odd * np.sign(self.lean)) if name == "coronal" else even


@cache
def built_in_patterns() -> Patterns:
    """Which ``scripts/head`` learns."""
    return read_archive(BUILT_IN).restored(Patterns)


def shows_vault(skin: SkinMap) -> bool:
    gaps = skin.gaps[skin.mesh.vertices[:, 2] > _MIDDLE * skin.mesh.vertices[:, 2].max()]
    return bool(gaps.max() < _WIDEST_GAP and np.mean(gaps == 0) > _LEAST_SEEN)


def find_patterns(skin: SkinMap, *, sided: bool = True) -> list[Pattern]:
    """The most marked first."""
    vault = Vault.of(skin.mesh)
    side = (
        ("left" if vault.lean > 0 else "right") if sided and abs(vault.lean) > _ONE_SIDED else None
    )
    found = [
        Pattern(
            name, float(one.score(vault.features(name))), one, side if name == "coronal" else None
        )
        for name, one in built_in_patterns().contrasts.items()
    ]
    return sorted(
        found, key=lambda one: (not one.stands_out, -one.contrast.among(one.score), -one.score)
    )


def pattern_on(skin: Mesh, pattern: Pattern) -> Array:
    """For each vertex, the mm by which the pattern's typical head is fuller. NaN below the vault."""
    vault, count = Vault.of(skin), len(WAYS)
    even, odd = np.pad(pattern.contrast.difference, (0, count))[: 2 * count].reshape(2, -1)
    odd = odd * np.sign(vault.lean) * bool(pattern.side)
    offsets = skin.vertices - vault.centre
    radii = np.linalg.norm(offsets, axis=1)
    weights = (
        np.exp(150 * (offsets / radii[:, None] @ np.vstack([WAYS, mirror(WAYS)]).T - 1)) + 1e-300
    )
    values = radii * (weights @ np.append(even + odd, even - odd)) / weights.sum(axis=1)
    return np.where(offsets[:, 2] / radii > WAYS[:, 2].min(), values, np.nan)
