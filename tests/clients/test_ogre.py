"""Real Ogre-Next, headless, parses the samplers and loads the images."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from engines import export, import_terrain, read_dds
from support import ROOT, random_heights, random_weights, read_atlas, read_raster, run, write_tiff

OGRE = ROOT / "build/clients/ogre"
WEIGHTS = random_weights(75, 40, 4)
FORMATS = {
    "height": "PFG_R16_UNORM",
    "weights0": "PFG_RGBA8_UNORM",
    "normal": "PFG_RG8_UNORM",
    "holes": "PFG_R8_UNORM",
}


def ask(tmp_path, *words):
    for name in ("VertexShader_vs.glsl", "PixelShader_ps.glsl"):
        (tmp_path / name).touch()
    command = [OGRE / "probe", OGRE / "lib/OGRE-Next/RenderSystem_NULL.so", tmp_path, *words]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=60)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def load(tmp_path, path):
    (image,) = ask(tmp_path, "images", path)
    return image, Path(f"{path}.texels").read_bytes()


def bake(tmp_path, *options):
    """Five blocks by three, so that the smallest levels have rows that need padding."""
    holes = write_tiff(tmp_path / "holes.tif", (WEIGHTS[0] > 128).astype("u1"))
    color = write_tiff(tmp_path / "color.tif", WEIGHTS[::-1], options=["PHOTOMETRIC=RGB"])
    extras = ["--holes", holes, "--color", color]
    terrain = import_terrain(tmp_path, random_heights(75, 40), WEIGHTS, *extras)
    run("derive", terrain)
    run("pack", terrain)
    maps = "height,control,weights,normal,holes,color"
    run("atlas", terrain, "--block", 16, "--maps", maps, *options)
    run("mips", terrain)
    return terrain


def parsed_samplers(tmp_path, terrain):
    """Ogre shows a sampler only through a material that names it, so one is added for each."""
    file = json.loads((terrain / "ogre/terrain.material.json").read_text())
    names = list(file["samplers"])
    file["pbs"] = {name: {"diffuse": {"texture": "a.png", "sampler": name}} for name in names}
    (tmp_path / "test.material.json").write_text(json.dumps(file))
    parsed = dict(zip(names, ask(tmp_path, "samplers", tmp_path / "test.material.json", *names)))
    assert parsed == file["samplers"]
    return parsed


def test_the_safe_samplers(tmp_path):
    terrain = bake(tmp_path, "--gutter", 2)
    export(terrain, "ogre")
    assert ask(tmp_path, "samplers", terrain / "ogre/terrain.material.json") == []
    control = parsed_samplers(tmp_path, terrain)["control"]
    assert [control[key] for key in ("min", "mag", "mip", "u", "v", "w", "max_lod")] == [
        *["point"] * 3,
        *["clamp"] * 3,
        2,
    ]


@pytest.mark.parametrize(
    "comparisons",
    [("never", "always", "less", "less_equal"), ("equal", "not_equal", "greater_equal", "greater")],
)
def test_every_word_that_we_accept_is_one_that_ogre_knows(tmp_path, comparisons):
    terrain = bake(tmp_path)
    blocks = {name: {"compare_function": word} for name, word in zip(FORMATS, comparisons)}
    blocks["height"].update(min="Anisotropic", mip="none", max_anisotropic=4, miplodbias=-0.5)
    blocks["normal"].update(u="wrap", v="mirror", w="border", border=[1, 0.5, 0.25, 0], min_lod=1)
    (tmp_path / "mine.json").write_text(json.dumps(blocks))
    export(terrain, "ogre", "--samplers", tmp_path / "mine.json")
    parsed = parsed_samplers(tmp_path, terrain)
    blocks["height"]["min"] = "anisotropic"
    assert all(parsed[name].items() >= block.items() for name, block in blocks.items())


def test_terras_images(tmp_path):
    terrain = bake(tmp_path)
    export(terrain, "ogre")
    image, texels = load(tmp_path, terrain / "ogre/height.png")
    assert (image["format"], image["size"]) == ("PFG_R16_UNORM", [75, 40])
    assert texels == read_raster(terrain / "ogre/height.png").tobytes()
    image, texels = load(tmp_path, terrain / "ogre/weights.png")
    assert image["format"] == "PFG_RGBA8_UNORM"
    assert texels == np.moveaxis(WEIGHTS, 0, -1).tobytes()


@pytest.mark.parametrize(
    "storage, options, extension, control",
    [
        ("float", [], "dds", "PFG_R32_FLOAT"),
        ("rgba8", [], "dds", "PFG_RGBA8_UNORM"),
        ("uint", [], "oitd", "PFG_R32_UINT"),
        ("float", ["--array"], "oitd", "PFG_R32_FLOAT"),
    ],
)
def test_every_level_of_every_map(tmp_path, storage, options, extension, control):
    terrain = bake(tmp_path, "--control-storage", storage)
    textures = export(terrain, "ogre", *options)["settings"]["atlas"]["textures"]
    color = "PFG_RGBA8_UNORM" + ("_SRGB" if extension == "oitd" else "")
    for name, expected in {**FORMATS, "control": control, "color": color}.items():
        (file,) = textures[name]["files"]
        image, texels = load(tmp_path, terrain / "ogre" / file)
        levels = read_atlas(terrain, name)
        if options:
            levels = [level.reshape(3, len(level) // 3, 5, -1).swapaxes(1, 2) for level in levels]
        assert file.endswith(extension) and (image["format"], image["levels"]) == (expected, 4)
        assert image["layers"] == (15 if options else 1)
        assert texels == b"".join(level.tobytes() for level in levels), name


def test_bc_blocks(tmp_path):
    terrain = bake(tmp_path)
    export(terrain, "atlas", "--bc", "--container", "dds")
    export(terrain, "ogre", "--bc", "--container", "oitd")
    image, blocks = load(tmp_path, terrain / "ogre/normal_bc_0_0.oitd")
    assert image["format"] == "PFG_BC5_UNORM"
    assert blocks == b"".join(read_dds(terrain / "atlas/normal_bc_0_0.dds")[0])
