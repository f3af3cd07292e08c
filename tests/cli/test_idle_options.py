"""An option that had no effect gets a note, and one that had an effect gets none."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import random_heights, random_weights, run, run_json, write_tiff


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idle")
    heights = random_heights(33, 33)
    write_tiff(folder / "dem.tif", heights)
    write_tiff(folder / "odd.tif", heights[:30, :30])
    write_tiff(folder / "steps.tif", (heights // 20).astype("i2"))
    write_tiff(folder / "void.tif", np.where(np.eye(33), -5, heights).astype("f4"))
    heights.astype("<u2").tofile(folder / "dem.r16")
    for x in range(2):
        Image.fromarray(heights.astype("u2")).save(folder / f"tile_x{x}_y0.png")
    for layers in (1, 3, 4):
        weights = np.moveaxis(random_weights(33, 33, layers), 0, 2).squeeze()
        Image.fromarray(weights).save(folder / f"{layers}.png")
    (folder / "resident.txt").write_text("0/0/0 0\n")
    run("build", "dem.tif", "-o", "t", cwd=folder)
    run(*TILES.split(), "--zoom", 0, "-o", "set", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def in_project(project, in_scratch_folder):
    shutil.copytree(project, Path(), dirs_exist_ok=True)


def idle(*arguments):
    report = run_json(*arguments)
    assert "option-unused" not in [warning["id"] for warning in report["warnings"]]
    notes = [note["message"] for note in report["notes"] if note["id"] == "option-unused"]
    return [re.fullmatch(r"(--.*) had no effect: .+", note)[1] for note in notes]


TILES = "tiles dem.tif --tile-encoding terrarium"
RGB_TILES = "tiles dem.tif --tile-encoding terrain-rgb"
BUILD = "build dem.tif -o out"
VIEW = "cover set --within-bounds --view=-119.3,37.9,0"

# The option; a command in which it has no effect; one in which it has.
CASES = [
    ("--bearing 10", "preview t", "preview t --camera 3d"),
    ("--pitch 20", "preview t --camera atlas", "preview t --html"),
    ("--exaggeration 2", "preview t --show height", "preview t"),
    ("--tint rock=ff0000", "preview t --show relief", "preview t --show layers"),
    ("--base-url /a", f"{TILES} --zoom 5 -o a.pmtiles", f"{TILES} --zoom 5 -o a"),
    ("--steps 2", VIEW, f"{VIEW} --view=-119.3,37.9,0"),
    ("--time 5", f"{VIEW},0,0,7", VIEW),
    ("--fade 1", VIEW, f"{VIEW} --resident resident.txt"),
    ("--spacing 5", "info t", "info dem.tif"),
    ("--compress best", "check t", "mips t"),
    ("--compress best", "convert dem.tif a.r16", "convert dem.tif a.png"),
    ("--filter max", f"{BUILD} --maps normal", "mips t"),
    ("--height-step 0.05", f"{RGB_TILES} --zoom 5 -o a", f"{TILES} --zoom 5 -o a"),
    ("--smooth-steps", BUILD, "build steps.tif -o out"),
    ("--overwrite", "info t", "preview t"),
    ("--allow-network", "derive t", BUILD),
    ("--select smooth", f"{BUILD} -w 1.png", BUILD),
    ("--order layer", f"{BUILD} -w 1.png", "pack t"),
    ("--allow-overflow", "pack t", 'pack t --layout {"blend_bits":16,"texture_bits":8}'),
    ("--control-storage uint", "atlas t --maps height", "atlas t"),
    ("--paint-range 0:9", f"{BUILD} -w 3.png --paint rock,slope=9:", BUILD),
    ("--seed 3", f"{BUILD} -w 3.png", BUILD),
    ("--combine stack", BUILD, f"{BUILD} -w 3.png"),
    ("--alpha layer", f"{BUILD} -w 3.png", f"{BUILD} -w 4.png"),
    ("--raw-rows south-first", BUILD, "build dem.r16 -o out"),
    ("--raw-size 33", "info dem.tif", "info dem.r16"),
    ("--tile-edges abutting", BUILD, "build tile_x0_y0.png tile_x1_y0.png -o out"),
    ("--nodata=-5", BUILD, "build void.tif -o out"),
    ("--voids 0", BUILD, "build void.tif --nodata=-5 -o out"),
    ("--height-range 0:2000", "convert dem.tif out.exr", "convert dem.tif out.png"),
    ("--height-range 0:2000", f"{TILES} --zoom 5 -o a", "convert dem.r16 out.exr"),
    ("--fit pad", f"{BUILD} -t unity", "build odd.tif -t unity -o out"),
]


@pytest.mark.parametrize("option, without, with_effect", CASES)
def test_an_option(option, without, with_effect):
    name = re.match(r"[-a-z]+", option)[0]
    for command, expected in ((without, [name]), (with_effect, [])):
        for _ in range(2 if command.startswith("build") else 1):  # again, with the work skipped
            assert idle(*command.split(), *option.split()) == expected, command


def test_the_note_says_why_and_passes_strict():
    printed = run("preview", "t", "--bearing", 10, "--strict").stdout
    assert "note: --bearing had no effect: it aims the 3D view; add --camera 3d" in printed


def test_a_value_that_is_given_again():
    assert idle("atlas", "t", "--block", 16, "--block", 32) == ["--block 16"]
    assert idle("atlas", "t", "--block", 16, "--block", 16) == []


def test_a_value_for_a_target_that_is_not_written():
    command = ["build", "odd.tif", "-t", "unity", "--fit", "crop", "-o", "out"]
    assert idle(*command, "--fit", "unreal=pad") == ["--fit unreal=pad"]


def test_a_recipe_s_other_targets_are_left_out_in_silence():
    targets = '["unity", {"name": "unreal", "fit": "pad"}]'
    Path("r.json").write_text(f'{{"sources": "odd.tif", "output": "out", "target": {targets}}}')
    assert idle("build", "r.json", "--target", "unity", "--allow-outside") == []
    assert idle(*BUILD.split(), "--allow-outside") == ["--allow-outside"]
