"""The rule measures flow and wetness, against a brute-force drainage; and sediment."""

import heapq
import json

import numpy as np
import pytest
from support import SAMPLE, note_ids, read_raster, run, run_json, snapshot, write_tiff

WAYS = [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)]
AREA = 4


def brute_flow(heights):
    """How many samples drain through each."""
    rows, columns = heights.shape
    ground = {(x, y): h for y, row in enumerate(heights.tolist()) for x, h in enumerate(row)}
    queue = [(h, 0, (x, y)) for (x, y), h in ground.items() if x in (0, columns - 1)]
    queue += [(h, 0, (x, y)) for (x, y), h in ground.items() if y in (0, rows - 1)]
    heapq.heapify(queue)
    levels = {}  # the filled height, and the distance to a fall; from the lowest up
    while queue:
        level, distance, at = heapq.heappop(queue)
        if at in levels:
            continue
        levels[at] = (level, distance)
        for dx, dy in WAYS:
            to = (at[0] + dx, at[1] + dy)
            if to in ground and to not in levels:
                across = (level, distance + (7 if dx and dy else 5), to)
                heapq.heappush(queue, (ground[to], 0, to) if ground[to] > level else across)
    flow = dict.fromkeys(ground, 1)
    for (x, y), (level, distance) in reversed(levels.items()):
        best, target = 0, None
        for dx, dy in WAYS:
            other, left = levels.get((x + dx, y + dy), (np.inf, 0))
            if distance:
                score = (other, left + (7 if dx and dy else 5)) == (level, distance)
            else:
                score = max(level - other, 0) ** 2 * (1 if dx and dy else 2)
            if score > best:
                best, target = score, (x + dx, y + dy)
        if target:
            flow[target] += flow[x, y]
    return np.array(list(flow.values())).reshape(rows, columns)


def painted(rules, *options):
    document = json.dumps([{"layer": "dry"}, *rules])
    run("import", "dem.tif", "--rules", document, *options, "-o", "t")
    return read_raster("t/weights.tif")


def winding_lake():
    """Level water that crosses the tiles' borders many times on its way out."""
    heights = np.zeros((270, 262), "f4") - 3
    for i, y in enumerate(range(230, 268, 4)):
        heights[y, 3 * (i % 2) : 262 - 3 * (1 - i % 2)] = 9
    heights[:, [0, -1]] = heights[[0, -1]] = 9
    heights[-1, 100] = -1
    return heights


GROUNDS = {
    "real": lambda: read_raster(SAMPLE)[:300].astype("f4"),
    "pits and flats": lambda: np.random.default_rng(0).integers(-2, 2, (513, 40)).astype("f4"),
    "winding lake": winding_lake,
    "nine tiles": lambda: np.tile(read_raster(SAMPLE)[:257, :257] // 40, (3, 3))[:515, :514],
}


@pytest.mark.parametrize("name", GROUNDS)
def test_flow_equals_brute_force(name):
    heights = GROUNDS[name]().astype("f4")
    write_tiff("dem.tif", heights)
    truth = brute_flow(heights)
    values = np.unique(truth)  # hard edges just under and over some of the values that there are
    picked = values[np.linspace(0, len(values) - 1, 20).astype(int)]
    edges = np.unique(np.r_[picked - 0.5, picked + 0.5, np.arange(1.5, 12)])
    rules = [{"layer": str(e), "flow": {"min": e * AREA, "soft": 0}} for e in edges]
    assert np.array_equal(painted(rules).argmax(axis=0), np.searchsorted(edges, truth))


def test_wetness_is_the_log_of_area_over_slope():
    heights = read_raster(SAMPLE)[:60, :80].astype("f4") / 40
    write_tiff("dem.tif", heights)
    slope = np.hypot(*np.gradient(heights.astype("f8"), 2))
    wetness = np.log(brute_flow(heights) * AREA / 2 / np.maximum(slope, 0.001))
    share = np.clip((wetness - 6) / 8 + 0.5, 0, 1)
    wet = painted([{"layer": "wet", "wetness": {"min": 6, "soft": 8}}])[1]
    assert np.ptp(wet) == 255 and np.abs(wet - 255 * share**2 * (3 - 2 * share)).max() < 0.6


@pytest.mark.parametrize("window", [[], ["--window", "0,0,270,50"]])
def test_flow_and_wetness_are_exported_as_images(window):
    heights = read_raster(SAMPLE)[:60, :280].astype("f4") / 40
    write_tiff("dem.tif", heights)
    images = ["-t", "images", "--images", "flow,wetness", "--image-format", "geotiff"]
    run("build", "dem.tif", *window, *images, "-o", "t")
    own = np.s_[:50, :270] if window else np.s_[:, :]
    flow = brute_flow(heights[own]) * AREA
    slope = np.hypot(*np.gradient(heights.astype("f8"), 2))[own]
    assert np.array_equal(read_raster("t/images/flow.tif"), flow)
    wetness = np.log(flow / 2 / np.maximum(slope, 0.001))
    assert np.abs(read_raster("t/images/wetness.tif") - wetness).max() < 1e-3


def test_a_stream_radius_spreads_each_flow_round_its_sample():
    heights = read_raster(SAMPLE)[:40, :300].astype("f4")
    write_tiff("dem.tif", heights)
    flow = np.pad(brute_flow(heights) * AREA, 5, mode="edge")
    fading = (1 - (np.arange(-5, 6) / 6) ** 2 / 2) ** 16
    windows = np.lib.stride_tricks.sliding_window_view(flow, (11, 11))
    share = np.clip((windows * np.outer(fading, fading)).max(axis=(2, 3)) / 400, 0, 1)
    rules = [{"layer": "dry"}, {"layer": "wet", "flow": {"min": 200, "soft": 400}}]
    document = json.dumps({"stream_radius": 10, "paint": rules})
    run("import", "dem.tif", "--rules", document, "-o", "t")
    wet = read_raster("t/weights.tif")[1]
    assert np.ptp(wet) == 255 and np.abs(wet - 255 * share**2 * (3 - 2 * share)).max() < 0.6


def sediment_of(heights, spacing, *options):
    write_tiff("dem.tif", heights.astype("f4"))
    images = ["-t", "images", "--images", "sediment", "--image-format", "geotiff"]
    run("build", "dem.tif", "--units", "m", "--spacing", spacing, *images, *options, "-o", "t")
    return read_raster("t/images/sediment.tif")


@pytest.mark.parametrize("spacing", [1, 5, 30])
def test_sediment_lies_below_a_cliff_and_thins_away_from_it(spacing):
    """A cone of 56 degrees with a gentle top, on an apron of 11."""
    y, x = np.mgrid[-400:400:spacing, -400:400:spacing]
    away = np.hypot(x, y)
    heights = np.interp(away, [0, 80, 230, 600], [310, 300, 75, 0])
    sediment = sediment_of(heights, spacing, "--paint", "scree,sediment=0.5::0")
    rings = [sediment[(away >= near) & (away < near + 30)] for near in (260, 290, 320)]
    assert rings[0].mean() > max(0.5, rings[2].mean()) and rings[1].mean() >= rings[2].mean()
    assert sediment[(away < 200) | (away > 370)].max() < 0.05
    assert np.array_equal(read_raster("t/weights.tif")[-1] > 0, sediment > 0.5)


def test_sediment_paints_a_window_as_it_paints_the_whole():
    write_tiff("dem.tif", read_raster(SAMPLE)[:200, :300].astype("f4") / 15)
    rules = [{"layer": "scree", "sediment": {"min": 0.5, "soft": 1}}]
    whole = painted(rules)
    assert np.ptp(whole[1]) > 200
    assert np.array_equal(painted(rules, "--window", "70,80,60,50"), whole[:, 80:130, 70:130])


def test_a_dam_repaints_what_lies_below_it_and_no_more():
    y, x = np.mgrid[:700, :1100]
    heights = (500 - y / 10 + np.abs(x % 256 - 128) / 5).astype("f4")
    flags = ["build", "dem.tif", "--base-layer", "a", "--paint", "b,flow=2e5:"]
    flags += ["--height-range", "0:999"]
    write_tiff("dem.tif", heights)
    run(*flags, "-o", "t")
    before = read_raster("t/weights.tif")
    heights[100, 60:250] = heights[40:100, 250] = 600
    heights[:101, 128] = heights[100, 128] - 200
    heights[100, 128] = 600
    write_tiff("dem.tif", heights)
    steps = run_json(*flags, "--explain", "-o", "t")["explain"]
    run(*flags, "-j", 3, "-o", "fresh")
    assert snapshot("t") == snapshot("fresh")
    assert (read_raster("t/weights.tif") != before)[:, 256:].any()
    assert [step["redone"] for step in steps if step["step"] == "weights.tif"][0] <= 6
    window = run_json(*flags, "--window", "0,0,9,9", "-o", "w")
    assert "own-drainage" in note_ids(window)
