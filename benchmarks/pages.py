"""Each feature on its page. A function gets the page ready, and returns the step to be timed."""

from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

from calvaria.engine import reference
from calvaria.engine.centiles.builtin import who
from calvaria.engine.clinic.case_files import case_from_table, write_case
from calvaria.engine.cohorts.tables import score_source
from calvaria.engine.kinds import KINDS
from tests.support.browser import choose, upload

Step = Callable[[], None]


def _until(page: Page, selector: str) -> None:
    """Fails at once if the page shows an error."""
    error = page.locator(".mantine-Alert-root[style*=red], .refusal:visible")
    page.locator(selector).or_(error).first.wait_for()
    assert not error.count(), error.all_inner_texts()


def _dropping(page: Page, path: Path, result: str) -> Step:
    def step() -> None:
        upload(page, page.locator(".dropzone"), path)
        _until(page, result)

    return step


def home(page: Page, address: str) -> None:
    page.goto(address)
    _until(page, "#head-chart .annotation")


def cohort(table: Path, page: Page) -> Step:
    page.goto("/cohort")
    return _dropping(page, table, ".ag-cell")


def child(visits: Path, page: Page) -> Step:
    case = visits.with_suffix(".calvaria")
    write_case(case_from_table(score_source(visits, who()), 0, "who"), case)
    page.goto("/")

    def step() -> None:
        upload(page, page.get_by_role("button", name="Open"), case)
        _until(page, "#head-basis:has-text('The size is')")
        _until(page, ".answer-figure")

    return step


def scan(path: Path, page: Page) -> Step:
    page.goto("/scan")
    page.get_by_label("Boy", exact=True).check()

    def step() -> None:
        upload(page, page.locator(".dropzone"), path)
        page.get_by_label("When scan 1 was").fill("1y")
        _until(page, ".viewer-caption:not(:empty)")

    return step


def _with_cohort(page: Page, table: Path, button: str, result: str) -> Step:
    def step() -> None:
        upload(page, page.get_by_role("button", name="Choose a folder"), table.parent)
        _until(page, "#build-uploaded:not(:empty)")
        page.get_by_role("button", name=button, exact=True).click()
        _until(page, result)

    return step


def build(kind: str, table: Path, options: dict[str, str], page: Page) -> Step:
    page.goto("/build")
    if options:
        page.get_by_label("Column to fit").fill(options["value"])
    choose(page, "Kind", KINDS[kind])
    return _with_cohort(page, table, "Build", "#build-answer .answer-lead")


def _import(page: Page, file: Path) -> None:
    page.goto("/build")
    page.get_by_text("Import your own reference").click()
    upload(page, page.get_by_role("button", name="Choose a file"), file)
    _until(page, f"#build-sources:has-text('{reference(file).title}')")


def validate(file: Path, table: Path, page: Page) -> Step:
    _import(page, file)
    result = "#build-answer:has-text('On “')"
    return _with_cohort(page, table, "Test it on the cohort above", result)


def shapes(file: Path, subject: Path, page: Page) -> Step:
    _import(page, file)
    page.locator("#build-saved a").click()
    page.locator("#build-saved").wait_for(state="detached")
    return _dropping(page, subject, "#subject-answer .answer-lead")


def annotate(file: Path, picture: Path, page: Page) -> Step:
    _import(page, file)
    page.locator("#build-saved a").click()
    page.locator("#build-saved").wait_for(state="detached")
    return _dropping(page, picture, "#annotate-summary .answer-lead")
