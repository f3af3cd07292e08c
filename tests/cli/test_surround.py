"""--surround: the ring of far ground, and how it meets each target's terrain."""

import json
from pathlib import Path

import numpy as np
import pytest
from mesh_files import open_edges, read_models, samples_in, twice_areas
from scipy.ndimage import map_coordinates
from support import read_raster, run, run_json, warning_ids, write_tiff

SIDE, SPACING = 240, 2


def hills():
    y, x = np.mgrid[:SIDE, :SIDE]
    rough = np.random.default_rng(0).random((SIDE, SIDE)) / 4
    return (500 + x / 3 + 30 * np.sin(x / 19) * np.cos(y / 23) + rough).astype("f4")


def build(window, *options, heights=None):
    """The source's first sample is at the origin."""
    dem = write_tiff("dem.tif", hills() if heights is None else heights)
    place = ["--window", window, "--anchor", "300001,4199999"]
    return run_json("build", dem, "-o", "t", *place, *options)


def read_ring(target):
    (ring,) = read_models(f"t/{target}/surround.glb")
    assert twice_areas(ring.points[:, [0, 2]], ring.triangles).min() > 0
    return ring


def area_of(model):
    return twice_areas(model.points[:, [0, 2]], model.triangles).sum() / 2


@pytest.mark.parametrize("options", [[], ["--tile", 30, "--lods", 2]])
@pytest.mark.parametrize("window", ["90,80,62,71", "0,81,63,70", "170,170,70,70"])
def test_the_ring_and_the_terrain_are_one_surface(window, options):
    build(window, "-t", "mesh", "--surround", 120, "--max-error", 0.3, *options)
    ring = read_ring("mesh")
    paths = Path("t/mesh").glob("terrain*lod1.glb" if options else "terrain.glb")
    models = [ring, *(model for path in paths for model in read_models(path))]
    x, y, width, height = map(int, window.split(","))
    first, last = np.array([x, y]), np.array([x + width, y + height]) - 1
    places = np.concatenate([model.points[:, [0, 2]] for model in models]) / SPACING
    low, high = places.min(0), places.max(0)
    assert np.abs(low - np.maximum(first - 60, 0)).max() <= 2
    assert np.abs(high - np.minimum(last + 60, SIDE - 1)).max() <= 2
    middles = open_edges(models).mean(1)[:, [0, 2]] / SPACING
    assert (np.minimum(middles - low, high - middles).min(1) <= 2).all()
    assert sum(map(area_of, models)) == pytest.approx(SPACING**2 * np.prod(high - low), rel=0.03)

    places = np.rint(ring.points[:, [0, 2]] / SPACING).astype(int)
    x, y, corners, weights = samples_in(places, ring.triangles)
    assert np.abs((ring.points[corners, 1] * weights).sum(1) - hills()[y, x]).max() < 3
    assert len(ring.triangles) < len(x) / 10


@pytest.mark.parametrize(
    "target, options, box",
    [
        ("terrain3d", [], (90, 80, 159, 150)),
        ("unity", [], (90, 80, 159, 150)),
        ("unreal", ["--fit", "crop"], (93, 83, 156, 146)),
        ("ogre", [], (90, 80, 159, 150)),
    ],
)
def test_the_ring_meets_an_engines_terrain(target, options, box):
    report = build("90,80,70,71", "-t", target, "--surround", 100, *options)
    ring = read_ring(target)
    assert report["targets"][target]["settings"]["surround"]["triangles"] == len(ring.triangles)
    points = open_edges([ring]).reshape(-1, 3)
    inner = points[np.abs(points[:, [0, 2]] / SPACING - [125, 115]).max(1) < 50]
    places = inner[:, [0, 2]] / SPACING
    assert [*places.min(0), *places.max(0)] == pytest.approx(box, abs=1e-3)
    assert np.abs(map_coordinates(hills(), places.T[::-1], order=1) - inner[:, 1]).max() < 0.1


def test_the_ring_has_the_colours_of_like_ground():
    build("60,60,120,120", "-t", "mesh", "--surround", 200, "--paint", "snow,height=545:")
    ring = read_ring("mesh")
    (terrain,) = read_models("t/mesh/terrain.glb")
    columns, rows = (ring.attributes["TEXCOORD_0"] * ring.color.shape[1::-1]).astype(int).T
    colors, heights = ring.color[rows, columns].astype(int), ring.points[:, 1]
    inside = hills()[60:180, 60:180]
    assert np.abs(colors[heights > 565] - terrain.color[inside > 565].mean(0)).max() < 12
    assert colors[heights < 525].max() < 190


def test_voids_beyond_the_crop_are_left_open():
    heights = hills()
    heights[70:110, 150:200] = np.nan
    build("90,80,60,70", "-t", "mesh", "--surround", 1000, heights=heights)
    ring = read_ring("mesh")
    places = np.rint(ring.points[:, [0, 2]] / SPACING).astype(int)
    x, y, _, _ = samples_in(places, ring.triangles)
    assert not np.isnan(heights[y, x]).any() and len(set(zip(x, y))) > 0.95 * (238**2 - 6200)


def test_a_crop_of_a_source_in_degrees_has_a_ring():
    write_tiff("dem.tif", hills(), (6, 1e-4, 0, 45, 0, -1e-4), 4326)
    run("build", "dem.tif", "--extent", 500, "--surround", 400, "-o", "t", "-t", "mesh")
    ring = read_ring("mesh")
    assert 640 < np.abs(ring.points[:, [0, 2]]).max(0).min() < 700
    middles = open_edges([ring, *read_models("t/mesh/terrain.glb")]).mean(1)
    assert np.abs(middles[:, [0, 2]]).max(1).min() > 640


def test_generated_ground_goes_on():
    options = ["--generate", "--feature-size", 200, "-t", "mesh"]
    run("build", *options, "--size", 240, "-o", "whole")
    crop = ["--size", 60, "--origin", "90,80", "--place", "90,80", "--surround", 70]
    run("build", *options, *crop, "-o", "t")
    x, heights, y = read_ring("mesh").points.T
    assert np.abs(read_raster("whole/height.tif")[y.astype(int), x.astype(int)] - heights).max() < 1


def test_a_source_with_nothing_beyond_is_said_to_be_so():
    dem = write_tiff("dem.tif", hills()[:50, :50])
    report = run_json("build", dem, "-o", "t", "-t", "mesh", "--surround", 500)
    assert "no-surround" in warning_ids(report) and not Path("t/mesh/surround.glb").exists()


def test_the_folder_keeps_the_far_ground_for_later_exports():
    run("import", write_tiff("dem.tif", hills()), "--extent", 99, "--surround", 99, "-o", "t")
    Path("dem.tif").unlink()
    run("export", "t", "-t", "mesh")
    assert len(read_ring("mesh").triangles) > 50
    run("check", "t")
    manifest = json.loads(Path("t/terrain.json").read_text())
    manifest["stages"]["import"]["surround"]["west"] = 9999
    Path("t/terrain.json").write_text(json.dumps(manifest))
    assert "height.surround" in run("export", "t", "-t", "mesh=other", code=3).stderr
