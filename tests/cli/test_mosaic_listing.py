"""The tiles of a mosaic share one listing of their folder."""

from pathlib import Path

import pytest
from geo_support import hill, placed
from support import run_json


def test_a_sidecar_that_appears_beside_one_tile_is_noticed():
    Path("tiles").mkdir()
    tiles = [placed(f"tiles/{i}.tif", hill(8, 8), column=8 * i) for i in range(3)]
    before = run_json("build", *tiles, "-o", "t")["data_range"][1]
    Path("tiles/2.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Offset>100</Offset></PAMRasterBand></PAMDataset>'
    )
    assert run_json("build", *tiles, "-o", "t")["data_range"][1] == pytest.approx(before + 100)
