import numpy as np
import pandas as pd
import pytest
from scipy import special

from calvaria import engine
from calvaria.engine.centiles.lms_tables import lms_table
from calvaria.engine.centiles.reference import CentileReference
from calvaria.engine.centiles.scored_table import score_table
from calvaria.engine.errors import AmbiguousInputError, InputError
from calvaria.engine.io.archive import pack, unpack
from calvaria.engine.kinds.centiles import KIND
from calvaria.engine.library import open_reference

from .support.centile_accuracy import distance_from_gamlss

VOLUME = "CSF (cm^3)"


def truth(age, z):
    return (50 + 8 * np.cbrt(age)) * np.exp(0.1 * z)


def cohort(count=2000, seed=0):
    random = np.random.default_rng(seed)
    age = random.integers(10, 2000, count)
    sex = np.resize(["M", "F"], count)
    return pd.DataFrame(
        {"sex": sex, "age_days": age, VOLUME: truth(age, random.normal(size=count))}
    )


def fit(options):
    return engine.fit("centiles", **options)


def validate(reference, options):
    return engine.validate(reference, **options)


@pytest.fixture
def study(tmp_path):
    def write(table, value=VOLUME, **options):
        table.to_csv(tmp_path / "cohort.csv", index=False)
        return {"cohort": tmp_path / "cohort.csv", "value": value, **options}

    return write


@pytest.mark.parametrize("method", KIND.methods)
def test_the_true_centiles_are_recovered(study, method):
    reference = fit(study(cohort(6000), method=method)).reference
    ages = np.linspace(100, 1900, 20)
    lookup = reference.at(VOLUME, 1, ages)
    for z in special.ndtri([0.02, 0.5, 0.98]):
        # About three standard errors of an outer centile, at 3,000 girls.
        assert lookup.z(truth(ages, z)) == pytest.approx(z, abs=0.25)
        assert lookup.z(lookup.value(z)) == pytest.approx(z, abs=1e-6)
    other = validate(reference, study(cohort(seed=1)))
    for checked in (reference.validation, other):
        assert checked.figures["coverage_percent"] == pytest.approx(96, abs=1.5)


@pytest.mark.parametrize("seed", [0, 7])
def test_the_spread_does_not_collapse_in_a_small_cohort(study, seed):
    assert fit(study(cohort(120, seed))).reference.validation.figures["z_sd"] < 1.35


def test_a_gap_in_the_ages_survives_the_archive_and_the_lms_table(study, tmp_path):
    table = cohort()
    fitted = fit(study(table[~table["age_days"].between(300, 1300)]))
    assert any("Other ages have no data" in warning for warning in fitted.warnings)
    lms_table(fitted.reference).to_csv(tmp_path / "lms.csv", index=False)
    expected = score_table(table, fitted.reference).scores.measures[VOLUME].z
    assert np.isnan(expected[table["age_days"].between(301, 1299)]).all()
    assert np.isfinite(expected).sum() > 900
    for again in (
        unpack(pack("centiles", fitted.reference)).restored(CentileReference),
        open_reference(tmp_path / "lms.csv").reference,
    ):
        np.testing.assert_allclose(
            score_table(table, again).scores.measures[VOLUME].z, expected, 1e-6
        )


def test_a_sex_with_too_few_subjects_and_a_lone_age_get_no_score(study):
    table = cohort(600).query("sex == 'M' or index < 40")
    table.loc[0, "age_days"] = 20_000
    fitted = fit(study(table))
    assert "no curve for girls" in fitted.warnings[0]
    assert np.isnan(fitted.reference.at(VOLUME, [1, 0], [500, 5000]).z(100)).all()


def test_a_table_without_sex_is_fitted_scored_and_validated(study):
    table = cohort(400).drop(columns="sex")
    fitted = fit(study(table))
    assert "both sexes" in fitted.warnings[0]
    assert np.isfinite(score_table(table, fitted.reference).scores.measures[VOLUME].z).mean() > 0.95
    assert validate(fitted.reference, study(table)).figures["visits"] > 380


def test_repeating_each_visit_does_not_narrow_the_intervals(study):
    def width(table):
        return fit(study(table)).reference.validation.tables[-1].rows[1][2]

    repeated = pd.concat([cohort(400).assign(id=range(400))] * 4)
    # The intervals come from random draws. Four times the subjects would halve them.
    assert width(repeated) == pytest.approx(width(cohort(400)), rel=0.15)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (cohort(60), {}, "needs 50 subjects"),
        (cohort().assign(age_days=30), {}, "less than a week"),
        (cohort().assign(**{VOLUME: 5}), {}, "different values"),
        (cohort(), {"value": "liver"}, "no column"),
        (cohort(), {"value": "sex"}, "no measure"),
        (cohort(), {"method": "spline"}, "no method"),
    ],
)
def test_refusals_name_the_cause(study, table, options, message):
    with pytest.raises(InputError, match=message):
        engine.fit("centiles", study(table)["cohort"], **{"value": VOLUME} | options)


def test_an_own_measure_cannot_settle_the_unit_of_age(study):
    with pytest.raises(AmbiguousInputError, match="no unit"):
        fit(study(cohort().rename(columns={"age_days": "age"})))


def test_the_sample_is_labelled_simulated(tmp_path):
    reference = engine.fit("centiles", KIND.sample(tmp_path).cohort, simulated=True).reference
    assert (reference.measures, reference.sources[0].evidence) == (["head"], "simulated")


def test_dutch_boys_agree_with_gamlss(data):
    fitted = engine.fit("centiles", data / "growth" / "dutch_boys_head.csv")
    assert "read as years" in fitted.warnings[0]
    assert distance_from_gamlss(fitted.reference) < 0.1
