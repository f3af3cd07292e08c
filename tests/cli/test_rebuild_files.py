"""Files that a source is read from without being named: a change to any of them is a rebuild."""

import zipfile
from pathlib import Path

import pytest
from osgeo import gdal
from support import random_heights, run, snapshot, write_tiff

HEIGHTS = random_heights(40, 30)
# It leaves the range alone, which some headers hold.
EDITED = HEIGHTS[::-1].copy()


def save(path, heights):
    gdal.Translate(path, str(write_tiff("draft.tif", heights)))


def ilwis(heights):
    if not Path("d.mpr").exists():
        gdal.Translate("d.mpr", str(write_tiff("draft.tif", heights)), format="ILWIS")
    heights.astype("<f4").tofile("d.mp#")
    return "d.mpr"


def under_a_vrt(name):
    if not Path("v.vrt").exists():
        gdal.BuildVRT("v.vrt", [name]).FlushCache()
    return "v.vrt"


def zipped_under_a_vrt(heights):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(write_tiff("draft.tif", heights), "a.tif")
    return under_a_vrt("/vsizip/a.zip/a.tif")


def data_file_under_a_vrt(heights):
    if not Path("s.ers").exists():
        save("s.ers", heights)
    heights.astype("<f4").tofile("s")
    return under_a_vrt("s.ers")


def new_folder_of_tiles(heights):
    count = len(list(Path().glob("m/*")))
    Path(f"m/{count}").mkdir(parents=True)
    write_tiff(f"m/{count}/t.tif", heights, (300000 + 80 * count, 2, 0, 4200000, 0, -2))
    return "m"


def world_file_in_capitals(heights):
    if Path("dem.tif").exists():
        Path("DEM.TFW").write_text("10\n0\n0\n-10\n500000\n5000000\n")
    else:
        write_tiff("dem.tif", heights, None, None)
    return "dem.tif"


def check_rebuild(source, edit):
    run("build", source, "-o", "t")
    before = snapshot("t")
    edit()
    run("build", source, "-o", "t")
    run("build", source, "-o", "clean")
    assert before != snapshot("t") == snapshot("clean")


@pytest.mark.parametrize(
    "write",
    [ilwis, zipped_under_a_vrt, data_file_under_a_vrt, new_folder_of_tiles, world_file_in_capitals],
)
def test_a_change_beside_the_named_file(write):
    check_rebuild(write(HEIGHTS), lambda: write(EDITED))


def test_a_geopackage_that_another_program_holds_open():
    gdal.SetConfigOption("OGR_SQLITE_JOURNAL", "WAL")
    save("d.gpkg", HEIGHTS)
    held = gdal.Open("d.gpkg", gdal.GA_Update)
    gdal.SetConfigOption("OGR_SQLITE_JOURNAL", None)

    def write(heights):
        held.GetRasterBand(1).WriteArray(heights)
        held.FlushCache()

    write(HEIGHTS + 1)
    check_rebuild("d.gpkg", lambda: write(EDITED))
