"""Terrain3D regions: what they hold, where they lie, and that people's work in them survives."""

import numpy as np
import pytest
from engines import (
    export,
    import_terrain,
    read_region,
    read_resource,
    read_world,
    region_image,
    write_resource,
)
from support import (
    UTM,
    manifest,
    note_ids,
    random_heights,
    random_weights,
    read_raster,
    run,
    snapshot,
    warning_ids,
    write_tiff,
)

HEIGHTS, WEIGHTS = random_heights(150, 70), random_weights(150, 70, 5)
HOLE = 4


def tree(x=9, y=10, z=11):
    """A region's instances: one, at this place."""
    return {(3, (0,)): {(45, (0, 0)): [[(17, (*range(9), x, y, z))], (36, (1,) * 4), (2, (0,))]}}


TREE = tree()


@pytest.fixture
def terrain(tmp_path):
    return import_terrain(tmp_path, HEIGHTS, WEIGHTS)


def regions(terrain, *options, code=0):
    return export(terrain, "terrain3d", "--region", 64, *options, code=code)


def edit(path, container="zstd", instances=None, **maps):
    records = read_resource(path)
    for name, texels in maps.items():
        region_image(records, name)["data"] = texels.tobytes()
    if instances is not None:
        records[-1][1]["instances"] = instances
    write_resource(path, records, container)


def decode(words, layers):
    """Each layer's share of 255."""
    blend, ids = words >> 14 & 255, np.arange(layers)[:, None, None]
    return (ids == words >> 27) * (255 - blend) + (ids == words >> 22 & 31) * blend


def top_two(weights):
    rank = np.argsort(np.argsort(-weights.astype(int), 0, kind="stable"), 0)
    kept = weights * (rank < 2)
    return kept * 255.0 / kept.sum(0)


def test_maps_padding_and_scene(terrain):
    run("derive", terrain)
    run("pack", terrain, "--layout", '{"blend_bits": 2}')
    regions(terrain)
    world, corner = read_world(terrain / "terrain3d")
    assert corner == (-64, -64)
    assert np.array_equal(world["height"], np.pad(HEIGHTS, ((0, 58), (0, 42)), "edge"))
    ground = np.pad(np.ones(HEIGHTS.shape, bool), ((0, 58), (0, 42)))
    assert np.array_equal(world["control"] & HOLE == 0, ground)
    words = world["control"][:70, :150]
    assert np.abs(decode(words, 5) - top_two(WEIGHTS)).max() <= 0.5 + 1e-9
    assert (words >> 27 <= words >> 22 & 31).all() and not (words & 1).any()
    assert (world["color"] == [255, 255, 255, 127]).all()
    scene = (terrain / "terrain3d/terrain.tscn").read_text()
    assert "vertex_spacing = 2\n" in scene
    textures = [line.split('"')[3] for line in scene.splitlines() if line.startswith("[ext_")]
    assert len({(terrain / "terrain3d" / name).read_bytes() for name in textures}) == 5


def test_no_word_is_a_nan(tmp_path):
    base, overlay = np.mgrid[:32, :32]
    ids = np.arange(32)[:, None, None]
    weights = (155 * (ids == base) + 100 * (ids == overlay)).astype("u1")
    terrain = import_terrain(tmp_path, random_heights(32, 32), weights)
    regions(terrain)
    words = read_world(terrain / "terrain3d")[0]["control"]
    assert np.isfinite(words.view("f4")).all()
    assert np.array_equal(decode(words[:32, :32], 32), weights)


def test_crop_keeps_the_middle(terrain):
    regions(terrain, "--fit", "crop")
    world, _ = read_world(terrain / "terrain3d")
    assert np.array_equal(world["height"], HEIGHTS[3:67, 11:139])
    assert np.abs(decode(world["control"], 5) - top_two(WEIGHTS)[:, 3:67, 11:139]).max() < 0.51


def test_resampling_derives_words_from_resampled_weights(tmp_path):
    y, x = np.mgrid[:86, :86]
    weights = np.array([255 - 3 * x, 0 * x, 3 * x], "u1")
    terrain = import_terrain(tmp_path, (x + 2 * y).astype("f4"), weights)
    settings = regions(terrain, "--fit", "resample")["settings"]
    world, _ = read_world(terrain / "terrain3d")
    y, x = np.mgrid[:128, :128] * settings["vertex_spacing"] / 2
    assert x.max() == pytest.approx(85, 1e-5) and np.abs(world["height"] - x - 2 * y).max() < 1e-3
    assert np.abs(decode(world["control"], 3) - [255 - 3 * x, 0 * x, 3 * x]).max() <= 1


@pytest.mark.parametrize("anchor", ["300000,4200000", "300101,4199951"])
def test_an_anchor_keeps_a_new_crop_in_place(terrain, tmp_path, anchor):
    regions(terrain, "--anchor", anchor)
    whole, (x0, z0) = read_world(terrain / "terrain3d")
    moved = (UTM[0] + 2 * 37, 2, 0, UTM[3] - 2 * 11, 0, -2)
    run("import", write_tiff(tmp_path / "c.tif", HEIGHTS[11:, 37:], moved), "-o", tmp_path / "c")
    regions(tmp_path / "c", "--anchor", anchor)
    crop, (x1, z1) = read_world(tmp_path / "c/terrain3d")
    rows, columns = np.nonzero(crop["control"] & HOLE == 0)
    assert len(rows) == 59 * 113
    same_place = whole["height"][rows + z1 - z0, columns + x1 - x0]
    assert np.array_equal(crop["height"][rows, columns], same_place)


def test_the_printed_anchor_gives_the_same_world(terrain, tmp_path):
    east, north = regions(terrain)["settings"]["anchor"]
    regions(terrain, "--anchor", f"{east},{north}", "-o", tmp_path / "again")
    assert snapshot(tmp_path / "again").items() >= {
        (path.name, path.read_bytes()) for path in terrain.glob("terrain3d/*.res")
    }


def test_the_last_region_is_usable_and_no_more(tmp_path):
    terrain = import_terrain(tmp_path, random_heights(2048, 2), random_weights(2048, 2, 2))
    regions(terrain)
    names = sorted(path.name for path in terrain.glob("terrain3d/*.res"))
    assert len(names) == 32 and {"terrain3d-16_00.res", "terrain3d_15_00.res"} < set(names)
    assert "--region" in regions(terrain, "--place", "-2046,0", code=3)["error"]
    assert export(terrain, "terrain3d", "--place", "9000,0")["settings"]["region_size"] == 512


@pytest.mark.parametrize("container", ["zstd", "zlib", "plain"])
def test_paint_and_foliage_survive_new_heights(terrain, tmp_path, container):
    regions(terrain)
    path, paint = terrain / "terrain3d/terrain3d_00-01.res", np.full((64, 64), 3 << 27, "u4")
    edit(path, container, TREE, control=paint)
    import_terrain(tmp_path, HEIGHTS + 5, WEIGHTS)
    before = snapshot(terrain / "terrain3d")
    assert "was edited" in regions(terrain, code=2)["error"]
    assert "control map was edited" in regions(terrain, "--only", "height,control", code=2)["error"]
    assert snapshot(terrain / "terrain3d") == before

    regions(terrain, "--only", "Height, color")
    region = read_region(path)
    assert np.array_equal(region["height"], HEIGHTS[:64, 64:128] + 5)
    assert region["height_range"][1] == (region["height"].min(), region["height"].max())
    assert np.array_equal(region["control"], paint) and region["instances"] == tree(y=15)

    regions(terrain, code=2)  # the file is ours again, but the paint in it is not
    regions(terrain, "--overwrite")
    region = read_region(path)
    assert not np.array_equal(region["control"], paint) and region["instances"] == tree(y=15)


def test_regions_outside_a_smaller_terrain(terrain, tmp_path):
    regions(terrain, "--place", "0,0")
    folder = terrain / "terrain3d"
    edit(folder / "terrain3d_01_00.res", instances=TREE)
    edit(folder / "terrain3d_02_00.res", height=np.zeros((64, 64), "f4"))
    edit(folder / "terrain3d_01_01.res", instances={(3, (0,)): {(45, (0, 0)): [[], (36, ())]}})
    planted = (folder / "terrain3d_01_00.res").read_bytes()
    import_terrain(tmp_path, HEIGHTS[:60, :60], WEIGHTS[:, :60, :60])
    assert "--overwrite" in regions(terrain, "--place", "0,0", code=2)["error"]
    for _ in range(2):
        assert warning_ids(regions(terrain, "--place", "0,0", "--overwrite")) == ["region-kept"]
        assert sorted(path.name[9:15] for path in folder.glob("*.res")) == ["_00_00", "_01_00"]
    refusal = export(terrain, "terrain3d", "--region", 128, "--overwrite", code=2)
    assert "--region 64" in refusal["error"]
    assert (folder / "terrain3d_01_00.res").read_bytes() == planted


def test_a_region_from_a_newer_godot_is_never_replaced(terrain):
    regions(terrain)
    path = terrain / "terrain3d/terrain3d_00_00.res"
    write_resource(path, read_resource(path), version=7)
    assert "format 7" in regions(terrain, "--overwrite", code=3)["error"]


def test_an_edited_scene_stays(terrain):
    regions(terrain)
    (terrain / "terrain3d/terrain.tscn").write_text("mine")
    assert warning_ids(regions(terrain, "--overwrite")) == []
    assert warning_ids(regions(terrain, "--fit", "resample")) == ["edited-file-kept"]
    assert (terrain / "terrain3d/terrain.tscn").read_text() == "mine"


def test_import_reads_regions_back(terrain, tmp_path):
    regions(terrain)
    world, _ = read_world(terrain / "terrain3d")
    run("import", terrain / "terrain3d", "-o", tmp_path / "back")
    assert manifest(tmp_path / "back")["spacing"] == 2
    assert np.array_equal(read_raster(tmp_path / "back/height.tif"), world["height"])
    assert np.array_equal(read_raster(tmp_path / "back/weights.tif"), decode(world["control"], 5))
    assert np.array_equal(read_raster(tmp_path / "back/holes.tif") > 0, world["control"] & HOLE > 0)


def test_import_reads_half_heights_and_gaps(terrain, tmp_path):
    regions(terrain)
    (terrain / "terrain3d/terrain3d_00_00.res").unlink()
    path, half = terrain / "terrain3d/terrain3d-01-01.res", (HEIGHTS[:64, :64] - 900).astype("f2")
    records = read_resource(path)
    region_image(records, "height").update(format="RHalf", data=half.tobytes())
    write_resource(path, records)
    run("import", terrain / "terrain3d", "-o", tmp_path / "back")
    assert np.array_equal(read_raster(tmp_path / "back/height.tif")[:64, :64], half)
    assert read_raster(tmp_path / "back/holes.tif")[64:, 64:128].all()


@pytest.mark.parametrize("container", ["zstd", "plain"])
def test_a_truncated_region_is_refused(terrain, tmp_path, container):
    regions(terrain)
    path = terrain / "terrain3d/terrain3d_00_00.res"
    edit(path, container)
    whole = path.read_bytes()
    for length in (3, 12, 30, 200, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        assert path.name in run("import", path.parent, "-o", tmp_path / "back", code=3).stderr


def test_a_region_that_is_all_hole_gets_no_file(tmp_path):
    holes = np.zeros(HEIGHTS.shape, "u1")
    holes[:64, 64:128] = 255
    terrain = import_terrain(tmp_path, HEIGHTS, WEIGHTS, "--holes", write_tiff("holes.tif", holes))
    regions(terrain)
    names = {path.name[9:15] for path in terrain.glob("terrain3d/*.res")}
    assert names == {"-01-01", "_01-01", "-01_00", "_00_00", "_01_00"}
    assert "collision_mode = 3" in (terrain / "terrain3d/terrain.tscn").read_text()
    regions(import_terrain(tmp_path, HEIGHTS, WEIGHTS), "--fit", "crop")
    assert "collision_mode" not in (terrain / "terrain3d/terrain.tscn").read_text()


def finds_every_sample(spacing, vertices):
    """As Terrain3D's get_height does, in floats, for a cell's near and far corner."""
    step, index = np.float32(spacing), np.arange(-vertices, vertices, dtype="f4")
    near, far = np.floor(index * step / step), np.floor((index * step + step) / step)
    return np.array_equal(near, index) and np.array_equal(far, index + 1)


def test_the_spacing_is_one_that_terrain3d_can_divide_by(tmp_path):
    terrain = import_terrain(tmp_path, HEIGHTS, WEIGHTS, "--spacing", 74.57)
    spacing = regions(terrain)["settings"]["vertex_spacing"]
    assert spacing == pytest.approx(74.57, 1e-5)
    assert finds_every_sample(spacing, 128) and not finds_every_sample(74.57, 128)
    far = export(terrain, "terrain3d", "--place", "2000000,0")
    assert far["settings"]["vertex_spacing"] == 74.57
    (advice,) = [note["message"] for note in far["notes"] if note["id"] == "inexact-spacing"]
    assert finds_every_sample(float(advice.split("--resolution ")[1].split()[0]), 2**15)


def test_import_settings_become_godots(terrain, tmp_path):
    regions(terrain)
    settings = sorted(terrain.glob("terrain3d/textures/*.import"))
    for path in settings:
        assert "mipmaps/generate=true" in path.read_text()
        path.write_text("as Godot fills it in")
    import_terrain(tmp_path, HEIGHTS, random_weights(150, 70, 2))
    assert warning_ids(regions(terrain)) == [] and regions(terrain)["outcome"] == "skipped"
    assert [path.read_text() for path in settings] == ["as Godot fills it in"] * 5


def test_a_custom_map_is_written_beside_the_regions(tmp_path):
    wetness = write_tiff("wetness.tif", WEIGHTS[0])
    terrain = import_terrain(tmp_path, HEIGHTS, WEIGHTS, "--custom", f"wet={wetness}")
    report = regions(terrain, "--only", "height")
    assert warning_ids(report) == [] and {"map-beside", "option-unused"} <= set(note_ids(report))
    beside = read_raster(terrain / "terrain3d/custom_wet.png")
    assert np.array_equal(beside[0, :70, :150], WEIGHTS[0])
    assert "option-unused" not in note_ids(regions(terrain, "--only", "color"))
