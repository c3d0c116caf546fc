from playwright.sync_api import expect

from benchmarks.browser import upload
from calvaria.engine import reference

from .test_cohort_page import saved
from .test_fit_growth import landmark_table
from .test_scan_page import choose


def test_centiles_are_built_saved_and_offered(visit, tmp_path):
    page = visit("/build")
    page.get_by_label("Title").fill("Our <clinic>")
    page.get_by_role("button", name="Try a simulated cohort").click()
    page.get_by_role("button", name="Save on this server").click()
    expect(page.locator("#build-saved")).to_contain_text("Saved")
    assert "age_days" in saved(page, "Download as an LMS table", tmp_path / "lms.csv").read_text()
    page.get_by_role("link", name="Norms").click()
    choose(page, "Reference", "Our <clinic>")
    expect(page.locator("#norm-caption")).to_contain_text("Our <clinic> (simulated)")


def test_a_subject_is_excluded_after_review(visit, tmp_path):
    landmark_table(tmp_path / "cohort.csv", ages=(10, 50, 150))
    page = visit("/build")
    choose(page, "Kind", "A growth model of a shape")
    upload(page, page.locator(".dropzone"), tmp_path / "cohort.csv")
    expect(page.locator("#build-uploaded")).to_contain_text("ready")
    page.get_by_role("button", name="Build", exact=True).click()
    expect(page.locator("#build-answer")).to_contain_text("36 forecasts")
    with page.expect_response(lambda response: "build-excluded" in response.text()):
        page.get_by_label("animal0 10", exact=True).uncheck()
    page.wait_for_timeout(500)
    page.get_by_role("button", name="Build again").click()
    expect(page.locator("#build-answer")).to_contain_text("34 forecasts")
    assert (
        "35 observations"
        in reference(saved(page, "Download", tmp_path / "ref")).provenance.sample_size
    )
