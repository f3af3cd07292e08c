"""A command that is refused changes nothing, and none replaces its user's own files."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SAMPLE, note_ids, run, run_json, snapshot, warning_ids


@pytest.mark.parametrize(
    "options, code",
    [
        (["-t", "unity", "-t", "terrain3d"], 2),
        (["-t", "unity", "-t", "unreal", "--height-range", "300:400", "--strict"], 1),
        (["-t", "unity", "--save-recipe", "mine.json"], 2),
        (["-t", "unity", "--depfile", "mine.json"], 2),
        (["-t", "unity=same", "-t", "unreal=./same/"], 2),
    ],
)
def test_a_refusal_by_a_late_step_publishes_nothing(tmp_path, options, code):
    run("build", SAMPLE, "-t", "atlas", "-t", "unity", "-t", "terrain3d", "-o", "t")
    with next(tmp_path.glob("t/terrain3d/*.res")).open("ab") as region:
        region.write(b"edited")
    (tmp_path / "mine.json").write_text("{}")
    before = snapshot(".")
    run("build", SAMPLE, "--z-offset", 50, *options, "-o", "t", code=code)
    assert snapshot(".") == before


@pytest.mark.parametrize("source", ["t", "t/height.tif"])
@pytest.mark.parametrize("command", ["build", "import"])
def test_a_terrain_is_not_its_own_source(command, source):
    run("build", SAMPLE, "-o", "t")
    before = snapshot("t")
    done = run(command, source, "--z-offset", 5, "--overwrite", "-o", "t", code=2)
    assert "both a source and an output" in done.stderr and snapshot("t") == before


def test_a_build_knows_its_files_once_the_manifest_is_cleaned_away(tmp_path):
    run("build", SAMPLE, "--block", 32, "-o", "clean")
    run("build", SAMPLE, "--page", 128, "-o", "t")
    os.remove("t/terrain.json")
    run("build", SAMPLE, "--block", 32, "-o", "t")
    assert snapshot("t") == snapshot("clean")
    os.remove("t/terrain.json")
    shutil.copy(SAMPLE, "t/height.tif")
    assert "did not write it" in run("build", SAMPLE, "-o", "t", code=2).stderr


def test_an_export_that_is_no_longer_built_is_pointed_out():
    assert "export-left" not in note_ids(run_json("build", SAMPLE, "-t", "unity", "-o", "t"))
    assert "export-left" in note_ids(run_json("build", SAMPLE, "-o", "t"))


@pytest.mark.parametrize(
    "command, name, code",
    [
        ("preview t", "t.png", 0),
        ("preview t --html", "t.html", 0),
        ("diff t other -o d.png", "d.png", 1),
    ],
)
def test_a_picture_replaces_only_a_picture(tmp_path, command, name, code):
    run("build", SAMPLE, "--size", 40, "-o", "t")
    run("build", SAMPLE, "--size", 40, "--z-scale", 2, "-o", "other")
    run("convert", SAMPLE, "mine.png")
    mine = shutil.copy("mine.png", name)
    assert "--overwrite" in run(*command.split(), code=2).stderr
    assert (tmp_path / mine).read_bytes() == (tmp_path / "mine.png").read_bytes()
    run(*command.split(), "--overwrite", code=code)
    run(*command.split(), code=code)


def test_textures_stay_with_the_control_map_that_numbers_them(tmp_path):
    run("build", SAMPLE, "-t", "terrain3d", "-o", "t")
    scene, textures = (tmp_path / "t/terrain3d/terrain.tscn").read_text(), snapshot(
        "t/terrain3d/textures"
    )
    changed = ["--paint", "mud", "--z-offset", 9, "-t", "terrain3d", "--only", "height"]
    assert "layers-kept" in warning_ids(run_json("build", SAMPLE, *changed, "-o", "t"))
    assert (tmp_path / "t/terrain3d/terrain.tscn").read_text() == scene
    assert snapshot("t/terrain3d/textures") == textures


def test_an_export_is_not_its_own_source():
    run("build", SAMPLE, "-t", "images", "-o", "t")
    before = snapshot("t")
    done = run("build", "t/images/height.png", "--size", 50, "-t", "images", "-o", "t", code=2)
    assert "both a source and an output" in done.stderr and snapshot("t") == before


def test_a_shader_that_includes_a_decoder_is_not_replaced(tmp_path):
    run("build", SAMPLE, "--size", 40, "-o", "t")
    mine = "#version 450\n" + run("shader", "t").stdout
    (tmp_path / "mine.frag").write_text(mine)
    run("shader", "t", "-o", "mine.frag", code=2)
    assert (tmp_path / "mine.frag").read_text() == mine


def test_targets_never_wait_for_each_other():
    os.symlink("a", "link")
    given = ["build", SAMPLE, "--size", 64, "--force", "-o"]
    assert "both" in run(*given, "t", "-t", "unity=a", "-t", "unreal=link", code=2).stderr
    orders = [["-t", "unity=a", "-t", "unreal=b"], ["-t", "unreal=b", "-t", "unity=a"]]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: run(*given, f"t{i}", *orders[i % 2]), range(8)))
    assert os.path.exists("a/height_0_0.raw") and os.path.exists("b/height.png")
