#!/usr/bin/python3
"""The script a studio would write instead: baseline.py OUT DEM WEIGHTS...

GDAL and numpy doing the default `terrabake build` on inputs that share one grid and whose
weights already sum to 255. It is the speed baseline, and its functions restate the arithmetic
of control maps and mips in the plainest way. Atlas levels are bare zstd frames, with no KTX2
header. Needs python3-gdal, python3-numpy and python3-zstandard.
"""

import sys
from pathlib import Path

import numpy as np
import zstandard
from osgeo import gdal

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS")
BLOCK = 128
NAVIGABLE = 1 << 26


def derive(weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Base, overlay and their two weights; ties go to the lower layer."""
    first = np.zeros(weights.shape[1:], "u2")
    second = first.copy()
    for layer, plane in enumerate(weights):
        key = plane.astype("u2") << 8 | (255 - layer)
        np.maximum(second, np.minimum(first, key), out=second)
        np.maximum(first, key, out=first)
    return 255 - (first & 255), 255 - (second & 255), first >> 8, second >> 8


def pack(weights: np.ndarray) -> np.ndarray:
    """Control words in the compact layout."""
    base, overlay, a, b = derive(weights)
    blend = np.rint((b * 63).astype("f4") / np.maximum(a + b, 1)).astype("u2")
    overlay = np.where(blend == 0, base, overlay)
    return (base | overlay << 5 | blend << 10).astype("u4") | NAVIGABLE


def quantise(metres: np.ndarray, low: float, high: float) -> np.ndarray:
    steps = np.empty(metres.shape, "u2")
    for row, source in zip(steps, metres):  # by rows, so that the doubles stay in cache
        row[:] = np.rint((source.astype("f8") - low) * 65535 / (high - low or 1)).clip(0, 65535)
    return steps


def cut(grid: np.ndarray, block: int = BLOCK) -> np.ndarray:
    """Blocks side by side, each repeating its neighbour's boundary line."""
    for axis in (-2, -1):
        samples = grid.shape[axis]
        texel = np.arange(max(1, -(-(samples - 1) // (block - 1))) * block)
        grid = grid.take(np.minimum(texel - texel // block, samples - 1), axis)
    return grid


def reduce(atlas: np.ndarray, block: int) -> np.ndarray:
    """The next level under the pinned filter; `block` is this level's block side."""
    total = atlas.astype("u2" if atlas.itemsize == 1 else "u4")
    half = block // 2
    rows = total[..., 0::2, :] + total[..., 1::2, :]
    rows[..., 0::half, :] = 2 * total[..., 0::block, :]
    rows[..., half - 1 :: half, :] = 2 * total[..., block - 1 :: block, :]
    both = rows[..., 0::2] + rows[..., 1::2]
    both[..., 0::half] = 2 * rows[..., 0::block]
    both[..., half - 1 :: half] = 2 * rows[..., block - 1 :: block]
    return ((both + 2) >> 2).astype(atlas.dtype)


def chain(atlas: np.ndarray, block: int = BLOCK) -> list[np.ndarray]:
    levels = [atlas]
    while block > 2:
        levels.append(reduce(levels[-1], block))
        block //= 2
    return levels


def save_tiff(path: Path, array: np.ndarray, kind: int, *extra: str) -> None:
    bands = array.reshape(-1, *array.shape[-2:])
    options = ["TILED=YES", "COMPRESS=ZSTD", "ZSTD_LEVEL=1", "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER"]
    file = gdal.GetDriverByName("GTiff").Create(
        str(path), array.shape[-1], array.shape[-2], len(bands), kind, [*options, *extra]
    )
    for index, band in enumerate(bands):
        file.GetRasterBand(index + 1).WriteArray(band)


def save_levels(path: Path, levels: list[np.ndarray]) -> None:
    packer = zstandard.ZstdCompressor(level=1, threads=-1)
    with path.open("wb") as file:
        for level in levels:
            file.write(packer.compress(np.ascontiguousarray(level).data))


def main(out: Path, dem: str, splats: list[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    metres = gdal.Open(dem).ReadAsArray()
    weights = np.concatenate([gdal.Open(path).ReadAsArray() for path in splats])
    control = pack(weights)
    save_tiff(out / "height.tif", metres, gdal.GDT_Float32, "PREDICTOR=3")
    save_tiff(out / "weights.tif", weights, gdal.GDT_Byte, "PHOTOMETRIC=MINISBLACK")
    save_tiff(out / "control.tif", control, gdal.GDT_UInt32)
    heights = quantise(metres, float(metres.min()), float(metres.max()))
    save_levels(out / "height.levels", chain(cut(heights)))
    coarser = [pack(level) for level in chain(cut(weights))[1:]]
    save_levels(out / "control.levels", [cut(control), *coarser])


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
