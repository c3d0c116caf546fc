"""Centiles with sites, covariates and a base, and of a measure that can be negative."""

import numpy as np
import pandas as pd
import pytest

from calvaria import engine
from calvaria.engine.centiles.builtin import who
from calvaria.engine.centiles.lms_tables import lms_table
from calvaria.engine.centiles.reference import CentileReference
from calvaria.engine.centiles.scored_table import score_table
from calvaria.engine.errors import InputError
from calvaria.engine.io.archive import pack, unpack

SHIFTS, SPREADS = np.array([-6.0, 0, 6]), np.array([4.0, 5, 6.5])


def cohort(count=1500, seed=0):
    """Sites that differ in age as well as in level and spread. ``true`` is the z within a site."""
    random = np.random.default_rng(seed)
    site = np.arange(count) % 3
    age, z = random.integers(100, 1500, count) + 300 * site, random.normal(size=count)
    table = pd.DataFrame(
        {
            "sex": np.resize(["M", "F"], count),
            "age_days": age,
            "site": np.array(["A", "B", "C"])[site],
            "volume": 100 + 8 * np.cbrt(age) + SHIFTS[site] + SPREADS[site] * z,
        }
    )
    return table, z


def fit(table, **options):
    return engine.fit("centiles", table, **{"value": "volume", "method": "lms"} | options).reference


def scored(table, reference):
    again = unpack(pack("centiles", reference)).restored(CentileReference)
    return score_table(table, again).frame()


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.fixture(scope="module")
def by_site():
    return fit(cohort()[0], site="Site")


def test_each_site_is_scored_on_its_own_shift_and_spread(by_site):
    table, true = cohort(seed=1)
    z = scored(table, by_site)["volume_z"]
    for site in "ABC":
        own = (table["site"] == site) & z.notna()
        assert rms((z - true)[own]) < 0.25  # the sites lie over one SD apart
    assert engine.validate(by_site, table).figures["z_sd"] == pytest.approx(1, abs=0.07)
    left_out = by_site.validation.figures["left_out_site_z_mean"]
    assert left_out["A"] < -0.7 < 0.7 < left_out["C"]


def test_an_unknown_site_gets_the_spread_between_sites_and_a_note(by_site):
    median = 100 + 8 * np.cbrt(1000)
    table = pd.DataFrame({"sex": "M", "age_days": 1000, "site": ["b ", "Z", ""]})
    rows = scored(table.assign(volume=median + 10), by_site)
    # Ten is 2 SDs within site B, and 1.1 of the SD within and between sites.
    assert rows["volume_z"].tolist() == pytest.approx([2, 1.1, 1.1], abs=0.3)
    assert ["pooled curve" in note for note in rows["note"]] == [False, True, True]
    lacking = scored(table.drop(columns="site").assign(volume=median + 10), by_site)
    assert (lacking["volume_z"] == rows["volume_z"][1]).all()


def test_an_unused_column_of_sites_shows_in_validation():
    checked = fit(cohort()[0]).validation
    assert checked.figures["site_z_mean"]["A"] < -0.5
    assert any("--site" in sentence for sentence in checked.sentences)


def test_a_covariate_that_grows_with_age_is_a_linear_term():
    random = np.random.default_rng(0)
    table = cohort()[0].drop(columns="site")
    tall, true = random.normal(size=(2, len(table)))
    table["height_cm"] = 55 + table["age_days"] / 35 + 3 * tall
    table["volume"] = 100 + 2 * table["height_cm"] + 5 * true
    reference = fit(table, covariate="height_cm")
    assert rms(scored(table, reference)["volume_z"] - true) < 0.2
    rows = scored(table[:2].assign(height_cm=[np.nan, 0.9]), reference)
    assert rows["volume_z"].isna().all()
    assert "height_cm: missing" in rows["note"][0]
    assert "height_cm: far" in rows["note"][1]


def test_who_is_adapted_from_few_subjects_and_only_at_their_ages():
    z = np.random.default_rng(0).normal(size=30)
    age, sex = np.linspace(30, 700, 30).round(), np.arange(30) % 2
    heads = who().at("head", sex, age).value((z - z.mean()) / z.std() - 1) / 10
    table = pd.DataFrame({"sex": np.array(["M", "F"])[sex], "age_days": age, "head_cm": heads})
    reference = fit(table, value=None, base="who", title="Local")
    # Student's t on 29 degrees of freedom is 2.045.
    expected = [-1 - 2.045 / 29**0.5, -1 + 2.045 / 29**0.5]
    assert reference.validation.figures["shift_interval"] == pytest.approx(expected, abs=0.01)
    assert scored(table, reference)["head_z"].mean() == pytest.approx(0, abs=0.01)
    assert np.isnan(reference.at("head", 0, 1500).z(500))
    with pytest.raises(InputError, match="Local"):
        lms_table(reference)
    with pytest.raises(InputError, match="needs 25 subjects"):
        fit(table[:24], value=None, base="who")


def test_a_measure_about_zero_is_fitted_whole():
    table, true = cohort()
    table["volume"] = table["age_days"] / 1000 - 1 + 2 * true
    reference = fit(table)
    assert reference.validation.figures["visits"] == len(table)
    assert rms(scored(table, reference)["volume_z"] - true) < 0.15
    assert engine.validate(reference, table).figures["visits"] == len(table)
    assert "far below" in scored(table[:1].assign(volume=-999), reference)["note"][0]


def test_zero_as_a_code_for_missing_is_left_out():
    table = cohort(600)[0]
    table.loc[:19, "volume"] = 0
    fitted = engine.fit("centiles", table, value="volume", method="lms")
    assert any("Left out 20 of 600" in warning for warning in fitted.warnings)
    assert not fitted.reference.floors


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"site": "ward"}, "no column"),
        ({"site": "region"}, "two or more"),
        ({"covariate": "site"}, "no plain number"),
        ({"covariate": "volume"}, "is the measure"),
        ({"covariate": "age_days"}, "hardly varies"),
        ({"base": "who"}, "not volume"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        fit(cohort(300)[0].assign(region="north"), **options)


def test_the_countries_of_maled_are_centred(data):
    fitted = engine.fit("centiles", data / "growth" / "maled_infants.csv", site="country")
    assert max(map(abs, fitted.reference.validation.figures["site_z_mean"].values())) < 0.1


def test_a_rare_yes_or_no_covariate_is_scored():
    random = np.random.default_rng(0)
    rare = (np.arange(900) < 20).astype(int)
    table = pd.DataFrame(
        {"sex": "M", "age_days": random.uniform(100, 700, 900).round(), "rare": rare}
    )
    table["volume"] = random.normal(1000, 40, 900) - 80 * rare
    fitted = engine.fit("centiles", table, value="volume", covariate="rare")
    assert abs(engine.score(table, fitted)["volume_z"].to_numpy()[:20].mean()) < 0.5
