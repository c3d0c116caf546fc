"""The classic matchers, on pictures of blobs whose places are known."""

import numpy as np
import pytest

from calvaria.engine.annotation.aam import Aam
from calvaria.engine.annotation.asm import Asm
from calvaria.engine.annotation.clm import Clm
from calvaria.engine.annotation.constraint import ShapeConstraint
from calvaria.engine.geometry.frames import align

MEAN = 239.5 + np.array([[-90.0, -70], [80, -75], [85, 65], [-75, 80]])
SHAPES = MEAN + np.random.default_rng(0).normal(0, 4, (11, 4, 2))


def error(found, shape):
    return np.linalg.norm(found - shape, axis=1).mean()


def picture(shape):
    noise = np.random.default_rng(int(shape.sum())).normal(0, 0.01, (480, 480))
    across, down = np.exp(-((np.arange(480) - shape.T[..., None]) ** 2) / (2 * 8**2))
    return (0.2 + 0.6 * down.T @ across + noise).astype(np.float32)


@pytest.mark.parametrize("method", [Asm, Aam, Clm])
def test_a_matcher_finds_four_landmarks_after_eight_pictures(method):
    matcher = method.train(np.array([picture(shape) for shape in SHAPES[:8]]), SHAPES[:8])
    for shape in SHAPES[8:] + np.array([6, -5]):
        found = matcher.search(picture(shape), MEAN)
        assert error(found, shape) < error(MEAN, shape) / 2
        assert error(found, shape) < error(align(MEAN, shape, scale=True)(MEAN), shape)
    assert np.isfinite(matcher.search(np.zeros((480, 480), np.float32), MEAN)).all()


def test_the_constraint_leaves_the_pose_free_and_overrules_a_doubtful_point():
    shape = 1.2 * MEAN @ np.array([[0.8, 0.6], [-0.6, 0.8]]) + 30
    points, variances = shape.copy(), np.ones((4, 2))
    points[0] += 60
    variances[0] = 1e6
    fitted = ShapeConstraint.train(SHAPES).fit(points, variances)
    assert np.abs(fitted - shape)[1:].max() < 1
    assert np.abs(fitted - shape)[0].max() < 10
