"""The viewer in Chromium, under real mouse, touch and key events: in `preview --html`, and as a
stream's index.html. What it shows is compared with what numpy reads from the maps."""

import base64
import io
import json
import os
import re
import shutil

import numpy as np
import pytest
from browser import evaluate, serving
from devtools import CTRL, SHIFT, new_tab
from PIL import Image
from scipy.ndimage import binary_fill_holes, map_coordinates
from support import ROOT, read_raster, run, run_json, write_sources, write_tiff

WIDTH, HEIGHT, SPACING = 300, 200, 2
TINTS = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255]])
NAME = "</script><img src=x onerror=injected=1>"
SMALL = (340, 520)  # every pixel is drawn in software

# Events and frames reach the page through several processes, in an order that no test controls.
pytestmark = pytest.mark.flaky(reruns=2)


def bake(folder, heights, holes):
    y, x = np.indices(heights.shape)
    shares = np.array([np.sin(x / 19), np.cos(y / 17), 0.7 * np.sin((x + y) / 23)]).clip(0) + 0.01
    running = np.round(255 * np.cumsum(shares, 0) / shares.sum(0))
    weights = np.diff(running, axis=0, prepend=0).astype("u1")
    sources = write_sources(folder, heights.astype("f4"), weights)
    options = ["--holes", write_tiff(folder / "holes.tif", holes.astype("u1") * 255)]
    options += ["--layer-names", f"a,b,{NAME}", "--spacing", SPACING, "-o", folder / "t"]
    run("build", *sources, *options)
    return folder / "t"


def page_of(terrain, name, *options):
    tints = [f"--tint={i}={bytes(map(int, tint)).hex()}" for i, tint in enumerate(TINTS)]
    run("preview", terrain, "--pixels", 60, *tints, *options, "-o", terrain.parent / name)
    return (terrain.parent / name).as_uri()


@pytest.fixture(scope="module")
def island(tmp_path_factory):
    """A rough peak with a cliff and two pits, and a sea of holes that covers whole nodes."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    heights = 150 * np.exp(-((x - 140) ** 2 + (y - 90) ** 2) / 3000) + 40 * (x < 60)
    heights += 3 * np.sin(x / 2) * np.cos(y / 3)
    holes = x >= 250
    holes[40:46, 30:38] = holes[150, 201] = True
    return bake(tmp_path_factory.mktemp("island"), heights, holes)


@pytest.fixture(scope="module")
def page(island):
    return page_of(island, "page.html")


@pytest.fixture(scope="module")
def from_above(island):
    return page_of(island, "above.html", "--pitch", 90, "--bearing", 0, "--exaggeration", 0.01)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    before = os.getcwd()
    os.chdir(tmp_path_factory.mktemp("chromium"))  # for its log
    with new_tab() as opened:
        os.chdir(before)
        yield opened


@pytest.fixture
def tab(browser):
    yield browser
    assert browser.errors() == []


def settle(tab):
    cover = "document.getElementById('cover').textContent"
    tab.wait_for(f"view.ariaBusy === 'false' || {cover}.includes('cannot')")


def show(tab, url, size=SMALL, **how):
    tab.open(url, *size, **how)
    settle(tab)
    assert tab.of("#cover", "textContent") == ""
    tab.of("#view", "scrollIntoView({block: 'nearest'})")
    tab.screenshot()  # the browser aims touches by what it last painted
    return tab.middle("#view")


def choose(tab, **values):
    for name, value in values.items():
        kind = "checked" if isinstance(value, bool) else "value"
        tab.of(f"[name={name}]", f"{kind} = {json.dumps(value)}")
        tab.of(f"[name={name}]", "dispatchEvent(new Event('input', {bubbles: true}))")


def picture(tab):
    """The view's own pixels, which are clear where there is no ground."""
    settle(tab)
    url = tab.value(
        """new Promise((done) => {
            controls.dispatchEvent(new Event('input'));
            requestAnimationFrame(() => done(view.toDataURL()));
        })"""
    )
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))).astype(int)


def ground_box(pixels):
    drawn = pixels[..., 3] > 127
    rows, columns = np.flatnonzero(drawn.any(1)), np.flatnonzero(drawn.any(0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def camera(tab):
    """What the line at the foot of the view says."""
    settle(tab)
    text = " ".join(tab.of("#status", "textContent").split())
    found = re.match(r"(?:([\d.]+) (k?)m from|Standing at) (\d+),(\d+) · facing (\d+)°", text)
    metres = float(found[1] or 0) * (1000 if found[2] else 1)
    return {"metres": metres, "x": int(found[3]), "y": int(found[4]), "facing": int(found[5])}


def reading(tab):
    settle(tab)
    texts = tab.value("[...document.querySelectorAll('#reading > *')].map((e) => e.textContent)")
    return {term: " ".join(text.split()) for term, text in zip(texts[::2], texts[1::2])}


def tap(tab, at):
    """The reading there. A page that has just been laid out anew can miss a touch."""
    for _ in range(10):
        tab.touch([at], [at], steps=0)
        tab.value("new Promise((later) => setTimeout(later, 500))")  # and so no double tap
        if told := reading(tab):
            return told
        tab.screenshot()
    return {}


def painted(terrain, window, shape):
    left, top, width, height = window
    words = read_raster(terrain / "control.tif").view("u4")
    base, overlay, blend = words & 31, words >> 5 & 31, (words >> 10 & 63)[..., None] / 63
    colors = TINTS[base] * (1 - blend) + TINTS[overlay] * blend
    rows = top + (np.arange(shape[0]) + 0.5) / shape[0] * (height - 1)
    columns = left + (np.arange(shape[1]) + 0.5) / shape[1] * (width - 1)
    places = np.meshgrid(rows, columns, indexing="ij")
    holes = map_coordinates(read_raster(terrain / "holes.tif").astype(float), places, order=1) > 0
    return np.dstack([map_coordinates(colors[..., i], places, order=1) for i in range(3)]), holes


@pytest.mark.parametrize("window", [(0, 0, WIDTH, HEIGHT), (21, 31, 150, 63)])
def test_the_view_is_the_control_map_and_asks_for_nothing(tab, island, window):
    options = ["--pitch", 90, "--bearing", 0, "--exaggeration", 0.01]
    show(tab, page_of(island, "window.html", *options, "--window", ",".join(map(str, window))))
    choose(tab, look="layers", quads=1)
    pixels = picture(tab)
    seen = pixels[ground_box(pixels)][..., :3]
    colors, holes = painted(island, window, seen.shape)
    assert np.abs(seen - colors)[~holes].mean() < 4  # of 255: edges are found to a whole pixel
    assert seen[holes].sum(1).mean() < 150 < seen[~holes].sum(1).mean()
    assert tab.of("#legend", "textContent") == f"ab{NAME}hole"
    assert tab.value("performance.getEntriesByType('resource').length") == 0
    assert not tab.value("'injected' in self")
    assert tab.value("[...document.images].every((image) => image.naturalWidth)")


def test_pointing_reads_out_the_sample(tab, island, from_above):
    show(tab, from_above)
    rows, columns = ground_box(picture(tab))
    box, heights = tab.box("#view"), read_raster(island / "height.tif")
    south, east = np.gradient(heights, SPACING)
    for wanted in [(140, 60), (70, 170), (200, 20)]:
        across = columns.start + wanted[0] / (WIDTH - 1) * (columns.stop - columns.start)
        down = rows.start + wanted[1] / (HEIGHT - 1) * (rows.stop - rows.start)
        tab.mouse("mouseMoved", (box["x"] + across, box["y"] + down))
        told = reading(tab)
        x, y = map(int, told["Sample"].split(","))
        assert (x, y) == pytest.approx(wanted, abs=2)
        truth = run_json("info", island, "--at", f"{x},{y}")["sample"]
        assert told["Place"] == f"{x * SPACING} m east {y * SPACING} m south"
        assert float(told["Height"].split()[0]) == pytest.approx(heights[y, x], abs=0.03)
        slope = np.degrees(np.arctan(np.hypot(east[y, x], south[y, x])))
        assert float(told["Slope"][:-1]) == pytest.approx(slope, abs=1)
        assert int(told["Word"], 16) == truth["word"]
        assert all(f"{name} {value}" in told["Fields"] for name, value in truth["fields"].items())
        base, blend = truth["fields"]["base"], truth["fields"]["blend"]
        assert f"{['a', 'b', NAME][base]} {100 - blend / 0.63:.0f}%" in told["Layers"]


def test_the_mouse_orbits_pans_and_zooms_at_the_pointer(tab, from_above):
    middle = show(tab, from_above)
    home = camera(tab)
    tab.drag(middle, (-40, 0), "right")
    assert camera(tab)["x"] > home["x"] + 20 and camera(tab)["y"] == home["y"]
    tab.drag(middle, (0, 40), modifiers=SHIFT)
    assert camera(tab)["y"] < home["y"] - 20

    spot = middle + (-60, 40)
    tab.mouse("mouseMoved", spot)
    before = reading(tab)["Sample"]
    for _ in range(3):
        tab.wheel(spot, -100)
    assert camera(tab)["metres"] < 0.6 * home["metres"]
    tab.mouse("mouseMoved", spot)
    assert reading(tab)["Sample"] == before
    tab.click(spot, count=2)
    assert "{x},{y}".format(**camera(tab)) == before

    tab.drag(middle, (100, 0))
    assert camera(tab)["facing"] == 30 and tab.of("#needle", "style.rotate") == "-30deg"
    tab.press("[data-command=north]")
    assert camera(tab)["facing"] == 0
    tab.press("[data-command=reset]")
    assert camera(tab) == home


def test_the_wheel_scrolls_the_page_until_the_view_is_asked_for(tab, page):
    middle = show(tab, page)
    home, top = camera(tab), tab.value("scrollY")
    tab.wheel(middle, 30)
    tab.wait_for(f"scrollY === {top + 30}")
    assert camera(tab) == home and "Ctrl" in tab.of("#hint", "textContent")
    tab.wheel(middle, -10, modifiers=CTRL)
    pinched = camera(tab)["metres"]
    assert pinched < 0.95 * home["metres"]
    tab.click(middle)
    for _ in range(5):  # as a trackpad sends them
        tab.wheel(middle, -4)
    assert 0.93 < camera(tab)["metres"] / pinched < 0.99 and tab.value("scrollY") == top + 30


def test_the_keys(tab, from_above):
    show(tab, from_above)
    tab.of("#view", "focus()")
    steps = [camera(tab)]
    for key in ["=", "+", "-", "d", "w", "ArrowRight", "n", "e", "Home"]:
        tab.keys(key)
        steps.append(camera(tab))
    home, equals, plus, minus, east, north, turned, faced, stood, reset = steps
    assert home["metres"] > equals["metres"] > plus["metres"] < minus["metres"]
    assert east["x"] > minus["x"] and north["y"] < east["y"]
    assert (turned["facing"], faced["facing"], stood["metres"]) == (10, 0, 0) and reset == home
    assert reading(tab)["Sample"] == "{x},{y}".format(**home)


def test_fingers_orbit_pinch_pan_tap_and_scroll(tab, from_above):
    middle = show(tab, from_above, touch=True)
    home, top = camera(tab), tab.value("scrollY")
    assert "Height" in tap(tab, middle)
    apart = np.array([(-30, 0), (30, 0)])
    tab.touch(middle + apart, middle + 2 * apart)
    assert camera(tab)["metres"] == pytest.approx(home["metres"] / 2, rel=0.03)
    tab.touch(middle + apart, middle + apart + (0, -60))
    assert camera(tab)["y"] > home["y"] + 15 and tab.value("scrollY") == top
    tab.touch([middle], [middle + (100, 0)])
    turned = camera(tab)
    assert turned["facing"] == pytest.approx(30, abs=2)
    tab.touch([middle], [middle + (0, -100)])
    tab.wait_for(f"scrollY > {top}")
    assert camera(tab)["facing"] == turned["facing"]


def test_no_move_leaves_the_view_blank(tab, page):
    middle = show(tab, page)
    choose(tab, exaggeration=3, quads=20)
    tab.click(middle)
    rng = np.random.default_rng(1)

    def far():
        return rng.uniform(-400, 400, 2)

    def spin(pixels, times):
        at = middle + rng.uniform(-100, 100, 2)
        tab.click(at)
        for _ in range(times):
            tab.wheel(at, pixels)

    moves = {
        "dive": lambda: tab.keys(*"=" * 20),
        "skim": lambda: tab.drag(middle, (far()[0], -400)),
        "leave": lambda: tab.keys(*rng.choice(list("wasd")) * 25),
        "orbit": lambda: tab.drag(middle, far()),
        "pan": lambda: tab.drag(middle, far(), "right"),
        "in": lambda: spin(-500, 4),
        "out": lambda: spin(500, 4),
        "flee": lambda: tab.keys(*"-" * 25),
        "stand": lambda: tab.keys("e"),
    }
    worst = ["dive", "skim", "orbit", "flee", "skim", "leave", "dive", "stand", "leave", "orbit"]
    for name in [*worst, "stand", *rng.permutation(list(moves))]:
        moves[name]()
        drawn = picture(tab)[..., 3] > 0
        assert drawn.mean() > 0.01, (name, camera(tab))
        assert drawn[len(drawn) // 2 - 4 :, drawn.shape[1] // 2].any(), (name, camera(tab))


ROAM = """
const {openArchive, rangesOfUrl} = await import('/archive.js');
const {Camera} = await import('/camera.js');
const {Tree} = await import('/tree.js');
const tree = await Tree.open(await openArchive(rangesOfUrl('/terrain.pmtiles')), () => {});
const camera = new Camera(tree, {bearing: 330, pitch: 32, exaggeration: 1});
let seed = 1;
const random = (most) => most * ((seed = seed * 48271 % 2147483647) / 2 ** 30 - 1);
const moves = [
  () => camera.turn(random(180), random(120)),
  () => camera.pan(random(3), random(3)),
  () => camera.pan(random(0.2), random(0.2)),
  () => camera.zoom(Math.exp(random(3)), [random(1), random(1)]),
  () => camera.zoom(0.4, [random(1), random(1)]),
  () => camera.stand(random(1) > 0.4),
  () => camera.flight(300 + random(300), 200 + random(200), 2)(Math.abs(random(1))),
  () => camera.exaggeration = 3 + random(3),
  () => camera.aspect = Math.exp(random(1)),
];
const spots = Array.from({length: 20}, (_, i) => [0, -i / 20]);
const faults = [];
for (let i = 0; i < 3000; i++) {
  moves[Math.floor(Math.abs(random(moves.length)))]();
  const {eye, near} = camera.pose();
  if (!(eye[2] > camera.ground(eye[0], eye[1]) + near)) faults.push([i, 'underground']);
  if (tree.choose(camera, 400, 3).length === 0) faults.push([i, 'nothing to draw']);
  if (camera.isOver(eye[0], eye[1]) && !spots.some((spot) => camera.pick(spot))) {
    faults.push([i, 'no ground in sight']);
  }
  while (tree.reading) await new Promise((later) => setTimeout(later));
}
return [faults, tree.nodes.size];
"""


def test_thousands_of_moves_keep_the_eye_above_ground_that_it_sees(island):
    run("export", island, "--target", "stream", "--node", 33)
    faults, nodes = evaluate(ROAM, [ROOT / "src/inspect/viewer", island / "stream"])
    assert faults == [] and nodes > 50


def test_an_eye_on_the_ground_sees_the_peak_against_the_sky(tab, island):
    show(tab, page_of(island, "north.html", "--bearing", 0))
    tab.of("#view", "focus()")
    tab.keys(*"s" * 12, "e", *["ArrowUp"] * 4)
    assert camera(tab)["y"] == 196 and tab.of("#stand", "ariaPressed") == "true"
    drawn = picture(tab)[..., 3] > 0
    assert drawn[-1].all() and not drawn[0].any()
    heights = read_raster(island / "height.tif")[:197, camera(tab)["x"]]
    rise = (heights[:-1] - heights[-1] - 1.7) / (SPACING * np.arange(196, 0, -1))
    skyline = np.tan(np.arctan(rise.max()) - np.radians(17)) / 0.55 * min(drawn.shape) / 2
    assert drawn[:, drawn.shape[1] // 2].argmax() == pytest.approx(len(drawn) / 2 - skyline, abs=8)


def test_levels_crack_without_skirts_and_the_wireframe_tells_them_apart(tab, tmp_path):
    heights = np.random.default_rng(0).uniform(0, 6, (513, 513))
    terrain = bake(tmp_path, heights, heights < 0)
    show(tab, page_of(terrain, "page.html", "--exaggeration", 1, "--pitch", 50, "--bearing", 10))
    tab.of("#view", "focus()")
    tab.keys(*"=" * 5)
    choose(tab, look="wireframe", quads=12)
    closed = picture(tab)
    assert (closed[..., 3] == 255).all()
    hues = np.asarray(Image.fromarray(closed[..., :3].astype("u1")).convert("HSV"))[..., 0]
    orange, yellow = (abs(hues.astype(int) - hue) < 5 for hue in (24, 39))
    assert orange.mean() > 0.02 and yellow.mean() > 0.02
    assert tab.of("#legend", "textContent") == "level 0level 1level 2"
    choose(tab, skirts=False)
    solid = picture(tab)[..., 3] == 255
    assert (binary_fill_holes(solid) & ~solid).sum() > 3


def test_choosing_a_finding_flies_there(tab, page):
    show(tab, page)
    assert tab.box("#verdicts")["bottom"] + tab.value("scrollY") < SMALL[1]
    home = camera(tab)
    labels = tab.value("[...document.querySelectorAll('[data-place]')].map((e) => e.textContent)")
    assert [label.split(" at ")[0] for label in labels[1:]] == [
        "10000 samples",
        "48 samples",
        "1 sample",
    ]
    for selector, label in [("aside > button", labels[0]), (".places > :last-child", labels[-1])]:
        tab.press(selector)
        there = camera(tab)
        assert label.endswith(" at {x},{y}".format(**there))
        assert there["metres"] < home["metres"] / 4 and tab.box("#view")["top"] > -1
    assert reading(tab)["Sample"] == "201,150 a hole"


def test_a_coarse_view_says_that_a_finding_may_not_show(tab, tmp_path):
    heights = np.random.default_rng(0).uniform(0, 90, (HEIGHT, WIDTH))
    show(tab, page_of(bake(tmp_path, heights, heights < 0.01), "page.html", "--view-size", 0.2))
    tab.press(".places > :last-child")
    assert reading(tab)["Level"].startswith("1:") and camera(tab)["metres"] < 200
    assert "one sample in 2 each way, so a smaller feature" in tab.of("#viewer", "innerText")


def test_at_390_pixels_no_number_breaks_and_nothing_sticks_out(tab, page):
    assert "Word" in tap(tab, show(tab, page, (390, 700), touch=True))
    numbers, broken = tab.value(
        r"""(() => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        const [range, broken] = [new Range(), []];
        let numbers = 0;
        for (let text; (text = walker.nextNode());) {
            if (!text.parentElement.checkVisibility()) continue;
            for (const found of text.data.matchAll(/-?\d[\d.,]*%?/g)) {
                range.setStart(text, found.index);
                range.setEnd(text, found.index + found[0].length);
                numbers++;
                if (range.getClientRects().length > 1) broken.push(found[0]);
            }
        }
        return [numbers, broken];
        })()"""
    )
    assert numbers > 100 and broken == []
    assert tab.value("document.documentElement.scrollWidth") == 390


def test_it_says_so_without_scripts_without_webgl_and_when_the_context_is_lost(tab, page):
    tab.open(page, *SMALL, scripts=False)
    assert "needs JavaScript" in tab.of("#viewer", "innerText") and tab.box("#view")["width"] == 0
    assert "3 holes" in tab.of("#verdicts", "innerText")

    with new_tab(["--disable-webgl2"]) as plain:
        plain.open(page, *SMALL)
        settle(plain)
        assert "has no WebGL 2" in plain.of("#viewer", "innerText")

    show(tab, page)
    before = picture(tab)
    tab.value("(self.switch = view.getContext('webgl2').getExtension('WEBGL_lose_context'), 0)")
    tab.value("self.switch.loseContext()")
    tab.wait_for("viewer.innerText.includes('took away')")
    assert tab.box("#view")["width"] == 0
    tab.value("self.switch.restoreContext()")
    tab.wait_for("viewer.classList.contains('running')")
    assert np.array_equal(picture(tab), before)


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    """Its nodes are so small and so many that the archive has leaf directories."""
    heights = np.random.default_rng(0).uniform(0, 2, (1500, 1500))
    terrain = bake(tmp_path_factory.mktemp("stream"), heights, heights < 0)
    run("export", terrain, "--target", "stream", "--node", 17, "--max-error", 0.01)
    assert any((terrain / "stream/terrain.pmtiles").read_bytes()[48:56])  # their size
    return terrain / "stream", heights


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_streams_page_reads_what_it_draws_from_a_static_host(tab, stream, knows_ranges):
    folder, heights = stream
    with serving([folder], knows_ranges=knows_ranges) as host:
        middle = show(tab, f"http://127.0.0.1:{host.server_port}/index.html", (340, 400))
        for offset in [(0, 0), (50, 10), (-40, -10)]:
            tab.mouse("mouseMoved", middle + offset)
            tab.wheel(middle + offset, -100)
            told = reading(tab)
            x, y = map(int, told["Sample"].split(","))
            assert float(told["Height"].split()[0]) == pytest.approx(heights[y, x], abs=0.016)
    sent = [size for name, size in host.sent if name == "terrain.pmtiles"]
    whole = (folder / "terrain.pmtiles").stat().st_size
    assert sum(sent) < whole / 5 if knows_ranges else sent == [whole]


def test_a_streams_page_says_why_it_cannot_read(browser, stream, tmp_path):
    shutil.copy(stream[0] / "index.html", tmp_path)
    sound = (stream[0] / "terrain.pmtiles").read_bytes()

    def told(url):
        browser.open(url, 340, 400)
        settle(browser)
        return browser.of("#viewer", "innerText")

    assert "serve this folder over HTTP" in told((stream[0] / "index.html").as_uri())
    with serving([tmp_path]) as host:
        url = f"http://127.0.0.1:{host.server_port}/index.html"
        assert "answers 404 for terrain.pmtiles" in told(url)
        (tmp_path / "terrain.pmtiles").write_bytes(b"<html>" * 50)
        assert "not a PMTiles 3 file" in told(url)
        root = sound.index(b"TBN1") + 4
        (tmp_path / "terrain.pmtiles").write_bytes(
            sound[:root] + sound[root:].replace(b"TBN1", b"TBN?")
        )
        assert "Some ground stays coarse: the stream is damaged" in told(url)
        assert (picture(browser)[..., 3] > 0).mean() > 0.1
