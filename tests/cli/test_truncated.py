"""A file that was cut short is refused, by itself and as a VRT's source. None is padded."""

import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from source_files import HEIGHTS, WRITERS, write_source

# Up to this many last bytes hold a footer, a margin or tables that GDAL can do without.
SPARE_BYTES = {".tga": 26, ".dem": 1024, ".img": 3000, ".gz": 100}
OURS_ALONE = (".exr", ".dds", ".r16", ".r32", ".res", ".tga", ".gz", ".tif.zip")


def assert_cuts_are_refused(importer, path, source):
    whole, data = importer(source), path.read_bytes()
    for lost in (len(data) // 2 - 1, SPARE_BYTES.get(path.suffix, 0) + 30):
        path.write_bytes(data[:-lost])
        assert str(source) in (said := importer.refusal(source)) or path.name in said
    assert np.array_equal(importer.map("height"), whole)


@pytest.mark.parametrize("name", WRITERS)
def test_a_source(importer, name):
    assert_cuts_are_refused(importer, write_source(name), name)


@pytest.mark.parametrize(
    "name", [name for name in WRITERS if not name.endswith(OURS_ALONE) and name != "bands.tif"]
)
def test_a_source_of_a_vrt(importer, name):
    gdal.Translate("mosaic.vrt", str(write_source(name)), format="VRT")
    assert_cuts_are_refused(importer, Path(name), "mosaic.vrt")


def test_a_whole_tar_is_its_raster_and_gets_no_index_beside_it(importer):
    assert np.array_equal(importer(write_source("rasters.tar.gz")), HEIGHTS)
    assert list(Path().glob("rasters*")) == [Path("rasters.tar.gz")]


def test_a_vrt_never_reads_tga_which_gdal_pads(importer):
    gdal.Translate("mosaic.vrt", str(write_source("runs.tga")), format="VRT")
    os.truncate("runs.tga", 2000)
    assert "runs.tga" in importer.refusal("mosaic.vrt")


def test_a_zip_that_gdal_would_crash_on(importer):
    path = write_source("N00E006.hgt.zip")
    gdal.Translate("mosaic.vrt", str(path), format="VRT")
    os.truncate(path, path.stat().st_size - 7)
    assert f"{path}: truncated" in importer.refusal("mosaic.vrt")


def test_headerless_samples_under_a_vrt(importer):
    Path("dem.dat").write_bytes(bytes(10) + HEIGHTS[::-1].tobytes())
    Path("dem.vrt").write_text(
        '<VRTDataset rasterXSize="64" rasterYSize="64">'
        '<VRTRasterBand dataType="Float32" band="1" subClass="VRTRawRasterBand">'
        '<SourceFilename relativeToVRT="1">dem.dat</SourceFilename>'
        f"<ImageOffset>{10 + 63 * 256}</ImageOffset><LineOffset>-256</LineOffset>"
        "</VRTRasterBand></VRTDataset>"
    )
    assert np.array_equal(importer("dem.vrt"), HEIGHTS)
    os.truncate("dem.dat", 10 + HEIGHTS.nbytes - 1)
    assert "dem.dat: truncated" in importer.refusal("dem.vrt")


@pytest.mark.parametrize("name, others", [("envi.raw", ["envi.hdr"]), ("N00E006.hgt", [])])
def test_a_short_file_in_a_whole_zip(importer, name, others):
    os.truncate(write_source(name), os.path.getsize(name) - 2)
    with zipfile.ZipFile("dem.zip", "w") as archive:
        for member in (name, *others):
            archive.write(member)
    assert "truncated" in importer.refusal("dem.zip")


@pytest.mark.parametrize("name", ["classic.nc", "records.nc"])
def test_netcdf_that_lacks_one_byte(importer, name):
    assert np.array_equal(np.sort(importer(write_source(name)), None), np.sort(HEIGHTS, None))
    os.truncate(name, os.path.getsize(name) - 1)
    variable = "z" if name == "records.nc" else "Band1"
    for source in (name, f'NETCDF:"{name}":{variable}'):
        assert "truncated" in importer.refusal(source)


@pytest.mark.parametrize("row", ["{0} {1} 7\n", "{1} -{0} 7\n"])
def test_xyz_cut_between_two_lines(importer, row):
    rows = [row.format(i % 5, i // 5) for i in range(20)]
    Path("dem.xyz").write_text("".join(rows[:-2]))
    assert "truncated" in importer.refusal("dem.xyz")
    Path("dem.xyz").write_text("".join(rows[:-2] + [row.replace("7", "NA") for row in rows[-2:]]))
    assert importer("dem.xyz").size == 20 and importer.report["voids"] == 2


@pytest.mark.parametrize("first", ["n/a,0,1", ",0,1", "nan,0,1", "0 m,0 m,1"])
def test_a_damaged_first_row_of_xyz_is_no_title(importer, first):
    rows = ["x,y,z", "m,m,m", first, "1,0,2", "0,1,3", "1,1,4"]
    Path("dem.csv").write_text("\n".join(rows))
    assert "line 3: its x" in importer.refusal("dem.csv")
