"""The memory that it takes to import a very large PNG with two masks."""

import tempfile
from pathlib import Path

import numpy as np
from make_inputs import STRIP, heights, weights
from measure import measure
from osgeo import gdal, gdal_array

SIDE = 16385
MOST_MEGABYTES = 400


def write_png(path: Path, strip: np.ndarray) -> Path:
    """Repeat bands x rows x columns down a square picture. GDAL copies it a row at a time."""
    draft = path.with_suffix(".tif")
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(strip.dtype)
    whole = gdal.GetDriverByName("GTiff").Create(str(draft), SIDE, SIDE, len(strip), kind)
    for top in range(0, SIDE, STRIP):
        whole.WriteRaster(0, top, SIDE, min(STRIP, SIDE - top), strip[:, : SIDE - top].tobytes())
    gdal.GetDriverByName("PNG").CreateCopy(str(path), whole, options=["ZLEVEL=1"])
    del whole
    draft.unlink()
    return path


def main(build: Path, scratch: Path) -> None:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        steps = (heights(SIDE, 0, STRIP) * 65535 / 3000).astype("u2")
        sources = [write_png(folder / "height.png", steps[None]), "--height-range", "0:3000"]
        for i, mask in enumerate(np.split(weights(SIDE, 0, STRIP), 2)):
            sources += ["--weights", write_png(folder / f"mask{i}.png", mask)]
        command = [build / "terrabake", "import", *sources, "--jobs", 2, "-o", folder / "terrain"]
        cost = measure(*command, runs=1)
    print(
        f"import {SIDE} x {SIDE}, a 16-bit PNG and two RGBA PNG masks, 2 jobs: "
        f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB of {MOST_MEGABYTES}"
    )
