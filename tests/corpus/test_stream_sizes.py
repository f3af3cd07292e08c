"""On real ground, all of a stream's levels are no larger than GDAL's LERC of the finest alone."""

import os
from pathlib import Path

import pytest
from osgeo import gdal
from support import run

CORPUS = Path(os.environ.get("CORPUS", "/nonexistent"))


@pytest.mark.parametrize("name", ["sierra_1100", "mackay"])
def test_heights_are_smaller_than_lerc(name):
    dem = CORPUS / f"geotiff/{name}.tif"
    if not dem.exists():
        pytest.skip(f"CORPUS lacks {dem.name}")
    run("build", dem, "-t", "stream", "--maps", "height", "--max-error", 0.1, "-o", "t")
    lerc = "-co COMPRESS=LERC_ZSTD -co MAX_Z_ERROR=0.1 -co TILED=YES"
    gdal.Translate("lerc.tif", "t/height.tif", options=lerc)
    assert os.path.getsize("t/stream/terrain.pmtiles") <= os.path.getsize("lerc.tif")
