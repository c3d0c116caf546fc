import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from calvaria.engine.centiles.builtin import cdc, who
from calvaria.engine.child import Sex
from calvaria.engine.errors import AmbiguousInputError, InputError
from calvaria.engine.library import open_reference
from calvaria.engine.units import MONTH, YEAR
from calvaria.engine.visits.columns import Choices

from .support.browser import choose, upload


@pytest.fixture
def imported(tmp_path):
    def read(text, **options):
        (tmp_path / "own.csv").write_text(text.replace("|", "\n"))
        return open_reference(tmp_path / "own.csv", **options).reference

    return read


def median(reference, measure, sex, days):
    return reference.at(measure, sex, days).value(0)[0]


SIDES = "0,1,33.9,.03,1,34.5,.03|1,1,44.9,.03,1,46.1,.03"


@pytest.mark.parametrize(
    "text",
    [
        "Sex,Agemos,L,M,S|1,0,1,34.5,.03|1,12,1,46.1,.03|SEX,AGEMOS,L,M,S|2,0,1,34,.03|2,12,1,44.9,.03",
        f",Head (cm),,,,,|,Girls,,,Boys,,|Years,L,M,S,L,M,S|{SIDES}",
        f"Years,Girls L,Girls M,Girls S,Boys L,Boys M,Boys S|{SIDES}|2,,,,1,48,.03",
        f"Years,L_female,M_female,S_female,L_male,M_male,S_male|{SIDES}",
    ],
)
def test_published_layouts(imported, text):
    reference = imported(text)
    assert [median(reference, "head", sex, YEAR) for sex in Sex] == pytest.approx([461, 449])


def test_unnamed_sides_are_not_guessed(imported):
    with pytest.raises(InputError, match="whose"):
        imported(f"Years,L,M,S,L,M,S|{SIDES}")


def test_a_missing_sex_or_unit_is_asked_for(imported):
    text = "age,L,M,S|0,1,34.5,.03|12,1,46,.03"
    for options, flag in (({}, "--sex"), ({"sex": Sex.MALE}, "--unit age=")):
        with pytest.raises(AmbiguousInputError) as asked:
            imported(text, **options)
        assert flag in asked.value.flag
    reference = imported(text, sex=Sex.MALE, choices=Choices(units={"age": "months"}))
    assert median(reference, "head", Sex.MALE, YEAR) == pytest.approx(460)
    assert np.isnan(median(reference, "head", Sex.FEMALE, YEAR))


def test_several_measures_and_charts_in_one_table(imported):
    text = (
        "chart,age,age_units,gender,measure,measure_units,L,M,S"
        "|a,0,months,m,weight,g,1,3300,.1|a,12,months,m,weight,g,1,9600,.1"
        "|a,12,months,m,length,cm,1,75,.04|a,36,months,m,length,cm,1,96,.04"
        "|b,2,years,m,height,cm,1,86,.04|b,4,years,m,height,cm,1,102,.04"
    )
    reference = imported(text)
    assert median(reference, "weight", 0, YEAR) == pytest.approx(9.6)
    lengths = [median(reference, "length", 0, years * YEAR) for years in (1, 3)]
    assert lengths == pytest.approx([750, 940])
    assert imported(text, measure="weight").measures == ["weight"]


@pytest.mark.parametrize(
    "text",
    [
        "Length,L,M,S|45,1,2.4,.09|50,1,3.3,.09",
        "measure,age_months,L,M,S|weight_for_length,45,1,12,.09|weight_for_length,50,1,13,.09",
    ],
)
def test_a_table_by_length_is_not_read_by_age(imported, text):
    with pytest.raises(InputError, match="by length"):
        imported(text, sex=Sex.MALE)


def test_an_age_repeats_only_at_a_join(imported):
    text = "Years,L,M,S|1,1,75.7,.03|2,1,87.8,.03|2,1,87.1,.03|4,1,103.3,.04|4,1,102.5,.04"
    reference = imported(text + "|5,1,109.6,.04", sex=Sex.MALE)
    found = [median(reference, "length", 0, age) for age in (4 * YEAR - 1, 4 * YEAR)]
    assert found == pytest.approx([1033, 1025], abs=0.3)
    with pytest.raises(InputError, match="repeats"):
        imported("Years,L,M,S|0,1,34.5,.03|0,1,34,.03|1,1,46,.03|1,1,45,.03", sex=Sex.MALE)


@pytest.mark.parametrize(("row", "typed"), [(3, 44.5), (3, 405), (1, 33.7), (6, 40.3)])
def test_a_mistyped_median_is_queried(imported, row, typed):
    medians = [34.5, 37.3, 39.1, 40.5, 41.6, 42.6, 43.3]
    medians[row] = typed
    text = "Month,L,M,S|" + "|".join(f"{n},1,{m},.03" for n, m in enumerate(medians))
    with pytest.raises(InputError, match=rf"{row + 2}: M .*breaks"):
        imported(text, sex=Sex.MALE)


@pytest.mark.parametrize("step", [MONTH / 4, MONTH, 6 * MONTH, YEAR])
@pytest.mark.parametrize("measure", ["head", "length", "weight", "bmi"])
def test_official_curves_pass_with_their_steps(measure, step):
    for official in (who(), cdc()):
        age = np.arange(0, 20 * YEAR, step)
        low, middle = official.at(measure, Sex.MALE, age).lines(np.array([-1.0, 0]))
        table = pd.DataFrame({"age_days": age, "L": 1, "M": middle, "S": 1 - low / middle}).dropna()
        reference = open_reference(table, measure=measure, sex=Sex.MALE).reference
        assert reference.curves[0].tables[0][2] == pytest.approx(table["M"].to_numpy())


def test_real_tables(data):
    down = open_reference(data / "growth/zemel_down_lms.csv").reference
    assert sorted(down.measures) == ["bmi", "head", "length", "weight"]
    assert median(down, "head", Sex.MALE, 20 * YEAR) == pytest.approx(534.71)
    assert open_reference(data / "growth/kiggs_head_lms.csv").reference.measures == ["head"]


def test_the_page_takes_the_answers_without_a_second_upload(visit, tmp_path):
    (tmp_path / "own.csv").write_text("age,L,M,S\n0,1,34.5,.03\n12,1,46,.03\n")
    page = visit("/build")
    page.get_by_text("Import your own reference").click()
    upload(page, page.get_by_role("button", name="Choose a file"), tmp_path / "own.csv")
    result = page.locator("#import-tickets")
    expect(result).to_contain_text("boys or for girls")
    choose(page, "The table is for", "boys")
    expect(result).to_contain_text("gives no unit")
    choose(page, "Its rows count in", "months")
    expect(result).to_contain_text("is now in the menus")
