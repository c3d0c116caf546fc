"""Chromium, and the steps that many pages share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, Route, sync_playwright

CHROMIUM = os.environ.get("CALVARIA_BROWSER") or shutil.which("chromium")


@contextmanager
def chromium() -> Iterator[Browser]:
    """With WebGL in software, so that no graphics card is needed."""
    flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def upload(page: Page, control: Locator, *paths: Path) -> None:
    with page.expect_file_chooser() as chooser:
        control.click()
    chooser.value.set_files(paths)


def menu(page: Page, name: str) -> Locator:
    return page.get_by_role("combobox", name=name, exact=True)


def choose(page: Page, name: str, option: str) -> None:
    menu(page, name).select_option(label=option)


def chosen(page: Page, name: str) -> Locator:
    """The option that a menu shows."""
    return menu(page, name).locator("option:checked")


def click(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_role("heading", name=name, exact=True, level=1).wait_for()


def saved(page: Page, button: str, path: Path) -> Path:
    with page.expect_download() as download:
        click(page, button)
    download.value.save_as(path)
    return path


@contextmanager
def holding(page: Page, address: str) -> Iterator[None]:
    """Keep the requests to an address unanswered, as a slow server or network would."""
    held: list[Route] = []
    page.route(address, lambda route: held.append(route))
    yield
    while held:
        held.pop(0).continue_()
    page.unroute(address)
