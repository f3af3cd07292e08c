"""--enlarge and --detail, and rules on enlarged ground."""

import json

import numpy as np
import pytest
from osgeo import gdal
from support import SAMPLE, note_ids, read_raster, run, run_json, write_tiff

COARSE = (300000, 30, 0, 4200000, 0, -30)


def real_ground():
    heights = read_raster(SAMPLE)[100:140, 100:140].astype("f4") / 3
    write_tiff("dem.tif", heights, COARSE)
    return heights


def enlarged(*options, source="dem.tif"):
    run("import", source, *options, "--resolution", 3, "-o", "t")
    return read_raster("t/height.tif").astype("f8")


def creasing(heights):
    return np.sqrt(np.mean([(np.diff(heights, 3, axis=axis) ** 2).mean() for axis in (0, 1)]))


def pits(heights):
    around = np.lib.stride_tricks.sliding_window_view(heights, (3, 3)).reshape(-1, 9)
    return (np.delete(around, 4, axis=1).min(axis=1) > around[:, 4]).sum()


def test_smooth_passes_through_the_samples_and_creases_less_than_gdals_cubic():
    source, smooth = real_ground(), enlarged("--enlarge", "smooth")
    assert np.array_equal(smooth[::10, ::10], source)
    west, _, _, north, _, _ = gdal.Open("t/height.tif").GetGeoTransform()
    bounds = (west, north - 3 * len(smooth), west + 3 * len(smooth), north)
    cubic = gdal.Warp("c.tif", "dem.tif", outputBounds=bounds, xRes=3, yRes=3, resampleAlg="cubic")
    inner = np.s_[30:-30, 30:-30]
    assert creasing(smooth[inner]) < 0.9 * creasing(cubic.ReadAsArray()[inner])
    part = enlarged("--enlarge", "smooth", "--window", "7,9,20,20")
    assert np.array_equal(part, smooth[90:281, 70:261])


def test_smooth_is_exact_on_a_cubic_and_keeps_voids_where_they_were():
    y, x = np.mgrid[:191, :191] / 10
    truth = 500 + x * y - 0.05 * x**3 + 0.4 * y**2
    source = truth[::10, ::10].astype("f4")
    write_tiff("dem.tif", source, COARSE)
    assert np.abs(enlarged("--enlarge", "smooth") - truth)[20:-20, 20:-20].max() < 1e-3
    source[8:11, 5] = source[9, 7] = np.nan
    write_tiff("dem.tif", source, COARSE)
    smooth, monotone = (enlarged("--enlarge", how, "--voids", 0) for how in ("smooth", "monotone"))
    assert np.array_equal(smooth == 0, monotone == 0) and (smooth == 0).sum() == 400
    assert np.abs(smooth - truth)[smooth != 0].max() < 6


def test_smooth_holds_when_reprojecting():
    flags = ["import", SAMPLE, "--window", "100,100,30,30", "--resolution", 8]
    for how in ("smooth", "monotone"):
        run(*flags, "--enlarge", how, "-o", how)
    smooth, monotone = (read_raster(f"{how}/height.tif") for how in ("smooth", "monotone"))
    assert creasing(smooth) < 0.5 * creasing(monotone) and np.abs(smooth - monotone).mean() < 0.5


@pytest.mark.parametrize(
    "flags, noted",
    [("--resolution 10", True), ("--resolution 11", False), ("--size 200 --enlarge smooth", False)],
)
def test_enlarging_much_names_the_choices(flags, noted):
    real_ground()
    report = run_json("import", "dem.tif", *flags.split(), "-o", "t")
    assert ("enlarged" in note_ids(report)) == noted


def test_detail_leaves_water_level_and_digs_few_pits():
    source = real_ground()
    level = np.percentile(source, 30).astype("f4")
    write_tiff("dem.tif", np.maximum(source, level), COARSE)
    plain, rough = enlarged(), enlarged("--detail", 2)
    assert (plain == level).mean() > 0.2 and np.abs(rough - plain)[plain == level].max() < 0.01
    assert (rough - plain)[plain > level + 10].std() > 0.5 and pits(rough) < 60


def test_detail_has_its_deviation_on_steep_ground():
    write_tiff("dem.tif", 25 * np.mgrid[:40, :40][0].astype("f4"), COARSE)
    assert (enlarged("--detail", 0.5) - enlarged()).std() == pytest.approx(0.5, rel=0.15)


def test_detail_does_not_shred_slope_bands():
    real_ground()

    def border(*options):
        enlarged("--base-layer", "grass", "--paint", "rock,slope=15:", *options)
        rock = read_raster("t/weights.tif")[1] > 127
        return np.diff(rock, axis=0).sum() + np.diff(rock, axis=1).sum()

    assert 0 < border("--detail", 2) < 1.2 * border()


def test_a_fine_patch_changes_no_detail_beyond_itself():
    real_ground()
    write_tiff("patch.tif", np.full((60, 60), 200.5, "f4"), (300300, 1, 0, 4199700, 0, -1))
    mosaic = enlarged("patch.tif", "--detail", 1)
    added = mosaic - enlarged("patch.tif")
    assert not added[mosaic == 200.5].any() and (mosaic == 200.5).sum() >= 361
    alone = enlarged("--detail", 1) - enlarged()
    assert creasing(added[9:-9, 9:-9]) == pytest.approx(creasing(alone[9:-9, 9:-9]), rel=0.1)


def test_curvature_does_not_show_the_sources_grid():
    real_ground()
    paint = [{"layer": "a"}, {"layer": "b", "curvature": [0, None]}]
    rules = json.dumps({"curvature_radius": 6, "paint": paint})
    report = run_json("import", "dem.tif", "--resolution", 3, "--rules", rules, "-o", "t")
    steps = np.abs(np.diff(read_raster("t/weights.tif")[1].astype(int), axis=1))
    by_place_in_cell = steps.reshape(len(steps), -1, 10).mean(axis=(0, 1))
    assert by_place_in_cell.max() < 1.4 * by_place_in_cell.min()
    assert "curvature-radius" in note_ids(report)
