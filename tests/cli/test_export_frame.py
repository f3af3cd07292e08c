"""What all targets share: options, keys, stale files and edited ones."""

import numpy as np
import pytest
from engines import export, import_terrain
from scipy import ndimage
from support import (
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_tiff,
)

TARGETS = ["terrain3d", "unity", "unreal", "vixen", "images", "ogre"]


@pytest.fixture
def terrain(tmp_path):
    return import_terrain(tmp_path, random_heights(150, 70), random_weights(150, 70, 5))


def test_same_bytes_on_any_thread_count_and_from_build(terrain, tmp_path):
    sources = [tmp_path / "sources/dem.tif", "--weights", tmp_path / "sources/masks.tif"]
    for stage in ("derive", "pack", "atlas", "mips"):
        run(stage, terrain)
    targets = [word for name in TARGETS for word in ("--target", name)]
    run("export", terrain, *targets, "--jobs", 1)
    run("build", *sources, "--alpha", "layer", *targets, "--jobs", 5, "-o", tmp_path / "built")
    for name in TARGETS:
        assert snapshot(terrain / name) == snapshot(tmp_path / "built" / name), name


def test_an_export_that_is_up_to_date_is_skipped_and_still_reported(terrain):
    first = export(terrain, "unreal")
    times = {path: path.stat().st_mtime_ns for path in (terrain / "unreal").iterdir()}
    second = export(terrain, "unreal")
    assert (first["outcome"], second["outcome"]) == ("written", "skipped")
    for key in ("settings", "notes", "outputs"):
        assert first[key] and first[key] == second[key]
    saved = (terrain / "unreal/unreal-settings.txt").read_text()
    assert "Scale" in saved and saved in run("export", terrain, "-t", "unreal").stdout

    (terrain / "unreal/height.png").unlink()
    assert export(terrain, "unreal")["outcome"] == "written"
    touched = [path.name for path, time in times.items() if path.stat().st_mtime_ns != time]
    assert sorted(touched) == ["height.png", "unreal-export.json"]
    assert export(terrain, "unreal", "--fit", "pad")["outcome"] == "written"


def test_new_heights_are_exported_again(terrain, tmp_path):
    export(terrain, "vixen")
    import_terrain(tmp_path, random_heights(150, 70)[::-1], random_weights(150, 70, 5))
    assert export(terrain, "vixen")["outcome"] == "written"


def test_only_its_own_untouched_stale_files_go(terrain):
    export(terrain, "images", "--images", "height,normal,weights")
    (terrain / "images/mine.txt").write_text("mine")
    (terrain / "images/normal.png").write_text("retouched")
    assert warning_ids(export(terrain, "images", "--images", "height")) == ["edited-file-kept"]
    left = {name for name in snapshot(terrain / "images") if not name.startswith("images-")}
    assert left == {"height.png", "mine.txt", "normal.png"}


def test_a_strangers_file_stops_the_whole_export(terrain, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/height.png").write_text("mine")
    assert "--overwrite" in export(terrain, "unreal", "-o", tmp_path / "out", code=2)["error"]
    assert snapshot(tmp_path / "out") == {"height.png": b"mine"}


def test_an_option_for_one_target(terrain):
    options = ["-t", "unity", "-t", "unreal", "--fit", "crop", "--fit", "Unity=pad"]
    targets = run_json("export", terrain, *options)["targets"]
    assert [targets[name]["settings"]["fit"] for name in ("unity", "unreal")] == ["pad", "crop"]
    assert warning_ids(export(terrain, "unity", "--region", 64)) == ["option-unused"]


@pytest.mark.parametrize(
    "options, words",
    [
        (["-t", "unreel"], "did you mean unreal"),
        (["-t", "unity", "--fit", "untiy=pad"], "did you mean unity"),
        (["-t", "unity", "--region", "unity=64"], "does not take it"),
        (["-t", "unity", "--tile", 512], "513"),
        (["-t", "unity", "--tile", 65, "--fit-size", 100], "try 65 or 129"),
        (["-t", "unity", "--fit", "pad", "--fit-size", 65], "cannot make"),
        (["-t", "unreal", "--tile", 1025], "1009"),
        (["-t", "vixen", "--tile", 129], "power of two"),
        (["-t", "terrain3d", "--region", 100], "128"),
        (["-t", "terrain3d", "--only", "hieght"], "did you mean height"),
        (["-t", "images", "--images", "normals"], "did you mean normal"),
        (["-t", "unity", "--place", "0,0", "--anchor", "0,0"], "give one"),
        (["-t", "unity", "-t", "unreal", "-o", "x"], "NAME=DIR"),
        (["-t", "unity=TERRAIN"], "terrain folder itself"),
    ],
)
def test_wrong_usage_is_named_and_writes_nothing(terrain, options, words):
    before = snapshot(terrain)
    options = [str(option).replace("TERRAIN", f"{terrain}/.") for option in options]
    assert words in run("export", terrain, "-t", "voxels", *options, code=2).stderr
    assert snapshot(terrain) == before


@pytest.mark.parametrize("target, layers", [("vixen", 17), ("terrain3d", 33)])
def test_too_many_layers(tmp_path, target, layers):
    terrain = import_terrain(tmp_path, random_heights(9, 9), random_weights(9, 9, layers))
    assert f"has {layers} layers" in export(terrain, target, code=3)["error"]


def test_an_anchor_in_degrees_holds_crops_of_a_geographic_dem_in_place(tmp_path):
    heights, cell = np.zeros((200, 200), "f4"), 1 / 3600
    heights[119:122, 139:142] = [[1, 2, 1], [2, 4, 2], [1, 2, 1]]
    anchor, peaks = [], []
    for first in (0, 100):
        place = (10 + first * cell, cell, 0, 45 - first * cell, 0, -cell)
        dem = write_tiff(tmp_path / "dem.tif", heights[first:, first:], place, 4326)
        options = ["-t", "unreal", "--fit", "pad", *anchor, "-o", tmp_path / "t"]
        settings = run_json("build", dem, *options)["targets"]["unreal"]["settings"]
        anchor = ["--anchor-degrees", "{},{}".format(*settings["anchor_degrees"])]
        values = read_raster(tmp_path / "t/unreal/height.png")
        peak = np.array(ndimage.center_of_mass(values)[::-1])
        peaks.append((settings["location"][:2] + peak * settings["scale"][:2]) / 100)
    assert np.abs(peaks[0]).min() > 100 and np.abs(peaks[0] - peaks[1]).max() < 3


def test_layer_names_stay_text(tmp_path):
    names = '../up,map_v2 "x"\\,Трава'
    weights = random_weights(40, 40, 3)
    terrain = import_terrain(tmp_path, random_heights(40, 40), weights, "--layer-names", names)
    export(terrain, "unreal")
    layers = sorted(path.name for path in (terrain / "unreal").glob("layer*"))
    assert layers == ["layer_00_up.png", "layer_01_map_v_2_x.png", "layer_02.png"]
    export(terrain, "terrain3d")
    assert r'name = "map_v2 \"x\"\\"' in (terrain / "terrain3d/terrain.tscn").read_text()


@pytest.mark.parametrize("size", [(2, 2), (300, 2), (3, 700)])
@pytest.mark.parametrize("fit", ["resample", "pad", "crop"])
def test_tiny_flat_terrains_keep_their_height(tmp_path, size, fit):
    flat = np.full(size[::-1], 7, "f4")
    terrain = import_terrain(tmp_path, flat, random_weights(*size, 2), "--spacing", 80)
    targets = [word for name in TARGETS[:4] for word in ("-t", name)]
    settings = run_json("export", terrain, *targets, "--fit", fit)["targets"]
    unreal, unity = settings["unreal"]["settings"], settings["unity"]["settings"]
    assert unreal["location"][2] - 256 * unreal["scale"][2] == pytest.approx(700)
    assert unity["position"][1] == 7 and min(unity["terrain_size"] + unreal["scale"]) > 0
