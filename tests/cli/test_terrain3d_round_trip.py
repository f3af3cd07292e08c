"""Regions that are imported and exported come back as they were, but for what was edited."""

from pathlib import Path

import numpy as np
import pytest
from engines import export, import_terrain, read_region, read_world
from support import manifest, note_ids, random_heights, random_weights, run, run_json, write_tiff
from test_export_terrain3d import HOLE, decode, edit, tree

NAMES = ["Dry grass", 'Rock, "wet"', "Névé"]
PAINT = 0xFFFFC001  # the pair, the blend and the autoshader's bit


def maps_of(folder):
    regions = {path.name: read_region(path) for path in Path(folder).glob("*.res")}
    return {
        name: [region["region_size"], region["vertex_spacing"]]
        + [region[key].tobytes() for key in ("height", "control", "color")]
        for name, region in regions.items()
    }


@pytest.fixture
def world(tmp_path):
    """Six regions far from the origin, with words that no export would choose."""
    terrain = import_terrain(tmp_path, random_heights(192, 128), random_weights(192, 128, 3))
    export(terrain, "terrain3d", "--region", 64, "--place", "1024,-512", "-o", "game")
    rng = np.random.default_rng(0)
    for path in sorted(Path("game").glob("*.res")):
        base, overlay = rng.integers(0, 3, (2, 64, 64), "u4")
        blend = rng.choice(np.array([0, 0, 255, 1, 100, 200], "u4"), (64, 64))
        words = base << 27 | overlay << 22 | blend << 14 | rng.integers(0, 1 << 14, (64, 64), "u4")
        color = rng.integers(0, 256, (64, 64, 4), "u1") | np.array([0, 0, 0, 255], "u1")
        edit(path, control=words, color=color)
    scene = Path("game/terrain.tscn").read_text()
    for old, new in zip(manifest(terrain)["layers"], NAMES):
        scene = scene.replace(f'name = "{old["name"]}"', 'name = "%s"' % new.replace('"', '\\"'))
    Path("game/terrain.tscn").write_text(scene)
    return read_world("game")[0]


@pytest.mark.parametrize("folder", ["game", "elsewhere"])
def test_nothing_changes(world, folder):
    Path("game/terrain3d_09-04.res").unlink()
    edit("game/terrain3d_10-04.res", control=np.full((64, 64), HOLE, "u4"))
    edit("game/terrain3d_08-03.res", control=np.full((64, 64), 31 << 27 | 30 << 22 | 9 << 14, "u4"))
    before = maps_of("game")
    assert run_json("import", "game", "-o", "t")["warnings"] == []
    report = export("t", "terrain3d", "--overwrite", "-o", folder)
    assert maps_of(folder) == before and len(before) == 5
    assert report["settings"]["layers"][:3] == NAMES
    assert report["settings"]["place"] == [1024, -512]


def test_a_build_does_the_same(world):
    run("build", "game", "-t", "terrain3d=again", "-t", "atlas", "-o", "t")
    assert maps_of("again") == maps_of("game")


def test_a_crop_stays_where_it_was(world):
    run("import", "game", "--window", "64,64,100,64", "-o", "t")
    export("t", "terrain3d", "-o", "crop")
    crop, corner = read_world("crop")
    assert corner == (512 + 64, -256 + 64)
    assert np.array_equal(crop["control"][:, :100], world["control"][64:, 64:164])


def test_new_paint_changes_only_its_texels(world):
    weights = decode(world["control"], 3).astype("u1")
    weights[:, 10:20, 60:70] = np.array([10, 0, 245])[:, None, None]
    masks = write_tiff("masks.tif", weights, None, options=["PHOTOMETRIC=MINISBLACK"])
    run("import", "game", "--weights", masks, "-o", "t")
    export("t", "terrain3d", "-o", "painted")
    expected = world["control"].copy()
    expected[10:20, 60:70] &= ~np.uint32(PAINT)
    expected[10:20, 60:70] |= 2 << 22 | 245 << 14
    assert np.array_equal(read_world("painted")[0]["control"], expected)


def test_new_holes_and_heights_leave_the_paint(world):
    holes = (world["control"] & HOLE).astype("u1")
    holes[5:9, 5:9] = HOLE
    heights = write_tiff("heights.tif", world["height"] + 1, None)
    options = ["--holes", write_tiff("holes.tif", holes, None), "--spacing", 2, "-o", "t"]
    run("import", heights, "--units", "m", "--control=game", "--from-layout=terrain3d", *options)
    export("t", "terrain3d", "-o", "cut")
    cut, corner = read_world("cut")
    assert corner == (512, -256) and np.array_equal(cut["control"], world["control"] | holes)


def test_an_assets_file_names_the_layers(world):
    Path("game/assets.tres").write_text(
        '[gd_resource type="Terrain3DAssets" format=3]\r\n\r\n'
        '[sub_resource type="Terrain3DTextureAsset" id="a"]\r\nname = "Cliff"\r\n\r\n'
        '[sub_resource type="Terrain3DMeshAsset" id="b"]\r\nname = "Tree"\r\nid = 1\r\n\r\n'
        '[sub_resource type="Terrain3DTextureAsset" id="c"]\r\nname = "Unused"\r\nid = 3\r\n'
    )
    run("import", "game", "-o", "t")
    names = [layer["name"] for layer in manifest("t")["layers"]]
    assert names == ["Cliff", "layer_1", "layer_2", "Unused"]


def test_a_scene_with_another_spacing_is_pointed_out(world):
    scene = Path("game/terrain.tscn")
    scene.write_text(scene.read_text().replace("vertex_spacing = 2", "vertex_spacing = 3"))
    assert "scene-spacing" in note_ids(run_json("import", "game", "-o", "t"))
    assert "scene-spacing" not in note_ids(run_json("import", "game", "--spacing", 3, "-o", "t"))


def test_plants_follow_the_ground_and_the_spacing(world):
    path = "game/terrain3d_08-04.res"
    edit(path, instances=tree(127, 1000, 21))  # amid a cell that reaches into the next region
    run("import", "game", "--z-scale", 2, "--spacing", 5, "-o", "t")
    export("t", "terrain3d", "--overwrite", "-o", "game")
    region = read_region(path)
    (plant,) = region["instances"][3, (0,)][45, (0, 0)][0]
    rise = world["height"][10:12, 63:65].mean()
    assert plant[1] == pytest.approx((*range(9), 317.5, 1000 + rise, 52.5))
    assert region["vertex_spacing"] == (4, (5,))

    run("import", "game", "--window", "128,0,64,64", "--spacing", 10, "-o", "t")
    export("t", "terrain3d", "--overwrite", "-o", "game")
    assert read_region(path)["instances"] == tree(635, plant[1][10], 105)
