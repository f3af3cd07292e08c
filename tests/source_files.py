"""One small DEM in every format that import reads, for tests that then damage it."""

import gzip
import struct
import subprocess
import tarfile
import zipfile
from pathlib import Path

from engines import read_resource, write_resource
from import_support import write_dds, write_exr, write_png
from osgeo import gdal
from PIL import Image
from scipy.io import netcdf_file
from support import random_heights, run, write_tiff

HEIGHTS = random_heights(64, 64)
GREY = (HEIGHTS - 800).astype("u1")
TILED = "-co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=32"


def translated(options):
    def write(path):
        gdal.Translate(str(path), str(write_tiff("whole.tif", HEIGHTS)), options=options)

    return write


def one_degree(driver, width, height):
    """These formats have fixed sizes, and their place in their name or header."""

    def write(path):
        dx, dy = 1 / (width - 1), 1 / (height - 1)
        place = (6 - dx / 2, dx, 0, 1 + dy / 2, 0, -dy)
        whole = write_tiff("whole.tif", random_heights(width, height).astype("i2"), place, 4326)
        gdal.Translate(str(path), str(whole), format=driver)

    return write


def zipped(inner):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(write_source(inner))

    return write


def tarred(path):
    with tarfile.open(path, "w:gz") as archive:
        archive.add(write_source("deflate.tif"))


def gzipped(inner):
    return lambda path: path.write_bytes(gzip.compress(write_source(inner).read_bytes(), 1))


def tiled_exr(path):
    subprocess.run(["exrmaketiled", "-t", "16", "16", write_source("lines.exr"), path], check=True)


def terragen(path):
    head = b"TERRAGENTERRAIN SIZE" + struct.pack("<H2x4s3f", 63, b"SCAL", 30, 30, 30)
    heights = b"ALTW" + struct.pack("<2h", 100, 0) + HEIGHTS.astype("<i2").tobytes()
    path.write_bytes(head + heights + b"EOF ")


def envi(path):
    """With bytes to skip, so that a cut file may still be as long as its samples."""
    path.write_bytes(bytes(1000) + HEIGHTS.tobytes())
    lines = ["ENVI", "samples = 64", "lines = 64", "bands = 1", "header offset = 1000"]
    path.with_suffix(".hdr").write_text("\n".join([*lines, "data type = 4", "byte order = 0", ""]))


def netcdf_records(path):
    with netcdf_file(path, "w") as file:
        file.createDimension("y", None)
        file.createDimension("x", 64)
        file.createVariable("z", "f", ("y", "x"))[:] = HEIGHTS


def region(container):
    def write(path):
        dem = write_tiff("whole.tif", HEIGHTS)
        run("build", dem, "-t", "terrain3d=godot", "--region=64", "--place=0,0", "-o", "whole")
        write_resource(path, read_resource("godot/terrain3d_00_00.res"), container)

    return write


WRITERS = {
    "strips.tif": translated("-co BLOCKYSIZE=8"),
    "one-strip.tif": translated("-co BLOCKYSIZE=64"),
    "deflate.tif": translated(f"-co COMPRESS=DEFLATE -co PREDICTOR=3 {TILED}"),
    "lzw.tif": translated("-co COMPRESS=LZW -co BLOCKYSIZE=64"),
    "big.tif": translated(f"-co COMPRESS=ZSTD -co BIGTIFF=YES -co ENDIANNESS=BIG {TILED}"),
    "bands.tif": translated("-b 1 -b 1 -co INTERLEAVE=BAND -co COMPRESS=PACKBITS"),
    "cog.tif": translated("-of COG -co BLOCKSIZE=128"),
    "tags-last.tif": lambda path: Image.fromarray(HEIGHTS).save(path, compression="tiff_lzw"),
    "grey.png": lambda path: write_png(path, HEIGHTS.astype("u2")),
    "lines.exr": lambda path: write_exr(path, {"Y": HEIGHTS}),
    "tiles.exr": tiled_exr,
    "plain.tga": lambda path: Image.fromarray(GREY).save(path),
    "runs.tga": lambda path: Image.fromarray(GREY).save(path, rle=True),
    "float.dds": lambda path: write_dds(path, 64, 64, HEIGHTS.tobytes(), dxgi=41),
    "bc4.dds": lambda path: write_dds(path, 64, 64, GREY[:32].tobytes(), b"ATI1"),
    "grey.jpg": lambda path: Image.fromarray(GREY).save(path),
    "grey.bmp": lambda path: Image.fromarray(GREY).save(path),
    "dem.r16": lambda path: HEIGHTS.astype("<u2").tofile(path),
    "dem.r32": lambda path: HEIGHTS.tofile(path),
    "N00E006.hgt": one_degree("SRTMHGT", 1201, 1201),
    "N00E006.hgt.zip": zipped("N00E006.hgt"),
    "n00.dt0": one_degree("DTED", 121, 121),
    "usgs.dem": translated("-of USGSDEM -ot Int16"),
    "grid.asc": translated("-of AAIGrid -co DECIMAL_PRECISION=3"),
    "grid.asc.gz": gzipped("grid.asc"),
    "strips.tif.zip": zipped("strips.tif"),
    "rasters.tar.gz": tarred,
    "points.xyz": translated("-of XYZ"),
    "esri.bil": translated("-of EHdr -ot Int16"),
    "esri.flt": translated("-of EHdr"),
    "envi.raw": envi,
    "vtp.bt": translated("-of BT"),
    "terragen.ter": terragen,
    "surfer.grd": translated("-of GS7BG"),
    "saga.sdat": translated("-of SAGA"),
    "erdas.img": translated("-of HFA"),
    "classic.nc": translated("-of netCDF"),
    "records.nc": netcdf_records,
    "hdf.nc": translated("-of netCDF -co FORMAT=NC4"),
    "wavelets.jp2": translated("-of JP2OpenJPEG -ot UInt16"),
    "zstd.res": region("zstd"),
    "plain.res": region("plain"),
}


def write_source(name):
    WRITERS[name](Path(name))
    return Path(name)
