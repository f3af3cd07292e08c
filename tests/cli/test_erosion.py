"""--enlarge eroded and --erode."""

import numpy as np
import pytest
from osgeo import gdal
from support import SAMPLE, read_raster, run, run_json, snapshot, warning_ids, write_tiff
from test_enlarge import COARSE, enlarged, pits, real_ground

ERODED = ("--enlarge", "eroded")


def slopes(heights, spacing):
    return np.degrees(np.arctan(np.hypot(*np.gradient(heights, spacing))))


def rms(values):
    return np.sqrt(np.mean(values**2))


def shrunk(heights, factor):
    side = len(heights) // factor
    cells = heights[: side * factor, : side * factor].reshape(side, factor, side, factor)
    return cells.mean(axis=(1, 3))


def generated(*options):
    run("generate", "--seed", 7, "--noise", "value", *options, "-o", "g")
    return read_raster("g/height.tif").astype("f8")


def test_real_ground_shrunk_and_enlarged_gets_its_character_back():
    fine = read_raster(SAMPLE)[:340, :340].astype("f8") / 27  # as steep as it is on its own grid
    source, truth = shrunk(fine, 5), fine[2:-2, 2:-2]
    write_tiff("dem.tif", source.astype("f4"), (300000, 15, 0, 4200000, 0, -15))
    plain, ours = enlarged(), enlarged(*ERODED)

    def slope_distance(heights):
        spreads = [np.percentile(slopes(h, 3), range(5, 100, 5)) for h in (heights, truth)]
        return np.abs(spreads[0] - spreads[1]).mean()

    assert slope_distance(ours) < 0.6 * slope_distance(plain)
    assert pits(ours) <= pits(truth)
    assert rms(ours - truth) < 1.5 * rms(plain - truth)
    ours_back, plain_back = (shrunk(h[3:, 3:], 5) - source[1:-1, 1:-1] for h in (ours, plain))
    assert rms(ours_back) < 1.1 * rms(plain_back)
    assert abs(ours.mean() - plain.mean()) < 0.05 * rms(ours - plain)


def test_gullies_run_downhill_whichever_way_that_is():
    y, x = np.mgrid[-30:31, -30:31] * 30
    roughness = np.random.default_rng(0).normal(0, 1.5, x.shape)
    write_tiff("dem.tif", (900 * np.exp(-(x**2 + y**2) / 600**2) + roughness).astype("f4"), COARSE)
    ours = enlarged(*ERODED)
    added = ours - enlarged("--enlarge", "smooth")
    y, x = np.mgrid[-300:301, -300:301]
    radius, (south, east) = np.hypot(x, y) + 1e-9, np.gradient(added)
    along, across = (east * x + south * y) / radius, (east * y - south * x) / radius
    flank = (radius > 80) & (radius < 250)
    bearing = np.degrees(np.arctan2(y, x)) % 90 // 15
    sectors = [flank & (bearing == i) for i in range(6)]
    assert all(rms(across[sector]) > 1.9 * rms(along[sector]) for sector in sectors)
    depths = [rms(added[sector]) for sector in sectors]
    assert min(depths) > 0.5 and max(depths) < 1.4 * min(depths)
    assert pits(np.where(radius < 250, ours, 0)) < 10


def test_water_and_even_slopes_get_no_gullies():
    source = real_ground()
    source[:, :12] = 100
    source[:, 28:] = 150 + 8 * np.arange(12)
    write_tiff("dem.tif", source, COARSE)
    ours, smooth = enlarged(*ERODED), enlarged("--enlarge", "smooth")
    assert (ours[:, :50] == 100).all()
    assert np.abs(ours - smooth)[:, 350:].max() < 0.05 < 0.5 < rms((ours - smooth)[:, 150:250])


@pytest.mark.parametrize("options", [ERODED, ("--erode", 0.6)])
def test_windows_threads_and_instruction_sets_agree(options):
    real_ground()
    whole = enlarged(*options, "--jobs", 1)
    assert np.array_equal(enlarged(*options, "--window", "7,9,20,20"), whole[90:281, 70:261])
    flags = [*options, "--resolution", 3, "--jobs", 3, "-o", "u"]
    run("import", "dem.tif", *flags, env={"TERRABAKE_ISA": "scalar"})
    assert np.array_equal(read_raster("u/height.tif"), whole)
    assert (enlarged(*options, "--seed", 1) != whole).mean() > 0.9


def test_voids_stay_where_they_were_and_cliffs_do_no_harm():
    source = real_ground()
    source[8:11, 5] = source[9, 7] = np.nan
    source[20:24, 20:24] = 8000
    write_tiff("dem.tif", source, COARSE)
    smooth = enlarged("--enlarge", "smooth", "--voids", 0)
    ours = enlarged(*ERODED, "--erode", 1, "--voids", 0)
    assert np.array_equal(ours == 0, smooth == 0) and (ours == 0).sum() == 400
    calm = slopes(smooth, 3) < 45
    assert np.percentile(np.abs(ours - smooth)[calm], 90) < 30


def test_a_mosaic_is_eroded_as_one_but_for_what_is_fine_already():
    source = real_ground()
    whole = enlarged(*ERODED)
    write_tiff("west.tif", source[:, :20], COARSE)
    write_tiff("east.tif", source[:, 20:], (300600, *COARSE[1:]))
    assert np.array_equal(enlarged("east.tif", *ERODED, source="west.tif"), whole)
    write_tiff("fine.tif", np.full((90, 90), 170, "f4"), (300301.5, 3, 0, 4199698.5, 0, -3))
    write_tiff("between.tif", source[:20, :20], (300800, 10, 0, 4199200, 0, -10))
    sources = ("fine.tif", "between.tif", *ERODED)
    mosaic = enlarged(*sources)
    assert (mosaic[100:180, 100:180] == 170).all()
    assert rms((mosaic - whole)[:80]) < 0.1
    west, _, _, north, _, _ = gdal.Open("t/height.tif").GetGeoTransform()
    part = enlarged(*sources, "--extent", 300)
    left, _, _, top, _, _ = gdal.Open("t/height.tif").GetGeoTransform()
    x, y = round((left - west) / 3), round((north - top) / 3)
    assert np.array_equal(part, mosaic[y : y + len(part), x : x + len(part)])


def test_erode_drains_noise_and_grows_with_its_strength():
    flags = ["--size", 256, "--feature-size", 128]
    plain = generated(*flags)
    none, half, full = (generated(*flags, "--erode", strength) for strength in (0, 0.5, 1))
    assert np.array_equal(plain, none)
    assert 0.1 < rms(half - plain) < 0.7 * rms(full - plain)
    assert pits(full) < pits(plain) / 3
    assert abs(full.mean() - plain.mean()) < 0.1 * rms(full - plain)


@pytest.mark.parametrize("x, y, hill", [(-170, -40, 512), (10**15 - 500, -(10**15), 64)])
def test_windows_of_an_eroded_world_agree(x, y, hill):
    flags = ["--erode", 1, "--feature-size", hill]
    whole = generated(*flags, "--size", "300x120", f"--origin={x},{y}")
    part = generated(*flags, "--size", "101x60", f"--origin={x + 199},{y + 33}")
    assert np.array_equal(part, whole[33:93, 199:])


def test_eroded_noise_keeps_within_its_relief():
    flags = ["--size", 200, "--feature-size", 8, "--relief", 50, "--erode", 1]
    assert warning_ids(run_json("generate", *flags, "-o", "g")) == []
    heights = read_raster("g/height.tif")
    assert heights.min() >= 0 and heights.max() <= 50


def test_build_and_convert_erode_as_import_does():
    real_ground()
    for strength in (0.2, 0.7):
        run("build", "dem.tif", "--erode", strength, "-o", "b")
    run("import", "dem.tif", "--erode", 0.7, "-o", "t")
    run("convert", "dem.tif", "c.tif", "--erode", 0.7)
    heights = read_raster("t/height.tif")
    assert np.array_equal(read_raster("b/height.tif"), heights)
    assert np.array_equal(read_raster("c.tif"), heights)
    assert rms(heights - read_raster("dem.tif")) > 1


def test_an_edit_redoes_only_the_tiles_near_it():
    heights = np.tile(read_raster(SAMPLE)[:20, :200].astype("f4") / 3, 2).T
    flags = ["build", "dem.tif", "--resolution", 6, *ERODED, "--height-range", "0:999"]
    write_tiff("dem.tif", heights, COARSE)
    run(*flags, "-o", "t")
    heights[50, 10] += 20
    write_tiff("dem.tif", heights, COARSE)
    steps = run_json(*flags, "--explain", "-o", "t")["explain"]
    run(*flags, "-o", "fresh")
    assert snapshot("t") == snapshot("fresh")
    redone = [step["redone"] for step in steps if step["step"] == "height.tif"]
    assert 2 <= redone[0] <= 4  # of 8
