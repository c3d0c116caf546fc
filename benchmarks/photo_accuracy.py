"""The photo pipeline on real heads, on variations of them, and on heads from the reference.

uv run python -m benchmarks.photo_accuracy DATA
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from calvaria.engine import InputError
from calvaria.engine.arrays import Array
from calvaria.engine.centiles.builtin import who
from calvaria.engine.cranium.photo import measure_photo
from calvaria.engine.cranium.reading import Reading
from calvaria.engine.cranium.reference import built_in_head
from calvaria.engine.cranium.scan import Scan
from calvaria.engine.geometry.distances import surface_distance
from calvaria.engine.geometry.mesh import Mesh
from calvaria.engine.geometry.registration import align_to_surface
from calvaria.engine.io.meshes import read_mesh
from calvaria.engine.units import MONTH

from .variations import vary

PUBLISHED = {
    "child_photo": (503, 181.9, 138.2),
    "kit_mean_control": (433, 145, 130),
    "kit_mean_sagittal": (455, 165, 118),
    "kit_mean_metopic": (434, 153, 125),
}


def sizes(scan: Scan) -> Array:
    names = ("circumference", "length", "width")
    return np.array([scan.measures.get(f"skin_{name}_mm", np.nan) for name in names])


def as_boy(scan: Scan, months: float) -> Reading:
    return Reading(scan, built_in_head(), who(), 0, months * MONTH)


def infants(heads: Path) -> pd.DataFrame:
    table = pd.read_csv(heads / "infants/cohort.csv")
    table["mesh"] = [read_mesh(heads / "infants" / name) for name in table["file"]]
    table["reading"] = [
        as_boy(measure_photo(m), a) for m, a in zip(table["mesh"], table["age_months"], strict=True)
    ]
    found = np.array([sizes(reading.scan) for reading in table["reading"]])
    table["error"] = np.abs(found / table[["circumference_mm", "length_mm", "width_mm"]] - 1).max(
        axis=1
    )
    table["crosses"] = [
        reading.comparison(size_removed=True).crosses for reading in table["reading"]
    ]
    return table


def forecast_errors(table: pd.DataFrame) -> Array:
    """For each pair of a child's scans: the mm from the later scalp, of the forecast and of scaling."""
    errors = []
    for _, child in table.groupby("id"):
        for first, later in combinations(child.itertuples(), 2):
            start = first.reading.scan.to_head(first.mesh.vertices)
            truth = later.reading.scan.to_head.mesh(later.mesh)
            medians = who().at("head", 0, np.array([first.reading.age, later.reading.age])).value(0)
            guesses = (
                first.reading.growth(np.array([later.reading.age]))(start)[0],
                start * medians[1] / medians[0],
            )
            vault = first.mesh.vertices[:, 2] > -10
            errors.append(
                [
                    surface_distance(align_to_surface(g[vault], truth)(g[vault]), truth).mean()
                    for g in guesses
                ]
            )
    return np.array(errors)


def metopic_draw(heads: Path, seed: int) -> Mesh:
    model = np.load(heads / "kit_model_metopic.npz")
    z = np.random.default_rng(seed).standard_normal(10)
    points = model["mu"] + (np.sqrt(model["eigenvalues"]) * z) @ model["eigenvectors"]
    return Mesh(points.reshape(-1, 3).astype(float), model["faces"])


def variation_errors(heads: Path, seeds: range) -> Array:
    """The largest relative error of each variation against its own clean head. NaN is a refusal."""
    clean = [read_mesh(heads / f"{name}.ply") for name in PUBLISHED]
    errors = []
    for seed in seeds:
        mesh = clean[seed % 5] if seed % 5 < 4 else metopic_draw(heads, seed)
        try:
            scan = measure_photo(mesh)
            errors.append(
                np.abs(
                    sizes(measure_photo(vary(scan.to_head.mesh(mesh), seed))) / sizes(scan) - 1
                ).max()
            )
        except InputError:
            errors.append(np.nan)
    return np.array(errors)


def crossing_share(meshes: list[Mesh]) -> float:
    return float(
        np.mean([as_boy(measure_photo(m), 6).comparison(size_removed=True).crosses for m in meshes])
    )


def reference_draws(count: int) -> list[Mesh]:
    head = built_in_head()
    return [
        head.anatomy.portrait(p)
        for p in head.model.sample(0, 6 * MONTH, count, np.random.default_rng(0))
    ]


def main(heads: Path, count: int) -> None:
    for name, published in PUBLISHED.items():
        reading = as_boy(measure_photo(read_mesh(heads / f"{name}.ply")), 6)
        shape = reading.comparison(size_removed=True)
        print(
            name,
            "error %",
            (100 * (sizes(reading.scan) / published - 1)).round(2),
            f"largest SD {np.nanmax(np.abs(shape.z)):.2f}",
        )
        print("  ", shape.describe(reading.head))
    table = infants(heads)
    print(
        f"infants: largest error {table['error'].max():.2%}, crossing:",
        *table["file"][table["crosses"]],
    )
    errors = forecast_errors(table)
    print(
        "forecast and scaling, mm:",
        errors.mean(axis=0).round(2),
        f"closer in {(errors[:, 0] < errors[:, 1]).sum()} of {len(errors)}",
    )
    # The rules for a missing sellion were chosen on the first set.
    for first in (1000, 3000):
        errors = variation_errors(heads, range(first, first + count))
        print(
            f"variations from seed {first}: {(errors <= 0.01).sum()} within 1%, "
            f"{np.isnan(errors).sum()} refused, {(errors > 0.01).sum()} beyond"
        )
    print(
        "metopic draws crossing:",
        crossing_share([metopic_draw(heads, seed) for seed in range(count // 2)]),
    )
    print("reference draws crossing:", crossing_share(reference_draws(count)))


if __name__ == "__main__":
    main(Path(sys.argv[1], "heads"), int(sys.argv[2]) if len(sys.argv) > 2 else 200)
