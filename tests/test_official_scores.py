"""Against the owners' own programs. Their scores are printed to two decimals."""

import numpy as np
import pandas as pd
import pytest

from calvaria.engine import Choices, score
from calvaria.engine.centiles.builtin import who

WHO_2006 = {
    "zhc": "head",
    "zlen": "length",
    "zwei": "weight",
    "zbmi": "bmi",
    "zwfl": "weight_for_length",
}


def misses(scored, columns):
    """The rows where their score is not matched within 0.011."""
    missed = np.zeros(len(scored), bool)
    for theirs, measure in columns.items():
        expected = pd.to_numeric(scored[theirs], errors="coerce")
        assert expected.notna().any()
        missed |= expected.notna() & ~((expected - scored[f"{measure}_z"]).abs() <= 0.011)
    return scored[missed]


def test_who_2006_survey(data):
    table = pd.read_csv(data / "growth/who2006_survey.csv")
    assert misses(score(table), WHO_2006).empty


def test_who_2006_edges(data):
    missed = misses(score(data / "growth/who2006_edges.csv"), WHO_2006)
    # WHO's program rounds these to the wrong row of its table.
    assert len(missed) <= 6
    assert set(missed["lenhei"]) <= {"103.1"}


def test_who_2007_survey(data):
    scored = score(data / "growth/who2007_survey.csv")
    assert misses(scored, {"zhfa": "length", "zwfa": "weight", "zbfa": "bmi"}).empty


def test_cdc(data):
    path = data / "growth/cdc_nhanes.csv"
    assert misses(score(path, "cdc"), {"waz": "weight", "haz": "length"}).empty
    from_their_bmi = score(path, "cdc", Choices({"weight": "", "length": ""}))
    assert misses(from_their_bmi, {"bmiz": "bmi"}).empty


@pytest.mark.parametrize("sex", [0, 1])
@pytest.mark.parametrize(
    ("name", "measure", "scale", "rounding"),
    [("hc", "head", 10, 0.05), ("len", "length", 10, 0.05), ("weight", "weight", 1, 0.005)],
)
def test_intergrowth(data, sex, name, measure, scale, rounding):
    table = np.loadtxt(
        data / f"growth/intergrowth/ig_png_{name}_{['male', 'female'][sex]}_zscores.csv"
    )
    lookup = who().at(measure, sex, 7 * (table[:, 0] - 27), 27 * 7)
    ours = np.array([lookup.value(z) for z in range(-3, 4)]).T / scale
    assert np.abs(ours - table[:, 1:]).max() <= rounding * 1.02
