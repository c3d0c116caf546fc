from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import Page, expect

from calvaria.engine.kinds import kind_named

from .accessibility import assert_accessible
from .support.browser import choose, click, saved, upload


def test_images_are_annotated_corrected_and_exported(
    visit: Callable[..., Page], tmp_path: Path
) -> None:
    page = visit("/annotate")
    page.get_by_role("button", name="Plates").click()
    kind_named("annotator").sample(tmp_path)
    (tmp_path / "broken.png").write_text("no picture")
    expect(page.locator("#annotate-answer")).to_contain_text("(simulated)")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Drop images here").click()
    chooser.value.set_files([tmp_path / "broken.png", tmp_path / "subject.png"])
    expect(page.locator("#annotate-tickets")).to_contain_text("no picture in PNG")
    summary = page.locator("#annotate-summary")
    expect(summary).to_contain_text("0 moved")
    before = pd.read_csv(saved(page, "Download CSV", tmp_path / "before.csv"))
    assert set(before.label) == {"model-labelled"}

    point = page.locator("#annotate-picture .shapelayer path").last
    page.locator("#annotate-picture").scroll_into_view_if_needed()
    page.wait_for_timeout(500)  # the plot is drawn again once it knows its size
    box = point.bounding_box()
    assert box
    scale = page.evaluate(
        "document.querySelector('#annotate-picture .js-plotly-plot')._fullLayout.xaxis._m"
    )
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 20, y + 4, steps=4)
    page.mouse.up()
    expect(summary).to_contain_text("1 moved")
    after = pd.read_csv(saved(page, "Download CSV", tmp_path / "after.csv"))
    assert list(after.label) == [*before.label[:-1], "moved by user"]
    shift = (after[["x", "y"]] - before[["x", "y"]]).iloc[-1]
    assert list(shift * scale) == pytest.approx([20, 4], abs=0.1)
    click(page, "Undo")
    expect(summary).to_contain_text("0 moved")
    choose(page, "Move a point", "B")
    page.get_by_label("Type x; y").fill("100,5; 80")
    page.get_by_label("Type x; y").press("Enter")
    expect(summary).to_contain_text("1 moved")
    page.get_by_label("Type x; y").fill("-5; 9999")
    page.get_by_label("Type x; y").press("Enter")
    expect(page.locator("#correct-tickets")).to_contain_text("off the image")
    upload(page, page.locator(".dropzone"), tmp_path / "subject.png")
    expect(summary).to_contain_text("0 moved")
    page.get_by_role("link", name="Build", exact=True).click()
    click(page, "Save on this server")
    expect(page.locator("#build-saved")).to_contain_text("Saved")
    page.get_by_role("link", name="Open it on Annotate").click()
    expect(summary).to_contain_text("0 moved")
    typed = pd.read_csv(saved(page, "Download CSV", tmp_path / "typed.csv"))
    assert typed.loc[1, ["x", "y"]].tolist() == [100.5, 80]
    assert list(typed.image.unique()) == ["subject.png", "subject.png (2)"]
    assert_accessible(page)
