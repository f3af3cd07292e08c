"""terrabake plan, and its steps. Slurm and GitHub's linter are in tests/clients."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from shape_support import box, line, polygon, write_vectors
from shard_support import (
    ODD_NAME,
    TILED,
    entries_in,
    plain_build,
    rounds_of,
    run_rounds,
    write_recipe,
    write_world,
)
from support import (
    PROGRAM,
    build_shim,
    random_heights,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_tiff,
)

GIVEN = {"weights": ["masks.tif"]}
RECIPES = {
    "atlas": {**GIVEN, "maps": "all", "color": "color.tif", "select": "smooth"},
    "voids": {"sources": ["voids.tif"], "voids": "hole", "rules": "alpine", "vary_rotation": 90},
    "window": {"sources": ["voids.tif"], "window": "200,200,800,900", "classes": "classes.tif"},
    "flow": {"paint": ["reeds,wetness=6:"], "height_range": "850:950"},
    "shapes": {"shape": ["road=roads.geojson,layer=tar", "lake=lakes.geojson"]},
    "erosion": {"sources": None, "generate": True, "size": "300x800", "erode": 0.3},
    "stream": {**GIVEN, "target": ["stream"], "node": 33, "page": None, "block": None},
    "regions": {**GIVEN, "color": "color.tif", "target": ["terrain3d", "unity"]},
    "images": {"target": ["images"], "images": "height,flow,control", "image_format": "raw"},
    "voxels": {"target": ["voxels", "unreal"], "size": "260x300", "voxel_size": 20},
    "meshes": {**GIVEN, "target": ["mesh", "3d-tiles"], "size": "330x390", "max_error": 4},
}
RECIPES["regions"] |= {"region": 256, "tile": 513}
RECIPES["window"] |= {"target": ["vixen", "unity"]}
RECIPES["erosion"] |= {"origin": "300000,4199900", "spacing": 1, "shape": ["road=roads.geojson"]}
RECIPES["images"] |= {"tile": 400}
RECIPES["meshes"] |= {"tile": 129}


@pytest.mark.parametrize("name, shards", zip(RECIPES, [3, 3, 2, 2, 4, 2, 3, 2, 2, 2, 3]))
def test_shards_make_all_that_one_process_would(name, shards):
    write_world()
    write_vectors("roads.geojson", line((10, 20), (900, 1200), (300, 600)))
    write_vectors("lakes.geojson", polygon(box(230, 200, 500, 700)))
    expected = run_json("build", write_recipe(**RECIPES[name]), "-o", "plain")
    *shared, last = rounds_of(shards=shards)
    run_rounds(shared)
    assert not os.path.exists("terrain") and not os.listdir("terrabake-cache/drafts")
    report = run_rounds([last])
    assert snapshot("terrain") == snapshot("plain")
    assert report["cache"]["added"] == 0 < report["cache"]["used"]
    assert (report["warnings"], report["notes"]) == (expected["warnings"], expected["notes"])


@pytest.fixture
def plain():
    write_world(width=600, height=1030)
    return plain_build(write_recipe(sources=["voids.tif"], **GIVEN))


@pytest.mark.parametrize("shards", [1, 7])
def test_steps_run_at_once_and_twice(plain, shards):
    *shared, last = rounds_of(shards=shards)
    for steps in shared:
        running = [subprocess.Popen([PROGRAM, *step, "--quiet"]) for step in [*steps, steps[0]]]
        assert not any([step.wait() for step in running])
    assert run_rounds([last])["cache"]["added"] == 0
    assert snapshot("terrain") == plain


def test_missing_steps_and_rounds_out_of_order_cost_only_time(plain):
    *shared, last = rounds_of(shards=2)
    run_rounds([shared[2], shared[0][:1], shared[1][1:], shared[-1][:1], last])
    assert snapshot("terrain") == plain


def test_steps_that_saw_other_sources_give_no_wrong_terrain(plain):
    write_world("other", width=600, height=1030, seed=1)
    shutil.copy("world.json", "other")
    *shared, last = rounds_of("world.json", 2, "--cache", os.path.abspath("cache"))
    for first, second in shared:
        run(*first)
        run(*second, cwd="other")
    run_rounds([last])
    assert snapshot("terrain") == plain


def test_a_plan_can_be_run_again_after_an_edit(plain):
    rounds = rounds_of(shards=2)
    run_rounds(rounds)
    write_world(width=600, height=1030, seed=1)
    assert run_rounds(rounds)["cache"]["added"] == 0
    assert snapshot("terrain") == plain_build() != plain


def test_a_killed_step_is_run_again(plain):
    env = {"LD_PRELOAD": build_shim("failing_disk", "disk.so"), "FAULT": "kill"}
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    *shared, last = rounds_of(shards=2)
    for number, steps in enumerate(shared[:4]):
        run(*steps[0], env={**env, "FAULT_AT": str(3 + number)}, code=-9)
        run_rounds([steps])
    assert run_rounds([*shared[4:], last])["cache"]["added"] == 0
    assert snapshot("terrain") == plain


def test_steps_that_find_the_cache_full_only_warn(plain):
    env = {"LD_PRELOAD": build_shim("failing_disk", "disk.so"), "FAULT_AT": "2"}
    env |= {"FAULT_UNDER": os.path.abspath("cache"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    *shared, last = rounds_of("world.json", 1, "--cache", "cache")
    for number, (step,) in enumerate(shared):
        if number in (0, len(shared) - 2):  # the heights, and the pages
            assert warning_ids(run_json(*step, env=env)) == ["cache-unwritable"]
        run(*step)
    run_rounds([last])
    assert snapshot("terrain") == plain


def test_entries_that_are_damaged_between_rounds_are_made_again(plain):
    *shared, last = rounds_of(shards=2)
    run_rounds(shared[:1])
    for path in entries_in():
        if path.stat().st_size > 100_000:
            path.write_bytes(b"\0\0\0\0" + path.read_bytes()[4:])
    run_rounds(shared[1:])
    assert run_rounds([last])["cache"]["added"] == 0
    assert snapshot("terrain") == plain


def write_mosaic(across, down, side):
    os.mkdir("tiles")
    heights = random_heights(across * side, down * side)
    for y in range(0, down * side, side):
        for x in range(0, across * side, side):
            place = (300000 + 2 * x, 2, 0, 4200000 - 2 * y, 0, -2)
            write_tiff(f"tiles/{y:04}-{x:04}.tif", heights[y : y + side, x : x + side], place)


def test_a_shard_reads_only_the_files_of_its_share():
    write_mosaic(5, 8, 128)
    plain = plain_build(write_recipe(sources=["tiles"], voids="0"))
    listing, heights, *later, last = rounds_of(shards=4)
    run_rounds([listing])
    files = {path: path.read_bytes() for path in Path("tiles").iterdir()}

    def spoil_all_but(rows):
        """The first few files are always opened, for what there is to say of them."""
        for path, data in files.items():
            path.write_bytes(data if int(path.name[:4]) in (0, *rows) else bytes(len(data)))

    for shard, step in enumerate(heights):
        spoil_all_but(range(256 * shard, 256 * shard + 256))
        run(*step)
    spoil_all_but([])
    run_rounds(later)
    spoil_all_but(range(1024))
    assert run_rounds([last])["cache"]["added"] == 1  # the headers, by content
    assert snapshot("terrain") == plain


@pytest.mark.parametrize("sea", [0, np.nan])
def test_shares_are_balanced_when_most_of_the_world_is_sea(sea):
    heights = np.full((8192, 256), sea, "f4")
    heights[:2048] = random_heights(256, 2048)
    write_tiff("dem.tif", heights, options=TILED)
    sizes = [0]
    for step in rounds_of(write_recipe(), 4)[0]:
        run(*step)
        sizes.append(sum(path.stat().st_size for path in entries_in()))
    # Equal areas would give the first all of the land.
    assert np.diff(sizes).max() < 0.4 * sizes[-1]


def test_the_makefile_runs_under_make_with_odd_names():
    write_world(ODD_NAME, width=600, height=520)
    recipe = write_recipe(f"{ODD_NAME}/{ODD_NAME}.json", **GIVEN)
    plan = run("plan", recipe, "--shards", 3, "--for", "make", "--cache", f"{ODD_NAME}.cache")
    Path("Makefile").write_text(plan.stdout)
    made = subprocess.run(["make", "-j3", f"TERRABAKE={PROGRAM}"], capture_output=True, text=True)
    assert made.returncode == 0 and " used, 0 added" in made.stdout.split(PROGRAM)[-1], made.stderr
    assert sorted(os.listdir()) == sorted([ODD_NAME, f"{ODD_NAME}.cache", "Makefile"])
    assert snapshot(f"{ODD_NAME}/terrain") == plain_build(recipe)


@pytest.mark.parametrize(
    "command, code, words",
    [
        ("plan dem.tif --shards 2", 2, "--save-recipe"),
        ("plan world.json --shards 300 --for github", 2, "256"),
        ("plan world.json --shards 2 --for github --cache here", 2, "drop --cache"),
        ("plan world.json --shards 2 -o a\x1bb", 2, "control character"),
        ("plan forced.json --shards 2", 3, "force"),
        ("build world.json --shard 1/2", 2, "together"),
        ("build world.json --shard 3/2 --round 1 --cache here", 2, "K/N"),
        ("build sharded.json", 3, "shard"),
    ],
)
def test_mistakes_are_named(command, code, words):
    write_recipe()
    write_recipe("forced.json", force=True)
    write_recipe("sharded.json", shard="1/2")
    assert words in run(*command.split(" "), code=code).stderr
