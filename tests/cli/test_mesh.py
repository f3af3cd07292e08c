"""--target mesh, against every sample of the terrain."""

from pathlib import Path

import numpy as np
import pytest
from mesh_files import (
    degrees_between,
    measure,
    on_grid,
    open_edges,
    read_models,
    shade,
    texels_at,
    true_normals,
)
from PIL import Image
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

SPACING = 2
ROUNDING = 1e-9


def build(heights, *options, holes=None):
    arguments = [write_tiff("dem.tif", heights), "-o", "t", "--target", "mesh", *options]
    if holes is not None:
        arguments += ["--holes", write_tiff("holes.tif", holes.astype("u1") * 255)]
    return run_json("build", *arguments)


def settings(report):
    return report["targets"]["mesh"]["settings"]


def models(pattern="*.glb"):
    return [model for path in sorted(Path("t/mesh").glob(pattern)) for model in read_models(path)]


def rough_ground(rng, width, height):
    kinds = [
        random_heights(width, height, rng.integers(99)),
        rng.integers(0, 5, (height, width)),
        np.round(random_heights(width, height) / 9) * 9 - 2000,
        (rng.random((height, width)) < 0.01) * 300,
    ]
    return kinds[rng.integers(len(kinds))].astype("f4")


def ragged_holes(rng, width, height):
    holes = rng.random((height, width)) < rng.choice([0, 0.002, 0.1])
    for _ in range(4):
        x, y = rng.integers(0, (width, height))
        holes[y : y + rng.integers(1, height // 2 + 2), x : x + rng.integers(1, width // 2 + 2)] = 1
    holes[:2, :2] = False
    return holes


@pytest.mark.parametrize("seed", range(24))
def test_every_sample_is_within_the_error(seed):
    rng = np.random.default_rng(seed)
    width, height = rng.permutation([rng.choice([2, 3, 258, 300]), rng.integers(2, 90)])
    heights = rough_ground(rng, width, height)
    holes = ragged_holes(rng, width, height) if seed % 2 else None
    error = rng.choice([1e-3, 0.5, 0.9, 2, 30])
    tiles = ["--tile", rng.integers(17, 70)] if seed % 3 == 0 else []
    said = settings(build(heights, "--max-error", error, *tiles, holes=holes))
    found = models()
    worst = measure(found, heights, SPACING, holes)
    assert worst <= said["error"] + 1e-5 and worst <= error + ROUNDING
    assert holes is not None or said["error"] == pytest.approx(worst, abs=1e-5)
    assert said["triangles"] == sum(len(model.triangles) for model in found)


def test_a_plane_is_two_triangles_and_a_square_hole_adds_six():
    y, x = np.mgrid[:60, :80]
    plane = (3 * x + y).astype("f4")
    assert settings(build(plane))["triangles"] == 2
    holes = (abs(x - 40) < 12) & (abs(y - 30) < 12)
    assert settings(build(plane, holes=holes))["triangles"] == 8


def test_the_error_that_is_chosen_is_said():
    heights = random_heights(90, 70)
    report = build(heights)
    assert "mesh-error" in note_ids(report) and settings(report)["max_error"] == 0.5
    assert 0.45 < measure(models(), heights, SPACING) <= 0.5
    assert settings(build(heights / 100))["max_error"] == 0.005
    assert "mesh-error" not in note_ids(build(heights, "--max-error", 1))


@pytest.mark.parametrize("budget, options", [(40, []), (3000, []), (9000, ["--tile", 65])])
def test_a_budget_of_triangles_is_nearly_spent(budget, options):
    heights = random_heights(280, 100)
    said = settings(build(heights, "--max-triangles", budget, *options))
    assert 0.9 * budget <= sum(len(model.triangles) for model in models()) <= budget
    assert said["error"] == pytest.approx(measure(models(), heights, SPACING), rel=1e-6)


def test_a_budget_beyond_need_gives_the_exact_surface():
    heights = random_heights(20, 20)
    build(heights, "--max-triangles", 1000000)
    assert measure(models(), heights, SPACING) <= 1e-5


@pytest.mark.parametrize(
    "options, words",
    [
        ("--max-triangles 9 --tile 17", "need 32"),
        ("--max-triangles 900 --max-error 1", "give one"),
        ("--tint moss=123456", 'no layer "moss"'),
    ],
)
def test_what_cannot_be_done_is_refused(options, words):
    dem = write_tiff("dem.tif", random_heights(65, 65))
    assert words in run("build", dem, "-o", "t", "-t", "mesh", *options.split(), code=2).stderr
    assert not Path("t").exists()


def test_ground_that_is_all_hole_has_no_file():
    holes = np.zeros((33, 65), bool)
    holes[:, 32:] = True
    build(random_heights(65, 33), "--tile", 33, holes=holes)
    assert [path.name for path in Path("t/mesh").glob("*.glb")] == ["terrain_0_0.glb"]
    report = build(random_heights(65, 33), holes=np.ones_like(holes))
    assert "no-triangles" in warning_ids(report) and not models()


@pytest.mark.parametrize("error", [0.7, 2.5])
def test_any_levels_of_neighbouring_tiles_share_their_edges(error):
    heights = random_heights(620, 45)
    said = settings(build(heights, "--tile", 300, "--lods", 3, "--max-error", error))
    suffixes = ["", "_lod1", "_lod2"]
    for level, suffix in enumerate(suffixes):
        worst = measure(models(f"terrain_?_0{suffix}.glb"), heights, SPACING)
        assert 0.9 * error * 2**level < worst <= error * 2**level
    counts = [level["triangles"] for level in said["levels"]]
    assert counts == sorted(set(counts), reverse=True)
    for choice in ([0, 0, 0], [0, 2, 1], [2, 1, 0]):
        mixed = [models(f"terrain_{x}_0{suffixes[level]}.glb")[0] for x, level in enumerate(choice)]
        middles = np.abs(open_edges(mixed).mean(1))
        assert ((middles[:, 0] == 619) | (middles[:, 2] == 44)).all()


def test_tiles_meet_round_holes():
    rng = np.random.default_rng(5)
    holes = ragged_holes(rng, 100, 100) | (rng.random((100, 100)) < 0.02)
    heights = random_heights(100, 100)
    build(heights, "--tile", 34, "--max-error", 5, holes=holes)
    found = models()
    edges = open_edges(found)
    present = np.pad(~(holes[:-1, :-1] | holes[1:, :-1] | holes[:-1, 1:] | holes[1:, 1:]), 1)
    outline = np.abs(np.diff(present, axis=0)).sum() + np.abs(np.diff(present, axis=1)).sum()
    assert np.abs(edges[:, 0] - edges[:, 1])[:, [0, 2]].sum() == SPACING * outline


def test_the_order_suits_a_vertex_cache():
    build(random_heights(150, 150))
    (model,) = models()
    cache, misses = [], 0
    for vertex in model.triangles.ravel():
        if vertex not in cache:
            cache, misses = [vertex, *cache[:15]], misses + 1
    assert misses / len(model.triangles) < 0.8
    _, first_uses = np.unique(model.triangles, return_index=True)
    assert (np.diff(first_uses) > 0).all()


@pytest.mark.parametrize("options", [[], ["--tile", 50]])
def test_a_coarse_mesh_is_lit_and_coloured_as_the_terrain_is(options):
    heights, weights = random_heights(130, 90) / 4, random_weights(130, 90, 3)
    tints = np.array([[255, 0, 0], [0, 128, 0], [16, 32, 240]])
    run("import", *write_sources(".", heights, weights), "-o", "t")
    options = [*options, "--tint", "0=ff0000", "--tint", "1=008000", "--tint", "2=1020f0"]
    run("export", "t", "-t", "mesh", "--max-error", 3, *options)
    normals, colors = true_normals(heights, SPACING), np.moveaxis(weights, 0, -1) @ tints / 255
    for model in models():
        places = on_grid(model.points, heights.shape, SPACING)
        x, y, color, normal = shade(model, places)
        assert degrees_between(normal, normals[y, x]).max() < 1.5
        assert np.abs(color - colors[y, x]).max() <= 0.5
        at_vertices = normals[places[:, 1], places[:, 0]]
        assert degrees_between(model.attributes["NORMAL"], at_vertices).max() < 1


def test_a_colour_map_is_used_before_tints():
    color = np.random.default_rng(0).integers(0, 256, (40, 50, 3), "u1")
    Image.fromarray(color).save("color.png")
    report = build(random_heights(50, 40), "--color", "color.png", "--tint", "0=ff0000")
    assert np.array_equal(models()[0].color, color)
    assert any("--tint" in note["message"] for note in report["notes"])


def test_the_uvs_fit_the_exported_images():
    heights, weights = random_heights(100, 70), random_weights(100, 70, 4)
    run("import", *write_sources(".", heights, weights), "-o", "t")
    run("export", "t", "-t", "mesh", "-t", "images", "--tile", 41, "--images", "weights")
    run("export", "t", "-t", "images=whole", "--images", "weights")
    (whole,) = (np.asarray(Image.open(path)) for path in Path("whole").glob("*.png"))
    for model in models():
        (path,) = Path("t/images").glob(f"*{model.name.removeprefix('terrain')}.png")
        x, y = on_grid(model.points, heights.shape, SPACING).T
        for image, name in ((np.asarray(Image.open(path)), "TEXCOORD_0"), (whole, "TEXCOORD_1")):
            assert np.array_equal(texels_at(image, model.attributes[name]), weights[:, y, x].T)


def test_a_long_terrain_is_one_file_of_parts_that_meet():
    heights = random_heights(4200, 6)
    build(heights, "--max-error", 2)
    parts = read_models("t/mesh/terrain.glb")
    assert len(parts) == 5 and measure(parts, heights, SPACING) <= 2
    middles = np.abs(open_edges(parts).mean(1))
    assert ((middles[:, 0] == 4199) | (middles[:, 2] == 5)).all()


def test_the_collider_is_coarser_and_has_the_holes():
    heights = random_heights(120, 80)
    holes = np.zeros(heights.shape, bool)
    holes[30:40, 55:70] = True
    said = settings(build(heights, "--collider", "--max-error", 1, "--tile", 64, holes=holes))
    colliders = [model for model in models() if model.name.endswith("-colonly")]
    assert len(colliders) == 4 and 1 < measure(colliders, heights, SPACING, holes) <= 2
    assert said["collider"]["triangles"] < 0.6 * said["triangles"]


def test_the_place_is_followed():
    heights = random_heights(30, 20)
    corners = {"--place 100,-7": (100, -7), "--anchor 299001,4200499": (1000, 500)}
    for options, corner in corners.items():
        build(heights, *options.split())
        assert tuple(models()[0].points.min(0)[[0, 2]]) == corner


def tiles_redone(report):
    (work,) = (work for work in report["explain"] if work["step"] == "mesh")
    return work["redone"]


def test_an_edit_redoes_its_tiles_and_gives_the_bytes_of_a_clean_build():
    heights = random_heights(600, 130)
    options = ["--tile", 129, "--lods", 2, "--max-error", 3, "--explain"]
    assert tiles_redone(build(heights, *options, "--jobs", 3)) == 20
    heights[60, 300] = 900
    assert tiles_redone(build(heights, *options)) == 2
    Path("t/mesh/terrain_0_0.glb").unlink()
    assert tiles_redone(build(heights, *options)) == 1
    rebuilt = snapshot("t/mesh")
    Path("t").rename("earlier")
    build(heights, *options, "--jobs", 1)
    assert snapshot("t/mesh") == rebuilt
    run("check", "t")


def test_tiles_are_not_kept_on_the_word_of_another_export():
    heights = random_heights(70, 70)
    build(heights, "--tile", 40, "--max-error", 9)
    run("export", "t", "-t", "mesh=other", "--tile", 40, "--max-error", 1)
    run("export", "t", "-t", "mesh", "--tile", 40, "--max-error", 1)
    assert snapshot("t/mesh") == snapshot("other")


def test_convert_makes_the_same_mesh_in_one_step():
    heights = random_heights(70, 50)
    heights[20:25, 30:33] = np.nan
    options = ["--max-error", 1.5, "--voids", "hole"]
    said = settings(build(heights, *options))
    report = run_json("convert", "dem.tif", "out.glb", *options)
    assert Path("out.glb").read_bytes() == Path("t/mesh/terrain.glb").read_bytes()
    assert report["mesh"]["triangles"] == said["triangles"]
    assert ".glb" in run("convert", "dem.tif", "out.png", "--max-error", 1, code=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["dem.tif", "out.glb", "t"]
