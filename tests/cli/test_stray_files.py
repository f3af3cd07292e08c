"""What is no raster is called what it is, and samples are read whatever they begin like."""

import bz2
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pytest
from import_support import ramp
from osgeo import gdal
from support import run, write_tiff

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 210\n".encode()
PAGE = b"\n<!doctype html>\n<html><head><title>Sign in</title></head></html>\n".ljust(200)
NOTE = b"The heights are on the shared drive.\nAsk for access.\n".ljust(72)
GEOJSON = (
    '{"type": "FeatureCollection", "features": [{"type": "Feature", "properties": {"z": 1}, '
    '"geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}}]}'
)


def assert_called(said, what):
    assert what in said and "--raw" not in said, said


@pytest.mark.parametrize("name", ["h.png", "h.tif", "h.r16", "h.csv", "h.zip", "N45E006.hgt"])
@pytest.mark.parametrize(
    "data, what", [(POINTER, "git lfs pull"), (PAGE, "web page"), (NOTE, "is text")]
)
def test_text_under_any_name(importer, name, data, what):
    assert np.sqrt(len(data) / 2).is_integer(), "it should fit a square of 16 bits"
    Path(name).write_bytes(data)
    assert_called(importer.refusal(name), what)


@pytest.mark.parametrize(
    "option", ["--weights", "--classes", "--color", "--holes", "--class-table"]
)
def test_a_pointer_in_any_role(importer, option):
    Path("m.raw").write_bytes(POINTER)
    dem = write_tiff("dem.tif", ramp(8, 8, "u1"))
    classes = ["--classes", dem] if option == "--class-table" else []
    assert_called(importer.refusal(dem, *classes, option, "m.raw"), "m.raw: is a Git LFS pointer")


@pytest.mark.parametrize(
    "name, data, what",
    [
        ("h.tif.xz", lzma.compress(NOTE), "unpack it"),
        ("h.r16", bz2.compress(NOTE), "bzip2"),
        ("h.7z", b"7z\xbc\xaf\x27\x1c" + bytes(26), "7-Zip"),
        ("h.rar", b"Rar!\x1a\x07\x01\0" + bytes(24), "RAR"),
        ("h.laz", b"LASF" + bytes(284), "point cloud"),
        ("h.obj", b"v 0 0 1\nv 1 0 2\nv 0 1 3\nv 1 1 4\nf 1 2 3\n", "3D model"),
        ("h.ply", b"ply\nformat ascii 1.0\nend_header\n0 0 1\n1 0 2\n0 1 3\n", "3D model"),
        ("h.psd", b"8BPS\0\1" + bytes(26), "16-bit PNG"),
        ("h.tfw", b"10\n0\n0\n-10\n400000\n4000000\n", "sidecar"),
        ("h.hdr", b"ncols 3\nnrows 2\nbyteorder LSBFIRST\n", "sidecar"),
        ("h.tif", b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "server"),
        ("h.png", b"../art/height.png", "core.symlinks"),
        ("h.png", b"/annex/objects/SHA256E-s210--ab.png\n", "git annex get"),
        ("h.tif", bytes(512), "damaged"),
        ("h.txt", "0 0 1\n1 0 2\n".encode("utf-16"), "UTF-16"),
        ("h.csv", "0,0,1\n1,0,2\n".encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files(importer, name, data, what):
    Path(name).write_bytes(data)
    assert_called(importer.refusal(name), what)


@pytest.mark.parametrize("ending", ["geojson", "shp", "gpkg", "kml", "gml", "dxf", "shp.zip"])
def test_vectors(importer, ending):
    gdal.VectorTranslate(f"lines.{ending}", GEOJSON)
    assert_called(run("info", f"lines.{ending}", code=3).stderr, "vector data")


def test_a_spreadsheet_is_not_its_thumbnail(importer):
    with zipfile.ZipFile("h.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.write(write_tiff("thumbnail.tif", ramp(4, 4)))
    assert_called(importer.refusal("h.xlsx"), "as CSV")
    dem = write_tiff("dem.tif", ramp(4, 4, "u1"))
    assert_called(importer.refusal(dem, "--classes", dem, "--class-table", "h.xlsx"), "as CSV")


@pytest.mark.parametrize(
    "start",
    [b"\xff\xd8\xff\xe0", b"BM", b"II*\0", b"\x1f\x8b\x08", b"PK\3\4", b"DDS |", b"v/1\1", b"RSRC"]
    + [b"GIF89a", b"P5\n", b"BZh", b"LASF", b"\xff\xfe", b"CDF\1"],
)
@pytest.mark.parametrize("name, options", [("h.r16", []), ("h.dat", ["--raw-type", "u16"])])
def test_samples_that_begin_like_a_format(importer, start, name, options):
    data = start + ramp(16, 16, "<u2").tobytes()[len(start) :]
    Path(name).write_bytes(data)
    assert importer(name, "--units", "m", *options).astype("<u2").tobytes() == data


def test_samples_that_are_all_printable(importer):
    heights = ramp(8, 8, "u1") - 60
    heights.tofile("h.r8")
    assert np.array_equal(importer("h.r8", "--units", "m"), heights)
    Path("h.r8").write_bytes(heights.tobytes() * 5)
    assert "--raw-size" in importer.refusal("h.r8")
