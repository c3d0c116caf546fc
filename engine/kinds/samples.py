"""Simulated children and clinics, for trying the pages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..centiles.ages import days_early
from ..centiles.builtin import who
from ..centiles.correlation import clock
from ..cranium.phantom import simulated_ct
from ..cranium.reference import built_in_head
from ..geometry.frames import rotation_about
from ..geometry.mesh import Mesh, unit
from ..io.images import write_volume
from ..io.meshes import write_mesh
from ..io.quantities import parse_age
from .case import Case, Visit


def _visits(*rows: str) -> tuple[Visit, ...]:
    return tuple(Visit(*(cell.strip() for cell in row.split("|"))) for row in rows)


CASES = {
    "Term girl": Case(
        "Simulated sample",
        "F",
        "12 Mar 2026",
        visits=_visits(
            "12 Mar 2026 | 34.4 | 49.5 | 3.35",
            "10 May 2026 | 38.9 | 57.4 | 5.25",
            "15 Jul 2026 | 41.5 | 62.9 | 6.70",
            "8 Sep 2026  | 43.1 | 66.3 | 7.55",
        ),
    ),
    "Preterm boy": Case(
        "Simulated sample",
        "M",
        "2 Feb 2026",
        "30+2",
        visits=_visits(
            "9 Feb 2026  | 28.4 | 39.6 | 1.32",
            "23 Mar 2026 | 32.6 | 46.8 | 2.62",
            "15 Jun 2026 | 39.1 | 57.9 | 5.35",
            "19 Oct 2026 | 42.9 | 67.2 | 7.70",
        ),
    ),
    "Fast growth": Case(
        "Simulated sample",
        "M",
        visits=_visits("birth | 34.6", "6w | 38.1", "3mo | 41.2", "5mo | 45.9"),
    ),
}


def simulated_clinic(children: int = 300, seed: int = 0) -> pd.DataFrame:
    """Five visits a child. One child in ten is preterm, and one in forty has a fast-growing head."""
    random = np.random.default_rng(seed)
    sex = random.integers(0, 2, (children, 1))
    gestation = np.where(random.random(sex.shape) < 0.1, random.integers(29, 37, sex.shape), 40)
    age = np.cumsum(
        random.integers([3, 35, 45, 60, 60], [20, 70, 110, 200, 300], (children, 5)), axis=1
    )
    kept = np.exp(-np.diff(clock(age - days_early(7 * gestation)), axis=1))
    child, sex, weeks = (np.repeat(a, 5) for a in (np.arange(children) + 1, sex, gestation))
    table = {
        "id": child,
        "sex": np.array(["M", "F"])[sex],
        "gestation": weeks,
        "age_days": age.ravel(),
    }
    shared = random.standard_normal((children, 1))
    for measure, header, scale in (
        ("head", "head_cm", 10),
        ("length", "length_cm", 10),
        ("weight", "weight_kg", 1),
    ):
        z = random.standard_normal(age.shape)
        z[:, :1] = 0.75 * shared + 0.66 * z[:, :1]
        for visit, r in enumerate(kept.T, 1):
            z[:, visit] = r * z[:, visit - 1] + np.sqrt(1 - r**2) * z[:, visit]
        z += random.normal(0, 0.25, z.shape)
        z[::40, 3:] += [1.2, 2.8] if measure == "head" else 0
        values = who().at(measure, sex, age.ravel(), 7 * weeks).value(z.ravel())
        table[header] = (values / scale).round(1 if scale == 10 else 2)
    return pd.DataFrame(table)


def simulated_photo(age: float, flattening: float, *, sex: int = 0, seed: int = 3) -> Mesh:
    """A head drawn from the built-in reference, tilted, and flattened by so many mm on the right back.

    A negative ``flattening`` is on the left.
    """
    head = built_in_head()
    latent = 0.6 * np.random.default_rng(seed).standard_normal(head.model.modes)
    latent[2] = 0
    mesh = head.anatomy.portrait(head.model.shape(sex, age, latent))
    ways = unit(mesh.vertices - [0, 5, 40])
    back = unit(np.array([0.6 * np.sign(flattening), -0.8, 0.15]))
    dent = np.exp((ways @ back - 1) / 0.14) - 0.3 * np.exp((ways @ (back * [1, -1, 1]) - 1) / 0.14)
    points = mesh.vertices - abs(flattening) * dent[:, None] * ways
    return mesh.with_vertices(points @ rotation_about(np.array([0.9, 0.3, -0.5])))


@dataclass(frozen=True)
class SampleScan:
    """Of a boy."""

    age: str
    file_name: str
    write: Callable[[Path], None]


def _photo(age: str, flattening: float) -> SampleScan:
    return SampleScan(
        age,
        "sample.ply",
        lambda path: write_mesh(simulated_photo(parse_age(age), flattening), path),
    )


def _ct(age: str) -> SampleScan:
    return SampleScan(
        age,
        "sample.nii",
        lambda path: write_volume(simulated_ct(0, parse_age(age), seed=2).volume, path),
    )


SCANS = {
    "Photo": [_photo("5mo", 11)],
    "Two photos": [_photo("9mo", 5), _photo("5mo", 11)],
    "CT": [_ct("3mo")],
}
"""Each sample's scans, the latest first."""
