"""--target 3d-tiles, against every sample and against GDAL's own geodesy."""

import shutil

import numpy as np
import pytest
from mesh_files import degrees_between, samples_in, shade, twice_areas
from support import note_ids, random_heights, run, run_json, snapshot, write_tiff
from tilesets import EARTH_CENTRED, placed, read_tileset, root_matrix, transform, z_up

# Far from its zone's middle, where the grid's north is two degrees off.
WEST, NORTH, EPSG = 200000, 5500000, 32611


def build(heights, spacing, *options, epsg=EPSG):
    write_tiff("dem.tif", heights, (WEST, spacing, 0, NORTH, 0, -spacing), epsg)
    return run_json("build", "dem.tif", "-o", "t", "-t", "3d-tiles", *options)


def on_map(tileset, points, spacing):
    """Columns and rows, and heights."""
    east, north, up = transform(placed(tileset, points), EARTH_CENTRED, EPSG).T
    return np.stack([east - WEST, NORTH - north], 1) / spacing - 0.5, up


def grid_places(tileset, model, spacing):
    places, _ = on_map(tileset, model.points, spacing)
    assert np.abs(places - np.rint(places)).max() * spacing < 0.01
    return np.rint(places).astype(int)


@pytest.mark.parametrize("spacing, relief, error", [(2, 1, 0.7), (500, 0.02, 20)])
def test_every_tile_is_within_its_geometric_error_on_the_globe(spacing, relief, error):
    """The second ground is nearly level, and its error is all the Earth's curve."""
    heights = random_heights(150, 101) * relief
    build(heights, spacing, "--tile", 33, "--max-error", f"3d-tiles={error}")
    tileset, tiles = read_tileset("t/3d-tiles")
    assert tileset["asset"]["version"] == "1.1" and tileset["root"]["refine"] == "REPLACE"
    areas = np.zeros(4, int)
    for tile in tiles:
        model = tile["model"]
        places = grid_places(tileset, model, spacing)
        assert twice_areas(places, model.triangles).min() >= 0
        areas[tile["depth"]] += twice_areas(places, model.triangles).sum()
        x, y, corners, weights = samples_in(places, model.triangles)
        _, surface = on_map(tileset, (model.points[corners] * weights[..., None]).sum(1), spacing)
        worst, claimed = np.abs(surface - heights[y, x]).max(), tile["geometricError"]
        assert worst <= 1.005 * claimed + 0.002
        assert worst > 0.9 * claimed or (relief < 1 and tile["children"])
        assert all(child["geometricError"] < claimed for child in tile["children"])
        assert tile["children"] or claimed <= error
    assert (areas == 2 * 149 * 100).all()


def points_under(tile):
    return np.concatenate([tile["model"].points, *map(points_under, tile["children"])])


def test_a_box_holds_all_below_it_and_no_more():
    build(random_heights(150, 101), 30, "--tile", 33)
    for tile in read_tileset("t/3d-tiles")[1]:
        middle, *axes = np.reshape(tile["boundingVolume"]["box"], (4, 3))
        offsets = points_under(tile) - middle
        for spare in (np.diag(axes) - offsets.max(0), np.diag(axes) + offsets.min(0)):
            assert (spare > 0).all() and (spare < 1).all()


def test_normals_follow_the_globe_and_the_grid():
    y, x = np.mgrid[:70, :70]
    heights = (1000 + 3000 * np.sin(x / 9) * np.cos(y / 11)).astype("f4")
    build(heights, 2000, "--tile", 40)
    tileset, tiles = read_tileset("t/3d-tiles")
    grid = np.stack([WEST + 2000 * (x + 0.5), NORTH - 2000 * (y + 0.5), heights], -1)
    ground = transform(grid.reshape(-1, 3), EPSG, EARTH_CENTRED).reshape(70, 70, 3)
    normals = np.cross(np.gradient(ground, axis=0), np.gradient(ground, axis=1))
    for tile in tiles[1:]:
        x, y, _, shaded = shade(tile["model"], grid_places(tileset, tile["model"], 2000))
        turned = z_up(shaded) @ root_matrix(tileset)[:3, :3].T
        assert degrees_between(turned, normals[y, x]).max() < 0.8


def test_a_skirt_reaches_below_a_neighbour_two_levels_away():
    build(random_heights(257, 33), 2, "--tile", 33, "--max-error", 0.3)
    tileset, tiles = read_tileset("t/3d-tiles")
    edges = []  # on the middle line: a depth, and the top and bottom of its skirt
    for tile in tiles[1:]:
        places, heights = on_map(tileset, tile["model"].points, 2)
        rows = np.rint(places[np.abs(places[:, 0] - 128) < 0.1, 1])
        heights = heights[np.abs(places[:, 0] - 128) < 0.1]
        if len(rows):
            ends = [(y, max(heights[rows == y]), min(heights[rows == y])) for y in set(rows)]
            at, *lines = np.array(sorted(ends)).T
            edges.append([np.interp(np.arange(33), at, line) for line in lines])
    tops, bottoms = np.moveaxis(edges, 1, 0)
    assert len(edges) == 6 and np.ptp(tops, axis=0).max() > 0.5
    assert (bottoms.max(0) < tops.min(0)).all()


def test_tiles_that_are_all_hole_are_left_out():
    heights = random_heights(129, 129)
    heights[:, 64:] = np.nan
    build(heights, 2, "--tile", 33, "--voids", "hole")
    tileset, tiles = read_tileset("t/3d-tiles")
    assert [tile["depth"] for tile in tiles] == [0, 1, 1, *[2] * 8]
    assert max(grid_places(tileset, tile["model"], 2)[:, 0].max() for tile in tiles) == 63


def test_the_anchor_is_the_origin_of_the_root():
    report = build(random_heights(40, 40), 30, "--anchor", f"{WEST + 100},{NORTH - 200}")
    tileset, (root,) = read_tileset("t/3d-tiles")
    origin = transform([root_matrix(tileset)[:3, 3]], EARTH_CENTRED, EPSG)[0]
    assert origin == pytest.approx([WEST + 100, NORTH - 200, 0], abs=0.01)
    assert grid_places(tileset, root["model"], 30).min() == 0
    assert "ellipsoid-heights" in note_ids(report)


def test_ground_with_no_crs_stays_about_the_origin():
    heights = random_heights(41, 21)
    assert "not-on-globe" in note_ids(build(heights, 2, epsg=None))
    tileset, (root,) = read_tileset("t/3d-tiles")
    assert "transform" not in tileset["root"]
    assert [-40, 20, heights[0, 0]] in root["model"].points.tolist()


def test_an_edit_gives_the_bytes_of_a_clean_build():
    heights = random_heights(1100, 33)
    options = [2, "--tile", 33, "--max-error", 2, "--explain"]
    build(heights, *options, "--jobs", 3)
    heights[10, 1000] = 900
    (work,) = (work for work in build(heights, *options)["explain"] if work["step"] == "3d-tiles")
    assert 7 <= work["redone"] <= 10 and work["total"] == 73
    rebuilt = snapshot("t/3d-tiles")
    shutil.rmtree("t")
    build(heights, *options, "--jobs", 1)
    assert snapshot("t/3d-tiles") == rebuilt
    run("check", "t")
