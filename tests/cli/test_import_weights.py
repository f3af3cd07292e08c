"""Masks, land cover, the optional maps, and control maps taken apart."""

import json
import struct

import numpy as np
import pytest
from import_support import png_chunk, ramp, write_dds, write_exr, write_png
from PIL import Image
from support import UTM, random_weights, read_raster, run, write_sources, write_tiff


@pytest.fixture
def flat(tmp_path):
    return lambda width, height: write_tiff(tmp_path / "dem.tif", np.zeros((height, width), "f4"))


def pixels(*texels):
    return np.array([texels], "u1")


@pytest.mark.parametrize("layers", [1, 2, 5, 255])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_shares(tmp_path, importer, layers, dtype):
    rng = np.random.default_rng(layers)
    shape = (layers, 9, 140)
    given = (rng.integers(0, 256, shape) * (rng.random(shape) < 0.5)).astype(dtype)
    given[:, 0], given[:, 1] = 0, random_weights(140, 1, layers)[:, 0]
    importer(*write_sources(tmp_path, ramp(140, 9), given))
    weights, empty = importer.map("weights").reshape(shape), given.sum(0) == 0
    given[0] += empty
    assert (weights.sum(0) == 255).all() and not weights[given == 0].any()
    assert np.abs(weights - 255.0 * given / given.sum(0)).max() <= 1
    assert np.array_equal(weights[:, 1], given[:, 1])
    assert importer.warnings["empty-weights"].startswith(f"{empty.sum()} texels")


def test_channels_to_layers(tmp_path, importer, flat):
    files = [write_png(tmp_path / f"{i}.png", pixels(np.arange(4) + 10 * i + 14)) for i in range(3)]
    names = ["grass,rock,sand,-", "mud, rock ,snow,", "a,b,c,d"]
    masks = [f"--weights={name}={file}" for name, file in zip(names, files)]
    weights = importer.weights(flat(1, 1), *masks)[0, 0]
    assert importer.layers == ["grass", "rock", "sand", "mud", "snow", *"abcd"]
    given = np.array([14, 15 + 25, 16, 24, 26, 34, 35, 36, 37])
    assert weights == pytest.approx(255 * given / given.sum(), abs=1)
    assert importer.report["layers"][1]["source"] == "0.png channel g + 1.png channel g"
    assert "4 channels" in importer.refusal(flat(1, 1), "-w", f"a,b={files[0]}", code=2)


def test_layer_names_order_and_rename(tmp_path, importer, flat):
    splat = write_png(tmp_path / "a=b.png", pixels((100, 50, 5)))
    snow = write_png(tmp_path / "snow.png", pixels(100))
    given = [flat(1, 1), "-w", splat, "-w", f"ice={snow}", "--layer-names"]
    assert importer.weights(*given, "ice,x,y,x").tolist() == [[[100, 105, 50]]]
    assert "3 channels" in importer.refusal(*given, "x,y", code=2)


def test_alpha(tmp_path, importer, flat):
    opaque = write_png(tmp_path / "a.png", pixels((255, 0, 0, 255), (0, 255, 0, 255)))
    assert importer.weights(flat(2, 1), "-w", opaque).tolist() == [[[255, 0, 0], [0, 255, 0]]]
    assert "opaque-alpha" in importer.notes
    assert importer.weights(flat(2, 1), "-w", opaque, "--alpha=layer")[0, 0, 3] == 127
    clear = write_png(tmp_path / "b.png", pixels((200, 55, 0, 0), (200, 55, 0, 0)))
    assert (importer.weights(flat(6, 3), "-w", clear) == (200, 55, 0, 0)).all()
    assert importer.weights(flat(2, 1), "-w", clear, "--alpha=ignore").shape[2] == 3
    alone = write_png(tmp_path / "c.png", pixels((0, 0, 0, 255)))
    assert importer.weights(flat(1, 1), "-w", alone).tolist() == [[[0, 0, 0, 255]]]


@pytest.mark.parametrize(
    "last, layers", [((9, 9, 9, 255), 1), ((9, 8, 9, 255), 3), ((9, 8, 9, 4), 4)]
)
@pytest.mark.parametrize("writer", ["png", "tif"])
def test_grey_and_opaque_hold_to_the_last_texel(tmp_path, importer, flat, last, layers, writer):
    mask = np.full((300, 600, 4), (85, 85, 85, 255), "u1")
    mask[-1, -1] = last
    Image.fromarray(mask).save(tmp_path / f"mask.{writer}")
    weights = importer.weights(flat(600, 300), "-w", tmp_path / f"mask.{writer}")
    assert weights.shape[2] == layers and ("grey-mask" in importer.notes) == (layers == 1)
    assert weights[-1, -1] == pytest.approx(
        255 * np.array(last[:layers]) / sum(last[:layers]), abs=1
    )


def test_gamma_and_depth_do_not_matter(tmp_path, importer, flat):
    masks = [
        write_png(tmp_path / "a.png", pixels(51), png_chunk(b"sRGB", b"\0")),
        write_png(tmp_path / "b.png", pixels(51).astype("u2") * 257),
        write_exr(tmp_path / "c.exr", {"Y": np.array([[0.2]], "f4")}),
        write_png(tmp_path / "d.png", pixels(1), palette=[0] * 3 + [51] * 3),
        tmp_path / "e.raw",
    ]
    masks[-1].write_bytes(b"\x33")
    assert (importer.weights(flat(1, 1), *(f"--weights={mask}" for mask in masks)) == 51).all()


def test_stack_base_invert_and_levels(tmp_path, importer, flat):
    rock = write_png(tmp_path / "rock.png", pixels(255, 255, 51, 0))
    snow = write_png(tmp_path / "snow.png", pixels(255, 51, 102, 0))
    given = [flat(4, 1), "-w", rock, "-w", snow, "--base-layer", "grass"]
    shared = importer.weights(*given)[0]
    assert shared[2:].tolist() == [[102, 51, 102], [255, 0, 0]] and shared[0, 0] == 0
    stacked = importer.weights(*given, "--combine", "stack")[0]
    assert stacked.tolist() == [[0, 0, 255], [0, 204, 51], [122, 31, 102], [255, 0, 0]]
    adjusted = importer.weights(*given, "--invert", "rock", "--mask-levels", "snow=0.2:0.4")[0]
    assert adjusted[[0, 1, 3]].tolist() == [[0, 0, 255], [255, 0, 0], [0, 255, 0]]
    assert "grass, rock or snow" in importer.refusal(*given, "--invert", "ice", code=2)


@pytest.mark.parametrize("rle", [False, True])
@pytest.mark.parametrize("orientation", [-1, 1])
def test_tga(tmp_path, importer, flat, rle, orientation):
    given = np.moveaxis(random_weights(5, 4, 4), 0, 2)
    Image.fromarray(given).save(tmp_path / "splat.TGA", rle=rle, orientation=orientation)
    assert np.array_equal(importer.weights(flat(5, 4), "-w", tmp_path / "splat.TGA"), given)


@pytest.mark.parametrize("dxgi, size", [(71, 8), (74, 16), (77, 16), (80, 8), (83, 16), (98, 16)])
def test_dds_blocks_against_pillow(tmp_path, importer, flat, dxgi, size):
    blocks = np.random.default_rng(dxgi).integers(0, 256, (64 * 64, size), "u1")
    if dxgi == 98:  # every mode equally often
        blocks[:, 0] = (blocks[:, 0] | 1) << (np.arange(len(blocks)) % 8)
    code = {71: b"DXT1", 74: b"DXT3", 77: b"DXT5", 80: b"ATI1", 83: b"ATI2"}.get(dxgi)
    known = {"code": code} if code else {"dxgi": dxgi}
    truth = np.array(Image.open(write_dds(tmp_path / "a.dds", 254, 255, blocks.tobytes(), **known)))
    importer(
        flat(254, 255),
        "--color",
        write_dds(tmp_path / "b.dds", 254, 255, blocks.tobytes(), dxgi=dxgi),
    )
    read = np.moveaxis(importer.map("color"), 0, 2).astype(int)
    if dxgi in (80, 83):  # grey, and grey with alpha
        read, truth = (read[..., 0], truth) if dxgi == 80 else (read[..., ::3], truth[..., :2])
    assert np.abs(read - truth).max() <= (0 if dxgi == 98 else 1)


def test_plain_dds(tmp_path, importer, flat):
    given = np.moveaxis(random_weights(5, 4, 4), 0, 2)
    bgra = {"bits": 32, "masks": (0xFF0000, 0xFF00, 0xFF, 0xFF000000)}
    for data, layout in [
        (given[..., [2, 1, 0, 3]], bgra),
        (given, {"dxgi": 29}),
        (given.astype("<u2") * 257, {"code": struct.pack("<I", 36)}),
        ((given / 256).astype("<f2"), {"dxgi": 10}),
    ]:
        mask = write_dds(tmp_path / "splat.dds", 5, 4, data.tobytes(), **layout)
        assert np.array_equal(importer.weights(flat(5, 4), "-w", mask), given)
    assert "DXGI 95" in importer.refusal(
        flat(5, 4), "-w", write_dds(mask, 4, 4, bytes(16), dxgi=95)
    )


def test_fitted_masks_follow_the_source(tmp_path, importer, flat):
    mask = write_png(tmp_path / "snow.png", np.array([[0, 240], [0, 240]], "u1"))
    given = [flat(9, 9), "-w", mask, "--base-layer", "rock"]
    assert (importer.weights(*given)[..., 1] == np.arange(9) * 30).all()
    assert (importer.weights(*given, "--window", "4,0,3,2")[..., 1] == [120, 150, 180]).all()


def test_placed_masks_are_aligned(tmp_path, importer, flat):
    given = random_weights(12, 10, 5)
    mask = write_tiff(tmp_path / "mask.tif", given, (299996, 2, 0, 4200006, 0, -2))
    importer(flat(6, 5), "-w", mask)
    assert np.array_equal(importer.map("weights"), given[:, 3:8, 2:8]) and not importer.warnings
    importer(flat(20, 5), "-w", mask)
    assert (
        "partial-cover" in importer.warnings and (importer.map("weights")[0, :, 10:] == 255).all()
    )
    write_tiff(mask, given, (500000, *UTM[1:]))
    assert "lies elsewhere" in importer.refusal(flat(6, 5), "-w", mask)


def test_many_wide_masks_in_little_memory(tmp_path, importer, flat):
    """A row of tiles does not fit the cache, so the strips go by way of a scratch file."""
    ramps = (
        np.arange(2100)[None, :, None] // 9 + np.arange(260)[:, None, None] + np.arange(4)
    ) % 200
    mask = write_png(tmp_path / "mask.png", ramps.astype("u2") + 1)
    given = [flat(2100, 260), *[f"--weights=a,b,c,d={mask}"] * 9]
    assert np.array_equal(importer.weights(*given, "--memory=128"), importer.weights(*given))


@pytest.fixture
def land_cover(tmp_path):
    classes = np.tile(np.array([11, 11, 42, 42], "u1"), (4, 1))
    return write_tiff(tmp_path / "cover.tif", classes, (300000, 60, 0, 4200000, 0, -60))


def test_classes_are_feathered_never_interpolated(importer, flat, land_cover):
    given = [flat(120, 120), "--classes", land_cover, "--class-table", "nlcd", "--edge-noise", 0]
    weights = importer.weights(*given, "--feather", 40)
    present = [name for name, used in zip(importer.layers, weights.any((0, 1))) if used]
    assert present == ["forest", "water"] and not importer.warnings
    forest = weights[0, :, importer.layers.index("forest")].astype(int)
    assert (np.diff(forest) >= 0).all() and 16 <= ((forest > 0) & (forest < 255)).sum() <= 22
    assert forest[59] + forest[60] == pytest.approx(255, abs=1)


@pytest.mark.parametrize("radius", [0, 1, 7, 128])
def test_feathering_is_two_box_blurs(importer, flat, tmp_path, radius):
    patches = np.random.default_rng(radius).integers(0, 40, (30, 29))
    classes = np.kron(patches, np.ones((9, 9), int))[:, :257].astype("u1")
    cover = write_tiff(tmp_path / "cover.tif", classes)
    feather = 4 * radius * UTM[1]
    weights = importer.weights(flat(257, 270), "--classes", cover, "--feather", feather)
    sums = np.pad(classes, 2 * radius, "edge")[..., None] == np.arange(40)
    for axis in (0, 1, 0, 1):
        running = np.insert(sums.cumsum(axis), 0, 0, axis).swapaxes(0, axis)
        sums = (running[2 * radius + 1 :] - running[: -2 * radius - 1]).swapaxes(0, axis)
    exact = 255 * sums.cumsum(2) / (2 * radius + 1) ** 4
    assert abs(weights.cumsum(2) - exact).max() < 0.501


def test_class_edges_wander_by_seed(importer, flat, land_cover):
    def edge(*options):
        weights = importer.weights(flat(120, 120), "--classes", land_cover, "--feather=0", *options)
        return (weights[..., 0] == 255).sum(1)

    first = edge()
    assert importer.layers == ["class_11", "class_42"]
    assert np.ptp(first) > 5 and np.abs(first - 60).max() <= 30
    assert np.array_equal(first, edge()) and not np.array_equal(first, edge("--seed", 1))


@pytest.mark.parametrize(
    "table",
    [
        '{"lake": 11, "pine wood": [42, 43]}',
        '{"11": "lake", "42": "pine wood"}',
        "11,lake\n42,pine wood\n",
        '\ufeffLand cover 2021\r\n\r\nValue;Label;Layer\r\n'
        '11;Water;lake\r\n;;\r\n42;"A;B";pine wood',
        "11,lake\n43,pine wood\n42,Pine Wood\n",
        "# mine\nlake\t11\npine wood\t42.0\n",
        "11 lake\r42 pine wood\r",
        "OID,Value,Count,Class\n0,11,7200,lake\n1,42,7200,pine wood\n",
    ],
)
def test_class_tables(tmp_path, importer, flat, land_cover, table):
    (tmp_path / "table").write_bytes(table.encode())
    given = [flat(120, 120), "--classes", land_cover, "--class-table", tmp_path / "table"]
    assert importer.weights(*given)[0, [0, -1]].tolist() == [[255, 0], [0, 255]]
    assert importer.layers == ["lake", "pine wood"]


def test_wrong_class_table(tmp_path, importer, flat, land_cover):
    given = [flat(120, 120), "--classes", land_cover, "--class-table"]
    importer(*given, "worldcover")
    assert "11, 42" in importer.warnings["unknown-classes"]
    (tmp_path / "table.csv").write_text("11,lake\n11,wood\n")
    assert "line 2" in importer.refusal(*given, tmp_path / "table.csv")
    (tmp_path / "table.csv").write_text("class,layer\n11-12,lake\n42,wood\n")
    assert "line 2" in importer.refusal(*given, tmp_path / "table.csv")


def test_optional_maps(tmp_path, importer, flat):
    flags = write_png(tmp_path / "flags.png", pixels(0, 1, 255))
    turns = write_png(tmp_path / "turns.png", pixels(0, 64, 128))
    scale = write_tiff(tmp_path / "scale.tif", np.float32([[1, 2.5, np.nan]]), None)
    ids = write_tiff(tmp_path / "ids.tif", np.uint32([[0, 7, 2**32 - 1]]), None)
    colour = write_png(tmp_path / "colour.png", pixels((1, 2, 3), (4, 5, 6), (7, 8, 9)))
    maps = {"holes": flags, "navigable": flags, "rotation": turns, "scale": scale, "color": colour}
    importer(flat(3, 1), *(f"--{name}={path}" for name, path in maps.items()), f"--custom=id={ids}")
    assert importer.map("holes").tolist() == importer.map("navigable").tolist() == [[0, 1, 1]]
    assert importer.map("rotation").tolist() == [[0, 0.25, 0.5]]
    assert importer.map("scale").tolist() == [[1, 2.5, 1]]
    assert importer.map("color")[:, 0, 1].tolist() == [4, 5, 6, 255]
    assert importer.map("custom_id").tolist() == [[0, 7, 2**32 - 1]]
    assert set(importer(flat(30, 10), f"--custom=id={ids}").ravel()) == {0}
    assert set(importer.map("custom_id").ravel()) == {0, 7, 2**32 - 1}
    assert not (importer.out / "holes.tif").exists()
    assert "NAME=FILE" in importer.refusal(flat(3, 1), f"--custom=../id={ids}", code=2)


@pytest.mark.parametrize(
    "layout", ["compact", "terrain3d", {"custom": [{"name": "id", "bits": 3}]}]
)
def test_control_round_trip(tmp_path, importer, layout):
    rng = np.random.default_rng(0)
    given = write_sources(tmp_path, ramp(20, 10), random_weights(20, 10, 7))
    maps = {"holes": 2, "navigable": 2, "rotation": 256, "scale": 3, "custom": 8}
    for name, most in maps.items():
        path = write_png(tmp_path / f"{name}.png", rng.integers(0, most, (10, 20), "u1"))
        given += [f"--{name}", f"id={path}" if name == "custom" else path]
    layout = layout if isinstance(layout, str) else json.dumps(layout)
    run("import", *given, "-o", tmp_path / "first")
    words = []
    for folder in (tmp_path / "first", importer.out):
        run("derive", folder), run("pack", folder, "--layout", layout, "--order", "layer")
        words.append(read_raster(folder / "control.tif"))
        if len(words) == 1:
            as_floats = write_exr(tmp_path / "control.exr", {"R": words[0].view("f4")})
            importer(given[0], "--control", as_floats, "--from-layout", layout)
    assert np.array_equal(*words) and not importer.warnings


def test_control_in_the_wrong_layout(tmp_path, importer, flat):
    control = write_tiff(tmp_path / "control.tif", np.uint32([[0x84000000]]))
    importer(flat(1, 1), "--control", control, "--from-layout", "compact")
    assert "0x80000000" in importer.warnings["unknown-control-bits"]
    assert "--from-layout" in importer.refusal(flat(1, 1), "--control", control, code=2)
