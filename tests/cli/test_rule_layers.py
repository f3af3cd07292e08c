"""With rules alone: the order and names of layers, a base layer, and the range of the bands."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import (
    manifest,
    note_ids,
    random_heights,
    read_raster,
    run,
    run_json,
    warning_ids,
    write_tiff,
)


@pytest.fixture(autouse=True)
def dem(in_scratch_folder):
    write_tiff("dem.tif", random_heights(90, 70), (300000, 20, 0, 4200000, 0, -20))


def layers(folder):
    names = [layer["name"] for layer in manifest(folder)["layers"]]
    return dict(zip(names, read_raster(f"{folder}/weights.tif").astype(int)))


def painted(*options):
    report = run_json("import", "dem.tif", *options, "--strict", "-o", "t")
    return layers("t"), note_ids(report)


def assert_alike(one, other):
    """The rounding that makes them sum to 255 goes by the layers' order."""
    assert np.abs(one - other).max() <= 1


def test_layer_names_order_the_rules_layers():
    usual, _ = painted()
    ordered, notes = painted("--layer-names", "Rock, water,grass")
    assert list(ordered) == ["Rock", "water", "grass", "heath", "forest"]
    assert not ordered.pop("water").any() and "layer-unpainted" in notes
    for name, weights in ordered.items():
        assert_alike(weights, usual[name.lower()])


def test_ordering_leaves_the_noise_where_it_was():
    rules = ["--paint", "grass", "--paint", "moss,noise=:0.4"]
    assert_alike(painted(*rules)[0]["moss"], painted(*rules, "--layer-names=moss")[0]["moss"])


def test_a_new_name_for_every_layer_renames_them():
    usual, _ = painted()
    renamed, notes = painted("--layer-names", "a,b,c,d")
    assert list(renamed) == list("abcd") and "layers-renamed" in notes
    assert np.array_equal(list(renamed.values()), list(usual.values()))


def test_a_base_layer_takes_what_the_rules_leave():
    rule = ["--paint", "rock,slope=10:"]
    based, notes = painted(*rule, "--base-layer", "dirt")
    coated, _ = painted("--paint", "dirt", *rule)
    assert list(based) == ["dirt", "rock"] and "default-rules" not in notes
    assert np.array_equal(based["dirt"], coated["dirt"]) and based["dirt"].any()
    ordered, _ = painted(*rule, "--base-layer", "dirt", "--layer-names", "rock,dirt")
    assert list(ordered) == ["rock", "dirt"]


@pytest.mark.parametrize("preset", [[], ["--rules", "alpine"]])
def test_a_base_layer_replaces_a_preset_s_ground(preset):
    usual, _ = painted(*preset)
    based, _ = painted(*preset, "--base-layer", "dirt")
    assert list(based) == ["dirt", *list(usual)[1:]]
    assert np.array_equal(list(based.values()), list(usual.values()))


def test_a_base_layer_that_a_rule_hides_is_warned_of():
    report = run_json("import", "dem.tif", "--paint", "grass", "--base-layer", "dirt", "-o", "t")
    assert warning_ids(report) == ["rule-covers-all"]


@pytest.mark.parametrize("names", ["a,,b", "rock,Rock", "-,rock"])
def test_names_that_rules_cannot_use(names):
    failed = run("import", "dem.tif", f"--layer-names={names}", "-o", "t", code=2)
    assert "--layer-names" in failed.stderr


@pytest.mark.parametrize("rules", [[], ["--rules", "alpine"], ["--paint", "snow,height=70%:"]])
def test_saving_a_recipe_moves_no_band(rules):
    run("build", "dem.tif", *rules, "-o", "plain")
    run("build", "dem.tif", *rules, "-o", "saving", "--save-recipe", "r.json")
    run("build", "r.json", "-o", "saved")
    assert manifest("saved")["height_range"] != manifest("plain")["height_range"]
    controls = {Path(folder, "control.tif").read_bytes() for folder in ("plain", "saving", "saved")}
    assert len(controls) == 1


def test_a_new_summit_does_not_repaint_a_saved_recipe():
    run("build", "dem.tif", "-o", "t", "--save-recipe", "r.json")
    before = read_raster("t/weights.tif")
    heights = random_heights(90, 70)
    heights[0, 0] = heights.max() + 9
    write_tiff("dem.tif", heights, (300000, 20, 0, 4200000, 0, -20))
    run("build", "r.json")
    assert np.array_equal(read_raster("t/weights.tif")[:, 9:], before[:, 9:])


def test_rules_in_metres_need_no_range_in_their_recipe():
    rules = ["--paint", "grass", "--paint", "snow,height=900:"]
    run("build", "dem.tif", *rules, "-o", "t", "--save-recipe", "r.json")
    assert "paint-range" not in json.loads(Path("r.json").read_text())
