"""Currents against direct sums, and regression on ellipsoids whose skins are known."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from calvaria.engine import InputError
from calvaria.engine.geometry.frames import small_motion
from calvaria.engine.geometry.mesh import Mesh
from calvaria.engine.geometry.sphere import icosphere
from calvaria.engine.tissue import currents, regression
from calvaria.engine.tissue.currents import Current
from calvaria.engine.tissue.matching import register
from calvaria.engine.tissue.patches import patch_between
from calvaria.engine.tissue.regression import Comparisons, Setting, neighbour_weights, regress

BALL = icosphere(3)
CAP = BALL.part(BALL.centres[:, 2] > 0)[0]
A, B = (CAP.with_vertices(CAP.vertices * radii) for radii in ([60, 80, 70], [66, 75, 72]))
SQUARE = np.array([[1, 0, 1], [0, 1, 1], [-1, 0, 1], [0, -1, 1]]) / np.sqrt(2)


def direct(a, b, bandwidth):
    kernel = np.exp(-cdist(a.centres, b.centres, "sqeuclidean") / bandwidth**2)
    return np.sum(kernel * (a.area_vectors @ b.area_vectors.T))


def subjects(widths, depths):
    skulls = [CAP.with_vertices(CAP.vertices * [width, 80, 70]) for width in widths]
    skins = [s.vertices + d * s.vertex_normals for s, d in zip(skulls, depths, strict=True)]
    return np.array([s.vertices for s in skulls]), np.array(skins)


@pytest.mark.parametrize("bandwidth", [3, 20, 500])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_product_is_the_direct_sum(bandwidth, offset):
    a, b = (Current.of(m.with_vertices(m.vertices + offset)) for m in (A, B))
    assert currents.product(a, b, bandwidth) == pytest.approx(direct(A, B, bandwidth), rel=1e-5)


def test_gradient_matches_finite_differences():
    value, gradient = currents.product_gradient(Current.of(A), Current.of(B), 20)
    assert value == pytest.approx(direct(A, B, 20), rel=1e-5)
    for step in np.random.default_rng(0).normal(0, 1e-4, (3, *A.vertices.shape)):
        up, down = (direct(A.with_vertices(A.vertices + s), B, 20) for s in (step, -step))
        slope = np.vdot(currents.to_vertices(A, gradient), step)
        assert slope == pytest.approx((up - down) / 2, rel=1e-3)


def test_mean_divides_the_distance_by_its_weights():
    a, b = Current.of(A), Current.of(B)
    between = currents.mean([a, b], np.array([3, 1]))
    assert currents.distance(a, a, 20) == 0
    assert currents.distance(a, between, 20) == pytest.approx(currents.distance(a, b, 20) / 4, 1e-3)


def test_registration_recovers_a_similarity():
    motion = small_motion(np.array([0.1, -0.05, 0.1, 4, -3, 2, 0.1]))
    found = register(Current.of(A), Current.of(motion.mesh(A)), 20)
    assert np.abs(found(A.vertices) - motion(A.vertices)).max() < 0.1


def test_neighbours_are_weighted_by_inverse_distance():
    assert neighbour_weights(np.array([1, 2, 2.1]), 2) == pytest.approx([2 / 3, 1 / 3, 0])
    assert neighbour_weights(np.array([0, 2.0]), 2) == pytest.approx([1, 0])


def test_regression_averages_the_neighbours_skins():
    skulls, skins = subjects([60, 59, 61, 75], [5, 3, 7, 12])
    skin, weights = regress(skulls[0], skulls[1:], skins[1:], CAP.faces, Setting(15, 2))
    assert weights == pytest.approx([0.5, 0.5, 0], abs=0.05)
    gap = np.sum((skin - skins[0]) * Mesh(skins[0], CAP.faces).vertex_normals, axis=1)
    assert np.abs(gap).mean() < 0.3


def test_choice_ignores_the_subjects_left_out():
    skulls, skins = subjects([58, 60, 63, 65, 61], [3, 7, 3, 7, 30])
    among = np.arange(4)
    chosen = Comparisons(skulls, skins, CAP.faces).choose(among)
    assert chosen == Comparisons(skulls[:4], skins[:4], CAP.faces).choose(among)
    assert chosen.c > 1


def test_a_large_cohort_is_regressed_on_the_nearest_skulls(monkeypatch):
    monkeypatch.setattr(regression, "CANDIDATES", 2)
    skulls, skins = subjects([60] * 5, [3] * 5)
    stretch = np.array([[1, 1, height] for height in (1.3, 1.02, 0.7, 0.98, 1)])[:, None]
    skulls, skins = skulls * stretch, skins * stretch
    weights = regress(skulls[4], skulls[:4], skins[:4], CAP.faces, Setting(15, 5))[1]
    assert (weights > 0).tolist() == [False, True, False, True]


def test_patch_is_the_smaller_side():
    patch = patch_between(BALL, SQUARE)
    assert patch[BALL.centres[:, 2] > 0.9].all()
    assert not patch[BALL.centres[:, 2] < 0.55].any()


@pytest.mark.parametrize("landmarks", [SQUARE[:2], SQUARE[[0, 0, 0]]])
def test_landmarks_must_enclose_something(landmarks):
    with pytest.raises(InputError, match="landmarks"):
        patch_between(BALL, landmarks)
