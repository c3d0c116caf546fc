import pandas as pd
from playwright.sync_api import expect

from calvaria.engine import reference
from calvaria.engine.samples.children import simulated_clinic

from .accessibility import assert_accessible
from .support.browser import choose, chosen, saved, upload
from .test_fit_growth import landmark_table


def test_centiles_are_built_saved_and_offered(visit, tmp_path):
    page = visit("/build")
    page.get_by_role("button", name="Try a simulated cohort").click()
    expect(page.locator("#build-answer")).to_be_visible()
    page.get_by_label("Save under another title").fill("Our <clinic>")
    page.get_by_role("button", name="Save on this server").click()
    expect(page.locator("#build-saved")).to_contain_text("Saved")
    assert "age_days" in saved(page, "Download as an LMS table", tmp_path / "lms.csv").read_text()
    page.get_by_role("link", name="Open it on Norms").click()
    expect(page.locator("#norm-caption")).to_contain_text("Our <clinic> (simulated)")

    page.get_by_text("Import your own reference").click()
    for median, title in ((34, "“girls”"), (35, "“girls (2)”")):
        rows = "".join(f"F,{months},1,{median + months},0.03\n" for months in range(7))
        (tmp_path / "girls.csv").write_text("sex,age_months,L,M,S\n" + rows)
        upload(page, page.get_by_role("button", name="Choose a file"), tmp_path / "girls.csv")
        expect(page.locator("#import-tickets")).to_contain_text(title)
    expect(page.locator("#norm-table")).to_contain_text("41.0")
    page.get_by_text("Saved references", exact=True).click()
    page.on("dialog", lambda dialog: dialog.accept())
    choose(page, "Saved as", "girls")
    page.get_by_role("button", name="Remove").click()
    expect(chosen(page, "Saved as")).to_have_text("Choose one")
    choose(page, "Saved as", "girls (2)")
    page.get_by_label("New name").fill("girls")
    page.get_by_role("button", name="Rename").click()
    expect(chosen(page, "Reference")).to_have_text("girls")
    expect(page.locator("#norm-caption")).not_to_contain_text("girls (2)")


def test_a_subject_is_excluded_after_review(visit, tmp_path):
    landmark_table(tmp_path / "cohort.csv", ages=(10, 50, 150))
    page = visit("/build")
    choose(page, "Kind", "A growth model of a shape")
    upload(page, page.locator(".dropzone"), tmp_path / "cohort.csv")
    expect(page.locator("#build-uploaded")).to_contain_text("ready")
    page.get_by_role("button", name="Build", exact=True).click()
    expect(page.locator("#build-answer")).to_contain_text("36 forecasts")
    page.get_by_label("animal0 10", exact=True).uncheck()
    page.get_by_role("button", name="Build again").click()
    expect(page.locator("#build-answer")).to_contain_text("34 forecasts")
    expect(page.locator("#build-answer")).to_contain_text("Left out: 1 of 36")
    page.get_by_role("button", name="Test it on the cohort above").click()
    expect(page.get_by_role("alert").filter(has_text="is its training cohort")).to_be_visible()
    assert_accessible(page)
    assert (
        "35 observations"
        in reference(saved(page, "Download", tmp_path / "ref")).provenance.sample_size
    )
    page.get_by_role("link", name="Open it on Shapes").click()
    page.get_by_role("textbox", name="Age", exact=True).fill("10d")
    page.get_by_label("Forecast to the age").fill("150d")
    first = pd.read_csv(tmp_path / "cohort.csv").query("animal == 'animal1' and age_days == 10")
    first[["x", "y"]].to_csv(tmp_path / "subject.csv", index=False)
    upload(page, page.locator(".dropzone"), tmp_path / "subject.csv")
    expect(page.locator("#subject-answer")).to_contain_text("The shape at 4 months")


def test_a_question_is_answered_on_the_page_and_the_reference_is_tested(visit, tmp_path):
    for seed in (1, 2):
        table = simulated_clinic(300, seed)[["id", "sex", "age_days", "head_cm"]]
        table.assign(sex=(table.sex == "M") * 1).to_csv(tmp_path / f"{seed}.csv", index=False)
    page = visit("/build")

    def drop_in(file):
        upload(page, page.locator(".dropzone"), file)
        expect(page.get_by_role("combobox", name="Sex as a number")).to_have_value("")

    page.get_by_label("Title", exact=True).fill("Coded")
    (tmp_path / "README.txt").write_text("Our clinic's visits.")
    upload(page, page.locator(".dropzone"), tmp_path / "1.csv", tmp_path / "README.txt")
    page.get_by_text("How the columns were read").click()
    page.get_by_role("button", name="Build", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Which code is male? Answer under")
    choose(page, "Sex as a number", "1 is male")
    page.get_by_role("button", name="Build", exact=True).click()
    expect(page.locator("#build-sources")).to_contain_text("Coded")
    drop_in(tmp_path / "2.csv")
    expect(page.locator("#build-earlier")).to_contain_text("“Coded”, which was built earlier")
    choose(page, "Sex as a number", "1 is male")
    page.get_by_role("button", name="Test it on the cohort above").click()
    expect(page.locator("#build-answer")).to_contain_text("On “2.csv”: 9")
