"""derive, pack, atlas and mips, against two restatements of their arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest
import reference
from bench import baseline
from osgeo import gdal
from support import (
    SAMPLE,
    UTM,
    manifest,
    note_ids,
    random_heights,
    random_weights,
    read_atlas,
    read_ktx2,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
    write_tiff,
)


def sources(width, height, layers=5, seed=0):
    heights, weights = random_heights(width, height, seed), random_weights(
        width, height, layers, seed
    )
    return heights, weights, [*write_sources("in", heights, weights), "--alpha", "layer"]


def assert_levels(found, expected):
    assert len(found) == len(expected)
    for level, (ours, theirs) in enumerate(zip(found, expected)):
        np.testing.assert_array_equal(ours, theirs, f"level {level}")


@pytest.mark.parametrize("width, height", [(1, 1), (8, 160), (128, 128), (129, 255), (601, 283)])
def test_default_build_equals_the_baseline_script(width, height):
    heights, weights, inputs = sources(width, height, 8)
    run("build", *inputs, "-o", "t")
    control = baseline.pack(weights)
    steps = baseline.quantise(heights, float(heights.min()), float(heights.max()))
    coarser = [baseline.pack(level) for level in baseline.chain(baseline.cut(weights))[1:]]
    np.testing.assert_array_equal(read_raster("t/control.tif"), control)
    assert_levels(read_atlas("t", "height"), baseline.chain(baseline.cut(steps)))
    assert_levels(read_atlas("t", "control"), [baseline.cut(control), *coarser])


class Case:
    """A terrain and its options, all drawn from one seed."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        layers = [1, 2, 255, 33][seed] if seed < 4 else int(rng.integers(3, 20))
        width, height = rng.integers(1, 70 if layers > 30 else 330, 2).tolist()
        self.heights, self.weights, self.imported = sources(width, height, layers, seed)
        self.block = int(rng.choice([4, 8, 16, 32, 64, 256][2 * (layers > 30) :]))
        self.gutter = int(rng.integers(1, self.block // 4 + 1)) if seed % 3 == 2 else 0
        self.filter = str(rng.choice(["box", "min", "max"] + ["pinned"] * 3 * (not self.gutter)))
        self.pinned = not self.gutter and self.filter != "box"
        self.order = ["strongest", "layer"][seed % 2]
        self.layout = {
            "texture_bits": (layers - 1).bit_length() + int(rng.integers(2)),
            **{f"{name}_bits": int(rng.integers(6)) for name in ("rotation", "scale")},
            "blend_bits": int(rng.choice([0, 1, 3, 6, 8, 12, 16])),
            "scale_min": float(rng.choice([0.5, 1, 3])),
            "scale_step": float(rng.choice([0.25, -0.5, 0])),
            "custom": [{"name": "wet", "bits": 3}],
        }
        shape = (height, width)
        drawn = {
            "rotation": (rng.integers(-200, 200, shape) / 64).astype("f4"),
            "scale": (rng.integers(1, 40, shape) / 8).astype("f4"),
            "hole": rng.integers(0, 2, shape).astype("u1"),
            "navigable": rng.integers(0, 2, shape).astype("u1"),
            "wet": rng.integers(0, 8, shape).astype("u1"),
        }
        self.maps = {name: grid for name, grid in drawn.items() if rng.random() < 0.6}
        for name, grid in self.maps.items():
            path = write_tiff(
                f"in/{name}.tif", grid * 255 if name in ("hole", "navigable") else grid
            )
            self.imported += {"hole": ["--holes", path], "wet": ["--custom", f"wet={path}"]}.get(
                name, [f"--{name}", path]
            )
        page = self.block * int(rng.integers(2, 5)) * max(1, 32 // self.block)
        self.stages = {
            "derive": [],
            "pack": [
                "--layout",
                json.dumps(self.layout),
                "--order",
                self.order,
                "--allow-overflow",
            ],
            "atlas": [
                "--block",
                self.block,
                "--gutter",
                self.gutter,
                "--page",
                page,
                "--maps",
                "all",
            ],
            "mips": ["--filter", self.filter],
        }

    def build(self, folder, *more, **options):
        flags = [flag for stage in self.stages.values() for flag in stage]
        return run("build", *self.imported, *flags, "-o", folder, *more, **options)

    def chain(self, grid, combine="mean"):
        return reference.chain(grid, self.block, self.gutter, self.pinned, combine)


@pytest.mark.parametrize("seed", range(14))
def test_any_options_give_the_stated_arithmetic(seed):
    case = Case(seed)
    case.build("t")
    steps = baseline.quantise(case.heights, float(case.heights.min()), float(case.heights.max()))
    if case.filter in ("min", "max"):
        expected = reference.chain(steps, case.block, case.gutter, False, case.filter)
    else:
        expected = case.chain(steps)
    assert_levels(read_atlas("t", "height"), expected)
    assert_levels(
        read_atlas("t", "control"),
        reference.control_chain(
            case.weights, case.maps, case.layout, case.order, case.block, case.gutter, case.pinned
        ),
    )
    if "hole" in case.maps:
        assert_levels(
            read_atlas("t", "holes"),
            [255 * level for level in case.chain(case.maps["hole"], "vote")],
        )

    layers = len(case.weights)
    maps = [read_atlas("t", f"weights{i}") for i in range(-(-layers // 4))]
    for level, means in enumerate(case.chain(case.weights)):
        found = np.concatenate([levels[level] for levels in maps], 2).transpose(2, 0, 1)
        assert (found.sum(0) == 255).all() and not found[layers:].any()
        total = means.sum(0)
        assert (abs(found[:layers] - 255 * means / np.maximum(total, 1)) <= 1)[:, total > 0].all()
    run("check", "t")


@pytest.mark.parametrize("seed", range(8))
def test_every_way_of_running_gives_the_same_bytes(seed):
    case = Case(seed)
    case.build("fused", "--jobs", 1)
    expected = snapshot("fused")
    case.build("scalar", "--jobs", 3, env={"TERRABAKE_ISA": "scalar"})
    case.build("baseline", "--jobs", 16, env={"TERRABAKE_ISA": "baseline"})
    case.build("gpu", "--device", "gpu")
    for folder in ("scalar", "baseline", "gpu"):
        assert snapshot(folder) == expected, folder

    run("import", *case.imported, "-o", "staged")
    for stage, flags in case.stages.items():
        run(stage, "staged", *flags, "--device", ["cpu", "gpu"][seed % 2])
    np.testing.assert_array_equal(read_raster("staged/pairs.tif"), reference.top_two(case.weights))
    staged, listed = snapshot("staged"), manifest("staged")
    del (
        staged["pairs.tif"],
        listed["outputs"]["pairs.tif"],
        staged["terrain.json"],
        expected["terrain.json"],
    )
    assert staged == expected
    assert json.dumps(listed) == json.dumps(manifest("fused"))


def test_both_copies_of_every_boundary_are_identical_at_every_level():
    *_, inputs = sources(300, 170, 7)
    run("build", *inputs, "--block", 32, "--page", 96, "--maps", "all", "-o", "t")
    for name in ("height", "control", "weights0", "weights1", "normal"):
        for level, texels in enumerate(read_atlas("t", name)):
            side = 32 >> level
            for grid in (texels, texels.swapaxes(0, 1)):
                np.testing.assert_array_equal(grid[side - 1 : -1 : side], grid[side::side])


def test_the_inside_of_one_block_changes_no_other():
    heights, weights, inputs = sources(100, 100)
    options = ["--block", 32, "--height-range", "0:2000", "--maps", "height,control,weights"]
    run("build", *inputs, *options, "-o", "before")
    heights[32:62, 32:62] += 50
    weights[:, 32:62, 32:62] = random_weights(30, 30, 5, seed=9)
    run("build", *write_sources("in", heights, weights), *options, "-o", "after")
    for name in ("height", "control", "weights0"):
        for level, (a, b) in enumerate(zip(read_atlas("before", name), read_atlas("after", name))):
            side = 32 >> level
            assert {(y // side, x // side) for y, x in np.argwhere(a != b)[:, :2]} == (
                {(1, 1)} if side > 2 else set()
            )
    hashes = [
        reference.block_file(Path(f"{t}/atlas/blocks.bin").read_bytes())[0]
        for t in ("before", "after")
    ]
    assert np.argwhere(hashes[0] != hashes[1]).tolist() == [[i, 1, 1] for i in range(4)]


@pytest.mark.parametrize("filter_name", ["pinned", "box"])
def test_blocks_record_their_bounds_and_errors(filter_name):
    *_, inputs = sources(90, 50)
    run("build", *inputs, "--block", 32, "--filter", filter_name, "-o", "t")
    _, records = reference.block_file(Path("t/atlas/blocks.bin").read_bytes())
    levels = read_atlas("t", "height")
    for y, x in np.ndindex(records.shape[:2]):
        blocks = [
            level[y * n : (y + 1) * n, x * n : (x + 1) * n]
            for level, n in zip(levels, (32, 16, 8, 4, 2))
        ]
        assert records[y, x, :2].tolist() == [blocks[0].min(), blocks[0].max()]
        for coarse, recorded in zip(blocks[1:], records[y, x, 2:]):
            places = (np.arange(len(coarse)) + 0.5) * 32 / len(coarse) - 0.5
            if filter_name == "pinned":
                places[[0, -1]] = 0, 31
            for _ in range(2):
                coarse = np.array([np.interp(np.arange(32), places, row) for row in coarse]).T
            assert -0.05 < recorded - abs(coarse - blocks[0]).max() < 1.05
    low, high = manifest("t")["height_range"]
    worst = records[..., 2:].max((0, 1)) * (high - low) / 65535
    assert manifest("t")["atlas"]["height_error"] == pytest.approx([0, *worst], abs=0.0011)


def test_normals_face_down_the_slope_up_to_the_edge():
    y, x = np.mgrid[:40, :50]
    run(
        "build",
        write_tiff("ramp.tif", (100 + 1.0 * x - 0.5 * y).astype("f4")),
        "--maps",
        "normal",
        "-o",
        "t",
    )
    downhill = np.array([-0.5, -0.25, 1])  # rising to the east and to the north, 2 m apart
    expected = np.rint((downhill / np.linalg.norm(downhill))[:2] * 127.5 + 127.5)
    for level in read_atlas("t", "normal"):
        assert (level == expected).all()


def test_colour_is_averaged_channel_by_channel():
    *_, inputs = sources(70, 40)
    colour = np.random.default_rng(1).integers(0, 256, (4, 40, 70)).astype("u1")
    run(
        "build",
        *inputs,
        "--color",
        write_tiff("c.tif", colour),
        "--block",
        16,
        "--maps",
        "color",
        "-o",
        "t",
    )
    assert_levels(
        [level.transpose(2, 0, 1) for level in read_atlas("t", "color")],
        reference.chain(colour, 16),
    )


def test_control_storage_and_compression_change_no_bit():
    *_, inputs = sources(70, 40)
    run("build", *inputs, "-o", "usual")
    for storage, compress in (("uint", "none"), ("rgba8", "best")):
        run("build", *inputs, "--control-storage", storage, "--compress", compress, "-o", storage)
        for name in ("height", "control"):
            assert [a.tobytes() for a in read_atlas(storage, name)] == [
                a.tobytes() for a in read_atlas("usual", name)
            ]


def test_pages_are_no_larger_than_their_blocks_need_and_a_spill_is_noted():
    *_, inputs = sources(123, 20)
    report = run_json("build", *inputs, "--block", 16, "--page", 140, "-o", "t")
    assert [read_ktx2(f"t/atlas/height_{x}_0.ktx2")[0].shape for x in (0, 1)] == [
        (32, 128),
        (32, 16),
    ]
    assert "121x20" in report["notes"][note_ids(report).index("page-spill")]["message"]


def test_every_map_opens_in_the_right_place():
    *_, inputs = sources(70, 40)
    run("import", *inputs, "-o", "t")
    run("derive", "t")
    run("pack", "t")
    for name in ("height", "weights", "pairs", "control"):
        file = gdal.Open(f"t/{name}.tif")
        assert file.GetGeoTransform() == UTM
        assert file.GetSpatialRef().GetAuthorityCode(None) == "32611"


def test_running_a_stage_again_drops_what_it_outdates():
    run("build", SAMPLE, "--block", 64, "--filter", "box", "--layout", "terrain3d", "-o", "t")
    run("mips", "t")
    assert manifest("t")["stages"]["mips"] == {"filter": "pinned"}
    assert manifest("t")["atlas"]["block"] == 64
    run("pack", "t")
    assert manifest("t")["stages"]["pack"]["layout"]["name"] == "compact"
    assert sorted(snapshot("t")) == ["control.tif", "height.tif", "terrain.json", "weights.tif"]
    run("atlas", "t")
    assert len(read_atlas("t", "control")) == 1
    run("derive", "t")
    assert sorted(snapshot("t")) == ["height.tif", "pairs.tif", "terrain.json", "weights.tif"]
    assert "terrabake pack t" in run("mips", "t", code=3).stderr


def test_info_spells_out_a_sample():
    heights, weights, inputs = sources(150, 40)
    run("build", *inputs, "-o", "t")
    assert run_json("info", "t")["size"] == [150, 40]
    sample = run_json("info", "t", "--at", "140,7")["sample"]
    assert sample["height"] == heights[7, 140] and sample["weights"] == weights[:, 7, 140].tolist()
    expected = reference.pair_fields(weights, 6, "strongest")
    assert {name: sample["fields"][name] for name in expected} == {
        name: grid[7, 140] for name, grid in expected.items()
    }
    x, y = sample["atlas"]["texel"]
    assert read_atlas("t", "control")[0][y, x] == sample["word"]
    assert "149" in run("info", "t", "--at", "150,0", code=2).stderr
