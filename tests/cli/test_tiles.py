"""`tiles`, against surfaces whose height is known at every point on Earth."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLE, note_ids, run, run_json, snapshot, warning_ids, write_tiff
from web_tiles import STEPS, hills, pixel_places, project, read_tiles, write_hills

TERRARIUM = ["--tile-encoding", "terrarium"]


def errors_inside(tiles, source, margin):
    """For each zoom, how far each pixel that lies well inside the source is from the truth."""
    found = {}
    for tile, heights in tiles.items():
        lon, lat = pixel_places(tile, len(heights))
        inside = source.holds(lon, lat, margin)
        found.setdefault(tile[0], []).append(np.abs(heights - hills(lon, lat))[inside])
    return {zoom: np.concatenate(parts) for zoom, parts in found.items()}


@pytest.mark.parametrize("encoding, side", [("terrarium", 256), ("terrain-rgb", 512)])
def test_heights_are_right_at_every_zoom(encoding, side):
    source = write_hills("dem.tif", 32632, (7.6, 46.0), 30, (300, 260))
    report = run_json("tiles", "dem.tif", "--tile-encoding", encoding, "--tile", side, "-o", "out")
    deepest = 12 if side == 256 else 11  # the first whose pixels are under 30 m at 46 degrees
    assert report["zoom"] == [11, deepest] and "zoom-chosen" in note_ids(report)
    run("tiles", "dem.tif", "--tile-encoding", encoding, "--tile", side, "--zoom=9:12", "-o", "out")
    tiles = read_tiles("out", encoding)
    errors = errors_inside(tiles, source, margin=10)
    assert sorted(errors) == [9, 10, 11, 12]
    for zoom, error in errors.items():
        # Averaging flattens a summit by the square of the pixel's width.
        assert error.max() < STEPS[encoding] + 0.1 * 4 ** max(deepest - zoom, 0)
    assert errors[deepest].size > 280 * 240
    every = np.array(list(tiles.values()))
    assert source.heights.min() - 0.1 < every.min() and every.max() < source.heights.max() + 0.1


def test_a_carry_between_bytes_makes_no_spike():
    ground = np.random.default_rng(0).choice([3107.1, 3107.2], (200, 200)).astype("f4")
    write_tiff("dem.tif", ground)
    run("tiles", "dem.tif", "--tile-encoding", "terrain-rgb", "--zoom", "0:17", "-o", "out")
    tiles = read_tiles("out", "terrain-rgb")
    assert {tile[0] for tile in tiles} == set(range(18))
    assert all(np.abs(heights - 3107.15).max() < 0.051 for heights in tiles.values())


def write_one_tile(heights, tile=(10, 533, 364)):
    """A source whose cells are exactly the pixels of a tile."""
    half, size = 20037508.342789244, 2 * 20037508.342789244 / 2 ** tile[0]
    place = (tile[1] * size - half, size / 256, 0, half - tile[2] * size, 0, -size / 256)
    write_tiff("dem.tif", heights.astype("f4"), place, 3857)
    return tile


def test_a_source_on_the_tile_grid_is_kept_and_its_parent_is_its_mean():
    heights = np.random.default_rng(1).integers(-400 * 64, 4000 * 64, (256, 256)) / 64
    tile = write_one_tile(heights)
    assert run_json("tiles", "dem.tif", *TERRARIUM, "-o", "out")["zoom"] == [10, 10]
    run("tiles", "dem.tif", *TERRARIUM, "--zoom", "9-10", "--outside", -5, "-o", "out")
    tiles = read_tiles("out", "terrarium")
    parent = np.full((256, 256), -5.0)
    parent[:128, 128:] = heights.reshape(128, 2, 128, 2).mean((1, 3))
    assert set(tiles) == {tile, (9, 266, 182)}
    assert (tiles[tile] == heights).all() and (tiles[9, 266, 182] == parent).all()


def test_heights_are_rounded_and_clamped():
    heights = np.full((256, 256), 100.3)
    heights[7, 9] = -10500
    tile = write_one_tile(heights)
    options = ["--tile-encoding", "terrain-rgb", "--height-step", 0.5, "--nodata", "none"]
    report = run_json("tiles", "dem.tif", *options, "-o", "out")
    assert "heights-clamped" in warning_ids(report)
    assert np.unique(read_tiles("out", "terrain-rgb")[tile]).tolist() == [-10000, 100.5]


def test_the_ground_runs_on_past_the_data_without_a_cliff_or_a_seam():
    write_hills("dem.tif", 32632, (7.6, 46.0), 30, (300, 260))
    run("tiles", "dem.tif", *TERRARIUM, "--zoom", 13, "-o", "out")
    tiles = read_tiles("out", "terrarium")
    xs, ys = (range(min(axis), max(axis) + 1) for axis in list(zip(*tiles))[1:])
    missing = np.full((256, 256), np.nan)
    whole = np.block([[tiles.get((13, x, y), missing) for x in xs] for y in ys])
    for axis in (0, 1):
        assert np.nanmax(np.abs(np.diff(whole, axis=axis))) < 5  # the hills' own steepest is 2 m


@pytest.mark.parametrize(
    "sources",
    [
        [(32660, (180, -17), 40, (300, 200))],
        [(3857, (179.99, -17), 44, (340, 200))],
        [(4326, (180, -17), 0.0004, (300, 200))],
        [(4326, (-180, -17), 0.0004, (300, 200))],
        [(4326, (179.97, -17), 0.0004, (150, 200)), (4326, (-179.97, -17), 0.0004, (150, 200))],
    ],
    ids=["utm", "mercator", "past-180", "before-180", "two-files"],
)
def test_the_antimeridian(sources):
    names = [f"dem{i}.tif" for i in range(len(sources))]
    for name, source in zip(names, sources):
        write_hills(name, *source)
    report = run_json("tiles", *names, *TERRARIUM, "-o", "out")
    assert report["zoom"] == [11, 12] and abs(report["center"][0]) > 179.98
    tiles = read_tiles("out", "terrarium")
    assert {tile[1] for tile in tiles if tile[0] == 12} == {0, 4095}
    for tile, heights in tiles.items():
        lon, lat = pixel_places(tile, 256)
        inside = (np.abs(lon) > 179.95) & (np.abs(lat + 17) < 0.03)
        assert np.abs(heights - hills(lon, lat))[inside].max(initial=0) < 3
    assert json.loads(Path("out/tiles.json").read_text())["bounds"][::2] == [-180, 180]
    run("cover", "out", "--view", "180,-17,12", "--viewport", 200)


def test_the_whole_world_and_a_pole():
    lat = np.arange(89.5, -90, -1)[:, None] + np.zeros(360)
    write_tiff("world.tif", (1000 + 10 * lat).astype("f4"), (-180, 1, 0, 90, 0, -1), 4326)
    report = run_json("tiles", "world.tif", *TERRARIUM, "-o", "world")
    assert report["zoom"] == [0, 1] and report["tiles"] == 5
    for tile, heights in read_tiles("world", "terrarium").items():
        assert np.abs(heights - 1000 - 10 * pixel_places(tile, 256)[1]).max() < 0.2
    write_tiff("cap.tif", np.full((40, 40), 2800, "f4"), (-1e6, 5e4, 0, 1e6, 0, -5e4), 3031)
    run("tiles", "cap.tif", *TERRARIUM, "--zoom", 2, "--outside", 0, "-o", "cap")
    tiles = read_tiles("cap", "terrarium")
    assert sorted(tiles) == [(2, x, 3) for x in range(4)]
    assert all((h[-1] == 2800).all() and (h[0] == 0).all() for h in tiles.values())
    write_tiff("pole.tif", np.full((9, 9), 2800, "f4"), (10, 0.1, 0, 88, 0, -0.1), 4326)
    assert "85.05" in run("tiles", "pole.tif", *TERRARIUM, "-o", "pole", code=3).stderr


def test_a_mosaic_with_voids_matches_the_whole():
    source = write_hills("whole.tif", 32632, (7.6, 46.0), 30, (300, 260))
    west, north = source.transform[0], source.transform[3]
    holed = source.heights.copy()
    holed[100:103, 60:63] = -9999
    write_tiff("a.tif", holed[:, :140], source.transform, 32632, nodata=-9999)
    write_tiff("b.tif", holed[:, 140:], (west + 140 * 30, 30, 0, north, 0, -30), 32632)
    run("tiles", "a.tif", "b.tif", *TERRARIUM, "--zoom", 12, "-o", "out")
    assert errors_inside(read_tiles("out", "terrarium"), source, margin=3)[12].max() < 3


@pytest.mark.parametrize("voids", ["fill", "0"])
def test_one_source_s_collar_does_not_hide_another_s_ground(voids):
    source = write_hills("under.tif", 32632, (7.6, 46.0), 30, (300, 260))
    over = write_hills("over.tif", 32632, (7.6, 46.0), 20, (300, 260))
    over.heights[:, :150] = -9999
    write_tiff("over.tif", over.heights, over.transform, 32632, nodata=-9999)
    run("tiles", "under.tif", "over.tif", *TERRARIUM, "--voids", voids, "--zoom", 12, "-o", "out")
    assert errors_inside(read_tiles("out", "terrarium"), source, margin=3)[12].max() < 3


def test_a_void_across_two_files_is_filled_as_import_fills_it():
    source = write_hills("whole.tif", 32632, (7.6, 46.0), 30, (300, 260))
    west, north = source.transform[0], source.transform[3]
    source.heights[60:200, 90:170] = np.nan
    write_tiff("a.tif", source.heights[:, :140], source.transform, 32632)
    write_tiff("b.tif", source.heights[:, 140:], (west + 140 * 30, 30, 0, north, 0, -30), 32632)
    run("import", "a.tif", "b.tif", "-o", "terrain")
    run("tiles", "a.tif", "b.tif", *TERRARIUM, "--outside", 0, "-o", "direct")
    run("tiles", "terrain/height.tif", *TERRARIUM, "--outside", 0, "-o", "imported")
    direct, imported = (read_tiles(name, "terrarium") for name in ("direct", "imported"))
    assert max(np.abs(direct[tile] - imported[tile]).max() for tile in imported) < 3
    run("tiles", "a.tif", "b.tif", *TERRARIUM, "--voids", -7, "--outside", 0, "-o", "flat")
    flat = [heights for tile, heights in read_tiles("flat", "terrarium").items() if tile[0] == 12]
    assert abs((np.array(flat) == -7).sum() * (26.55 / 30) ** 2 / (140 * 80) - 1) < 0.02


def test_sources_far_apart_get_only_their_own_tiles():
    write_hills("a.tif", 4326, (7.6, 46.0), 0.0004, (60, 60))
    write_hills("b.tif", 4326, (-70, -33), 0.0004, (60, 60))
    report = run_json("tiles", "a.tif", "b.tif", *TERRARIUM, "-o", "out")
    assert report["zoom"][1] == 12 and report["tiles"] < 40
    for place in ("7.6,46", "-70,-33"):
        view = run_json("cover", "out", f"--view={place},12", "--viewport", 8)["views"][0]
        assert view["counts"]["exact"] > 0 == view["counts"]["fallback"]


def test_a_source_smaller_than_a_pixel_is_not_lost():
    write_tiff("dem.tif", np.full((20, 20), 1234, "f4"))
    run("tiles", "dem.tif", *TERRARIUM, "--zoom", "0:2", "--outside", 0, "-o", "out")
    assert [(h == 1234).sum() for h in read_tiles("out", "terrarium").values()] == [1, 1, 1]


def test_tilejson():
    source = write_hills("dem.tif", 32632, (7.6, 46.0), 30, (100, 100))
    credit = 'Höhen "©" <b>'
    options = ["--base-url", "https://example.org/t", "--attribution", credit, "--zoom", "5:9"]
    run("tiles", "dem.tif", "--tile-encoding", "terrain-rgb", *options, "-o", "out")
    tilejson = json.loads(Path("out/tiles.json").read_text())
    assert tilejson["tiles"] == ["https://example.org/t/{z}/{x}/{y}.png"]
    keys = ["tilejson", "minzoom", "maxzoom", "encoding", "tileSize", "attribution"]
    assert [tilejson[key] for key in keys] == ["3.0.0", 5, 9, "mapbox", 256, credit]
    west, north = source.transform[0], source.transform[3]
    x, y = np.meshgrid([west, west + 3000], [north, north - 3000])
    lon, lat = project(32632, 4326, x, y)
    assert np.allclose(tilejson["bounds"], [lon.min(), lat.min(), lon.max(), lat.max()], atol=1e-4)


def test_the_bytes_do_not_depend_on_jobs_and_an_archive_covers_as_its_folder_does():
    for jobs in (1, 5):
        for name in ("set", "set.pmtiles"):
            run("tiles", SAMPLE, *TERRARIUM, "--jobs", jobs, "-o", f"{jobs}/{name}")
    assert snapshot("1") == snapshot("5")
    lon, lat, _ = json.loads(Path("1/set/tiles.json").read_text())["center"]
    views = [f"--view={lon},{lat},{zoom}" for zoom in (9, 10, 11, 13.5)]
    folder, archive = (
        run_json("cover", name, *views, "--within-bounds", code=None)["views"]
        for name in ("1/set", "1/set.pmtiles")
    )
    assert folder == archive and folder[2]["counts"]["exact"] > 4


def test_a_second_run_removes_only_its_own_stale_tiles():
    write_one_tile(np.full((256, 256), 50))
    run("tiles", "dem.tif", *TERRARIUM, "--zoom", "8:10", "-o", "out")
    Path("out/10/533/1.png").write_text("mine")
    run("tiles", "dem.tif", *TERRARIUM, "--zoom", 9, "-o", "out")
    kept = ["10/533/1.png", "9/266/182.png", "terrabake-tiles.json", "tiles.json"]
    assert sorted(snapshot("out")) == kept


@pytest.mark.parametrize(
    "output, theirs",
    [("out", "out/10/533/364.png"), ("out", "out/tiles.json"), ("out.pmtiles", "out.pmtiles")],
)
def test_a_file_that_is_not_ours_needs_overwrite(output, theirs):
    write_one_tile(np.full((256, 256), 50))
    Path(theirs).parent.mkdir(parents=True, exist_ok=True)
    Path(theirs).write_text("mine")
    before = snapshot(".")
    assert "--overwrite" in run("tiles", "dem.tif", *TERRARIUM, "-o", output, code=2).stderr
    assert snapshot(".") == before
    run("tiles", "dem.tif", *TERRARIUM, "-o", output, "--overwrite")
    run("tiles", "dem.tif", *TERRARIUM, "-o", output)


@pytest.mark.parametrize("output", ["out/set", "out/set.pmtiles"])
def test_a_failed_run_leaves_the_old_tiles(output):
    write_hills("dem.tif", 32632, (7.6, 46.0), 30, (300, 260))
    run("tiles", "dem.tif", *TERRARIUM, "-o", output)
    before = snapshot("out")
    run("tiles", "dem.tif", *TERRARIUM, "--z-scale", 100, "--strict", "-o", output, code=1)
    Path("dem.tif").write_bytes(Path("dem.tif").read_bytes()[:200000])
    run("tiles", "dem.tif", *TERRARIUM, "-o", output, code=3)
    assert snapshot("out") == before


def test_a_source_with_no_place_is_refused_with_the_reason():
    write_tiff("nowhere.tif", np.ones((8, 8), "f4"), transform=None)
    write_tiff("no-crs.tif", np.ones((8, 8), "f4"), epsg=None)
    assert "nowhere.tif" in run("tiles", "nowhere.tif", *TERRARIUM, "-o", "out", code=3).stderr
    assert "--source-crs" in run("tiles", "no-crs.tif", *TERRARIUM, "-o", "out", code=3).stderr
    assert not Path("out").exists()
    run("tiles", "no-crs.tif", *TERRARIUM, "--source-crs", "EPSG:32611", "-o", "out")


@pytest.mark.parametrize(
    "options, code, cause",
    [
        (["--zoom", "9:3"], 2, "--zoom"),
        (["--zoom", "0:23"], 2, "0 to 22"),
        (["--zoom", "22"], 3, "lower --zoom"),
        (["--tile", "300"], 2, "256 or 512"),
        (["--voids", "hole"], 2, "--voids fill"),
        (["--outside", "sea"], 2, "extend"),
        (["-o", "out.mbtiles"], 2, ".pmtiles"),
    ],
)
def test_what_cannot_be_made_is_refused(options, code, cause):
    assert cause in run("tiles", SAMPLE, *TERRARIUM, "-o", "out", *options, code=code).stderr
    assert not list(Path().iterdir())
