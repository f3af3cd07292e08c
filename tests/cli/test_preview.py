"""Pictures are read back with Pillow and compared with numpy's own decoding of the maps."""

import json

import numpy as np
import pytest
from PIL import Image
from support import (
    SAMPLE,
    random_heights,
    random_weights,
    read_atlas,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
    write_tiff,
)

WIDTH, HEIGHT, LAYERS, BLOCK = 300, 270, 5, 32
TINTS = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [250, 250, 0], [20, 40, 60]])
TINT_FLAGS = [f"--tint={i}={bytes(map(int, tint)).hex()}" for i, tint in enumerate(TINTS)]
BACKDROP = [0x16, 0x1B, 0x22]


@pytest.fixture(scope="module", name="terrain")
def built_terrain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preview")
    rng = np.random.default_rng(1)
    shape = (HEIGHT, WIDTH)
    maps = {
        "holes": (rng.random(shape) < 0.1).astype("u1") * 255,
        "navigable": (rng.random(shape) < 0.7).astype("u1") * 255,
        "rotation": rng.integers(0, 2, shape).astype("f4") / 2,
        "scale": rng.choice([1, 4.75], shape).astype("f4"),
        "color": rng.integers(0, 256, (3, *shape)).astype("u1"),
    }
    flags = [f"--{name}={write_tiff(folder / f'{name}.tif', map)}" for name, map in maps.items()]
    wet = write_tiff(folder / "wet.tif", rng.choice([0, 7], shape).astype("u1"))
    layout = json.dumps({"custom": [{"name": "wet", "bits": 3}]})
    weights = random_weights(WIDTH, HEIGHT, LAYERS)
    sources = write_sources(folder, random_heights(WIDTH, HEIGHT), weights)
    run(
        *("build", *sources, *flags, f"--custom=wet={wet}", "--layout", layout),
        *("--block", BLOCK, "--page", 256, "--maps", "height,control,weights,normal"),
        *("-o", folder / "t"),
    )
    return folder / "t"


def draw(terrain, *options, pixels=WIDTH):
    path = terrain.parent / "picture.png"
    report = run_json("preview", terrain, "-o", path, "--no-legend", "--pixels", pixels, *options)
    return np.asarray(Image.open(path)).astype(int), report


def decode(words):
    """Layers x rows x columns of shares, from words in the compact layout."""
    base, overlay, blend = words & 31, words >> 5 & 31, (words >> 10 & 63) / 63
    return np.array([(base == i) * (1 - blend) + (overlay == i) * blend for i in range(LAYERS)])


def tinted(shares):
    return np.einsum("lyx,lc->yxc", shares, TINTS)


def assert_close(picture, expected):
    assert picture.shape == expected.shape
    assert np.abs(picture - expected).max() < 0.51


def test_layers_are_the_decoded_words(terrain):
    shares = decode(read_raster(terrain / "control.tif"))
    picture, report = draw(terrain, "--show", "layers", *TINT_FLAGS)
    assert_close(picture, tinted(shares))
    listed = [key["label"].split()[-1] for key in report["legend"]["keys"]]
    assert listed == [f"{100 * share.mean():.0f}%" for share in shares]
    assert_close(draw(terrain, "--layer", 3)[0][..., 0], 255 * shares[3])


def test_weights_blend_and_error(terrain):
    words, weights = read_raster(terrain / "control.tif"), read_raster(terrain / "weights.tif")
    assert_close(draw(terrain, "--show", "weights", *TINT_FLAGS)[0], tinted(weights / 255))
    assert_close(draw(terrain, "--show", "blend")[0][..., 1], (words >> 10 & 63) * 255 / 63)
    error = np.abs(decode(words) - weights / 255).sum(0) / 2
    picture, report = draw(terrain, "--show", "error")
    assert report["mean"] == pytest.approx(error.mean(), abs=1e-6)
    assert np.corrcoef(picture.sum(2).ravel(), error.ravel())[0, 1] > 0.97


@pytest.mark.parametrize(
    "show, shift, mask",
    [("rotation", 16, 31), ("scale", 21, 15), ("holes", 25, 1), ("custom", 27, 7)],
)
def test_each_value_of_a_field_has_a_colour_of_its_own(terrain, show, shift, mask):
    values = read_raster(terrain / "control.tif") >> shift & mask
    picture, _ = draw(terrain, "--show", show)
    assert len(np.unique(values)) == 2
    assert np.array_equal((picture == picture[0, 0]).all(2), values == values[0, 0])


def test_flags_have_the_legends_colours(terrain):
    words = read_raster(terrain / "control.tif")
    picture, report = draw(terrain, "--show", "flags")
    colors = np.array([list(bytes.fromhex(key["color"][1:])) for key in report["legend"]["keys"]])
    assert_close(picture, colors[np.where(words >> 25 & 1, 2, 1 - (words >> 26 & 1))])


def test_colours_and_normals(terrain):
    color = read_raster(terrain / "color.tif")[:3].transpose(1, 2, 0)
    assert_close(draw(terrain, "--show", "color")[0], color)
    picture, _ = draw(terrain, "--show", "normal")
    assert_close(picture[:BLOCK, :BLOCK, :2], read_atlas(terrain, "normal")[0][:BLOCK, :BLOCK])


@pytest.mark.parametrize("level", [0, 1, 2, 3])
def test_a_level_shows_each_boundary_once(terrain, level):
    side = BLOCK >> level
    words = read_atlas(terrain, "control")[level]
    for axis, samples in enumerate([HEIGHT, WIDTH]):
        words = np.delete(words, np.s_[side::side], axis)
        words = words.take(range(-(-(samples - 1) * (side - 1) // (BLOCK - 1)) + 1), axis)
    options = ("--show", "layers", "--level", level, *TINT_FLAGS)
    picture, _ = draw(terrain, *options, pixels=words.shape[1])
    assert_close(picture, tinted(decode(words)))


def test_error_at_a_level_agrees_with_the_atlass_own_weights(terrain):
    pages = np.dstack([read_atlas(terrain, f"weights{i}")[2] for i in range(2)])
    weights = pages.transpose(2, 0, 1)[:LAYERS] / 255
    error = np.abs(decode(read_atlas(terrain, "control")[2]) - weights).sum(0) / 2
    # The ground has each block boundary once, and no padding.
    once = [np.delete(np.arange(length), np.s_[7::8]) for length in error.shape]
    ground = np.ix_(once[0][:62], once[1][:69])
    _, report = draw(terrain, "--show", "error", "--level", 2, "--camera", "atlas")
    assert report["mean"] == pytest.approx(error[ground].mean(), abs=0.004)
    options = ("--show", "weights", "--layer", 4, "--level", 2, "--camera", "atlas")
    assert draw(terrain, *options)[1]["mean"] == pytest.approx(weights[4][ground].mean())


def test_shares_say_what_they_are_of_and_padding_has_none(tmp_path):
    weights = np.zeros((2, 140, 140), "u1")
    weights[0, :, :63], weights[1, :, 63:] = 255, 255
    given = write_sources(tmp_path, random_heights(140, 140), weights)
    run("build", *given, "--layer-names", "west,east", "-o", tmp_path / "t")
    for options, labels, scope in [
        (["--camera", "atlas"], ["west 45%", "east 55%"], "the whole terrain, without padding"),
        (["--window", "53,0,40,9"], ["west 25%", "east 75%"], "this window"),
    ]:
        legend = draw(tmp_path / "t", "--show", "layers", *options)[1]["legend"]
        assert [key["label"] for key in legend["keys"]] == labels
        assert legend["facts"].endswith(f"Shares are of {scope}")


def test_the_atlas_view_is_the_stored_texels_under_a_grid(terrain):
    expected = tinted(decode(read_atlas(terrain, "control")[1]))
    options = ("--show", "layers", "--camera", "atlas", "--level", 1, *TINT_FLAGS)
    picture, _ = draw(terrain, *options, pixels=expected.shape[1])
    assert picture.shape == expected.shape
    changed = (np.abs(picture - expected).max(2) > 1)[:136, :150]  # less the dimmed padding
    assert list(np.flatnonzero(changed.all(0))) == list(range(16, 150, 16))
    assert not np.delete(np.delete(changed, np.s_[::16], 0), np.s_[::16], 1).any()
    assert list(picture[5, 128]) == [255, 0xD4, 0]


def test_large_is_averaged_small_is_enlarged_and_a_window_is_cut(terrain):
    full = tinted(decode(read_raster(terrain / "control.tif")))
    options = ("--show", "layers", *TINT_FLAGS)
    padded = np.pad(full, ((0, 3), (0, 1), (0, 0)), constant_values=np.nan)
    means = np.nanmean(padded.reshape(39, 7, 43, 7, 3), (1, 3))
    assert_close(draw(terrain, *options, pixels=43)[0], means)
    picture, _ = draw(terrain, *options, "--window", "250,240,50,20", pixels=160)
    assert_close(picture, full[240:260, 250:].repeat(3, 0).repeat(3, 1))


@pytest.mark.parametrize("view", ["plan", "atlas", "3d"])
def test_the_same_picture_on_any_jobs(terrain, view):
    one, many = (draw(terrain, "--camera", view, "-j", jobs, pixels=110) for jobs in (1, 5))
    assert np.array_equal(one[0], many[0]) and one[1] == many[1]


@pytest.fixture(name="cone")
def imported_cone(tmp_path):
    """Layer 0 in the north and 1 in the south; it has been imported and no more."""
    y, x = np.mgrid[-40:41, -40:41]
    weights = np.array([y < 0, y >= 0]).astype("u1") * 255
    heights = np.maximum(40 - 1.2 * np.hypot(x, y), 0).astype("f4")
    run("import", *write_sources(tmp_path, heights, weights), "-o", tmp_path / "cone")
    return tmp_path / "cone"


def test_relief_is_lit_from_the_north_west(cone):
    picture = draw(cone, "--show", "relief", pixels=81)[0].sum(2)
    assert picture[30, 30] > picture[2, 78] > picture[50, 50]
    assert abs(picture[30, 50] - picture[50, 30]) <= 3


@pytest.mark.parametrize("bearing, left, right", [(0, 2, 2), (180, 0, 0), (90, 0, 2)])
def test_the_3d_view_faces_its_bearing(cone, bearing, left, right):
    options = ("--camera", "3d", "--bearing", bearing, "--tint=0=ff0000", "--tint=1=0000ff")
    picture, _ = draw(cone, *options, pixels=200)
    assert picture.shape[1] == 200 and list(picture[0, 0]) == BACKDROP
    assert [picture[len(picture) * 3 // 4, x].argmax() for x in (60, 140)] == [left, right]


def test_the_default_picture_of_the_sample(tmp_path):
    run("build", SAMPLE, "-o", tmp_path / "hills")
    before = snapshot(tmp_path / "hills")
    report = run_json("preview", "hills/", "--pixels", 500, cwd=tmp_path)
    assert report["outputs"] == ["hills.png"] and snapshot(tmp_path / "hills") == before
    picture = np.asarray(Image.open(tmp_path / "hills.png"))
    assert list(picture.shape[1::-1]) == report["picture_size"]
    legend = {bytes(pixel).hex() for pixel in picture[-70:].reshape(-1, 3)}
    keys = report["legend"]["keys"]
    assert len(keys) >= 3 and all(key["color"][1:] in legend for key in keys)
    assert picture[:300, :300].std() > 15


@pytest.mark.parametrize("size", [(1, 1), (8, 160), (160, 1)])
def test_odd_shapes_and_gutters(tmp_path, size):
    sources = write_sources(tmp_path, random_heights(*size), random_weights(*size, 3))
    run("build", *sources, "--block", 16, "--gutter", 2, "-o", tmp_path / "t")
    for view in ["plan", "atlas", "3d"]:
        for show, level in [("shaded", 0), ("error", 3)]:
            options = ("--camera", view, "--show", show, "--level", level)
            assert max(draw(tmp_path / "t", *options, pixels=64)[0].shape) <= 64


@pytest.mark.parametrize(
    "options, code, says",
    [
        (["--show", "blend"], 3, "terrabake derive"),
        (["--level", 1], 3, "has not been run"),
        (["--show", "color"], 3, "--color"),
        (["--layer", "lava"], 2, "from 0 to 1"),
        (["--layer", 0, "--show", "height"], 2, "--show layers"),
        (["--tint", "0=red"], 2, "RRGGBB"),
        (["--window", "70,0,20,20"], 2, "81 x 81"),
        (["-o", "picture.jpg"], 2, ".png"),
    ],
)
def test_refusals_keep_the_last_picture(cone, options, code, says):
    path = cone.parent / "cone.png"
    path.write_bytes(b"earlier")
    assert says in run("preview", cone, *options, code=code, cwd=cone.parent).stderr
    assert path.read_bytes() == b"earlier"


def test_a_level_past_the_last(terrain):
    done = run("preview", terrain, "--level", 5, code=2, cwd=terrain.parent)
    assert "is 4" in done.stderr
