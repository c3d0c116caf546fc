import pytest
from playwright.sync_api import expect

from .accessibility import assert_accessible
from .support.browser import choose, chosen

HEAD_LENGTH = """() => {
    const y = document.querySelector('.viewer .js-plotly-plot')?.data?.[0]?.y;
    return y && Math.max(...y) - Math.min(...y);
}"""


def enter(page, when, head):
    page.get_by_label("Boy", exact=True).check()
    page.get_by_label("Date or age").fill(when)
    page.get_by_label("Head (cm)").fill(head)


def test_a_typed_visit_is_answered_and_a_slip_is_marked_beside_its_field(visit):
    page = visit()
    page.get_by_label("Date of birth").fill("1 Mar 2026")
    enter(page, "2026-03-15", "35")
    expect(page.locator("#answer")).to_contain_text("23rd centile of WHO 2006 (z −0.74)")
    expect(page.locator("#head-basis")).to_contain_text("The shape is the average")
    page.get_by_label("Head (cm)").fill("13.8")
    expect(page.locator(".visit")).to_contain_text("inches?")
    expect(page.get_by_label("Head (cm)")).to_have_value("13.8")
    page.get_by_label("Weight (kg)").fill("3.7")
    page.get_by_role("button", name="Add a visit").click()
    expect(page.locator(".visit")).to_have_count(2)
    expect(page.get_by_label("Weight (kg)").first).to_have_value("3.7")
    expect(page.locator(".visit").first).to_contain_text("inches?")
    page.get_by_label("Remove visit 1").click()
    expect(page.locator(".visit")).to_have_count(1)
    expect(page.get_by_label("Head (cm)")).to_have_value("")


def test_the_head_grows_with_no_request_to_the_server(visit):
    page = visit()
    page.get_by_role("button", name="Preterm boy").click()
    expect(page.locator("#head-chart")).to_contain_text("Corrected age")
    expect(page.locator(".viewer-label")).to_have_text("6 months, corrected")
    before = page.wait_for_function(HEAD_LENGTH).json_value()
    page.wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.get_by_role("slider", name="Age").press("End")
    expect(page.locator(".viewer-caption")).to_contain_text("If growth is typical from here")
    page.wait_for_function(f"({HEAD_LENGTH})() > {1.15 * before}")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".viewer-label")).not_to_contain_text("10 years")
    assert not requests
    assert_accessible(page)


def test_norms_open_on_a_curve_and_the_head(visit):
    page = visit("/norms")
    expect(page.locator("#norm-chart")).to_contain_text("99.6th")
    assert page.wait_for_function(HEAD_LENGTH).json_value() == pytest.approx(158, abs=8)
    page.get_by_label("Spread", exact=True).check()
    expect(page.locator(".viewer-caption")).to_contain_text("assumed spread")
    choose(page, "Reference", "Built-in head")
    expect(page.locator("#norm-table")).to_contain_text("SD (assumed spread)")
    assert_accessible(page)


def test_the_records_own_dates_settle_their_order_and_a_replaced_record_comes_back(visit):
    page = visit()
    page.get_by_label("Date of birth").fill("19/10/2025")
    enter(page, "2/11/2025", "35")
    expect(page.locator("#answer")).to_contain_text("at 2 weeks")
    page.get_by_role("button", name="Add a visit").click()
    expect(page.get_by_label("Date or age").nth(1)).to_be_focused()
    for sample in ("Term girl", "Fast growth"):
        page.get_by_role("button", name=sample).click()
    expect(page.locator("#answer")).to_contain_text("45.9 cm")
    choose(page, "Children in this tab", "Unnamed child 1")
    expect(page.get_by_label("Date or age").first).to_have_value("2/11/2025")


def test_a_drift_leads_and_the_units_and_a_general_reference_outlast_the_child(visit):
    page = visit()
    page.get_by_role("button", name="Fast growth").click()
    expect(page.locator("#answer")).to_contain_text("faster than expected")
    page.get_by_label("in, lb").check()
    expect(page.get_by_label("Head (in)").first).to_have_value("34.6 cm")
    expect(page.locator("#answer")).to_contain_text("18.07 in")
    choose(page, "Reference", "CDC")
    choose(page, "Reference", "Down syndrome")
    expect(page.locator("#head-chart-caption")).to_contain_text("Grey: WHO 2006")
    page.get_by_role("button", name="New", exact=True).click()
    expect(page.get_by_label("Head (in)")).to_have_value("")
    expect(chosen(page, "Reference")).to_have_text("CDC")


def test_visits_are_edited_offline_at_once_and_undone(visit):
    page = visit()
    enter(page, "2mo", "39")
    expect(page.locator("#answer")).to_contain_text("39.0 cm")
    page.context.set_offline(True)
    for when in ("12 May 2026", "6mo"):
        page.get_by_role("button", name="Add a visit").click()
        page.keyboard.type(when)
        expect(page.get_by_label("Date or age").last).to_have_value(when)
    page.get_by_label("Remove visit 1").dblclick()
    expect(page.get_by_label("Date or age").first).to_have_value("12 May 2026")
    expect(page.locator(".visit")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    page.context.set_offline(False)
    expect(page.locator(".visit").nth(1)).to_contain_text("needs the date of birth")
    assert [one.input_value() for one in page.get_by_label("Date or age").all()] == [
        "2mo",
        "12 May 2026",
        "6mo",
    ]
    page.faults[:] = [one for one in page.faults if "ERR_INTERNET_DISCONNECTED" not in one]
