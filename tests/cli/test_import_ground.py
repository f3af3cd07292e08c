"""Where the samples go and what they are worth: units, grids, mosaics and voids."""

import re

import numpy as np
import pytest
from import_support import ramp, write_png
from osgeo import gdal, osr
from support import SAMPLE, UTM, random_heights, run, snapshot, write_tiff

SURVEY_FOOT = 1200 / 3937


def sample_places(path, epsg):
    """The x and y of each of a raster's samples in some CRS, by way of its own georeference."""
    file = gdal.Open(str(path))
    t, own, other = file.GetGeoTransform(), file.GetSpatialRef(), osr.SpatialReference()
    other.ImportFromEPSG(epsg)
    other.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    row, column = np.mgrid[: file.RasterYSize, : file.RasterXSize].reshape(2, -1) + 0.5
    points = np.stack([t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]], 1)
    moved = np.array(osr.CoordinateTransformation(own, other).TransformPoints(points.tolist()))
    return moved.T[:2].reshape(2, file.RasterYSize, file.RasterXSize)


def tilted(path):
    """Heights that are a plane in UTM zone 11, so that any misplacement shows."""
    x, y = sample_places(path, 32611)
    return 1000 + 0.1 * (x - 300000) + 0.2 * (y - 4200000)


def write_tilted(path, shape, transform, epsg):
    write_tiff(path, np.zeros(shape, "f4"), transform, epsg)
    return write_tiff(path, tilted(path).astype("f4"), transform, epsg)


@pytest.mark.parametrize("shape", [(1, 1), (160, 8), (1, 300), (257, 259)])
def test_projected_samples_are_kept(tmp_path, importer, shape):
    heights = random_heights(*shape[::-1])
    assert np.array_equal(importer(write_tiff(tmp_path / "dem.tif", heights)), heights)
    assert gdal.Open(str(importer.out / "height.tif")).GetGeoTransform() == UTM
    assert not importer.warnings


def test_south_up(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", ramp(4, 3)[::-1], (300000, 2, 0, 4199994, 0, 2))
    assert np.array_equal(importer(dem), ramp(4, 3))
    assert gdal.Open(str(importer.out / "height.tif")).GetGeoTransform() == UTM


@pytest.mark.parametrize(
    "transform, epsg",
    [
        ((-119.28, 0.0002, 0, 37.93, 0, -0.0002), 4326),
        ((-13278000, 25, 0, 4569000, 0, -25), 3857),
        ((300000, 20, 0, 4200000, 0, -31), 32611),
    ],
)
@pytest.mark.parametrize("options", [[], ["--resolution", 73], ["--size", "120x90"]])
def test_regridded_ground_stays_in_place(tmp_path, importer, transform, epsg, options):
    heights = importer(write_tilted(tmp_path / "dem.tif", (50, 60), transform, epsg), *options)
    assert np.abs(heights - tilted(importer.out / "height.tif")).max() < 0.02
    x, y = sample_places(importer.out / "height.tif", 32611)
    spacing = importer.report["spacing"]
    assert np.hypot(np.diff(x), np.diff(y)) == pytest.approx(spacing, rel=1e-3)
    assert np.hypot(np.diff(x, axis=0), np.diff(y, axis=0)) == pytest.approx(spacing, rel=1e-3)
    assert importer.report["voids"] == 0


def test_rotated_grid(tmp_path, importer):
    dem = write_tilted(tmp_path / "dem.tif", (40, 40), (300000, 8, 6, 4200000, 6, -8), 32611)
    heights = importer(dem, "--voids", "hole")
    ground = importer.map("holes") == 0
    assert importer.report["spacing"] == 10 and ground.sum() == pytest.approx(1600, rel=0.03)
    error = np.abs(heights - tilted(importer.out / "height.tif"))[ground]
    assert np.median(error) < 1e-3 and error.max() < 1.6  # half a cell, at the rim


def test_degrees_allow_for_latitude(tmp_path, importer):
    second = 1 / 3600
    place = (10, second, 0, 60, 0, -second)
    importer(write_tiff(tmp_path / "dem.tif", ramp(101, 101), place, 4326))
    assert importer.report["extent"] == pytest.approx([1550, 3095], rel=0.011)
    importer(write_tiff(tmp_path / "bare.tif", ramp(101, 101), place, None))
    assert importer.report["extent"] == pytest.approx([1550, 3095], rel=0.011)
    assert "assumed-degrees" in importer.warnings


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (3, 3)])
def test_tiny_grids_in_degrees(tmp_path, importer, shape):
    flat = np.full(shape, 7, "f4")
    dem = write_tiff(tmp_path / "dem.tif", flat, (10, 0.001, 0, 60, 0, -0.001), 4326)
    assert (importer(dem) == 7).all()


def test_feet(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", ramp(4, 3), (6e6, 10, 0, 2e6, 0, -10), 2227)
    assert importer(dem) == pytest.approx(ramp(4, 3) * SURVEY_FOOT)
    assert importer.report["spacing"] == pytest.approx(10 * SURVEY_FOOT)
    assert "assumed-feet" in importer.warnings
    assert np.array_equal(importer(dem, "--units", "m"), ramp(4, 3)) and not importer.warnings
    gdal.Translate(str(tmp_path / "metres.tif"), str(dem), outputSRS="EPSG:2227+5703")
    assert np.array_equal(importer(tmp_path / "metres.tif"), ramp(4, 3)) and not importer.warnings


def test_scale_offset_and_exaggeration(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", ramp(4, 3, "u2"))
    band = (file := gdal.Open(str(dem), gdal.GA_Update)).GetRasterBand(1)
    band.SetScale(0.5), band.SetOffset(100), band.SetUnitType("ft"), file.FlushCache()
    expected = (ramp(4, 3) * 0.5 + 100) * 0.3048 * 2 - 30
    assert importer(dem, "--z-scale", 2, "--z-offset", -30) == pytest.approx(expected)


def test_crops_keep_samples(tmp_path, importer):
    heights = random_heights(61, 41)
    dem = write_tiff(tmp_path / "dem.tif", heights)
    assert np.array_equal(importer(dem, "--window", "5,7,20,10"), heights[7:17, 5:25])
    assert np.array_equal(importer(dem, "--size", 41), heights[:, 10:51])
    assert "cropped" in importer.notes
    longitude, latitude = sample_places(dem, 4326)[:, 12, 30]
    around = importer(dem, "--center", f"{latitude},{longitude}", "--extent", "20x8")
    assert np.array_equal(around, heights[10:15, 25:36])
    assert "61 x 41" in importer.refusal(dem, "--window", "50,0,20,10", code=2)
    assert "LAT,LON" in importer.refusal(dem, "--center", "10,10", "--extent", 20)


def test_center_and_extent_in_degrees(importer):
    importer(SAMPLE, "--center", "36.6,-84.25", "--extent", 5000, "--size", 65)
    assert importer.report["extent"] == [5000, 5000] and importer.report["voids"] == 0
    middle = sample_places(importer.out / "height.tif", 4326)[:, 32, 32]
    assert middle == pytest.approx([-84.25, 36.6], abs=1e-7)


def test_shrinking_prefilters_and_keeps_slopes(tmp_path, importer):
    stripes = np.tile(np.arange(257) % 2 * 100, (257, 1)).astype("f4")
    error = np.abs(importer(write_tiff(tmp_path / "a.tif", stripes), "--size", 17) - 50)
    assert error[:, 1:-1].max() < 0.01 and error.max() < 10
    plane = importer(write_tiff(tmp_path / "b.tif", ramp(257, 257)), "--size", 40)
    assert plane == pytest.approx(100 + (ramp(40, 40) - 100) * 256 / 39, abs=1e-3)


def test_enlarging_does_not_overshoot(tmp_path, importer):
    cliff = np.tile(np.float32([0, 0, 0, 100, 100, 100]), (6, 1))
    heights = importer(write_tiff(tmp_path / "dem.tif", cliff), "--size", 51)
    assert np.array_equal(heights[::10, ::10], cliff) and (np.diff(heights) >= 0).all()


@pytest.mark.parametrize("overlap", [0, 1, 9])
def test_mosaic_has_no_seam(tmp_path, importer, overlap):
    heights = random_heights(60, 30)
    (tmp_path / "tiles").mkdir()
    write_tiff(tmp_path / "tiles/b.tif", heights[:, : 25 + overlap])
    write_tiff(tmp_path / "tiles/a.tif", heights[:, 25:], (300050, *UTM[1:]))
    write_png(tmp_path / "tiles/thumbnail.png", ramp(4, 4, "u1"))
    assert np.array_equal(importer(tmp_path / "tiles"), heights)
    whole = importer(write_tiff(tmp_path / "whole.tif", heights), "--resolution", 0.7)
    assert np.array_equal(importer(tmp_path / "tiles", "--resolution", 0.7), whole)


def test_mosaic_across_systems_prefers_the_finer(tmp_path, importer):
    fine = write_tilted(tmp_path / "fine.tif", (30, 30), (300000, 10, 0, 4200000, 0, -10), 32611)
    coarse = (-119.28, 0.0005, 0, 37.93, 0, -0.0005)
    wide = write_tilted(tmp_path / "wide.tif", (20, 24), coarse, 4326)
    write_tiff(fine, (tilted(fine) + 50).astype("f4"), (300000, 10, 0, 4200000, 0, -10))
    raised = importer(fine, wide, "--voids", "hole") - tilted(importer.out / "height.tif")
    assert importer.report["spacing"] == 10 and (np.abs(raised - 50) < 1e-3).sum() == 900
    assert np.median(np.abs(raised)) < 0.01


def test_mosaic_across_the_antimeridian(tmp_path, importer):
    west = write_tiff(tmp_path / "w.tif", ramp(10, 10), (179.9, 0.01, 0, 0.05, 0, -0.01), 4326)
    east = write_tiff(tmp_path / "e.tif", ramp(10, 10) + 20, (-180, 0.01, 0, 0.05, 0, -0.01), 4326)
    assert (np.diff(importer(east, west)) > 1.9).all() and importer.report["size"][0] == 20


def write_tiles(folder, name, array, shared, from_south):
    folder.mkdir(exist_ok=True)
    for y in range(2):
        for x in range(3):
            tile = array[8 * y : 8 * y + 8 + shared, 8 * x : 8 * x + 8 + shared]
            write_png(folder / f"{name}_x{x}_y{1 - y if from_south else y}.png", tile)
    return sorted(folder.glob(f"{name}_*"))


@pytest.mark.parametrize("shared", [0, 1])
@pytest.mark.parametrize("from_south", [False, True])
def test_tile_sets(tmp_path, importer, shared, from_south):
    heights = ramp(24 + shared, 16 + shared, "u2")
    snow = np.random.default_rng(0).integers(0, 256, heights.shape, "u1")
    tiles = write_tiles(tmp_path / "in", "Height", heights, shared, from_south)
    masks = write_tiles(tmp_path / "masks", "snow", snow, shared, from_south)
    for given in ([*tiles, "-w", masks[3]], [tmp_path / "in", "-w", tmp_path / "masks"]):
        weights = importer.weights(*given, "--units=m", "--base-layer=rock")
        assert np.array_equal(importer.map("height"), heights)
        assert np.array_equal(weights[..., 1], snow) and importer.layers == ["rock", "snow"]
    assert "is missing" in importer.refusal(*tiles[1:])


def test_pictures_cannot_be_a_mosaic(tmp_path, importer):
    pictures = [write_png(tmp_path / name, ramp(4, 4, "u2")) for name in ("a.png", "b.png")]
    assert "--weights" in importer.refusal(*pictures)


def test_void_policies(tmp_path, importer):
    heights = np.full((3, 3), 100, "f4")
    heights[1, 1] = -9999
    dem = write_tiff(tmp_path / "dem.tif", heights, nodata=-9999)
    assert (importer(dem) == 100).all() and importer.report["height_range"] == [100, 100]
    assert not (importer.out / "holes.tif").exists()
    assert (importer(dem, "--voids", "hole") == 100).all()
    assert np.array_equal(importer.map("holes") != 0, heights < 0)
    assert importer(dem, "--voids=-5")[1, 1] == -5 and importer.report["data_range"] == [-5, 100]
    assert "fill, hole" in importer.refusal(dem, "--voids", "smooth", code=2)
    assert "every sample is void" in importer.refusal(dem, "--window", "1,1,1,1")


def test_fill_is_smooth_across_tiles(tmp_path, importer):
    plane = ramp(600, 520)
    holed = plane.copy()
    holed[150:400, 130:470] = np.nan
    filled = importer(write_tiff(tmp_path / "dem.tif", holed))
    assert np.array_equal(filled[~np.isnan(holed)], plane[~np.isnan(holed)])
    assert np.abs(filled - plane).max() < 0.02 * np.ptp(plane[150:400, 130:470])
    assert np.abs(np.diff(filled, 2)).max() < 1 and np.abs(np.diff(filled, 2, axis=0)).max() < 1


def test_nine_tenths_void(tmp_path, importer):
    heights = random_heights(300, 280)
    holed = np.where(np.random.default_rng(0).random(heights.shape) < 0.9, np.nan, heights)
    holed[:, 200:] = np.nan
    filled = importer(write_tiff(tmp_path / "dem.tif", holed))
    assert (filled.min(), filled.max()) == (np.nanmin(holed), np.nanmax(holed))
    assert np.abs(filled - heights)[:, :200].mean() < 2


@pytest.mark.parametrize("size", [11, 41, 161])
def test_voids_neither_leak_nor_grow(tmp_path, importer, size):
    heights = np.full((41, 41), 500, "i2")
    heights[10:22, 14:30] = -32768
    dem = write_tiff(tmp_path / "dem.tif", heights, nodata=-32768)
    assert (importer(dem, "--size", size, "--voids", "hole") == 500).all()
    nearest = np.floor(np.linspace(0, 40, size) + 0.5).astype(int)
    assert np.array_equal(importer.map("holes") != 0, heights[np.ix_(nearest, nearest)] < 0)


@pytest.mark.parametrize("fill", [-32768, -9999, -3.4028235e38])
def test_undeclared_fill(tmp_path, importer, fill):
    heights = ramp(6, 5)
    heights[3, 2] = fill
    dem = write_tiff(tmp_path / "dem.tif", heights)
    assert importer(dem).min() == 100
    assert "column 2, row 3" in importer.warnings["undeclared-nodata"]
    assert importer(dem, f"--nodata={fill}").min() == 100 and not importer.warnings


def test_implausible_heights_and_zero_collars(tmp_path, importer):
    heights = random_heights(9, 9)
    heights[0], heights[4, 5] = 0, 12345
    dem = write_tiff(tmp_path / "dem.tif", heights)
    assert np.array_equal(importer(dem), heights)
    assert "12345 m, first at column 5, row 4" in importer.warnings["implausible-heights"]
    assert "--nodata 0" in importer.warnings["suspect-fill"]
    importer(write_tiff(dem, np.maximum(ramp(9, 9) - 120, 0)))
    assert not importer.warnings  # a coast


@pytest.mark.parametrize("dtype, step", [("u1", 1), ("u2", 257)])
def test_terraces(tmp_path, importer, dtype, step):
    y, x = np.mgrid[:100, :300]
    slope = 20 + x / 13 + y / 40
    dem = write_png(tmp_path / "dem.png", (np.rint(slope) * step).astype(dtype))
    stepped = importer(dem, "--height-range", "0:255")
    assert "--smooth-steps" in importer.warnings["terracing"]
    smooth = importer(dem, "--height-range", "0:255", "--smooth-steps")
    assert not importer.warnings and np.abs(smooth - stepped).max() <= 0.5001
    assert np.abs(smooth - slope).mean() < 0.2 * np.abs(stepped - slope).mean()


def test_same_bytes_on_any_jobs_and_memory(tmp_path):
    heights = random_heights(700, 600).astype("u2")
    heights[200:330, 100:400] = 0
    (tmp_path / "dem.pgw").write_text("0.001\n0\n0\n-0.001\n7\n46\n")
    dem = write_png(tmp_path / "dem.png", heights)
    mask = write_png(
        tmp_path / "mask.png", np.random.default_rng(0).integers(0, 9, (90, 99, 4), "u1")
    )
    for name, limits in {"one": ["-j1", "--memory=128"], "five": ["-j5"]}.items():
        run("import", dem, "--units=m", "--nodata=0", "-w", mask, *limits, "-o", tmp_path / name)
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "five")


@pytest.mark.parametrize("fill", [-99, -999, -1000])
def test_a_fill_that_could_be_ground_is_kept_and_reported(tmp_path, importer, fill):
    heights = random_heights(9, 9)
    heights[2, 3:] = fill
    assert np.array_equal(importer(write_tiff(tmp_path / "dem.tif", heights)), heights)
    assert f"value {fill}, first at column 3, row 2" in importer.warnings["suspect-fill"]
    importer(write_tiff(tmp_path / "dem.tif", ramp(9, 9) - 100 + fill))
    assert not importer.warnings  # a sea bed


def test_nodata_in_encoded_heights(tmp_path, importer):
    colors = np.zeros((3, 4, 4), "u1")
    colors[0, 1:], colors[1, 1:] = 129, 0
    dem = write_tiff(tmp_path / "dem.tif", colors, nodata=0)
    assert (importer(dem, "--encoding", "terrarium") == 256).all()
    assert importer.report["voids"] == 4


@pytest.mark.parametrize(
    "epsg, west, north, distorted",
    [(4087, 1e6, 6.679e6, True), (4087, 1e6, 1e5, False), (3031, 0, 0, False)],
)
def test_a_projection_that_stretches_the_ground(tmp_path, importer, epsg, west, north, distorted):
    place = (west - 120, 30, 0, north + 120, 0, -30)
    assert np.array_equal(importer(write_tiff("dem.tif", ramp(8, 8), place, epsg)), ramp(8, 8))
    assert ("map-distorted" in importer.warnings) == distorted
    # PROJ's releases differ on whether this projection is of a sphere or of the ellipsoid.
    assert not distorted or re.search(r"(1\.99|2\.01) times", importer.warnings["map-distorted"])
