"""A table of points gives the same terrain however its columns are laid out, or is refused."""

from pathlib import Path

import numpy as np
import pytest
from import_support import ramp
from osgeo import osr
from support import write_tiff

GROUND = ramp(7, 5) + np.float32(0.25) * (np.arange(35).reshape(5, 7) % 4)
PLACE = (399995, 10, 0, 4000005, 0, -10)


def write_table(header, row, name="p.csv", west=21.3, step=1 / 3600):
    """Each row may use x, y, z, lon, lat, its column i and row j, and its number n."""
    lines = [header] if header else []
    for n, (j, i) in enumerate(np.ndindex(GROUND.shape), 1):
        place = dict(x=400000 + 10 * i, y=4000000 - 10 * j, i=i, j=j, n=n, z=GROUND[j, i])
        degrees = dict(lon=f"{west + i * step:.9f}", lat=f"{47.2 - j * step:.9f}")
        lines.append(row.format(**place, **degrees, ft=GROUND[j, i] / 0.3048, noise=n * 37 % 101))
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def in_degrees(importer, west=21.3, step=1 / 3600):
    place = (west - step / 2, step, 0, 47.2 + step / 2, 0, -step)
    return importer(write_tiff("truth.tif", GROUND, place, 4326))


@pytest.mark.parametrize(
    "header, row",
    [
        ("n,x,y,z", "{n},{x},{y},{z}"),
        (",y,x,z", "{n},{y},{x},{z}"),
        ("OBJECTID,pointid,grid_code,POINT_X,POINT_Y", "{n},{n},{z},{x},{y}"),
        ("Point,Northing,Easting,Elevation,Description", "{n},{y},{x},{z},GND"),
        ("P,N,E,Z,D", "P{n},{y},{x},{z},top of bank"),
        ("UTM_N;UTM_E;Höhe", "{y};{x};{z}"),
        ("Hochwert\tRechtswert\tGelände", "{y}\t{x}\t{z}"),
        ("x_err,z_std,x,y,z", "0.1,{noise},{x},{y},{z}"),
        ("row,col,x,y,value", "{j},{i},{x},{y},{z}"),
        ("northing,foo,elev", "{y},{x},{z}"),
        ("elev,a,b", "{z},{x},{y}"),
        ("x,y,uncertainty,surface", "{x},{y},0.5,{z}"),
        ("x,y,value,elevation", "{x},{y},{noise},{z}"),
        ("x,y,lon,lat,z", "{x},{y},{lon},{lat},{z}"),
        ("band,x,y,spatial_ref,band_data", "1,{x},{y},0,{z}"),
        ("x,y,slope,ground_elevation", "{x},{y},{noise},{z}"),
        ('y,x,"Height\r\n(ft)",note', '{y},{x},{ft},"one line,\n""and"" another"'),
        ("x,y,z,note", '{x},{y},{z}\u00a0,"'),
        ("Column1,Column2,Column3", "{x},{y},{z}"),
        ("# y x z", "{y} {x} {z}"),
        ("//Z,X,Y,R,G,B", "{z},{x},{y},1,2,3"),
        ("Survey 12 05 2021\nGrid size,7,5,10\n\nz (m) x (m) y (m)", "{z} {x} {y}"),
        ("sep=;\n'y';'x';'z'", "{y};{x};{z};;"),
        ("35", "{x} {y} {z} {noise} 1 2 3"),
        ("", "{x},0 {y},0 {z} GND"),
        ("", "{x}, {y}, {z}"),
        ("", "{x},{y},{z},seen 2 5 21"),
        ("", "GND,{x},{y},{z}"),
        ("", "\t{x} {y}\t{z}"),
        ("", '{x},{y},{z},12" pipe'),
        ("x,y,elev_ft", "{x},{y},{ft}"),
        ("x,y,Height [feet]", "{x},{y},{ft}"),
        ("x,y,z\nm,m,ft", "{x},{y},{ft}"),
        ("x,y,elev_ft,elev_m", "{x},{y},{ft},{z}"),
    ],
)
def test_columns_that_the_file_settles(importer, header, row):
    assert np.allclose(importer(write_table(header, row)), GROUND, atol=1e-4)
    assert importer.report["spacing"] == 10 and not importer.warnings


@pytest.mark.parametrize(
    "header, row, cause, columns",
    [
        ("", "{n} {x} {y} {z}", "--columns 2,3,4", "2,3,4"),
        ("", "{n},{y},{x},{z},GND", "--columns 3,2,4", "id,y,x,z"),
        ("", "{j} {i} {x} {y} {z}", "--columns 3,4,5", "3,4,5"),
        ("", "{z} {x} {y}", "--columns 2,3,1", "z,x,y"),
        ("", "{x} {y} {n} {z}", "--columns 1,2,4", "1,2,4"),
        ("", "{y} {x} {z}", "northing", "2,1,3"),
        ("X,Y,Z", "{y},{x},{z}", "northing", "y,x,z"),
        ("x,y,z", "{x},{z},{y}", "--columns 1,3,2", "x,z,y"),
        ("x,y,canopy,bare", "{x},{y},{noise},{z}", '"canopy", "bare"', "x,y,bare"),
        ("x,y,bare,canopy_height", "{x},{y},{z},{noise}", "more than one", "x,y,bare"),
        ("x,y,z,easting,northing", "{i},{j},{z},{x},{y}", "--columns 4,5,3", "4,5,3"),
        ("x,y,z_top,z_base", "{x},{y},{noise},{z}", "more than one", "x, y, Z_BASE"),
        ('"x" "y" "z"', '"{n}" {x} {y} {z}', "--columns 2,3,4", "2,3,4"),
        ("Point No East North Elev", "{n} {x} {y} {z}", "spaces", "2,3,4"),
    ],
)
def test_doubt_is_refused_and_the_option_ends_it(importer, header, row, cause, columns):
    said = importer.refusal(write_table(header, row))
    assert cause in said and "--columns" in said
    assert np.array_equal(importer("p.csv", "--columns", columns), GROUND)
    assert importer.report["spacing"] == 10 and not importer.warnings


@pytest.mark.parametrize("columns", ["x,y", "x,y,w", "1,2,4", "1,1,3", "0,1,2"])
def test_columns_that_are_not_there(importer, columns):
    said = importer.refusal(write_table("x,y,z", "{x},{y},{z}"), "--columns", columns)
    assert columns in said and '"x", "y", "z"' in said


@pytest.mark.parametrize(
    "header, row, west, step, options",
    [
        ("lat,lon,topo,uncertainty", "{lat},{lon},{z},0.5", 21.3, 1 / 3600, []),
        ("decimalLatitude,decimalLongitude,srtm", "{lat},{lon},{z}", 21.3, 0.25, []),
        ("latitude,longitude,z\ndegrees_north,degrees_east,m", "{lat},{lon},{z}", 21.3, 0.1, []),
        ("lat,lon,a,b", "{lat},{lon},1,{z}", 21.3, 0.1, ["--columns", "lat,lon,b"]),
        ("", "{lat} {lon} {z}", 21.3, 0.1, ["--columns", "lat,lon,z"]),
        ("", "{lat} {lon} {z}", 121.3, 1 / 3600, []),
        ("x,y,z", "{lat},{lon},{z}", -121.3, 0.25, ["--source-crs", "EPSG:4326"]),
        ("", "{lon} {lat} {z}", 21.3, 0.25, ["--source-crs", "EPSG:4326", "--strict"]),
    ],
)
def test_degrees(importer, header, row, west, step, options):
    truth, spacing = in_degrees(importer, west, step), importer.report["spacing"]
    found = importer(write_table(header, row, west=west, step=step), *options)
    assert found.shape == truth.shape and np.allclose(found, truth, atol=0.01)
    assert importer.report["spacing"] == pytest.approx(spacing, 1e-4)


def test_degrees_that_could_be_either_way_round(importer):
    importer(write_table("", "{lat} {lon} {z}"))
    assert "latitude" in importer.warnings["assumed-longitude-first"]
    importer("p.csv", "--columns", "2,1,3", "--source-crs", "EPSG:4326", "--strict")
    assert "no latitude" in importer.refusal(write_table("lon,lat,z", "{lat},{lon},{z}", west=121))


def test_a_crs_says_whether_an_easting_may_be_the_larger(importer):
    write_table("", "{y} {x} {z}")
    assert importer("p.csv", "--source-crs", "EPSG:3857").shape == (7, 5)
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32611)
    Path("p.prj").write_text(crs.ExportToWkt())
    assert "northing" in importer.refusal("p.csv")


def test_rows_count_from_the_north(importer):
    assert np.array_equal(importer(write_table("row,col,height", "{j},{i},{z}")), GROUND)


def test_headings_give_the_ground_unit_and_depths(importer):
    importer(write_table("Easting (ft),Northing (ft),Depth (m)", "{x},{y},{z}"))
    assert importer.report["spacing"] == pytest.approx(3.048) and "depths" in importer.warnings


@pytest.mark.parametrize("row, place", [("0,0,0", "x = 0"), ("400000,1.4e8,9", "y = 140000000")])
def test_a_row_far_from_the_rest_is_named(importer, row, place):
    with open(write_table("x,y,z", "{x},{y},{z}"), "a") as file:
        print(row, file=file)
    assert place in importer.refusal("p.csv")


def test_files_put_end_to_end(importer):
    lines = Path(write_table("x,y,z", "{x},{y},{z}")).read_text().splitlines(True)
    Path("p.csv").write_text("".join(lines[:15] + lines[:1] + lines[15:]))
    assert np.array_equal(importer("p.csv"), GROUND)


@pytest.mark.parametrize("samples", [GROUND, ramp(40, 30), ramp(9, 30) // 20, ramp(40, 30) * 0])
def test_rows_of_samples_are_not_points(importer, samples):
    np.savetxt("m.csv", samples, "%g", ",")
    assert "ncols" in importer.refusal("m.csv")
    header = f"ncols,{samples.shape[1]}\nnrows,{samples.shape[0]}\n"
    Path("m.csv").write_text(header + Path("m.csv").read_text())
    assert np.array_equal(importer("m.csv"), samples)


def test_one_table_for_heights_classes_and_masks(importer):
    write_table("y,x,z,class,weight", "{y},{x},{z},1{j},0.{i}")
    weights = importer.weights("p.csv", "--classes", "p.csv", "--columns", "x,y,z")
    assert weights.argmax(2)[:, 3].tolist() == [0, 1, 2, 3, 4]
    assert importer.layers == [f"class_1{j}" for j in range(5)]
    weights = importer.weights("p.csv", "--weights", "rock=p.csv", "--base-layer", "grass")
    assert np.allclose(weights[2, :, 1], np.arange(7) * 25.5, atol=1)
    assert "more than one" in importer.refusal("p.csv", "--color", "p.csv")


def test_a_mask_with_no_header_follows_the_option(importer):
    write_table("", "{y} {x} 0.{i}", "m.xyz")
    given = [write_table("", "{y} {x} {z}"), "--weights", "m.xyz", "--base-layer", "grass"]
    weights = importer.weights(*given, "--columns", "2,1,3")
    assert np.allclose(weights[2, :, 1], np.arange(7) * 25.5, atol=1)
