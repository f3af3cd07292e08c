"""What a wide --feather costs beside a narrow one, with 250 classes."""

from pathlib import Path

import numpy as np
from measure import measure, remove
from osgeo import gdal, osr

gdal.UseExceptions()
SIDE = 1024


def save(path: Path, cells: np.ndarray) -> Path:
    file = gdal.GetDriverByName("GTiff").Create(str(path), SIDE, SIDE, 1, gdal.GDT_Byte)
    file.SetGeoTransform((300000, 30, 0, 4200000, 0, -30))
    file.SetProjection(osr.GetUserInputAsWKT("EPSG:32611"))
    file.WriteArray(cells)
    return path


def main(build: Path, scratch: Path) -> None:
    out = scratch / "feathered"
    for patch in (1, 16):
        numbers = np.random.default_rng(0).integers(0, 250, (SIDE // patch, SIDE // patch))
        cover = save(scratch / "cover.tif", np.kron(numbers, np.ones((patch, patch))))
        command = [build / "terrabake", "import", cover, "--units", "m", "--classes", cover]
        command += ["-o", out, "--quiet"]
        narrow, wide = (
            measure(*command, "--feather", feather, before=lambda: remove(out))
            for feather in (30, 3000)
        )
        print(
            f"patches of {patch}: --feather 30 takes {narrow.cpu_seconds:.2f} s of CPU,"
            f" and 3000 takes {wide.cpu_seconds / narrow.cpu_seconds:.2f}x that"
        )
    remove(out)
