"""What --shape does to the ground, to its paint and to a rebuild."""

import json
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from shape_support import (
    SPACING,
    box,
    distances,
    hills,
    line,
    path_text,
    polygon,
    profile,
    shaped,
    write_vectors,
)
from support import note_ids, read_raster, run, run_json, snapshot, warning_ids, write_tiff


def steepest(heights, points):
    """In per cent."""
    return 100 * np.abs(np.diff(profile(heights, points))).max() / SPACING


def burnt(path, shape):
    """The samples inside a file's polygons, as GDAL finds them."""
    raster = gdal.Open(write_tiff("burnt.tif", np.zeros(shape, "u1")), gdal.GA_Update)
    gdal.Rasterize(raster, path, burnValues=[1])
    return raster.ReadAsArray() == 1


def layer(report, name):
    return read_raster("t/weights.tif")[[item["name"] for item in report["layers"]].index(name)]


def test_a_road_is_level_across_within_its_grade_and_ends_at_its_shoulder():
    ground, route = hills(), [(150, 10), (150, 290)]
    write_vectors("r.geojson", line(*route))
    heights, report = shaped("road=r.geojson,width=12,shoulder=16,grade=8")
    assert np.ptp(heights[10:291, 147:154], axis=1).max() < 0.02
    assert 7.9 < steepest(heights, route) < 8.02
    away = distances(ground.shape, route)
    assert (heights == ground)[away >= 11].all() and (heights != ground)[away < 10].mean() > 0.99
    for key, moved in {"largest_cut": ground - heights, "largest_fill": heights - ground}.items():
        x, y = report[key]["at"]
        assert report[key]["metres"] == pytest.approx(moved.max()) == moved[y, x]
    assert report["shapes"] == [{"kind": "road", "path": "r.geojson", "features": 1}]


def test_a_road_keeps_to_ground_that_is_gentle_enough():
    ground = (500 + 0.1 * np.mgrid[:80, :300][1]).astype("f4")
    write_tiff("dem.tif", ground)
    write_vectors("r.geojson", line((-20, 40), (100, 40), (101, 40), (320, 40)))
    assert np.abs(shaped("road=r.geojson")[0] - ground).max() < 0.02


JUNCTIONS = {
    "crossing": [[(20, 150.3), (280, 140)], [(130, 10), (171, 290)]],
    "shared point": [[(20, 150), (150, 150), (280, 140)], [(150, 150), (171, 290)]],
    "stops short": [[(20, 150), (280, 150)], [(141.5, 151.5), (171, 290)]],
    "fork": [[(150, 10), (150, 290)], [(150, 100), (175, 290)]],
    "ring": [[(100, 100), (200, 100), (200, 200), (100, 200), (100, 100)], [(150, 10), (150, 290)]],
}


@pytest.mark.parametrize("name", JUNCTIONS)
@pytest.mark.parametrize("apart", [False, True])
def test_roads_meet_at_one_height(name, apart):
    ground, routes = hills(), JUNCTIONS[name]
    write_vectors("r.geojson", *[(line(*route), {"n": i}) for i, route in enumerate(routes)])
    road = "road=r.geojson,width=10,grade=6"
    heights, _ = shaped(*([f"{road},where=n={i}" for i in (0, 1)] if apart else [road]))
    assert max(steepest(heights, route) for route in routes) < 7
    paved = np.minimum(*(distances(ground.shape, route) for route in routes)) <= 2.5
    for axis, both in enumerate([paved[1:] & paved[:-1], paved[:, 1:] & paved[:, :-1]]):
        assert np.abs(np.diff(heights, axis=axis))[both].max() < 0.4


@pytest.mark.parametrize("seed", range(4))
def test_hairpins_do_not_tear(seed):
    ground, rng = hills(), np.random.default_rng(seed)
    route = [(40 + 220 * (i % 2), 100 + 9 * i + rng.uniform(-3, 3)) for i in range(8)]
    write_vectors("r.geojson", line(*route))
    heights, _ = shaped("road=r.geojson,width=8,shoulder=20,grade=5")
    assert steepest(heights, route) < 6.5
    paved = distances(ground.shape, route) <= 2
    assert np.abs(np.diff(heights, axis=0))[paved[1:] & paved[:-1]].max() < 1
    assert np.abs(np.diff(heights, axis=0)).max() < 3.5  # the hillside alone has steps of 1.1


def test_a_pad_is_flat_at_the_mean_and_keeps_its_hole():
    ground = hills()
    outer = [(40.2, 50.1), (280.3, 30.4), (270.6, 280.2), (150.1, 200.3), (50.4, 270.7)]
    write_vectors("p.geojson", polygon(outer + outer[:1], box(100.5, 100.5, 160.5, 160.5)))
    inside = burnt("p.geojson", ground.shape)
    heights, _ = shaped("pad=p.geojson,shoulder=0")
    assert np.array_equal(heights == ground, ~inside)
    assert np.abs(heights[inside] - ground[inside].mean(dtype="f8")).max() < 1e-3
    heights, _ = shaped("pad=p.geojson,height=-3.5,shoulder=20")
    assert (heights[inside] == -3.5).all() and (heights == ground)[111:151, 111:151].all()
    assert (np.diff(heights[130, 100:112]) > 0).all()


def test_a_pad_stays_flat_under_its_neighbours_shoulder():
    hills()
    sites = [(polygon(box(50, y, 90, y + 20)), {"z": z}) for y, z in ((50, 880), (73, 850))]
    heights, _ = shaped(f"pad={write_vectors('p.gpkg', *sites)},height=@z,shoulder=30")
    assert (heights[50:71, 50:91] == 880).all() and (heights[73:94, 50:91] == 850).all()


def test_a_lake_has_a_level_shore_a_bed_and_islands():
    ground, shore = hills(), box(40, 40, 270, 270)
    write_vectors("l.geojson", polygon(shore, box(120, 120, 180, 180)))
    heights, _ = shaped("lake=l.geojson,depth=5,shoulder=12,height=800")
    assert (heights[distances(ground.shape, shore) == 0] == 800).all()
    assert (heights[46:115, 46:265] == 795).all() and (heights[41:120, 41:270] < 800).all()
    assert (heights == ground)[126:175, 126:175].all()
    write_vectors("m.geojson", polygon(shore))
    level = shaped("lake=m.geojson")[0][40, 100]
    assert level == pytest.approx(profile(ground, shore).mean(), abs=0.01)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_river_never_climbs(backwards):
    ground = hills()
    main = [(20, 20), (200, 40), (60, 120), (250, 160), (240, 290)]
    brook = [(280, 10), (280, 100), (155, 140)]
    parts = [main[:3], main[2:], brook]
    write_vectors("w.geojson", *[line(*(part[::-1] if backwards else part)) for part in parts])
    heights, report = shaped("river=w.geojson,width=14,depth=2")
    assert ("river-reversed" in note_ids(report)) == backwards
    for route in (main, brook + main[3:]):
        bed = profile(heights, route)
        assert np.diff(profile(ground, route)).max() > 0.3
        assert (bed - np.minimum.accumulate(bed)).max() < 0.03
    assert heights[20, 20] == pytest.approx(ground[20, 20] - 2, abs=0.01)
    assert heights[16, 20] > heights[20, 20] + 1.9


def test_shapes_apply_in_order():
    hills()
    write_vectors("p.geojson", polygon(box(100, 100, 200, 200)))
    write_vectors("w.geojson", line((150, 120), (150, 290)))
    pad, river = "pad=p.geojson,height=830", "river=w.geojson,depth=2"
    assert shaped(pad, river)[0][150, 150] == pytest.approx(828)
    assert shaped(river, pad)[0][150, 150] == 830


def test_layers_masks_and_holes_lie_where_the_features_do():
    ground, route = hills(), [(10, 20), (290, 200)]
    farm = polygon(box(200.3, 20.3, 280.3, 90.3), box(220.3, 40.3, 240.3, 60.3))
    write_vectors("p.geojson", farm)
    write_vectors("r.geojson", line(*route))
    write_vectors("d.geojson", "POINT" + line((50, 250))[10:])
    heights, report = shaped(
        "paint=r.geojson,width=10,shoulder=12,layer=track",
        "paint=p.geojson,mask=farm",
        "paint=d.geojson,width=21,mask=Farm",
        "hole=p.geojson",
        options=["--base-layer", "grass", "--paint", "wheat,mask=farm"],
    )
    inside, away = burnt("p.geojson", ground.shape), distances(ground.shape, route)
    assert np.array_equal(heights, ground) and report["largest_cut"] is None
    assert np.array_equal(read_raster("t/holes.tif") > 0, inside)
    dot = np.hypot(*(np.mgrid[:300, :300] - np.array([250, 50])[:, None, None])) < 5.25
    assert (layer(report, "wheat") > 127).sum() > 4000
    assert ((layer(report, "wheat") > 127) != (inside | dot)).sum() <= 4
    track = layer(report, "track")
    assert (track[away <= 2.5] == 255).all() and (track[away >= 8.5] == 0).all()
    assert np.abs(track[np.abs(away - 5.5) < 0.05] - 127.5).max() < 5


def test_a_layer_is_painted_over_given_weights_and_the_shore():
    hills()
    write_tiff("splat.tif", np.full((2, 300, 300), 100, "u1"))
    write_vectors("r.geojson", line((0, 100), (299, 100)))
    _, report = shaped("road=r.geojson,layer=tar,mask=x", options=["--weights", "a,b=splat.tif"])
    assert [item["name"] for item in report["layers"]] == ["a", "b", "tar"]
    assert (layer(report, "tar")[99:102] == 255).all() and not layer(report, "tar")[103:].any()
    assert "shape-mask-unused" in note_ids(report)
    write_vectors("m.shp", "LINESTRING(0 20,99 20)", epsg=None)
    flags = ["--size", 64, "--spacing", 1, "--relief", 50, "--sea", 49]
    report = run_json("generate", *flags, "--shape", "road=m.shp,layer=tar", "-o", "t")
    assert (layer(report, "tar")[20] == 255).all() and layer(report, "sand")[40].min() > 0


def test_a_road_crosses_voids():
    ground, route = hills(), [(20, 150), (280, 150)]
    ground[120:180, 100:200] = np.nan
    write_tiff("dem.tif", ground)
    write_vectors("r.geojson", line(*route))
    for policy in ("fill", "hole", "800"):
        heights, _ = shaped("road=r.geojson,grade=5", options=["--voids", policy])
        assert np.isfinite(heights).all() and steepest(heights, route) < 5.05
    write_vectors("p.geojson", polygon(box(130, 140, 150, 160)))
    assert warning_ids(shaped("pad=p.geojson")[1]) == ["shape-on-voids"]


def write_town():
    rng = np.random.default_rng(3)
    write_vectors("r.geojson", *[line(*rng.uniform(-20, 320, (4, 2))) for _ in range(8)])
    write_vectors("w.geojson", line((10, 5), (290, 150), (100, 295)))
    write_vectors("p.geojson", polygon([(100, 100), (200.5, 90), (170, 220), (100, 100)]))
    shapes = ["river=w.geojson,layer=water", "pad=p.geojson", "road=r.geojson,layer=tar"]
    return [word for shape in shapes for word in ("--shape", shape)]


def test_windows_threads_and_commands_agree():
    hills()
    flags = ["dem.tif", *write_town(), "--height-range", "700:950"]
    run("import", *flags, "-j", 1, "-o", "whole")
    run("import", *flags, "-j", 3, "-o", "again")
    assert snapshot("whole") == snapshot("again")
    run("import", *flags, "--window", "131,77,120,190", "-o", "part")
    for name in ("height.tif", "weights.tif"):
        whole = read_raster(f"whole/{name}")
        assert np.array_equal(read_raster(f"part/{name}"), whole[..., 77:267, 131:251])
    run("convert", *[word.split(",layer")[0] for word in flags[:-2]], "out.tif")
    assert np.array_equal(read_raster("out.tif"), read_raster("whole/height.tif"))


def test_windows_of_a_generated_world_agree():
    write_vectors("r.geojson", "LINESTRING" + path_text([(-90, -40), (300, 150)]), epsg=None)
    flags = ["generate", "--spacing", 2, "--feature-size", 100, "--shape", "road=r.geojson"]
    assert run_json(*flags, "--size", 200, "--origin=-50,-50", "-o", "a")["largest_cut"]
    run(*flags, "--size", 60, "--origin", "20,10", "-o", "b")
    assert np.array_equal(read_raster("b/height.tif"), read_raster("a/height.tif")[60:120, 70:130])
    far = run_json(*flags, "--size", 20, "--origin", "9000,0", "-o", "c")
    assert warning_ids(far) == ["shape-outside"]


@pytest.mark.parametrize("kind", ["road", "river", "pad", "lake", "paint", "hole"])
def test_moving_one_feature_redoes_only_its_tiles(kind):
    hills(700, 600)
    draw = (lambda ring: line(*ring[:3])) if kind in ("road", "river") else polygon
    flags = ["build", "dem.tif", "--shape", f"{kind}=f.shp,layer=x", "--height-range", "500:990"]
    others = [draw(box(300, 300, 650, 560)), draw(box(300, 20, 400, 90))]
    write_vectors("f.shp", draw(box(40, 40, 120, 130)), *others)
    run(*flags, "-o", "t")
    Path("f.shp").unlink()
    write_vectors("f.shp", draw(box(50, 45, 130, 160)), *others)
    steps = run_json(*flags, "--explain", "-o", "t")["explain"]
    work = {step["step"]: step["redone"] for step in steps}
    assert work["height.tif"] == (kind not in ("paint", "hole")) and work["weights.tif"] <= 4
    run(*flags, "-o", "fresh")
    assert snapshot("t") == snapshot("fresh")


def test_a_recipe_names_its_files_from_where_it_lies():
    hills()
    for folder in ("maps", "recipes"):
        Path(folder).mkdir()
    write_vectors("maps/r,1.shp", (line((20, 20), (200, 90)), {"name": "a,width=1", "w": 9}))
    shape = "road=maps/r,1.shp,where=name IN ('a,width=1','b/c'),width=@w"
    run("build", "dem.tif", "--shape", shape, "--save-recipe", "recipes/r.json", "-o", "t")
    recipe = json.loads(Path("recipes/r.json").read_text())
    assert recipe["shape"] == [shape.replace("maps/", "../maps/")]
    run("build", "r.json", "-o", "../u", "--depfile", "../u.d", cwd="recipes")
    assert snapshot("t") == snapshot("u") and "1.dbf" in Path("u.d").read_text()
    recorded = json.loads(Path("t/terrain.json").read_text())["stages"]["import"]["options"]
    assert recorded["shape"] == [shape.replace("maps/", "")]
