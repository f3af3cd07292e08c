"""Doing what a warning says silences it, so that --strict can pass."""

import re
from pathlib import Path

import numpy as np
import pytest
from geo_support import hill, placed
from import_support import write_png
from osgeo import gdal
from support import run_json, warning_ids

GROUND = hill()
LEFT = np.tile(np.arange(48) < 6, (32, 1))
DEGREES = (7.5, 0.001, 0, 46.1, 0, -0.001)


def dem(values=GROUND, *more, **tags):
    return placed("dem.tif", values, *more, **tags)


def filled(*fills):
    values = GROUND.copy()
    for row, fill in enumerate(fills):
        values[row] = fill
    return dem(values)


def picture(name="a.png", values=(GROUND * 90).astype("u2")):
    return write_png(Path(name), values)


def mask(values=255 * LEFT, **tags):
    return placed("mask.tif", values.astype("u1"), **tags)


def big_endian():
    Path("a.r16").write_bytes((hill(48, 48) * 20).astype(">u2").tobytes())
    return "a.r16"


def table(text):
    Path("table.csv").write_text(text)
    return "table.csv"


def opaque_black():
    return picture("black.png", np.full((32, 48, 4), [0, 0, 0, 255], "u1"))


OVER_GRASS = ["--base-layer", "grass", "--weights"]
WORLD = (-120, 5, 0, 60, 0, -4)
CASES = [
    ("unitless-heights", lambda: [picture()], "--height-range 0:900"),
    ("unitless-heights", lambda: [picture()], "--source-range 0:900"),
    ("unitless-heights", lambda: [picture(values=(GROUND * 9).astype("u2"))], "--units m"),
    ("terracing", lambda: [dem(GROUND.round())], "--smooth-steps"),
    ("undeclared-nodata", lambda: [filled(-9999)], "--nodata -9999"),
    ("undeclared-nodata", lambda: [filled(-9999)], "--nodata none"),
    ("undeclared-nodata", lambda: [filled(-9999, -32768)], "--nodata -9999"),
    ("undeclared-nodata", lambda: [filled(-3.4028235e38)], "--nodata -3.40282347e+38"),
    ("undeclared-nodata", lambda: [filled(-3.4028235e38)], "--nodata none"),
    ("suspect-fill", lambda: [filled(0)], "--nodata 0"),
    ("suspect-fill", lambda: [filled(0)], "--nodata none"),
    ("implausible-heights", lambda: [dem(GROUND + 1737400)], "--z-offset -1737400"),
    ("implausible-heights", lambda: [dem(GROUND * 100)], "--z-scale 0.01"),
    ("implausible-heights", lambda: [dem(GROUND * 100)], "--units cm"),
    ("implausible-heights", lambda: [dem(GROUND * 20)], "--height-range 0:15000"),
    ("implausible-heights", lambda: [filled(12345)], "--nodata 12345"),
    ("assumed-feet", lambda: [dem(GROUND, "EPSG:2263", (1e6, 9, 0, 2e5, 0, -9))], "--units m"),
    ("assumed-degrees", lambda: [dem(GROUND, None, DEGREES)], "--source-crs EPSG:4326"),
    ("assumed-degrees", lambda: [dem(GROUND, None, DEGREES)], "--ground-units km"),
    ("suspect-coordinates", lambda: [dem(transform=DEGREES)], "--source-crs EPSG:4326"),
    ("suspect-coordinates", lambda: [dem(transform=DEGREES)], "--spacing 30"),
    ("unknown-unit", lambda: [dem(unit="cubits")], "--units m"),
    ("depths", lambda: [dem(GROUND, "EPSG:32611+5715")], "--z-scale -1"),
    ("flat-heights", lambda: [dem(GROUND / 700), "--height-range", "0:700"], "--z-scale 700"),
    ("byte-order", lambda: [big_endian(), "--height-range", "0:9"], "--raw-byte-order big"),
    ("byte-order", lambda: [big_endian(), "--height-range", "0:9"], "--raw-byte-order little"),
    ("wide-source", lambda: [dem(GROUND, "EPSG:4326", WORLD)], "--center 0,0 --extent 2000000"),
    ("empty-weights", lambda: [dem(), "--weights", mask()], "--base-layer grass"),
    ("alpha-alone", lambda: [dem(), *OVER_GRASS, opaque_black()], "--alpha ignore"),
    ("mask-range", lambda: [dem(), *OVER_GRASS, mask(100 * LEFT)], "--mask-levels mask=0:1"),
    ("partial-cover", lambda: [dem(), *OVER_GRASS, mask(column=8)], "--window 8,0,40,32"),
    ("not-enlarged", lambda: [dem(), "--detail", 1], "--resolution 5"),
    ("heights-clamped", lambda: [dem(), "--height-range", "0:600"], "--height-range 0:700"),
]


@pytest.mark.parametrize(
    "warning, given, remedy", CASES, ids=[f"{case[0]} {case[2]}" for case in CASES]
)
def test_an_option_silences_it(warning, given, remedy):
    build, remedy = ["build", *given(), "-o", "t"], remedy.split()
    report = run_json(*build)
    assert warning_ids(report) == [warning]
    if remedy[0] in build:
        del build[build.index(remedy[0]) : build.index(remedy[0]) + 2]
    run_json(*build, *remedy, "--strict")


def test_two_kinds_of_fill_are_declared_together(importer):
    given = [filled(0, -9999), "--nodata", -9999]
    importer(*given)
    given[-1] = re.search(r"--nodata (\S+),", importer.warnings["suspect-fill"])[1]
    assert importer(*given).min() > 490 and not importer.warnings


@pytest.mark.parametrize("typed", ["-9,999", "-3,4e38"])
def test_one_number_with_a_comma_is_no_list(importer, typed):
    assert typed in importer.refusal(dem(), "--nodata", typed, code=2)


def test_heights_that_the_options_leave_implausible(importer):
    importer(dem(GROUND + 1737400), "--z-offset", -1700000)
    assert "37900 m" in importer.warnings["implausible-heights"]


def test_exaggeration_and_other_worlds_are_plausible(importer):
    importer(dem(), "--z-scale", 30)
    assert not importer.warnings
    importer(dem(GROUND + 20000, "+proj=eqc +R=3396190", (0, 10, 0, 0, 0, -10)))
    assert not importer.warnings


def test_a_class_can_be_left_out(importer):
    given = [dem(), "--classes", mask(41 + LEFT), "--base-layer", "bare", "--class-table"]
    importer(*given, table("41,forest\n"))
    assert "42" in importer.warnings["unknown-classes"]
    importer(*given, table("41,forest\n42,-\n"))
    assert importer.layers == ["bare", "forest"] and not importer.warnings


def test_nodata_that_is_full_can_be_unset(importer):
    importer(dem(), *OVER_GRASS, mask(nodata=255))
    assert list(importer.warnings) == ["nodata-is-full"]
    gdal.Translate("unset.tif", "mask.tif", noData="none")
    importer("dem.tif", *OVER_GRASS, "unset.tif")
    assert not importer.warnings


def test_surveys_that_hide_each_other_can_be_named(importer):
    Path("tiles").mkdir()
    for kind in ("dsm", "dtm"):
        tiles = [placed(f"tiles/{kind}_{i}.tif", GROUND, column=48 * i) for i in range(2)]
    importer("tiles")
    assert "dsm_1.tif" in importer.warnings["same-ground"]
    importer(*tiles)
    assert not importer.warnings
