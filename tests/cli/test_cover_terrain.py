"""`cover` on terrain folders, against a walk in small steps."""

from pathlib import Path

import numpy as np
import pytest
from support import random_heights, random_weights, read_atlas, run, run_json, write_sources

WIDTH, HEIGHT, SPACING = 200, 140, 2


def build(*options):
    sources = write_sources("in", random_heights(WIDTH, HEIGHT), random_weights(WIDTH, HEIGHT, 3))
    run("build", *sources, "--block", 16, "--page", 64, *options, "-o", "terrain")


def levels_needed(points, stride, radius, detail, coarsest):
    """Points x rows x columns; 4 where a block is out of reach."""
    gaps = []
    for axis, samples in enumerate((WIDTH, HEIGHT)):
        low = np.arange(0, samples - (stride == 15), stride) * SPACING
        high = np.minimum(low + stride * SPACING, (samples - 1) * SPACING)
        gaps.append(np.abs(points[:, axis, None] - np.clip(points[:, axis, None], low, high)))
    distance = np.hypot(gaps[0][:, None, :], gaps[1][:, :, None])
    level = sum(distance > detail * 2**doublings for doublings in range(coarsest))
    return np.where(distance <= radius, level, 4)


@pytest.mark.parametrize("gutter, stride, coarsest", [(0, 15, 3), (1, 14, 1)])
def test_blocks_levels_and_bytes_match_a_walk_in_small_steps(gutter, stride, coarsest):
    build("--gutter", gutter)
    weight = np.array([6 * sum((16 >> k) ** 2 for k in range(level, 4)) for level in range(5)])
    for seed in range(8):
        rng = np.random.default_rng(seed)
        stops = rng.uniform(-20, (420, 300), (1 + seed % 4, 2))
        radius, detail = rng.uniform(30, 150), rng.uniform(5, 40)
        options = [f"--position={x},{y}" for x, y in stops]
        options += ["--radius", radius, "--detail-radius", detail]
        report = run_json("cover", "terrain", *options)
        legs = [np.linspace(start, end, 20000) for start, end in zip(stops, stops[1:])]
        points = np.concatenate([stops[:1], *legs])
        levels = levels_needed(points, stride, radius, detail, coarsest)
        wanted = {(x, y): level for (y, x), level in np.ndenumerate(levels.min(0)) if level < 4}
        assert {tuple(block["block"]): block["level"] for block in report["blocks"]} == wanted
        assert report["peak_bytes"] == weight[levels].sum((1, 2)).max()
        assert report["preload_bytes"] == weight[levels.min(0)].sum()
        at_stops = weight[levels_needed(stops, stride, radius, detail, coarsest)].sum((1, 2))
        assert [stop["bytes"] for stop in report["positions"]] == at_stops.tolist()
        walked = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
        first_at = walked[np.argmax(levels < 4, 0)].T
        firsts = [first_at[tuple(block["block"])] for block in report["blocks"]]
        listed = [block["first_needed_at"] for block in report["blocks"]]
        assert np.allclose(listed, firsts, atol=0.05) and listed == sorted(listed)


def test_everything_in_reach_weighs_what_the_atlas_does():
    build("--maps", "all")
    Path("walk.csv").write_text("y;x\n10,5;20\n")
    everywhere = ["--radius", 1e4, "--detail-radius", 1e4]
    report = run_json("cover", "terrain", "--path", "walk.csv", *everywhere)
    names = {path.name.split("_")[0] for path in Path("terrain/atlas").glob("*.ktx2")}
    stored = sum(level.nbytes for name in names for level in read_atlas("terrain", name))
    assert report["positions"] == [{"x": 20, "y": 10.5, "bytes": stored}]
    assert report["blocks"][-1]["page"] == [3, 2]


def test_mistakes_are_named():
    build()
    assert "--radius" in run("cover", "terrain", "--position", "1,1", code=2).stderr
    assert "--position" in run("cover", "terrain", "--view", "7,46,3", code=2).stderr
    Path("walk.csv").write_text("x,y,z\n1,2,3\n")
    assert "height" in run("cover", "terrain", "--path", "walk.csv", "--radius", 5, code=3).stderr
    far = run("cover", "terrain", "--position", "300000,4200000", "--radius", 50, code=1)
    assert "north-west corner" in far.stderr
    run("import", "in/dem.tif", "-o", "bare")
    assert "atlas" in run("cover", "bare", "--position", "1,1", "--radius", 5, code=3).stderr
