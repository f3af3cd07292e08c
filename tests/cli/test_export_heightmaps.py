"""Unity, Unreal, Vixen and plain images. tests/clients puts them through the engines' formulas."""

import numpy as np
import pytest
from engines import export, import_terrain, read_vixen
from osgeo import gdal
from support import (
    UTM,
    note_ids,
    random_heights,
    random_weights,
    read_atlas,
    read_raster,
    run,
    run_json,
    warning_ids,
    write_tiff,
)

HEIGHTS, WEIGHTS = random_heights(150, 70), random_weights(150, 70, 5)
HOLES = np.random.default_rng(1).random(HEIGHTS.shape) < 0.02
LOW, HIGH = float(HEIGHTS.min()), float(HEIGHTS.max())
STEPS = np.round((HEIGHTS.astype(float) - LOW) * 65535 / (HIGH - LOW))


@pytest.fixture
def terrain(tmp_path):
    holes = write_tiff(tmp_path / "holes.tif", HOLES.astype("u1") * 255)
    return import_terrain(tmp_path, HEIGHTS, WEIGHTS, "--holes", holes)


def join(tiles, shared):
    """Rows of tiles, north first, as one image; shared edges must be equal."""

    def along(parts, axis):
        for first, second in zip(parts, parts[1:]):
            assert not shared or np.array_equal(first.take(-1, axis), second.take(0, axis))
        rest = [np.delete(part, range(shared), axis) for part in parts[1:]]
        return np.concatenate([parts[0], *rest], axis)

    return along([along(row, -1) for row in tiles], -2)


def padded(array, shape, **fill):
    return np.pad(array, [(0, a - b) for a, b in zip(shape, array.shape)], **fill)


def test_unity_tiles(terrain):
    assert export(terrain, "unity", "--tile", 65, "--fit", "pad")["settings"]["tiles"] == [3, 2]

    def tiles(read, name):
        return [[read(terrain / "unity" / name.format(x, y)) for x in range(3)] for y in (1, 0)]

    heights = tiles(lambda path: np.fromfile(path, "<u2").reshape(65, 65)[::-1], "height_{}_{}.raw")
    assert np.array_equal(join(heights, 1), padded(STEPS, (129, 193), mode="edge"))
    holes = padded(HOLES, (129, 193), constant_values=True)
    missing = holes[1:, 1:] | holes[1:, :-1] | holes[:-1, 1:] | holes[:-1, :-1]
    assert np.array_equal(join(tiles(read_raster, "holes_{}_{}.png"), 0), 255 * ~missing)
    maps = [join(tiles(read_raster, f"alphamap{i}_{{}}_{{}}.png"), 1) for i in (0, 1)]
    assert maps[0].shape == (4, 127, 190) and not maps[1][1:].any()
    assert (np.concatenate(maps).sum(0) == 255).all()


def test_unity_alphamap_texels_span_the_tile(tmp_path):
    y, x = np.mgrid[:33, :33]
    weights = np.array([4 * x, 3 * y, 255 - 4 * x - 3 * y], "u1")
    terrain = import_terrain(tmp_path, random_heights(33, 33), weights)
    assert "fitted" not in note_ids(export(terrain, "unity"))
    y, x = np.mgrid[:32, :32] * 32 / 31
    assert np.abs(read_raster(terrain / "unity/alphamap0_0_0.png")[:2] - [4 * x, 3 * y]).max() <= 1


@pytest.mark.parametrize(
    "target, size, fit, expected",
    [
        ("unreal", (1024, 513), "resample", [1009, 505]),
        ("unreal", (1100, 253), "crop", [1009, 253]),
        ("unreal", (256, 511), "pad", [256, 511]),
        ("unity", (600, 600), "crop", [513, 513]),
        ("unity", (769, 257), "resample", [769, 257]),
        ("unity", (500, 120), "resample", [513, 129]),
    ],
)
def test_chosen_sizes(tmp_path, target, size, fit, expected):
    terrain = import_terrain(tmp_path, np.zeros(size[::-1], "f4"), np.ones((1, *size[::-1]), "u1"))
    report = export(terrain, target, "--fit", fit)
    assert report["settings"]["size"] == expected
    assert ("fitted" in note_ids(report)) == (list(size) != expected)


@pytest.mark.parametrize("tiling", [[], ["--tile", 64], ["--tile", 60, "--abut"]])
def test_unreal_maps(terrain, tiling):
    settings = export(terrain, "unreal", "--fit", "pad", *tiling)["settings"]
    across, down = settings.get("tiles", (1, 1))
    shape, shared = settings["size"][::-1], int(settings.get("shared_edges", 0))

    def read(stem):
        name = stem + ("_x{}_y{}.png" if tiling else ".png")
        rows = [[name.format(x, y) for x in range(across)] for y in range(down)]
        tiles = [[read_raster(terrain / "unreal" / name) for name in row] for row in rows]
        assert len({tile.shape for row in tiles for tile in row}) == 1
        return join(tiles, shared)

    quads = settings["section_quads"] * settings["sections_per_component"]
    assert (shape[0] - 1) % quads == (shape[1] - 1) % quads == 0 and (across > 1) == bool(tiling)
    assert np.array_equal(read("height"), padded(STEPS, shape, mode="edge"))
    assert np.array_equal(read("visibility"), 255 * padded(HOLES, shape, constant_values=True))
    for layer, weights in enumerate(WEIGHTS):
        stem = next(terrain.glob(f"unreal/layer_0{layer}*")).stem.split("_x")[0]
        assert np.array_equal(read(stem), padded(weights, shape, mode="edge"))


def test_resampled_layers_sum_to_255(terrain):
    export(terrain, "unreal")
    layers = [read_raster(path) for path in terrain.glob("unreal/layer*")]
    assert len(layers) == 5 and (np.sum(layers, 0) == 255).all()


def test_clamped_heights_are_counted(tmp_path):
    terrain = import_terrain(tmp_path, HEIGHTS, WEIGHTS, "--height-range", "850:950")
    report = export(terrain, "images")
    assert warning_ids(report) == ["heights-clamped"]
    assert report["warnings"][0]["message"].startswith(f"{(abs(HEIGHTS - 900) > 50).sum()} ")
    export(terrain, "images", "--strict", code=1)


def test_vixen(terrain):
    assert "vixen-rescales" in note_ids(export(terrain, "vixen", "--tile", 32))
    file = read_vixen(terrain / "vixen/terrain.vxterrain")
    assert file["metres"].shape == (94, 156) and file["spacing"] == 2
    assert np.abs(file["metres"][:70, :150] - HEIGHTS).max() <= file["step"] / 2 + 1e-9
    assert np.array_equal(file["weights"][:, :70, :150], WEIGHTS)
    assert np.array_equal(file["holes"], padded(HOLES, (94, 156), constant_values=True))


def test_vixen_compensation_cancels_the_loaders_rescaling(terrain):
    export(terrain, "vixen", "--vixen-compensate")
    planes = read_vixen(terrain / "vixen/terrain.vxterrain")["weights"][:, :70, :150]
    loaded = np.zeros(planes.shape)
    for layer, plane in enumerate(planes):
        loaded *= 1 - plane / 255
        loaded[layer] = plane
    assert np.abs(loaded - WEIGHTS).max() < 2


def test_images_of_the_imported_maps(terrain):
    assert list(export(terrain, "images")["settings"]["images"]) == [
        "height",
        "holes",
        "weights0",
        "weights1",
    ]
    assert np.array_equal(read_raster(terrain / "images/height.png"), STEPS)
    assert np.array_equal(read_raster(terrain / "images/weights0.png"), WEIGHTS[:4])
    assert np.array_equal(read_raster(terrain / "images/holes.png"), 255 * HOLES)


def test_geotiff_tiles_lie_in_their_places(terrain):
    export(terrain, "images", "--image-format", "geotiff", "--tile", 64, "--images", "height")
    paths = [[terrain / f"images/height_{x}_{y}.tif" for x in range(3)] for y in range(2)]
    assert np.array_equal(join([list(map(read_raster, row)) for row in paths], 1), HEIGHTS)
    place = gdal.Open(str(paths[1][2])).GetGeoTransform()
    assert place == (UTM[0] + 2 * 126, 2, 0, UTM[3] - 2 * 63, 0, -2)


def test_exr_keeps_metres(terrain, tmp_path):
    export(terrain, "images", "--image-format", "exr", "--images", "height,weights")
    images = terrain / "images"
    weights = ["--weights", images / "weights0.exr", "--weights", images / "weights1.exr"]
    run("import", images / "height.exr", *weights, "--alpha", "layer", "-o", tmp_path / "back")
    assert np.array_equal(read_raster(tmp_path / "back/height.tif"), HEIGHTS)
    assert np.array_equal(read_raster(tmp_path / "back/weights.tif")[:5], WEIGHTS)


def test_normals_are_made_before_cutting(terrain):
    export(terrain, "images", "--images", "normal", "--tile", 50, "--abut")
    names = [[f"images/normal_{x}_{y}.png" for x in range(3)] for y in range(2)]
    normals = join([[read_raster(terrain / name) for name in row] for row in names], 0)
    south, east = np.gradient(HEIGHTS.astype(float), 2)
    true = np.array([-east, south, np.ones_like(east)]) / np.sqrt(east**2 + south**2 + 1)
    error = np.abs(normals / 127.5 - 1 - true)[:, 1:-1, 1:-1]
    assert error[:2].max() < 0.005 and error[2].max() < 0.03


def test_control_words_and_atlas_levels(terrain):
    assert "terrabake derive" in export(terrain, "images", "--images", "control", code=3)["error"]
    for stage in (["derive"], ["pack"], ["atlas", "--block", 16, "--page", 64], ["mips"]):
        run(stage[0], terrain, *stage[1:])
    export(terrain, "images", "--images", "control", "--image-format", "raw")
    words = read_raster(terrain / "control.tif")
    assert (terrain / "images/control.raw").read_bytes() == words.tobytes()
    export(terrain, "images", "--level", 2)
    heights = read_raster(terrain / "images/height_level2.png")
    assert np.array_equal(heights, read_atlas(terrain, "height")[2])
    rgba = np.moveaxis(read_raster(terrain / "images/control_level2.png"), 0, -1)
    assert rgba.tobytes() == read_atlas(terrain, "control")[2].tobytes()
    assert "levels 0 to 3" in export(terrain, "images", "--level", 4, code=2)["error"]


@pytest.mark.parametrize("side, tile", [(1100, 1024), (600, 500), (1009, 512), (200, 100)])
def test_abutting_tiles_keep_near_the_terrain_size(side, tile):
    given = ["--generate", "--size", side, "--target", "unreal", "--tile", tile, "--abut"]
    written = run_json("build", *given, "-o", "t")["targets"]["unreal"]["settings"]["size"]
    assert all(0.95 * side <= length <= 1.25 * side for length in written), written


def test_images_of_a_terrain_that_came_from_terrain3d(terrain, tmp_path):
    export(terrain, "terrain3d", "-o", tmp_path / "regions")
    run("import", *(tmp_path / "regions").glob("*.res"), "-o", tmp_path / "back")
    assert {"height", "holes"} <= set(export(tmp_path / "back", "images")["settings"]["images"])
