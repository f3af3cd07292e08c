"""Godot imports meshes, draws them, and makes bodies of their colliders."""

from pathlib import Path

import numpy as np
from godot_project import import_assets, picture, play
from mesh_files import true_normals, unit
from scipy.ndimage import binary_fill_holes
from support import random_heights, run, write_tiff

WIDTH, HEIGHT, SPACING = 131, 91, 2
HEIGHTS = random_heights(WIDTH, HEIGHT) / 8
SUN = np.array([-2, 2, -1.5])
MAGENTA = [255, 0, 255]


def build(*options):
    Path("t").mkdir()
    Path("t/.gdignore").touch()
    dem = write_tiff("t/dem.tif", HEIGHTS)
    white = write_tiff("t/white.tif", np.full(HEIGHTS.shape, 255, "u1"))
    run("build", dem, "--color", white, "-o", "t/t", "-t", "mesh=ground", "--tile", 50, *options)
    import_assets()


def look(paths, eyes=(), balls=(), zoom=1):
    return play(
        "play_meshes",
        paths=[str(path) for path in paths],
        extent=[SPACING * (WIDTH - 2), SPACING * (HEIGHT - 2)],
        pixels=[zoom * (WIDTH - 2), zoom * (HEIGHT - 2)],
        sun=SUN.tolist(),
        eyes=eyes,
        target=[0, 110, 0],
        balls=balls,
    )


def test_balls_come_to_rest_on_the_collider():
    build("--collider", "--max-error", 0.1)
    rows, columns = np.mgrid[9:HEIGHT:20, 9:WIDTH:20].reshape(2, -1)  # some on tiles' edges
    ground = HEIGHTS[rows, columns]
    starts = [SPACING * (columns - WIDTH // 2), ground + 3, SPACING * (rows - HEIGHT // 2)]
    found = look(Path("ground").glob("*.glb"), balls=np.transpose(starts).tolist())
    assert found["bodies"] == 6 and found["rounded"] == [False] * 6
    clearance = 0.5 / true_normals(HEIGHTS, SPACING)[rows, columns, 1]
    assert np.abs(found["rests"] - ground - clearance).max() < 0.2 + 0.05


def test_mixed_levels_show_no_crack_and_the_finest_is_lit_by_the_true_normals():
    build("--lods", 3, "--max-error", 0.5)
    look(Path("ground").glob("terrain_?_?.glb"))
    lit = ((picture("above.png")[..., 0] / 255 + 0.055) / 1.055) ** 2.4
    expected = true_normals(HEIGHTS, SPACING)[1:-1, 1:-1] @ unit(SUN)
    assert np.corrcoef(lit.ravel(), expected.ravel())[0, 1] > 0.99

    levels = ["", "_lod2", "_lod1"]
    mixed = [f"ground/terrain_{x}_{y}{levels[(x + y) % 3]}.glb" for x in range(3) for y in range(2)]
    look(mixed, eyes=[[30, 160, 25], [-35, 160, 10], [10, 160, -30], [-20, 160, -20]], zoom=6)
    for name in ("above", "eye_0", "eye_1", "eye_2", "eye_3"):
        ground = (picture(f"{name}.png") != MAGENTA).any(2)
        assert ground.mean() > 0.9 and np.array_equal(binary_fill_holes(ground), ground), name
