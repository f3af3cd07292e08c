"""North is up in any CRS, and coordinates that cannot be right are named."""

from pathlib import Path

import numpy as np
import pytest
from geo_support import crs, hill, placed
from import_support import write_png
from osgeo import gdal, osr
from support import run_json

GROUND = hill()
CAPE = (50000, 10, 0, 3750000, 0, 10)


def degrees_of(path):
    """The longitude and latitude of every sample, by GDAL."""
    file = gdal.Open(str(path))
    t, system = file.GetGeoTransform(), file.GetSpatialRef()
    y, x = np.mgrid[: file.RasterYSize, : file.RasterXSize] + 0.5
    points = np.stack([t[0] + x * t[1] + y * t[2], t[3] + x * t[4] + y * t[5]], -1)
    to_degrees = osr.CoordinateTransformation(system, crs("EPSG:4326"))
    found = np.array(to_degrees.TransformPoints(points.reshape(-1, 2)))
    return found[:, :2].T.reshape(2, *x.shape)


def north_up(values, path):
    """The one of eight ways round in which latitude falls most down, and longitude rises across."""
    ways = [
        np.rot90(np.stack([values, *degrees_of(path)])[:, ::flip], turns, (1, 2))
        for flip in (1, -1)
        for turns in range(4)
    ]
    return max(ways, key=lambda w: np.diff(w[1]).mean() - np.diff(w[2], axis=0).mean())


@pytest.mark.parametrize(
    "system, transform",
    [
        ("EPSG:2048", CAPE),
        ("EPSG:2048", (50000, 10, 0, 3750000, 0, -10)),
        ("EPSG:2048", (50000, -10, 0, 3750000, 0, 10)),
        ("EPSG:29371", (50000, 10, 0, 100000, 0, -10)),  # in German legal metres
        ("EPSG:5513", (1050000, 10, 0, 740000, 0, -10)),  # Krovak: south, then west
        ("EPSG:5513", (1050000, 0, 10, 740000, -10, 0)),
        ("EPSG:5514", (-740000, 10, 0, -1050000, 0, -10)),
        ("EPSG:31467", (3500000, 10, 0, 5500000, 0, -10)),  # lists its northing first
        ("EPSG:32611", (400000, -10, 0, 4000000, 0, 10)),
        ("EPSG:3413", (0, 10, 0, -2000000, 0, -10)),  # Greenland
        ("EPSG:3413", (-2700000, 10, 0, 700000, 0, -10)),  # Alaska
        ("EPSG:3413", (1000000, 10, 0, -400000, 0, -10)),  # Svalbard
        ("EPSG:3031", (300000, 10, 0, -1300000, 0, -10)),  # Ross Island
        ("EPSG:3031", (-2400000, 10, 0, 1200000, 0, -10)),  # the Peninsula
        ("EPSG:32661", (2900000, 10, 0, 2100000, 0, -10)),
    ],
)
def test_north_is_up_and_samples_and_places_are_kept(importer, system, transform):
    dem = placed("a.tif", GROUND, system, transform)
    heights, longitudes, latitudes = north_up(GROUND, dem)
    assert np.array_equal(importer(dem), heights) and not importer.warnings
    found = degrees_of(importer.out / "height.tif")
    assert np.abs(found - [longitudes, latitudes]).max() < 2e-4  # the datum's shift may differ


@pytest.mark.parametrize("up", [100, -300000])
def test_ground_near_a_pole_stays_as_it_is(importer, up):
    dem = placed("a.tif", GROUND, "EPSG:3031", (-100, 10, 0, up, 0, -10))
    assert np.array_equal(importer(dem), GROUND)


@pytest.mark.parametrize(
    "system, west, north", [("EPSG:2048", -50000, -3750000), ("EPSG:5513", -740000, -1050000)]
)
def test_eastings_and_northings_under_such_a_crs(importer, system, west, north):
    transform = (west, 10, 0, north, 0, -10)
    dem, mask = (placed(f"{t}.tif", GROUND.astype(t), system, transform) for t in ("f4", "u2"))
    assert np.array_equal(importer(dem, "--weights", mask), GROUND) and not importer.warnings
    longitude, latitude = degrees_of(importer.out / "height.tif")[:, 0, 0]
    assert (round(longitude), round(latitude)) in [(18, -34), (14, 50)]  # Cape Town, Prague


def test_westings_that_proj_cannot_compute(importer):
    dem = placed("a.tif", GROUND, "EPSG:3052", (500000, 10, 0, 500000, 0, -10))
    assert np.array_equal(importer(dem), GROUND[:, ::-1])


def test_a_turned_grid_from_an_esri_prj_in_two_tiles(importer):
    for column in (0, 24):
        part = placed("made.tif", GROUND[:, column : column + 24], None,
                      (50000 + 10 * column, 10, 0, 3750000, 0, -10))
        gdal.Translate(f"{column}.asc", part, format="AAIGrid")
        Path(f"{column}.prj").write_text(crs("EPSG:2048").ExportToWkt(["FORMAT=WKT1_ESRI"]))
    assert np.allclose(importer("0.asc", "24.asc"), GROUND[::-1, ::-1])


@pytest.mark.parametrize("kind", ["same", "no crs", "picture"])
@pytest.mark.parametrize(
    "system, transform", [("EPSG:2048", CAPE), ("EPSG:5513", (1050000, 10, 0, 740000, 0, -10))]
)
def test_masks_follow_a_turned_grid(importer, kind, system, transform):
    mask = np.random.default_rng(0).integers(0, 256, GROUND.shape, "u1")
    dem = placed("a.tif", GROUND, system, transform)
    upright = north_up(mask, dem)[0].astype("u1")
    if kind == "picture":
        path = write_png(Path("m.png"), upright)
    else:
        path = placed("m.tif", mask, system if kind == "same" else None, transform)
    weights = importer.weights(dem, "--base-layer", "grass", "--weights", path)
    assert np.array_equal(weights[..., 1], upright) and not importer.warnings


def test_a_centre_on_a_turned_grid(importer):
    dem = placed("a.tif", GROUND, "EPSG:2048", CAPE)
    longitude, latitude = degrees_of(dem)[:, 10, 30]
    heights = importer(dem, f"--center={latitude},{longitude}", "--extent", 40)
    assert heights[2, 2] == GROUND[10, 30]


def german(name, values, east, system="EPSG:25832"):
    return placed(name, values, system, (east, 10, 0, 5500000, 0, -10))


def test_the_zone_before_an_easting_is_dropped(importer):
    tiles = german("a.tif", GROUND[:, :24], 400000), german("b.tif", GROUND[:, 24:], 32400240)
    mask = german("m.tif", np.full(GROUND.shape, 255, "u1"), 32400000)
    assert np.array_equal(importer(*tiles, "--weights", mask), GROUND) and not importer.warnings
    assert "b.tif" in importer.report["notes"][0]["message"]


def test_a_crs_that_has_the_zone_in_its_eastings(importer):
    prefixed = german("b.tif", GROUND[:, 24:], 32400240, "EPSG:4647")
    assert np.array_equal(importer(german("a.tif", GROUND[:, :24], 400000), prefixed), GROUND)
    assert not importer.warnings


@pytest.mark.parametrize(
    "system, transform, cause",
    [
        ("EPSG:32611", (-117.2, 1 / 3600, 0, 36.1, 0, -1 / 3600), "look like degrees"),
        ("EPSG:3857", (7.5, 1 / 120, 0, 46.1, 0, -1 / 120), "look like degrees"),
        ("EPSG:32611", (400000, 0.001, 0, 4000000, 0, -0.001), "1 mm"),
        ("EPSG:4326", (7.5, 1e-9, 0, 46.1, 0, -1e-9), "mm across"),
        (None, (400000, 1 / 3600, 0, 4000000, 0, -1 / 3600), "mm across"),
        ("EPSG:32611", (4000000, 10, 0, 400000, 0, -10), "swapped"),
        ("EPSG:32611", (1312336, 30, 0, 13123360, 0, -30), "feet"),
        ("EPSG:2227", (1850000, 10, 0, 640000, 0, -10), "metres"),
        ("EPSG:25833", (3400000, 10, 0, 5800000, 0, -10), "zone's number"),
        ("EPSG:32611", (400, 0.01, 0, 4000, 0, -0.01), "kilometres"),
        ("EPSG:5514", (740000, 10, 0, 1050000, 0, -10), "wrong sign"),
        ("EPSG:31467", (500000, 10, 0, 5500000, 0, -10), "lack the zone"),
        ("EPSG:31467", (5500000, 10, 0, 3500000, 0, -10), "swapped"),
    ],
)
def test_coordinates_that_do_not_fit_their_crs(importer, system, transform, cause):
    dem = placed("odd.tif", GROUND, system, transform, unit="m")
    importer(dem)
    message = importer.warnings["suspect-coordinates"]
    assert message.startswith("odd.tif") and cause in message
    importer(dem, "--ground-units", "m")
    assert not importer.warnings


@pytest.mark.parametrize(
    "system, transform",
    [
        ("EPSG:32633", (1050000, 10, 0, 7800000, 0, -10)),  # all of Norway is mapped in zone 33
        ("EPSG:32633", (-30000, 10, 0, 6700000, 0, -10)),
        ("EPSG:32656", (300000, 30, 0, -3700000, 0, -30)),  # Landsat's way with the south
        ("EPSG:32611", (400000, 0.005, 0, 4000000, 0, -0.005)),  # from a drone
        ("+proj=tmerc +lat_0=46 +lon_0=7 +datum=WGS84", (-0.2, 0.01, 0, 0.2, 0, -0.01)),
    ],
)
def test_unusual_coordinates_that_are_right(importer, system, transform):
    assert np.array_equal(importer(placed("a.tif", GROUND, system, transform)), GROUND)
    assert not importer.warnings


@pytest.mark.parametrize(
    "transform, cause",
    [
        ((400000, 10, 0, 4000000, 0, -10), "metres"),
        ((400000, 1, 0, 40, 0, -1), "metres"),
        ((36.1, 0.001, 0, -117.2, 0, -0.001), "swapped"),
    ],
)
def test_degrees_that_are_off_the_globe(importer, transform, cause):
    good = placed("good.tif", GROUND, "EPSG:4326", (7.5, 0.001, 0, 46.1, 0, -0.001))
    message = importer.refusal(good, placed("odd.tif", GROUND, "EPSG:4326", transform))
    assert "odd.tif" in message and cause in message


@pytest.mark.parametrize(
    "system, east, north",
    [(None, 32400000, 4e6), ("EPSG:32611", 400000, 1e6), ("EPSG:32633", 400000, 4e6)],
)
def test_one_tile_far_from_the_rest(importer, system, east, north):
    usual = system and "EPSG:32611"
    tiles = [placed(f"{i}.tif", GROUND, usual, column=48 * i) for i in range(2)]
    stray = placed("stray.tif", GROUND, system, (east, 10, 0, north, 0, -10))
    assert "stray.tif: lies" in importer.refusal(stray, *tiles)


def test_islands_may_be_far_apart():
    tiles = [placed(f"{i}.tif", GROUND, column=20000 * i) for i in range(2)]
    given = ["import", *tiles, "--resolution", 100, "-o", "t"]
    assert [warning["id"] for warning in run_json(*given)["warnings"]] == ["far-apart"]
    assert run_json(*given, "--voids", 0, "--strict")["size"][0] > 2000
