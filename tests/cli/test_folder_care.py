"""Hand edits are kept, a power cut is mended, and a failure leaves no folder behind."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from support import (
    SAMPLE,
    note_ids,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
    write_tiff,
)


@pytest.fixture
def sources():
    return write_sources("in", random_heights(65, 65), random_weights(65, 65, 3))


def edit(path, value):
    file = gdal.Open(str(path), gdal.GA_Update)
    file.GetRasterBand(1).WriteArray(np.full((4, 4), value), 8, 8)
    del file
    return Path(path).read_bytes()


def kept_note(report):
    (message,) = [note["message"] for note in report["notes"] if note["id"] == "edit-kept"]
    return message


@pytest.mark.parametrize("command", ["build", "import"])
def test_an_edited_map_is_kept_and_can_be_a_source(sources, command):
    run(command, *sources, "-o", "t")
    clean = snapshot("t")
    first = edit("t/height.tif", 1234)
    message = kept_note(run_json(command, *sources, "--strict", "-o", "t"))
    assert "t/height.edited.tif" in message and "as the DEM" in message
    second = edit("t/height.tif", 1500)
    run(command, *sources, "-o", "t")
    assert snapshot("t") == {**clean, "height.edited.tif": first, "height.edited-2.tif": second}
    run(command, "t/height.edited.tif", *sources[1:], "-o", "t")
    assert read_raster("t/height.tif")[9, 9] == 1234


def test_an_edited_map_that_is_no_longer_wanted_is_kept(sources):
    holes = write_tiff("holes.tif", np.eye(65, dtype="u1"))
    run("build", *sources, "--holes", holes, "-o", "t")
    edited = edit("t/holes.tif", 1)
    assert "--holes" in kept_note(run_json("build", *sources, "-o", "t"))
    assert Path("t/holes.edited.tif").read_bytes() == edited and not Path("t/holes.tif").exists()


def test_a_stage_keeps_an_edit_of_its_own_map(sources):
    run("build", *sources, "-o", "t")
    edited = edit("t/control.tif", 0)
    assert "--control" in kept_note(run_json("pack", "t"))
    assert Path("t/control.edited.tif").read_bytes() == edited


def test_an_edited_export_is_kept_unless_it_is_to_be_overwritten(sources):
    command = ["build", *sources, "-t", "unity", "-o", "t"]
    run(*command)
    raw = Path("t/unity/height_0_0.raw")
    clean = raw.read_bytes()
    raw.write_bytes(clean[::-1])
    assert "edit-kept" not in note_ids(run_json(*command, "--overwrite"))
    raw.write_bytes(clean[::-1])
    run(*command)
    assert raw.read_bytes() == clean and raw.with_suffix(".edited.raw").read_bytes() == clean[::-1]


def test_a_failed_build_leaves_an_edit_where_it_is(sources):
    run("build", *sources, "-o", "t")
    edit("t/weights.tif", 7)
    before = snapshot("t")
    run("build", *sources, "--height-range", "0:1", "--strict", "-o", "t", code=1)
    assert snapshot("t") == before


LOSSES = {
    "all but the manifests": lambda path: path.suffix != ".json" or ".cache" in path.parts,
    "the manifest": lambda path: path.name == "terrain.json",
    "everything": lambda path: True,
}


@pytest.mark.parametrize("keeps_size", [False, True])
@pytest.mark.parametrize("lost", LOSSES)
def test_a_build_mends_what_a_power_cut_leaves(sources, lost, keeps_size):
    targets = [f"--target={name}" for name in ("atlas", "unity", "unreal", "terrain3d", "ogre")]
    command = ["build", *sources, *targets, "--strict", "-o", "t"]
    run(*command)
    whole = snapshot("t")
    for path in Path("t").rglob("*"):
        if path.is_file() and LOSSES[lost](path):
            path.write_bytes(bytes(path.stat().st_size * keeps_size))
    run("check", "t", code=1 if lost == "all but the manifests" else 3)
    run(*command)
    assert snapshot("t") == whole


def test_a_lost_manifest_does_not_cost_an_edit(sources):
    run("build", *sources, "-o", "t")
    edited = edit("t/height.tif", 1234)
    Path("t/terrain.json").write_text("")
    run("build", *sources, "-o", "t")
    assert Path("t/height.edited.tif").read_bytes() == edited


def test_a_blank_journal_is_dropped(sources):
    run("build", *sources, "-o", "t")
    os.mkdir("t/.terrabake-staging")
    Path("t/.terrabake-staging/journal.json").write_bytes(bytes(90))
    run("check", "t")


def test_hashes_are_not_believed_after_a_restart(sources):
    """Some file systems keep a file's size and times through a power cut, and lose its bytes."""
    run("build", *sources, "-o", "t")
    whole = snapshot("t")
    page, cache = Path("t/atlas/height_0_0.ktx2"), Path("t/.cache/hashes.json")

    def stamp():
        s = page.stat()
        return f"{s.st_dev} {s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}"

    hashes = json.loads(cache.read_text())
    written = hashes[stamp()]
    page.write_bytes(bytes(page.stat().st_size))
    hashes[stamp()] = written
    cache.write_text(json.dumps(hashes))
    run("build", *sources, "-o", "t")
    assert snapshot("t") != whole, "the stamp is not believed anyway, so this proves nothing"
    cache.write_text(json.dumps({**hashes, "boot": "an earlier one"}))
    run("build", *sources, "-o", "t")
    assert snapshot("t") == whole


@pytest.mark.parametrize(
    "command",
    [
        ["build", "absent.tif", "-o", "mine/a/b/t"],
        ["build", SAMPLE, "--size=40", "-t", "unity=c/d/e", "--height-range=0:1", "-o", "a/b/t"],
        ["build", "absent.tif", "-o", "a/b/t", "--save-recipe", "c/r.json"],
        ["import", "absent.tif", "-o", "a/../b/t/"],
        ["convert", "absent.tif", "a/b/out.png"],
        ["tiles", "absent.tif", "--tile-encoding", "terrarium", "-o", "a/b/tiles"],
        ["tiles", "absent.tif", "--tile-encoding", "terrarium", "-o", "a/b/out.pmtiles"],
    ],
)
def test_a_failure_removes_the_folders_that_it_made_and_no_others(command):
    os.mkdir("mine")
    assert run(*command, "--strict", code=None).returncode in (1, 3)
    assert list(Path().rglob("*")) == [Path("mine")]
