"""check and diff, on folders damaged or edited in known ways."""

import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import manifest, random_heights, random_weights, run, run_json, write_sources

HEIGHTS, WEIGHTS = random_heights(100, 70), random_weights(100, 70, 5)
OPTIONS = [
    "--block",
    32,
    "--height-range",
    "0:2000",
    "--maps",
    "height,control,weights",
    "--compress",
    "none",
]


def build(folder, *more, heights=HEIGHTS, weights=WEIGHTS):
    run("build", *write_sources("in", heights, weights), *OPTIONS, *more, "-o", folder)


def findings(*more):
    return {
        (found["id"], found["file"]) for found in run_json("check", "t", *more, code=1)["findings"]
    }


def flip(path, offset, bits):
    data = bytearray(Path(path).read_bytes())
    data[offset] ^= bits
    Path(path).write_bytes(data)


def flip_texel(name, level, x, y, size, bits):
    data = Path("t", name).read_bytes()
    (width,), (start,) = struct.unpack_from("<I", data, 20), struct.unpack_from(
        "<Q", data, 80 + 24 * level
    )
    flip(Path("t", name), start + (y * (width >> level) + x) * size, bits)


@pytest.mark.parametrize(
    "name, level, x, y, size, bits, finding, options",
    [
        ("height", 0, 32, 5, 2, 1, "seam", []),
        ("height", 3, 1, 3, 2, 1, "seam", []),
        ("height", 2, 8, 1, 2, 1, "seam", ["--gutter", 2]),
        ("height", 3, 4, 1, 2, 1, None, ["--gutter", 2]),
        ("height", 1, 16, 5, 2, 1, None, ["--filter", "box"]),
        ("height", 0, 5, 5, 2, 1, None, []),
        ("control", 1, 5, 5, 4, 16, "layer-range", []),
        ("weights0", 2, 3, 3, 4, 1, "weight-sum", []),
    ],
)
def test_check_finds_a_wrong_texel_where_something_is_promised(
    name, level, x, y, size, bits, finding, options
):
    build("t", *options)
    assert run_json("check", "t")["findings"] == []
    page = f"atlas/{name}_0_0.ktx2"
    flip_texel(page, level, x, y, size, bits)
    assert findings() == {(found, page) for found in ("hash", finding) if found}


def test_check_finds_wrong_maps_and_missing_or_cut_files():
    build("t")
    flip("t/weights.tif", Path("t/weights.tif").read_bytes().index(WEIGHTS[0, 0].tobytes()), 1)
    os.remove("t/control.tif")
    os.truncate("t/atlas/height_0_0.ktx2", 900)
    assert findings() >= {
        ("weight-sum", "weights.tif"),
        ("missing", "control.tif"),
        ("unreadable", "atlas/height"),
    }
    build("t")
    run("check", "t")


def test_check_holds_a_folder_to_budgets():
    build("t")
    dropped = 100 - 100 * np.sort(WEIGHTS, 0)[-2:].sum() / WEIGHTS.sum()
    megabytes = sum(Path("t", name).stat().st_size for name in manifest("t")["outputs"]) / 1e6
    run("check", "t", "--max-dropped", dropped + 0.01, "--max-size", megabytes + 0.001)
    found = findings("--max-dropped", dropped - 0.01, "--max-size", megabytes - 0.001)
    assert {name for name, _ in found} == {"dropped-weight", "size"}


def test_diff_says_which_blocks_differ_and_by_how_much():
    heights, weights = HEIGHTS.copy(), WEIGHTS.copy()
    heights[5, 31] += 2.5  # on a boundary, so in two blocks
    weights[:, 40, 70] = np.roll(weights[:, 40, 70], 1)
    build("a")
    build("b", heights=heights, weights=weights)
    report = run_json("diff", "a", "b", "-o", "where.png", code=1)
    raised = {"samples": 1, "max": pytest.approx(2.5, abs=1e-3)}
    moved = {"samples": 1, "max": abs(weights.astype(int) - WEIGHTS).max()}
    assert report["blocks"] == [
        {"block": [0, 0], "height": raised},
        {"block": [1, 0], "height": raised},
        {"block": [2, 1], "control": {"samples": 1}, "weights": moved},
    ]
    red, _, blue = np.asarray(Image.open("where.png")).astype(int).transpose(2, 0, 1)
    assert np.argwhere(red > blue).tolist() == [[5, 31]] and np.argwhere(blue > red).tolist() == [
        [40, 70]
    ]
    assert "by up to 2.5 m" in run("diff", "a", "b", code=1).stdout


def test_diff_of_settings_sizes_and_equals():
    build("a")
    build("same")
    build("boxed", "--filter", "box")
    build("smaller", heights=HEIGHTS[:9], weights=WEIGHTS[:, :9])
    run("diff", "a", "same")
    report = run_json("diff", "a", "boxed", code=1)
    assert report["settings"] == [{"key": "stages.mips.filter", "a": "pinned", "b": "box"}]
    assert report["blocks"] == [] and "atlas/height_0_0.ktx2" in report["files"]
    assert '"size"' in json.dumps(run_json("diff", "a", "smaller", code=1)["settings"])
