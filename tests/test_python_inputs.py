"""What a program may hand to the Python API: it is used as meant, or refused with the cause."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from calvaria.engine import InputError, fit, measure, project, score
from calvaria.engine.io.meshes import write_mesh
from calvaria.engine.samples.ct import simulated_ct
from calvaria.engine.samples.scans import simulated_photo

from .test_groups import PENTAGON, cohort

PHOTO = simulated_photo(180, 8)
VISITS = pd.DataFrame(
    {"id": "a", "sex": "M", "age_days": [60, 120, 180], "head_cm": [39, 42.5, 45.5]}
)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_a_pair_of_vertices_and_faces_is_one_mesh(form):
    pair, told = (form(PHOTO.vertices), form(PHOTO.faces)), {"sex": "M", "age": 180}
    assert project("head", pair, **told).data == project("head", PHOTO, **told).data
    assert len(project("head", (pair, pair), **told).frame) == len(measure([pair, pair]).frame) == 2


def test_many_subjects_refuse_one_set_of_landmarks():
    for verb in (measure, lambda *given, **told: project("head", *given, **told)):
        with pytest.raises(InputError, match="no use for: landmarks"):
            verb([PHOTO, PHOTO], sex="M", age=180, landmarks="missing.csv")


@pytest.mark.parametrize(
    "table",
    [
        VISITS.set_index(["id", "age_days"]),
        VISITS.set_axis(
            pd.MultiIndex.from_tuples([("id", ""), ("sex", ""), ("age", "days"), ("head", "cm")]),
            axis=1,
        ),
        VISITS.assign(tags=[["a"], [], {"b": 1}]),
    ],
    ids=["index", "columns", "lists"],
)
def test_any_dataframe_gives_the_plain_ones_scores(table):
    for column in ("head_z", "head_drift_z"):
        np.testing.assert_array_equal(score(table)[column], score(VISITS)[column])


def test_every_verb_reads_the_levels_of_an_index():
    scans = pd.DataFrame({"id": "a", "file": [PHOTO, PHOTO], "sex": "M", "age_days": [170, 190]})
    columns = ["sex", "skin_circumference_mm_z", "vault_change_mm"]
    assert (
        measure(scans.set_index(["id", "sex"])).frame[columns].equals(measure(scans).frame[columns])
    )
    indexed = fit("shape", cohort().set_index(["id", "landmark"])).reference
    assert indexed.mean == pytest.approx(fit("shape", cohort()).reference.mean)


def test_a_folder_is_measured_alike_with_its_last_result_in_it(command, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name in "ab":
        write_mesh(PHOTO, folder / f"{name}.ply")
    first, second = (command("measure", folder, "-o", folder / "out.csv") for _ in range(2))
    assert first == second and first[0] == 0


def test_a_tape_error_has_a_unit_or_is_plainly_millimetres(command, tmp_path):
    VISITS.to_csv(tmp_path / "visits.csv", index=False)
    right = score(VISITS, tape_error=4)["head_drift_z"][2]
    assert score(VISITS, tape_error="0.4cm")["head_drift_z"][2] == right
    assert str(right) in command("score", tmp_path / "visits.csv", "--tape-error", 0.4)[1]
    for given, cause in ((0.4, 'write "0.4cm"'), ("wide", "not a number"), ("4 m", "outside")):
        with pytest.raises(InputError, match=cause):
            score(VISITS, tape_error=given)


def test_no_result_writes_over_its_input(tmp_path):
    write_mesh(PHOTO, scan := tmp_path / "a.ply")
    VISITS.to_csv(visits := tmp_path / "visits.csv", index=False)
    (listing := tmp_path / "scans.csv").write_text("id,file\na,a.ply")
    model = fit("shape", cohort(), file := tmp_path / "model.calvaria")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    for result, path in (
        (measure(scan), scan),
        (measure(listing), listing),
        (measure(tmp_path), listing),
        (project("head", tmp_path), listing),
        (project("who", visits), visits),
        (project("head", scan, sex="M", age=180, to_age=300), scan),
        (project(file, PENTAGON), file),
    ):
        with pytest.raises(InputError, match="is an input"):
            result.write(path)
    assert before == {path: path.read_bytes() for path in before}
    model.write(file)  # its own earlier output is no input


def test_an_id_with_too_many_visits_is_told_so():
    ages = np.arange(1001)
    table = pd.DataFrame({"id": 1, "sex": "M", "age_days": ages, "head_cm": 36 + ages / 80})
    assert score(table)["note"].str.contains("over 1,000 visits").all()
    assert score(table[1:])["head_drift_z"][1:].notna().all()


def test_a_mesh_of_bone_is_a_modality_of_its_own():
    assert measure(PHOTO, bone=True).data["modality"] == "bone"


def test_an_mha_without_an_orientation_names_no_side_of_an_object(tmp_path):
    volume = simulated_ct(0, 240, seed=11, tilt=0).volume.coarsened(2)
    values = np.pad(volume.values.clip(-1000, 100) + 1000, 12).astype("<i2")  # as an MRI
    z, y = (np.array(values.shape[:2]) * [0.68, 0.6]).astype(int)
    centre = np.array([z, y, np.flatnonzero(values[z, y] > 500)[-1] + 4])
    offsets = (np.indices(values.shape).T - centre) * volume.spacing
    values[np.linalg.norm(offsets, axis=-1).T < 14] = 1040
    sizes, spacing = (" ".join(map(str, one[::-1])) for one in (values.shape, volume.spacing))
    header = f"NDims = 3\nDimSize = {sizes}\nElementSpacing = {spacing}\nElementType = MET_SHORT\n"
    path = tmp_path / "head.mha"
    path.write_bytes(f"{header}ElementDataFile = LOCAL\n".encode() + values.tobytes())
    data = measure(path, sex="M", age=240).data
    assert any("not head" in text and "side" in text for text in data["warnings"])
    assert not re.search("left(?! out)|right", json.dumps(data))
