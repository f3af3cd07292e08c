"""Recipes: reading, overriding, saving, batches, and what someone else's may not do."""

import json
import os
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image
from support import (
    SAMPLE,
    ROOT,
    manifest,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
)

RECIPE = {
    "sources": ["in/dem.tif"],
    "weights": ["in/masks.tif"],
    "height-range": [0, 2000.5],
    "layout": {"blend_bits": 8},
    "block": 16,
    "maps": ["height", "control", "normal"],
    "target": ["atlas", {"name": "unity", "output": "game/unity", "fit": "pad"}, "unreal"],
    "fit": "crop",
    "output": "t",
}
FLAGS = """in/dem.tif --weights in/masks.tif --height-range 0:2000.5 --layout {"blend_bits":8}
    --block 16 --maps height,control,normal --target atlas --target unity=game/unity
    --target unreal --fit crop --fit unity=pad -o t""".split()


def project(folder, recipe=RECIPE, name="r.json"):
    write_sources(f"{folder}/in", random_heights(140, 130), random_weights(140, 130, 3))
    Path(folder, name).write_text(json.dumps(recipe, indent=2))
    return f"{folder}/{name}"


def validate(recipe):
    schema = json.loads((ROOT / "docs/recipe.schema.json").read_text())
    jsonschema.validate(recipe, schema)


def test_a_recipe_is_its_flags_with_paths_relative_to_itself():
    run("build", project("a"))
    project("b")
    run("build", *FLAGS, cwd="b")
    assert snapshot("a") == snapshot("b")


def test_the_schema_takes_real_recipes_and_refuses_wrong_ones():
    validate(RECIPE)
    validate(json.loads((ROOT / "samples/build_systems/terrain.recipe.json").read_text()))
    for wrong in ({"blok": 8}, {"filter": "mean"}, {"target": [{"name": "unity", "block": 8}]}):
        with pytest.raises(jsonschema.ValidationError):
            validate({**RECIPE, **wrong})


def test_flags_override_a_recipe():
    report = run_json("build", project("a"), "--block", 32, "--target", "unity", "-o", "other")
    assert manifest("other")["atlas"]["block"] == 32
    assert {name: target["folder"] for name, target in report["targets"].items()} == {
        "unity": "a/game/unity"
    }


def test_a_recipe_saved_on_windows():
    run("build", project("a"))
    text = Path(project("b")).read_text().replace("/", "\\\\").replace("\n", "\r\n")
    Path("b/r.json").write_text(text, encoding="utf-8-sig")
    run("build", "b/r.json")
    assert snapshot("a/t") == snapshot("b/t")
    Path("b/r.json").write_text(text, encoding="utf-16")
    assert "UTF-16" in run("build", "b/r.json", code=3).stderr


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"blok": 8}, "did you mean block?"),
        ({"height_range": [0, 1]}, "did you mean height-range?"),
        ({"dem": "a.tif"}, "did you mean sources?"),
        ({"block": "many"}, "whole number"),
        ({"block": {}}, '"block"'),
        ({"sources": []}, "names no DEM"),
        ({"sources": "in\tiles"}, "control characters"),
        ({"sources": "C:/data/dem.tif"}, "Windows drive"),
        ({"target": [{"name": "unity", "block": 8}]}, "same for every target"),
        ({"weights": ["a"] * 20001}, "more than 20000"),
        ({"allow-network": True}, "--allow-network"),
        ({"allow-outside": True}, "--allow-outside"),
        ({"output": "../../escaped"}, "--allow-outside"),
        ({"output": "up/escaped"}, "--allow-outside"),
        ({"target": "unity=../../escaped"}, "--allow-outside"),
        ({"depfile": "in/dem.tif"}, "end in .d"),
    ],
)
def test_a_wrong_recipe_is_refused_and_writes_nothing(change, cause):
    project("work/a", {**RECIPE, **change})
    Path("work/a/up").symlink_to("../..")
    message = run("build", "a/r.json", cwd="work", code=3).stderr
    assert cause in message and "a/r.json" in message
    assert os.listdir() == ["work"] and sorted(os.listdir("work/a")) == ["in", "r.json", "up"]


def test_allow_outside_lets_a_recipe_write_elsewhere():
    project("a", {**RECIPE, "output": "../out"})
    run("build", "r.json", "--allow-outside", cwd="a")
    assert manifest("out")["size"] == [140, 130]


def test_a_saved_recipe_repeats_its_command_with_headroom():
    project(".")
    flags = [*FLAGS[:3], *FLAGS[5:]]
    run("build", *flags, "--jobs", 1, "--save-recipe", "recipes/saved.json")
    saved = json.loads(Path("recipes/saved.json").read_text())
    validate(saved)
    (low, high), (lowest, highest) = saved["height-range"], manifest("t")["data_range"]
    assert low < lowest - 10 and highest + 10 < high < highest + 50 and "jobs" not in saved
    built = snapshot(".")
    for folder in ("t", "game"):
        shutil.rmtree(folder)
    run("build", "recipes/saved.json")
    assert snapshot(".") == built
    assert (
        "--overwrite"
        in run("build", *flags, "--block", 8, "--save-recipe", "recipes/saved.json", code=2).stderr
    )


def test_pinning_a_range_leaves_a_picture_s_metres_as_they_were():
    Image.fromarray((random_heights(40, 30) * 30).astype("u2")).save("h.png")
    run("build", "h.png", "-o", "plain")
    run("build", "h.png", "-o", "pinned", "--save-recipe", "r.json")
    np.testing.assert_array_equal(read_raster("pinned/height.tif"), read_raster("plain/height.tif"))


def test_one_failure_in_a_batch_hides_no_other_result():
    recipes = [project("a"), project("b", {**RECIPE, "sources": "absent.tif"}), project("c")]
    report = run_json("build", *recipes, code=3)
    assert [(build["recipe"], build["ok"]) for build in report["builds"]] == list(
        zip(recipes, [True, False, True])
    )
    assert "c/t/terrain.json" in report["outputs"] and "absent.tif" in report["error"]
    assert "== c/r.json" in run("build", *recipes, code=3).stdout
    run("build", *recipes, "-o", "one", code=2)


def test_a_flag_replaces_another_way_of_saying_it():
    Path("r.json").write_text(json.dumps({"sources": str(SAMPLE), "size": 65, "output": "t"}))
    assert run_json("build", "r.json", "--resolution", 500)["spacing"] == 500
