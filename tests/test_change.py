import numpy as np
import pandas as pd
import pypdf
import pytest

from calvaria.components.child.report import case_report
from calvaria.components.report import write_report
from calvaria.engine import reference, score
from calvaria.engine.centiles.builtin import who
from calvaria.engine.centiles.scored_table import score_table
from calvaria.engine.centiles.worklist import worklist
from calvaria.engine.clinic.assessment import assess
from calvaria.engine.clinic.case import Case, Visit
from calvaria.engine.samples.children import simulated_clinic
from calvaria.engine.units import MONTH

from .support.change_accuracy import flags_of, next_visit, typical_children

WHO = reference("who")


def child(ages, heads, **options):
    table = pd.DataFrame(
        {"id": "a", "sex": options.pop("sex", "M"), "age_days": ages, "head_cm": heads}
    )
    return score(table.assign(gestation=options.pop("gestation", 40)), **options)


def test_two_visits_follow_the_closed_form():
    ages, r = np.array([2, 4]) * MONTH, 0.94
    lookup = WHO.at("head", 0, ages)
    noise = (3 / (lookup.value(1) - lookup.value(0))) ** 2
    expected = (1.5 - r * 0.5) / np.sqrt(1 - r**2 + r**2 * noise[0] + noise[1])
    table = child(ages, lookup.value(np.array([0.5, 1.5])) / 10, tape_error=3)
    assert table["head_change_z"].tolist() == pytest.approx(
        [np.nan, expected], abs=1e-3, nan_ok=True
    )


def test_the_order_of_rows_plays_no_part():
    table = simulated_clinic(30)
    shuffled = score(table.sample(frac=1, random_state=0)).sort_index()
    pd.testing.assert_series_equal(shuffled["head_change_z"], score(table)["head_change_z"])


@pytest.mark.parametrize("ages", [[238, 239], [800, 801]], ids=["64 weeks", "end of correction"])
def test_the_step_between_two_curves_is_not_growth(ages):
    table = child(ages, [41, 41.01], sex="F", gestation=30, tape_error="0.5mm")
    assert abs(table["head_z"].diff().iloc[1]) > 0.1
    assert abs(table["head_change_z"].iloc[1]) < 0.15


def test_change_is_scored_past_two_years():
    last = child(MONTH * np.array([24, 30]), [48.3, 51.6]).iloc[1]
    assert last["head_drift_z"] == last["head_change_z"] > 3


@pytest.mark.parametrize(
    ("heads", "sign"), [([38.3, 41.9, 44.6, 47.1, 48.5], 1), ([39.9, 41.4, 42.1, 42.9, 43.6], -1)]
)
def test_a_steady_drift_is_flagged_however_often_it_is_measured(tmp_path, heads, sign):
    months = [2, 4, 6, 9, 12]
    table = child(MONTH * np.array(months), heads)
    assert sign * table["head_drift_z"].iloc[-1] > 2 > abs(table["head_change_z"].iloc[-1])
    listed = worklist(score_table(table[["id", "sex", "age_days", "head_cm"]], WHO), "head")
    assert ("growing fast" if sign > 0 else "growing slowly") in listed["why"].item()
    case = Case(
        sex="M", visits=tuple(Visit(f"{m}mo", str(cm)) for m, cm in zip(months, heads, strict=True))
    )
    assessment = assess(case, WHO, reference("head"))
    assert assessment.findings[0].text.startswith("Since 8 weeks 5 days, the head has grown")
    assert assessment.charts()["head"].points.flagged[-1]
    write_report(case_report(assessment, grow_held=False), tmp_path / "r.pdf")
    assert "than expected" in pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text()


@pytest.mark.parametrize("visits", [3, 12])
def test_typical_children_are_flagged_as_often_as_by_one_step(visits):
    flagged = flags_of(typical_children(np.linspace(1, 24, visits), 10_000), visits)
    assert 0.04 <= flagged[:, 1:].mean() <= 0.06
    assert 0.04 <= flagged[:, -1].mean() <= 0.06


def test_a_repeated_row_changes_nothing_and_the_largest_reading_of_a_day_counts():
    ages, heads = [59, 120, 181], [38, 40.5, 45.5]
    once = child(ages, heads)["head_drift_z"].iloc[-1]
    for readings in ([45.5, 45.5], [45.5, 44.9], [44.9, 45.5]):
        assert (
            child([*ages, 181], [*heads[:2], *readings])["head_drift_z"][2:].tolist() == [once] * 2
        )


def test_a_clinic_of_growing_heads_does_not_hide_them_in_its_tape_error():
    table = typical_children(
        np.array([0.5, 2, 5, 10, 15]), 100, tape_error=3.5, drift=lambda months: months / 3
    )
    scored = score_table(table, WHO)
    assert scored.change.tape_error < 5.5
    assert scored.change.flagged[4::5].sum() >= 95
    assert (
        score_table(table.sample(frac=1, random_state=0), WHO).change.tape_error
        == scored.change.tape_error
    )


def test_a_table_estimates_its_own_tape_error():
    # The simulation's error is 0.25 SD, which is about 3.1 mm.
    assert score_table(simulated_clinic(600), who()).change.tape_error == pytest.approx(
        3.1, abs=0.5
    )


@pytest.mark.parametrize(
    ("ages", "heads", "query"),
    [
        ([60, 120, 180], [39.1, 41.6, 34.3], "swapped digits? 43.3 cm would fit"),
        ([300, 330], [45.5, 44.2], "smaller than at the previous visit"),
        ([300, 300], [45.5, 45.5], "a duplicate?"),
    ],
)
def test_slips_are_queried_and_still_scored(ages, heads, query):
    last = child(ages, heads).iloc[-1]
    assert query in last["note"]
    assert np.isfinite(last["head_z"])


def test_the_worklist_has_the_most_extreme_first():
    table = pd.DataFrame(
        [
            ("steady", 60, 39.1),
            ("steady", 120, 41.6),
            ("small", 60, 36.4),
            ("fast", 60, 38),
            ("fast", 120, 43.6),
        ],
        columns=["id", "age_days", "head_cm"],
    )
    listed = worklist(score_table(table.assign(sex="M"), who()), "head")
    assert listed[["child", "why"]].to_numpy().tolist() == [
        ["fast", "growing fast"],
        ["small", "below range"],
    ]


@pytest.mark.parametrize("name", ["life_infants.csv", "maled_infants.csv"])
def test_forecasts_of_real_children(data, name):
    figures = next_visit(data / "growth" / name)
    assert figures["RMS error"] <= figures["carried forward"]
    assert 0.85 <= figures["90% range covers"] <= 0.95


def test_real_growth_is_not_put_down_to_swapped_digits():
    assert "swapped" not in child(MONTH * np.array([54, 66]), [50.5, 54.0])["note"][1]
    assert "swapped" not in child([60, 120, 180, 274], [39.1, 41.6, 34.3, 45])["note"][3]
