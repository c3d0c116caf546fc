"""A statistical shape model: a new subject against it, and how good it is."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Array, require_faces
from ..errors import InputError
from ..geometry.frames import align, best_rotation
from ..provenance import Sourced
from ..stats.resampling import bootstrap_mean, subject_folds
from ..validation import Cell, Line, Plot, Table, Validation
from ..versions import since
from .differences import Group
from .model import LinearModel
from .procrustes import Aligned

MAX_MODES = 60

_SHOWN_MODES = 20
_MAX_TESTED = 200


@dataclass(frozen=True)
class Fit:
    """In the subject's frame. ``completed`` keeps the given points and estimates the rest.

    ``sd`` is that of each estimated coordinate, and zero for a given one.
    """

    scores: Array
    fitted: Array
    completed: Array
    sd: Array
    residual: float


@dataclass(frozen=True, repr=False)
class ShapeReference(Sourced):
    """``used`` modes count towards the Mahalanobis distance.

    ``noise`` is the SD of what the modes leave of a left-out subject's coordinate.
    """

    model: LinearModel
    dimensions: int
    keep_size: bool
    used: int
    noise: float
    names: tuple[str, ...] = ()
    faces: Array | None = None
    validation: Validation | None = None
    groups: tuple[Group, ...] = field(default=(), metadata=since(2))

    def __post_init__(self) -> None:
        if self.dimensions not in (2, 3) or len(self.names) not in (0, len(self.mean)):
            raise ValueError("expected points in 2 or 3 dimensions, with a name each or none")
        require_faces(self.faces, len(self.mean))

    @property
    def mean(self) -> Array:
        return self.model.mean.reshape(-1, self.dimensions)

    def aligned(self, points: Array) -> Array:
        """A whole shape's features."""
        return align(points, self.mean, scale=not self.keep_size)(points).ravel()

    def project(self, points: Array) -> Fit:
        """Fit the model to a shape. Where points are NaN, pose and modes are fitted together.

        See Lindner 2017, doi 10.1016/B978-0-12-810493-4.00002-X, equation 1.5.
        """
        known, model = np.isfinite(points).sum(axis=1) == self.dimensions, self.model
        least = self.dimensions if known.all() else self.dimensions + 1
        if known.sum() < least or not np.ptp(points[known], axis=0).any():
            raise InputError("Too few distinct points are given to place the shape.")
        points, guess = np.where(known[:, None], points, np.nan), self.mean
        model, sd = model.truncated(self.used), np.zeros(points.shape)
        to_model = align(points[known], guess[known], scale=not self.keep_size)
        scores = model.scores(to_model(points).ravel())
        if not known.all():
            # The given points leave the pose uncertain too, so it joins the modes with a wide prior.
            poses = self._small_motions()
            loose = replace(
                model,
                modes=np.vstack([model.modes, poses]),
                sds=np.append(model.sds, np.full(len(poses), 0.3)),
            )
            scores, covariance = loose.posterior(to_model(points).ravel(), self.noise)
            guess = loose.features(scores).reshape(points.shape)
            moves = (loose.modes * loose.sds[:, None]).reshape(len(scores), *points.shape)
            moves = moves[:, ~known] @ to_model.rotation
            variance = (
                np.einsum("mpd,mpd->pd", np.tensordot(covariance, moves, 1), moves) + self.noise**2
            )
            sd[~known] = np.sqrt(variance * (1 + self.used / model.count)) / to_model.scale
        fitted = to_model.inverse(
            model.features(scores).reshape(points.shape) if known.all() else guess
        )
        residual = float(np.sqrt(np.mean(np.sum((fitted - points)[known] ** 2, axis=1))))
        completed = np.where(known[:, None], points, to_model.inverse(guess))
        return Fit(scores[: self.used], fitted, completed, sd, residual)

    def _small_motions(self) -> Array:
        """How the mean's features change with each shift, turn and, without size, scale."""
        mean, axes = self.mean, np.eye(self.dimensions)
        shifts = [np.broadcast_to(axis * mean.std(), mean.shape) for axis in axes]
        turns = [mean @ (np.outer(a, b) - np.outer(b, a)) for a, b in combinations(axes, 2)]
        scales = [] if self.keep_size else [mean]
        return np.array([*shifts, *turns, *scales]).reshape(-1, mean.size)


def doubt(shape: Array, mean: Array, usual: float) -> str:
    """What is odd about a shape. ``usual`` is a typical Procrustes distance from the mean."""
    own = _distance(shape, mean)
    if own < 2 * usual:
        return ""
    if _distance(shape * np.append(-1, np.ones(shape.shape[1] - 1)), mean) < 0.6 * own:
        return "It looks mirrored: its mirror image fits far better."
    if len(shape) <= 400:
        moved, weights = shape, np.ones(len(shape))
        for _ in range(8):  # the misplaced points must not steer the alignment
            moved = align(shape, mean, scale=True, weights=weights)(shape)
            miss = np.linalg.norm(moved - mean, axis=1)
            weights = 1 / (miss**2 + np.median(miss) ** 2 + 1e-12)
        order = linear_sum_assignment(np.linalg.norm(mean[:, None] - moved, axis=2))[1]
        if _distance(shape[order], mean) < 0.6 * own:
            wrong = ", ".join(
                str(index + 1) for index in np.flatnonzero(order != np.arange(len(order)))[:8]
            )
            return f"It looks misordered: check landmarks {wrong}."
    return "It lies far from the others." if own > 4 * usual else ""


def _distance(shape: Array, mean: Array) -> float:
    a, b = (points - points.mean(axis=0) for points in (shape, mean))
    return float(
        np.arccos(min(best_rotation(b.T @ a)[1] / np.linalg.norm(a) / np.linalg.norm(b), 1))
    )


def reconstruction_errors(model: LinearModel, rows: Array, dimensions: int, counts: Array) -> Array:
    """The mean distance of each row's points from its reconstruction with so many modes."""
    departures, scores = rows - model.mean, (rows - model.mean) @ model.modes.T
    left = (departures - scores[:, :count] @ model.modes[:count] for count in counts)
    gaps = (one.reshape(len(rows), -1, dimensions) for one in left)
    return np.array([np.linalg.norm(gap, axis=2).mean(axis=1) for gap in gaps]).T


def held_out_errors(
    rows: Array, subjects: Array, dimensions: int, counts: Array
) -> tuple[Array, Array]:
    """`reconstruction_errors` of subjects left out of the fit, and those subjects."""
    errors, tested = [], []
    folds = subject_folds(subjects, 10) if rows.size < 2e6 else subject_folds(subjects, 5)[:1]
    for held in folds:
        some = np.flatnonzero(held)[:_MAX_TESTED]
        model = LinearModel.fit(rows[~held], most=MAX_MODES)
        errors.append(reconstruction_errors(model, rows[some], dimensions, counts))
        tested.append(subjects[some])
    return np.vstack(errors), np.concatenate(tested)


def mode_counts(model: LinearModel, used: int) -> Array:
    """The numbers of modes to report on, the last of them all."""
    return np.unique([*range(min(len(model.sds), _SHOWN_MODES) + 1), used, len(model.sds)])


def quality(
    model: LinearModel,
    used: int,
    rows: Array,
    errors: Array,
    subjects: Array,
    dimensions: int,
    aligned: Aligned | None = None,
) -> Validation:
    """Compactness, generalisation and specificity (Davies's thesis of 2002), by the number of modes."""
    counts, random = mode_counts(model, used), np.random.default_rng(0)
    compactness = 100 * np.append(0, np.cumsum(model.shares))[counts]
    scores = (rows - model.mean) @ model.modes.T
    squares = np.sum((rows - model.mean) ** 2, axis=1)
    draws, specificity = random.standard_normal((40, len(model.sds))) * model.sds, []
    for count in counts:
        nearest = (squares - 2 * draws[:, :count] @ scores[:, :count].T).argmin(axis=1)
        gaps = model.mean + draws[:, :count] @ model.modes[:count] - rows[nearest]
        specificity.append(float(np.linalg.norm(gaps.reshape(40, -1, dimensions), axis=2).mean()))
    at, generalisation = int(np.searchsorted(counts, used)), errors.mean(axis=0)
    low, high = bootstrap_mean(errors[:, at] - errors[:, 0], subjects)
    sentence = (
        f"{used} modes hold {compactness[at]:.0f}% of the variance. They rebuild a left-out "
        "subject's points within "
        f"{generalisation[at]:.3g} on average, where the mean shape alone gives {generalisation[0]:.3g} "
        f"(95% interval of the difference: {low:.3g} to {high:.3g})."
    )
    columns = {
        "compactness": compactness.tolist(),
        "generalisation": generalisation.tolist(),
        "specificity": specificity,
    }
    figures = {
        "modes": counts.tolist(),
        "variance_percent": (100 * model.shares).tolist(),
        **columns,
    }
    if aligned:
        figures["rms_riemannian_distance"] = float(np.sqrt(np.mean(aligned.distances**2)))
        figures["rms_procrustes_distance"] = float(np.sqrt(np.mean(np.sin(aligned.distances) ** 2)))
    cells: list[list[Cell]] = [
        list(row) for row in zip(counts.tolist(), *columns.values(), strict=True)
    ]
    head = ["Modes", "Compactness (%)", "Generalisation", "Specificity"]
    table = Table("By the number of modes", head, cells)
    lines = [
        Line(counts, np.array(columns[name]), name.capitalize())
        for name in ("generalisation", "specificity")
    ]
    plots = [
        Plot("Compactness", "Modes", "Variance (%)", [Line(counts, compactness, "Compactness")]),
        Plot("Generalisation and specificity", "Modes", "Mean distance (the input's unit)", lines),
    ]
    return Validation([sentence], figures, [table], plots)
