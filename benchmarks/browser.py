"""The pages in Chromium."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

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
    report(f"slider step, software WebGL, {len(sent)} requests in 15 steps", elapsed)


def run() -> None:
    with serving(CALVARIA) as address, chromium() as browser:
        slider(browser, address)
