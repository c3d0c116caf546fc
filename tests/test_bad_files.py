"""Empty, truncated and oversized files of every type get a clear refusal."""

import gzip
import json
import multiprocessing
import re
import struct
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import SimpleITK as sitk

from calvaria.engine import InputError, reference, score
from calvaria.engine.io import archive, images, landmarks, meshes, pictures, sheets
from calvaria.engine.io.archive import pack, restore, unpack
from calvaria.engine.shapes.model import LinearModel

from .sample_files import (
    VOXELS,
    assert_clear,
    dicom,
    dicom_series,
    excel,
    open_document,
    samples,
    unzipped,
    zipped,
)

STATE_NO_LENGTH = {"visits.csv", "visits.tsv", "lms.csv", "points.csv", "points.fcsv", "ball.obj"}
MEMORY = 3 * 2**30


def refusal(folder, name, data):
    (folder / name).write_bytes(data)
    with pytest.raises(InputError) as refused:
        samples()[name].read(folder / name)
    assert_clear(refused.value, folder / name)
    return str(refused.value)


def edited(name, old, new):
    assert old in samples()[name].data
    return samples()[name].data.replace(old, new, 1)


@pytest.mark.parametrize("name", samples())
def test_the_whole_file_is_read_and_an_empty_one_refused(tmp_path, name):
    assert "is empty" in refusal(tmp_path, name, b"")
    (tmp_path / name).write_bytes(samples()[name].data)
    samples()[name].read(tmp_path / name)


@pytest.mark.parametrize("name", sorted(samples().keys() - STATE_NO_LENGTH))
def test_truncated(tmp_path, capfd, name):
    data = samples()[name].data
    for share in (0.01, 0.1, 0.3, 0.5, 0.7, 0.8 if name.startswith("points") else 0.97):
        assert f"“{name}”" in refusal(tmp_path, name, data[: 1 + int(share * len(data))])
    assert capfd.readouterr() == ("", "")


def test_a_series_with_a_slice_cut_anywhere_after_its_preamble(tmp_path):
    series, victim = dicom_series(), "I0"
    for length in [*range(220, 900, 37), len(series[victim]) - 20]:
        data = zipped(series | {victim: series[victim][:length]})
        assert f"“{victim}” is damaged" in refusal(tmp_path, "series.zip", data)


@pytest.mark.parametrize("name", ["ct.nii.gz", "packed.nrrd", "packed.mha"])
def test_a_changed_bit_in_compressed_voxels(tmp_path, name):
    data = bytearray(samples()[name].data)
    data[len(data) // 2] ^= 1
    assert "damaged" in refusal(tmp_path, name, data)


@pytest.mark.parametrize("kind", ["i1", "u2", "i4", "u8", "f8"])
def test_mha_is_read_as_itk_reads_the_same_image_from_nrrd(tmp_path, kind):
    image = sitk.GetImageFromArray(VOXELS[:, :20].astype(kind))
    image.SetOrigin([3, -4, 5])
    image.SetSpacing([0.5, 1, 2])
    image.SetDirection(sitk.VersorTransform([1, 2, 3], 0.5).GetMatrix())
    for name in ("a.mha", "a.nrrd"):
        sitk.WriteImage(image, tmp_path / name, useCompression=kind == "u2")
    ours, itks = (images.read_image(tmp_path / name).volume for name in ("a.mha", "a.nrrd"))
    for part in ("values", "origin", "steps"):
        np.testing.assert_allclose(getattr(ours, part), getattr(itks, part), atol=1e-12)


def test_a_reference_whose_parts_do_not_fit():
    content = unpack(pack("", LinearModel.fit(np.eye(4)))).content
    for change in ({"modes": np.eye(2)}, {"sds": np.ones(9)}, {"mean": np.full(4, "a")}):
        with pytest.raises(InputError, match="damaged"):
            restore(LinearModel, content | change)
    with pytest.raises(InputError, match="“count” is missing"):
        restore(LinearModel, {key: content[key] for key in content.keys() - {"count"}})


def glb_without_data():
    array = {"componentType": 5126, "type": "VEC3", "count": 60_000_000}
    mesh = {"primitives": [{"attributes": {"POSITION": 0}}]}
    text = json.dumps({"asset": {}, "accessors": [array], "meshes": [mesh], "nodes": [{"mesh": 0}]})
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON")
    return head + text.encode()


def png(side):
    data = bytearray(samples()["film.png"].data)
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return data


def nifti(side):
    data = bytearray(samples()["ct.nii"].data)
    struct.pack_into("<3h", data, 42, side, side, side)
    return data


def repeated(rows, columns):
    return open_document(
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value="1" '
        f'office:value-type="float" table:number-columns-repeated="{columns}"/></table:table-row>'
    )


def claims():
    """Small files that would cost much or crash a library, each with a word of its refusal."""
    header, zeros = b"sex,age_days,head_cm\n", bytes(30_000_000)
    parts = unzipped(samples()["lms.calvaria"].data)
    long_array = parts["0.npy"].replace(b"2), }" + 10 * b" ", b"20000000000), }")
    yield "visits.csv", header + b"M\n" * 5_100_000, "rows"
    yield "visits.csv", header + b"\r" * 5_100_000, "rows"
    yield "visits.csv", header + b"," * 3000, "columns"
    yield "visits.csv", header + b"M\n" * 200_000 + b"," * 1990, "stray"
    yield "visits.xlsx", excel("XFD1048576"), "columns"
    yield "visits.xlsx", excel("BXA40000"), "stray"
    yield "visits.ods", repeated(2_000_000_000, 1), "rows"
    yield "visits.ods", repeated(50_000, 1000), "stray"
    yield "fhir.json", b'{"a":' * 100_000, "structure"
    yield "lms.calvaria", zipped(parts | {"0.npy": long_array}), "damaged"
    yield (
        "lms.calvaria",
        zipped(parts | {"document.json": parts["document.json"].replace(b"1.npy", b"0.npy")}),
        "damaged",
    )
    for name in ("visits.xlsx", "visits.ods", "series.zip", "lms.calvaria", "case.calvaria"):
        yield name, zipped(unzipped(samples()[name].data) | {"more": zeros}), "times its size"
    yield "points.tps", edited("points.tps", b"=6", b"=2000000000"), "not 2000000000"
    yield "points.nts", edited("points.nts", b"1 6", b"1 2000000000"), "truncated"
    yield "points.pts", edited("points.pts", b"\n6", b"\n2000000000"), "states"
    yield "points.tps", b"\n" * 300_000 + b"x", "no points"
    yield "points.pts", b"\n" * 300_000 + b" ".join([b"1" * 900] * 3) + b"x", "no points"
    for name in ("ball.ply", "text.ply"):
        yield name, edited(name, b"face 80", b"face 2000000000"), "limit"
        yield name, edited(name, b"vertex 42", b"vertex 2000000000"), "truncated"
    yield "ball.stl", bytes(80) + b"\xff" * 4 + samples()["ball.stl"].data[84:], "truncated"
    yield "ball.obj", samples()["ball.obj"].data + b"\nf 1 2 2000000000\n", "damaged"
    yield "ball.glb", glb_without_data(), "damaged or truncated"
    for side, word in ((999, "truncated"), (30_000, "limit")):
        yield "ct.nii", nifti(side), word
        yield "ct.nii.gz", gzip.compress(nifti(side)), word
        for name in ("ct.nrrd", "ct.mha", "packed.nrrd", "packed.mha"):
            yield name, edited(name, b"32 32 12", b"%d %d %d" % (side, side, side)), word
    yield "ct.nii.gz", gzip.compress(samples()["ct.nii"].data + zeros), "more voxels"
    yield "ct.nrrd", edited("ct.nrrd", b"origin: (", b"origin: (" + b"9" * 5000), "header"
    yield "ct.mha", edited("ct.mha", b"LOCAL", b"other.raw"), "another file"
    yield "series.zip", zipped(dicom_series(Rows=9000, Columns=9000)), "truncated"
    yield "series.zip", zipped(dicom_series(Rows=60_000, Columns=60_000)), "limit"
    yield "frames.dcm", dicom(VOXELS, NumberOfFrames=900_000), "truncated"
    yield "film.dcm", dicom(VOXELS[0], Rows=8900, Columns=8900), "truncated"
    yield "film.dcm", dicom(VOXELS[0], Rows=60_000, Columns=60_000), "limit"
    yield "packed.dcm", edited("packed.dcm", b"\2\0\0\0\x40", b"\0\0\0\0\x40"), "damaged"
    yield "jpeg.dcm", edited("jpeg.dcm", b"\xc3\0\x0b\x10", b"\xc3\0\x0b\xc0"), "damaged"
    for side, word in ((8900, "truncated"), (10_000, "limit"), (100_000, "limit")):
        yield "film.png", png(side), word


def refuse_oversized(folder):
    import resource

    import psutil

    limit = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    for name, data, word in claims():
        message = refusal(folder, name, data)
        assert word in message and f"“{name}”" in message, message
    largest = max(m.MAX_BYTES for m in (archive, images, landmarks, meshes, pictures, sheets))
    for name, sample in samples().items():
        with (folder / name).open("wb") as sparse:
            sparse.write(sample.data)
            sparse.truncate(largest + 1)
        with pytest.raises(InputError, match=f"“{re.escape(name)}” has 4,000 MB. The limit"):
            sample.read(folder / name)
        (folder / name).unlink()
    gap = " " * 120_000
    (folder / "long.csv").write_text(f"sex,dob,date,ga,hc\nM,1{gap}x,2025-01-01,32{gap}x,+{gap}x")
    assert "is not a date" in score(folder / "long.csv", reference("who"))["note"].item()


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and sparse files")
def test_oversized_under_a_cap_on_memory_and_time(tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        others = set(multiprocessing.active_children())
        job = pool.submit(refuse_oversized, tmp_path)
        try:
            job.result(timeout=90)
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
