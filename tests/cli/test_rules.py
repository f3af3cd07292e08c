"""Rules, against a numpy restatement of docs/rules.md and shapes whose answers are known."""

import json

import numpy as np
import pytest
from osgeo import gdal
from support import (
    SAMPLE,
    manifest,
    note_ids,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    snapshot,
    warning_ids,
    write_sources,
    write_tiff,
)

GROUND = {"layer": "ground"}


@pytest.fixture(name="paint")
def painter(tmp_path):
    """Imports heights with the given rules, and gives the weights."""

    def paint(heights, rules, *options, spacing=2, corner=(300000, 4200000)):
        transform = (corner[0], spacing, 0, corner[1], 0, -spacing)
        dem = write_tiff(tmp_path / "dem.tif", heights.astype("f4"), transform)
        text = rules if isinstance(rules, str) else json.dumps(rules)
        run("import", dem, "--rules", text, *options, "-o", tmp_path / "t")
        weights = read_raster(tmp_path / "t" / "weights.tif").reshape(-1, *heights.shape)
        assert (weights.sum(0) == 255).all()
        return weights.astype(int)

    return paint


def names(folder):
    return [layer["name"] for layer in manifest(folder)["layers"]]


def step(values, edge, soft):
    t = np.clip((values - edge) / soft + 0.5, 0, 1)
    return t * t * (3 - 2 * t)


def measures(heights, spacing, reach):
    heights = heights.astype("f8")
    south, east = np.gradient(heights, spacing)
    wide = np.pad(heights, reach, mode="reflect", reflect_type="odd")
    slant = round(reach / 2**0.5)
    ring = [(reach, 0), (-reach, 0), (0, reach), (0, -reach)]
    ring += [(x, y) for x in (slant, -slant) for y in (slant, -slant)]
    falls = [
        (wide - np.roll(wide, offset, (0, 1)))[reach:-reach, reach:-reach] / np.hypot(*offset)
        for offset in ring
    ]
    return {
        "height": heights,
        "slope": np.degrees(np.arctan(np.hypot(east, south))),
        "aspect": np.degrees(np.arctan2(-east, south)) % 360,
        "curvature": np.degrees(np.arctan(np.mean(falls, 0) / spacing)),
        "north": south / (np.hypot(east, south) + 0.1),
    }


def cover(rule, known):
    share = rule.get("opacity", 1)
    for measure in rule.keys() & known.keys():
        edges = rule[measure]
        shifts = edges.get("shift", {}).items()
        values = known[measure] - sum(amount * known[by] for by, amount in shifts)
        if measure == "aspect":
            half = (edges["max"] - edges["min"]) % 360 / 2
            turn = np.abs((values - edges["min"] - half + 180) % 360 - 180)
            share *= step(turn, half, -edges["soft"]) * step(known["slope"], 1, 2)
        else:
            share *= step(values, edges["min"], edges["soft"])
            share *= step(values, edges["max"], -edges["soft"])
    return share


def random_rule(rng):
    spans = {"height": (820, 980), "slope": (5, 80), "aspect": (0, 360), "curvature": (-15, 15)}
    rule = {"layer": f"l{rng.integers(4)}", "opacity": rng.choice([1, 0.6])}
    for measure in rng.choice(list(spans), rng.integers(1, 3), replace=False):
        edges = rng.uniform(*spans[measure], 2)
        low, high = edges if measure == "aspect" else np.sort(edges)
        shift = {"north": rng.uniform(-9, 9), "curvature": rng.uniform(-1, 1)}
        rule[measure] = {"min": low, "max": high, "soft": rng.uniform(4, 30), "shift": shift}
    return rule


@pytest.mark.parametrize("seed", range(6))
def test_random_stacks_match_numpy(paint, tmp_path, seed):
    rng = np.random.default_rng(seed)
    heights = random_heights(*rng.integers(40, 330, 2), seed)
    rules = [GROUND] + [random_rule(rng) for _ in range(6)]
    reach = int(rng.integers(1, 20))
    weights = paint(heights, {"paint": rules, "curvature_radius": 2 * reach}, "-j", 1 + seed)
    known, expected = measures(heights, 2, reach), np.zeros(weights.shape)
    for rule in rules:
        share = cover(rule, known)
        expected *= 1 - share
        expected[names(tmp_path / "t").index(rule["layer"])] += share
    assert np.abs(weights - 255 * expected).max() < 1.2
    assert not weights[expected == 0].any() and expected[1:].mean() > 0.01


def test_slope_and_aspect_agree_with_gdaldem(paint, tmp_path):
    heights = random_heights(90, 80)
    rules = [GROUND, {"layer": "a", "slope": {"min": 50, "soft": 0}}]
    rules.append({"layer": "b", "aspect": {"min": 315, "max": 100, "soft": 0}, "opacity": 0.4})
    weights = paint(heights, rules)[:, 1:-1, 1:-1]
    slope, aspect = (
        gdal.DEMProcessing(
            "", str(tmp_path / "dem.tif"), mode, format="MEM", alg="ZevenbergenThorne"
        ).ReadAsArray()[1:-1, 1:-1]
        for mode in ("slope", "aspect")
    )
    assert np.mean((weights[1] > 0) == (slope > 50)) > 0.999
    assert np.mean((weights[2] > 0) == ((aspect > 315) | (aspect < 100))) > 0.999


def hills(count, spacing):
    y, x = np.mgrid[:count, :count] * spacing
    return 900 + 220 * np.sin(x / 310) * np.cos(y / 270) + 30 * np.sin((x + y) / 120)


@pytest.mark.parametrize("preset", ["temperate", "alpine", "desert"])
def test_presets_hold_at_another_resolution(paint, preset):
    fine = paint(hills(401, 5), preset, spacing=5)
    coarse = paint(hills(101, 20), preset, spacing=20)
    assert np.abs(fine[:, ::4, ::4] - coarse).sum(0).mean() / 2 < 0.05 * 255
    assert (fine.mean((1, 2)) > 2).sum() >= 4


@pytest.mark.parametrize("corner", [(300000, 4200000), (-2e10, -2e10)])
def test_overlapping_imports_agree_exactly(paint, tmp_path, corner):
    heights = hills(330, 20)
    options = ("--height-range", "600:1200", "--vary-rotation", 150)
    whole = paint(heights, "alpine", *options, spacing=20, corner=corner)
    turns = read_raster(tmp_path / "t" / "rotation.tif")
    moved = (corner[0] + 20 * 77, corner[1] - 20 * 130)
    part = paint(heights[130:, 77:], "alpine", *options, spacing=20, corner=moved)
    assert np.array_equal(part[:, 5:, 5:], whole[:, 135:, 82:])
    assert np.array_equal(read_raster(tmp_path / "t" / "rotation.tif"), turns[130:, 77:])


@pytest.mark.parametrize("share", [0.15, 0.5, 0.8])
def test_noise_covers_the_share_asked_for(paint, share):
    rules = [GROUND, {"layer": "moss", "noise": {"size": 24, "max": share, "soft": 0.05}}]
    moss = paint(np.zeros((400, 400)), rules)[1]
    assert moss.mean() / 255 == pytest.approx(share, abs=0.04)
    assert np.array_equal(moss, paint(np.zeros((400, 400)), rules, "-j", 3)[1])
    other = paint(np.zeros((400, 400)), rules, "--seed", 1)[1]
    assert abs(np.corrcoef(moss.ravel(), other.ravel())[0, 1]) < 0.1


def test_shares_of_the_range_and_open_ends(paint):
    ramp = np.tile(np.linspace(100, 300, 201), (3, 1))
    rules = [GROUND, {"layer": "top", "height": {"min": "75%", "max": "100%", "soft": "10%"}}]
    assert list(paint(ramp, rules)[1, 1, [140, 150, 160, 200]]) == [0, 127, 255, 255]
    assert paint(np.zeros((1, 1)), [GROUND, {"layer": "level", "slope": [0, 20]}])[1] == 255


def test_flags_files_and_json_are_the_same_rules(paint, tmp_path):
    heights = random_heights(60, 50)
    rule = {"layer": "snow", "height": {"min": "60%"}, "slope": {"max": 50, "soft": 9}}
    expected = paint(heights, {"preset": "desert", "paint": [{**rule, "opacity": 0.5}]})
    flag = "snow, Height = 60%: , slope=:50:9,opacity=.5"
    assert np.array_equal(paint(heights, "Desert", "--paint", flag), expected)
    padded = {**rule, "layer": " snow ", "opacity": 0.5}
    text = json.dumps({"preset": "desert", "paint": [padded]}, indent=1)
    (tmp_path / "r.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert np.array_equal(paint(heights, str(tmp_path / "r.json")), expected)
    assert expected[-1].max() > 100 and names(tmp_path / "t")[-1] == "snow"


def test_a_recipe_holds_rules_and_finds_its_masks(tmp_path):
    write_tiff(tmp_path / "dem.tif", random_heights(40, 30))
    write_tiff(tmp_path / "m.tif", np.full((30, 40), 51, "u1"))
    rules = {"paint": [GROUND, {"layer": "mud", "mask": "wet"}]}
    recipe = {"sources": ["dem.tif"], "rules": rules, "mask": ["wet=m.tif"], "output": "t"}
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    run("build", tmp_path / "recipe.json", cwd="/")
    assert (read_raster(tmp_path / "t" / "weights.tif")[1] == 51).all()


def test_the_default_preset_goes_under_rules_that_leave_ground_bare(tmp_path):
    report = run_json("import", SAMPLE, "--paint", "snow,height=900:", "-o", tmp_path / "t")
    assert "default-rules" in note_ids(report) and not report["warnings"]
    assert names(tmp_path / "t") == ["grass", "heath", "forest", "rock", "snow"]
    run("import", SAMPLE, "--paint", "mud", "--paint", "snow,height=900:", "-o", tmp_path / "t")
    assert names(tmp_path / "t") == ["mud", "snow"]


def test_rules_over_given_weights(tmp_path):
    heights, given = random_heights(300, 70), random_weights(300, 70, 3).astype(int)
    sources = write_sources(tmp_path, heights, given.astype("u1"))
    sources += ["--layer-names", "grass,road,Rock", "-o", tmp_path / "t"]
    mask = np.random.default_rng(2).integers(0, 65536, heights.shape).astype("u2")
    rules = [
        {"layer": "rock", "height": {"min": 900, "soft": 20}, "mask": "road", "invert_mask": True},
        {"layer": "snow", "height": {"min": 940, "soft": 20}, "mask": "drift"},
    ]
    drift = f"drift={write_tiff(tmp_path / 'drift.tif', mask)}"
    run("import", *sources, "--rules", json.dumps(rules), "--mask", drift)
    assert names(tmp_path / "t") == ["grass", "road", "Rock", "snow"]
    rock = step(heights, 900, 20) * (1 - given[1] / 255)
    snow = step(heights, 940, 20) * mask / 65535
    under = given * (1 - rock)
    under[2] += 255 * rock
    weights = read_raster(tmp_path / "t" / "weights.tif")
    assert np.abs(weights - [*under * (1 - snow), 255 * snow]).max() < 1.6
    assert np.array_equal(weights[:3, heights < 890], given[:, heights < 890])

    assert not run_json("import", *sources, "--rules", "alpine")["warnings"]
    assert "meadow" not in names(tmp_path / "t")
    assert warning_ids(run_json("import", *sources, "--paint", "mud")) == ["rule-covers-all"]


def test_navigation_narrows_a_given_map(paint, tmp_path):
    heights = random_heights(280, 60)
    gentle = measures(heights, 2, 1)["slope"] <= 45
    paint(heights, [GROUND], "--navigable-slope", 45)
    assert np.mean((read_raster(tmp_path / "t" / "navigable.tif") != 0) == gentle) > 0.999
    allowed = np.random.default_rng(0).random(heights.shape) < 0.5
    given = write_tiff(tmp_path / "n.tif", allowed.astype("u1"))
    paint(heights, {"navigable_slope": 45}, "--navigable", given)
    navigable = read_raster(tmp_path / "t" / "navigable.tif") != 0
    assert np.mean(navigable == (gentle & allowed)) > 0.999 and 0.05 < navigable.mean() < 0.45


def test_rotation_and_scale_vary_together_in_patches(paint, tmp_path):
    paint(np.zeros((300, 300)), [GROUND], "--vary-rotation", 20, "--vary-scale", "1.5:3")
    turns, scale = (read_raster(tmp_path / "t" / f"{name}.tif") for name in ("rotation", "scale"))
    assert 900 <= len(np.unique(turns)) <= 1100  # 600 m by 600 m, in patches of 20
    assert np.array_equal(np.diff(turns) != 0, np.diff(scale) != 0)
    assert np.histogram(turns, 4, (0, 1))[0].min() > 0.2 * turns.size
    assert 1.5 <= scale.min() < 1.55 and 2.95 < scale.max() <= 3
    assert abs(np.corrcoef(turns.ravel(), scale.ravel())[0, 1]) < 0.15
    paint(np.zeros((90, 90)), {"rotation": {"size": 6, "min": -18, "max": 18}})
    assert 0.045 < np.abs(read_raster(tmp_path / "t" / "rotation.tif")).max() <= 0.05


def test_the_same_bytes_on_every_instruction_set(tmp_path):
    options = ["--rules", "desert", "--paint", "moss,aspect=300:40,noise=:0.5"]
    for isa in ("baseline", "avx2"):
        run("import", SAMPLE, *options, "-o", tmp_path / isa, env={"TERRABAKE_ISA": isa})
    assert snapshot(tmp_path / "baseline") == snapshot(tmp_path / "avx2")


@pytest.mark.parametrize("size, spacing", [(1e30, 0.001), (1e-30, 1000)])
def test_absurd_heights_still_sum_to_255_and_can_be_drawn(paint, tmp_path, size, spacing):
    heights = np.random.default_rng(0).uniform(-size, size, (20, 20))
    paint(heights, "alpine", "--paint", "moss,aspect=0:90", spacing=spacing)
    run("preview", tmp_path / "t", "--camera", "3d", "--pixels", 60, "-o", tmp_path / "p.png")


def test_255_layers_and_no_more(paint, tmp_path):
    rules = [{"layer": f"l{i}", "opacity": 1 / (i + 1)} for i in range(256)]
    assert (paint(np.zeros((5, 5)), rules[:255]) == 1).all()
    done = run("import", SAMPLE, "--rules", json.dumps(rules), "-o", tmp_path / "t", code=3)
    assert "at most 255 layers" in done.stderr


@pytest.mark.parametrize(
    "option, value, code, says",
    [
        ("--rules", "alpin", 2, "did you mean alpine"),
        ("--rules", "missing.json", 3, "missing.json"),
        ("--rules", '{"preset": "moon"}', 3, "temperate, alpine, desert or highland"),
        ("--rules", '[{"layer": "a", "slop": [1, 2]}]', 3, "did you mean slope"),
        ("--rules", '[{"layer": "a"}, {"layer": "b", "slope": 30}]', 3, "rule 2 (b): slope"),
        ("--rules", '[{"layer": "a", "slope": [50, 20]}]', 3, "min is above the max"),
        ("--rules", '[{"layer": "a", "slope": ["40%", null]}]', 3, "degrees from 0 to 90"),
        ("--rules", '[{"layer": "a", "height": ["1,500", null]}]', 3, "metres"),
        ("--rules", '[{"layer": "a", "aspect": {"min": 10}}]', 3, "both bearings"),
        ("--rules", '[{"slope": [1, 2]}]', 3, '"layer" must be a name'),
        ("--paint", "rock,slope=30", 2, "MIN:MAX"),
        ("--paint", "rock:slope=30:", 2, "MIN:MAX"),
        ("--paint", "rock,slope=30,5:", 2, "MIN:MAX"),
        ("--paint", "rock,slope=30:120", 2, "not 120"),
        ("--paint", "rock,mask=cliffs", 2, "--mask cliffs=FILE"),
        ("--mask", "cliffs=c.png", 2, "no rule uses it"),
        ("--vary-scale", "0:2", 2, "above 0"),
    ],
)
def test_mistakes_are_named_and_lose_nothing(tmp_path, option, value, code, says):
    dem = write_tiff(tmp_path / "dem.tif", random_heights(9, 9))
    run("import", dem, "-o", tmp_path / "t")
    before = snapshot(tmp_path / "t")
    assert says in run("import", dem, option, value, "-o", tmp_path / "t", code=code).stderr
    assert snapshot(tmp_path / "t") == before


def test_noise_follows_a_window_of_a_source_with_no_place():
    write_tiff("flat.tif", np.zeros((60, 80), "f4"), transform=None)
    given = ["flat.tif", "--units", "m", "--spacing", 30, "--vary-rotation", 300]
    run("import", *given, "-o", "whole")
    run("import", *given, "--window", "33,17,20,20", "-o", "part")
    whole, part = (read_raster(f"{name}/rotation.tif") for name in ("whole", "part"))
    assert np.ptp(part) > 0 and np.array_equal(part, whole[17:37, 33:53])
