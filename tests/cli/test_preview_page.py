"""The page as markup. tests/clients/test_preview_in_browser.py runs it."""

import base64
import io
import shutil
from html.parser import HTMLParser

import numpy as np
from PIL import Image
from support import (
    manifest,
    note_ids,
    random_heights,
    random_weights,
    run,
    run_json,
    warning_ids,
    write_sources,
)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.text += "|"

    def handle_data(self, data):
        self.text += data


def sources(folder, width=70, height=50):
    weights = random_weights(width, height, 2)
    weights[:, 0, 0] = 0
    return write_sources(folder, random_heights(width, height), weights)


def page_of(terrain, *options):
    path = terrain.parent / "page.html"
    report = run_json("preview", terrain, "-o", path, "--pixels", 70, *options)
    return Page(path), report


def test_it_holds_everything_and_names_stay_text(tmp_path):
    names = ['</script><b id="x">&amp;', "Grün 草 <!--"]
    terrain = tmp_path / "<u>t&t"
    run("build", *sources(tmp_path), "--layer-names", ",".join(names), "-o", terrain)
    page, _ = page_of(terrain)
    assert all(f"|{name}|" in page.text for name in names) and terrain.name in page.text
    assert not any(tag == "u" or attrs.get("id") == "x" for tag, attrs in page.tags)
    links = [attrs[key] for _, attrs in page.tags for key in ("src", "href") if key in attrs]
    assert len(links) > 8 and all(link.startswith("data:") for link in links)
    for name in manifest(terrain)["outputs"]:
        assert f"{name}|{(terrain / name).stat().st_size / 1000:.1f} kB" in page.text
    assert run("shader", terrain, "--lang", "glsl").stdout in page.text

    run("preview", terrain, "--show=error", "--pixels=70", "--no-legend", "-o", tmp_path / "e.png")
    source = next(a["src"] for _, a in page.tags if a.get("alt", "").startswith("Error"))
    embedded = Image.open(io.BytesIO(base64.b64decode(source.split(",")[1])))
    assert np.array_equal(embedded, Image.open(tmp_path / "e.png"))


def test_warnings_last_until_their_stage_runs_again(tmp_path):
    terrain = tmp_path / "t"
    assert "empty-weights" in warning_ids(run_json("import", *sources(tmp_path), "-o", terrain))
    run("derive", terrain)
    packed = run_json("pack", terrain, "--layout", '{"blend_bits": 14}', "--allow-overflow")
    overflow = packed["warnings"][0]["message"]
    page, report = page_of(terrain)
    assert "empty-weights" in page.text and overflow in page.text
    assert note_ids(report) == ["no-webgl-view"]
    run("pack", terrain)
    page, _ = page_of(terrain)
    assert "empty-weights" in page.text and overflow not in page.text
    shutil.rmtree(terrain / ".cache")
    assert "Not known" in page_of(terrain)[0].text


def test_a_large_terrain_states_its_window(tmp_path):
    run("build", *sources(tmp_path, 2600, 20), "-o", tmp_path / "t")
    assert "1144 × 20 samples from 762,0" in page_of(tmp_path / "t")[0].text
    page, _ = page_of(tmp_path / "t", "--window", "2550,0,50,20")
    assert "60 × 20 samples from 2540,0" in page.text
    done = run("preview", tmp_path / "t", "--html", "--level", 1, code=2, cwd=tmp_path)
    assert "single picture" in done.stderr
