"""A window of a source is that part of the uncut terrain, so neighbours agree along their edges."""

from pathlib import Path

import numpy as np
import pytest
from support import (
    SAMPLE,
    UTM,
    manifest,
    note_ids,
    random_heights,
    random_weights,
    read_atlas,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
    write_tiff,
)

WIDTH, HEIGHT = 150, 110
FIXED = ["--height-range", "700:1100", "--maps", "all", "--block", 256]
WINDOWS = [(0, 0, 64, 51), (63, 0, 87, 51), (21, 50, 70, 40)]  # one starts on an odd square


def results(folder):
    """Every map at level 0, as rows x columns (x bands)."""
    width, height = manifest(folder)["size"]
    maps = {path.name: read_raster(path) for path in Path(folder).glob("*.tif")}
    maps = {name: np.moveaxis(m, 0, 2) if m.ndim == 3 else m for name, m in maps.items()}
    block = manifest(folder)["atlas"]["block"]
    assert block > max(width, height)
    return {**maps, "normal": read_atlas(folder, "normal")[0][:height, :width]}


def assert_part_of(whole, folder, x, y):
    part = results(folder)
    assert part.keys() == whole.keys()
    for name, samples in part.items():
        height, width = samples.shape[:2]
        assert np.array_equal(samples, whole[name][y : y + height, x : x + width]), name


def window(rect):
    return ["--window", ",".join(map(str, rect))]


def assert_windows_are_parts(arguments, windows=WINDOWS):
    run("build", *FIXED, *arguments, "-o", "whole")
    whole = results("whole")
    for rect in windows:
        run("build", *FIXED, *arguments, *window(rect), "-o", "part")
        assert_part_of(whole, "part", *rect[:2])
        run("check", "part")


def dem(heights=None, **options):
    heights = random_heights(WIDTH, HEIGHT) if heights is None else heights
    return write_tiff("dem.tif", heights, **options)


def with_voids():
    heights = random_heights(WIDTH, HEIGHT)
    heights[20:45, 50:80] = heights[45:58, 30:36] = heights[92:96, 40:60] = np.nan
    return dem(heights)


def masks():
    return write_sources(".", random_heights(WIDTH, HEIGHT), random_weights(WIDTH, HEIGHT, 5))


def land_cover():
    cells = np.random.default_rng(1).choice([11, 31, 42, 71], (HEIGHT // 5, WIDTH // 5))
    coarse = (UTM[0], 10, 0, UTM[3], 0, -10)
    classes = write_tiff("cover.tif", cells.astype("u1"), coarse)
    return [dem(), "--classes", classes, "--class-table", "nlcd", "--feather", 24]


def ruled_mask():
    wet = write_tiff("wet.tif", random_weights(WIDTH // 2, HEIGHT // 2, 3)[0], transform=None)
    return [dem(), "--paint", "mud,mask=wet,curvature=0:", "--mask", f"wet={wet}"]


def mosaic():
    """Coarser sources lie round a fine one, each on a grid of its own."""
    west, _, _, north, _, _ = UTM
    places = [(west + 200, 3, 0, north, 0, -3), (west, 5, 0, north - 150, 0, -5)]
    around = [write_tiff(f"{i}.tif", random_heights(30, 14), at) for i, at in enumerate(places)]
    return [*around, dem(random_heights(100, 70))]


CASES = {
    "rules": lambda: [dem(), "--rules", "alpine", "--navigable-slope", 50, "--vary-rotation", 9],
    "no place on a map": lambda: [dem(transform=None), "--spacing", 9],
    "masks": masks,
    "land cover": land_cover,
    "a mask for a rule": ruled_mask,
    "filled voids": lambda: [with_voids()],
    "voids at one height": lambda: [with_voids(), "--voids", 800],
}


@pytest.mark.parametrize("case", CASES)
def test_a_window_is_part_of_the_whole(case):
    assert_windows_are_parts([*CASES[case](), "--select", "smooth"])


def test_a_window_reads_on_into_other_sources():
    assert_windows_are_parts(mosaic(), [(60, 0, 40, 30), (0, 40, 50, 30)])


def test_a_void_is_filled_alike_where_a_window_reads_only_part_of_the_source():
    heights = random_heights(1500, 90)
    heights[10:70, 790:880] = np.nan
    run("convert", dem(heights), "whole.tif")
    for x in (701, 830):
        run("convert", "dem.tif", f"{x}.tif", *window((x, 0, 130, 90)))
        assert np.array_equal(read_raster(f"{x}.tif"), read_raster("whole.tif")[:, x : x + 130])


def test_a_wide_void_is_filled_from_further_away():
    heights = random_heights(2400, 300)
    heights[5:295, 900:1700] = np.nan
    run("convert", dem(heights), "whole.tif")
    run("convert", "dem.tif", "part.tif", *window((850, 0, 200, 300)))
    assert np.array_equal(read_raster("part.tif"), read_raster("whole.tif")[:, 850:1050])


def test_windows_of_a_source_in_degrees_meet_once_it_is_converted():
    report = run_json("import", SAMPLE, *window(WINDOWS[0]), "-o", "t")
    assert any("convert it to a .tif" in note["message"] for note in report["notes"])
    run("convert", SAMPLE, "metres.tif", "--size", f"{WIDTH}x{HEIGHT}")
    assert_windows_are_parts(["metres.tif"], WINDOWS[1:2])


def test_enlarged_windows_agree():
    options = [dem(), *FIXED, "--resolution", 1, "--detail", 0.5, "--select", "smooth"]
    run("build", *options, *window((0, 0, 101, 60)), "-o", "both")
    run("build", *options, *window((50, 9, 51, 40)), "-o", "east")
    assert_part_of(results("both"), "east", 100, 18)


def test_generated_neighbours_agree():
    options = ["--generate", "--maps", "all", "--select", "smooth", "--feature-size", 60]
    run("build", *options, "--size", 120, "--origin=-40,7", "-o", "whole")
    run("build", *options, "--size", 50, "--origin=-9,27", "-o", "part")
    assert_part_of(results("whole"), "part", 31, 20)


def test_exported_normals_agree():
    options = [dem(), "--target", "images", "--images", "normal"]
    run("build", *options, "-o", "whole")
    run("build", *options, *window(WINDOWS[1]), "-o", "part")
    whole, part = (read_raster(f"{name}/images/normal.png") for name in ("whole", "part"))
    assert np.array_equal(part, whole[:, :51, 63:])


def test_the_separate_commands_read_on_too():
    arguments = [*masks(), *window(WINDOWS[2])]
    run("build", *arguments, "--select", "smooth", "--maps", "all", "-o", "at_once")
    run("import", *arguments, "-o", "t")
    for stage in (["derive", "--select", "smooth"], ["pack"], ["atlas", "--maps", "all"], ["mips"]):
        run(*stage, "t")
    apart = snapshot("t")
    assert all(apart[name] == data for name, data in snapshot("at_once").items() if "/" in name)


@pytest.mark.parametrize("rules", [[], ["--paint", "rock,curvature=0:"]])
def test_an_edit_just_past_the_edge_is_noticed(rules):
    heights, weights = random_heights(WIDTH, HEIGHT), random_weights(WIDTH, HEIGHT, 5)
    options = [*FIXED, *rules, "--select", "smooth", *window(WINDOWS[0])]

    def build(folder):
        sources = write_sources(".", heights, weights)
        write_tiff("dem.tif", heights, options=["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"])
        run("build", *sources, *options, "-o", folder)
        return snapshot(folder)

    before = build("t")
    heights[:, 64:] += 30
    weights[:, :, 64:] = random_weights(WIDTH - 64, HEIGHT, 5, seed=1)
    after = build("t")
    assert after == build("fresh")
    assert after["control.tif"] != before["control.tif"]
    assert after["atlas/normal_0_0.ktx2"] != before["atlas/normal_0_0.ktx2"]


def test_what_a_window_leaves_out_is_not_warned_of_and_makes_no_cliff():
    heights, weights = random_heights(WIDTH, HEIGHT), random_weights(WIDTH, HEIGHT, 4)
    heights[:, 64:], weights[:, :, 64:] = -9999, 0  # fill that the file does not declare
    sources = write_sources(".", heights, weights)
    run("build", *sources, *FIXED, *window(WINDOWS[0]), "--strict", "-o", "t")
    east = results("t")["normal"][..., 0].astype(int)
    assert np.abs(east[:, -1] - 128).mean() < np.abs(east[:, -2] - 128).mean()


def test_a_mask_that_ends_with_the_window_is_not_read_past():
    weights = random_weights(64, 51, 5)
    heights = random_heights(WIDTH, HEIGHT)
    options = ["--select", "smooth", *FIXED]
    run("build", *write_sources("cut", heights[:51, :64], weights), *options, "-o", "alone")
    sources = write_sources(".", heights, weights)
    run("build", *sources, *options, *window(WINDOWS[0]), "--strict", "-o", "t")
    assert np.array_equal(read_raster("t/control.tif"), read_raster("alone/control.tif"))


def test_a_window_says_when_its_own_range_decides_its_paint():
    assert "own-range" in note_ids(run_json("import", dem(), *window(WINDOWS[0]), "-o", "t"))
    pinned = run_json("import", "dem.tif", *window(WINDOWS[0]), *FIXED[:2], "-o", "t")
    assert "own-range" not in note_ids(pinned)
