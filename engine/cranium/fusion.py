"""How a vault grows if a suture stays fused, from the Colorado suture model. It is modelled."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..io.archive import read_archive
from ..stats.interpolation import interpolate

BUILT_IN = Path(__file__).parent / "data" / "fusions.calvaria"
SUTURES = ("sagittal", "metopic", "left_coronal", "right_coronal")


@dataclass(frozen=True)
class Fusions:
    """By suture, the `Growth` field at each of ``ages`` that turns the typical vault into the fused one."""

    ages: Array
    fields: dict[str, Array]

    def since(self, suture: str, age: float, ages: Array) -> Array:
        """What the fusion adds to typical growth from ``age`` to each of ``ages``."""
        fields = interpolate(np.append(age, ages), self.ages, self.fields[suture].astype(float))
        return fields[1:] - fields[0]


@cache
def built_in_fusions() -> Fusions:
    """Which ``scripts/head`` reduces from the model's trajectories."""
    return read_archive(BUILT_IN).restored(Fusions)


def parse_suture(text: str) -> str:
    name = "_".join(text.lower().replace("-", " ").split())
    if name not in SUTURES:
        raise InputError(
            f"“{text}” is no suture that can be fused. There are: {', '.join(SUTURES)}."
        )
    return name


def describe_fusion(suture: str) -> str:
    return (
        f"Modelled: growth if the {suture.replace('_', ' ')} suture is fused from now on and untreated. "
        "It follows the Colorado suture model, has no range, and is no diagnosis."
    )
