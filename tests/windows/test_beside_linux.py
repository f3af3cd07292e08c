"""The Windows program gives the values that the Linux one does, and each opens the other's."""

import json
import os
import shutil
import socket
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import (
    SAMPLE,
    manifest,
    random_heights,
    read_ktx2,
    read_raster,
    run,
    snapshot,
    write_tiff,
)

BUILD = Path(os.environ["WINDOWS_BUILD"]).parent
ROAD = {"type": "LineString", "coordinates": [[-84.35, 36.5], [-84.25, 36.6], [-84.15, 36.62]]}
BAKES = {
    "reprojected": "build dem.tif --rules alpine --maps all --select smooth",
    "eroded": "build dem.tif --extent 4000 --size 257 --enlarge eroded --shape road=road.geojson",
    "engines": "build dem.tif --target unity --target unreal --target terrain3d",
    "generated": "generate --size 257 --seed 5",
}


def on_linux(*arguments):
    subprocess.run([BUILD / "terrabake", *map(str, arguments)], check=True)


def values(folder):
    """Each file decoded, since the two builds have different releases of the codecs."""
    found = {}
    for name, data in snapshot(folder).items():
        if name.endswith((".tif", ".png")):
            found[name] = np.asarray(read_raster(Path(folder, name))).tobytes()
        elif name.endswith(".ktx2"):
            found[name] = b"".join(level.tobytes() for level in read_ktx2(Path(folder, name)))
        else:
            found[name] = data if name.endswith((".raw", ".r16")) else None
    return found


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize("bake", BAKES)
def test_the_same_values(bake, device):
    shutil.copy(SAMPLE, "dem.tif")
    Path("road.geojson").write_text(json.dumps(ROAD))
    words = BAKES[bake].split()
    on_linux(*words, "-o", "linux")
    run(*words, "--device", device, "-o", "windows")
    theirs, ours = values("linux"), values("windows")
    assert theirs.keys() == ours.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []
    assert manifest("windows")["spacing"] == pytest.approx(manifest("linux")["spacing"], rel=1e-12)

    for program, folder in ((run, "linux"), (on_linux, "windows")):
        program("check", folder)
        program("export", folder, "--target", "images", "-o", f"{folder} images")
    assert values("linux images") == values("windows images")


@pytest.mark.parametrize("source", ["高さ höhe 🗻.tif", "высота.bil", "高さ.vrt"])
def test_gdal_takes_names_in_any_script(source):
    os.mkdir("地図")
    heights = random_heights(65, 65)
    write_tiff("地図/元.tif", heights)
    subprocess.run(["gdal_translate", "-q", "元.tif", source], cwd="地図", check=True)
    run("build", f"地図\\{source}", "-o", "t", "--depfile", "t.d")
    assert (read_raster("t/height.tif") == heights).all()
    assert ("地図/высота.hdr" in Path("t.d").read_text()) == source.endswith(".bil")


def test_a_url_is_beyond_this_gdal():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/dem.tif"
        assert "cannot fetch URLs" in run("info", url, "--allow-network", code=4).stderr


def test_the_zip_works_where_it_is_unpacked():
    (archive,) = BUILD.glob("terrabake-*-windows-x86_64.zip")
    zipfile.ZipFile(archive).extractall("Program Files ü")
    folder = Path("Program Files ü", archive.stem)
    os.mkdir("another release")
    Path("another release/proj.db").write_text("not this one")
    elsewhere = {name: "another release" for name in ("PROJ_LIB", "PROJ_DATA", "GDAL_DATA")}
    bake = ["wine64", folder / "terrabake.exe", "build", folder / "samples/jacksboro.tif"]
    bake += ["--source-crs", "EPSG:4269", "-o", "t"]
    subprocess.run(bake, env=os.environ | elsewhere, check=True)
    assert "North American Datum 1983" in json.dumps(manifest("t")).replace("_", " ")
    assert (folder / "docs/install.md").exists() and (folder / "terrabake-data/proj.db").exists()
    notices = {path.stem for path in folder.glob("licences/*.txt")}
    assert {"gdal", "proj", "tiff", "sqlite3", "libzstd", "mingw-w64-common"} <= notices
    shutil.rmtree(folder)
