"""Files that Calvaria wrote from simulated data, in each format version. Never rewrite them.

The expected scores are those that the version which wrote each file gave.
"""

import base64
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from calvaria.engine import InputError, Result, project, reference, score
from calvaria.engine.child import Child, Sex
from calvaria.engine.clinic.assessment import assess
from calvaria.engine.clinic.case_files import read_case
from calvaria.engine.io.archive import pack, read_archive, unpack
from calvaria.engine.samples.humerus import humerus

from .sample_files import unzipped, zipped

STORED = Path(__file__).parent / "stored"
VISITS = pd.DataFrame(
    {
        "sex": ["M", "F", "M"],
        "age_days": [180, 400, 600],
        "head_cm": [43, 47, 46],
        "volume": [140, 150, 160],
        "site": ["A", "C", "new"],
        "bw": [3, 3.3, 4],
    }
)
PENTAGON = np.array([[11, 0], [3, 9.5], [-8, 6], [-8, -6], [3, -9.5]])


def stored(version, name):
    return STORED / f"version-{version}" / f"{name}.calvaria"


def kept(now, then):
    """Less the fields that are new."""
    if isinstance(then, dict):
        return {key: kept(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [kept(*pair) for pair in zip(now, then, strict=True)]
    return now


def edited(data, change):
    """An archive whose document's text has been changed."""
    members = unzipped(data)
    text = change(members["document.json"].decode())
    assert text != members["document.json"].decode()
    return zipped(members | {"document.json": text})


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_file_opens_whole(path):
    then = read_archive(path)
    opened = {"case": read_case, "result": Result.read}.get(then.kind, reference)(path)
    now = unpack(pack(then.kind, opened))
    np.testing.assert_equal(kept(now.content, then.content), then.content)


@pytest.mark.parametrize(
    ("version", "name", "column", "right"),
    [
        (1, "centiles", "head_z", [-0.264, 1.149, -1.329]),
        (2, "adapted", "head_z", [-0.936, 0.478, -1.87]),
        (2, "sites", "volume_z", [0.813, -2.248, -1.303]),
        (2, "signed", "volume_z", [-0.864, 0.414, 1.338]),
    ],
)
def test_stored_centiles_give_their_scores(version, name, column, right):
    visits = VISITS.assign(volume=[-3, 0, 2]) if name == "signed" else VISITS
    assert score(visits, stored(version, name))[column].tolist() == pytest.approx(right, abs=0.001)


def test_stored_groups_and_joints_give_their_scores():
    shape = project(stored(2, "grouped-shape"), PENTAGON).data
    assert shape["mahalanobis"] == pytest.approx(1.34696, abs=1e-4)
    assert shape["groups"]["a"]["score"] == pytest.approx(1.70258, abs=1e-4)
    grown = project(stored(2, "grouped-growth"), PENTAGON, age=50, to_age=150).data
    assert grown["points"][1] == pytest.approx([3.53463, 11.28944], abs=1e-4)
    assert grown["groups"]["a"]["score"] == pytest.approx(5.73042, abs=1e-4)
    worn = project(stored(2, "joint"), humerus(30, wear=3.0), side="R").data
    assert worn["restored_measures"]["thickness_mm"] == pytest.approx(20.03, abs=0.05)
    assert Result.read(stored(2, "result")).data["mahalanobis"] == pytest.approx(1.87793, abs=1e-4)


@pytest.mark.parametrize(
    ("version", "right", "modalities"),
    [
        (1, [-0.545, -0.857, 0.055, -0.507, 0.945], ["photo"]),
        (2, [0.805, 0.295, 0.811, 1.02, 0.5, np.nan], ["photo", "photo", "ct", "bone"]),
    ],
)
def test_a_stored_case_gives_its_scores(version, right, modalities):
    found = assess(read_case(stored(version, "case")), reference("who"), reference("head"))
    assert not found.errors
    assert found.results.scores.measures["head"].z == pytest.approx(right, abs=0.001, nan_ok=True)
    assert [one.scan.modality for one in found.case.scans] == modalities


def test_a_scan_of_version_1_keeps_all_that_it_held():
    first = read_case(stored(1, "case")).scans[0]
    data = base64.b64decode(first.data)
    assert first.scan.measures == json.loads(unzipped(data)["document.json"])["content"]["measures"]

    def from_dicom(text):
        document = json.loads(text)
        document["content"] |= {"sex": "M", "age": 56.0}
        return json.dumps(document)

    again = replace(first, data=base64.b64encode(edited(data, from_dicom)).decode())
    assert again.scan.header == Child(Sex.MALE, 56)


@pytest.mark.parametrize(
    ("version", "name", "old", "new", "cause"),
    [
        (2, "adapted", '"shift"', '"offset"', "version 2 has no “offset”"),
        (2, "adapted", '"origin": 0.0,', "", "“origin” is missing"),
        (1, "centiles", '"measure":', '"shift": 1, "measure":', "version 1 has no “shift”"),
        (2, "case", '"helmet"', '"helmets"', "version 2 has no “helmets”"),
    ],
)
def test_a_file_has_exactly_the_keys_of_its_version(tmp_path, version, name, old, new, cause):
    path = tmp_path / "edited.calvaria"
    path.write_bytes(
        edited(stored(version, name).read_bytes(), lambda text: text.replace(old, new))
    )
    with pytest.raises(InputError, match=cause):
        (read_case if name == "case" else reference)(path)
