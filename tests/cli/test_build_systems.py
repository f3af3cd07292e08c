"""Depfiles, with Make and Ninja driving the samples."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from osgeo import gdal
from support import PROGRAM, ROOT, SAMPLE, run

AWKWARD = "my data #1 $5 (é)"


def bakes(tool):
    environment = {
        **os.environ,
        "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}",
        "MAKEFLAGS": "",
    }
    done = subprocess.run([tool], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    time.sleep(0.02)  # what is changed next must be newer than what was written
    return "BAKE" in done.stdout or "terrabake build" in done.stdout


def change_recipe(**keys):
    path = Path("terrain.recipe.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), **keys}))


@pytest.mark.parametrize("tool", ["ninja", "make"])
def test_the_sample_rebuilds_exactly_when_it_should(tool):
    shutil.copytree(ROOT / "samples" / "build_systems", ".", dirs_exist_ok=True)
    assert bakes(tool) and not bakes(tool)
    assert list(Path("godot/terrain").rglob("terrain3d*.res"))
    os.utime("jacksboro.tif")
    assert bakes(tool) and not bakes(tool)

    os.mkdir(AWKWARD)
    leaf = shutil.copy(SAMPLE, f"{AWKWARD}/leaf.tif")
    Path(f"{leaf}.aux.xml").write_text(
        "<PAMDataset><Metadata><MDI key='a'>b</MDI></Metadata></PAMDataset>"
    )
    gdal.BuildVRT("inner.vrt", [leaf]).FlushCache()
    gdal.BuildVRT("outer.vrt", ["inner.vrt"]).FlushCache()
    Path("layout.json").write_text("{}")
    change_recipe(sources="outer.vrt", layout="layout.json")
    assert bakes(tool) and not bakes(tool)
    for path in (leaf, f"{leaf}.aux.xml", "inner.vrt", "layout.json"):
        os.utime(path)
        assert bakes(tool) and not bakes(tool), path
    os.utime("jacksboro.tif")
    assert not bakes(tool)
    os.remove(f"{leaf}.aux.xml")
    assert bakes(tool) and not bakes(tool)


def test_a_name_that_make_would_act_on_is_refused():
    shutil.copy(SAMPLE, "a;touch b.tif")
    assert (
        "cannot hold the ;"
        in run("build", "a;touch b.tif", "-o", "t", "--depfile", "t.d", code=3).stderr
    )
    assert not Path("t.d").exists()
