"""From a whole picture to its landmarks, by each method."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..geometry.frames import Similarity, align
from ..progress import Progress
from ..shapes.procrustes import procrustes
from .aam import Aam
from .asm import Asm
from .cascade import Cascade
from .clm import Clm
from .features import MIDDLE, RADIUS, describe, pyramid, resampled
from .search import Search, shifted, turned

METHODS = {
    "cascade": "Ridge regressions on gradient histograms, global and then local",
    "asm": "Active shape model",
    "aam": "Active appearance model",
    "clm": "Constrained local model",
}
_COPIES = 4


@dataclass(frozen=True)
class Examples:
    """Each picture as a crop, and as the pyramids of a few turned and relit copies of it."""

    mean: Array
    poses: list[Similarity]
    sides: Array
    crops: Array
    shapes: Array
    copies: list[list[tuple[list[Array], Array]]]

    @classmethod
    def of(cls, pictures: list[Array], shapes: Array, progress: Progress) -> "Examples":
        mean = procrustes(shapes, scale=True).mean
        mean = mean / np.sqrt(np.sum(mean**2) / len(mean)) * RADIUS + MIDDLE
        poses = [align(mean, shape, scale=True) for shape in shapes]
        random, copies = np.random.default_rng(0), []
        crops: list[Array] = []
        for picture, shape, pose in zip(pictures, shapes, poses, strict=True):
            progress(len(crops) / len(pictures), "Describing the pictures")
            values = picture.astype(np.float32)
            crops.append(resampled(values, pose))
            copies.append([_copy(values, shape, pose, random) for _ in range(_COPIES)])
        inside = np.array([pose.inverse(shape) for pose, shape in zip(poses, shapes, strict=True)])
        sides = np.sqrt([picture.size for picture in pictures])
        return cls(mean, poses, sides, np.array(crops), inside, copies)


@dataclass(frozen=True)
class Found:
    """``unrest``, in pixels, is how far the local regressions disagree about each point.

    ``likeness`` is the correlation of the gradients round the points with the usual ones.
    """

    points: Array
    unrest: Array
    likeness: float


@dataclass(frozen=True)
class Finder:
    """The search and the cascade's global stages give every method its pose."""

    mean: Array
    search: Search
    cascade: Cascade
    asm: Asm
    aam: Aam
    clm: Clm
    look: Array

    @classmethod
    def train(cls, examples: Examples, chosen: Array, progress: Progress) -> "Finder":
        levels, moved = zip(*(copy for i in chosen for copy in examples.copies[i]), strict=True)
        crops, shapes = examples.crops[chosen], examples.shapes[chosen]
        return cls(
            examples.mean,
            Search.train(crops, [examples.poses[i] for i in chosen], examples.sides[chosen]),
            Cascade.train(list(levels), np.array(moved), examples.mean, progress),
            Asm.train(crops, shapes),
            Aam.train(crops, shapes),
            Clm.train(crops, shapes),
            np.mean([_look(*copy) for copy in zip(levels, moved, strict=True)], axis=0),
        )

    def find(self, picture: Array, methods: tuple[str, ...]) -> dict[str, Found]:
        pose = self.search(picture)
        rough = pose(
            self.cascade.move_whole(pyramid(resampled(picture, pose)), self.mean, (0, 0, 1))
        )
        pose = align(self.mean, rough, scale=True)
        crop, found = resampled(picture, pose), {}
        levels = pyramid(crop)
        first, scatter = self._refine(levels, pose.inverse(rough))
        # A second look, a little turned and enlarged, averages out the grid's own noise.
        aside = _about_middle(turned(0.04, 0.96))
        other = pyramid(resampled(picture, aside.then(pose)))
        second = self._refine(other, aside.then(pose).inverse(rough))[0]
        regressed = (first + aside(second)) / 2
        likeness = float(np.nan_to_num(np.corrcoef(_look(levels, regressed), self.look)[0, 1]))
        for method in methods:
            points = (
                regressed if method == "cascade" else getattr(self, method).search(crop, self.mean)
            )
            unrest = scatter + np.linalg.norm(points - regressed, axis=1)
            found[method] = Found(pose(points), pose.scale * unrest, likeness)
        return found

    def _refine(self, levels: list[Array], points: Array) -> tuple[Array, Array]:
        return self.cascade.move_parts(levels, self.cascade.move_whole(levels, points, (1, 2, 2)))


def _about_middle(move: Similarity) -> Similarity:
    return shifted(-MIDDLE, -MIDDLE).then(move).then(shifted(MIDDLE, MIDDLE))


def _copy(
    picture: Array, shape: Array, pose: Similarity, random: np.random.Generator
) -> tuple[list[Array], Array]:
    turn = turned(random.normal(0, 0.04), np.exp(random.normal(0, 0.04)))
    moved = _about_middle(turn).then(shifted(*random.normal(0, 2, 2))).then(pose)
    gamma = np.float32(np.exp(random.normal(0, 0.25)))
    return pyramid(resampled(picture, moved) ** gamma), moved.inverse(shape)


def _look(levels: list[Array], points: Array) -> Array:
    """Each cell's directions of gradient, less their mean, so that mere contrast counts for nothing."""
    cells = describe(levels, 1, points, 6).reshape(-1, levels[0].shape[2])[:, :8]
    return (cells - cells.mean(axis=1, keepdims=True)).ravel()
