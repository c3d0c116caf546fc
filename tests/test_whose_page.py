"""Nothing that is typed, dropped or chosen for one child reaches another, and none of it is lost."""

import datetime as dt

import pandas as pd
import pytest
from playwright.sync_api import expect

from calvaria.engine import reference
from calvaria.engine.clinic.case import MAX_VISITS, Case, Visit
from calvaria.engine.clinic.case_files import read_case
from calvaria.engine.library import Entry

from .accessibility import assert_accessible
from .support.browser import choose, chosen, click, go_to, holding, menu, saved, upload
from .support.records import add_scans, dicom_zip, kept, open_case, photo, report_text, values
from .test_child_page import enter

CHILDREN = "Children in this tab"


@pytest.mark.parametrize("slow", ["**/uploads/*/*", "**/jobs/*"], ids=["upload", "job"])
def test_a_scan_joins_its_own_child_whoever_is_open_by_then(visit, tmp_path, slow):
    page = visit("/scan")
    page.get_by_label("Name or id").fill("First")
    with holding(page, slow):
        upload(page, page.locator(".dropzone"), photo(tmp_path, 6))
        page.get_by_label("When scan 1 was").fill("6mo")
        add_scans(page, photo(tmp_path, 9))  # it queues behind the first
        go_to(page, "Child")
        click(page, "New")
        page.get_by_label("Name or id").fill("Second")
        expect(page.get_by_text("still being measured for First")).to_be_visible()
    open_case(page, Case("Third", "F"), tmp_path)
    go_to(page, "Cohort")
    go_to(page, "Scan")
    expect(page.get_by_text("still being measured")).to_be_hidden()
    for other in ("Third", "Second"):
        choose(page, CHILDREN, other)
        expect(page.locator(".scan-row")).to_have_count(0)
    choose(page, CHILDREN, "First")
    scans = read_case(saved(page, "Save", tmp_path / "first")).scans
    assert [(one.name, one.when) for one in scans] == [("at-6.ply", "6mo"), ("at-9.ply", "")]


def test_a_scans_options_and_views_stay_with_it(visit, tmp_path):
    page = visit("/scan")
    page.get_by_label("Name or id").fill("First")
    page.get_by_label("Boy", exact=True).check()
    page.get_by_text("Treatment", exact=True).click()
    page.get_by_label("After surgery or a helmet").check()
    upload(page, page.locator(".dropzone"), photo(tmp_path, 6))
    page.get_by_label("When scan 1 was").fill("6mo")
    choose(page, "Show", "Forecast")
    page.get_by_label("Grow it anyway").check()
    choose(page, "Show", "If sagittal stays fused")
    page.get_by_text("If the unit is unclear").click()
    choose(page, "Unit of a mesh", "mm")
    page.get_by_label("The mesh is bone").check()
    expect(page.locator("#scan-answer")).to_contain_text("A mesh of bone gives only")

    upload(page, page.locator(".dropzone"), photo(tmp_path, 7))
    page.get_by_label("Boy", exact=True).check()
    page.get_by_label("When scan 1 was").fill("7mo")
    expect(page.locator("#scan-patterns")).to_contain_text("Patterns")
    expect(chosen(page, "Show")).to_have_text("Difference in mm")
    for label in ("The mesh is bone", "Grow it anyway", "After surgery or a helmet"):
        expect(page.get_by_label(label)).not_to_be_checked()
    expect(page.get_by_label("Unit of a mesh")).to_have_value("")
    choose(page, CHILDREN, "First")
    expect(page.get_by_label("The mesh is bone")).to_be_checked()


def test_a_conditions_reference_stays_with_its_child(visit, tmp_path):
    page = visit()
    open_case(page, Case("Down", "M", reference="down", visits=(Visit("9mo", "41.5"),)), tmp_path)
    expect(page.locator("#answer")).to_contain_text("within the typical range")
    for other in (page.context.new_page(), page):
        if other is page:
            click(page, "New")
        else:
            other.goto(page.url)
        enter(other, "9mo", "41.5")
        expect(other.locator("#answer")).to_contain_text("WHO 2006 (z −2.79), below the typical")


def test_an_imported_table_outlasts_a_child_only_if_the_user_says_so(visit, tmp_path):
    rows = "".join(f"{sex},{years},1,{40 + 4 * years},0.03\n" for sex in "MF" for years in range(3))
    (tmp_path / "Our nation.csv").write_text("sex,age_years,L,M,S\n" + rows)
    page = visit("/norms")
    page.get_by_text("Import your own reference").click()
    choose(page, "Measure of an LMS table", "Head circumference")
    upload(page, page.get_by_role("button", name="Choose a file"), tmp_path / "Our nation.csv")
    expect(chosen(page, "Reference")).to_have_text("Our nation")
    go_to(page, "Child")
    for usual, then in ((False, "WHO"), (True, "Our nation")):
        choose(page, "Reference", "Our nation")
        page.get_by_label("For new children too").set_checked(usual)
        click(page, "New")
        expect(chosen(page, "Reference")).to_have_text(then)


def test_dicom_of_another_patient_or_birth_raises_a_question(visit, tmp_path):
    dates = {"PatientBirthDate": "20260110", "StudyDate": "20260907"}
    zips = [dicom_zip(tmp_path / f"{id}.zip", PatientID=id, **dates) for id in "ab"]
    page = visit("/scan")
    upload(page, page.locator(".dropzone"), *zips)
    question = page.locator(".question:visible")
    expect(question).to_contain_text("Is this the same child? Its header names another patient")
    expect(page.locator("#scan-answer")).to_contain_text("a.zip, at 7 months")
    expect(page.locator("#scan-answer")).not_to_contain_text("b.zip")
    expect(page.get_by_label("Girl", exact=True)).to_be_checked()
    assert_accessible(page)
    click(page, "PDF report")
    expect(page.locator("#toast")).to_contain_text("may be another child's")
    question.get_by_role("button", name="It is another child's").click()
    expect(page.locator(".scan-row")).to_have_count(1)
    click(page, "Undo")
    expect(question).to_be_visible()
    expect(menu(page, CHILDREN)).to_be_hidden()
    click(page, "Redo")

    birth = page.locator(".field", has=page.get_by_label("Date of birth"))
    page.get_by_label("Date of birth").fill("10 Mar 2026")
    expect(birth).to_contain_text("A scan's header gives 2026-01-10")
    expect(question).to_contain_text("date of birth as 2026-01-10")
    expect(page.locator("#scan-results")).to_be_hidden()
    question.get_by_role("button", name="It is this child's").click()
    expect(page.locator("#scan-answer")).to_contain_text("a.zip, at 7 months")
    choose(page, CHILDREN, "Unnamed child 2")
    expect(page.locator("#scan-answer")).to_contain_text("b.zip, at 7 months")


def test_nothing_is_dated_in_the_future(visit, tmp_path):
    page, today = visit(), dt.date.today()
    enter(page, "6mo", "43")
    for days, row, mark in (
        (30, "#child-fields", "The birth is in"),
        (-60, ".visit", "That is in"),
    ):
        page.get_by_label("Date of birth").fill(str(today + dt.timedelta(days)))
        expect(page.locator(row)).to_contain_text(f"{mark} the future")
        click(page, "PDF report")
        expect(page.locator("#toast")).to_contain_text("Correct the marked fields")
    page.get_by_label("Date of birth").fill(str(today - dt.timedelta(181)))  # six calendar months
    assert str(today + dt.timedelta(2)) not in report_text(page, tmp_path)


def test_undo_takes_back_one_removal_and_loses_nothing_entered_since(visit, tmp_path):
    page, ages = visit("/scan"), ["5mo", "6mo", "7mo", "8mo", "9mo"]
    open_case(page, Case("A", "M", scans=(kept(4), *[kept(5)] * 5)), tmp_path)
    click(page, "Remove scan 1")
    for number, age in enumerate(ages, 1):
        page.get_by_label(f"When scan {number} was").fill(age)
    add_scans(page, photo(tmp_path, 10))
    expect(page.get_by_label("Remove scan 6")).to_be_visible()
    click(page, "Undo")
    assert values(page, "When scan") == ["4mo", *ages, ""]
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    page.reload()
    click(page, "Redo")
    assert values(page, "When scan") == [*ages, ""]
    click(page, "New")
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()


def test_a_value_keeps_its_unit_through_undo_and_redo(visit):
    page = visit()
    enter(page, "9mo", "17 1/2 in")
    page.get_by_label("Weight (kg)").fill("9.0")
    click(page, "Remove visit 1")
    page.get_by_label("in, lb").check()
    click(page, "Undo")
    assert values(page, "Weight (lb)") + values(page, "Head (in)") == ["9.0 kg", "17 1/2"]
    expect(page.locator("#visit-table")).to_contain_text("19 lb 13 oz")
    click(page, "Redo")
    page.get_by_label("cm, kg").check()
    click(page, "Undo")
    assert values(page, "Weight (kg)") + values(page, "Head (cm)") == ["9.0", "17 1/2 in"]


def test_of_one_file_that_is_in_a_record_twice_only_the_one_on_show_moves(visit, tmp_path):
    page = visit("/scan")
    for number in (1, 2):
        add_scans(page, photo(tmp_path, 6))
        page.get_by_label(f"When scan {number} was").fill(f"{5 + number}mo")
    expect(page.locator("#scan-answer")).to_contain_text("at 7 months, against at-6.ply, at 6")
    choose(page, "Show", "Landmarks")
    choose(page, "Click to move", "sellion")
    page.get_by_label("Move up by 1 mm").click()
    expect(page.locator("#scan-answer")).to_contain_text("Moved by the user: sellion.")
    choose(page, "Click to move", "tragus left")
    with holding(page, "**/jobs/*"):
        page.get_by_label("Move up by 1 mm").click()
        click(page, "Undo")  # of the move that is still being measured, and not of the first
    expect(page.locator(".scan-row progress:visible")).to_have_count(0)
    first, second = read_case(saved(page, "Save", tmp_path / "case")).scans
    assert (first.moved, second.moved) == ((), ("sellion",)) and first.data != second.data
    click(page, "Redo")
    expect(page.locator("#scan-answer")).to_contain_text("Moved by the user: sellion, tragus left.")


def test_a_reference_of_another_measure_is_not_offered_and_no_answer_outstays_its_child(
    visit, tmp_path
):
    rows = pd.DataFrame({"sex": [*"MMFF"], "age_years": [0, 2] * 2, "L": 1, "M": [400, 1100] * 2})
    volumes = reference(rows.assign(S=0.1), measure="volume")
    Entry("centiles", volumes).titled("Volumes").write(tmp_path / "volumes.calvaria")
    page = visit("/norms")
    page.get_by_text("Import your own reference").click()
    upload(page, page.get_by_role("button", name="Choose a file"), tmp_path / "volumes.calvaria")
    expect(chosen(page, "Reference")).to_have_text("Volumes")
    go_to(page, "Child")
    expect(menu(page, "Reference")).to_contain_text("Down syndrome")
    expect(menu(page, "Reference")).not_to_contain_text("Volumes")

    enter(page, "6mo", "43.3")
    results = [page.locator(name) for name in ("#answer", "#head-chart", "#head-basis")]
    expect(results[0]).to_contain_text("43.3 cm")
    with holding(page, "**/_dash-update-component*"):
        click(page, "New")
        assert not any(one.is_visible() for one in results)
        choose(page, CHILDREN, "Unnamed child 1")
    expect(results[0]).to_be_visible()
    full = (Visit("6mo", "44.4"), *[Visit()] * (MAX_VISITS - 1))
    open_case(page, Case("Full", "M", visits=full), tmp_path)
    expect(results[0]).to_contain_text("44.4 cm")
    click(page, "Add a visit")  # one more than a record may hold, so that its callbacks fail
    expect(page.locator("#toast")).to_contain_text("at most 200 visits")
    expect(results[0]).to_be_empty()
    expect(results[2]).to_be_empty()


def test_a_request_that_fails_leaves_no_answer_and_a_full_tab_says_so(visit):
    page, address = visit(), "**/_dash-update-component*"
    enter(page, "6mo", "43.3")
    expect(answer := page.locator("#answer")).to_contain_text("43.3 cm")
    page.route(address, lambda route: route.fulfill(status=500))
    page.get_by_label("Head (cm)").fill("47")
    expect(answer).to_be_hidden()
    page.unroute(address)
    page.get_by_label("Head (cm)").fill("46")
    expect(answer).to_be_visible()
    expect(answer).to_contain_text("46.0 cm")
    page.faults[:] = [one for one in page.faults if "500" not in one]

    page.evaluate("""() => {
        for (let size = 2 ** 22, key = 0; size >= 1; )
            try { sessionStorage.setItem(key++, "x".repeat(size)); } catch { size = Math.floor(size / 2); }
    }""")
    page.get_by_label("Name or id").fill("More than there is room for")
    expect(page.get_by_role("alert")).to_contain_text("no room left")
    expect(page.locator("#child-name")).to_have_text("More than there is room for")
