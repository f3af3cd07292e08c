"""A format that the installed GDAL lacks is named as that, and not called damaged."""

import zipfile

import pytest
from osgeo import gdal
from support import random_heights, run, write_tiff


@pytest.mark.parametrize(
    "driver, name, title",
    [
        ("BT", "a.bt", "a Binary Terrain file"),
        ("BT", "a.zip", "a Binary Terrain file"),
        ("BT", "a.vrt", "a Binary Terrain file"),
        ("GS7BG", "a.grd", "a Surfer 7 grid"),
        ("HFA", "renamed", "an Erdas Imagine file"),
        ("netCDF", "a.nc", "a netCDF file"),
        ("USGSDEM", "a.dem", "a USGS DEM"),
    ],
)
def test_a_raster(driver, name, title):
    if not gdal.GetDriverByName(driver):
        pytest.skip(f"the tests' GDAL has no {driver} driver")
    written = "a.bt" if driver == "BT" else name
    gdal.Translate(written, str(write_tiff("a.tif", random_heights(33, 33))), format=driver)
    if name == "a.vrt":
        gdal.BuildVRT(name, written)
    if name == "a.zip":
        with zipfile.ZipFile(name, "w") as archive:
            archive.write(written)
    said = run("import", name, "-o", "t", env={"GDAL_SKIP": driver}, code=4).stderr
    assert f"is {title}, and this GDAL (3." in said and f"has no {driver} driver" in said


def test_vector_data():
    write_tiff("a.tif", random_heights(33, 33))
    line = '{"type": "LineString", "coordinates": [[300010, 4199990], [300050, 4199950]]}'
    gdal.VectorTranslate("road.dxf", line, format="DXF")
    command = ["import", "a.tif", "--shape", "road=road.dxf", "-o", "t"]
    assert "has no DXF driver" in run(*command, env={"GDAL_SKIP": "DXF"}, code=4).stderr


def test_projs_database():
    write_tiff("a.tif", random_heights(33, 33), epsg=None)
    nowhere = dict.fromkeys(["PROJ_DATA", "PROJ_LIB"], "nowhere")
    done = run("import", "a.tif", "--source-crs", "EPSG:32611", "-o", "t", env=nowhere, code=None)
    if done.returncode == 0:
        pytest.skip("this program brings a database of its own")
    assert done.returncode == 4 and "PROJ has no database" in done.stderr
