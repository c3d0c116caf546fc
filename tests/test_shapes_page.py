from playwright.sync_api import expect

from .accessibility import assert_accessible
from .support.browser import saved

FIRST_X = "() => document.querySelector('[data-viewer=modes] .js-plotly-plot')?.data?.[0]?.x?.[5]"


def test_modes_morph_in_the_browser_and_a_subject_is_compared(visit, tmp_path):
    page = visit("/shapes")
    page.get_by_role("button", name="Kneecaps").click()
    expect(page.locator("#shapes-answer")).to_contain_text("(simulated)")
    page.locator("#shape-scores .point").first.click(force=True)
    expect(page.locator(".viewer-caption").last).to_contain_text(".ply")
    before = page.wait_for_function(FIRST_X).json_value()
    page.get_by_role("slider", name="Mode 1").press("End")
    page.wait_for_function(f"Math.abs(({FIRST_X})() - {before}) > 0.01")
    page.get_by_role("button", name="Try a simulated subject").click()
    expect(page.locator("#subject-answer")).to_contain_text("in assumed spread")
    assert_accessible(page)
    assert saved(page, "Download STL", tmp_path / "out.stl").stat().st_size > 10_000
    page.get_by_role("textbox", name="Side").fill("left")
    expect(page.locator("#subject-answer")).to_be_hidden()
    expect(page.locator("#subject-answer")).to_contain_text("in assumed spread")
    page.get_by_role("button", name="Kneecaps").click()
    expect(page.get_by_role("slider", name="Mode 1")).to_have_attribute("aria-valuenow", "0")
