"""Every release must read tests/fixtures/format_1, which terrabake 0.1.0 wrote from the arrays
below. Never make it again: a new format gets a new fixture. Values are compared, never bytes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from engines import read_world
from support import (
    ROOT,
    UTM,
    manifest,
    note_ids,
    read_atlas,
    read_raster,
    run,
    run_json,
    snapshot,
    write_tiff,
)

FIXTURE = ROOT / "tests/fixtures/format_1"
Y, X = np.mgrid[:9, :20]
MAPS = {
    "height": (100 + 2.5 * X + 0.25 * Y * Y).astype("f4"),
    "weights": np.array([255 - 12 * X - 3 * Y, 12 * X, 3 * Y], "u1"),
    "holes": (255 * ((X == 3) & (Y == 2))).astype("u1"),
    "navigable": (255 * (X < 15)).astype("u1"),
    "rotation": (Y % 4 / 4).astype("f4"),
    "scale": (1 + X % 3 / 4).astype("f4"),
    "color": np.array([10 * X, 20 * Y, X + Y, 200 + Y], "u1"),
    "custom_wetness": ((X + Y) % 8).astype("u4"),
}
LAYERS = ["grass", "rock", "névé"]
STAGES = [
    ["derive"],
    ["pack", "--layout", '{"custom": [{"name": "wetness", "bits": 3}]}'],
    ["atlas", "--block", 8, "--page", 16, "--maps", "all"],
    ["mips"],
]


def make_today(folder):
    """As the fixture was made."""
    for name, values in MAPS.items():
        write_tiff(f"{name}.tif", values)
    options = [f"--{name}={name}.tif" for name in list(MAPS)[1:-1]]
    options += ["--custom=wetness=custom_wetness.tif", "--layer-names", ",".join(LAYERS)]
    run("import", "height.tif", *options, "--height-range=0:200", "-o", folder)
    for stage, *options in STAGES:
        run(stage, folder, *options)


def control_words():
    """The compact layout, and then three bits of wetness."""
    base, overlay = np.argsort(-MAPS["weights"].astype(int), 0, kind="stable")[:2]
    strong, weak = (MAPS["weights"][layer, Y, X].astype(float) for layer in (base, overlay))
    blend = np.rint(63 * weak / (strong + weak)).astype(int)
    fields = {0: base, 5: np.where(blend, overlay, base), 10: blend, 16: Y % 4 * 8, 21: X % 3}
    fields.update({25: MAPS["holes"] > 0, 26: X < 15, 27: MAPS["custom_wetness"]})
    return sum(values.astype("u4") << offset for offset, values in fields.items())


def in_blocks(samples):
    """3 x 2 blocks of 8 that share their boundaries."""
    rows, columns = (
        np.minimum(np.arange(8 * n) // 8 * 7 + np.arange(8 * n) % 8, last)
        for n, last in ((2, 8), (3, 19))
    )
    return samples[np.ix_(rows, columns)]


def assert_atlas_holds_the_maps(folder):
    steps = np.rint(MAPS["height"].astype(float) * 65535 / 200)
    assert np.array_equal(read_atlas(folder, "height")[0], in_blocks(steps))
    assert np.array_equal(read_atlas(folder, "control")[0], in_blocks(control_words()))


@pytest.fixture(autouse=True)
def old(in_scratch_folder):
    shutil.copytree(FIXTURE, "old")


def test_it_is_sound_and_is_described():
    assert run_json("check", "old")["findings"] == []
    told = run_json("info", "old")
    assert (told["size"], told["spacing"], told["height_range"]) == ([20, 9], 2, [0, 200])
    assert [layer["name"] for layer in told["layers"]] == LAYERS
    assert told["georeference"]["transform"] == list(UTM)
    assert told["atlas"]["levels"] == 3 and told["atlas"]["pages"] == [2, 1]
    assert_atlas_holds_the_maps("old")
    assert snapshot("old") == snapshot(FIXTURE)


def test_one_sample_is_spelled_out():
    sample = run_json("info", "old", "--at", "3,2")["sample"]
    assert sample["height"] == MAPS["height"][2, 3]
    assert sample["word"] == control_words()[2, 3]


def test_every_map_is_exported():
    run(
        "export",
        "old",
        "-t",
        "images=out",
        "--image-format",
        "geotiff",
        "--images",
        ",".join([*MAPS, "control"]),
    )
    for name, values in {**MAPS, "control": control_words()}.items():
        (path,) = Path("out").glob(f"{name}*.tif")
        assert np.array_equal(read_raster(path)[: len(values)], values), name


@pytest.mark.parametrize("target", ["unity", "unreal", "ogre", "vixen", "voxels"])
def test_an_export_is_that_of_the_same_terrain_made_today(target):
    make_today("new")
    if target == "ogre":  # it copies the atlas, whose flags have other levels today
        assert "old-mips" in note_ids(run_json("export", "old", "-t", target))
        run("mips", "old")
    for folder in ("old", "new"):
        assert "old-mips" not in note_ids(run_json("export", folder, "-t", target))
    old, new = (snapshot(f"{folder}/{target}") for folder in ("old", "new"))
    for files in (old, new):
        del files[f"{target}-export.json"]  # it holds the hashes of the terrain's files
    assert old == new


def test_new_levels_differ_in_their_flags_alone():
    make_today("new")
    flags = np.uint32(3 << 25)
    for name in ("height", "control", "weights0", "normal", "color"):
        for level, (old, new) in enumerate(zip(read_atlas("old", name), read_atlas("new", name))):
            if name == "control" and level > 0:
                assert not np.array_equal(old, new)
                old, new = old | flags, new | flags
            assert np.array_equal(old, new), (name, level)


def test_terrain3d_regions():
    run("export", "old", "-t", "terrain3d", "--fit", "pad", "--place", "0,0")
    assert np.array_equal(read_world("old/terrain3d")[0]["height"][:9, :20], MAPS["height"])


def test_the_other_readers_see_the_same_terrain_as_one_made_today():
    make_today("new")
    assert run_json("diff", "old", "new", code=None)["blocks"] == []
    for words in (["shader"], ["cover", "--position", "3,3", "--radius", 30]):
        old, new = (
            run(*words, folder).stdout.replace(f"{folder}:", "") for folder in ("old", "new")
        )
        assert old == new != ""
    for options in ([], ["--show", "color", "--camera", "atlas", "--level", 1]):
        for folder in ("old", "new"):
            run("preview", folder, *options, "--no-legend", "--pixels", 96, "-o", f"{folder}.png")
        assert np.array_equal(read_raster("old.png"), read_raster("new.png"))


def test_it_is_a_source():
    run("import", "old", "--weights", "old", "-o", "new")
    for name in ("height", "weights"):
        assert np.array_equal(read_raster(f"new/{name}.tif"), MAPS[name])


@pytest.mark.parametrize("first", range(4))
def test_each_stage_runs_on_it(first):
    for stage, *options in STAGES[first:]:
        run(stage, "old", *options)
    assert_atlas_holds_the_maps("old")
    run("check", "old")


@pytest.mark.parametrize(
    "words",
    [
        "info old",
        "check old",
        "preview old",
        "shader old",
        "diff old old",
        "cover old --position 0,0 --radius 9",
        "export old -t unity",
        "derive old",
        "mips old",
        "generate --size 8 -o old",
        "build --generate --size 8 -o old --overwrite",
    ],
)
@pytest.mark.parametrize("rest", [True, False], ids=["alike", "unlike"])
def test_a_newer_format_is_refused_and_left_alone(words, rest):
    later = {**(manifest("old") if rest else {}), "format_version": 2}
    Path("old/terrain.json").write_text(json.dumps(later))
    before = snapshot(".")
    said = run(*words.split(), code=3).stderr
    assert "format_version 2 is newer" in said and "upgrade" in said
    assert snapshot(".") == before
