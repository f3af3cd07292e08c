"""Web tiles, as MapLibre GL and npm's pmtiles read them."""

import hashlib
import json
import subprocess
from pathlib import Path

import browser
import numpy as np
import pytest
from support import SAMPLE, run, run_json, write_tiff
from web_tiles import hills, write_hills

HERE = Path(__file__).resolve().parent / "maplibre"

ELEVATIONS = """
const [source, center, zoom, points] = %s;
const maplibre = await import("/maplibre-gl/dist/maplibre-gl.mjs");
const script = document.body.appendChild(document.createElement("script"));
await new Promise((onload) => Object.assign(script, {onload, src: "/pmtiles/dist/pmtiles.js"}));
maplibre.addProtocol("pmtiles", new pmtiles.Protocol().tile);
const container = document.body.appendChild(document.createElement("div"));
container.style = "width: 512px; height: 512px";
const style = {version: 8, sources: {ground: source}, layers: [], terrain: {source: "ground"}};
const map = new maplibre.Map({container, style, center, zoom});
await map.once("idle");
return points.map((point) => map.queryTerrainElevation(point));
"""


@pytest.mark.parametrize(
    "encoding, side, output, epsg, center",
    [
        ("terrarium", 256, "set", 32632, (7.6, 46.0)),
        ("terrain-rgb", 512, "set", 32632, (7.6, 46.0)),
        ("terrarium", 512, "set.pmtiles", 32632, (7.6, 46.0)),
        ("terrain-rgb", 256, "set.pmtiles", 32660, (180, -17)),
        ("terrarium", 256, "set", 32660, (180, -17)),
    ],
)
def test_maplibre_reports_the_source_elevations(encoding, side, output, epsg, center):
    write_hills("dem.tif", epsg, center, 30, (400, 400))
    options = ["--tile-encoding", encoding, "--tile", side, "--base-url", "/set"]
    run("tiles", "dem.tif", *options, "-o", output)
    source = {"type": "raster-dem", "url": "/set/tiles.json", "tileSize": side}
    if output.endswith(".pmtiles"):
        name = {"terrain-rgb": "mapbox"}.get(encoding, encoding)
        source.update(url="pmtiles:///set.pmtiles", encoding=name)
    points = center + np.random.default_rng(0).uniform(-0.008, 0.008, (200, 2))
    script = ELEVATIONS % json.dumps([source, center, 13, points.tolist()])
    found = browser.evaluate(script, folders=[".", HERE / "node_modules"])
    # Half a pixel's shift would be a metre or more on these slopes.
    assert np.abs(found - hills(*points.T)).max() < 0.2


def read_both_ways(source, *options):
    """What pmtiles reads of an archive, having checked it against a folder of the same tiles."""
    run("tiles", source, "--tile-encoding", "terrarium", *options, "-o", "set")
    report = run_json("tiles", source, "--tile-encoding", "terrarium", *options, "-o", "s.pmtiles")
    wanted = {
        str(path.relative_to("set").with_suffix("")): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in Path("set").glob("*/*/*.png")
    }
    command = ["node", HERE / "read_archive.mjs", "s.pmtiles", "9/0/0", *wanted]
    read = json.loads(subprocess.check_output(command))
    assert read["tiles"] == {"9/0/0": None, **wanted}
    assert read["header"]["numAddressedTiles"] == len(wanted) == report["tiles"]
    return read, report


def test_pmtiles_reads_the_archive():
    read, report = read_both_ways(SAMPLE, "--zoom", "0:12", "--attribution", "USGS")
    header = read["header"]
    assert [header[key] for key in ("minLon", "minLat", "maxLon", "maxLat")] == report["bounds"]
    assert [header[key] for key in ("minZoom", "maxZoom", "tileType")] == [0, 12, 2]
    assert (read["metadata"]["encoding"], read["metadata"]["attribution"]) == ("terrarium", "USGS")


def test_pmtiles_follows_leaves_and_repeats():
    ground = np.random.default_rng(0).uniform(100, 900, (40, 40)).astype("f4")
    ground[:6] = 0
    write_tiff("dem.tif", ground, (1e6, 17000, 0, 5e6, 0, -17000), 3857)
    header = read_both_ways("dem.tif", "--zoom", "0:12", "--height-step", 16)[0]["header"]
    assert header["leafDirectoryLength"] > 0 and header["clustered"]
    assert header["numTileContents"] < header["numTileEntries"] < header["numAddressedTiles"]
    view = run_json("cover", "s.pmtiles", "--view", "12,38.5,12")
    assert view["views"] == run_json("cover", "set", "--view", "12,38.5,12")["views"]
