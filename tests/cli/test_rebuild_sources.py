"""Importing only the tiles whose sources changed gives the files and report of a clean build."""

import json
import os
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


def write_painted_sources(rng):
    side = (HEIGHT // 3, WIDTH // 3)
    place = (300000, 6.1, 0, 4200000, 0, -6.1)
    write_tiff("classes.tif", rng.integers(1, 5, side, "u1"), place, options=TILED)
    write_tiff("wet.tif", rng.integers(0, 256, side, "u1"), place, options=TILED)
    write_tiff("other.tif", rng.random(side, "f4") * 1.2, place, options=TILED)


# Each is a list of rivals, of which a build has one.
IMPORT_OPTIONS = [
    ["", "--z-scale 1.5", "--z-offset 7", "--units feet", "--nodata 0", "--smooth-steps"],
    ["", "--voids hole", "--voids 3", "--voids 4"],
    ["", "--window 10,20,700,600", "--window 11,20,700,600", "--resolution 2.6",
     "--resolution 2.6 --detail 1", "--resolution 2.6 --detail 2"],
    ["", "--seed 1", "--seed 2"],
    ["", "--weights masks.tif", "--weights masks.tif --combine stack",
     "--weights a,b,c=masks.tif --invert a", "--weights a,b,c=masks.tif --invert b",
     "--weights a,b,c=masks.tif --mask-levels a=0.1:0.7", "--weights wet.tif --base-layer dry",
     "--classes classes.tif", "--classes classes.tif --feather 12",
     "--classes classes.tif --edge-noise 3",
     '--classes classes.tif --class-table {"1":"a","2":"b"}'],
    ["", "--paint rock,slope=20:", "--paint rock,slope=21:", "--paint rock,height=50%:",
     "--paint mud,mask=wet --mask wet=wet.tif", "--paint mud,mask=wet --mask wet=other.tif",
     "--navigable-slope 20", "--navigable-slope 25 --navigable wet.tif", "--vary-scale 0.8:1.2",
     "--vary-scale 0.7:1.2"],
    ["", "--holes wet.tif", "--color wet.tif", "--color other.tif", "--rotation wet.tif",
     "--custom a=other.tif", "--custom a=wet.tif"],
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_random_import_options_and_edits_give_a_clean_build(ground, seed):
    rng = np.random.default_rng(seed)
    heights, weights = (array.copy() for array in ground)
    heights[700:710, 1000:1010] = np.nan
    write_painted_sources(rng)
    tiled(heights, weights)
    chosen = [rng.choice(rivals) for rivals in IMPORT_OPTIONS]
    for step in range(int(os.environ.get("STEPS", 8))):
        group = rng.integers(len(IMPORT_OPTIONS) + 2)
        if group < len(IMPORT_OPTIONS):
            chosen[group] = rng.choice(IMPORT_OPTIONS[group])
        else:
            dataset = gdal.Open(rng.choice(["dem.tif", "classes.tif", "wet.tif"]), gdal.GA_Update)
            x, y = (int(rng.choice([84, 85, 252, 255])) for _ in range(2))
            dataset.GetRasterBand(1).WriteArray(np.full((2, 2), 2 + step % 5), x, y)
            del dataset
        rebuild_and_compare(["dem.tif", *" ".join(chosen).split()])


def test_an_option_redoes_only_the_maps_that_it_reaches(ground):
    dem = write_tiff("dem.tif", ground[0], options=TILED)
    build([dem, "--paint", "rock,slope=20:"])
    steps = {step["step"]: step for step in build([dem, "--paint", "rock,slope=25:"])["explain"]}
    assert steps["height.tif"]["redone"] == 0 and steps["weights.tif"]["redone"] == 20
    assert "rule" in steps["weights.tif"]["reason"]


def test_an_upgrade_of_proj_is_noticed(ground):
    inputs = reprojected_and_ruled(*ground)
    build(inputs)
    record = json.loads(Path("t/.cache/import.json").read_text())
    (proj,) = (path for path in record["libraries"] if "libproj" in path)
    record["libraries"][proj][0] += 1
    Path("t/.cache/import.json").write_text(json.dumps(record))
    assert build(inputs)["explain"][0]["reason"] == "terrabake or a library changed"


@pytest.mark.parametrize("ending", ["tif", "asc"])
def test_a_large_mosaics_remembered_headers_follow_every_change(ground, ending):
    def write(x, y, lift=0, epsg=32611):
        place = (300000 + 2 * x, 2, 0, 4200000 - 2 * y, 0, -2)
        write_tiff("tile.tif", ground[0][y : y + 78, x : x + 103] + lift, place, epsg)
        gdal.Translate(f"tiles/{y}-{x}.{ending}", "tile.tif")

    Path("tiles").mkdir()
    for y in range(0, 468, 78):
        for x in range(0, WIDTH, 103):
            write(x, y)
    build(["tiles"])
    write(927, 390, lift=3)
    assert 0 < rebuild_and_compare(["tiles"])[0] <= 2
    assert len(json.loads(Path("t/.cache/headers.json").read_text())["files"]) > 50

    Path(f"tiles/234-515.{ending}.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Offset>9</Offset></PAMRasterBand></PAMDataset>'
    )
    rebuild_and_compare(["tiles"])
    write(412, 312, epsg=26911)
    rebuild_and_compare(["tiles"])
    Path(f"tiles/156-206.{ending}").unlink()
    rebuild_and_compare(["tiles"])
    rebuild_and_compare(["tiles", "--z-scale", 2])
