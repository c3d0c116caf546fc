from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import calvaria.engine as engine
from calvaria.engine.child import Child, Sex
from calvaria.engine.clinic.assessment import assess
from calvaria.engine.clinic.case import Case, KeptScan
from calvaria.engine.cranium.orthotics import orthotic_measures
from calvaria.engine.geometry.sphere import icosphere
from calvaria.engine.io.dates import parse_date
from calvaria.engine.io.dicom_child import Patient
from calvaria.engine.io.meshes import write_mesh
from calvaria.engine.samples.scans import simulated_photo

PHOTO = simulated_photo(180, 8)


def test_change_is_measured_whatever_the_ages():
    larger = PHOTO.with_vertices(1.02 * PHOTO.vertices)
    table = pd.DataFrame(
        {
            "id": list("aaab"),
            "file": [larger, PHOTO, PHOTO, larger],
            "sex": "M",
            "age_months": [12, 3, 9, 9],
        }
    )
    change = engine.measure(table).frame["vault_change_mm"].astype(float)
    skin = engine.measure(PHOTO).reading.scan.skin.mesh
    vault = skin.vertices[:, 2] > 0.2 * skin.vertices[:, 2].max()
    true = np.average(
        0.02 * np.sum(skin.vertices * skin.vertex_normals, axis=1)[vault],
        weights=skin.vertex_areas[vault],
    )
    assert change.isna().tolist() == [False, True, False, True]
    assert change[2] == 0 and change[0] == pytest.approx(true, abs=0.1)


def test_quadrants_match_the_closed_form_and_swap_in_a_mirror():
    sphere = icosphere(5)
    x, y, z = sphere.vertices.T
    reach = np.column_stack([np.where(x > 0, 66, 60), np.where(y > 0, 80, 70), np.full(len(z), 95)])
    head = sphere.with_vertices(sphere.vertices * reach)
    found, mirrored = (
        orthotic_measures(head),
        orthotic_measures(head.with_vertices(head.vertices * [-1, 1, 1])),
    )
    slab = np.pi / 4 * 95 * (0.6 - (0.8**3 - 0.2**3) / 3) / 1000
    for end, length in (("front", 80), ("back", 70)):
        for side, other, width in (("left", "right", 60), ("right", "left", 66)):
            assert found[f"quadrant_{end}_{side}_ml"] == pytest.approx(
                slab * width * length, rel=0.003
            )
            assert mirrored[f"quadrant_{end}_{other}_ml"] == pytest.approx(
                found[f"quadrant_{end}_{side}_ml"]
            )
    assert found["posterior_symmetry_ratio"] == pytest.approx(100 * 60 / 66, abs=0.1)
    assert found["level5_cephalic_index"] == pytest.approx(100 * 126 / 150, abs=0.2)


def test_a_scan_that_may_be_another_childs_counts_for_nothing_until_it_is_confirmed():
    scan = engine.measure(PHOTO).reading.scan

    def assessed(*headers, confirmed=(), **facts):
        scans = (KeptScan.of("6mo", replace(scan, **header)) for header in headers)
        case = Case(scans=tuple(replace(one, confirmed=confirmed) for one in scans), **facts)
        return assess(case, engine.reference("who"), engine.reference("head"))

    boy, girl = ({"header": Child(sex)} for sex in Sex)
    first, second = ({"patient": Patient(id)} for id in "ab")
    born = {"patient": Patient(born=parse_date("2026-03-02"))}
    assert assessed(girl, sex="M").doubts == {0: {"sex": "Its header says a girl."}}
    assert assessed(girl, sex="M").latest("head") is None
    assert assessed(boy, girl).doubts.keys() == {1} and assessed(boy, girl).child.sex == Sex.MALE
    assert assessed(first, {}, second, first).doubts.keys() == {2}
    assert not assessed(born, birth_date="2 Mar 2026").doubts
    assert "2026-03-02" in assessed(born, birth_date="3 Feb 2026").doubts[0]["birth"]
    assert len(assessed(first, second, confirmed=("patient",)).readings) == 2
    later = assessed(born | girl, confirmed=("sex",), sex="M", birth_date="3 Feb 2026")
    assert later.doubts[0].keys() == {"birth"}
    assert "age of 5 weeks" in assessed({"header": Child(Sex.MALE, 40)}).queries[1, "when"]


def test_an_id_whose_scans_are_of_two_children_gets_no_change():
    table = pd.DataFrame({"id": "a", "file": [PHOTO, PHOTO], "sex": "M", "age_days": [100, 200]})
    for name, values in (("sex", ["M", "F"]), ("birth_date", ["2025-03-01", "2025-04-01"])):
        rows = engine.measure(table.assign(**{name: values})).frame
        assert rows["vault_change_mm"].isna().all()
        assert rows["note"].str.contains("this id has more than one").all()


def test_a_table_of_one_childs_scans_gives_the_course_report(command, tmp_path):
    for name, mesh in (("a", simulated_photo(120, 11)), ("b", simulated_photo(240, 4))):
        write_mesh(mesh, tmp_path / f"{name}.ply")
    rows = "id,file,sex,birth_date,date\nA7,a.ply,M,2026-01-10,2026-05-10\n{},b.ply,M,2026-01-10,2026-09-07\n"
    (tmp_path / "one.csv").write_text(rows.format("A7"))
    (tmp_path / "two.csv").write_text(rows.format("B2"))
    assert command("measure", tmp_path / "one.csv", "--report", tmp_path / "r.pdf")[0] == 0
    text = " ".join(
        " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages).split()
    )
    for words in (
        "A7",
        "2026-09-07",
        "beyond the repeatability",
        "For parents",
        "become more even",
    ):
        assert words in text
    assert (
        "one child" in command("measure", tmp_path / "two.csv", "--report", tmp_path / "s.pdf")[2]
    )
