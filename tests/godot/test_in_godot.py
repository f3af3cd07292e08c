"""Godot itself loads the atlas and the meshes, and draws with the generated decoder."""

from pathlib import Path

import numpy as np
import pytest
from engines import decode_bc, export, read_dds
from godot_project import import_assets, picture, play
from scipy.ndimage import map_coordinates
from support import random_heights, read_atlas, run, run_json, write_sources, write_tiff

WIDTH, HEIGHT, SPACING, ZOOM = 91, 61, 2, 4  # three blocks of 32 by two
TINTS = np.array([[250, 40, 40], [40, 230, 60], [50, 70, 240], [240, 230, 60]])
MAGENTA = [255, 0, 255]
HEIGHTS = random_heights(WIDTH, HEIGHT)
HOLES = np.zeros((HEIGHT, WIDTH), "u1")
HOLES[40:50, 10:22] = 255


def bands():
    """Slanting bands that fade into one another, so that no texel has more than two layers."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    along = 3 * (x + y / 2) / (WIDTH + HEIGHT / 2)
    running = np.rint(255 * np.clip(np.arange(1, 5)[:, None, None] - along, 0, 1))
    return np.diff(running, axis=0, prepend=0).astype("u1")


def build(*options):
    """A terrain in a folder that Godot passes over."""
    sources = write_sources("t", HEIGHTS, bands())
    Path("t/.gdignore").touch()
    holes = write_tiff("t/holes.tif", HOLES)
    run("build", *sources, "--alpha=layer", "--holes", holes, "--block", 32, *options, "-o", "t/t")


def loaded(path):
    return np.fromfile(f"{path}.bytes", "u1")


def test_every_page_and_array_loads_with_its_texels():
    build("--maps", "height,control,weights,normal,holes")
    maps = ["height", "control", "normal", "holes"]
    files = {f"ktx2/{name}_0_0.ktx2": name for name in maps}
    for folder in ("dds", "dds-legacy"):
        files.update({f"{folder}/{name}_0_0.dds": name for name in [*maps, "weights0"]})
    for container in ("ktx2", "dds", "dds-legacy"):
        export("t/t", "atlas", "--container", container, "--full-chain", "-o", container)
    export("t/t", "atlas", "--container", "dds", "--array", "--full-chain", "-o", "arrays")
    arrays = {f"arrays/{name}_array_0.dds": name for name in ("height", "holes", "weights0")}
    found = play("load_textures", paths=[*files, *arrays, "arrays/control_array_0.dds"])
    for path, name in {**files, **arrays}.items():
        levels = read_atlas("t/t", name)
        if path in arrays:  # OpenGL gives back a layer's first level alone, in 8 bits
            levels = [levels[0][-32:, -32:]]
        expected = b"".join(level.tobytes() for level in levels)
        got = loaded(path)[: len(expected)]
        if path in arrays and name == "height":
            assert np.abs(got[1::2] - np.frombuffer(expected, "<u2") / 257).max() <= 0.51
        else:
            assert got.tobytes() == expected, path
        assert found[path]["layers"] == (6 if path in arrays else 0)


def test_block_compressed_pages_load():
    build("--maps", "normal")
    paths = ["ktx2/normal_bc_0_0.ktx2", "dds/normal_bc_0_0.dds", "dds-legacy/normal_bc_0_0.dds"]
    for path in paths:
        folder = Path(path).parent
        export("t/t", "atlas", "--container", folder, "--bc", "--full-chain", "-o", folder)
    play("load_textures", paths=paths)
    export("t/t", "atlas", "--container", "dds", "--bc", "-o", "t/plain")
    expected = decode_bc(read_dds("t/plain/normal_bc_0_0.dds")[0][0], 96, 64)
    for path in paths:
        assert np.abs(loaded(path)[: expected.size] - expected.ravel()).max() <= 1.5, path


def between_samples(plane):
    """A map at the middle of each pixel."""
    places = (np.mgrid[: ZOOM * (HEIGHT - 1), : ZOOM * (WIDTH - 1)] + 0.5) / ZOOM
    return map_coordinates(plane.astype(float), places, order=1)


def godot_value(uniform):
    kind, value = uniform["type"], uniform["value"]
    if kind in ("int", "float"):
        return str({"int": int, "float": float}[kind](value))
    return f"Vector{kind[-1]}{'i' * (kind[0] == 'i')}({', '.join(map(str, value))})"


@pytest.mark.parametrize(
    "container, storage, shader, layout",
    [("ktx2", "float", [], "compact"), ("dds", "rgba8", ["--uniforms"], "terrain3d")],
)
def test_the_generated_decoder_draws_the_terrain(container, storage, shader, layout):
    build("--control-storage", storage, "--layout", layout)
    export("t/t", "atlas", "--container", container, "--full-chain", "-o", "pages")
    report = run_json("shader", "t/t", "--lang", "godot", *shader, "-o", "terrain.gdshaderinc")
    play(
        "draw_atlas",
        control=f"pages/control_0_0.{container}",
        height=f"pages/height_0_0.{container}",
        word="tb_word_from_float(stored.r)" if storage == "float" else "tb_word_from_rgba8(stored)",
        uniforms={name: godot_value(it) for name, it in report.get("uniforms", {}).items()},
        tints=TINTS.tolist(),
        extent=[SPACING * (WIDTH - 1), SPACING * (HEIGHT - 1)],
        pixels=[ZOOM * (WIDTH - 1), ZOOM * (HEIGHT - 1)],
        levels=[0, 2],
    )
    colors = np.stack([between_samples(plane / 255) for plane in bands()], 2) @ TINTS
    holes, metres = between_samples(HOLES) > 0, between_samples(HEIGHTS) - 750
    assert np.array_equal((picture("paint_0.png") == MAGENTA).all(2), holes)
    assert np.abs(picture("paint_0.png") - colors)[~holes].max() < 4
    assert np.abs(picture("height_0.png")[..., 1] - metres)[~holes].max() < 1.5
    ground = ~(picture("paint_2.png") == MAGENTA).all(2)
    assert 0.5 < (~ground).sum() / holes.sum() < 1.5
    assert 0.1 < np.abs(picture("paint_2.png") - colors)[ground].mean() < 2
    assert 0.5 < np.abs(picture("height_2.png")[..., 1] - metres)[ground].mean() < 2


def test_voxel_meshes_import_and_stand_at_their_height():
    build()
    options = ["--voxel-size", 4, "--floor", 800, "--sea", 860, "--file-chunks", 3]
    export("t/t", "voxels", *options, "-o", "blocks")
    import_assets()
    rows, columns = np.random.default_rng(0).integers(0, (HEIGHT, WIDTH), (200, 2)).T
    found = play(
        "draw_meshes",
        paths=[str(path) for path in Path("blocks").glob("*.glb")],
        extent=[SPACING * WIDTH, SPACING * HEIGHT],
        pixels=[3 * WIDTH, 3 * HEIGHT],
        probes=(SPACING * np.stack([columns + 0.37, rows + 0.81], 1)).tolist(),
    )
    tops = 800 + 4 * np.rint((HEIGHTS - 800) / 4)
    expected = np.where(HOLES, np.nan, np.maximum(tops, 860))[rows, columns]
    assert np.allclose(np.array(found["tops"], float), expected, atol=0.01, equal_nan=True)
    kinds = np.select([tops < 860, tops == 860], [0, 1], 2)
    colors = np.array([found["colors"][name] for name in ("water", "sand", "grass")])[kinds]
    colors[HOLES > 0] = MAGENTA
    assert len(np.unique(kinds)) == 3
    off = np.abs(picture("above.png")[1::3, 1::3] - colors).max(2)
    assert off[kinds > 0].max() <= 2 and off[kinds == 0].max() < 50  # sand shows through water
