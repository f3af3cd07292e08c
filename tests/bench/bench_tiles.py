"""`tiles` against the usual recipe: gdalwarp, a numpy encoder and gdal2tiles, on the same cores."""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
from measure import Cost, measure, remove, terrain
from osgeo import gdal

SIDE, ZOOMS = 4096, (12, 17)
PIXEL = 2 * 20037508.342789244 / 256 / 2 ** ZOOMS[1]
CODES = {"terrarium": (32768, 256), "terrain-rgb": (10000, 10)}


def encode(source: str, target: str, encoding: str) -> None:
    gdal.UseExceptions()
    warped = gdal.Open(source)
    width, height = warped.RasterXSize, warped.RasterYSize
    colors = gdal.GetDriverByName("GTiff").Create(target, width, height, 3, options=["TILED=YES"])
    colors.SetGeoTransform(warped.GetGeoTransform())
    colors.SetProjection(warped.GetProjection())
    offset, per_metre = CODES[encoding]
    for top in range(0, height, 256):
        heights = warped.ReadAsArray(0, top, width, min(256, height - top)).astype(float)
        number = np.rint((heights + offset) * per_metre).astype("u4")
        colors.WriteArray(np.stack([number >> 16, number >> 8, number]).astype("u1"), 0, top)
    colors.FlushCache()


def usual_recipe(dem: str, folder: Path, encoding: str) -> Cost:
    """At its quickest: uncompressed files between the steps, and every core where one is taken."""
    cores = len(os.sched_getaffinity(0))
    warped, colors = folder / "warped.tif", folder / "colors.tif"
    warp = f"-q -t_srs EPSG:3857 -tr {PIXEL} {PIXEL} -tap -r bilinear -co TILED=YES -multi"
    cut = f"-q --xyz -w none -z {ZOOMS[0]}-{ZOOMS[1]} --processes {cores}"
    steps: list[list[object]] = [
        ["gdalwarp", *warp.split(), "-wo", f"NUM_THREADS={cores}", dem, warped],
        [sys.executable, __file__, warped, colors, encoding],
        ["gdal2tiles.py", *cut.split(), colors, folder / "tiles"],
    ]
    remove(folder)
    folder.mkdir(parents=True)
    costs = [measure(*step, runs=1) for step in steps]
    return Cost(
        sum(cost.seconds for cost in costs),
        sum(cost.cpu_seconds for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def tile_sizes(folder: Path) -> dict[Path, int]:
    return {path.relative_to(folder): path.stat().st_size for path in folder.rglob("*.png")}


def main(build: Path, scratch: Path) -> None:
    dem = terrain(scratch, SIDE)[0]
    ours, theirs = scratch / "tiles", scratch / "tiles-usual"
    for encoding in CODES:
        options = ["--tile-encoding", encoding, "--zoom", "%d:%d" % ZOOMS, "-o", ours]
        cost = measure(build / "terrabake", "tiles", dem, *options, before=partial(remove, ours))
        usual = usual_recipe(dem, theirs, encoding)
        sizes, usual_sizes = tile_sizes(ours), tile_sizes(theirs / "tiles")
        shared = sizes.keys() & usual_sizes.keys()
        size, usual_size = (sum(each[name] for name in shared) for each in (sizes, usual_sizes))
        print(f"tiles, {encoding}, {SIDE} x {SIDE}, {len(shared)} tiles")
        for name, each, total in (("terrabake", cost, size), ("usual recipe", usual, usual_size)):
            print(
                f"  {name:13} {each.seconds:6.2f} s, {each.cpu_seconds:6.2f} s of CPU, "
                f"{each.megabytes:4.0f} MB of memory, {total / 1e6:5.1f} MB of tiles"
            )
        print(
            f"  {usual.seconds / cost.seconds:.1f} times as fast (goal: 3), "
            f"{size / usual_size:.2f} of the size (goal: 1 at most)"
        )
    remove(ours)
    remove(theirs)


if __name__ == "__main__":
    encode(*sys.argv[1:])
