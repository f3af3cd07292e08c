"""Every kind of file that GDAL writes is refused when it is cut, or has lost nothing by it."""

import os
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from support import random_heights, run, write_tiff

HEIGHTS = (random_heights(64, 64) - 800).round()

# The driver, the file's name, its type and its options. test_truncated.py has the commoner ones.
FORMATS = """
ARG a.arg Int16
BAG a.bag Float32
BYN a.byn Int16
ELAS a.elas Float32
ERS a.ers Float32
FIT a.fit Int16
FITS a.fits Float32
GIF a.gif Byte
GPKG a.gpkg Float32
GRIB a.grb2 Float32
GSAG a.grd Float32
GSBG a.grd Float32
GTX a.gtx Float32
HDF4Image a.hdf Float32
HF2 a.hf2 Float32
HFA a.img Float32 COMPRESSED=YES
HFA a.img Float32 USE_SPILL=YES
ILWIS a.mpr Float32
ILWIS a.mpr Int16
ISCE a.slc Float32
ISIS2 a.cub Float32
ISIS3 a.cub Float32
KRO a.kro Float32
LAN a.lan Int16
MFF a.hdr Float32
NITF a.ntf Float32
NWT_GRD a.grd Float32
PAux a.dat Float32
PCIDSK a.pix Float32
PCIDSK a.pix Float32 INTERLEAVING=FILE
PCIDSK a.pix Float32 INTERLEAVING=TILED TILESIZE=32
PCIDSK a.pix Float32 INTERLEAVING=TILED TILESIZE=32 COMPRESSION=RLE
PCRaster a.map Float32
PDS4 a.xml Float32
PNM a.pgm Byte
R a.rda Float32
Rasterlite a.sqlite Float32
RMF a.mtw Int16 MTW=ON
ROI_PAC a.dem Int16
RRASTER a.grd Float32
RST a.rst Float32
SGI a.rgb Byte
SIGDEM a.sigdem Float32
VICAR a.vic Float32
ZMap a.dat Float32
""".strip().splitlines()


def converted(name, code=None):
    done = run("convert", name, "out.r32", "--units", "m", "--band", 1, "--overwrite", code=code)
    assert done.returncode in (0, 3)
    return None if done.returncode else Path("out.r32").read_bytes()


@pytest.mark.parametrize("row", FORMATS)
def test_a_format(row):
    driver, name, kind, *options = row.split()
    if not gdal.GetDriverByName(driver):
        pytest.skip(f"this GDAL has no {driver} driver")
    degrees = [(6 - 1 / 32, 1 / 16, 0, 9 + 1 / 32, 0, -1 / 16), 4326]
    whole = str(write_tiff("whole.tif", HEIGHTS, *degrees * (driver in ("GTX", "BYN", "GRIB"))))
    os.mkdir("in")
    kind = gdal.GetDataTypeByName(kind)
    gdal.Translate(f"in/{name}", whole, format=driver, outputType=kind, creationOptions=options)
    truth = converted(f"in/{name}", code=0)
    files = sorted(Path("in").iterdir(), key=os.path.getsize)
    path = next((file for file in files if file.suffix == ".001"), files[-1])
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2])
    assert converted(f"in/{name}") is None
    path.write_bytes(data[:-50])
    assert converted(f"in/{name}") in (None, truth)


@pytest.mark.parametrize(
    "name, options, sidecar",
    [
        ("a.png", "-ot UInt16", "a.png.aux.xml"),
        ("a.tif", "-co PROFILE=BASELINE -co TFW=YES", "a.tfw"),
        ("a.bil", "-of EHdr", "a.prj"),
        ("a.dat", "-of ENVI", "a.hdr"),
    ],
)
def test_a_sidecar(importer, name, options, sidecar):
    gdal.Translate(name, str(write_tiff("whole.tif", HEIGHTS)), options=options)
    assert np.array_equal(importer(name, "--units", "m"), HEIGHTS)
    os.truncate(sidecar, os.path.getsize(sidecar) // 2)
    assert f"{sidecar} is truncated" in importer.refusal(name)


@pytest.mark.parametrize("name", ["a.asc", "a.xyz"])
@pytest.mark.parametrize("options", ["-ot Int16", "-co DECIMAL_PRECISION=2"])
def test_text_cut_in_its_last_number(importer, name, options):
    gdal.Translate(name, str(write_tiff("whole.tif", HEIGHTS + 800)), options=options)
    text = Path(name).read_text().rstrip()
    Path(name).write_text(text)
    assert np.array_equal(importer(name), HEIGHTS + 800)
    Path(name).write_text(text[:-1])
    assert "truncated" in importer.refusal(name)


def test_text_that_gives_way_to_zeros(importer):
    gdal.Translate("a.xyz", str(write_tiff("whole.tif", HEIGHTS)))
    lines = Path("a.xyz").read_bytes().splitlines(True)
    Path("a.xyz").write_bytes(b"".join(lines[: 64 * 32]) + bytes(4096))
    assert "damaged" in importer.refusal("a.xyz")
