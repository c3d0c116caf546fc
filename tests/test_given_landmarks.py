from dataclasses import replace

import numpy as np
import pytest

from calvaria.engine import InputError
from calvaria.engine.cranium.photo import measure_photo
from calvaria.engine.cranium.pose import Pose, find_pose
from calvaria.engine.geometry.frames import Similarity, rotation_about

from .test_photo import HEAD, PORTRAIT, SHAPE, SIZES

MARKS = {
    name: HEAD.anatomy.landmarks_of(SHAPE)[name]
    for name in ("sellion", "tragus_left", "tragus_right")
}
MOVE = Similarity(rotation_about(np.array([0.5, 0.2, 1.0])), np.array([90.0, -40, 10]), 1.0)


def swapped(marks):
    return marks | {"tragus_left": marks["tragus_right"], "tragus_right": marks["tragus_left"]}


def turned(marks):
    return {name: point * [-1, -1, 1] for name, point in marks.items()}


def assert_right(scan, marks):
    assert scan.measures["skin_circumference_mm"] == pytest.approx(SIZES[0], rel=0.005)
    for name, point in marks.items():
        assert scan.landmarks[name] == pytest.approx(point, abs=1e-3)


@pytest.mark.parametrize("move", [Similarity.identity(), MOVE])
def test_swapped_ears_and_the_other_frame_are_corrected_with_a_warning(move):
    mesh, marks = move.mesh(PORTRAIT), {name: move(point) for name, point in MARKS.items()}
    pose = find_pose(mesh)
    assert not measure_photo(mesh, marks, pose=pose).warnings
    for given, word in (
        (swapped(marks), "swapped"),
        (turned(marks), "RAS"),
        (turned(swapped(marks)), "; and"),
    ):
        scan = measure_photo(mesh, given, pose=pose)
        assert_right(scan, marks)
        assert word in scan.warnings[0]


def test_one_misplaced_ear_is_not_taken_for_the_other():
    with pytest.raises(InputError, match="do not lie where"):
        measure_photo(MOVE.mesh(PORTRAIT), {"tragus_right": MOVE(MARKS["tragus_left"])})


def test_landmarks_of_another_scan_are_refused():
    for shift in ([0, 0, 50], [400, 0, 0]):
        with pytest.raises(InputError, match="this scan's frame"):
            measure_photo(PORTRAIT, {name: point + shift for name, point in MARKS.items()})


def test_landmarks_rescue_an_uncertain_pose_and_cannot_turn_it_over():
    mesh, marks = MOVE.mesh(PORTRAIT), {name: MOVE(point) for name, point in MARKS.items()}
    found = find_pose(mesh)
    askew = Similarity(rotation_about(np.array([0, 0, 2.0])), np.zeros(3), 1.0)
    unsure = Pose(found.to_template.then(askew), found.misfit, margin=0.01)
    for pose in (unsure, replace(unsure, misfit=5.0)):
        for given in (marks, swapped(marks), turned(marks)):
            assert_right(measure_photo(mesh, given, pose=pose), marks)
