"""From 24 weeks to adulthood, with parents, a condition's charts, and imported ones."""

import numpy as np
import pandas as pd
import pytest

from calvaria.engine import reference, score
from calvaria.engine.child import Sex
from calvaria.engine.clinic.assessment import assess
from calvaria.engine.clinic.case import Case, Visit
from calvaria.engine.io.quantities import parse_gestation
from calvaria.engine.units import YEAR
from calvaria.engine.visits.measures import measure_named

WHO, HEAD = reference("who"), reference("head")


def one(name="who", **cells):
    return score(pd.DataFrame([{"sex": "M"} | cells]), name).iloc[0]


@pytest.mark.parametrize("column", ["head_cm", "length_cm", "weight_kg"])
@pytest.mark.parametrize("sex", list(Sex))
def test_the_printed_birth_tables(data, column, sex):
    table = pd.read_csv(data / f"growth/intergrowth_newborn/{column}_{sex.letter}.csv", index_col=0)
    name = column.partition("_")[0]
    lookup = WHO.at(name, sex, 0, np.array([parse_gestation(text) for text in table.index]))
    lines = lookup.lines(np.arange(-3.0, 4))
    # The misses stop just short of 0.55 of the last digit, as they do for values rounded twice.
    rounding = 0.005 if name == "weight" else 0.05
    assert np.abs(lines.T / measure_named(name).scale - table).max(axis=None) <= 1.1 * rounding
    assert lookup.z(lines[1]) == pytest.approx(-2)


def test_size_at_birth_depends_on_the_gestation():
    early, late, blank = (one(age_days=0, gestation=g, head_cm=32)["head_z"] for g in (37, 42, ""))
    assert late < blank == -1.938 < early
    row = one(age_days=7, gestation=25, head_cm=0.7866522 + 0.887638 * 26 + 0.2513385)
    assert (row["head_z"], "size at birth until 27 weeks" in row["note"]) == (0, True)


@pytest.mark.parametrize("gestation", [26, 32, 37, 42])
def test_leaving_the_birth_curve_is_not_growth(gestation):
    cm = WHO.at("head", 0, 0, 7.0 * gestation).value(0.5)[0] / 10
    table = pd.DataFrame(
        {"id": 1, "sex": "M", "gestation": gestation, "age_days": [0, 1], "head_cm": [cm, cm + 0.1]}
    )
    last = score(table).iloc[1]
    assert abs(last["head_z_since_birth"]) < 0.15 and abs(last["head_change_z"]) < 0.3


def test_older_heads_follow_who_and_cdc_and_their_step_is_not_growth():
    for name, last_day in (("who", 1856), ("cdc", 1096)):
        table = pd.DataFrame(
            {"id": 1, "sex": "M", "age_days": [last_day, last_day + 1], "head_cm": 50.5}
        )
        scored = score(table, name)
        assert scored["source"][1] == "US children's heads (fitted)" != scored["source"][0]
        assert scored["head_z"].diff()[1] < -0.4 and abs(scored["head_drift_z"][1]) < 0.05
    assert abs(one(age_years=18, head_cm=57)["head_z"]) < 0.5


def test_older_heads_agree_with_a_survey_that_played_no_part(data):
    kiggs = pd.read_csv(data / "growth/kiggs_head_lms.csv").query("age_years > 5.1")
    lookup = WHO.at(
        "head", kiggs["sex"].eq("F").to_numpy(int), YEAR * kiggs["age_years"].to_numpy()
    )
    assert np.abs(lookup.value(0) / 10 - kiggs["M_cm"]).max() < 0.6
    sd = (lookup.value(0.5) - lookup.value(-0.5)) / 10
    assert np.abs(sd / (kiggs["M_cm"] * kiggs["S"]) - 1).max() < 0.15


def test_parents():
    father, mother = WHO.at("head", np.array([0, 1]), 19 * YEAR).value(np.array([2.5, 1.5])) / 10
    heights = {"father_height_cm": 176.5, "mother_height_cm": 163.2}  # WHO's medians at 19 years
    row = one(age_months=6, head_cm=46, mother_head_cm=mother, father_head_cm=father, **heights)
    assert row["head_parental_z"] == pytest.approx(row["head_z"] - 0.139 - 0.483 * 2, abs=0.002)
    assert row["target_height_cm"] == pytest.approx(176.5, abs=0.1)
    alone = one(age_months=6, head_cm=46, mother_head_cm=mother)
    assert np.isnan(alone["head_parental_z"]) and "head of both" in alone["note"]
    case = Case(
        sex="M", visits=(Visit("6mo", "46"),), mother_head=f"{mother}", father_head=f"{father}"
    )
    assessment = assess(case, WHO, HEAD)
    assert "within the family's range" in assessment.findings[1].text
    chart = assessment.charts()["head"]
    assert np.nanmin(chart.family[1] - chart.lines[-2]) > 1


def test_down_syndrome_has_both_scores(data):
    printed = pd.read_csv(data / "growth/zemel_down_lms.csv").query(
        "measure == 'head_circ' and gender == 'm' and age == 12"
    )
    for _, row in printed.iterrows():
        assert one("down", **{f"age_{row['age_units']}": 12}, head_cm=row["M"])["head_z"] == 0
    assessment = assess(Case(sex="M", visits=(Visit("1y", "43.5"),)), reference("down"), HEAD)
    assert (
        "Down syndrome" in assessment.findings[0].text
        and "On WHO 2006" in assessment.findings[0].text
    )
    assert assessment.charts()["head"].beneath.source == "WHO 2006 (official)"


def test_an_imported_reference_leaves_the_rest_to_who():
    own = reference(
        pd.DataFrame({"sex": "M", "age_years": [1, 13], "L": 1, "M": [46, 55], "S": 0.03})
    )
    table = pd.DataFrame(
        {"sex": "M", "age_years": [0.5, 9], "head_cm": [43, 53.56], "weight_kg": [8, 28]}
    )
    scored, general = score(table, own), score(table)
    assert scored["head_z"].tolist() == [general["head_z"][0], 1]
    assert scored["weight_z"].equals(general["weight_z"])
    assert scored["source"][1] == "LMS table (published) + WHO 2007 (official)"


def test_the_cephalic_index_has_a_norm_through_childhood():
    assert one(age_months=15, cephalic_index=90.1)["cephalic_index_z"] == 1
    assert "Snyder" in one(age_years=8, cephalic_index=77)["source"]


def test_changing_units_changes_no_value():
    metric = Case(sex="F", visits=(Visit("6mo", "43,5", "26 in", "7.5"),), mother_height="165")
    visit = Visit("6mo", "43,5 cm", "26", "7.5 kg")
    imperial = Case(sex="F", visits=(visit,), mother_height="165 cm", units="imperial")
    ours, theirs = (assess(case, WHO, HEAD) for case in (metric, imperial))
    assert theirs.results.frame().filter(like="_z").equals(ours.results.frame().filter(like="_z"))
    assert "17.13 in" in theirs.findings[0].text and "16 lb 9 oz" in theirs.findings[2].text
    assert theirs.charts()["head"].points.y == pytest.approx(43.5 / 2.54)


@pytest.mark.parametrize("gestation", [37, 42])
def test_a_child_on_the_median_at_birth_and_at_two_years_has_not_changed(gestation):
    ages = np.array([0, 730])
    heads = WHO.at("head", 0, ages, 7.0 * gestation).value(0) / 10
    table = pd.DataFrame(
        {"id": 1, "sex": "M", "gestation": gestation, "age_days": ages, "head_cm": heads}
    )
    assert abs(score(table)["head_z_since_birth"][1]) < 0.1
