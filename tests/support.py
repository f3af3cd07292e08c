"""Running terrabake, writing its inputs, and reading its outputs with other people's code."""

import json
import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import zstandard
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()
ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("TERRABAKE", str(ROOT / "build" / "terrabake"))
SAMPLE = ROOT / "samples" / "jacksboro.tif"
UTM = (300000, 2, 0, 4200000, 0, -2)


def run(*arguments, code=0, env=None, **options):
    """Run terrabake and check its exit code, unless `code` is None."""
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, **(env or {})},
        timeout=300,
        **options,
    )
    absent = re.search(r"this GDAL \(.*?\) has no .*? driver", done.stdout + done.stderr)
    if code != 4 and absent:
        pytest.skip(absent[0])
    assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def run_json(*arguments, **options):
    """The same, giving the object that --json prints."""
    return json.loads(run(*arguments, "--json", **options).stdout)


def warning_ids(report):
    return [warning["id"] for warning in report["warnings"]]


def note_ids(report):
    return [note["id"] for note in report["notes"]]


def write_tiff(path, array, transform=UTM, epsg=32611, nodata=None, options=()):
    """`array` is rows x columns, or bands x rows x columns. None leaves out a place or a CRS."""
    bands = array.reshape(-1, *array.shape[-2:])
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(array.dtype)
    file = gdal.GetDriverByName("GTiff").Create(
        str(path), array.shape[-1], array.shape[-2], len(bands), kind, list(options)
    )
    if transform:
        file.SetGeoTransform(transform)
    if transform and epsg:
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(epsg)
        file.SetSpatialRef(crs)
    for index, band in enumerate(bands):
        if nodata is not None:
            file.GetRasterBand(index + 1).SetNoDataValue(nodata)
        file.GetRasterBand(index + 1).WriteArray(band)
    file.FlushCache()
    return path


def read_raster(path):
    return gdal.Open(str(path)).ReadAsArray()


def manifest(folder):
    return json.loads((Path(folder) / "terrain.json").read_text())


def snapshot(folder):
    """Every file's bytes by relative name, the disposable cache aside."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    named = {str(path.relative_to(folder)): path for path in files}
    return {name: path.read_bytes() for name, path in named.items() if ".cache/" not in name}


def random_heights(width, height, seed=0):
    """Rolling ground with some roughness, in metres."""
    y, x = np.mgrid[:height, :width]
    rough = np.random.default_rng(seed).random((height, width))
    return (900 + 80 * np.sin(x / 17 + seed) * np.cos(y / 23) + 3 * rough).astype("f4")


def random_weights(width, height, layers, seed=0):
    """Layers x rows x columns that sum to 255, with zeros and ties as in painted maps."""
    rng = np.random.default_rng(seed)
    shape = (layers, height, width)
    share = rng.integers(0, 6, shape) * (rng.random(shape) < 0.6)
    share[0] += share.sum(0) == 0
    running = np.round(255 * np.cumsum(share, 0) / share.sum(0))
    return np.diff(running, axis=0, prepend=0).astype("u1")


def write_sources(folder, heights, weights):
    """Write a DEM and its weights, and give the arguments that import them."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    dem = write_tiff(Path(folder) / "dem.tif", heights)
    masks = write_tiff(Path(folder) / "masks.tif", weights, options=["PHOTOMETRIC=MINISBLACK"])
    return [dem, "--weights", masks]


KTX2_TEXELS = {9: "u1", 16: "2u1", 37: "4u1", 43: "4u1", 70: "<u2", 98: "<u4", 100: "<u4"}


def read_ktx2(path):
    """The levels of a page, rows x columns (x channels). Floats come as their bits."""
    data = Path(path).read_bytes()
    vk_format, _, width, height, _, _, _, count, scheme = struct.unpack_from("<9I", data, 12)
    levels = []
    for level in range(count):
        offset, stored, _ = struct.unpack_from("<3Q", data, 80 + 24 * level)
        raw = data[offset : offset + stored]
        raw = zstandard.ZstdDecompressor().decompress(raw) if scheme == 2 else raw
        texels = np.frombuffer(raw, KTX2_TEXELS[vk_format])
        levels.append(texels.reshape(height >> level, width >> level, *texels.shape[1:]))
    return levels


def read_atlas(folder, name):
    """The levels of one map, with its pages put back together."""
    across, down = manifest(folder)["atlas"]["pages"]
    pages = [
        [read_ktx2(Path(folder) / "atlas" / f"{name}_{x}_{y}.ktx2") for x in range(across)]
        for y in range(down)
    ]
    return [
        np.concatenate([np.concatenate([page[level] for page in row], 1) for row in pages])
        for level in range(len(pages[0][0]))
    ]


def build_shim(name, library):
    """Compile one of tests/shims, which stand between terrabake and the system."""
    source = ROOT / "tests" / "shims" / f"{name}.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return os.path.abspath(library)
