"""Files that Calvaria wrote from its simulated samples, in each format version. Never rewrite them."""

from pathlib import Path

import numpy as np
import pytest

from calvaria.engine.io.archive import FORMAT_VERSION, pack, read_archive, unpack
from calvaria.engine.kinds import KINDS
from calvaria.engine.kinds.case_files import read_case
from calvaria.engine.kinds.library import open_reference

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("kind", [*KINDS, "case"])
def test_a_stored_file_opens_whole(kind):
    path = STORED / f"version-{FORMAT_VERSION}" / f"{kind}.calvaria"
    opened = read_case(path) if kind == "case" else open_reference(path).reference
    np.testing.assert_equal(unpack(pack(kind, opened)), read_archive(path))
