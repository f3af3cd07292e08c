"""Incremental builds: always a clean build's bytes, for no more work than the change asks."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import (
    random_heights,
    random_weights,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_sources,
    write_tiff,
)

FIXED = ["--height-range", "0:2000", "--block", 64, "--page", 256]


def identities(folder):
    stats = {name: Path(folder, name).stat() for name in snapshot(folder)}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}


def rebuild(*arguments, folder="t"):
    """The files that were touched, and how much of each step was redone."""
    before = identities(folder)
    report = run_json("build", *arguments, "-o", folder, "--explain")
    touched = {
        name for name, identity in identities(folder).items() if before.get(name) != identity
    }
    return touched, {step["step"]: step["redone"] for step in report["explain"]}


@pytest.fixture
def terrain():
    heights, weights = random_heights(700, 600), random_weights(700, 600, 3)
    inputs = [*write_sources("in", heights, weights), *FIXED]
    run("build", *inputs, "-o", "t")
    return heights, weights, inputs


def test_nothing_changed_means_nothing_done_whatever_the_timestamps(terrain):
    *_, inputs = terrain
    os.utime("in/dem.tif")
    touched, redone = rebuild(*inputs)
    assert not touched and not any(redone.values())

    os.mkdir("elsewhere")
    for folder in ("in", "t"):
        shutil.copytree(folder, f"elsewhere/{folder}", copy_function=shutil.copyfile)
        shutil.rmtree(folder)
    moved = [f"elsewhere/{word}" if str(word).startswith("in/") else word for word in inputs]
    touched, redone = rebuild(*moved, folder="elsewhere/t")
    assert not touched and not any(redone.values())

    shutil.rmtree("elsewhere/t/.cache")
    touched, redone = rebuild(*moved, folder="elsewhere/t")
    assert (
        not touched
        and redone["atlas/height"] == redone["atlas/control"] == redone["control.tif"] == 0
    )

    touched, redone = rebuild(*moved, "--force", folder="elsewhere/t")
    assert not touched and all(redone.values())


@pytest.mark.parametrize("x, y, pages", [(100, 100, ["0_0"]), (252, 300, ["0_1", "1_1"])])
def test_an_edit_rewrites_only_the_pages_that_hold_it(terrain, x, y, pages):
    heights, weights, inputs = terrain
    heights[y, x] += 5
    write_sources("in", heights, weights)
    touched, redone = rebuild(*inputs)
    assert touched == {
        "terrain.json",
        "height.tif",
        "atlas/blocks.bin",
        *(f"atlas/height_{page}.ktx2" for page in pages),
    }
    assert redone["atlas/height"] <= 4 and redone["atlas/control"] == redone["control.tif"] == 0


def test_a_changed_option_redoes_only_the_stages_after_it(terrain):
    *_, inputs = terrain
    _, redone = rebuild(*inputs, "--order", "layer")
    assert redone["import"] == redone["atlas/height"] == 0 and redone["atlas/control"] == 9
    _, redone = rebuild(*inputs, "--order", "layer", "--filter", "box")
    assert redone["import"] == redone["control.tif"] == 0 and redone["atlas/height"] == 9
    assert (
        "--filter changed"
        in run("build", *inputs, "--order", "layer", "-o", "t", "--explain").stdout
    )


def test_a_sidecar_that_appears_is_noticed(terrain):
    *_, inputs = terrain
    Path("in/dem.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1">'
        '<Offset>100</Offset><Scale>1</Scale></PAMRasterBand></PAMDataset>'
    )
    assert "height.tif" in rebuild(*inputs)[0]


def test_a_skipped_import_still_warns(terrain):
    *_, inputs = terrain
    command = ["build", *inputs, "--height-range", "850:900", "-o", "t"]
    first, second = run_json(*command), run_json(*command)
    assert warning_ids(first) and first == second
    run(*command, "--strict", code=1)


OPTION_CHANGES = [
    ["--select", "smooth"], ["--select", "top2"], ["--layout", "terrain3d"], ["--order", "layer"],
    ["--block", 32], ["--gutter", 4], ["--gutter", 0], ["--page", 512], ["--maps", "all"],
    ["--maps", "height,normal"], ["--filter", "max"], ["--compress", "none"],
    ["--height-range", "500:1500"], ["--z-offset", 3], ["--holes", "holes.tif"],
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_and_options_always_give_a_clean_build(seed):
    rng = np.random.default_rng(seed)
    width, height = 1100, 530
    heights, weights, holes = (
        random_heights(width, height),
        random_weights(width, height, 5),
        np.zeros((height, width), "u1"),
    )
    options = [*FIXED[2 * (seed == 0) :], *[["--maps", "all"], ["--select", "smooth"]][seed % 2]]
    for step in range(10):
        # Often just at the edge of a tile, a block or a page.
        x, y = (
            int(rng.choice([252, 255, 256, 257, rng.integers(side - 9)]))
            for side in (width, height)
        )
        side = int(rng.choice([1, 9]))
        patch = np.s_[..., y : y + side, x : x + side]
        change = rng.integers(8)
        if change < 2:
            heights[patch] += rng.choice([0.5, 200])
        elif change < 4:
            weights[patch] = random_weights(side, side, 5, step)
        elif change == 4:
            holes[patch] = 255
        elif change == 5 and step:
            Path("t", rng.choice(sorted(set(snapshot("t")) - {"terrain.json"}))).write_bytes(
                b"damaged"
            )
        else:
            options += OPTION_CHANGES[rng.integers(len(OPTION_CHANGES))]
        write_tiff("holes.tif", holes)
        inputs = [*write_sources("in", heights, weights)[: 1 if seed == 3 else 3], *options]
        run("build", *inputs, "-o", "t")
        run("build", *inputs, "-o", "clean")
        assert snapshot("t") == snapshot("clean"), f"step {step}: {options}"
        shutil.rmtree("clean")
