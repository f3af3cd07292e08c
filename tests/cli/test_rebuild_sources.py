"""Importing only the tiles whose sources changed gives the files and report of a clean build."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from PIL import Image
from support import random_heights, random_weights, run_json, snapshot, write_tiff

WIDTH, HEIGHT = 1030, 780  # 5 x 4 tiles
TILED = ["TILED=YES", "COMPRESS=DEFLATE"]
DEGREES = (6, 1e-4, 0, 45, 0, -1e-4)


def masks(weights, *options):
    options = ["PHOTOMETRIC=MINISBLACK", *options]
    return ["--weights", write_tiff("masks.tif", weights, options=options)]


def tiled(heights, weights):
    return [write_tiff("dem.tif", heights, options=TILED), *masks(weights, *TILED)]


def lzw_strips(heights, weights):
    dem = write_tiff("dem.tif", heights, options=["COMPRESS=LZW"])
    return [dem, *masks(weights, "INTERLEAVE=BAND")]


def resampled(heights, weights):
    return [*tiled(heights, weights), "--resolution", 2.3]


def reprojected_and_ruled(heights, weights):
    return [write_tiff("dem.tif", heights, DEGREES, 4326, options=TILED), "--rules", "alpine"]


def mosaic(heights, weights):
    east = (300000 + 2 * 600, 2, 0, 4200000, 0, -2)
    gdal.Translate("west.bt", str(write_tiff("west.tif", heights[:, :600])))
    return ["west.bt", write_tiff("east.tif", heights[:, 600:], east, options=TILED)]


def png_tile_set(heights, weights):
    Path("set").mkdir(exist_ok=True)
    levels = np.nan_to_num(heights * 30).clip(0, 65535).astype("u2")
    for y, row in enumerate(np.split(levels, 2)):
        for x, part in enumerate(np.split(row, 2, axis=1)):
            Image.fromarray(part).save(f"set/h_x{x}_y{y}.png", compress_level=1)
    Image.fromarray(np.moveaxis(weights, 0, -1)).save("splat.png", compress_level=1)
    return ["set", "--weights", "splat.png"]


def through_a_vrt(heights, weights):
    dem, *rest = tiled(heights, weights)
    gdal.BuildVRT("dem.vrt", [str(dem)])
    return ["dem.vrt", *rest]


def build(inputs, folder="t"):
    fixed = ["--height-range", "0:2000", "--maps", "holes"]
    return run_json("build", *inputs, *fixed, "-o", folder, "--explain")


def rebuild_and_compare(inputs):
    """How many tiles of heights and of weights were imported again."""
    again, clean = build(inputs), build(inputs, "clean")
    assert snapshot("t") == snapshot("clean")
    assert again["warnings"] == clean["warnings"] and again["notes"] == clean["notes"]
    shutil.rmtree("clean")
    redone = {step["step"]: step["redone"] for step in again["explain"]}
    return redone.get("height.tif", 0), redone.get("weights.tif", 0)


@pytest.fixture
def ground():
    return random_heights(WIDTH, HEIGHT), random_weights(WIDTH, HEIGHT, 3)


@pytest.mark.parametrize(
    "write, most_heights, most_weights",
    [
        (tiled, 1, 0),
        (lzw_strips, 5, 0),
        (resampled, 4, 0),
        (reprojected_and_ruled, 6, 9),
        (mosaic, 4, 15),
        (png_tile_set, 6, 0),
    ],
)
def test_a_hillside_costs_a_hillside(ground, write, most_heights, most_weights):
    heights, weights = ground
    build(write(heights, weights))
    heights[60:100, 900:940] += 7
    redone = rebuild_and_compare(write(heights, weights))
    assert 0 < redone[0] <= most_heights and redone[1] <= most_weights


def test_a_brush_stroke_leaves_the_heights(ground):
    heights, weights = ground
    build(tiled(heights, weights))
    weights[:, 300:310, 250:260] = random_weights(10, 10, 3, seed=1)
    assert rebuild_and_compare(tiled(heights, weights)) == (0, 2)


def test_terraces_are_still_seen_when_most_tiles_are_kept(ground):
    heights, weights = np.round(ground[0]), ground[1]
    build(tiled(heights, weights))
    heights[5, 5] += 1
    assert rebuild_and_compare(tiled(heights, weights)) == (1, 0)
    assert "terracing" in str(build(tiled(heights, weights))["warnings"])


def test_a_damaged_memo_is_not_believed(ground):
    heights, weights = ground
    build(tiled(heights, weights))
    memo = Path("t/.cache/height.tif.memo")
    memo.write_bytes(bytes(8) + memo.read_bytes()[8:])
    heights[5, 5] += 1
    assert rebuild_and_compare(tiled(heights, weights)) == (20, 0)


@pytest.mark.parametrize(
    "seed, write",
    list(enumerate([tiled, resampled, reprojected_and_ruled, mosaic, png_tile_set, through_a_vrt])),
)
def test_random_edits_with_voids_and_faults(ground, seed, write):
    rng = np.random.default_rng(seed)
    heights, weights = (array.copy() for array in ground)
    build(write(heights, weights))
    for value in rng.permutation([1500, np.nan, -9999, 0, 20000]):
        x, y = (
            rng.choice([255, 511, 599]) - rng.integers(3) + rng.choice([0, 30]) for _ in range(2)
        )
        heights[y : y + 3, x : x + 3] = value
        weights[:, x, y] = rng.choice([0, 90])
        rebuild_and_compare(write(heights, weights))
    rebuild_and_compare(write(*ground))
