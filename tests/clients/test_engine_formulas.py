"""Unity's and Unreal's files, read by GDAL, through the engines' formulas and the printed values.

Positions are compared in world space, so a mirrored or shifted export fails."""

import re

import numpy as np
import pytest
from engines import decode_bc, export, import_terrain, read_dds
from PIL import Image
from support import random_heights, random_weights, read_raster, run

WIDTH, HEIGHT, SPACING = 200, 140, 2
ROUGH = random_heights(WIDTH, HEIGHT)
ROUGH[0, 0], ROUGH[5, 190], ROUGH[130, 3] = -111, 4414, 0
PLANE = np.fromfunction(lambda y, x: 3 * x + 7 * y - 111, (HEIGHT, WIDTH), dtype="f4")
CASES = [(ROUGH, "pad"), (ROUGH, "crop"), (PLANE, "resample")]


def printed(tmp_path, heights, target, *options):
    """The folder, and the numbers on each line of what a person is told to enter."""
    terrain = import_terrain(tmp_path, heights, random_weights(WIDTH, HEIGHT, 2))
    text = run("export", terrain, "-t", target, "--place", "1000,-500", *options).stdout
    lines = re.findall(r"^    (\w[\w ]*?)  +([-\d].*)$", text, re.M)
    numbers = {name: re.findall(r"-?[\d.]+(?:e[-+]\d+)?", rest) for name, rest in lines}
    return terrain / target, {name: np.array(found, float) for name, found in numbers.items()}


def check_ground(heights, east, south, metres):
    """Give how many samples lie on the source, having checked their heights."""
    x, y = np.broadcast_arrays((east - 1000) / SPACING, (south + 500) / SPACING)
    inside = (x > -1e-4) & (x < WIDTH - 1 + 1e-4) & (y > -1e-4) & (y < HEIGHT - 1 + 1e-4)
    x, y = x[inside], y[inside]
    if heights is PLANE:
        expected = 3 * x + 7 * y - 111
    else:
        assert np.abs(x - x.round()).max() < 1e-4 and np.abs(y - y.round()).max() < 1e-4
        expected = heights[y.round().astype(int), x.round().astype(int)]
    float_rounding = 3e-4
    assert np.abs(metres[inside] - expected).max() <= np.ptp(heights) / 65535 / 2 + float_rounding
    return inside.sum()


@pytest.mark.parametrize("heights, fit", CASES)
@pytest.mark.parametrize("size", [[], ["--fit-size", "218x156"]], ids=["usual", "odd"])
def test_unreal(tmp_path, heights, fit, size):
    folder, entered = printed(tmp_path, heights, "unreal", "--fit", fit, *size)
    values, scale = read_raster(folder / "height.png"), entered["Scale"]
    quads = entered["Section Size"] * entered["Sections Per Component"]
    quads *= entered["Number of Components"]
    assert values.dtype == "u2" and list(quads + 1) == list(values.shape[::-1])
    assert scale[0] == scale[1], "typing either sets both"
    actor = entered["Location"] - [*(quads // 2 * scale[:2]), 0]
    row, column = np.indices(values.shape)
    world = [column * scale[0], row * scale[1], (values - 32768.0) / 128 * scale[2]]
    count = check_ground(heights, *((axis + at) / 100 for axis, at in zip(world, actor)))
    hidden = folder / "visibility.png"
    assert count == ((read_raster(hidden) == 0).sum() if hidden.exists() else values.size)
    assert count == heights.size if fit == "pad" else count > 0.9 * values.size or fit == "crop"


@pytest.mark.parametrize("heights, fit", CASES)
def test_unity(tmp_path, heights, fit):
    folder, entered = printed(tmp_path, heights, "unity", "--fit", fit, "--tile", 65)
    (side,), size = entered["Resolution"].astype(int), entered["Terrain Size"]
    paths, count = list(folder.glob("height_*.raw")), 0
    for path in paths:
        header = f"ENVI\nsamples = {side}\nlines = {side}\nbands = 1\ndata type = 12\n"
        path.with_suffix(".hdr").write_text(header + "byte order = 0\n")
        tile_x, tile_z = map(int, path.stem.split("_")[1:])
        x, y, z = entered["Position"] + size * [tile_x, 0, tile_z]
        row, column = np.indices((side, side)) / (side - 1)
        metres = y + size[1] * read_raster(path) / 65536
        count += check_ground(heights, x + column * size[0], -(z + row * size[2]), metres)
    assert count >= heights.size if fit == "pad" else count == len(paths) * side * side > 0


def test_pillow_decodes_our_dds(tmp_path):
    sources = import_terrain(tmp_path, ROUGH, random_weights(WIDTH, HEIGHT, 4))
    for stage in (["derive"], ["pack"], ["atlas", "--maps", "weights"], ["mips"]):
        run(stage[0], sources, *stage[1:])
    export(sources, "atlas", "--container", "dds", "-o", tmp_path / "plain")
    export(sources, "atlas", "--container", "dds", "--bc", "-o", tmp_path / "bc")
    plain = np.array(Image.open(tmp_path / "plain/weights0_0_0.dds"))
    assert np.array_equal(
        np.moveaxis(plain[:128, :128], -1, 0), random_weights(WIDTH, HEIGHT, 4)[:, :128, :128]
    )
    path = tmp_path / "bc/weights0_ba_bc_0_0.dds"
    theirs = np.array(Image.open(path))[..., :2]
    assert np.abs(theirs - decode_bc(read_dds(path)[0][0], 256, 256)).max() < 1
    assert np.abs(theirs - plain[..., 2:].astype(int)).max() <= 255 / 14 + 1
    assert (theirs[127] == theirs[128]).all() and (theirs[:, 127] == theirs[:, 128]).all()
