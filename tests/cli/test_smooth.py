"""--select smooth, and the figures that every derive reports."""

import numpy as np
import pytest
from painted import brushed, decode, error_of, false_edges_of, mix, mottled, parcels
from support import (
    manifest,
    note_ids,
    random_heights,
    random_weights,
    read_atlas,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
)

SELECTIONS = ["top2", "smooth"]
MARGIN = 10


def sources(weights):
    return write_sources("in", random_heights(*weights.shape[:0:-1]), weights)


def build(weights, select, *options, folder="t"):
    return run_json("build", *sources(weights), "--select", select, *options, "-o", folder)


def derive(weights, select, *options):
    run("import", *sources(weights), "-o", "t")
    return run_json("derive", "t", "--select", select, *options), read_raster("t/pairs.tif")


def shown(weights, select):
    build(weights, select)
    return decode(read_raster("t/control.tif"), len(weights))


@pytest.mark.parametrize(
    "make, fewer",
    [
        (lambda: brushed(280, 5, seed=11), 6),
        (lambda: brushed(280, 9, seed=12), 6),
        (lambda: mottled(280, 2, seed=13), 4),
        (lambda: mottled(280, 8, seed=14), 4),
        (lambda: parcels(280, 6, seed=15), 4),
        (lambda: parcels(280, 4, seed=15), 3),  # most that remain are at junctions, where some must
    ],
)
def test_far_fewer_false_edges_for_a_little_more_error(make, fewer):
    weights = make()
    plain, smooth = (shown(weights, select) for select in SELECTIONS)
    assert 0 < false_edges_of(smooth, weights) * fewer <= false_edges_of(plain, weights)
    assert error_of(smooth, weights) <= 1.15 * error_of(plain, weights)


def test_thin_roads_survive():
    weights = brushed(200, seed=5)
    smooth = shown(weights, "smooth")
    road, on_top = weights[-1] >= 128, smooth.argmax(0) == len(weights) - 1
    assert road.sum() > 500 and on_top[road].all()
    assert smooth[-1][road].mean() >= weights[-1][road].mean() / 255
    assert (smooth[-1][weights[-1] == 0] == 0).all()


def test_what_smooth_leaves_alone():
    weights = random_weights(90, 70, 4)
    plain, smooth = (derive(weights, select)[1] for select in SELECTIONS)
    exact, majority = np.count_nonzero(weights, 0) <= 2, weights.max(0) >= 128
    assert (plain != smooth).any(0).mean() > 0.05
    assert (plain == smooth)[:, exact].all() and (plain[0] == smooth[0])[majority].all()
    assert (smooth[2] >= smooth[3]).all()
    assert np.take_along_axis(weights, smooth[:2].astype(int), 0)[smooth[2:] > 0].all()


@pytest.mark.parametrize("select", SELECTIONS)
@pytest.mark.parametrize("size", [(2, 2, 3), (5, 300, 4), (259, 257, 7), (40, 40, 2)])
def test_the_figures_are_those_of_the_pairs(select, size):
    weights = random_weights(*size)
    report, pairs = derive(weights, select)
    base, overlay, base_weight, overlay_weight = pairs.astype(int)
    share = np.floor(255 * base_weight / (base_weight + overlay_weight) + 0.5)
    decoded = mix(base, overlay, 1 - share / 255, len(weights))
    assert report["dropped_weight"] == pytest.approx(error_of(decoded, weights), abs=1e-8)
    assert report["false_edges"] == pytest.approx(false_edges_of(decoded, weights), abs=1e-8)
    assert manifest("t")["stages"]["derive"]["false_edges"] == report["false_edges"]


def test_top2_suggests_smooth_only_where_it_would_help():
    weights = brushed(150)
    assert "false-edges" in note_ids(derive(weights, "top2")[0])
    assert "% false edges" in run("derive", "t", "--strict").stdout
    assert "false-edges" not in note_ids(derive(weights, "smooth")[0])
    assert "false-edges" not in note_ids(derive(random_weights(50, 50, 2), "top2")[0])


def test_a_pair_depends_on_a_bounded_window():
    weights = random_weights(300, 290, 5)
    whole = derive(weights, "smooth")[1][:, 33:, 101:]  # keeps the chessboard's colours
    part = derive(weights[:, 33:, 101:], "smooth")[1]
    assert (whole == part)[:, MARGIN:, MARGIN:].all()


@pytest.mark.parametrize("select", SELECTIONS)
def test_stages_threads_processors_and_devices_give_the_same_bytes(select):
    weights = np.concatenate([mottled(140, 3, 6), random_weights(131, 140, 6)], 2)
    derive(weights, select, "--jobs", 1)
    for stage in (["pack"], ["atlas", "--block", 32], ["mips"]):
        run(*stage, "t")
    for folder, options in {"cpu": ["--jobs", 3], "gpu": ["--device", "gpu"]}.items():
        report = build(weights, select, "--block", 32, *options, folder=folder)
        assert report["device"] == folder
        assert manifest(folder)["stages"] == manifest("t")["stages"]
        assert manifest(folder)["outputs"].items() <= manifest("t")["outputs"].items()
    for isa in ("scalar", "baseline"):
        options = ["--select", select, "--block", 32, "-o", isa]
        run("build", *sources(weights), *options, env={"TERRABAKE_ISA": isa})
        assert snapshot(isa) == snapshot("cpu")
    for level, words in enumerate(read_atlas("cpu", "control")):
        side = 32 >> level
        assert (words[:, side - 1 : -1 : side] == words[:, side::side]).all()
        assert (words[side - 1 : -1 : side] == words[side::side]).all()


@pytest.mark.parametrize("select", SELECTIONS)
def test_a_rebuild_after_a_small_edit_equals_a_fresh_one(select):
    weights = np.tile(mottled(130, 3, 4), (1, 1, 24))
    build(weights, select, "--page", 256)
    before = manifest("t")["stages"]["derive"]
    weights[:, 20:60, 256:280] = random_weights(24, 40, 4)  # against a tile's edge
    build(weights, select, "--page", 256)
    build(weights, select, "--page", 256, folder="fresh")
    assert snapshot("t") == snapshot("fresh") and manifest("t")["stages"]["derive"] != before
