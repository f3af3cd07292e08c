"""A file that is saved while a command reads it is never published half old and half new."""

import json
import os
from pathlib import Path

import pytest
from support import (
    build_shim,
    note_ids,
    random_heights,
    random_weights,
    run,
    run_json,
    snapshot,
    write_sources,
)


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    library = build_shim("saving_source", tmp_path_factory.mktemp("shim") / "shim.so")
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}


def project(folder, seed):
    write_sources(folder, random_heights(300, 40, seed), random_weights(300, 40, 3, seed))
    Path(folder, "rules.json").write_text(f'[{{"layer": "rock", "slope": [{seed + 3}0, null]}}]')
    Path(folder, "layout.json").write_text(f'{{"blend_bits": {seed + 4}}}')
    recipe = {"sources": "dem.tif", "weights": "masks.tif", "z-offset": seed, "depfile": "t.d"}
    recipe.update(rules="rules.json", layout="layout.json", output="t", target=["atlas", "unity"])
    Path(folder, "r.json").write_text(json.dumps(recipe))


@pytest.mark.parametrize("name", ["dem.tif", "masks.tif", "rules.json", "layout.json", "r.json"])
def test_the_build_starts_again_and_equals_a_clean_one(shim, name):
    project(".", 0)
    project("new", 1)
    saving = {**shim, "SAVE_FROM": f"new/{name}", "SAVE_TO": name}
    report = run_json("build", "r.json", "--strict", env=saving)
    assert Path(name).read_bytes() == Path("new", name).read_bytes()
    assert note_ids(report).count("source-changed") == 1 and name in report["notes"][0]["message"]
    run("build", "r.json", "-o", "clean")
    assert snapshot("t") == snapshot("clean")


def test_convert_starts_again_too(shim):
    project(".", 0)
    project("new", 1)
    saving = {**shim, "SAVE_FROM": "new/dem.tif", "SAVE_TO": "dem.tif"}
    assert note_ids(run_json("convert", "dem.tif", "out.r32", env=saving)) == ["source-changed"]
    assert Path("out.r32").read_bytes() == random_heights(300, 40, 1).tobytes()


def test_a_source_that_never_rests_fails_and_publishes_nothing(shim):
    project(".", 0)
    project("new", 1)
    run("build", "r.json")
    before = snapshot("t")
    saving = {**shim, "SAVE_FROM": "new/dem.tif", "SAVE_TO": "dem.tif", "SAVE_ALWAYS": "1"}
    failed = run("build", "r.json", "--force", env=saving, code=3)
    assert "dem.tif: changed while it was being read" in failed.stderr and snapshot("t") == before


def test_a_source_dated_in_the_future_is_no_change():
    project(".", 0)
    os.utime("dem.tif", (4e9, 4e9))
    assert "source-changed" not in note_ids(run_json("build", "r.json"))


def test_a_recipe_may_be_saved_over_itself():
    project(".", 0)
    report = run_json("build", "r.json", "--block", 32, "--save-recipe", "r.json")
    assert "source-changed" not in note_ids(report)
    assert json.loads(Path("r.json").read_text())["block"] == 32
