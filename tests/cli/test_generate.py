"""Terrain from noise, and noise as detail."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import (
    manifest,
    random_heights,
    read_raster,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_tiff,
)

NOISES = ["value", "ridged", "warped"]
EVERY_MAP = ["--navigable-slope", 30, "--vary-rotation", 20, "--vary-scale", "1:2"]


def generate(*options, folder="t"):
    run("generate", *options, "-o", folder)
    return {path.stem: read_raster(path) for path in Path(folder).glob("*.tif")}


@pytest.mark.parametrize(
    "noise, x, y",
    [("value", -100, -30), ("ridged", 10**9, -(10**9)), ("warped", -(10**14), 2**32 - 40)],
)
def test_overlapping_windows_are_equal(noise, x, y):
    options = ["--seed", 3, "--noise", noise, "--spacing", 8, "--sea", 300, *EVERY_MAP]
    options += ["--feature-size", 1500, "--relief", 900]
    whole = generate(*options, "--origin", f"{x},{y}", "--size", "300x270")
    assert set(whole) == {"height", "weights", "navigable", "rotation", "scale"}
    assert (whole["weights"].max((1, 2)) > 0).sum() >= 3
    for left, top, width, height in [(0, 0, 2, 2), (37, 201, 263, 50), (255, 13, 7, 257)]:
        part = generate(
            *options, "--origin", f"{x + left},{y + top}", "--size", f"{width}x{height}"
        )
        for name, samples in part.items():
            assert (samples == whole[name][..., top : top + height, left : left + width]).all()


@pytest.mark.parametrize("noise", NOISES)
def test_far_ground_is_as_smooth_and_as_varied_as_near(noise):
    options = ["--noise", noise, "--size", 200, "--feature-size", 32, "--relief", 10]
    near, far = (generate(*options, "--origin", at)["height"] for at in ("0,0", "-1e12,1e9"))
    assert 0 < min(near.min(), far.min()) and max(near.max(), far.max()) < 10
    assert far.std() == pytest.approx(near.std(), rel=0.3) and near.std() > 1
    steps = [abs(np.diff(heights, 2)).mean() for heights in (near, far, far.T)]
    assert max(steps) < 1.5 * min(steps) < 0.5


def test_the_seed_and_the_kind_choose_the_ground_and_the_machine_does_not():
    choices = [(noise, seed) for noise in NOISES for seed in (0, 1)]
    grounds = [
        generate("--noise", noise, "--seed", seed, "--size", 128, "--feature-size", 8)["height"]
        for noise, seed in choices
    ]
    assert (abs(np.corrcoef([ground.ravel() for ground in grounds]) - np.eye(6)) < 0.9).all()
    options = ["generate", "--size", "520x300", "--spacing", 10]
    run(*options, "--jobs", 1, "-o", "one", env={"TERRABAKE_ISA": "baseline"})
    run(*options, "--jobs", 4, "-o", "four")
    assert snapshot("one") == snapshot("four")


def test_a_finer_spacing_gives_the_same_hills():
    options = ["--feature-size", 1000, "--relief", 200]
    coarse = generate(*options, "--spacing", 20, "--size", 65)["height"]
    fine = generate(*options, "--spacing", 5, "--size", 257)["height"]
    assert abs(fine[::4, ::4] - coarse).mean() < 0.05 * coarse.std()


def test_the_height_range_is_the_relief_and_sand_lies_under_the_sea():
    maps = generate("--size", 200, "--feature-size", 900, "--spacing", 10, "--sea", 100)
    terrain = manifest("t")
    assert terrain["height_range"] == [0, 270] and terrain["spacing"] == 10
    assert terrain["layers"][-1]["name"] == "sand" and (maps["weights"].sum(0) == 255).all()
    under, inland = maps["height"] <= 100, maps["height"] > 110
    assert under.any() and (maps["weights"][-1][under] == 255).all()
    assert inland.any() and not maps["weights"][-1][inland].any()
    assert warning_ids(run_json("generate", "--size", 9, "--sea", 500, "-o", "t")) == ["no-land"]


@pytest.mark.parametrize(
    "options",
    [("--origin", "0.5,3"), ("--origin", "1e18,0"), ("--feature-size", 1), ("--relief", 0)],
)
def test_bad_options_are_named(options):
    assert options[0] in run("generate", *options, "-o", "t", code=2).stderr
    assert not Path("t").exists()


def test_a_recipe_can_generate():
    options = {"seed": 5, "origin": "-9,4", "size": "70x50", "spacing": 4, "sea": 200}
    recipe = {"generate": True, **options, "target": ["atlas", "voxels"], "output": "built"}
    Path("world.json").write_text(json.dumps(recipe))
    assert run_json("build", "world.json", "--strict")["targets"]["voxels"]["settings"]["quads"]
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    generate(*flags)
    assert manifest("t")["outputs"].items() <= manifest("built")["outputs"].items()
    assert manifest("t")["stages"]["import"] == manifest("built")["stages"]["import"]

    build = ["build", "--generate", *flags, "-o", "plain", "--strict"]
    run(*build, "--save-recipe", "saved.json")
    first = snapshot("plain")
    for change in (["--sea", 250], ["--origin", "0,0"]):
        run(*build, *change)
        assert snapshot("plain")["height.tif"] != first["height.tif"]
    run("build", "saved.json")
    assert snapshot("plain") == first


def test_build_keeps_generated_and_real_sources_apart():
    dem = write_tiff("dem.tif", random_heights(9, 9))
    assert "--generate" in run("build", dem, "--generate", "-o", "t", code=2).stderr
    assert "--generate" in run("build", dem, "--relief", 9, "-o", "t", code=2).stderr
    assert "--z-scale" in run("build", "--generate", "--z-scale", 2, "-o", "t", code=2).stderr


def test_detail_roughens_an_enlarged_dem_alike_in_every_crop():
    dem = write_tiff("dem.tif", random_heights(40, 40))

    def enlarged(*options):
        run("import", dem, "--resolution", 0.25, *options, "-o", "t")
        return read_raster("t/height.tif")

    plain = enlarged()
    added = enlarged("--detail", 0.5) - plain
    assert 0.2 < added.std() < 0.5 and abs(added.mean()) < 0.05
    assert abs(np.corrcoef(added[:, 16:].ravel(), added[:, :-16].ravel())[0, 1]) < 0.1
    crop = ["--window", "8,4,20,20"]
    cropped = enlarged(*crop, "--detail", 0.5) - enlarged(*crop)
    assert np.allclose(cropped, added[32:, 64:][: len(cropped), : len(cropped)], atol=1e-3)
    assert (enlarged("--detail", 0.5, "--seed", 1) - plain != added).mean() > 0.99
    assert warning_ids(run_json("import", dem, "--detail", 1, "-o", "t")) == ["not-enlarged"]
