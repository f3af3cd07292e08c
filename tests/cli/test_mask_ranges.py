"""Masks whose values do not run over their type's range."""

import re

import numpy as np
import pytest
from import_support import ramp
from osgeo import gdal
from support import run_json, write_tiff


def half(dtype, full, width=8):
    mask = np.zeros((4, width), dtype)
    mask[:, width // 2 :] = full
    return mask


def over_a_base(mask, width=8, **tags):
    dem = write_tiff("dem.tif", ramp(width, 4))
    return [dem, "--base-layer", "grass", "--weights", f"rock={write_tiff('m.tif', mask, **tags)}"]


@pytest.mark.parametrize("dtype, full", [("u1", 1), ("i2", 255), ("u2", 255), ("f4", 255)])
def test_another_range_is_reported_with_a_remedy_that_works(importer, dtype, full):
    given = over_a_base(half(dtype, full))
    importer(*given)
    levels = re.search(r"LAYER(=\S+)", importer.warnings["mask-range"])[1]
    weights = importer.weights(*given, "--mask-levels", "rock" + levels)
    assert np.array_equal(weights[..., 1], half("u1", 255)) and not importer.warnings


def test_a_faint_tile_of_a_full_mask_is_not_reported_by_any_rebuild():
    mask = half("u1", 255, 600)
    for faint in (1, 2):
        mask[0, :faint] = 1
        given = over_a_base(mask, 600, options=["TILED=YES"])
        assert run_json("build", *given, "-o", "t")["warnings"] == []


def test_a_scale_tag_sets_the_range(importer):
    given = over_a_base(half("u2", 10000))
    file = gdal.Open("m.tif", gdal.GA_Update)
    file.GetRasterBand(1).SetScale(1e-4)
    del file
    assert np.array_equal(importer.weights(*given)[..., 1], half("u1", 255))


@pytest.mark.parametrize("full, ambiguous", [(255, True), (200, False)])
def test_nodata_that_is_also_full(importer, full, ambiguous):
    weights = importer.weights(*over_a_base(half("u1", full), nodata=255))
    assert np.array_equal(weights[..., 1], half("u1", full))
    assert ("nodata-is-full" in importer.warnings) == ambiguous
