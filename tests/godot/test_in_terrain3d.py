"""Exported scenes, played with the Terrain3D add-on that TERRAIN3D names."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from engines import read_world
from godot_project import import_assets, picture, play
from scipy.ndimage import map_coordinates
from support import SAMPLE, random_heights, read_raster, run, run_json, write_sources, write_tiff

ADD_ON = os.environ.get("TERRAIN3D")
pytestmark = pytest.mark.skipif(not ADD_ON, reason="TERRAIN3D names no built Terrain3D add-on")
SCENE = "res://game/terrain.tscn"


@pytest.fixture(autouse=True)
def project(in_scratch_folder):
    (found,) = Path(ADD_ON).rglob("terrain.gdextension")
    editor = shutil.ignore_patterns("brushes", "extras", "menu", "src", "tools", "utils", "*.cfg")
    shutil.copytree(found.parent, "addons/terrain_3d", ignore=editor)
    # Godot 4.6 crashes on leaving a headless import that has found a new extension.
    Path(".godot").mkdir()
    Path(".godot/extension_list.cfg").write_text("res://addons/terrain_3d/terrain.gdextension\n")
    Path("t").mkdir()
    Path("t/.gdignore").touch()


def play_export(*build, window, probes):
    """Build, export and play. `window` is the samples to draw, and `probes` are (column, row)."""
    report = run_json("build", *build, "-o", "t/terrain", "--target", "terrain3d=game")
    settings = report["targets"]["terrain3d"]["settings"]
    corner, spacing = np.array(settings["place"]), settings["vertex_spacing"]
    import_assets()
    return settings, play(
        "play_terrain3d",
        scene=SCENE,
        probes=(corner + probes * spacing).tolist(),
        area=[*(corner + np.array(window[:2]) * spacing), *(np.array(window[2:]) * spacing)],
        pixels=[4 * window[2], 4 * window[3]],
    )


def painted_colors(window):
    """The weights, mixed linearly between samples, in the colours of the placeholders."""
    tints = [picture(path).mean((0, 1)) for path in sorted(Path("game/textures").glob("*.png"))]
    places = (np.mgrid[: 4 * window[3], : 4 * window[2]] + 0.5) / 4
    places += np.array(window[1::-1])[:, None, None]
    weights = read_raster("t/terrain/weights.tif") / 255
    shares = np.stack([map_coordinates(plane, places, order=1) for plane in weights], 2)
    return shares @ np.array(tints)


def test_the_sample_has_its_heights_textures_and_colours():
    probes = np.random.default_rng(1).integers(0, 400, (30, 2))
    window = [150, 160, 96, 80]
    settings, found = play_export(SAMPLE, window=window, probes=probes)
    assert found["textures"] == settings["layers"] and len(found["textures"]) == 4
    heights = read_raster("t/terrain/height.tif")
    nw, ne, sw, se = (heights[probes[:, 1] + y, probes[:, 0] + x] for y in (0, 1) for x in (0, 1))
    assert np.array_equal(np.float32(found["heights"]), nw)
    on_either_diagonal = nw + 0.3 * (ne - nw) + 0.1 * np.array([se - ne, sw - nw])
    assert np.abs(np.array(found["hits"], float) - on_either_diagonal).min(0).max() < 0.01
    weights = read_raster("t/terrain/weights.tif")[:, probes[:, 1], probes[:, 0]].T
    for (base, overlay, blend), shares in zip(found["words"], weights):
        assert shares[overlay if blend > 0.5 else base] >= shares.max() - 1
    assert np.abs(picture("above.png") - painted_colors(window)).mean() < 1.5
    assert picture("played.png").std() > 10


@pytest.mark.parametrize("holed", [True, False])
def test_holes_and_padding_are_neither_drawn_nor_solid(holed):
    width, height = (150, 70) if holed else (256, 256)
    heights, holes = random_heights(width, height), np.zeros((height, width), "u1")
    holes[10:50, 20:60] = holes[30, 100] = 255 * holed
    ramp = np.broadcast_to(np.linspace(0, 255, width).astype("u1"), heights.shape)
    sources = write_sources("t", heights, np.stack([255 - ramp, ramp]))
    sources += ["--holes", write_tiff("t/holes.tif", holes)]
    probes = np.array([[5, 5], [40, 30], [100, 30], [120, 60], [200, 30], [30, 200], [148, 68]])
    _, found = play_export(*sources, window=[0, 0, 160, 80], probes=probes)
    ground = np.pad(holes == 0, ((0, 256 - height), (0, 256 - width)))
    solid = ground[probes[:, 1], probes[:, 0]].tolist()
    assert [hit is not None for hit in found["hits"]] == solid
    assert [metres is not None for metres in found["heights"]] == solid
    cells = ground[:80, :160] & ground[1:81, :160] & ground[:80, 1:161] & ground[1:81, 1:161]
    drawn = np.abs(picture("above.png") - [255, 0, 255]).sum(2)[2::4, 2::4] > 30
    assert (drawn != cells).mean() < 0.005  # beside a hole, half of a cell may stand


def test_what_the_add_on_saves_comes_back_and_its_plants_follow():
    dem = write_tiff("t/a.tif", random_heights(128, 64))
    run("build", dem, "-o", "t/a", "-t", "terrain3d=game", "--region", 64)
    import_assets()
    places = [[-101.3, 20.7], [-0.9, 51.1], [30.5, 90.25]]  # the second is between two regions
    planted = np.array(play("plant", scene=SCENE, plant=places)["plants"])
    saved, corner = read_world("game")
    assert (saved["control"] & 1).sum() == 1

    run("import", "game", "-o", "t/b")
    run("export", "t/b", "-t", "terrain3d=game", "--overwrite")
    again, same_corner = read_world("game")
    assert same_corner == corner and all(np.array_equal(again[key], saved[key]) for key in saved)
    assert np.array_equal(play("plant", scene=SCENE, plant=[])["plants"], planted)

    run("import", "game", "--z-scale", 3, "--spacing", 5, "-o", "t/b")
    run("export", "t/b", "-t", "terrain3d=game", "--overwrite")
    moved = np.array(play("plant", scene=SCENE, plant=[])["plants"])
    assert np.abs(moved - planted * [2.5, 2.5, 1]).max() < 0.01 and len(moved) >= 3
