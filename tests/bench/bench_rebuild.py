"""What a build costs when nothing has changed, and when one hillside has."""

import shutil
from pathlib import Path

from measure import measure, remove, terrain
from osgeo import gdal

gdal.UseExceptions()


def raise_a_hillside(dem: Path) -> None:
    file = gdal.Open(str(dem), gdal.GA_Update)
    file.GetRasterBand(1).WriteArray(file.ReadAsArray(3500, 2500, 40, 40) + 2, 3500, 2500)


def main(build: Path, scratch: Path) -> None:
    source, *masks = terrain(scratch, 8193)
    dem, out = Path(shutil.copy(source, scratch / "edited.tif")), scratch / "rebuilt"
    command = [build / "terrabake", "build", dem, *masks, "-o", out]
    command += ["--page", "1024", "--height-range", "0:3000"]
    full = measure(*command, before=lambda: remove(out)).seconds
    nothing = measure(*command, runs=10).seconds
    start_up = measure("gdalinfo", "--version", runs=10).seconds
    print(f"nothing changed: {nothing:.3f} s, {nothing / start_up:.2f}x `gdalinfo --version`")

    written = {path: path.stat().st_mtime_ns for path in out.glob("atlas/*.ktx2")}
    edit = measure(*command, before=lambda: raise_a_hillside(dem)).seconds
    pages = [path.name for path, then in written.items() if path.stat().st_mtime_ns != then]
    print(f"a 40 x 40 edit: {edit:.2f} s, {edit / full:.2f} of a full build's {full:.2f} s")
    print(f"pages rewritten, of {len(written)}: {' '.join(pages)}")
    remove(out)
    dem.unlink()
