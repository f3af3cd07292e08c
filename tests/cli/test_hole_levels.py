"""Holes in the atlas's levels keep to their share of a texel, wherever they lie."""

import json
from pathlib import Path

import numpy as np
import pytest
import reference
from support import manifest, read_atlas, run, run_json, snapshot, write_tiff

HOLE_BIT = 25


def build(holes, *options, folder="t"):
    write_tiff("dem.tif", np.zeros(holes.shape, "f4"))
    write_tiff("holes.tif", holes.astype("u1") * 255)
    maps = ["--maps", "control,holes"]
    return run_json("build", "dem.tif", "--holes", "holes.tif", *maps, *options, "-o", folder)


def levels():
    found = [level > 0 for level in read_atlas("t", "holes")]
    for holes, words in zip(found, read_atlas("t", "control")):
        assert np.array_equal(holes, words >> HOLE_BIT & 1)
    run("check", "t")
    return found


@pytest.mark.parametrize(
    "side, where",
    [
        (255, np.s_[127, 127]),  # the corner of four blocks
        (255, np.s_[:, 127]),  # a seam
        (255, np.s_[0, 0]),
        (192, np.s_[191, 191]),  # repeated over the padding
        (200, np.s_[:, 199]),
    ],
)
def test_a_thin_hole_is_gone_from_the_first_level(side, where):
    holes = np.zeros((side, side), bool)
    holes[where] = True
    build(holes)
    finest, *rest = levels()
    assert finest.any() and len(rest) == 6 and not any(level.any() for level in rest)


def test_a_wide_hole_lasts_and_spares_the_block_beside_it():
    holes = np.ones((255, 255), bool)
    holes[127:, 127:] = False
    build(holes)
    for level in levels()[1:]:
        half = len(level) // 2
        assert not level[half:, half:].any()
        assert level[: half - 1].all() and level[:, : half - 1].all()


@pytest.mark.parametrize("options", [[], ["--gutter", 2], ["--filter", "box"]], ids=str)
def test_blotches_against_counting(options):
    y, x = np.mgrid[:90, :117]
    holes = np.sin(x / 9) + np.cos(y / 13) + np.random.default_rng(3).random(x.shape) > 0.4
    build(holes, "--block", 32, "--page", 64, *options)
    gutter = 2 * ("--gutter" in options)
    expected = reference.chain(holes, 32, gutter, not options, "vote")
    assert expected[-1].any() and not expected[-1].all()
    for found, wanted in zip(levels(), expected, strict=True):
        assert np.array_equal(found, wanted)


def test_an_edit_across_a_seam_reaches_the_page_beside_it():
    holes = np.zeros((40, 600), bool)
    holes[:, 200:300] = True
    build(holes, "--page", 256)
    before = read_atlas("t", "holes")[4]
    holes[:, 256:] = False  # the first page ends at sample 254, in a tile that stays the same
    build(holes, "--page", 256)
    build(holes, "--page", 256, folder="clean")
    assert not np.array_equal(before[:, :16], read_atlas("t", "holes")[4][:, :16])
    assert snapshot("t") == snapshot("clean")


def test_levels_that_were_voted_on_the_old_way_are_made_again():
    holes = np.eye(20, dtype=bool)
    build(holes)
    old = manifest("t")
    del old["atlas"]["flag_share"]
    Path("t/terrain.json").write_text(json.dumps(old))
    steps = {step["step"]: step for step in build(holes, "--explain")["explain"]}
    assert steps["atlas/holes"]["redone"] == steps["atlas/control"]["redone"] == 1
