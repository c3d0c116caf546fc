import sys
from pathlib import Path

import pytest
from hypothesis import settings

from calvaria.cli import main

from .support.browser import CHROMIUM, chromium
from .support.data import DATA
from .support.server import serving

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CALVARIA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CALVARIA_PASSWORD", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the real test data is absent: set CALVARIA_TEST_DATA")
    return DATA


@pytest.fixture
def command(monkeypatch, capfd):
    """Run ``calvaria`` in this process. Gives the status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["calvaria", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        sys.stdout.flush()
        return (stopped.value.code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def server():
    with serving(sys.executable, ROOT / "app.py") as started:
        yield started.address


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is absent: install it, or set CALVARIA_BROWSER")
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, server):
    """Open a page in a new browser session. No page may fail, log an error or contact another host."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    contexts, faults = [], []

    def watch(response):
        if response.status >= 500 or not response.url.startswith((server, "data:", "blob:")):
            faults.append(f"{response.status} {response.url}")

    def open_page(path="/", width=1300):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: m.type == "error" and faults.append(m.text))
        page.on("response", watch)
        page.faults = faults
        page.goto(server + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
