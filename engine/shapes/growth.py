"""The Gaussian growth model: a mean shape by age, modes about it, and their course through age."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array, require_faces, require_shapes
from ..errors import InputError
from ..geometry.frames import align
from ..provenance import Sourced
from ..stats.gaussian import condition
from ..stats.interpolation import interpolate
from ..stats.pca import low_rank, principal_axes
from ..validation import Validation
from ..versions import since
from .differences import Group

_MEAN_WITHIN = 0.06  # mm


@dataclass(frozen=True)
class Observation:
    """``residual = design @ latent + noise`` at one age. ``design`` is ``(n, M)``, noise an SD."""

    age: float
    design: Array
    residual: Array
    noise: Array


@dataclass(frozen=True)
class GrowthModel:
    """The shape at age t is ``(mean(t) + loadings(t) @ z(t)) @ basis``.

    Each of the M latent values in z is standard normal at every age. Between two ages it
    correlates by ``exp(-|clock(s) - clock(t)|)``, so correlations multiply over consecutive
    intervals, and a clock that stands still makes a lasting trait.

    ``ages`` is ``(A,)`` in days, ``basis`` is ``(K, points, dimensions)`` in mm, ``mean`` is
    ``(2, A, K)`` by sex, ``loadings`` is ``(2, A, K, M)`` and ``clocks`` is ``(A, M)``.
    """

    ages: Array
    basis: Array
    mean: Array
    loadings: Array
    clocks: Array

    def __post_init__(self) -> None:
        ages, terms, modes = len(self.ages), len(self.basis), self.clocks.shape[-1]
        _, points, dimensions = self.basis.shape
        require_shapes(
            (self.ages, (ages,)),
            (self.basis, (terms, points, dimensions)),
            (self.mean, (2, ages, terms)),
            (self.loadings, (2, ages, terms, modes)),
            (self.clocks, (ages, modes)),
        )

    @property
    def modes(self) -> int:
        return self.clocks.shape[1]

    def covers(self, age: float) -> bool:
        """Whether an age lies within the model's, to the nearest day."""
        return bool(self.ages[0] - 0.5 <= age < self.ages[-1] + 1)

    def coefficients(self, sex: int, age: Array | float, latent: Array | None = None) -> Array:
        """Weights on the basis, ``(..., K)``. Without ``latent``, those of the mean."""
        mean = interpolate(age, self.ages, self.mean[sex])
        if latent is None:
            return mean
        return mean + (interpolate(age, self.ages, self.loadings[sex]) @ latent[..., None])[..., 0]

    def points(self, coefficients: Array) -> Array:
        """``(..., points, dimensions)`` for ``(..., K)`` weights."""
        return np.tensordot(coefficients.astype(self.basis.dtype), self.basis, 1).astype(float)

    def low_rank_points(self, coefficients: Array, tolerance: float) -> tuple[Array, Array]:
        """The `points` of ``(T, K)`` coefficients as weights ``(T, k)`` on a few shapes.

        The shapes are found among the coefficients, which is far quicker than among the points.
        Shapes that differ from the mean only in size always get the same few.
        """
        if self.is_typical(coefficients, tolerance):
            return self._on_mean_shapes(coefficients), self._mean_shapes[1]
        weights = low_rank(coefficients @ self._metric, tolerance)[0]
        return weights, self.points(np.linalg.pinv(weights) @ coefficients)

    def is_typical(self, coefficients: Array, tolerance: float) -> bool:
        """Whether each shape is, within an RMS distance, a blend of the mean at different ages."""
        rest = coefficients - self._on_mean_shapes(coefficients) @ self._mean_shapes[0]
        return bool(np.mean((rest @ self._metric) ** 2, axis=1).max() < tolerance**2)

    def _on_mean_shapes(self, coefficients: Array) -> Array:
        return coefficients @ self._metric @ np.linalg.pinv(self._mean_shapes[0] @ self._metric)

    @cached_property
    def _mean_shapes(self) -> tuple[Array, Array]:
        """The coefficients and the points of a few shapes that make up the mean at every age."""
        means = self.mean.reshape(-1, len(self.basis)).astype(float)
        axes = np.linalg.pinv(low_rank(means @ self._metric, _MEAN_WITHIN)[0]) @ means
        return axes, self.points(axes)

    @cached_property
    def _metric(self) -> Array:
        """Takes coefficients to vectors whose RMS is that of their points' coordinates."""
        rows = self.basis.reshape(len(self.basis), -1).astype(float)
        squares, vectors = np.linalg.eigh(rows @ rows.T * len(rows) / rows.shape[1])
        return vectors * np.sqrt(squares.clip(0))

    def shape(self, sex: int, age: Array | float, latent: Array | None = None) -> Array:
        return self.points(self.coefficients(sex, age, latent))

    def displacements(self, sex: int, age: float) -> Array:
        """How one SD of each latent value moves each point, ``(M, points, dimensions)``."""
        return self.points(interpolate(age, self.ages, self.loadings[sex]).T)

    def sample(self, sex: int, age: float, count: int, random: np.random.Generator) -> Array:
        """Shapes drawn at one age, ``(count, points, dimensions)``."""
        return self.shape(sex, age, random.standard_normal((count, self.modes)))

    def correlation(self, first: Array, second: Array) -> Array:
        """Each latent value's correlation between two lists of ages, ``(len(first), len(second), M)``."""
        a, b = (interpolate(ages, self.ages, self.clocks) for ages in (first, second))
        return np.exp(-np.abs(a[:, None] - b[None]))

    def posterior(self, observations: list[Observation], ages: Array) -> tuple[Array, Array]:
        """The mean ``(T, M)`` and covariance ``(T, M, M)`` of the latent values at ``ages``."""
        prior = np.broadcast_to(np.eye(self.modes), (len(ages), self.modes, self.modes))
        if not observations:
            return np.zeros((len(ages), self.modes)), prior
        when = np.concatenate([np.full(len(seen.residual), seen.age) for seen in observations])
        design = np.vstack([seen.design for seen in observations])
        residual = np.concatenate([seen.residual for seen in observations])
        noise = np.concatenate([seen.noise for seen in observations])
        covariance = np.einsum("im,jm,ijm->ij", design, design, self.correlation(when, when))
        cross = (self.correlation(ages, when) * design).mT
        mean, explained = condition(covariance + np.diag(noise**2), cross, residual)
        return mean, prior - explained


@dataclass(frozen=True, repr=False)
class ShapeGrowth(Sourced):
    """A reference of the growth of any shape with corresponding points."""

    model: GrowthModel
    names: tuple[str, ...] = ()
    faces: Array | None = None
    validation: Validation | None = None
    groups: tuple[Group, ...] = field(default=(), metadata=since(2))

    def __post_init__(self) -> None:
        require_faces(self.faces, self.model.basis.shape[1])

    def forecast(
        self, points: Array, sex: int | None, age: float, to_age: float
    ) -> tuple[Array, Array | None]:
        """The points at another age, in their own frame, and the SD of each coordinate if it has one."""
        model = self.model
        for one in (age, to_age):
            self.provenance.require_age(one, covered=model.covers(one))
        if sex is None and not np.array_equal(*model.mean):
            raise InputError(f"“{self.title}” differs by sex. Give the subject's.")
        if np.isnan(points).any():
            raise InputError("A landmark is missing. A forecast needs them all.")
        sex, mean = sex or 0, model.shape(sex or 0, age)
        to_model = align(points, mean)
        residual = model.basis.reshape(len(model.basis), -1) @ (to_model(points) - mean).ravel()
        design = interpolate(age, model.ages, model.loadings[sex]).astype(float)
        seen = Observation(age, design, residual, np.full(len(design), 1e-3 * np.abs(design).max()))
        (latent,), (covariance,) = model.posterior([seen], np.array([to_age]))
        later = model.shape(sex, to_age, latent)
        later = to_model.inverse(later + self._remainder(to_model(points) - mean, sex, age, to_age))
        if not model.clocks.any():
            return later, None
        moves = model.displacements(sex, to_age) @ to_model.rotation
        return later, np.sqrt(
            np.einsum("mpd,mpd->pd", np.tensordot(covariance, moves, 1), moves).clip(0)
        )

    def _remainder(self, departure: Array, sex: int, age: float, to_age: float) -> Array:
        """The part of a departure that no mode describes, carried as the last mode is."""
        model = self.model
        start, end = (
            model.displacements(sex, one).reshape(model.modes, -1) for one in (age, to_age)
        )
        axes = principal_axes(start)[1]
        kept = model.correlation(np.array([age]), np.array([to_age]))[0, 0]
        along, later = start @ axes[-1], end @ axes[-1]
        rest = departure.ravel() - axes.T @ (axes @ departure.ravel())
        return rest.reshape(departure.shape) * ((along * kept) @ later / (along @ along))
