"""Fitting growth models."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from calvaria.engine.cranium.phantom import simulated_ct
from calvaria.engine.io.images import write_volume
from calvaria.engine.shapes.methods import METHODS, growth_model

from .growth_accuracy import simulated_cohort
from .harness import CALVARIA, process, report, seconds


def phantom_cohort(folder: Path, count: int) -> Path:
    rows = []
    for index, age in enumerate(np.linspace(10, 700, count).round()):
        rows.append({"id": index, "file": f"{index}.nii", "sex": "MF"[index % 2], "age_days": age})
        write_volume(
            simulated_ct(index % 2, age, seed=index, spacing=(1.2, 1, 1)).volume,
            folder / f"{index}.nii",
        )
    pd.DataFrame(rows).to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


def run() -> None:
    for count in (278, 2780):
        series = simulated_cohort(count, count // 17)
        for method in ("gaussian", "bilinear"):
            elapsed = seconds(
                lambda s=series, m=method: growth_model(METHODS[m](s), s, np.ones(2)), 2
            )
            report(f"fit growth, {method}, {count:,} encoded subjects", elapsed)
    with tempfile.TemporaryDirectory() as folder:
        command = (
            CALVARIA,
            "fit",
            "growth",
            phantom_cohort(Path(folder), 20),
            "-o",
            Path(folder, "ref"),
        )
        for when in ("first", "again, from the cache"):
            report(f"fit growth, command, 20 phantom CTs, {when}", process(*command)[0])
