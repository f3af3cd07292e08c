"""What each engine's importer cannot take: sizes, scales, and maps that it has no slot for."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from engines import export
from support import (
    note_ids,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    warning_ids,
    write_sources,
    write_tiff,
)


def flat(width, height, *options):
    write_tiff("dem.tif", np.zeros((height, width), "f4"), transform=None)
    run("import", "dem.tif", "--spacing", 1, *options, "-o", "t")
    return "t"


def message(report, id):
    (found,) = [each for each in report["notes"] + report["warnings"] if each["id"] == id]
    return found["message"]


@pytest.mark.parametrize("size", [(403, 344), (200, 140), (600, 100), (130, 500)])
def test_unreal_has_one_scale_and_keeps_all_the_ground(size):
    settings = export(flat(*size), "unreal")["settings"]
    across, down, _ = settings["scale"]
    ground = (np.array(settings["unpadded_size"]) - 1) * across / 100
    assert across == down and np.abs(ground - (np.array(size) - 1)).max() < across / 100
    assert np.prod(settings["unpadded_size"]) > 0.8 * np.prod(settings["size"])


def test_unreal_halves_the_quads_as_whole_numbers():
    settings = export(flat(64, 127), "unreal", "--place", "10,20")["settings"]
    assert settings["location"][:2] == [1000, 2000]
    assert settings["import_location"][:2] == [1000 + 3100, 2000 + 6300]


def test_unreal_keeps_to_32_components_and_to_the_size_that_can_be_typed():
    report = export(flat(4150, 130), "unreal")
    assert max(report["settings"]["components"]) <= 32
    assert "large-landscape" not in note_ids(report)
    report = export(flat(8400, 20), "unreal", "--strict")
    assert "8191 quads" in message(report, "large-landscape")


def test_unity_tiles_are_at_most_100_km():
    terrain = flat(129, 129, "--spacing", 1000)
    settings = export(terrain, "unity", "--strict")["settings"]
    assert settings["tiles"] == [2, 2] and settings["terrain_size"][0] == 64000
    assert "128 km" in message(export(terrain, "unity", "--tile", 129), "engine-limit")


def test_unity_is_at_most_10_km_high():
    assert warning_ids(export(flat(33, 33, "--height-range", "0:9999"), "unity")) == []
    report = export(flat(33, 33, "--height-range=-3000:8000"), "unity")
    assert warning_ids(report) == ["engine-limit"]


def test_unitys_placeholders_have_no_alpha_to_be_taken_for_smoothness():
    export(flat(33, 33), "unity")
    assert {len(read_raster(path)) for path in Path("t/unity/textures").iterdir()} == {3}


def unity_names(folder, seed):
    sources = write_sources("in", random_heights(33, 33, seed), random_weights(33, 33, 2, seed))
    run("build", *sources, "-t", f"unity={folder}", "-o", "t")
    script = Path(folder, "Editor/AssembleTerrain.cs").read_text()
    return set(re.findall(r'namespace \S+|Menu = ".*"', script))


@pytest.mark.parametrize("one, other", [("Assets/A/Ground", "Assets/B/Ground"), ("a", "b")])
def test_unitys_script_keeps_its_names_through_edits_and_shares_none(one, other):
    names = unity_names(one, 0)
    assert len(names) == 2 and unity_names(one, 1) == names
    assert not names & unity_names(other, 1)


def test_vixen_refuses_a_file_that_it_cannot_load():
    sources = write_sources("in", random_heights(9, 9), random_weights(9, 9, 16))
    run("import", *sources, "-o", "t")
    said = export("t", "vixen", "--fit-size", 87 * 127 + 1, code=3)["error"]
    side = int(re.search(r"--fit-size (\d+)", said)[1])
    assert "2.05 GiB" in said and (side - 1) % 127 == 0 and 0.9 < side * side * 18 / 2**31 < 1


@pytest.mark.parametrize("width, levels", [(509, 5), (510, 6), (2033, 7)])
def test_vixens_levels_of_detail(width, levels):
    report = export(flat(width, 9), "vixen", "--strict")
    assert report["settings"]["lod_levels"] == levels
    assert ("vixen-levels" in note_ids(report)) == (levels > 5)


def test_terra_gets_a_roughness_map_and_a_warning_of_a_narrow_terrain():
    write_tiff("dem.tif", random_heights(200, 3))
    report = run_json("build", "dem.tif", "-t", "ogre", "-o", "t")
    remedy = message(report, "engine-limit").split("give ")[1].split()
    assert "engine-limit" not in warning_ids(export("t", "ogre", *remedy))
    material = json.loads(Path("t/ogre/terrain.material.json").read_text())["Terra"]["terrain"]
    assert read_raster(Path("t/ogre", material["detail0"]["roughness_map"])).min() > 230


Y, X = np.mgrid[:65, :65]
MAPS = {
    "color": np.array([X, Y, X + Y, 255 - X], "u1"),
    "holes": ((X == 3) * 255).astype("u1"),
    "navigable": ((X > Y) * 255).astype("u1"),
    "rotation": (Y / 128).astype("f4"),
    "scale": (1 + X / 64).astype("f4"),
    "custom_wet": (X * 1000 + Y).astype("u4"),
}


@pytest.mark.parametrize(
    "target, tile, taken",
    [("unity", "_0_0", "holes"), ("unreal", "", "holes"), ("vixen", "", "holes")]
    + [("ogre", "", "color"), ("voxels", "", "holes")],
)
def test_a_map_with_no_slot_is_written_beside(target, tile, taken):
    options = ["--layout", '{"rotation_bits": 1, "custom": [{"name": "wet", "bits": 9}]}']
    for name, values in MAPS.items():
        path = write_tiff(f"{name}.tif", values)
        options += ["--custom", f"wet={path}"] if "_" in name else [f"--{name}", path]
    dem = write_tiff("dem.tif", random_heights(65, 65))
    report = run_json("build", dem, *options, "-t", target, "--fit", "pad", "-o", "t")
    written = report["targets"][target]["settings"]["side_maps"]
    assert set(written) == set(MAPS) - {taken} and note_ids(report).count("map-beside") == 5
    for name in written:
        (path,) = Path("t", target).glob(f"{name}{tile}.[pe]*")
        if path.suffix == ".exr":
            as_it_is = ["--height-range", "0:1"] * (name == "rotation")
            run("import", path, "--spacing", 1, *as_it_is, "-o", "back")
            path = "back/height.tif"
        found = read_raster(path)[..., :65, :65]
        if name == "custom_wet":
            found = np.moveaxis(found, 0, -1).copy().view("<u4")[..., 0]
        assert np.array_equal(found, MAPS[name]), name


def test_an_anchor_that_is_near_only_when_swapped_is_called_out():
    write_tiff("dem.tif", random_heights(9, 9), (400000, 30, 0, 5090000, 0, -30), 32632)
    run("import", "dem.tif", "-o", "t")
    report = export("t", "unreal", "--anchor-degrees", "7.7,45.96")
    assert "45.96N,7.7E" in message(report, "swapped-degrees")
    assert warning_ids(export("t", "unreal", "--anchor-degrees", "45.96,7.7")) == []
