"""Numbers as people type them, in tables of points, ASCII grids and class tables."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from import_support import ramp
from osgeo import gdal
from support import random_heights, read_raster, run, run_json, write_tiff

HEADER = "ncols 2\nnrows 2\nxllcorner 500\nyllcorner 900\ncellsize 5\n"


def as_grid(cells):
    Path("g.asc").write_text(HEADER + "{} {}\n{} {}\n".format(*cells))
    return "g.asc"


def as_gzipped_grid(cells):
    Path("g.asc.gz").write_bytes(gzip.compress(Path(as_grid(cells)).read_bytes()))
    return "g.asc.gz"


def as_surfer_grid(cells):
    Path("g.grd").write_text("DSAA\n2 2\n0 5\n0 5\n0 2000\n{2} {3}\n\n{0} {1}\n".format(*cells))
    return "g.grd"


def as_csv(cells):
    Path("p.csv").write_text('x,y,z\n0,5,"{}"\n5,5,"{}"\n0,0,"{}"\n5,0,"{}"\n'.format(*cells))
    return "p.csv"


def as_semicolons(cells):
    Path("p.csv").write_text("0;5;{}\n5;5;{}\n0;0;{}\n5;0;{}\n".format(*cells))
    return "p.csv"


FORMS = [as_grid, as_gzipped_grid, as_surfer_grid, as_csv, as_semicolons]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "cells, values",
    [
        ("1,002 998.5 1,900 999", [1002, 998.5, 1900, 999]),
        ("1.002 998,5 1.900,5 -1.000", [1002, 998.5, 1900.5, -1000]),
        ("998 1,002 1,010 999", [998, 1002, 1010, 999]),
        ("1,002 0,125 7,250 3", [1.002, 0.125, 7.25, 3]),
        ("312,125 9,500 313,000 314,250", [312.125, 9.5, 313, 314.25]),
        ("1.002 1.900 2.125 3", [1.002, 1.9, 2.125, 3]),
        ("1'002.5 1\u00a0900 \u22125 1.5D+03", [1002.5, 1900, -5, 1500]),
    ],
)
def test_marks_that_the_file_settles(importer, form, cells, values):
    assert np.array_equal(importer(form(cells.split(" "))).ravel(), np.float32(values))


@pytest.mark.parametrize("form", FORMS)
def test_marks_that_it_does_not(importer, form):
    name = form(["1,900", "1,910", "1,900", "2,005"])
    said = importer.refusal(name)
    assert '"1,900" is 1900' in said and "--decimal-mark" in said
    assert importer(name, "--decimal-mark", "point")[0].tolist() == [1900, 1910]
    assert np.allclose(importer(name, "--decimal-mark", "comma")[0], [1.9, 1.91])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("cell", ["#DIV/0!", "1,90,0.5", "1.2.3", "12m", "0x1F", "1-2", "5%"])
def test_a_bad_cell_is_quoted_as_it_was_written(importer, form, cell):
    said = importer.refusal(form(["1", "2", cell, "4"]))
    assert f'"{cell}"' in said and "truncated" not in said


def test_points_among_semicolons_may_mark_thousands(importer):
    assert '"1.900"' in importer.refusal(as_semicolons(["1.900", "1.910", "2.005", "1.920"]))
    assert importer("p.csv", "--decimal-mark", "comma")[0].tolist() == [1900, 1910]


@pytest.mark.parametrize("first", [0, 2])
def test_an_error_cell_does_not_make_its_row_a_comment(importer, first):
    rows = [f"{i % 3},{i // 3},7" for i in range(9)]
    rows[first] = "#REF!" + rows[first][1:]
    Path("p.csv").write_text("\n".join(rows))
    assert f'line {first + 1}: its x, "#REF!"' in importer.refusal("p.csv")


@pytest.mark.parametrize(
    "row, marks",
    [('"{}","{}","{}"', ",."), ("{} {} {}", ",."), ("{};{};{}", ".,"), ("{}\t{}\t{}", " ,")],
)
def test_coordinates_settle_the_heights_and_are_settled(importer, row, marks):
    heights = ramp(4, 3) + 1800
    lines = [
        row.format(f"{400000 + 10 * x:,}", f"{4000000.5 - 10 * y:,}", f"{heights[y, x]:,.0f}")
        for y, x in np.ndindex(heights.shape)
    ]
    swap = str.maketrans(",.", marks) if marks != ",." else {}
    Path("p.txt").write_text("\n".join(lines).translate(swap))
    assert np.array_equal(importer("p.txt"), heights) and importer.report["spacing"] == 10
    assert ("thousands-mark" in importer.notes) == (marks != " ,")


@pytest.mark.parametrize("header", ["", "x,y,z\n"])
@pytest.mark.parametrize("base", [890, 1800])
def test_thousands_with_no_quotes_in_a_csv(importer, header, base):
    heights = ramp(4, 3) + base
    rows = [f"{x},{y},{heights[y, x]:,.1f}\n" for y, x in np.ndindex(heights.shape)]
    Path("p.csv").write_text(header + "".join(rows))
    assert "quotes" in importer.refusal("p.csv")


def test_an_empty_last_cell_is_a_void(importer):
    Path("p.xyz").write_text("0\t5\t1\n5\t5\t\n0\t0\t3\n5\t0\t#N/A\n")
    assert importer("p.xyz", "--voids", 9).tolist() == [[1, 9], [3, 9]]


@pytest.mark.parametrize(
    "text",
    [
        "Lidar, 2021\n\nNCOLS 3\nNROWS 2\nXLLCENTER 400,002.5\nYLLCENTER 902.5\nCELLSIZE 5.000\n"
        "NODATA_VALUE -9,999\n\n1 2 -9,999\n\n4 5 6.5\n",
        "ncols,3,\nnrows,2,\nxllcorner,400000,\nyllcorner,900,\ncellsize,5,\n1,2,nan\n4,5,6.5\n",
        "ncols;3\nnrows;2\nxllcorner;400000\nyllcorner;900\ncellsize;5.000\n1;2;null\n4;5;6,5\n",
        "ncols 3\nnrows 2\nxllcorner ,4E+06\nyllcorner 900,\ncellsize  ,500E+01\nnodata_value -9\n"
        ",1E+01\n,200E+01\n-9\n4,\n5\n,65E+01\n",
        "north: 910\nsouth: 900\neast: 400015\nwest: 400000\nrows: 2\ncols: 3\nmultiplier: 0.5\n"
        "2 4 *\n8 10 13\n",
    ],
)
def test_grid_headers(importer, text):
    Path("g.txt").write_text(text)
    assert importer("g.txt", "--voids", 3, "--source-crs", "EPSG:32611").tolist() == [
        [1, 2, 3],
        [4, 5, 6.5],
    ]
    assert gdal.Open("terrain/height.tif").GetGeoTransform() == (400000, 5, 0, 910, 0, -5)


@pytest.mark.parametrize("line_end", ["\n", " "])
@pytest.mark.parametrize("dtype", ["f4", "i4"])
def test_a_long_grid_is_what_gdal_reads(importer, dtype, line_end):
    heights = (random_heights(300, 140) * 1.1).astype(dtype)
    gdal.Translate("g.asc", str(write_tiff("g.tif", heights, nodata=-9999)))
    *header, values = Path("g.asc").read_text().split("\n", 6)
    Path("g.asc").write_text("\n".join([*header, values.replace("\n", line_end)]))
    assert np.array_equal(importer("g.asc"), read_raster("g.asc"))
    assert importer.report["sources"][0]["type"] == {"f4": "f32", "i4": "i32"}[dtype]


def test_a_surfer_grid_is_what_gdal_reads(importer):
    heights = random_heights(23, 70)
    heights[3, 4] = -9999
    gdal.Translate("g.grd", str(write_tiff("g.tif", heights, nodata=-9999)), format="GSAG")
    assert np.array_equal(importer("g.grd", "--voids=-9999"), heights)
    assert gdal.Open("terrain/height.tif").GetGeoTransform() == gdal.Open("g.grd").GetGeoTransform()


def test_a_grid_and_its_aux_xml(importer):
    Path("g.asc.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Scale>2</Scale></PAMRasterBand></PAMDataset>'
    )
    assert importer(as_grid([1, 2, 3, 4])).tolist() == [[2, 4], [6, 8]]


def test_a_vrt_is_refused_where_gdal_would_misread_its_tile(importer):
    gdal.Translate("m.vrt", as_grid(["1,002", "998.5", "999", "999"]))
    assert "g.asc" in importer.refusal("m.vrt")


def test_a_vrt_over_columns_that_gdal_knows(importer):
    Path("p.xyz").write_text("z,y,x\n1,5,0\n2,5,5\n3,0,0\n4,0,5\n")
    gdal.Translate("m.vrt", "p.xyz")
    assert importer("m.vrt").tolist() == [[1, 2], [3, 4]]


@pytest.fixture
def classes():
    cover = write_tiff("cover.tif", np.uint16([[11, 3000, 3011]] * 2))
    return [write_tiff("dem.tif", ramp(3, 2)), "--classes", cover, "--class-table", "t.csv"]


@pytest.mark.parametrize(
    "table",
    [
        '11,lake\n"3,000",pine\n"3,011",oak\n',
        "11;lake\n3.000;pine\n3.011;oak\n",
        "11.000,lake\n3000.000,pine\n3011.000,oak\n",
        "11,0;lake\n3 000,0;pine\n3 011,0;oak\n",
        'Value,Count,Name\n11,"7,200",lake\n3000,"1,000,000",pine\n3011,5,oak\n',
        "OID,EVT,Colour,Name\n0,11,#476BA0,lake\n1,3000,#00FF00,pine\n2,3011,#008800,oak\n",
    ],
)
def test_class_numbers(importer, classes, table):
    Path("t.csv").write_text(table)
    assert importer.weights(*classes)[0].argmax(1).tolist() == [0, 1, 2]
    assert importer.layers == ["lake", "pine", "oak"] and not importer.warnings


@pytest.mark.parametrize(
    "table, quoted",
    [
        ("#N/A,lake\n3000,pine\n", "#N/A,lake"),
        ("11,lake\n3000,#REF!\n", "3000,#REF!"),
        ("value,name\n11-12,lake\n3000,pine\n", "11-12,lake"),
        ("value,name\n11,lake\n3,011,oak\n", "3,011,oak"),
        ("3,000;pine\n4,000;oak\n", "3,000"),
    ],
)
def test_bad_class_numbers(importer, classes, table, quoted):
    Path("t.csv").write_text(table)
    assert f'"{quoted}"' in importer.refusal(*classes)


def test_a_path_for_cover():
    run("build", write_tiff("dem.tif", ramp(9, 9)), "--spacing", 400, "-o", "t")

    def views(rows, code=0):
        Path("walk.csv").write_text("x;y\n" + rows)
        return run_json("cover", "t", "--path", "walk.csv", "--radius", 50, code=code)

    plain = views("1900;20.5\n")
    assert views("1,900;20.5\n") == views("1.900;20,5\n") == plain != views("1,900;20,5\n")
    assert '"1,900"' in views("1,900;20\n", code=3)["error"]
