"""The product of two currents beside KeOps on the CPU, and the regression that rests on it."""

import numpy as np
from threadpoolctl import threadpool_limits

from calvaria.engine.geometry.sphere import icosphere
from calvaria.engine.tissue.currents import Current, product
from calvaria.engine.tissue.regression import Comparisons, Setting, regress

from .harness import report, seconds


def products() -> None:
    from pykeops.numpy import Genred

    ball = icosphere(5)
    a, b = (Current.of(ball.with_vertices(ball.vertices * r)) for r in ([60, 80, 70], [66, 75, 72]))
    names = ["x = Vi(3)", "y = Vj(3)", "u = Vi(3)", "v = Vj(3)"]
    rows = Genred("Exp(-SqDist(x, y)) * (u | v)", names, reduction_op="Sum", axis=1)
    inputs = [
        np.ascontiguousarray(part, np.float32)
        for part in (a.centres / 20, b.centres / 20, a.vectors, b.vectors)
    ]

    def keops() -> float:
        return float(rows(*inputs, backend="CPU").sum(dtype=float))

    np.testing.assert_allclose(product(a, b, 20), keops(), rtol=1e-4)
    ours = seconds(lambda: product(a, b, 20))
    what = f"product of currents, {len(ball.faces):,} triangles each"
    report(what, ours, "KeOps on all cores", seconds(keops, 2))
    with threadpool_limits(1):
        report(what, ours, "KeOps on one core", seconds(keops, 2))


def regression() -> None:
    ball, random = icosphere(4), np.random.default_rng(0)
    cap = ball.part(ball.centres[:, 2] > -0.15)[0]
    skulls = cap.vertices * random.normal([65, 85, 70], 4, (12, 1, 3))
    normals = np.array([cap.with_vertices(skull).vertex_normals for skull in skulls])
    skins = skulls + random.uniform(3, 7, (12, 1, 1)) * normals

    def folds() -> None:
        comparisons = Comparisons(skulls, skins, cap.faces)
        for left_out in range(12):
            comparisons.choose(np.delete(np.arange(12), left_out))

    def one() -> None:
        regress(skulls[0], skulls[1:], skins[1:], cap.faces, Setting(15, 100))

    with threadpool_limits(1):
        report(f"skin from 11 neighbours, {len(cap.vertices):,} vertices", seconds(one, 2))
        report("settings for every fold of 12 subjects", seconds(folds, 1))


def run() -> None:
    regression()
    products()
