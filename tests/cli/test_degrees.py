"""A latitude and a longitude can say which is which, and a swapped pair is called out."""

import json
from pathlib import Path

import pytest
from support import (
    SAMPLE,
    manifest,
    note_ids,
    random_heights,
    run,
    run_json,
    snapshot,
    write_tiff,
)

SPELLINGS = ["36.6N,84.25W", "84.25W,36.6N", "n36.6, w84.25", "36.6° N, 84.25° W", "-84.25,36.6N"]


@pytest.fixture(scope="module")
def tiles(tmp_path_factory):
    path = tmp_path_factory.mktemp("degrees") / "set.pmtiles"
    run("tiles", SAMPLE, "--tile-encoding", "terrarium", "--zoom", "0:3", "-o", path)
    return path


def crop(center, **options):
    return run("import", SAMPLE, f"--center={center}", "--extent", 2000, "-o", "t", **options)


def test_center_takes_letters():
    crop("36.6,-84.25")
    plain = manifest("t")["georeference"], Path("t/height.tif").read_bytes()
    for spelling in SPELLINGS:
        crop(spelling)
        assert (manifest("t")["georeference"], Path("t/height.tif").read_bytes()) == plain


@pytest.mark.parametrize("text", ["36.6N,84.25S", "-36.6S,84.25W", "36.6X,84", "36.6N", "N,W"])
def test_center_refuses_what_is_no_place(text):
    assert "45.98N,7.66E" in crop(text, code=2).stderr


def test_a_swapped_center_is_called_out():
    assert "swapped, so write 36.6N,84.25W" in crop("-84.25,36.6", code=3).stderr
    assert "swapped" not in crop("10,20", code=3).stderr
    assert "swapped, so write 37.9N,119.3W" in crop("-119.3,37.9", code=2).stderr


def test_a_swapped_center_is_called_out_on_a_projected_source():
    dem = write_tiff("dem.tif", random_heights(50, 50), (395000, 200, 0, 5097000, 0, -200), 32632)
    command = ["import", dem, "--extent", 1000, "-o", "t", "--center"]
    assert "so write 45.98N,7.7E" in run(*command, "7.7,45.98", code=3).stderr
    run(*command, "45.98N,7.7E")


def test_a_recipe_keeps_the_letters():
    place = ["--center", SPELLINGS[1], "--extent", 2000]
    run("build", SAMPLE, *place, "-o", "t", "--save-recipe", "r.json")
    assert json.loads(Path("r.json").read_text())["center"] == SPELLINGS[1]
    run("build", "r.json", "-o", "again")
    assert snapshot("again") == snapshot("t")


def places(tiles, *arguments):
    views = run_json("cover", tiles, "--within-bounds", *arguments)["views"]
    return {(view["lon"], view["lat"], view["zoom"]) for view in views}


def test_a_view_takes_letters(tiles):
    views = [f"--view={spelling},3" for spelling in ["-84.25,36.6", *SPELLINGS]]
    assert places(tiles, *views) == {(-84.25, 36.6, 3)}
    Path("path.csv").write_text("".join(f"{spelling},3\n" for spelling in SPELLINGS))
    assert places(tiles, "--path", "path.csv") == {(-84.25, 36.6, 3)}
    assert "N or S" in run("cover", tiles, "--view=36N,84S,3", code=2).stderr


def test_a_swapped_view_is_called_out(tiles):
    command = ["cover", tiles, "--within-bounds"]
    assert "so write 36.6N,84.25W" in run(*command, "--view=36.6,-84.25,9").stderr
    assert "swapped" not in run(*command, "--view=10,20,9").stderr
    assert "swapped-degrees" in note_ids(run_json(*command, "--view=36.6,-84.25,0", "--strict"))
    assert "so write 37.9N,119.3W" in run(*command, "--view=37.9,-119.3,9", code=2).stderr
