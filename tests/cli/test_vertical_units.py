"""Every place where a file, a sidecar or the user may state the unit of height."""

import struct
from pathlib import Path

import numpy as np
import pytest
from geo_support import US_FOOT, crs, hill, labelled, placed
from import_support import write_png
from osgeo import gdal
from support import run_json, write_tiff

GROUND = hill()
IN_FEET = "EPSG:26911+6360"
OLD_PRJ = "Projection UTM\nZone 11\nDatum NAD83\nUnits METERS\nZunits {}\nParameters\n"


def is_ground(heights):
    return heights.shape == GROUND.shape and np.abs(heights - GROUND).max() < 3e-4


@pytest.mark.parametrize(
    "name, metres",
    [
        ("Foot_US", US_FOOT),
        ("U.S. Survey Feet", US_FOOT),
        ("feet (US survey)", US_FOOT),
        ("ft-us", US_FOOT),
        ("FEET NAVD88", 0.3048),
        ("elevation in feet", 0.3048),
        ("m a.s.l.", 1),
        ("Metres (EGM2008)", 1),
        ("0.1 m", 0.1),
        ("inches", 0.0254),
        ("unspecified", 1),
    ],
)
def test_spellings(importer, name, metres):
    assert is_ground(importer(placed("a.tif", GROUND / metres, unit=name)))
    assert not importer.warnings


@pytest.mark.parametrize("name", ["tenths of feet", "m/s", "m s-1", "feet x 10", "m2"])
def test_what_only_resembles_a_unit(importer, name):
    assert is_ground(importer(placed("a.tif", GROUND, unit=name)))
    assert name in importer.warnings["unknown-unit"]


@pytest.mark.parametrize("on_band, key", [(True, "UNITS"), (False, "VERTICAL_UNITS")])
def test_a_unit_among_the_notes(importer, on_band, key):
    file = gdal.Open(placed("a.tif", GROUND / 0.3048), gdal.GA_Update)
    (file.GetRasterBand(1) if on_band else file).SetMetadataItem(key, "feet")
    del file
    assert is_ground(importer("a.tif"))


@pytest.mark.parametrize("given", [IN_FEET, "+proj=utm +zone=11 +datum=NAD83 +vunits=us-ft"])
def test_source_crs_with_a_vertical_part(importer, given):
    dem = placed("a.tif", GROUND / US_FOOT, unit="m")
    assert is_ground(importer(dem, "--source-crs", given))
    assert is_ground(importer(dem, "--source-crs", given, "--units", "m") * US_FOOT)


def test_source_crs_without_one_leaves_the_files(importer):
    dem = placed("a.tif", GROUND / US_FOOT, IN_FEET)
    assert is_ground(importer(dem, "--source-crs", "EPSG:32611"))


@pytest.mark.parametrize("ending", ["asc", "flt", "xyz", "tif"])
@pytest.mark.parametrize("zunits, metres", [("FEET", 0.3048), ("100.0", 0.01), (None, US_FOOT)])
def test_a_prj_states_it(importer, ending, zunits, metres):
    driver = {"asc": "AAIGrid", "flt": "EHdr", "xyz": "XYZ", "tif": "GTiff"}[ending]
    gdal.Translate(f"a.{ending}", placed("made.tif", GROUND / metres, None), format=driver)
    text = OLD_PRJ.format(zunits) if zunits else crs(IN_FEET).ExportToWkt(["FORMAT=WKT1_ESRI"])
    Path("a.prj").write_bytes(text.replace("\n", "\r\n").encode())
    assert is_ground(importer(f"a.{ending}"))
    assert gdal.Open(str(importer.out / "height.tif")).GetSpatialRef().GetUTMZone() == 11


@pytest.mark.parametrize(
    "name, header, line", [("a.bil", "a.hdr", "ZUNITS FEET"), ("a.sdat", "a.sgrd", "UNIT\t= ft")]
)
def test_a_header_states_it(importer, name, header, line):
    gdal.Translate(name, placed("made.tif", GROUND / 0.3048))
    lines = [old for old in Path(header).read_text().splitlines() if not old.startswith("UNIT")]
    Path(header).write_text("\n".join([*lines, line, ""]))
    assert is_ground(importer(name))


def test_zunits_in_metres_on_a_grid_in_feet(importer):
    gdal.Translate("a.asc", placed("made.tif", GROUND, None), format="AAIGrid")
    Path("a.prj").write_text(OLD_PRJ.replace("METERS", "FEET").format("METERS"))
    assert is_ground(importer("a.asc")) and not importer.warnings


def test_a_prj_adds_the_unit_to_a_geotiff_and_is_watched():
    build = ["build", placed("a.tif", GROUND, "EPSG:26911"), "-o", "t"]
    metres = run_json(*build)["data_range"][1]
    Path("a.prj").write_text(crs(IN_FEET).ExportToWkt())
    assert run_json(*build)["data_range"][1] == pytest.approx(metres * US_FOOT)


def test_a_picture_with_a_prj_yields_to_a_range(importer):
    write_png(Path("a.png"), np.array([[0, 1000], [2000, 65535]], "u2"))
    Path("a.pgw").write_text("10\n0\n0\n-10\n400005\n3999995\n")
    Path("a.prj").write_text(crs(IN_FEET).ExportToWkt())
    assert importer("a.png")[0, 1] == pytest.approx(1000 * US_FOOT)
    assert importer("a.png", "--height-range", "0:100").max() == 100


@pytest.mark.parametrize("metres", [US_FOOT, 0.1])
def test_the_vertical_scale_of_a_bt_file(importer, metres):
    gdal.Translate("a.bt", placed("made.tif", GROUND / metres), format="BT")
    with open("a.bt", "r+b") as file:
        file.seek(62)
        file.write(struct.pack("<f", metres))
    assert is_ground(importer("a.bt"))


def strips(*units, void=None):
    """The ground in as many strips as there are (name, metres)."""
    width, names = GROUND.shape[1] // len(units), []
    Path("tiles").mkdir()
    for i, (name, metres) in enumerate(units):
        values = GROUND[:, i * width : (i + 1) * width] / metres
        if void:
            values[3, 3] = void
        names.append(placed(f"tiles/{i}.tif", values, column=i * width, unit=name, nodata=void))
    return names


@pytest.mark.parametrize("how", ["files", "vrt", "nested", "warped"])
@pytest.mark.parametrize(
    "units",
    [
        [("ft", 0.3048)] * 4,
        [("ft", 0.3048), ("m", 1), ("", 1), ("US survey foot", US_FOOT)],
        [("", 1), ("", 1), ("cm", 0.01), ("cm", 0.01)],
    ],
)
def test_each_tile_is_converted(importer, how, units):
    names = strips(*units)
    if how == "nested":
        for half in (0, 1):
            gdal.BuildVRT(f"tiles/{half}.vrt", names[2 * half : 2 * half + 2]).FlushCache()
        names = ["tiles/0.vrt", "tiles/1.vrt"]
    if how == "warped":
        for name in names:
            file = gdal.Warp(name + ".vrt", name, format="VRT")
            file.GetRasterBand(1).SetUnitType("")
            del file
        names = [name + ".vrt" for name in names]
    if how != "files":
        gdal.BuildVRT("all.vrt", names).FlushCache()
        names = ["all.vrt"]
    assert is_ground(importer(*names))


def test_voids_and_units_under_a_mixed_vrt(importer):
    gdal.BuildVRT("all.vrt", strips(("ft", 0.3048), ("m", 1), void=-9999)).FlushCache()
    assert np.abs(importer("all.vrt") - GROUND).max() < 1 and importer.report["voids"] == 2
    assert importer("all.vrt", "--units", "m")[0, 0] == pytest.approx(GROUND[0, 0] / 0.3048)


@pytest.mark.parametrize("by", ["ratio", "tag"])
def test_a_vrt_that_converts_is_not_converted_again(importer, by):
    names = strips(("ft", 0.3048))
    if by == "ratio":
        file = gdal.Translate("all.vrt", names[0], scaleParams=[[0, 1, 0, 0.3048]])
        file.GetRasterBand(1).SetUnitType("")
    else:
        file = gdal.BuildVRT("all.vrt", names)
        file.GetRasterBand(1).SetScale(0.3048)
    del file
    assert is_ground(importer("all.vrt"))


def test_numbered_tiles_that_disagree(importer):
    for x, (name, metres) in enumerate([("ft", 0.3048), ("m", 1)]):
        part = GROUND[:, 24 * x : 24 * x + 24] / metres
        labelled(write_tiff(f"h_x{x}_y0.tif", part, transform=None), unit=name)
    assert is_ground(importer("h_x0_y0.tif", "h_x1_y0.tif"))


def test_a_survey_of_depths_beside_one_of_heights(importer):
    sea = placed("sea.tif", -GROUND[:, :24], "EPSG:32611+5715")
    assert is_ground(importer(sea, placed("land.tif", GROUND[:, 24:], column=24)))
    assert not importer.warnings


def test_a_late_tile_with_an_unknown_unit_is_named(importer):
    importer(*strips(*[("", 1)] * 5, ("cubits", 1)))
    assert "5.tif" in importer.warnings["unknown-unit"]
