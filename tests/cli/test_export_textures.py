"""The atlas in other containers, as arrays and in BC formats; samplers; the Ogre target."""

import json
import struct

import numpy as np
import pytest
import zstandard
from engines import decode_bc, export, import_terrain, read_dds
from PIL import Image
from support import (
    manifest,
    random_heights,
    random_weights,
    read_atlas,
    read_ktx2,
    read_raster,
    run,
    snapshot,
    warning_ids,
)

MAPS = ["height", "control", "weights0", "weights1", "normal"]
WEIGHTS = random_weights(100, 70, 5)


def bake(tmp_path, *options, weights=WEIGHTS):
    terrain = import_terrain(tmp_path, random_heights(*weights.shape[:0:-1]), weights)
    run("derive", terrain)
    run("pack", terrain)
    run("atlas", terrain, "--maps", "height,control,weights,normal", *options)
    run("mips", terrain)
    return terrain


@pytest.fixture(scope="module")
def terrain(tmp_path_factory):
    return bake(tmp_path_factory.mktemp("textures"), "--block", 32, "--page", 64)


def blocks_of(level, side):
    """Row by row, as an array's layers are."""
    places = ((y, x) for y in range(0, len(level), side) for x in range(0, level.shape[1], side))
    return [level[y : y + side, x : x + side].tobytes() for y, x in places]


def test_with_no_options_nothing_is_written(terrain, tmp_path):
    before = snapshot(terrain)
    assert export(terrain, "atlas")["outcome"] == "in_place" and snapshot(terrain) == before
    export(terrain, "atlas", "-o", tmp_path / "atlas")
    (tmp_path / "terrain.json").write_bytes(before["terrain.json"])
    for ours, copied in zip(read_atlas(terrain, "control"), read_atlas(tmp_path, "control")):
        assert np.array_equal(ours, copied)


def test_dds_pages_and_arrays(terrain, tmp_path):
    export(terrain, "atlas", "--container", "dds", "-o", tmp_path / "pages")
    export(terrain, "atlas", "--container", "dds", "--array", "-o", tmp_path / "arrays")
    for name in MAPS:
        (page,) = read_dds(tmp_path / f"pages/{name}_1_1.dds")
        layers = read_dds(tmp_path / f"arrays/{name}_array_0.dds")
        for index, level in enumerate(read_atlas(terrain, name)):
            assert page[index] == level[64 >> index :, 64 >> index :].tobytes()
            assert [layer[index] for layer in layers] == blocks_of(level, 32 >> index)


def test_ktx2_arrays_are_split_at_2048_layers(tmp_path):
    terrain = bake(tmp_path, "--block", 4, weights=random_weights(150, 130, 2))
    export(terrain, "atlas", "--array")
    files = [(terrain / f"atlas/height_array_{index}.ktx2").read_bytes() for index in (0, 1)]
    assert [struct.unpack_from("<4I", file, 20) for file in files] == [
        (4, 4, 0, 2048),
        (4, 4, 0, 50 * 43 - 2048),
    ]
    for index, level in enumerate(read_atlas(terrain, "height")):
        stored = b""
        for file in files:
            offset, size = struct.unpack_from("<2Q", file, 80 + 24 * index)
            stored += zstandard.ZstdDecompressor().decompress(file[offset : offset + size])
        assert stored == b"".join(blocks_of(level, 4 >> index))


@pytest.mark.parametrize("gutter", [0, 1, 2, 3, 4, 8])
def test_bc_keeps_every_texel_that_two_blocks_share(tmp_path, gutter):
    levels = 3
    y, x = np.mgrid[:70, :100]
    shares = np.array([1.2 + np.sin(x / (9 + i) + i) * np.cos(y / 11 + i) for i in range(5)])
    weights = np.round(255 * shares / shares.sum(0)).astype("u1")
    terrain = bake(tmp_path, "--block", 32, "--gutter", gutter, weights=weights)
    record = export(terrain, "atlas", "--container", "dds", "--bc")["settings"]["atlas"]
    assert record["textures"]["weights1_rg_bc"]["format"] == "BC4_UNORM_BLOCK"
    assert record["textures"]["height"]["format"] == "R16_UNORM"
    exact = min(manifest(terrain)["atlas"]["last_safe_level"] + 1, levels)
    assert record["samplers"]["normal"]["max_lod"] == exact - 1
    sources = {"weights0_rg": 0, "weights0_ba": 2, "weights1_rg": 0, "normal": 0}
    for stem, first in sources.items():
        (stored,) = read_dds(terrain / f"atlas/{stem}_bc_0_0.dds")
        assert len(stored) == levels
        for index, level in enumerate(read_atlas(terrain, stem.split("_")[0])[:exact]):
            texels = decode_bc(stored[index], level.shape[1], level.shape[0])
            true = level[..., first : first + texels.shape[2]]
            assert np.abs(texels - true).max() <= np.ptp(true) / 14 + 1e-9
            side, overlap = 32 >> index, max(2 * gutter >> index, 1)
            for lines in (texels, texels.swapaxes(0, 1)):
                for seam in range(side, len(lines), side):
                    assert (lines[seam - overlap : seam] == lines[seam : seam + overlap]).all()


def test_bc_is_refused_where_no_seam_could_be_exact(tmp_path):
    assert "--block" in export(bake(tmp_path, "--block", 4), "atlas", "--bc", code=2)["error"]


def test_the_manifest_has_each_maps_sampler(tmp_path):
    maps = manifest(bake(tmp_path, "--block", 32, "--gutter", 2))["atlas"]["maps"]
    assert list(maps) == MAPS
    for name, record in maps.items():
        sampler = record["sampler"]
        filters = {sampler[key] for key in ("min", "mag", "mip")}
        assert filters == {"point" if name == "control" else "linear"}
        assert len(sampler) == 12 and sampler["max_lod"] == 2
        assert {sampler[key] for key in "uvw"} == {"clamp"}


def override(terrain, tmp_path, blocks, code=0):
    (tmp_path / "s.json").write_text(json.dumps(blocks))
    options = ["--samplers", tmp_path / "s.json", "-o", tmp_path / "out"]
    return export(terrain, "atlas", *options, code=code)


def test_samplers_are_overridden_by_kind_then_by_map(terrain, tmp_path):
    blocks = {"weights1": {"mag": "linear"}, "weights": {"mag": "Point", "max_lod": 1}}
    report = override(terrain, tmp_path, {"samplers": blocks, "pbs": {}})
    samplers = report["settings"]["atlas"]["samplers"]
    assert [samplers[name]["mag"] for name in MAPS[2:]] == ["point", "linear", "linear"]
    assert samplers["weights1"]["max_lod"] == 1 and not report["warnings"]
    assert override(terrain, tmp_path, {})["outcome"] == "written"


@pytest.mark.parametrize(
    "blocks, words",
    [
        ({"height": {"u": "clmap"}}, "did you mean clamp"),
        ({"height": {"max_anisotropy": 4}}, "max_anisotropic"),
        ({"hieght": {}}, "did you mean height"),
        ({"height": {"max_lod": "3"}}, "must be a number"),
        ({"height": {"border": [0, 0]}}, "four numbers"),
        ({"height": "point"}, "must be an object"),
        ([], "must be like"),
    ],
)
def test_what_ogre_would_misread_is_an_error(terrain, tmp_path, blocks, words):
    assert words in override(terrain, tmp_path, blocks, code=3)["error"]


@pytest.mark.parametrize(
    "blocks, warning",
    [
        ({"control": {"mip": "linear"}}, "sampler-corrupts"),
        ({"height": {"compare_function": "less"}}, "sampler-corrupts"),
        ({"height": {"v": "wrap"}}, "sampler-crosses-blocks"),
        ({"height": {"max_lod": 9}}, "sampler-crosses-blocks"),
        ({"normal": {"min": "anisotropic", "max_anisotropic": 8}}, "sampler-crosses-blocks"),
        ({"normal": {"max_anisotropic": 8}}, "sampler-ignored"),
    ],
)
def test_a_harmful_sampler_is_a_warning(terrain, tmp_path, blocks, warning):
    assert warning_ids(override(terrain, tmp_path, blocks)) == [warning]


def test_terra_gets_the_four_largest_layers(tmp_path):
    weights = np.insert(random_weights(40, 30, 4), 1, 0, axis=0)
    weights[:, 0, 0] = [55, 200, 0, 0, 0]
    terrain = bake(tmp_path, weights=weights)
    report = export(terrain, "ogre")
    assert warning_ids(report) == ["layers-dropped"]
    assert report["settings"]["details"] == [0, 2, 3, 4]
    weights[0, 0, 0] = 255
    assert np.array_equal(read_raster(terrain / "ogre/weights.png"), weights[[0, 2, 3, 4]])
    material = json.loads((terrain / "ogre/terrain.material.json").read_text())
    terra = material["Terra"]["terrain"]
    assert terra["detail_weight"]["sampler"] in material["samplers"]
    assert all((terrain / "ogre" / terra[f"detail{i}"]["diffuse_map"]).exists() for i in range(4))
    center, size = (np.array(report["settings"][key]) for key in ("center", "dimensions"))
    metres = center[1] + size[1] * (read_raster(terrain / "ogre/height.png") / 65535 - 0.5)
    assert np.abs(metres - random_heights(40, 30)).max() <= size[1] / 65535 / 2 + 1e-9
    assert list(size[::2] / [40, 30]) == [2, 2]


def test_legacy_normals_have_the_masks_that_each_loader_knows(terrain, tmp_path):
    """Flags, code, bits and masks: DirectXTex's A8L8, and Ogre-Next's RG8."""
    wanted = {"atlas": (0x20001, 0, 16, 255, 0, 0, 0xFF00), "ogre": (64, 0, 16, 255, 0xFF00, 0, 0)}
    for target, words in wanted.items():
        export(terrain, target, "--container", "dds-legacy", "-o", tmp_path / target)
        file = (tmp_path / target / "normal_0_0.dds").read_bytes()
        assert struct.unpack_from("<7I", file, 80) == words
        assert file[128:].startswith(read_atlas(terrain, "normal")[0][:64, :64].tobytes())


@pytest.fixture(scope="module")
def three_by_two(tmp_path_factory):
    return bake(tmp_path_factory.mktemp("chains"), "--block", 16, weights=WEIGHTS[:, :30, :45])


def test_a_full_chain_goes_on_to_one_texel(three_by_two):
    export(three_by_two, "atlas", "--full-chain")
    for name in MAPS:
        own = read_atlas(three_by_two, name)
        levels = read_ktx2(three_by_two / f"atlas/{name}_full_0_0.ktx2")
        assert [level.shape[:2] for level in levels[3:]] == [(4, 6), (2, 3), (1, 1)]
        assert all(map(np.array_equal, own, levels))
        taps = np.array([own[-1][y::2, x::2] for y in (0, 1) for x in (0, 1)], "i8")
        assert np.array_equal(levels[4], taps[0] if name == "control" else (taps.sum(0) + 2) // 4)


def test_full_chains_in_bc_and_in_arrays(three_by_two, tmp_path):
    options = ["--container", "dds", "--full-chain", "--bc"]
    export(three_by_two, "atlas", *options, "-o", tmp_path / "pages")
    export(three_by_two, "atlas", *options, "--array", "-o", tmp_path / "arrays")
    cells = (tmp_path / "pages/weights0_ba_bc_0_0.dds").read_bytes()[148:]
    assert len(cells) == 16 * (96 + 24 + 6 + 2 + 1 + 1)
    true = read_atlas(three_by_two, "weights0")[3][..., 2:]
    decoded = np.array(Image.frombytes("RGB", (6, 4), cells[-64:], "bcn", (5, "BC5")), int)
    assert np.abs(decoded[..., :2] - true).max() <= 255 / 14 + 1
    corners = read_atlas(three_by_two, "height")[3].reshape(2, 2, 3, 2).sum((1, 3))
    layers = read_dds(tmp_path / "arrays/height_array_0.dds")
    assert b"".join(layer[4] for layer in layers) == ((corners + 2) // 4).astype("<u2").tobytes()
