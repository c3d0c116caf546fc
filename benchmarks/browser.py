"""The pages in Chromium."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from calvaria.engine.kinds.samples import simulated_clinic

from .harness import CALVARIA, report, seconds, serving

CHROMIUM = os.environ.get("CALVARIA_BROWSER") or shutil.which("chromium")


@contextmanager
def chromium() -> Iterator[Browser]:
    """With WebGL in software, so that no graphics card is needed."""
    flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def slider(browser: Browser, address: str) -> None:
    page = browser.new_page()
    page.goto(address)
    page.get_by_role("button", name="Term girl").click()
    page.get_by_text("The size is this child's").wait_for()
    page.wait_for_timeout(3000)
    sent: list[object] = []
    page.on("request", lambda request: sent.append(request))

    def step() -> None:
        label = page.locator(".viewer-label").inner_text()
        page.get_by_role("slider", name="Age").press("ArrowRight")
        page.wait_for_function(
            "old => document.querySelector('.viewer-label').innerText != old", arg=label
        )

    elapsed = seconds(step, 15)
    page.close()
    report(f"slider step, software WebGL, {len(sent)} requests in 15 steps", elapsed)


def cohort(browser: Browser, address: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 100_000, 1_000_000):
            path = Path(folder, "clinic.csv")
            simulated_clinic(rows // 5, seed=rows).to_csv(path, index=False)
            page = browser.new_page()
            page.goto(f"{address}/cohort")
            page.wait_for_timeout(2500)

            def show(page: Page = page, path: Path = path) -> None:
                upload(page, page.locator(".dropzone"), path)
                page.locator(".ag-cell").first.wait_for(timeout=120_000)
                page.locator("#cohort-chart .annotation").first.wait_for()

            report(f"Cohort page, from upload to worklist, {rows:,} rows", seconds(show, 1))
            page.close()


def upload(page: Page, control: Locator, *paths: Path) -> None:
    with page.expect_file_chooser() as chooser:
        control.click()
    chooser.value.set_files(paths)


def run() -> None:
    with serving(CALVARIA) as address, chromium() as browser:
        slider(browser, address)
        cohort(browser, address)
