"""`preview --html` in Chromium: its WebGL view must show what numpy reads from the atlas."""

import numpy as np
import pytest
from browser import evaluate
from scipy.ndimage import map_coordinates
from support import read_atlas, run, write_sources

TINTS = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255]])
NAME = "<img src=x onerror=parent.injected=1>"
BACKDROP = [0x16, 0x1B, 0x22]

OPEN = """
const frame = document.body.appendChild(document.createElement('iframe'));
Object.assign(frame, {src: 'page.html', width: 700, height: 560});
await new Promise(loaded => frame.onload = loaded);
const page = frame.contentDocument, canvas = page.querySelector('canvas');
canvas.scrollIntoView();
async function after(act) {
  const before = canvas.dataset.frames;
  act();
  while (canvas.dataset.frames === before) {
    const status = page.getElementById('status').textContent;
    if (status.includes('cannot')) throw Error(status);
    await new Promise(later => setTimeout(later, 20));
  }
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  return [canvas.width, [...copy.getImageData(0, 0, canvas.width, canvas.height).data]];
}
const set = (name, value) => after(() => {
  const control = page.querySelector('form').elements[name];
  control.value = value;
  control.dispatchEvent(new Event('input', {bubbles: true}));
});
await set('show', 'layers');
"""


def write_page(tmp_path, size, build_options, preview_options):
    """Bands of three layers, with a fine ripple that the levels smooth away, on a hill."""
    y, x = np.mgrid[: size[1], : size[0]]
    shares = np.array([np.sin(x / 9), np.cos(y / 7), 0.7 * np.sin((x + y) / 2)]).clip(0) + 0.01
    running = np.round(255 * np.cumsum(shares, 0) / shares.sum(0))
    weights = np.diff(running, axis=0, prepend=0).astype("u1")
    heights = (40 * np.sin(np.pi * x / size[0]) * np.sin(np.pi * y / size[1])).astype("f4")
    sources = [*write_sources(tmp_path, heights, weights), "--layer-names", f"a,b,{NAME}"]
    run("build", *sources, *build_options, "-o", tmp_path / "t")
    tints = [f"--tint={i}={bytes(map(int, tint)).hex()}" for i, tint in enumerate(TINTS)]
    options = ["--pixels", 100, "--bearing", 0, *tints, *preview_options]
    run("preview", tmp_path / "t", *options, "-o", tmp_path / "page.html")


def pixels(shot):
    width, values = shot
    return np.array(values).reshape(-1, width, 4)[..., :3]


def ground(shot):
    drawn = (pixels(shot) != BACKDROP).any(2)
    return pixels(shot)[drawn.any(1)][:, drawn.any(0)]


def along(samples, level, block):
    """For pinned levels: the atlas coordinate of each position, between texel centres."""
    stride, span = block - 1, 1 << level
    centres = np.arange(block >> level) * span + (span - 1) / 2
    centres[[0, -1]] = 0, stride
    inside = np.interp(samples % stride, centres, np.arange(len(centres)))
    return samples // stride * len(centres) + inside


def expected(words, level, block, window, shape):
    base, overlay, blend = words & 31, words >> 5 & 31, (words >> 10 & 63)[..., None] / 63
    colors = TINTS[base] * (1 - blend) + TINTS[overlay] * blend
    axes = [
        along(start + (np.arange(count) + 0.5) / count * (length - 1), level, block)
        for start, length, count in zip(window[1::-1], window[:1:-1], shape)
    ]
    places = np.meshgrid(*axes, indexing="ij")
    return np.dstack([map_coordinates(colors[..., i], places, order=1) for i in range(3)])


@pytest.mark.parametrize(
    "size, window, storage",
    [((100, 70), (0, 0, 100, 70), "float"), ((260, 200), (93, 31, 94, 63), "rgba8")],
)
def test_every_level_is_the_atlas(tmp_path, size, window, storage):
    build = ["--block", 32, "--page", 64, "--control-storage", storage]
    write_page(tmp_path, size, build, ["--pitch", 90, "--window", ",".join(map(str, window))])
    script = """await set('exaggeration', 0);
        const shots = [];
        for (let level = 0; level < 5; level++) shots.push(await set('level', level));
        return shots;"""
    shots = [ground(shot) for shot in evaluate(OPEN + script, [tmp_path])]
    stored = read_atlas(tmp_path / "t", "control")
    levels = [texels.view("<u4").reshape(texels.shape[:2]) for texels in stored]
    for level, shot in enumerate(shots):
        errors = [
            np.abs(shot - expected(words, other, 32, window, shot.shape)).mean()
            for other, words in enumerate(levels)
        ]
        # Of 255. Most of it comes from finding the ground's edges to the nearest pixel.
        assert np.argmin(errors) == level and errors[level] < 4, errors


def test_it_orbits_shows_heights_and_asks_for_nothing(tmp_path):
    write_page(tmp_path, (100, 100), [], ["--pitch", 5, "--exaggeration", 1])
    script = """const press = key => canvas.dispatchEvent(new KeyboardEvent('keydown', {key}));
        return {
          hill: await set('level', 0),
          turned: await after(() => { for (let i = 0; i < 9; i++) press('ArrowRight'); }),
          flat: await set('exaggeration', 0),
          requests: frame.contentWindow.performance.getEntriesByType('resource').length,
          broken: [...page.images].filter(image => !image.naturalWidth).length,
          names: [...page.querySelectorAll('#layers td.name')].map(cell => cell.textContent),
          injected: window.injected ?? false,
        };"""
    seen = evaluate(OPEN + script, [tmp_path])
    hill, turned, flat = (ground(seen.pop(name)).shape for name in ("hill", "turned", "flat"))
    assert seen == {"requests": 0, "broken": 0, "names": ["a", "b", NAME], "injected": False}
    assert 0.14 < hill[0] / hill[1] < 0.22  # 40 m tall and 198 m wide, whose near edge looks wider
    assert turned[1] > hill[1] and flat[0] < 0.7 * turned[0]
