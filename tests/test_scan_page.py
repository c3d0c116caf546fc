import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from calvaria.engine.clinic.case_files import read_case
from calvaria.engine.io.meshes import read_mesh, write_mesh
from calvaria.engine.samples.scans import simulated_photo

from .accessibility import assert_accessible
from .support.browser import choose, click, saved, upload


def photos(folder, *ages):
    paths = [folder / f"visit-{age}.ply" for age in ages]
    for age, path in zip(ages, paths, strict=True):
        write_mesh(simulated_photo(30.4 * age, 16 - 1.5 * age), path)
    return paths


def coloured_share(page):
    """Of the viewer's pixels, those that are bluer than skin or the background ever is."""
    page.wait_for_timeout(1200)
    pixels = np.asarray(Image.open(io.BytesIO(page.locator(".viewer-stage").screenshot())), int)
    return np.mean(pixels[..., 2] > pixels[..., 0] + 35)


def test_five_scans_become_a_filed_course_and_the_next_drop_is_another_child(visit, tmp_path):
    ages, page = (4, 5, 6, 7, 9), visit("/scan")
    upload(page, page.locator(".dropzone"), *photos(tmp_path, *ages))
    page.get_by_label("Boy", exact=True).check()
    page.get_by_label("Name or id").fill("Case 17")
    page.get_by_label("Date of birth").fill("10 Jan 2026")
    for number, age in enumerate(ages, 1):
        page.get_by_label(f"When scan {number} was").fill(f"2026-{age + 1:02}-10")
    with page.expect_download() as download:  # at once, before the page has answered
        page.get_by_role("button", name="PDF report").click()
    assert download.value.suggested_filename == "Case-17-report.pdf"
    assert "2026-10-10" in PdfReader(download.value.path()).pages[0].extract_text()
    expect(page.locator("#scan-answer")).to_contain_text("Since the scan at 4 months")
    expect(page.locator("#scan-course")).to_contain_text("Outlines")
    assert_accessible(page)
    page.get_by_role("link", name="Child").click()
    expect(page.locator("#head-basis")).to_contain_text("The latest scan")
    assert len(read_case(saved(page, "Save", tmp_path / "case")).scans) == 5
    page.get_by_role("link", name="Scan").click()
    expect(page.locator("#child-name")).to_have_text("Case 17")
    upload(page, page.locator(".dropzone"), *photos(tmp_path, 8))
    expect(page.locator("#scan-answer")).to_contain_text("visit-8.ply, at an unknown age")
    expect(page.get_by_label("Name or id")).to_have_value("")
    expect(page.get_by_label("Boy", exact=True)).not_to_be_checked()
    choose(page, "Children in this tab", "Case 17")
    expect(page.locator(".scan-row")).to_have_count(5)


def test_a_forecast_is_plain_skin_and_downloads_at_the_sliders_age(visit, tmp_path):
    page = visit("/scan")
    page.get_by_role("button", name="Photo", exact=True).click()
    expect(page.locator(".viewer-caption")).to_contain_text("fuller")
    assert coloured_share(page) > 0.002
    now = read_mesh(saved(page, "Download the surface", tmp_path / "now.ply"))
    choose(page, "Show", "If sagittal stays fused")
    expect(page.locator(".viewer-caption")).to_contain_text("Modelled")
    assert coloured_share(page) < 0.0005
    page.get_by_role("slider", name="Age").press("End")
    expect(page.locator(".viewer-label")).to_have_text("10 years")
    later = read_mesh(saved(page, "Download the surface", tmp_path / "later.ply"))
    assert np.ptp(later.vertices, axis=0).max() > 1.2 * np.ptp(now.vertices, axis=0).max()


def test_a_landmark_moves_is_refused_and_is_undone_without_losing_the_scan(visit, tmp_path):
    (tmp_path / "bad.ply").write_text("not a mesh")
    page = visit("/scan")
    upload(page, page.locator(".dropzone"), tmp_path / "bad.ply")
    expect(page.get_by_role("alert")).to_contain_text("“bad.ply”: The file is damaged or truncated")
    click(page, "Remove scan 1")
    upload(page, page.locator(".dropzone"), *photos(tmp_path, 6))
    expect(page.locator("#scan-answer")).to_contain_text("Give the sex and the age")
    choose(page, "Show", "Landmarks")
    choose(page, "Click to move", "sellion")
    point = page.get_by_label("Or type x; y; z")
    expect(point).not_to_have_value("")
    before = point.input_value()
    page.get_by_label("Move up by 1 mm").click()
    expect(page.locator("#scan-answer")).to_contain_text("Moved by the user: sellion")
    expect(point).not_to_have_value(before)
    moved = np.array([text.split(";") for text in (before, point.input_value())], float)
    assert abs(np.linalg.norm(moved[1] - moved[0]) - 1) < 0.05
    point.fill("0; 0; 900")
    point.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("do not lie where")
    expect(page.locator(".scan-row")).to_have_count(1)
    page.get_by_label(
        "Move up by 1 mm"
    ).click()  # from where it lies, and not from the refused point
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(point).not_to_have_value("0; 0; 900")
    moved[1] = point.input_value().split(";")
    assert abs(np.linalg.norm(moved[1] - moved[0]) - 2) < 0.05
    for _ in range(2):
        click(page, "Undo")
    expect(point).to_have_value(before)


def test_a_ct_opens_as_bare_bone_with_slices(visit):
    page = visit("/scan")
    page.get_by_role("button", name="CT", exact=True).click()
    expect(page.locator(".viewer-caption")).to_contain_text("bare bone")
    expect(page.locator("#scan-slices .card")).to_have_count(4)
    assert_accessible(page)
    choose(page, "Click to move", "dorsum sellae left")
    page.locator("#scan-slices .nsewdrag").first.click()
    expect(page.locator("#scan-answer")).to_contain_text("Moved by the user")


def test_an_age_or_a_unit_given_after_the_upload_settles_the_unit(visit, tmp_path):
    head = simulated_photo(200, 0)
    write_mesh(head.with_vertices(head.vertices / 19), tmp_path / "head.ply")
    page = visit("/scan")
    upload(page, page.locator(".dropzone"), tmp_path / "head.ply")
    expect(page.get_by_role("alert")).to_contain_text("unit is unclear")
    page.get_by_text("If the unit is unclear").click()
    page.get_by_label("When scan 1 was").fill("2y")
    expect(page.locator("#scan-answer")).to_contain_text("read in inches")
    before = page.locator("#scan-table").inner_text()
    choose(page, "Unit of a mesh", "cm")
    expect(page.locator("#scan-table")).not_to_have_text(before, use_inner_text=True)
    page.get_by_label("The mesh is bone").press("Space")
    expect(page.locator("#scan-answer")).to_contain_text("A mesh of bone gives only")
    expect(page.locator("#scan-table")).not_to_contain_text("CVAI")
