"""DEMs with the sidecars, companions and labels that agencies deliver them with."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from import_support import ramp, write_png
from osgeo import gdal, osr
from support import run, write_tiff

HEIGHTS, FEET = ramp(6, 5), (1e6, 10, 0, 2e5, 0, -10)


def system(name):
    crs = osr.SpatialReference()
    crs.SetFromUserInput(name)
    return crs


def zipped(*names):
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name in names:
            archive.write(name)
    return "all.zip"


@pytest.mark.parametrize("name", ["a.tif", "a.png", "A.XYZ", "a.xyz", "a.asc"])
def test_a_prj_beside_a_file_counts(importer, name):
    placed = write_tiff("placed.tif", HEIGHTS, FEET, epsg=None)
    Path("a.wld").write_text("10\n0\n0\n-10\n1000005\n199995\n")
    if name == "a.tif":
        write_tiff(name, HEIGHTS, transform=None)
    elif name == "a.png":
        write_png(Path(name), HEIGHTS.astype("u2"))
    else:
        gdal.Translate(name, placed, format="AAIGrid" if name == "a.asc" else "XYZ")
    if name == "a.asc":
        Path(name).write_bytes(b"\xef\xbb\xbf" + Path(name).read_bytes())
    prj = "A.PRJ" if name.isupper() else "a.prj"
    Path(prj).write_text(system("EPSG:2263").ExportToWkt(["FORMAT=WKT1_ESRI"]))
    source = zipped(name, prj) if name == "a.xyz" else name
    assert np.array_equal(importer(source, "--units", "m"), HEIGHTS)
    assert importer.report["spacing"] == pytest.approx(3.048, 1e-5)


@pytest.mark.parametrize("packed", [False, True])
def test_quality_maps_are_left_out(importer, packed):
    Path("aster").mkdir()
    files = [write_tiff("aster/N45_dem.tif", HEIGHTS), write_tiff("aster/N45_num.tif", HEIGHTS % 3)]
    assert np.array_equal(importer(zipped(*files) if packed else "aster"), HEIGHTS)


@pytest.mark.parametrize(
    "unit, crs, scale, warning",
    [
        ("international feet", "EPSG:32611", 0.3048, None),
        ("meters above sea level", "EPSG:32611", 1, None),
        ("cubits", "EPSG:32611", 1, "unknown-unit"),
        ("", "EPSG:32611+5715", 1, "depths"),
    ],
)
def test_what_a_file_says_of_its_heights(importer, unit, crs, scale, warning):
    file = gdal.Translate("dem.vrt", write_tiff("dem.tif", HEIGHTS), outputSRS=crs)
    file.GetRasterBand(1).SetUnitType(unit)
    del file
    assert np.allclose(importer("dem.vrt"), HEIGHTS * scale)
    assert list(importer.warnings) == ([warning] if warning else [])
    assert np.array_equal(importer("dem.vrt", "--units", "m", "--z-scale", -1), -HEIGHTS)
    assert not importer.warnings


def test_shares_of_a_range_with_a_place_on_the_map(importer):
    importer(write_tiff("dem.tif", HEIGHTS / 200), "--height-range", "0:1000")
    assert "--z-scale" in importer.warnings["flat-heights"]


def test_a_netcdf_of_several_variables_names_one(importer):
    gdal.Translate("two.nc", write_tiff("two.tif", np.stack([HEIGHTS, -HEIGHTS])))
    name = importer.refusal("two.nc").split()[-1]
    assert np.array_equal(importer(name), HEIGHTS)


def test_a_short_pcraster_file(importer):
    gdal.Translate("a.map", write_tiff("a.tif", HEIGHTS), format="PCRaster")
    assert np.array_equal(importer("a.map"), HEIGHTS)
    Path("a.map").write_bytes(Path("a.map").read_bytes()[:-4])
    assert "truncated" in importer.refusal("a.map")


def test_an_empty_mask_saved_with_alpha(importer):
    black = write_png(Path("black.png"), np.full((5, 6, 4), [0, 0, 0, 255], "u1"))
    given = [write_tiff("dem.tif", HEIGHTS), "--base-layer", "grass", "--weights"]
    assert (importer.weights(*given, f"snow={black}") == [255, 0]).all()
    importer(*given, black)
    assert "alpha-alone" in importer.warnings


def test_convert_spares_the_last_of_several_sources():
    shutil.copy(write_tiff("a.tif", HEIGHTS), "b.tif")
    run("convert", "a.tif", "b.tif", code=2)
    assert Path("b.tif").read_bytes() == Path("a.tif").read_bytes()
