"""A server of our own is broken on purpose. Each time the page says so, and nothing saved is lost."""

import re
import shutil
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from calvaria.engine import reference
from calvaria.engine.clinic.case_files import read_case
from calvaria.engine.store import jobs

from .support.browser import choose, click, saved, upload
from .support.inputs import write_ct
from .support.load import SESSIONS, under_load
from .support.server import serving
from .test_child_page import enter
from .test_choices_page import bring, move_point, plates  # noqa: F401

FITTING = re.compile(r"Subject \d+ of")
# While the file "full" exists, no write reaches the disk.
WITH_A_DISK_THAT_FILLS = """
import errno, os
def fsync(_):
    if os.path.exists(os.environ["CALVARIA_HOME"] + "/full"):
        raise OSError(errno.ENOSPC, "No space left on device")
os.fsync = fsync
from calvaria.cli import main
main()
"""


@pytest.fixture(scope="module")
def fragile():
    with serving(sys.executable, "-c", WITH_A_DISK_THAT_FILLS) as server:
        yield server


@pytest.fixture
def page(browser, fragile):
    expect.set_options(timeout=60_000)
    with browser.new_page(base_url=fragile.address) as opened:
        opened.set_default_timeout(60_000)
        yield opened


def stored(server):
    return {file.name: file.read_bytes() for file in server.home.glob("references/*")}


def start_a_long_fit(page, server):
    page.goto("/build")
    choose(page, "Kind", "A model of a joint's head")
    click(page, "Try a simulated cohort")
    expect(page.get_by_text(FITTING)).to_be_visible()
    return jobs.running(server.home / "sessions")[0]


def test_fifty_sessions_and_two_cts_stay_apart(fragile, tmp_path):
    ct = write_ct(tmp_path / "ct.nii", (100, 192, 192))
    times, measured = under_load(fragile.address, ct, duration=0, pause=0)
    assert (len(times), measured) == (SESSIONS, 2)


def test_a_fit_outlasts_a_restart(page, fragile):
    start_a_long_fit(page, fragile)
    fragile.stop()
    expect(page.locator("#connection")).to_contain_text("The server is not answering")
    fragile.start()
    expect(page.locator("#connection")).to_be_empty()
    click(page, "Save on this server")
    expect(page.locator("#build-saved")).to_contain_text("Saved")
    (file,) = fragile.home.glob("references/joint-*")
    assert reference(file).provenance.sample_size == "12 heads of 12 subjects"


def test_corrections_outlast_a_restart_and_other_uploads_do_not(page, fragile, plates, tmp_path):  # noqa: F811
    page.goto("/build")
    bring(page, plates / "a.calvaria")
    page.get_by_role("link", name="Open it on Annotate").click()
    upload(page, page.get_by_role("button", name="Drop images here"), plates / "1.png")
    move_point(page, "A", "10; 20")
    expect(page.locator("#annotate-summary")).to_contain_text("1 moved")
    fragile.stop()
    assert not list(fragile.home.rglob("1.png"))
    fragile.start()
    page.reload()
    expect(page.locator("#annotate-picture image")).to_be_visible()
    table = pd.read_csv(saved(page, "Download CSV", tmp_path / "points.csv"))
    assert table.loc[0, ["x", "y", "label"]].tolist() == [10, 20, "moved by user"]


def test_a_killed_fit_says_so_and_saves_nothing(page, fragile):
    before, folder = stored(fragile), start_a_long_fit(page, fragile)
    jobs.process_of(folder).kill()
    expect(page.get_by_role("alert")).to_contain_text("stopped before it finished")
    assert stored(fragile) == before and not (folder / "reference").exists()


def test_a_record_outlasts_the_workers_and_the_cache(page, fragile, tmp_path):
    page.goto("/")
    enter(page, "14d", "35")
    expect(page.locator("#answer")).to_contain_text("23rd centile")
    for worker in fragile.process.children():
        worker.kill()
    for name in ("cache", "sessions"):
        shutil.rmtree(fragile.home / name, ignore_errors=True)
    page.get_by_label("Head (cm)").fill("36")
    expect(page.locator("#answer")).to_contain_text("36.0 cm")
    assert read_case(saved(page, "Save", tmp_path / "case")).visits[0].head == "36"


def test_a_deleted_upload_is_asked_for_again(page, fragile, tmp_path):
    (tmp_path / "clinic.csv").write_text("id,sex,age_days,head_cm\na,M,30,45")
    page.goto("/cohort")
    upload(page, page.locator(".dropzone"), tmp_path / "clinic.csv")
    expect(page.locator(".ag-cell").first).to_be_visible()
    shutil.rmtree(fragile.home / "sessions")
    click(page, "Export CSV")
    expect(page.locator("#toast")).to_contain_text("Please upload the file again")


def test_a_full_disk_is_named_and_leaves_no_half_written_file(page, fragile, tmp_path):
    page.goto("/build")
    click(page, "Try a simulated cohort")
    expect(page.locator("#build-answer")).to_contain_text("centiles")
    before = stored(fragile)
    (fragile.home / "full").touch()
    click(page, "Save on this server")
    expect(page.locator("#built-tickets")).to_contain_text("The disk is full")
    (tmp_path / "cohort.csv").write_text("id")
    upload(page, page.locator(".dropzone"), tmp_path / "cohort.csv")
    expect(page.locator("#cohort-tickets")).to_contain_text("The disk is full")
    assert stored(fragile) == before
    (fragile.home / "full").unlink()
    click(page, "Save on this server")
    expect(page.locator("#build-saved")).to_contain_text("Saved")
    assert len(stored(fragile)) == len(before) + 1


def test_a_demo_leaves_neither_files_nor_jobs(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    demo = serving(sys.executable, "-c", WITH_A_DISK_THAT_FILLS, "--demo")
    with demo as server, browser.new_page(base_url=server.address) as page:
        page.goto("/shapes")
        click(page, "Humeral heads")
        expect(page.get_by_text(FITTING)).to_be_visible(timeout=60_000)
        (home,) = tmp_path.glob("calvaria-demo-*")
        job = jobs.process_of(jobs.running(home / "sessions")[0])
    job.wait(5)
    assert not home.exists()
