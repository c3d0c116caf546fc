import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

# For each page: the buttons that fill it with a sample, and what then appears.
SAMPLES = {
    "/": (["Fast growth"], "#visit-table td"),
    "/scan": (["Two photos"], "#scan-table td"),
    "/cohort": (["Try a simulated clinic"], ".ag-cell"),
    "/norms": ([], "#norm-table td"),
    "/build": (["Try a simulated cohort"], "#build-validation td"),
    "/shapes": (["Kneecaps", "Try a simulated subject"], "#subject-answer .answer-lead"),
    "/annotate": ([], "#annotate-answer p"),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_axe_finds_nothing_in_light_or_dark_and_a_phone_fits(visit, path):
    page, (buttons, result) = visit(path), SAMPLES[path]
    for name in buttons:
        page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator(result).first).to_be_visible()
    page.add_style_tag(content="* { transition: none !important }")
    for _ in ("light", "dark"):
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
        page.get_by_label("Switch between light and dark").click()
    page.set_viewport_size({"width": 375, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
