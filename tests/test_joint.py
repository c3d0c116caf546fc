from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from calvaria.engine import fit, project, validate
from calvaria.engine.cohorts.joints import NO_SIDE, read_joint
from calvaria.engine.cohorts.members import Member, parse_side
from calvaria.engine.errors import InputError
from calvaria.engine.geometry.distances import surface_distance
from calvaria.engine.geometry.frames import Similarity, rotation_about
from calvaria.engine.geometry.volume import Volume
from calvaria.engine.io.archive import pack, unpack
from calvaria.engine.io.images import write_volume
from calvaria.engine.io.meshes import FORMATS, read_mesh, write_mesh
from calvaria.engine.io.voxels import LPS_TO_RAS
from calvaria.engine.joints import dome
from calvaria.engine.joints.measures import measure
from calvaria.engine.joints.reference import JointReference
from calvaria.engine.joints.thresholds import Thresholds
from calvaria.engine.kinds.joint import KIND
from calvaria.engine.kinds.joint.projection import MIRRORED
from calvaria.engine.samples.humerus import humerus

from .support.inputs import femur_cohort


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joint")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALVARIA_HOME", str(folder / "home"))
        return folder, fit("joint", KIND.sample(folder).cohort, simulated=True)


def read_head(file, landmarks, side):
    return read_joint(Member("", "", file, left=parse_side(side), landmarks=landmarks))


def saved(mesh, path):
    write_mesh(mesh, path)
    return path


def points_file(points, path):
    np.savetxt(path, points, delimiter=",", header="x,y,z", comments="")
    return path


def test_a_hemisphere_has_known_measures_and_overlap():
    radii = np.full(len(dome.rays().vertices), 20.0)
    assert measure(radii) == pytest.approx([20, 40, 40, 20, 20, 20, 20], abs=0.1)
    assert dome.dice(radii, radii / 2) == pytest.approx(2 / 9)
    assert dome.solid(radii).volume() == pytest.approx(2 / 3 * np.pi * 20**3, rel=0.01)
    oval = 1 / np.linalg.norm(dome.rays().vertices / [25, 22, 18], axis=1)
    assert dome.best_ellipsoid(oval)[1] == pytest.approx([25, 22, 18])
    assert dome.zero_level(dome.distance_map(oval)) == pytest.approx(oval, abs=0.1)


def test_the_reference_round_trips_without_ids(built):
    reference = built[1].reference
    packed = pack("joint", reference, compress=False)
    assert b"humerus-" not in packed
    assert unpack(packed).restored(JointReference).validation.figures["dice"]["model"] > 0.95
    shown = KIND.exhibit(reference)
    assert shown.modes.shape == (len(shown.shares), *shown.mean.shape)
    assert all(len(review.scores) == len(shown.shares) for review in built[1].reviews)


def test_pose_and_side_change_nothing(tmp_path):
    move = Similarity(rotation_about(np.array([1.0, 2.0, 0.5])), np.array([90.0, -40, 300]))
    right = read_head(saved(humerus(20), tmp_path / "r.ply"), None, "right")[0]
    bone = move.mesh(humerus(20, left=True))
    left = read_head(saved(bone, tmp_path / "l.stl"), None, "L")[0]
    assert dome.dice(right.radii, left.radii) > 0.98
    assert surface_distance(left.on_bone(dome.dome(left.radii)).vertices, bone).max() < 0.1
    assert left.on_bone(dome.solid(left.radii)).volume() > 0


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_worn_head_is_restored_and_written_closed(built, tmp_path, suffix):
    shown = project(built[1].reference, built[0] / "subject.ply", side="R")
    shown.write(path := tmp_path / f"head{suffix}")
    assert b"for research only" in path.read_bytes()[:3000]
    assert trimesh.load_mesh(path).is_watertight
    top = read_mesh(path).vertices
    top = top[top @ [-1, 0, 1] > 15]
    assert surface_distance(top, humerus(12)).max() < 0.7
    assert surface_distance(top, humerus(12, wear=3)).max() > 2
    assert shown.data["centiles"] == {}


def test_a_hole_is_filled_and_only_a_whole_head_is_ranked(built, tmp_path):
    reference, bone = built[1].reference, humerus(21)
    real = replace(reference, provenance=replace(reference.provenance, evidence="fitted"))
    holed = bone.part(np.linalg.norm(bone.centres - [-17, 0, 17], axis=1) > 12)[0]
    whole, filled = (project(real, saved(mesh, tmp_path / "b.ply")).data for mesh in (bone, holed))
    assert whole["restored_share"] == 0
    assert NO_SIDE in whole["warnings"]
    assert (len(whole["centiles"]), len(filled["centiles"])) == (7, 0)
    assert filled["measures"] == pytest.approx(whole["measures"], abs=1)


@pytest.mark.parametrize("ct", [False, True])
def test_an_image_with_neck_points_in_lps(built, tmp_path, ct):
    x, y, z = np.indices((60, 60, 110)) - np.array([28.0, 30, 80])[:, None, None, None]
    depth = np.maximum(
        22 - np.sqrt(x**2 + y**2 + z**2), np.minimum(10 - np.hypot(x + z / 4, y), -z)
    )
    values = np.select([depth > 3, depth > 0], [80, 900], -20) if ct else depth > 0
    centre = np.array([50.0, 20, 0])
    volume = Volume(values.astype(np.int16), centre - [28, 30, 80], np.eye(3))
    write_volume(volume, image := tmp_path / "bone.nii.gz")
    ring = centre + np.array([[21.6, 0, 4], [0, 21.6, 4], [-21.6, 0, 4], [0, -21.6, 4]])
    neck = points_file(LPS_TO_RAS(ring), tmp_path / "neck.csv")
    shown = project(built[1].reference, image, landmarks=neck, side="R")
    assert shown.data["measures"]["thickness_mm"] == pytest.approx(18, abs=0.7)
    assert shown.data["neck_plane"]["origin"] == pytest.approx([-50, -20, 4], abs=0.3)
    assert measure(read_head(image, None, "R")[0].radii)[1] == pytest.approx(44, abs=1)


def test_bad_input_is_named_and_the_rest_go_on(built, tmp_path):
    bone = built[0] / "humerus-0.ply"
    line = points_file(np.outer(range(5), [1, 2, 3]), tmp_path / "line.csv")
    with pytest.raises(InputError, match=r"line\.csv.*collinear"):
        read_head(bone, line, "R")
    with pytest.raises(InputError, match="Write L, R"):
        read_head(bone, None, "both")
    (tmp_path / "bad.ply").write_text("no mesh")
    rows = [f"{n},{built[0]}/humerus-{n}.ply,{'RL'[n % 2]}" for n in range(5)]
    (table := tmp_path / "c.csv").write_text("\n".join(["id,file,side", *rows, "9,bad.ply,R"]))
    assert [r.name for r in fit("joint", table).reviews if r.problem] == ["bad.ply"]
    assert validate(built[1].reference, table).figures["heads"] == 5


def test_real_humeri_are_cut_at_a_plausible_neck(data):
    for file in (data / "bones" / "humeri").glob("*.stl"):
        thickness, *chords = measure(read_head(file, None, "R")[0].radii)[:3]
        assert 0.35 < thickness / np.mean(chords) < 0.48


def test_real_femoral_heads(data, tmp_path):
    reference = fit("joint", femur_cohort(data, tmp_path / "c.csv")).reference
    figures = reference.validation.figures
    assert (figures["heads"], figures["subjects"]) == (35, 19)
    assert figures["dice"]["model"] > 0.95
    assert figures["restoration_gain_over_ellipsoid_mm"][0] > 0
    for file in (data / "bones" / "humeri").glob("*.stl"):
        with pytest.raises(InputError, match="unlike the bones"):
            project(reference, file, side="R")


def test_intact_femora_that_were_left_out_are_told_of_no_wear(data, tmp_path):
    unseen = ["z035_Femur_R", "z036_Femur_L", "z046_Femur_L"]
    table = femur_cohort(data, tmp_path / "c.csv")
    owners = tuple(name[:4] for name in unseen)
    table.write_text(
        "\n".join(r for r in table.read_text().split("\n") if not r.startswith(owners))
    )
    reference = fit("joint", table).reference
    for name in unseen:
        shown = project(reference, data / "bones" / "femora" / f"{name}.ply", side=name[-1])
        assert shown.data["restored_share"] == 0


def test_a_bone_of_another_build_is_refused(built, tmp_path):
    ball = trimesh.creation.icosphere(4, 23)
    ring = np.array([[20.7, 0, -10], [0, 20.7, -10], [-20.7, 0, -10], [0, -20.7, -10]])
    shaft = trimesh.creation.cylinder(8, segment=[[0, 0, -15], [20, 0, -90]])
    shaft.vertices[shaft.vertices[:, 2].argmax()] = ball.vertices[ball.vertices[:, 2].argmin()]
    with pytest.raises(InputError, match=r"unlike the bones.* 7\d% as thick"):
        project(built[1].reference, ball + shaft, landmarks=ring, side="R")
    small = humerus(20).with_vertices(0.7 * humerus(20).vertices)
    with pytest.raises(InputError, match=r"small\.ply” is unlike the bones.* mm wide"):
        project(built[1].reference, saved(small, tmp_path / "small.ply"), side="R")


def test_only_what_passes_the_thresholds_is_reported(built):
    reference, worn = built[1].reference, built[0] / "subject.ply"
    wary = replace(reference, thresholds=Thresholds(wear=5, mirroring=1e6))
    assert project(reference, worn, side="R").data["restored_share"] > 0.05
    assert project(wary, worn, side="R").data["restored_share"] == 0
    assert MIRRORED in project(reference, humerus(20), side="L").data["warnings"]
    assert MIRRORED not in project(wary, humerus(20), side="L").data["warnings"]


def test_thresholds_follow_the_left_out_heads():
    measures, rising = np.tile([20.0, 40, 40, 20, 20, 20, 20], (79, 1)), np.arange(1.0, 80)
    # The 78th of 79 values is passed by 2 in 80 new ones.
    alike = Thresholds.of(rising, rising, measures, rising)
    assert (alike.wear, alike.mirroring, alike.proportion) == pytest.approx((78, 78, 1.25))
    measures[:, 0] *= np.exp(0.2 * (-1) ** rising)
    varied = Thresholds.of(rising, rising, measures, rising)
    assert np.log(varied.proportion) == pytest.approx(2.64 * 0.2, rel=0.03)  # t at 99.5%


def test_a_small_or_worn_cohort_and_an_older_reference_are_warned_of(built, tmp_path):
    files = [*(built[0] / f"humerus-{n}.ply" for n in range(8)), tmp_path / "worn.ply"]
    saved(humerus(30, wear=5), files[-1])
    rows = [f"{n},{file},{'RL'[n % 2]}" for n, file in enumerate(files)]
    (table := tmp_path / "c.csv").write_text("\n".join(["id,file,side", *rows]))
    fitted = fit("joint", table)
    assert "only 9 subjects" in fitted.warnings[0]
    assert "worn.ply” looks worn" in fitted.warnings[1]
    assert "only 9 subjects" in project(fitted.reference, files[0], side="R").data["warnings"][0]
    older = Path(__file__).parent / "stored" / "version-1" / "joint.calvaria"
    shown = project(older, built[0] / "subject.ply", side="R").data
    assert shown["restored_share"] > 0.05
    assert any("Fit it again" in warning for warning in shown["warnings"])


def test_a_written_head_can_be_projected_again(built, tmp_path):
    first = project(built[1].reference, built[0] / "humerus-0.ply", side="R")
    first.write(path := tmp_path / "head.stl")
    again = project(built[1].reference, path, side="R").data
    assert again["measures"] == pytest.approx(first.data["measures"], abs=1.5)
    assert "too little shaft" in again["warnings"][0]
