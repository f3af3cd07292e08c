"""build --cache, and the cache command."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from shard_support import TILED, entries_in, plain_build, write_recipe, write_world
from support import (
    PROGRAM,
    UTM,
    build_shim,
    note_ids,
    random_heights,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_tiff,
)

EVERYTHING = {
    "sources": ["voids.tif"],
    "weights": ["masks.tif"],
    "target": ["atlas", "stream", "terrain3d", "unity"],
    "region": 256,
}


@pytest.fixture
def plain():
    write_world(width=600, height=520)
    return plain_build(write_recipe(**EVERYTHING))


def cached(output, *options, **more):
    return run_json("build", "world.json", "-o", output, "--cache", "cache", *options, **more)


def said(report):
    return report["warnings"], [note for note in report["notes"] if "cache" not in note["id"]]


def test_another_checkout_finds_everything_and_builds_the_same(plain):
    cold = cached("cold")
    assert cold["cache"]["added"] == len(entries_in("cache")) > 0
    Path("else/where").mkdir(parents=True)
    for name in ("voids.tif", "masks.tif", "world.json"):
        shutil.copyfile(name, f"else/where/{name}")
    warm = run_json("build", "where/world.json", "--cache", "../cache", cwd="else")
    assert warm["cache"]["added"] == 0
    assert snapshot("cold") == snapshot("else/where/terrain") == plain


@pytest.mark.parametrize("target", ["ogre", "vixen", "atlas --container dds --full-chain"])
def test_targets_that_are_not_cut_up_are_kept_too(plain, target):
    options = ["--target", *target.split()]
    run("build", "world.json", "-o", "expected", *options)
    cached("atlas", "--target", "atlas")
    assert cached("cold", *options)["cache"]["added"] > 0
    assert cached("warm", *options)["cache"]["added"] == 0
    assert snapshot("cold") == snapshot("warm") == snapshot("expected")


def test_warnings_about_samples_that_are_not_read_are_still_given():
    heights = random_heights(600, 300)
    heights[40:60, 300:330] = 20000
    write_tiff("dem.tif", heights, options=TILED)
    write_recipe(height_range="850:950")
    expected = run_json("build", "world.json", "-o", "plain")
    assert len(warning_ids(expected)) >= 2
    assert said(cached("cold")) == said(cached("warm")) == said(expected)


def test_an_edit_adds_only_what_it_reaches():
    heights = random_heights(1100, 1300)
    write_tiff("dem.tif", heights, options=TILED)
    write_recipe(height_range="0:2000", paint_range="0:2000")
    whole = cached("terrain")["cache"]["added"]
    heights[600:610, 600:610] += 5
    write_tiff("dem.tif", heights, options=TILED)
    assert 0 < cached("terrain")["cache"]["added"] < whole / 3
    assert snapshot("terrain") == plain_build()
    assert cached("fresh")["cache"]["added"] == 0


@pytest.mark.parametrize(
    "options",
    [
        "--compress none",
        "--select smooth",
        "--order layer",
        "--filter box",
        "--gutter 2",
        "--height-range 0:1500",
        "--max-error 0.5",
        "--voids hole",
        "--spacing 3",
        "--place 512,0",
    ],
)
def test_no_entry_is_taken_for_that_of_other_options(plain, options):
    cached("first")
    cached("second", *options.split())
    run("build", "world.json", "-o", "expected", *options.split())
    assert snapshot("second") == snapshot("expected") != plain


def test_no_entry_is_taken_for_that_of_the_same_samples_elsewhere():
    heights = random_heights(90, 80)
    options = "--resolution 1 --detail 1 --erode 0.2 --classes classes.tif --edge-noise 3"
    options += " --rules alpine --vary-rotation 90 --layout terrain3d"
    places = [UTM, (301000, 2, 0, 4207000, 0, -2), (300000, 3, 0, 4200000, 0, -3)]
    for i, place in enumerate(places):
        write_tiff("dem.tif", heights, place)
        write_tiff("classes.tif", (heights > 900).astype("u1"), place)
        run("build", "dem.tif", *options.split(), "-o", f"plain{i}")
        run("build", "dem.tif", *options.split(), "-o", f"cached{i}", "--cache", "cache")
        assert snapshot(f"cached{i}") == snapshot(f"plain{i}")


def flip_a_byte(path, rng):
    data = bytearray(path.read_bytes())
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    path.write_bytes(data)


def become_another(path, rng):
    path.write_bytes(rng.choice(entries_in("cache")).read_bytes())


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_byte,
        become_another,
        lambda path, rng: os.truncate(path, rng.randrange(path.stat().st_size)),
        lambda path, rng: path.write_bytes(bytes(path.stat().st_size)),
        lambda path, rng: path.unlink(),
    ],
    ids=["flipped", "swapped", "truncated", "zeroed", "missing"],
)
def test_damaged_entries_are_made_again(plain, damage):
    cached("first")
    sound = {path: path.read_bytes() for path in entries_in("cache")}
    rng = random.Random(1)
    for path in rng.sample(list(sound), len(sound) * 2 // 3):
        damage(path, rng)
    assert cached("second", "--strict")["cache"]["added"] > 0
    assert snapshot("second") == plain
    third = cached("third")
    assert third["cache"]["added"] == 0 and "cache-damaged" not in note_ids(third)


def test_builds_share_a_cache_at_once_while_it_is_trimmed(plain):
    os.mkdir("cache")
    command = [PROGRAM, "build", "world.json", "--cache", "cache", "--quiet", "-o"]
    builds = [subprocess.Popen([*command, f"terrain{i}"]) for i in range(3)]
    while any(build.poll() is None for build in builds):
        run("cache", "cache", "--trim", 1)
    assert [build.returncode for build in builds] == [0, 0, 0]
    assert all(snapshot(f"terrain{i}") == plain for i in range(3))


def test_links_in_a_cache_lead_to_no_write_outside_it(plain):
    cached("first")
    os.mkdir("outside")
    Path("outside/precious").write_text("mine")
    os.utime("outside/precious", (1, 1))
    for path in entries_in("cache"):
        path.unlink()
        path.symlink_to("../../outside/precious")
    cached("second")
    for folder in {path.parent for path in entries_in("cache")}:
        shutil.rmtree(folder)
        folder.symlink_to("../outside")
    assert "cache-unwritable" in warning_ids(cached("third"))
    run("cache", "cache", "--trim", 0)
    assert snapshot("outside") == {"precious": b"mine"}
    assert os.stat("outside/precious").st_mtime == 1
    assert snapshot("second") == snapshot("third") == plain


def test_a_cache_that_cannot_be_written_is_a_warning_and_is_still_read(plain):
    cached("first")
    for path in entries_in("cache")[::2]:
        path.unlink()
    os.rmdir("cache/drafts")
    Path("cache/drafts").touch()  # permissions would not stop root
    report = cached("second", "--strict")
    assert warning_ids(report) == ["cache-unwritable"] and report["cache"]["used"] > 0
    assert snapshot("second") == plain


def test_a_full_cache_is_a_warning(plain):
    shim = build_shim("failing_disk", "disk.so")
    env = {"LD_PRELOAD": shim, "FAULT_AT": "9", "FAULT_UNDER": os.path.abspath("cache")}
    report = cached("terrain", env={**env, "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert warning_ids(report) == ["cache-unwritable"]
    assert "free some space" in report["warnings"][0]["message"]
    assert snapshot("terrain") == plain


def test_a_source_that_is_saved_meanwhile_leaves_no_false_entry():
    for name, seed in (("dem.tif", 0), ("before.tif", 0), ("after.tif", 1)):
        write_tiff(name, random_heights(600, 520, seed), options=["TILED=YES"])
    before = plain_build(write_recipe())
    os.mkdir("cache")
    env = {"LD_PRELOAD": build_shim("saving_source", "saving.so"), "SAVE_FROM": "after.tif"}
    env |= {"SAVE_TO": "dem.tif", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert "source-changed" in note_ids(cached("changed", env=env))
    assert snapshot("changed") == plain_build()
    shutil.copyfile("before.tif", "dem.tif")
    cached("restored")
    assert snapshot("restored") == before


def test_force_reads_no_entry(plain):
    added = cached("first")["cache"]["added"]
    assert cached("second", "--force")["cache"] == {"folder": "cache", "used": 0, "added": added}


def test_a_region_with_work_in_it_is_not_replaced_from_the_cache(plain):
    cached("terrain")
    region = next(Path("terrain/terrain3d").glob("*.res"))
    region.write_bytes(next(r for r in region.parent.glob("*.res") if r != region).read_bytes())
    assert "was edited" in cached("terrain", code=2)["error"]


def test_trimming_removes_what_was_used_longest_ago():
    write_tiff("dem.tif", random_heights(600, 520, 0))
    write_tiff("other.tif", random_heights(600, 520, 1))
    run("build", "dem.tif", "-o", "first", "--cache", "cache")
    wanted = entries_in("cache")
    size = sum(path.stat().st_size for path in wanted)
    run("build", "other.tif", "-o", "other", "--cache", "cache")
    for path in entries_in("cache"):
        os.utime(path, (1000, 1000) if path in wanted else (2000, 2000))
    run("build", "dem.tif", "-o", "again", "--cache", "cache")
    strangers = [Path(folder, "notes") for folder in ("cache", wanted[0].parent, "cache/drafts")]
    abandoned, in_use = (Path(f"cache/drafts/0123456789abcdef-{i}") for i in (1, 2))
    for path in (*strangers, abandoned, in_use):
        path.write_text("x")
    for path in (*strangers, abandoned):
        os.utime(path, (1, 1))

    everything = run_json("cache", "cache")
    assert everything["entries"] > len(wanted) and abandoned.exists()
    trimmed = run_json("cache", "cache", "--trim", (size + 1) / 1e6)
    assert (trimmed["entries"], trimmed["bytes"]) == (len(wanted), size)
    assert trimmed["removed"]["bytes"] == everything["bytes"] - size
    assert all(path.exists() for path in (*wanted, *strangers, in_use)) and not abandoned.exists()


def test_a_recipe_keeps_its_cache_where_it_may_write(tmp_path_factory):
    write_tiff("dem.tif", random_heights(70, 70))
    write_recipe(cache=str(tmp_path_factory.mktemp("elsewhere")))
    assert "--allow-outside" in run("build", "world.json", code=3).stderr
    assert "no such folder" in run("cache", "nowhere", code=3).stderr
