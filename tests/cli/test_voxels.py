"""The voxels target, against a world that is built and meshed one block at a time."""

from pathlib import Path

import numpy as np
import pytest
from support import (
    note_ids,
    random_heights,
    random_weights,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_sources,
    write_tiff,
)
from voxel_files import AIR, DIRT, GRASS, LEAVES, SAND, STONE, TRUNK, WATER, read_blocks, read_glb

DIRECTIONS = ["west", "east", "down", "up", "north", "south"]
EXPORT = ["export", "t", "--target", "voxels"]
SPACING = 2


def import_terrain(heights, *options, holes=None):
    if holes is not None:
        options += ("--holes", write_tiff("holes.tif", holes.astype("u1") * 255))
    run("import", write_tiff("dem.tif", np.array(heights, "f4")), *options, "-o", "t")


def export(*options):
    return run_json(*EXPORT, *options)["targets"]["voxels"]["settings"]


def ground(columns, holes, sea=-1, tops=GRASS):
    """Blocks indexed [x, y, z], from columns indexed [z, x]."""
    y = np.arange(max(columns.max(), sea) + 10)[None, :, None]
    tops = np.where((tops == GRASS) & (columns <= sea), SAND, tops).T[:, None]
    depth = columns.T[:, None] - y
    world = np.select([depth > 4, depth > 1, depth == 1, y < sea], [STONE, DIRT, tops, WATER], AIR)
    return np.where(holes.T[:, None], AIR, world)


def plant(world, columns, holes, trunks):
    for z, x in np.argwhere(trunks):
        assert world[x, columns[z, x] - 1, z] == GRASS and 4 <= trunks[z, x] <= 6
        world[x, columns[z, x] :, z][: trunks[z, x]] = TRUNK
    for z, x in np.argwhere(trunks):
        for level, reach in enumerate([5, 5, 2, 1]):
            y = columns[z, x] + trunks[z, x] - 2 + level
            south, east = np.indices(holes.shape)
            crown = ((south - z) ** 2 + (east - x) ** 2 <= reach) & ~holes
            world[:, y][crown.T & (world[:, y] == AIR)] = LEAVES


def exposed(world):
    """For each direction, the kind of every block that shows a face that way, or 0."""
    padded = np.pad(world, 1)
    faces = []
    for direction, name in enumerate(DIRECTIONS):
        beyond = np.roll(padded, -1 if direction % 2 else 1, direction // 2)[1:-1, 1:-1, 1:-1]
        shows = (world > WATER) & (beyond <= WATER)
        shows |= (world == WATER) & (beyond == AIR) & (name == "up")
        faces.append(world * shows)
    return np.array(faces)


def meshed(settings, shape):
    """The same from the .glb files. Faces that overlap add up to a wrong kind."""
    numbers = {kind["name"]: kind["number"] for kind in settings["kinds"]}
    faces = np.zeros((6, *shape), int)
    for path in Path("t/voxels").glob("*.glb"):
        for name, (triangles, normals) in read_glb(path).items():
            grid = (triangles - [0, settings["floor"], 0]) / settings["block_size"]
            assert np.allclose(grid, grid.round(), atol=1e-3)
            grid = grid.round().astype(int)
            quads = grid.reshape(-1, 6, 3)
            lows, highs = quads.min(1), quads.max(1)
            areas = np.maximum(highs - lows, 1).prod(1).repeat(2)
            wound = np.cross(grid[:, 1] - grid[:, 0], grid[:, 2] - grid[:, 0])
            assert (wound[:, None] == normals * areas[:, None, None]).all()
            for low, high, normal in zip(lows, highs, normals[::2, 0].astype(int)):
                box = map(slice, low - (normal > 0), high + (normal < 0))
                faces[(2 * abs(normal).argmax() + (normal.sum() > 0), *box)] += numbers[name]
    return faces


def check_world(settings, world):
    blocks, solid = read_blocks("t/voxels", world.shape)
    assert (blocks == world).all() and (solid == (world > WATER)).all()
    faces = exposed(world)
    assert (meshed(settings, world.shape) == faces).all()
    assert settings["faces"] == dict(zip(DIRECTIONS, np.count_nonzero(faces, (1, 2, 3))))
    for kind in settings["kinds"]:
        assert kind["blocks"] == (world == kind["number"]).sum()


def test_one_block_has_six_faces():
    import_terrain([[2, 0], [0, 0]])
    settings = export("--floor", 0)
    assert settings["faces"] == dict.fromkeys(DIRECTIONS, 1) and settings["quads"] == 6
    ((name, (triangles, _)),) = read_glb("t/voxels/voxels_0_0.glb").items()
    assert name == "grass" and len(triangles) == 12
    assert set(triangles.ravel()) == {0, SPACING}


@pytest.mark.parametrize("seed", range(10))
def test_random_worlds_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 52, 2)
    heights = rng.choice([3, 10, 60]) * rng.random(shape) + np.indices(shape).sum(0) / 3
    heights = (heights.round(seed % 3) - 8).astype("f4")  # whole metres make ties
    holes = rng.random(shape) < rng.choice([0, 0.03, 0.4])
    size, floor, sea = rng.choice([2, 0.75]), rng.choice([-20, -4]), rng.choice([0, 5])
    import_terrain(heights, holes=holes)
    options = ["--voxel-size", size, "--floor", floor, "--file-chunks", 1 + seed % 3]
    options += ["--sea", sea] * (seed % 2) + ["--trees", [0, 0.02, 0.3, 1][seed % 4]]
    settings = export(*options)

    columns = np.maximum(np.round((heights.astype(float) - floor) / size), 0).astype(int)
    world = ground(columns, holes, round((sea - floor) / size) if seed % 2 else -1)
    trunks = (read_blocks("t/voxels", world.shape)[0] == TRUNK).sum(1).T
    plant(world, columns, holes, trunks)
    check_world(settings, world)


def test_coplanar_faces_merge_within_a_chunk():
    import_terrain(np.full((16, 32), 20))
    # In each chunk: the top, the bottom, and grass, dirt and stone on three outer walls.
    assert export("--floor", 0)["quads"] == 2 * (2 + 3 * 3)


def test_the_default_floor_leaves_one_block_under_the_lowest_ground():
    heights = random_heights(20, 20)
    import_terrain(heights)
    settings = export()
    columns = np.round((heights.astype(float) - settings["floor"]) / SPACING).astype(int)
    assert columns.min() == 1 and settings["block_size"] == [SPACING] * 3
    check_world(settings, ground(columns, columns < 0))


def test_the_dominant_layer_picks_the_top_block():
    heights, weights = random_heights(40, 20) / 10, random_weights(40, 20, 4)
    names = ["--layer-names", "Grass,snow,stone,lava"]
    run("import", *write_sources(".", heights, weights), *names, "-o", "t")
    settings = export("--top-block", "layer", "--floor", 70, "--sea", 92)
    assert [kind["name"] for kind in settings["kinds"][-2:]] == ["snow", "lava"]
    columns = np.round((heights.astype(float) - 70) / SPACING).astype(int)
    tops = np.array([GRASS, 8, STONE, 9])[weights.argmax(0)]
    check_world(settings, ground(columns, columns < 0, 11, tops))


def test_tree_density_is_a_share_of_the_grass():
    import_terrain(np.full((200, 200), 10))
    export("--trees", 0.02)
    trees = (read_blocks("t/voxels", (200, 12, 200))[0] == TRUNK).any(1).sum()
    assert abs(trees - 800) < 100


def test_overlapping_windows_have_the_same_blocks_and_trees():
    worlds = []
    for x, z in ((-(10**9), 7), (21 - 10**9, 12)):
        run(
            "generate", "--seed", 4, "--origin", f"{x},{z}", "--size", 70, "--relief", 80, "-o", "t"
        )
        export("--floor", 0, "--voxel-size", 2, "--trees", 0.05)
        worlds.append(read_blocks("t/voxels", (70, 50, 70))[0])
    shared = worlds[0][21:, :, 5:][2:-2, :, 2:-2]
    assert (shared == LEAVES).any()
    assert (shared == worlds[1][:-21, :, :-5][2:-2, :, 2:-2]).all()


def test_bytes_do_not_depend_on_jobs_and_stale_files_go():
    import_terrain(random_heights(70, 50))
    options = ["--trees", 0.02, "--sea", 900, "--file-chunks", 1]
    run(*EXPORT, *options, "--jobs", 1, "-o", "a")
    run(*EXPORT, *options, "--jobs", 5, "-o", "b")
    assert snapshot("a") == snapshot("b") and len(list(Path("a").glob("*.glb"))) == 20
    run(*EXPORT, "-o", "a")
    assert [path.name for path in Path("a").glob("*.glb")] == ["voxels_0_0.glb"]


def test_options_that_come_to_nothing_are_pointed_out():
    import_terrain(random_heights(20, 20))
    assert warning_ids(run_json(*EXPORT, "--floor", 5000)) == ["no-blocks"]
    assert not list(Path("t/voxels").glob("*.glb"))
    assert warning_ids(run_json(*EXPORT, "--sea", 1200, "--trees", 0.1)) == ["no-grass"]
    assert note_ids(run_json(*EXPORT, "--sea", 0)) == ["no-water"]


@pytest.mark.parametrize("options", [("--voxel-size", 1e-4), ("--floor", -1e8), ("--sea", 1e6)])
def test_a_world_that_is_too_tall_is_refused(options):
    import_terrain(random_heights(20, 20))
    assert "--voxel-size" in run(*EXPORT, *options, code=3).stderr
    assert not Path("t/voxels").exists()
