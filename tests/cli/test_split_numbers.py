"""A thousands mark that is also the separator never gives heights of 1 m."""

from pathlib import Path

import pytest
from support import read_raster, run


def write(header, row, lowest):
    rows = [
        row(500000 + 10 * (i % 20), 5000000 - 10 * (i // 20), lowest + i + 0.25) for i in range(400)
    ]
    Path("p.csv").write_text("\n".join([*header, *rows]) + "\n")


def commas(x, y, z):
    return f"{x},{y},{z:,}"


@pytest.mark.parametrize("lowest", [950, 1400])
@pytest.mark.parametrize(
    "header, row, options",
    [
        ([], commas, []),
        (["x,y,z"], commas, []),
        (["x,y,z"], commas, ["--columns", "x,y,z"]),
        ([], lambda *point: commas(*point).replace(",", " "), []),
    ],
)
def test_unquoted_thousands_are_refused(header, row, options, lowest):
    write(header, row, lowest)
    message = run("import", "p.csv", *options, "-o", "t", code=3).stderr
    assert "quotes" in message or "values, and the others" in message


def test_a_constant_third_column_is_not_taken_for_the_heights():
    write([], lambda x, y, z: f"{x},{y},0,{z}", 20)
    assert "--columns 1,2,4" in run("import", "p.csv", "-o", "t", code=3).stderr
    run("import", "p.csv", "--columns", "1,2,4", "-o", "t")
    assert read_raster("t/height.tif").max() == 419.25


def test_a_headed_column_after_low_heights_is_left_alone():
    write(["x,y,z,intensity"], lambda x, y, z: f"{x},{y},{int(z) % 9 + 1},{z:.0f}", 200)
    run("import", "p.csv", "-o", "t")
    assert read_raster("t/height.tif").max() == 9
