"""Numbered tiles with any overlap, and the joins between two grids."""

from pathlib import Path

import numpy as np
import pytest
from geo_support import hill, placed
from import_support import write_png
from osgeo import gdal
from support import random_heights, write_tiff


def cut(whole, side, overlap, name="h", from_south=False, change=lambda tile: tile):
    """Tiles of `side`, or less at the far edges. `overlap` is a number, or across and down."""
    across, down = np.broadcast_to(overlap, 2)
    tops = range(0, whole.shape[0] - down, side - down)
    paths = []
    for y, top in enumerate(tops):
        for x, left in enumerate(range(0, whole.shape[1] - across, side - across)):
            path = f"{name}_x{x}_y{len(tops) - 1 - y if from_south else y}.tif"
            tile = change(whole[top : top + side, left : left + side])
            paths.append(write_tiff(path, tile, transform=None))
    return paths


def size_for(side, overlap, tiles=2):
    return tiles * (side - overlap) + overlap


@pytest.mark.parametrize("from_south", [False, True])
@pytest.mark.parametrize("overlap", [0, 1, 2, 7, 16, 29])
def test_any_overlap_is_found(importer, overlap, from_south):
    whole = random_heights(size_for(32, overlap, 3), size_for(32, overlap))
    assert np.array_equal(importer(*cut(whole, 32, overlap, from_south=from_south)), whole)
    assert not importer.warnings


def test_overlaps_that_differ_by_axis_and_short_last_tiles(importer):
    whole = hill(70, 50)
    assert np.array_equal(importer(*cut(whole, 32, (6, 3))), whole)


def test_tiles_that_agree_only_nearly(importer):
    whole, rng = hill(60, 60), np.random.default_rng(0)
    tiles = cut(whole, 32, 4, change=lambda tile: tile + rng.normal(0, 0.02, tile.shape))
    assert np.abs(importer(*tiles) - whole).max() < 0.1


def test_ground_that_repeats_is_no_overlap(importer):
    y, x = np.mgrid[:80, :80] * 2 * np.pi / 32
    whole = np.round(500 + 50 * np.sin(x) + 30 * np.sin(y + 1), 2).astype("f4")
    assert np.array_equal(importer(*cut(whole, 40, 0)), whole)


@pytest.mark.parametrize("from_south", [False, True])
@pytest.mark.parametrize("side, overlap", [(32, 0), (33, 1), (32, 4)])
def test_the_sea_around_an_island_is_no_join(importer, side, overlap, from_south):
    size = size_for(side, overlap)
    y, x = np.mgrid[:size, :size]
    whole = np.maximum(500 - (x - 27.2) ** 2 - (y - 26.1) ** 2, 0).astype("f4")
    assert np.array_equal(importer(*cut(whole, side, overlap, from_south=from_south)), whole)


def test_a_join_along_a_mirror_line(importer):
    y, x = np.mgrid[:64, :64] - 31.5
    whole = (3000 - x * x - y * y).astype("f4")
    assert np.array_equal(importer(*cut(whole, 32, 0)), whole)


def test_an_overlap_can_be_given(importer):
    flat = np.full((60, 60), 7, "f4")
    tiles = cut(flat, 32, 4)
    assert np.array_equal(importer(*tiles, "--tile-overlap", 4), flat)
    assert importer(*tiles, "--tile-overlap", 0).shape == (64, 64)
    assert "cannot share" in importer.refusal(*tiles, "--tile-overlap", 32, code=2)


def test_tiles_that_were_each_stretched(importer):
    tiles = cut(hill(64, 64), 32, 0, change=lambda tile: tile - tile.min())
    importer(*tiles)
    assert "one height range" in importer.warnings["tiles-misfit"]
    importer(*tiles, "--tile-overlap", 0)
    assert not importer.warnings


@pytest.mark.parametrize(
    "heights_side, heights_overlap, side, overlap", [(32, 4, 32, 4), (32, 4, 64, 8), (33, 1, 32, 0)]
)
def test_masks_overlap_in_proportion(importer, heights_side, heights_overlap, side, overlap):
    size = size_for(heights_side, heights_overlap)
    given = [*cut(hill(size, size), heights_side, heights_overlap), "--base-layer", "grass", "-w"]
    mask = np.random.default_rng(0).integers(0, 256, [size_for(side, overlap)] * 2, "u1")
    expected = importer.weights(*given, write_png(Path("whole.png"), mask))
    assert np.array_equal(importer.weights(*given, cut(mask, side, overlap, "m")[0]), expected)


def test_placed_mask_tiles_overlap_as_their_places_say(importer):
    mask = np.zeros((32, 48), "u1")
    mask[:, 40:] = 255
    Path("m").mkdir()
    for x, left in enumerate((0, 18)):
        placed(f"m/snow_x{x}_y0.tif", mask[:, left : left + 30], column=left)
    weights = importer.weights(placed("dem.tif", hill()), "--base-layer", "grass", "-w", "m")
    assert np.array_equal(weights[..., 1], mask)


def plane_at(transform, shape):
    y, x = np.mgrid[: shape[0], : shape[1]] + 0.5
    east, north = transform[0] + x * transform[1], transform[3] + y * transform[5]
    return (500 + 0.3 * (east - 400000) - 0.2 * (north - 4000000)).astype("f4")


@pytest.mark.parametrize("resolution", [3, 10, 13, 47])
@pytest.mark.parametrize(
    "others",
    [
        [((400600, 30, 0, 4000000, 0, -30), (20, 20))],  # coarser, to the east
        [((400003, 10, 0, 3999404, 0, -10), (60, 60))],  # off the lattice, to the south
        [((399700, 30, 0, 4000300, 0, -30), (40, 40))],  # all around
        [  # in the corner of an L
            ((400600, 10, 0, 4000000, 0, -10), (120, 60)),
            ((400000, 25, 0, 3999400, 0, -25), (24, 24)),
        ],
    ],
)
def test_a_plane_stays_a_plane_across_grids(importer, others, resolution):
    grids = [((400000, 10, 0, 4000000, 0, -10), (60, 60)), *others]
    tiles = [placed(f"{i}.tif", plane_at(*grid), transform=grid[0]) for i, grid in enumerate(grids)]
    heights = importer(*tiles, "--resolution", resolution)
    truth = plane_at(gdal.Open(str(importer.out / "height.tif")).GetGeoTransform(), heights.shape)
    assert np.abs(heights - truth).max() < 2e-3 and importer.report["voids"] == 0


@pytest.mark.parametrize("options", [[], ["--resolution", 8], ["--resolution", 100]])
def test_smooth_ground_across_tiles_of_two_widths(importer, options):
    """Copernicus tiles change their cell width at 50 degrees north."""
    for name, north, step in (("n.tif", 50.02, 1.5), ("s.tif", 50.0, 1.0)):
        y, x = np.mgrid[:72, : round(72 / step)]
        y = y + 3600 * (50.02 - north)
        transform = (8 - step / 7200, step / 3600, 0, north + 1 / 7200, 0, -1 / 3600)
        ground = 300 + 3 * y + 2 * x * step + 10 * np.sin(y / 40)
        placed(name, ground.astype("f4"), "EPSG:4326", transform)
    heights = importer("n.tif", "s.tif", *options)
    assert np.abs(np.diff(heights[1:-1, 1:-1], 2, axis=0)).max() < 0.1
