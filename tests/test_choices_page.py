"""On the research pages, a choice belongs to its file or its model, and is kept with it."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from calvaria.engine import fit, reference
from calvaria.engine.kinds import kind_named

from .support.browser import choose, chosen, click, go_to, holding, saved, upload
from .test_groups import PENTAGON, cohort
from .test_sites import cohort as of_sites


def bring(page, path):
    """Import a reference on Build or Norms."""
    if not (button := page.get_by_role("button", name="Choose a file")).is_visible():
        page.get_by_text("Import your own reference").click()
    upload(page, button, path)


@pytest.fixture(scope="module")
def plates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plates")
    fit(
        "annotator",
        kind_named("annotator").sample(folder).cohort,
        folder / "a.calvaria",
        title="Six",
    )
    return folder


def test_an_answer_about_one_table_is_not_applied_to_the_next(visit, tmp_path):
    page = visit("/norms")
    for name, median, sex in (("one", 33.9, "girls"), ("two", 34.5, "boys")):
        rows = "".join(f"{months},1,{median + months},0.03\n" for months in range(7))
        (tmp_path / f"{name}.csv").write_text("age_months,L,M,S\n" + rows)
        bring(page, tmp_path / f"{name}.csv")
        expect(page.get_by_role("alert")).to_contain_text(re.compile(f"“{name}.csv”.*sex"))
        choose(page, "The table is for", sex)
        expect(page.locator("#norm-caption")).to_contain_text(name)
        expect(page.get_by_label(sex.capitalize(), exact=True)).to_be_checked()
    choose(page, "Reference", "CDC")
    choose(page, "Measure", "Weight")
    page.get_by_label("Girls", exact=True).check()
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_label("Boys", exact=True)).to_be_checked()
    go_to(page, "Cohort")
    go_to(page, "Norms")
    expect(page.locator("#norm-chart")).to_contain_text("Weight (kg)")
    expect(chosen(page, "Reference")).to_have_text("CDC")


def test_a_subjects_fields_stay_with_its_model_and_its_file(visit, tmp_path):
    page = visit("/build")
    for title in ("Left and right", "Another"):
        fit("shape", cohort(), tmp_path / "model.calvaria", title=title)
        bring(page, tmp_path / "model.calvaria")
        expect(page.locator("#build-sources")).to_contain_text(title)
    for name in ("first", "second"):
        pd.DataFrame(PENTAGON, columns=["x", "y"]).to_csv(tmp_path / f"{name}.csv", index=False)
    go_to(page, "Shapes")
    choose(page, "Reference", "Left and right")
    side, answer = page.get_by_role("textbox", name="Side"), page.locator("#subject-answer")
    side.fill("L")
    upload(page, page.locator(".dropzone"), tmp_path / "first.csv")
    expect(answer).to_contain_text("From “first.csv”")
    mirrored = answer.locator(".answer-lead").inner_text()
    choose(page, "Reference", "Another")
    expect(side).to_have_value("")
    expect(answer).to_be_hidden()
    choose(page, "Reference", "Left and right")
    go_to(page, "Cohort")
    go_to(page, "Shapes")
    expect(answer).to_contain_text(mirrored)
    expect(side).to_have_value("L")
    upload(page, page.locator(".dropzone"), tmp_path / "second.csv")
    expect(side).to_have_value("")
    expect(answer).to_contain_text("From “second.csv”")
    expect(answer).not_to_contain_text(mirrored)


def test_build_is_as_it_was_left_and_a_title_goes_to_no_other_model(visit, tmp_path):
    of_sites(600)[0].to_csv(tmp_path / "sites.csv", index=False)
    page, title = visit("/build"), "Three sites"
    choose(page, "Method", "LMS: smooth curves of skew, median and spread")
    click(page, "Try a simulated cohort")
    with holding(page, "**/uploads/*/*"):  # it arrives while another page is open
        upload(page, page.locator(".dropzone"), tmp_path / "sites.csv")
        typed = {"Title": title, "Column to fit": "volume", "Column of sites": "site"}
        for label, text in typed.items():
            page.get_by_label(label, exact=True).fill(text)
        go_to(page, "Cohort")
    go_to(page, "Build")
    click(page, "Build")
    expect(page.locator("#build-sources")).to_contain_text(title)
    page.get_by_label("Save under another title").fill("Not the sample's")
    choose(page, "Reference", sample := "Simulated clinic (built in this session)")
    expect(page.get_by_label("Save under another title")).to_have_value("")
    assert reference(saved(page, "Download", tmp_path / "sample")).title == "Simulated clinic"
    choose(page, "Kind", "A growth model of a shape")
    go_to(page, "Cohort")
    page.reload()
    go_to(page, "Build")
    expect(page.locator("#build-uploaded")).to_contain_text("“sites.csv” is ready")
    expect(chosen(page, "Kind")).to_have_text("A growth model of a shape")
    expect(chosen(page, "Reference")).to_have_text(sample)
    assert {label: page.get_by_label(label, exact=True).input_value() for label in typed} == typed
    upload(page, page.locator(".dropzone"), tmp_path / "sites.csv")
    for label in typed:
        expect(page.get_by_label(label, exact=True)).to_have_value("")


def move_point(page, name, place):
    choose(page, "Move a point", name)
    page.get_by_label("Type x; y").fill(place)
    page.get_by_label("Type x; y").press("Enter")


def test_films_queue_and_their_corrections_outlast_undo_and_the_annotator(visit, plates, tmp_path):
    page = visit("/build")
    bring(page, plates / "a.calvaria")
    page.get_by_role("link", name="Open it on Annotate").click()
    with holding(page, "**/jobs/*"):
        for name in ("1.png", "2.png"):
            upload(page, page.get_by_role("button", name="Drop images here"), plates / name)
    summary = page.locator("#annotate-summary")
    expect(summary).to_contain_text("“2.png”")
    move_point(page, "A", "10; 20")
    move_point(page, "B", "30; 40")
    expect(summary).to_contain_text("2 moved")
    click(page, "Undo")
    expect(summary).to_contain_text("1 moved")
    click(page, "Redo")
    expect(summary).to_contain_text("2 moved")

    go_to(page, "Build")
    page.get_by_text("Saved references", exact=True).click()
    choose(page, "Saved as", "Six")
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Remove")
    expect(page.locator("#saved-tickets")).to_contain_text("Removed")
    go_to(page, "Annotate")
    expect(summary).to_contain_text("2 moved")
    table = pd.read_csv(saved(page, "Download CSV", tmp_path / "points.csv"))
    assert list(table.image.unique()) == ["1.png", "2.png"]
    moved = table.query("label == 'moved by user'")[["image", "x", "y"]]
    assert moved.to_numpy().tolist() == [["2.png", 10, 20], ["2.png", 30, 40]]
