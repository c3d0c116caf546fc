"""One measure's LMS distribution along one axis (Cole and Green 1992, doi 10.1002/sim.4780111005)."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import special

from ..arrays import Array
from ..child import Sex
from ..provenance import Provenance
from ..units import YEAR
from ..versions import since

# CDC 2022: the spread of BMI above the 95th centile, as a quadratic in years, by sex.
_CDC_SIGMA = ((-0.0091, 0.5196, 0.3728), (-0.0011, 0.3712, 0.8334))
_Z95 = float(special.ndtri(0.95))


@dataclass(frozen=True)
class Curve:
    """LMS tables for boys and girls, each ``(4, n)``: x, L, M and S, in engine units.

    A fifth row is BCT's tau: the degrees of freedom of a t distribution in place of the normal.

    The curve applies from ``ages[0]`` up to, but not including, ``ages[1]``, in days of corrected
    age. Its x is that age or, on the ``length`` axis, the child's length. On the
    ``postmenstrual`` axis, age counts from 40 weeks for every gestation. A ``daily`` table is read
    at the nearest whole day, and others are interpolated. A sex with no data has ``n = 0``.

    ``births`` says whom it is for: preterm infants in their first months, the ``mature`` who are
    all others, or the ``newborn``. With ``skew_t`` tails, L is the skew and S the scale over M.

    The tables describe the value less ``origin``, which is below zero for a measure that can be.
    An adapted curve's median and SD are ``shift`` and ``spread``, in the z of its tables.
    """

    measure: str
    source: Provenance
    tables: tuple[Array, Array]
    ages: tuple[float, float]
    axis: Literal["age", "postmenstrual", "length"] = "age"
    births: Literal["all", "preterm", "mature", "newborn"] = "all"
    daily: bool = False
    tails: Literal["lms", "who_restricted", "cdc_extended", "skew_t"] = "lms"
    origin: float = field(default=0.0, metadata=since(2))
    shift: float = field(default=0.0, metadata=since(2))
    spread: float = field(default=1.0, metadata=since(2))

    def __post_init__(self) -> None:
        for table in self.tables:
            if table.ndim != 2 or len(table) not in (4, 5) or not np.isfinite(table).all():
                raise ValueError("an LMS table needs finite x, L, M and S")
            if (np.diff(table[0]) <= 0).any() or (table[2:] <= 0).any():
                raise ValueError("an LMS table needs rising x and positive M, S and tau")

    @property
    def plain(self) -> bool:
        """Whether the tables alone give its scores."""
        return (self.origin, self.shift, self.spread) == (0, 0, 1)

    def covered(self, sex: int, rows: Array, x: Array) -> Array:
        """Those of the ``rows``, which are within ``ages``, that this sex's table has a place for."""
        grid = self.tables[sex][0]
        if self.axis == "length" and grid.size:
            return rows[(x[rows] >= grid[0] - 1e-6) & (x[rows] <= grid[-1] + 1e-6)]
        return rows if grid.size else rows[:0]

    def lms(self, sex: int, x: Array) -> Array:
        """L, M, S and any tau at each x, as ``(3 or 4, n)``."""
        grid, *columns = self.tables[sex]
        if self.daily:
            days = (x + 0.5 - grid[0]).astype(np.intp)
            return self.tables[sex][1:].take(days, axis=1, mode="clip")
        return np.array([np.interp(x, grid, column) for column in columns])

    def z(self, sex: int, x: Array, value: Array) -> Array:
        if self.plain:
            return self._table_z(sex, x, value)
        return (self._table_z(sex, x, value - self.origin) - self.shift) / self.spread

    def value(self, sex: int, x: Array, z: Array) -> Array:
        """The inverse of `z`."""
        if self.plain:
            return self._table_value(sex, x, z)
        return self.origin + self._table_value(sex, x, self.shift + self.spread * z)

    def _table_z(self, sex: int, x: Array, value: Array) -> Array:
        lms = self.lms(sex, x)
        if self.tails == "skew_t":
            return _skew_t_z(lms, value)
        z = special.boxcox(value / lms[1], lms[0]) / lms[2]
        if len(lms) == 4:
            tail = np.maximum(special.stdtr(lms[3], -np.abs(z)), np.finfo(float).tiny)
            z = np.copysign(special.ndtri(tail), z)
        if self.tails == "who_restricted" and (far := np.abs(z) > 3).any():
            edge, step = _outer_band(lms[:, far], np.sign(z[far]))
            z[far] = 3 * np.sign(z[far]) + (value[far] - edge) / step
        elif self.tails == "cdc_extended":
            far = z >= _Z95
            excess = (value[far] - lms_value(lms[:, far], _Z95)) / _cdc_sigma(sex, x[far])
            z[far] = -special.ndtri_exp(np.log(0.1) + special.log_ndtr(-excess))
        return z

    def _table_value(self, sex: int, x: Array, z: Array) -> Array:
        lms = self.lms(sex, x)
        if self.tails == "skew_t":
            return _skew_t_value(lms, z)
        value = lms_value(lms, z)
        if self.tails == "who_restricted" and (far := np.abs(z) > 3).any():
            edge, step = _outer_band(lms[:, far], np.sign(z[far]))
            value[far] = edge + (z[far] - 3 * np.sign(z[far])) * step
        elif self.tails == "cdc_extended":
            far = z >= _Z95
            excess = -special.ndtri_exp(np.log(10) + special.log_ndtr(-z[far]))
            value[far] = lms_value(lms[:, far], _Z95) + excess * _cdc_sigma(sex, x[far])
        return value


def one_sex_curve(
    measure: str, source: Provenance, sex: int, table: Array, *, postmenstrual: bool = False
) -> Curve:
    """The curve that covers the whole days from a table's first row to its last."""
    none = np.empty((len(table), 0))
    first, last = np.floor(table[0, [0, -1]] + 0.5)
    return Curve(
        measure,
        source,
        (table, none) if sex == Sex.MALE else (none, table),
        (float(first - 0.5), float(last + 0.5)),
        axis="postmenstrual" if postmenstrual else "age",
    )


def normal_table(x: Array, mean: Array | float, sd: Array | float) -> Array:
    """The LMS table of a normal distribution."""
    return np.array(np.broadcast_arrays(x, 1.0, mean, np.divide(sd, mean)))


def centile(z: Array | float) -> Array:
    """From 0 to 100."""
    return 100 * special.ndtr(z)


def lms_value(lms: Array, z: Array | float) -> Array:
    """The value at z, for rows of L, M, S and perhaps tau."""
    if len(lms) == 4:
        z = np.copysign(special.stdtrit(lms[3], special.ndtr(-np.abs(z))), z)
    return lms[1] * special.inv_boxcox(z * lms[2], lms[0])


def _skew_t_z(parameters: Array, value: Array) -> Array:
    """Villar et al. 2014, doi 10.1016/S0140-6736(14)60932-6. Each tail is kept as a small number."""
    skew, centre, spread, tau = parameters
    u, weight = (value / centre - 1) / spread, 2 / (1 + skew**2)
    tail = np.where(
        u < 0,
        weight * special.stdtr(tau, skew * u),
        weight * skew**2 * special.stdtr(tau, -u / skew),
    )
    return np.where(u < 0, 1, -1) * special.ndtri(tail)


def _skew_t_value(parameters: Array, z: Array) -> Array:
    skew, centre, spread, tau = parameters
    weight = 2 / (1 + skew**2)
    below = special.ndtr(z) < weight / 2
    t = special.stdtrit(tau, np.where(below, special.ndtr(z), special.ndtr(-z) / skew**2) / weight)
    return centre * (1 + spread * np.where(below, t / skew, -t * skew))


def _outer_band(lms: Array, side: Array) -> tuple[Array, Array]:
    """The 3 SD line and its distance from the 2 SD line, which WHO uses as one SD beyond it."""
    edge = lms_value(lms, 3 * side)
    return edge, np.abs(edge - lms_value(lms, 2 * side))


def _cdc_sigma(sex: int, age: Array) -> Array:
    return np.polyval(_CDC_SIGMA[sex], age / YEAR)
