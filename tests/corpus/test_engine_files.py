"""Files that Terrain3D's editor and Vixen saved."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from engines import export, read_region, read_resource, read_vixen
from support import note_ids, read_raster, run, run_json

CORPUS = Path(os.environ.get("CORPUS", "/nonexistent"))
REGION = CORPUS / "terrain3d/terrain3d_00_00.res"
pytestmark = pytest.mark.skipif(not REGION.exists(), reason="CORPUS holds no engine files")


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    terrain = tmp_path_factory.mktemp("region") / "terrain"
    assert "autoshader" in note_ids(run_json("import", REGION.parent, "-o", terrain))
    return terrain


def test_the_editors_region_imports(imported):
    heights = read_raster(imported / "height.tif")
    assert (heights.min(), heights.max()) == (np.float32(-50.950928), np.float32(365.61664))
    assert np.array_equal(heights, read_region(REGION)["height"])
    assert np.count_nonzero(read_raster(imported / "holes.tif")) == 905


def test_the_reader_and_writer_keep_every_record(imported, tmp_path):
    shutil.copyfile(REGION, tmp_path / REGION.name)
    options = ["--region", 1024, "--only", "height", "--overwrite", "-o", tmp_path]
    export(imported, "terrain3d", *options)
    assert (tmp_path / REGION.name).read_bytes() != REGION.read_bytes()
    assert read_resource(tmp_path / REGION.name) == read_resource(REGION)


def test_the_region_comes_back_bit_for_bit(imported, tmp_path):
    run("export", imported, "-t", "terrain3d", "-o", tmp_path)
    assert [path.name for path in tmp_path.glob("*.res")] == [REGION.name]
    theirs, ours = read_region(REGION), read_region(tmp_path / REGION.name)
    assert np.count_nonzero(ours["control"] & 1) == 1_034_395
    for name in ("height", "control", "color"):
        assert ours[name].tobytes() == theirs[name].tobytes()


@pytest.mark.parametrize("name", ["Meadow", "Outskirts"])
def test_vixens_files_have_the_layout_that_we_write(name):
    file = read_vixen(CORPUS / f"vixen/{name}.vxterrain")
    assert file["names"] and (file["weights"].sum(0) == 255).all()
