"""The first guide ends with a player who walks along the road."""

import shutil

import numpy as np
from godot_project import import_assets, play
from manual import run_examples
from scipy.ndimage import map_coordinates
from support import ROOT, read_raster

SPACING, DIRT = 2, 4


def test_the_player_lands_on_the_road_and_walks_along_it(monkeypatch):
    shutil.copytree(ROOT / "samples", "samples")
    run_examples("docs/guides/godot.md")
    monkeypatch.chdir("first-terrain/game")
    import_assets()
    east, up, south = np.transpose(play("walk")["places"])

    heights = read_raster("../valley/height.tif")
    at = np.array([south, east]) / SPACING + len(heights) // 2
    assert np.abs(up - map_coordinates(heights, at, order=1)).max() < 0.3
    assert map_coordinates(read_raster("../valley/weights.tif")[DIRT], at, order=0).min() == 255
    assert np.hypot(east[0], south[0]) < 0.5 and np.hypot(east[-1], south[-1]) > 8
