"""How a mosaic's cost grows with its files: a clean build, no change, and one file edited."""

import shutil
from pathlib import Path

import numpy as np
from measure import measure, remove
from osgeo import gdal, osr

gdal.UseExceptions()
SIDE = 64


def write_tile(folder: Path, column: int, row: int, lift: float = 0) -> None:
    y, x = np.mgrid[row * SIDE : (row + 1) * SIDE, column * SIDE : (column + 1) * SIDE]
    heights = 900 + 300 * np.sin(x / 211) * np.cos(y / 173) + 9 * np.sin(x * y / 977) + lift
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32611)
    path = folder / f"{row:03}-{column:03}.tif"
    file = gdal.GetDriverByName("GTiff").Create(
        str(path), SIDE, SIDE, 1, gdal.GDT_Float32, ["COMPRESS=DEFLATE"]
    )
    file.SetGeoTransform((300000 + column * SIDE, 1, 0, 4200000 - row * SIDE, 0, -1))
    file.SetSpatialRef(crs)
    file.GetRasterBand(1).WriteArray(heights)


def measure_mosaic(program: Path, scratch: Path, across: int) -> None:
    tiles, out = scratch / f"mosaic-{across}", scratch / "mosaic"
    if not tiles.exists():
        draft = scratch / "draft"
        remove(draft)
        draft.mkdir()
        for index in range(across * across):
            write_tile(draft, *divmod(index, across))
        shutil.move(draft, tiles)
    command = [program, "build", tiles, "-o", out, "-q"]
    command += ["--page", "1024", "--height-range", "0:3000"]
    lifts = iter(np.random.default_rng().random(3))
    full = measure(*command, runs=2, before=lambda: remove(out)).seconds
    nothing = measure(*command).seconds
    edit = measure(*command, before=lambda: write_tile(tiles, 9, 9, next(lifts))).seconds
    print(
        f"{across * across} files: a build {full:.2f} s, nothing changed {nothing:.2f} s, "
        f"one edited {edit:.2f} s, which is {edit / full:.2f} of a build"
    )
    remove(out)


def main(build: Path, scratch: Path) -> None:
    for across in (50, 100):
        measure_mosaic(build / "terrabake", scratch, across)
