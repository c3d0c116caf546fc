"""A child is the same child to every verb, by every route."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from calvaria.engine import InputError, fit, measure, project, reference, score, validate
from calvaria.engine.centiles.wording import format_z
from calvaria.engine.clinic.assessment import assess
from calvaria.engine.clinic.case import Case, KeptScan, Visit
from calvaria.engine.clinic.case_files import read_case
from calvaria.engine.cranium.scan import CIRCUMFERENCE
from calvaria.engine.cranium.skin import skin_measures
from calvaria.engine.io.meshes import read_mesh, write_mesh
from calvaria.engine.samples.children import simulated_clinic

from .support import records
from .support.browser import choose, click, go_to, saved, upload
from .support.cohorts import growing_pentagons
from .support.records import dicom_zip, kept, open_case, open_file, report_text

WHO, HEAD = reference("who"), reference("head")
# Born ten weeks early, and seen at 280 days.
PRETERM = {"sex": "M", "age": 280, "gestation": "30+0"}
OPTIONS = ("--sex", "M", "--age", "280d", "--gestation", "30+0")
CORRECTED = 210


@pytest.fixture
def photo(tmp_path):
    write_mesh(HEAD.anatomy.portrait(HEAD.model.shape(0, CORRECTED) * 1.02), tmp_path / "a.ply")
    return tmp_path / "a.ply"


def tape_of(photo):
    return measure(photo).data["measures"][CIRCUMFERENCE] / 10


def test_every_route_scores_a_preterm_child_at_the_same_corrected_age(command, photo, tmp_path):
    cm = tape_of(photo)
    right = WHO.at("head", 0, CORRECTED).z(10 * cm)[0]
    visits = pd.DataFrame({"sex": "M", "age_days": [280], "gestation": "30+0", "head_cm": cm})
    listed = visits.drop(columns="head_cm").assign(file=photo.name)
    listed.to_csv(tmp_path / "scans.csv", index=False)
    case = Case(sex="M", gestation="30+0", visits=(Visit("280d", str(cm)),))
    one, column = measure(photo, **PRETERM), f"{CIRCUMFERENCE}_z"
    found = {
        "a table": score(visits)["head_z"][0],
        "options": score(visits[["age_days", "head_cm"]], sex="M", gestation=30)["head_z"][0],
        "project who": project("who", visits[["head_cm"]], **PRETERM).frame["head_z"][0],
        "a record": assess(case, WHO, HEAD).results.scores.measures["head"].z[0],
        "one scan": one.data["scores"][CIRCUMFERENCE]["z"],
        "two scans": measure(photo, photo, **PRETERM).frame[column][1],
        "a table of scans": measure(tmp_path / "scans.csv").frame[column][0],
        "the command": json.loads(command("measure", photo, photo, *OPTIONS, "--json")[1])["rows"][
            0
        ][column],
        "a kept scan": assess(
            Case(sex="M", gestation="30+0", scans=(KeptScan.of("280d", one.reading.scan),)),
            WHO,
            HEAD,
        )
        .readings[0]
        .scores[CIRCUMFERENCE]
        .z,
    }
    assert found == pytest.approx(dict.fromkeys(found, right), abs=0.001)  # tables round to that

    heads = [
        one,
        project("head", **PRETERM),
        project("head", photo, **PRETERM),
        project("head", visits),
        project("head", visits[["age_days", "head_cm"]], sex="M", gestation="30+0"),
    ]
    assert [result.data["corrected_age_days"] for result in heads] == [CORRECTED] * len(heads)
    assert heads[1].data["measures"] == project("head", sex="M", age=CORRECTED).data["measures"]


def test_a_growth_model_of_points_corrects_age_when_fitting_projecting_and_validating(tmp_path):
    term = growing_pentagons()
    preterm = term.assign(age_days=term["age_days"] + 70, gestation="30+0")
    on_term, on_preterm = fit("growth", term), fit("growth", preterm)
    assert on_preterm.reference.model.mean == pytest.approx(on_term.reference.model.mean)
    young = term[["x", "y"]].to_numpy()[:5]
    early = project(on_term, young, age=80, to_age=220, gestation="30+0")
    assert early.data["corrected_age_days"] == 150
    assert early.points == pytest.approx(project(on_term, young, age=10, to_age=150).points)
    assert validate(on_term, preterm).data == validate(on_term, term).data


def test_centiles_are_fitted_and_validated_at_corrected_age():
    term = simulated_clinic(200).query("gestation == 40 and age_days < 600")
    preterm = term.assign(age_days=term["age_days"] + 70, gestation=30)
    fitted = fit("centiles", term)
    assert fit("centiles", preterm).reference.curves[0].tables[0] == pytest.approx(
        fitted.reference.curves[0].tables[0]
    )
    assert validate(fitted, preterm).data == validate(fitted, term).data


def test_the_correction_ends_at_two_years_for_the_head_as_for_the_chart():
    early, term = (project("head", sex="F", age="3y", gestation=g).data for g in (28, 40))
    assert early["measures"] == term["measures"]


def test_an_option_may_not_contradict_the_table(photo, tmp_path):
    visits = pd.DataFrame({"sex": "F", "age_days": [100], "gestation": 36, "head_cm": 39})
    for option in ({"sex": "M"}, {"gestation": 30}, {"age": 200}):
        with pytest.raises(InputError, match=f"another {next(iter(option))} than"):
            project("head", visits, **option)
    row = measure(visits.assign(file=photo), sex="M").frame.iloc[0]
    assert "own sex is used" in row["note"]


def test_a_gestation_in_one_row_of_a_child_without_an_id_holds_for_all():
    visits = pd.DataFrame({"sex": "M", "age_days": [200, 280], "head_cm": [41, 43]})
    assert (
        project("head", visits.assign(gestation=["30+0", ""])).data["corrected_age_days"]
        == CORRECTED
    )


@pytest.mark.parametrize("gestation", ["missing?", "about 30"])
def test_an_unreadable_gestation_is_never_taken_as_term(photo, gestation):
    cohort = pd.DataFrame({"file": [photo], "sex": "M", "age_days": 280, "gestation": gestation})
    row = measure(cohort).frame.iloc[0]
    assert "gestation" in row["note"] and f"{CIRCUMFERENCE}_z" not in row
    table = growing_pentagons()
    fitted = fit(
        "growth", table.assign(gestation=np.where(table["animal"] == "animal3", gestation, "40"))
    )
    assert {one.name.split()[0] for one in fitted.reviews if one.problem} == {"animal3"}


@pytest.mark.parametrize("size", [1.0, 1.15], ids=["typical", "held"])
@pytest.mark.parametrize("to_age", ["1y", "4y", "8y"])
def test_a_tape_and_a_photo_of_one_size_get_one_forecast(size, to_age):
    mesh = HEAD.anatomy.portrait(HEAD.model.shape(0, CORRECTED) * 1.02 * size)
    scanned = project("head", mesh, to_age=to_age, **PRETERM)
    tape = pd.DataFrame({"head_mm": [scanned.data["measures"][CIRCUMFERENCE]]})
    ours, theirs = (
        scanned.data["forecast"],
        project("head", tape, to_age=to_age, **PRETERM).data["forecast"],
    )
    assert ours.keys() == theirs.keys()
    assert ours["held"] == theirs["held"] == (size > 1)
    for field in ("measures", "ranges"):
        assert ours[field].get(CIRCUMFERENCE) == pytest.approx(theirs[field].get(CIRCUMFERENCE))
    if size == 1:  # the grown surface has the size that is stated
        assert tape_of(scanned.mesh) == pytest.approx(
            ours["measures"][CIRCUMFERENCE] / 10, rel=0.004
        )


def test_the_forecast_neither_jumps_nor_narrows_where_whos_curve_ends():
    case = Case(sex="M", visits=(Visit("6mo", "45"),))
    tape = (
        assess(case, WHO, HEAD).outlook.at(np.array([1850.0, 1860, 2000])).measures[CIRCUMFERENCE]
    )
    assert 0 < tape.expected[1] - tape.expected[0] < 0.5
    assert (np.diff(tape.high - tape.low) > -1).all()  # the two curves' SDs differ by a little


def test_the_chart_and_the_head_are_held_together():
    narrow = Visit("6mo", "43", head_length="160", head_width="104")
    assessment = assess(Case(sex="M", visits=(narrow,)), WHO, HEAD)
    assert assessment.outlook.held
    assert assessment.charts()["head"].fan is None


@pytest.mark.parametrize("gestations", [["missing?", ""], ["30+0", "40+0"]])
def test_a_gestation_in_doubt_withholds_all_of_the_childs_scores(gestations):
    visits = pd.DataFrame({"id": 1, "sex": "M", "age_days": [150, 180], "head_cm": [42, 43]})
    scored = score(visits.assign(gestation=gestations))
    assert scored["head_z"].isna().all() and scored["note"].str.contains("gestation").all()


def test_the_pages_the_report_and_the_downloads_give_pythons_scores(visit, photo, tmp_path):
    row = measure(photo, **PRETERM).frame.iloc[0]
    z = format_z(row[f"{CIRCUMFERENCE}_z"])
    page = visit("/scan")
    page.get_by_label("Boy", exact=True).check()
    page.get_by_label("Gestation").fill("30+0")
    upload(page, page.locator(".dropzone"), photo)
    page.get_by_label("When scan 1 was").fill("280d")
    expect(page.locator("#scan-answer")).to_contain_text(f"(z {z})")
    downloaded = pd.read_csv(saved(page, "Download CSV", tmp_path / "one.csv")).iloc[0]
    assert downloaded[row.index].dropna().to_dict() == row.replace("", None).dropna().to_dict()
    assert report_text(page, tmp_path).count(f"(z {z})") == 2  # as a scan, and as a visit
    case = read_case(saved(page, "Save", tmp_path / "case"))
    assert format_z(assess(case, WHO, HEAD).readings[0].scores[CIRCUMFERENCE].z) == z
    go_to(page, "Child")
    expect(page.locator("#answer")).to_contain_text(f"(z {z})")

    table = f"id,sex,age_days,gestation,head_cm\na,M,280,30+0,{tape_of(photo)}\nb,M,30,40,45"
    go_to(page, "Cohort")
    page.get_by_label("Or paste").fill(table)
    click(page, "Read the paste")
    exported = pd.read_csv(saved(page, "Export CSV", tmp_path / "scores.csv"))
    assert format_z(exported["head_z"][0]) == z


def test_child_scan_and_the_download_forecast_from_the_whole_record(visit, tmp_path):
    case = Case("A", "M", visits=(Visit("8mo", "49"),), scans=(kept(4),))
    right = assess(case, WHO, HEAD).outlook.at(np.array([365.25])).measures[CIRCUMFERENCE]
    assert right.expected[0] > 500  # the scan alone would give about 460
    page = visit()
    open_case(page, case, tmp_path)
    page.get_by_label("Grow it anyway").check()
    for name in ("Child", "Scan"):
        if name == "Scan":
            go_to(page, name)
            choose(page, "Show", "Forecast")
        slider = page.get_by_role("slider", name="Age")
        expect(page.locator(".viewer-caption")).to_contain_text("round")
        expect(page.locator(".viewer")).to_contain_text("10 y")
        for _ in range(8):  # a month a step, from 4 months
            slider.press("ArrowRight")
        expect(page.locator(".viewer-label")).to_have_text("12 months")
        expect(page.locator(".viewer-caption")).to_contain_text(f"{right.expected[0] / 10:.1f} cm")
    grown = read_mesh(saved(page, "Download the surface", tmp_path / "grown.ply"))
    level = kept(4).scan.to_head.mesh(grown)
    assert skin_measures(level)[CIRCUMFERENCE] == pytest.approx(right.expected[0], rel=0.005)


def test_the_page_the_report_and_the_downloads_tell_of_the_chosen_scans(visit, tmp_path):
    scans = tuple(kept(months, 16 - 1.5 * months) for months in (4, 5, 6, 7, 9))
    cvai = [one.scan.measures["cvai_percent"] for one in scans]
    page = visit("/scan")
    open_case(page, Case("A", "M", scans=scans), tmp_path)
    for shown, against in ((2, 1), (0, 4)):
        names = [f"{one.name}, at {one.when[0]} months" for one in (scans[shown], scans[against])]
        choose(page, "Scan", names[0])
        choose(page, "Compared with", names[1])
        then, now = (cvai[index] for index in sorted((shown, against)))
        words = [", against ".join(names), f"CVAI went from {then:.1f}% to {now:.1f}%"]
        report = report_text(page, tmp_path)
        for text in words:
            expect(page.locator("#scan-answer")).to_contain_text(text)
            assert text in report
        assert f"In the scan at {scans[shown].when[0]} months" in report  # for the parents
        expect(page.locator("#scan-answer .tiles")).to_contain_text(f"{cvai[shown]:.1f}%")
        row = pd.read_csv(saved(page, "Download CSV", tmp_path / "row.csv")).iloc[0]
        assert (row["file"], row["cvai_percent"]) == (scans[shown].name, round(cvai[shown], 2))
        surface = read_mesh(saved(page, "Download the surface", tmp_path / "surface.ply"))
        own = scans[shown].scan
        assert surface.vertices == pytest.approx(
            own.to_head.inverse(own.skin.mesh.vertices), abs=0.01
        )
    choose(page, "Show", "Change")
    expect(page.locator(".viewer-caption")).to_contain_text("Movement outwards")


def test_a_tape_and_a_scan_of_one_day_are_one_measurement(visit):
    page = visit()
    open_file(page, Path(__file__).parent / "stored/version-1/case.calvaria", "Simulated sample")
    for tape, size in (("42.9", "44.7 cm"), ("44.9", "44.9 cm")):
        page.get_by_label("Head (cm)").last.fill(tape)
        expect(page.locator("#answer .answer-lead")).to_contain_text(size)
        expect(page.locator(".viewer-caption")).to_contain_text(size)
        expect(page.locator("main")).not_to_contain_text("duplicate")


def test_clinicians_and_parents_are_told_of_the_same_change(visit, tmp_path):
    page = visit("/scan")
    open_case(page, Case("A", "M", scans=(kept(5, 6), kept(7, -6))), tmp_path)
    expect(page.locator("#scan-answer")).to_contain_text("on the other side, which is beyond")
    report = report_text(page, tmp_path)
    assert "the flatter side has changed" in report and "not clearly changed" not in report


def test_many_children_give_the_same_table_on_the_page_and_by_command(visit, command, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    paths = [dicom_zip(folder / "ct.zip"), records.photo(folder, 6), folder / "broken.ply"]
    paths[-1].write_text("not a mesh")
    page = visit("/scan")
    upload(page, page.get_by_role("button", name="Measure many children"), *paths)
    ours = pd.read_csv(saved(page, "Export CSV", tmp_path / "page.csv"))
    assert command("measure", folder, "-o", tmp_path / "command.csv")[0] == 0
    theirs = pd.read_csv(tmp_path / "command.csv")
    theirs["file"] = [Path(name).name for name in theirs["file"]]
    pd.testing.assert_frame_equal(ours, theirs)
    assert ours[f"{CIRCUMFERENCE}_z"].notna().tolist() == [False, False, True]  # from its header
    projected = project("head", folder).frame
    assert projected[f"{CIRCUMFERENCE}_z"][2] == ours[f"{CIRCUMFERENCE}_z"][2]

    (listing := folder / "scans.csv").write_text("id,file,sex,age_days\nb,at-6.ply,M,183")
    click(page, "Clear")
    upload(page, page.get_by_role("button", name="Measure many children"), listing, paths[1])
    expect(page.locator("#scan-list")).to_contain_text("183")
    ours = pd.read_csv(saved(page, "Export CSV", tmp_path / "page.csv"))
    assert (
        ours[f"{CIRCUMFERENCE}_z"].tolist() == measure(folder).frame[f"{CIRCUMFERENCE}_z"].tolist()
    )
