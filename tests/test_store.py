import shutil
import zipfile

import diskcache
import numpy as np
import pytest

from calvaria.engine import InputError, reference
from calvaria.engine.arrays import Array
from calvaria.engine.io import archive
from calvaria.engine.io.files import atomic_write
from calvaria.engine.store.cache import cached
from calvaria.engine.store.home import cache_folder


def counted(calls):
    return cached(dict[str, Array], ["key"], lambda: calls.append(1) or {"a": np.arange(3)})["a"]


def test_the_cache_serves_repeats_and_survives_deletion():
    calls = []
    assert counted(calls).tolist() == counted(calls).tolist() == [0, 1, 2]
    assert len(calls) == 1
    shutil.rmtree(cache_folder())
    assert counted(calls).tolist() == [0, 1, 2]


def test_the_cache_never_unpickles(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    calls = []
    counted(calls)
    with diskcache.Cache(cache_folder()) as store:
        store[next(iter(store))] = Trap()
    assert counted(calls).tolist() == [0, 1, 2]
    assert not (tmp_path / "sprung").exists()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(InputError, match="disk is full"), atomic_write(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_built_in_reference_is_a_reference_file_like_any_other(tmp_path):
    archive.write_archive(tmp_path / "who", "centiles", reference("who"))
    again = reference(tmp_path / "who")
    assert again.at("head", 0, 14).z(350) == reference("who").at("head", 0, 14).z(350)
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(tmp_path / "who").namelist()} == {
        "json",
        "npy",
    }


def test_damaged_and_future_files_are_refused(monkeypatch):
    data = archive.pack("centiles", reference("cdc"))
    with pytest.raises(InputError, match="damaged"):
        archive.unpack(data[: len(data) // 2])
    monkeypatch.setattr(archive, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="Update Calvaria"):
        archive.unpack(data)
