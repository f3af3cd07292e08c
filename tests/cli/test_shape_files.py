"""The vector files and the text that --shape takes, and those that it refuses."""

import http.server
import os
import threading
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from osgeo import osr
from shape_support import box, crs_of, hills, line, polygon, shaped, world, write_vectors
from support import note_ids, run, warning_ids, write_tiff

ROUTE = [(10, 15), (60, 40), (85, 20)]
IN_METRES = "LINESTRING(20 30,120 80,170 40)"


@pytest.fixture
def road():
    """The heights with ROUTE as a road."""
    ground = hills(100, 60)
    heights, report = shaped(f"road={write_vectors('plain.geojson', line(*ROUTE))}")
    assert np.abs(heights - ground).max() > 1 and note_ids(report) == ["default-rules"]
    return heights


@pytest.mark.parametrize(
    "name, epsg",
    [("a.geojson", 4326), ("a.gpkg", 3857), ("a.shp", 2227), ("a.kml", 4326), ("a.shp", None)]
    + [("a.geojson", None), ("a.gpkg", None)],
)
def test_any_format_in_any_crs(road, name, epsg):
    write_vectors(name, line(*ROUTE), epsg=epsg)
    before = set(os.listdir())
    assert np.abs(shaped(f"road={name}")[0] - road).max() < 0.01
    assert set(os.listdir()) == before


def test_a_zipped_shapefile_a_table_and_curves(road):
    write_vectors("a.shp", line(*ROUTE))
    with zipfile.ZipFile("a.ZIP", "w") as archive:
        for path in Path().glob("a.[spd]*"):
            archive.write(path)
    Path("a.csv").write_text(f'WKT,id\r\n"{line(*ROUTE)}",1\r\n')
    write_vectors("a.gpkg", f"MULTICURVE(COMPOUNDCURVE({line(*ROUTE)[10:]}))")
    for name in ("a.ZIP", "a.csv", "a.gpkg"):
        assert np.array_equal(shaped(f"road={name}")[0], road), name


def test_openstreetmap_gives_roads_its_highways(road):
    degrees = osr.CoordinateTransformation(crs_of(32611), crs_of(4326))
    points = enumerate(degrees.TransformPoints(world(ROUTE + [(10, 50), (90, 50)])))
    text = "".join(f'<node id="{i + 1}" lon="{x}" lat="{y}"/>' for i, (x, y, _) in points)
    ways = {"highway": (1, 2, 3), "natural": (2, 3, 5, 2), "waterway": (4, 5)}
    for tag, nodes in ways.items():
        references = "".join(f'<nd ref="{node}"/>' for node in nodes)
        references += '<tag k="maxwidth" v="3"/><tag k="width" v="19 m"/>'
        text += f'<way id="{nodes[0]}">{references}<tag k="{tag}" v="water"/></way>'
    Path("a.osm").write_text(f'<?xml version="1.0"?>\n<osm version="0.6">{text}</osm>')
    for keys in ("", ",where=highway='water'", ",table=lines"):
        heights, report = shaped(f"road=a.osm{keys}")
        assert np.abs(heights - road).max() < 0.05 and report["shapes"][0]["features"] == 1
    wide = shaped("road=a.osm,width=@width")[0]
    assert np.array_equal(wide, shaped("road=a.osm,width=19")[0]) and (wide != heights).any()
    assert shaped("river=a.osm")[1]["largest_cut"]["at"][1] in range(46, 55)
    assert shaped("lake=a.osm,height=0,depth=0")[0][38, 78] == 0


@pytest.mark.parametrize("name", ["a.geojson", "a.shp"])
@pytest.mark.parametrize("placed", [False, True])
def test_the_terrains_own_metres(road, name, placed):
    write_vectors(name, IN_METRES.replace("80,", "80,120 80,120 80,"), epsg=None)
    if not placed:
        write_tiff("dem.tif", hills(100, 60), None)
    if placed and name == "a.geojson":  # these could be degrees, as the format says that they are
        refused = run("import", "dem.tif", "--shape", f"road={name}", "-o", "t", code=3)
        assert "nothing on the terrain" in refused.stderr
        return
    heights, _ = shaped(f"road={name}", options=[] if placed else ["--spacing", 2, "--units", "m"])
    assert np.array_equal(heights, road)


def test_fields_queries_and_tables(road):
    other = line((10, 50), (90, 50))
    roads = [(line(*ROUTE), {"kind": "main", "wide": " 6 m"}), (other, {"kind": "x", "wide": "?"})]
    write_vectors("a.gpkg", roads=roads, streams=[other], sites=[polygon(box(5, 5, 20, 20))])
    heights, _ = shaped("Road=a.gpkg, Table=ROADS, where=kind = 'main', width=@Wide, grade=12%,")
    assert np.array_equal(heights, road)
    assert np.array_equal(shaped("road=a.gpkg,where=kind='main'")[0], road)
    _, report = shaped("road=a.gpkg")
    assert report["shapes"][0]["features"] == 3 and "shape-tables" in note_ids(report)
    write_vectors("b.geojson", (other, {"w": 1}), (line(*ROUTE), {}), polygon(box(5, 5, 20, 20)))
    _, report = shaped("road=b.geojson,width=@w")
    assert {"shape-field-empty", "shape-widened"} <= set(note_ids(report))
    assert warning_ids(report) == ["shape-geometry"]


@pytest.mark.parametrize(
    "shape, code, words",
    [
        ("raod=a.geojson", 2, "did you mean road?"),
        ("a.geojson", 2, "expected KIND=FILE"),
        ("road=", 2, "names no file"),
        ("road=a.geojson,widht=3", 2, "did you mean width?"),
        ("road=a.geojson,depth=3", 2, 'and not "depth"'),
        ("road=a.geojson,width=3,width=4", 2, "given twice"),
        ("road=a.geojson,width=-1", 2, "not a number from 0"),
        ("road=a.geojson,width=7,5", 2, "decimal point"),
        ("road=a.geojson,layer=", 2, "has no value"),
        ("paint=a.geojson", 2, "add layer=NAME"),
        ("road=none.gpkg", 3, "none.gpkg: no such file"),
        ("road=dem.tif", 3, "dem.tif: cannot be read as vector data"),
        ("road=cut.geojson", 3, "cut.geojson"),
        ("road=cut.shp", 3, "cut.shp: its features cannot be read"),
        ("pad=a.geojson", 3, "has Line String features, and a pad needs polygons"),
        ("road=far.geojson", 3, "far.geojson: has nothing on the terrain"),
        ("road=empty.geojson", 3, "has no features"),
        ("road=a.geojson,width=@lanes", 3, 'no field "lanes"; its fields are kind'),
        ("road=a.geojson,width=@kind", 3, 'field kind: the width "main" is not a number'),
        ("road=a.geojson,where=kind='x'", 3, "has no features where kind='x'"),
        ("road=a.geojson,where=sort=1", 3, "its fields are kind"),
        ("road=a.gpkg,where=sort=1", 3, "sort"),
        ("road=a.gpkg,table=x", 3, "its tables are features"),
    ],
)
def test_what_is_wrong_is_named(shape, code, words):
    hills(100, 60)
    for name in ("a.geojson", "a.gpkg", "cut.shp"):
        write_vectors(name, (line(*ROUTE), {"kind": "main"}))
    write_vectors("far.geojson", line((5000, 0), (6000, 0)))
    write_vectors("empty.geojson")
    Path("cut.geojson").write_text(Path("a.geojson").read_text()[:-30])
    os.truncate("cut.shp", 160)
    assert words in run("import", "dem.tif", "--shape", shape, "-o", "t", code=code).stderr
    assert not Path("t").exists()


def test_degrees_need_a_terrain_with_a_place_and_paint_needs_layers():
    write_vectors("a.geojson", line(*ROUTE), epsg=4326)
    refused = run("generate", "--shape", "road=a.geojson", "-o", "t", code=3)
    assert "is in degrees" in refused.stderr
    hills(100, 60)
    refused = run("convert", "dem.tif", "a.png", "--shape", "hole=a.geojson", code=2)
    assert "no layers or holes" in refused.stderr


def test_a_url_needs_permission(road):
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory="."))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/plain.geojson"
    try:
        for i, source in enumerate((url, f"/vsicurl/{url}")):
            Path(f"{i}.vrt").write_text(
                f'<OGRVRTDataSource><OGRVRTLayer name="features"><SrcDataSource>{source}'
                "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
            )
        for name in (url, f"/vsicurl/{url}", "0.vrt", "1.vrt"):
            refused = run("import", "dem.tif", "--shape", f"road={name}", "-o", "t", code=3)
            assert "--allow-network" in refused.stderr, name
        assert not asked
        for name in (url, "0.vrt"):
            flags = ["--shape", f"road={name}", "--allow-network", "-o", "t"]
            assert "1 feature" in run("import", "dem.tif", *flags, env={"no_proxy": "*"}).stdout
        assert asked
    finally:
        server.shutdown()
        server.server_close()


def test_a_zipped_folder(road):
    write_vectors("a.shp", line(*ROUTE))
    with zipfile.ZipFile("a.zip", "w") as archive:
        for path in Path().glob("a.[spd]*"):
            archive.write(path, f"roads/{path}")
            archive.writestr(f"__MACOSX/roads/._{path}", "")
    assert np.array_equal(shaped("road=a.zip")[0], road)


def test_degrees_with_no_crs_are_not_drawn_as_a_speck(road):
    write_vectors("a.shp", "LINESTRING(7.708 46.046,7.714 46.05)", epsg=None)
    for command, cause in (("import dem.tif", ".prj"), ("generate --size 129", "no CRS")):
        assert cause in run(*command.split(), "--shape", "road=a.shp", "-o", "t", code=3).stderr


def test_a_misspelt_field_in_double_quotes(road):
    write_vectors("a.gpkg", (line(*ROUTE), {"kind": 'a "b"'}))
    assert np.array_equal(shaped("""road=a.gpkg,where="kind" = 'a "b"'""")[0], road)
    said = run("import", "dem.tif", "--shape", 'road=a.gpkg,where="knd" != 6', "-o", "t", code=3)
    assert "its fields are kind" in said.stderr
