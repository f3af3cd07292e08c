"""Someone else's folder, recipe or source changes nothing outside the output and reaches no server,
and the names in it stay text. The only server is one on the loopback that the test starts."""

import http.server
import json
import os
import re
import subprocess
import threading
import zipfile
from html.parser import HTMLParser
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from osgeo import osr
from support import (
    manifest,
    random_heights,
    random_weights,
    run,
    run_json,
    snapshot,
    write_sources,
)
from test_import_formats import vrt_of

TARGETS = ["atlas", "terrain3d", "unity", "unreal", "ogre", "vixen", "images", "voxels"]
BUILD = ["build", "dem.tif", "--weights", "masks.tif", "--block", 16, "-o", "t"]
TILES = ["tiles", "dem.tif", "--tile-encoding", "terrarium", "--zoom", "0:0", "-o", "web"]


@pytest.fixture(autouse=True)
def outside(in_scratch_folder, tmp_path, monkeypatch):
    """Work in a folder beside `outside`, which must be as it was when the test ends."""
    outside = tmp_path / "outside"
    outside.mkdir()
    for name in ("victim", "height.tif", "hashes.json", "journal.json"):
        (outside / name).write_text("mine")
    write_sources("work", random_heights(40, 40), random_weights(40, 40, 3))
    monkeypatch.chdir("work")
    before = snapshot(outside), outside.stat().st_mtime_ns
    yield outside
    assert (snapshot(outside), outside.stat().st_mtime_ns) == before
    assert sorted(os.listdir(tmp_path)) == ["outside", "work"]


def edit_json(path, change):
    record = json.loads(Path(path).read_text())
    change(record)
    Path(path).write_text(json.dumps(record))


def link(path, target):
    subprocess.run(["rm", "-rf", path], check=True)
    Path(path).symlink_to(target)


@pytest.mark.parametrize("way", ["../../outside", "link", "{outside}"])
@pytest.mark.parametrize("key", ["manifest", "removals", "renames"])
def test_a_journal(outside, key, way):
    run(*BUILD)
    link("t/link", outside)
    name = way.format(outside=outside) + "/victim"
    staging = Path("t/.terrabake-staging")
    (staging / "new/link").mkdir(parents=True)
    for staged in ("terrain.json", "link/victim"):
        (staging / "new" / staged).write_text("theirs")
    journal = {"manifest": "terrain.json", key: name if key == "manifest" else [name]}
    (staging / "journal.json").write_text(json.dumps(journal))
    assert re.search("outside this folder|is a link", run("info", "t", code=3).stderr)


def test_a_journal_cannot_move_a_file_in_from_outside(outside):
    os.makedirs("t/.terrabake-staging")
    link("t/.terrabake-staging/new", outside)
    journal = {"manifest": "height.tif", "renames": ["victim"]}
    Path("t/.terrabake-staging/journal.json").write_text(json.dumps(journal))
    assert "is a link" in run("info", "t", code=3).stderr


@pytest.mark.parametrize(
    "name, target",
    [
        (".terrabake-staging", ""),
        (".cache", ""),
        (".cache/hashes.json", "hashes.json"),
        (".cache/import.json", "absent"),
        ("height.tif", "height.tif"),
        ("atlas/blocks.bin", "victim"),
        ("unity/unity-settings.txt", "victim"),
    ],
)
def test_a_link_is_replaced_and_never_written_through(outside, name, target):
    command = [*BUILD, "-t", "atlas", "-t", "unity", "--overwrite"]
    run(*command)
    link(f"t/{name}", outside / target)
    run(*command, "--z-scale", 2)
    assert not Path("t", name).is_symlink()
    run("check", "t")


@pytest.mark.parametrize("name", ["t/atlas", "t/unity", "web/0"])
def test_a_linked_folder_among_the_outputs_is_refused(outside, name):
    command = TILES if name.startswith("web") else [*BUILD, "-t", "atlas", "-t", "unity"]
    os.mkdir(Path(name).parent)
    link(name, outside)
    assert "is a link" in run(*command, "--overwrite", code=3).stderr


@pytest.mark.parametrize("record", ["t/unity/unity-export.json", "web/terrabake-tiles.json"])
def test_the_record_of_an_export(record):
    command = TILES if record.startswith("web") else [*BUILD, "-t", "unity"]
    run(*command)
    name = os.path.relpath("../outside/victim", Path(record).parent)
    edit_json(record, lambda listed: listed["outputs"].update({name: "0" * 16}))
    assert "outside this folder" in run(*command, "--overwrite", code=3).stderr


def test_the_cache_is_only_a_hint():
    run(*BUILD)
    built, name = snapshot("t"), "../../outside/victim"
    edit_json("t/.cache/import.json", lambda last: last["manifest"]["outputs"].update({name: "0"}))
    run(*BUILD)
    for junk in ("[[1], {}]", '{"manifest": 1, "inputs": []}', "\0"):
        for path in Path("t/.cache").iterdir():
            path.write_text(junk)
        run(*BUILD)
    assert snapshot("t") == built


@pytest.mark.parametrize(
    "change",
    [
        {"output": "../outside/made/../../work/t"},
        {"target": "unity=later/made"},
        {"target": [{"name": "unity", "output": "away"}], "overwrite": True},
        {"depfile": "away/made.d"},
        {"depfile": "later/made.d"},
    ],
    ids=["there and back", "a link that leads out later", "a link", "a depfile", "a later depfile"],
)
def test_a_recipe(outside, change):
    link("away", outside)
    link("later", "t/../../outside")
    Path("r.json").write_text(json.dumps({"sources": "dem.tif", "output": "t", **change}))
    assert "--allow-outside" in run("build", "r.json", code=3).stderr


def test_a_source_that_names_a_cache_to_write(outside):
    Path("dem.mrf").write_text(
        "<MRF_META><CachedSource><Source>dem.tif</Source></CachedSource><Raster>"
        f'<Size x="40" y="40"/><Compression>NONE</Compression><DataFile>{outside}/victim</DataFile>'
        f"<IndexFile>{outside}/index</IndexFile></Raster></MRF_META>"
    )
    assert "dem.mrf" in run("import", "dem.mrf", "-o", "t", code=3).stderr


@pytest.fixture
def server(monkeypatch):
    """It has nothing, and keeps what it was asked for in `requests`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            self.server.requests.append(self.requestline)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/dem"
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def wrapper(url):
    """ER Mapper's header names another dataset, and netCDF has an HTTP client of its own."""
    Path("dem.ers").write_text(
        f'DatasetHeader Begin\nDataFile = NETCDF:"{url}":z\nDataSetType = Translated\n'
        "RasterInfo Begin\nNrOfLines = 3\nNrOfCellsPerLine = 4\nNrOfBands = 1\nRasterInfo End\n"
        "DatasetHeader End\n"
    )
    return "dem.ers"


def vrt_in_a_vrt_in_a_zip(url):
    inner = vrt_of(f'NETCDF:"{url}":z'.replace("://", "&#58;//"))
    with zipfile.ZipFile("dem.zip", "w") as archive:
        archive.writestr("dem.vrt", vrt_of(escape(inner)))
    return "dem.zip"


@pytest.mark.parametrize("disguise", [wrapper, vrt_in_a_vrt_in_a_zip])
def test_a_url_inside_a_source(server, disguise):
    Path("cut.nc").write_bytes(b"CDF\1")
    run("info", "cut.nc", code=3)  # skips where GDAL has no netCDF
    Path("r.json").write_text(json.dumps({"sources": disguise(server.url), "output": "t"}))
    run("build", "r.json", code=3)
    assert not server.requests
    run("build", "r.json", "--allow-network", code=3)
    assert server.requests, "the disguise no longer works, so this proves nothing"


@pytest.mark.parametrize(
    "key, value",
    [
        ("sources", "/vsizip//vsicurl/{}/dem.tif"),
        ("weights", "{}"),
        ("classes", "/vsicurl/{}"),
        ("color", 'NETCDF:"{}":z'),
        ("rules", "{}"),
        ("layout", "{}"),
        ("source-crs", "{}"),
    ],
)
def test_a_url_in_a_recipe(server, key, value):
    recipe = {"sources": "dem.tif", "output": "t", key: value.format(server.url)}
    Path("r.json").write_text(json.dumps(recipe))
    assert run("build", "r.json", code=None).returncode in (2, 3)
    assert not server.requests


@pytest.mark.parametrize("is_grid", [False, True])
def test_a_url_for_a_crs_or_its_grid(server, is_grid):
    proj = {"PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": server.url}
    with_grid = osr.SpatialReference()
    with_grid.ImportFromProj4("+proj=utm +zone=11 +ellps=clrk66 +nadgrids=@GRID")
    wkt = with_grid.ExportToWkt(["FORMAT=WKT2"]).replace("@GRID", f"{server.url}.tif")
    assert server.url in wkt
    crs = wkt if is_grid else server.url
    run(*BUILD)
    edit_json("t/terrain.json", lambda terrain: terrain["georeference"].update(crs=crs))
    for words in (
        [*TILES, "--source-crs", crs],
        ["export", "t", "-t", "terrain3d", "--anchor-degrees", "38,-119"],
        ["derive", "t"],
        ["info", "t"],
    ):
        assert run(*words, env=proj, code=None).returncode in (0, 2, 3)
        assert not server.requests, words


# Each would put the word MARK on a line, or in a tag, of its own.
NAMES = [
    'a"\nMARK\r\nMARK\u2028MARK */ \\',
    "</script><MARK x='1'>&lt;]]>%s%n$(MARK)",
    "../../../outside/victim",
]


@pytest.fixture
def named():
    """A manifest can hold names that no flag would take."""
    run(*BUILD)
    edit_json(
        "t/terrain.json", lambda terrain: terrain.update(layers=[{"name": name} for name in NAMES])
    )
    return "t"


def lines_of_their_own(text):
    return re.findall(r"(?:[\n\r\u2028\u2029]|\*/)\s*MARK.*", text)


@pytest.mark.parametrize("target", TARGETS)
def test_names_in_an_export(named, target):
    options = {
        "voxels": ["--top-block", "layer"],
        "images": ["--images", "layers"],
        "atlas": ["--array"],
    }
    report = run_json("export", named, "-t", target, *options.get(target, []), "-o", "game")
    assert all(re.fullmatch(r"game(/\w[\w.-]*)+", path, re.A) for path in report["outputs"])
    for path in map(Path, report["outputs"]):
        if path.suffix == ".json":
            json.loads(path.read_text())
        elif path.suffix in (".cs", ".tscn", ".tres", ".gd", ".material", ".py"):
            code = re.sub(
                r'"(?:[^"\\\n]|\\.)*"',
                "",
                path.read_text().replace("\u2028", "\n" if path.suffix == ".cs" else ""),
            )
            assert "MARK" not in re.sub(r"(//|;|#).*", "", code), path


@pytest.mark.parametrize("language", ["glsl", "hlsl", "wgsl", "godot", "c"])
def test_names_in_a_shader(named, language):
    text = run("shader", named, "--lang", language).stdout
    assert not lines_of_their_own(text) and "\\\n" not in text and text.isascii()


def test_names_in_json_and_html(named):
    assert [layer["name"] for layer in run_json("info", named)["layers"]] == NAMES
    run("preview", named, "-o", "page.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(Path("page.html").read_text())
    assert "mark" not in tags and any(NAMES[1] in text for text in texts)
    run("derive", named)
    assert [layer["name"] for layer in manifest(named)["layers"]] == NAMES


def test_every_output_under_a_path_with_spaces_accents_and_signs():
    def make_all(folder):
        os.mkdir(folder)
        dem = f"{folder}/dem.zip"
        with zipfile.ZipFile(dem, "w") as archive:
            archive.write("dem.tif")
        targets = [f"--target={target}" for target in TARGETS]
        run("build", dem, *targets, "-o", f"{folder}/t", "--save-recipe", f"{folder}/r.json")
        run("build", f"{folder}/r.json", "--force")
        run("tiles", dem, *TILES[2:-1], f"{folder}/web.pmtiles")
        run("convert", dem, f"{folder}/dem.exr")
        run("shader", f"{folder}/t", "-o", f"{folder}/t.glsl")
        return snapshot(folder)

    assert make_all("Île de Ré 100% {v2} [a] #1 'x' 地形") == make_all("plain")
