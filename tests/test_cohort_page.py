import pandas as pd
from playwright.sync_api import expect

from .accessibility import assert_accessible
from .support.browser import choose, saved, upload


def test_from_an_ambiguous_table_to_a_child_and_its_case_file(visit, tmp_path):
    rows = ["<b>x</b>,M,01/03/2025,02/09/2025,48.5", "y,F,01/03/2025,02/09/2025,oops"]
    (tmp_path / "clinic.csv").write_text("\n".join(["MRN,Gender,DOB,Date,OFC", *rows]))
    page = visit("/cohort")
    upload(page, page.locator(".dropzone"), tmp_path / "clinic.csv")
    expect(page.locator("#cohort-problem")).to_contain_text("day or the month")
    choose(page, "Dates such as 01/02/2026", "day first")
    expect(page.locator("#cohort-summary")).to_contain_text("1 of 2 rows")
    expect(page.locator("#cohort-queries")).to_contain_text("“oops” is not a number")
    assert_accessible(page)
    assert pd.read_csv(saved(page, "Export CSV", tmp_path / "out.csv"))["head_z"].count() == 1
    page.get_by_role("gridcell", name="<b>x</b>").click()
    expect(page.locator("#answer")).to_contain_text("48.5 cm at 6 months is above the 99.9th")
    first = saved(page, "Save", tmp_path / "first.calvaria")

    page = visit()
    expect(page.locator("#answer")).to_contain_text("try a sample")
    upload(page, page.get_by_role("button", name="Open"), first)
    expect(page.get_by_label("Date or age")).to_have_value("2025-09-02")
    assert saved(page, "Save", tmp_path / "second.calvaria").read_bytes() == first.read_bytes()
    assert saved(page, "PDF report", tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


def test_an_imported_table_joins_the_menus(visit, tmp_path):
    (tmp_path / "Own chart.csv").write_text("sex,age_years,L,M,S\nM,1,1,46,0.03\nM,13,1,55,0.03\n")
    page = visit("/norms")
    page.get_by_text("Import your own reference").click()
    upload(page, page.get_by_role("button", name="Choose a file"), tmp_path / "Own chart.csv")
    expect(page.locator("#norm-caption")).to_contain_text("Own chart (published)")


def test_questions_are_answered_by_a_click_and_the_measure_returns_to_the_head(visit, tmp_path):
    tables = {
        "lengths": "sex,age_days,length\nM,180,67",
        "twice": "sex,age_days,OFC (cm),HC (cm),length,SSW\nM,180,48,43,67,40",
    }
    page = visit("/cohort")
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text)
    upload(page, page.locator(".dropzone"), tmp_path / "lengths.csv")
    expect(page.locator("#cohort-results")).to_be_hidden()
    page.get_by_role("button", name="Go on without heads").click()
    expect(page.locator("#cohort-summary")).to_contain_text("score for length")
    upload(page, page.locator(".dropzone"), tmp_path / "twice.csv")
    page.get_by_role("button", name="“OFC (cm)”").click()
    expect(page.locator("#cohort-problem")).to_contain_text("“SSW” was not read")
    assert_accessible(page)
    page.get_by_role("button", name="No, leave it out").click()
    expect(page.locator("#cohort-summary")).to_contain_text(
        "head circumference. At their last visit, 1 of 1"
    )
    expect(page.locator("#cohort-remarks")).to_contain_text("Not read: “HC (cm)”, “SSW”")
