"""The page as markup. tests/clients/test_preview_in_browser.py runs it."""

import base64
import io
import re
import shutil
import struct
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import (
    manifest,
    note_ids,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    warning_ids,
    write_sources,
    write_tiff,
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
    assert len(links) > 8 and all(link.startswith(("data:", "#")) for link in links)
    for name in manifest(terrain)["outputs"]:
        assert f"{name}|{(terrain / name).stat().st_size / 1000:.1f} kB" in page.text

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
    assert "2 warnings" in page.text and "No atlas" in page.text and note_ids(report) == []
    run("pack", terrain)
    page, _ = page_of(terrain)
    assert "empty-weights" in page.text and overflow not in page.text
    shutil.rmtree(terrain / ".cache")
    assert "Not known" in page_of(terrain)[0].text


def places(page):
    buttons = [attrs["data-place"] for _, attrs in page.tags if "data-place" in attrs]
    return [tuple(map(int, place.split(",")[:2])) for place in buttons]


def test_notes_empty_layers_and_dropped_weight_are_told(tmp_path):
    weights = np.concatenate([random_weights(70, 50, 3), np.zeros((1, 50, 70), "u1")])
    given = write_sources(tmp_path, random_heights(70, 50), weights)
    built = run_json("build", *given, "--layer-names", "a,b,c,unused", "-o", tmp_path / "t")
    run("build", *given, "--layer-names", "a,b,c,unused", "-o", tmp_path / "t")  # does nothing
    text = page_of(tmp_path / "t")[0].text
    assert built["notes"] and all(text.count(note["message"]) == 1 for note in built["notes"])
    assert "1 empty layer" in text and "unused is painted nowhere in the whole terrain" in text
    assert f"{100 * built['dropped_weight']:.2f}% of weight dropped" in text
    assert "No seams" in text and "No holes" in text


def test_seams_are_told(tmp_path):
    build = ["build", *sources(tmp_path), "--block", 32, "--compress", "none", "-o", tmp_path / "t"]
    run(*build, "--filter", "box")
    assert "Seams past level 0" in page_of(tmp_path / "t")[0].text
    run(*build)
    assert "No seams" in page_of(tmp_path / "t")[0].text
    path = tmp_path / "t/atlas/height_0_0.ktx2"
    data = bytearray(path.read_bytes())
    data[struct.unpack_from("<Q", data, 80)[0] + 2 * 32] ^= 1  # the second block's first texel
    path.write_bytes(data)
    text = page_of(tmp_path / "t")[0].text
    assert "1 fault in the atlas" in text and "differ from their copy in the next block" in text


def test_the_worst_packing_error_has_its_value_and_place(tmp_path):
    weights = np.zeros((3, 300, 600), "u1")
    weights[0] = 255
    weights[:, 10, 20] = 85, 85, 85  # worse, but outside the window
    weights[:, 270, 530] = 102, 102, 51
    weights[:, 100, 300] = 115, 115, 25
    given = write_sources(tmp_path, random_heights(600, 300), weights)
    run("build", *given, "-o", tmp_path / "t")
    page, _ = page_of(tmp_path / "t", "--window", "40,5,560,295")
    assert "Worst error 20.0%" in page.text and places(page) == [(530, 270)]
    assert "560 × 295 samples from 40,5" in page.text and "share of this window" in page.text


@pytest.mark.parametrize("share", [0.003, 0.3, 0.42, 1])
def test_holes_are_counted_as_scipy_counts_them(tmp_path, share):
    holes = np.random.default_rng(1).random((150, 70)) < share
    mask = write_tiff(tmp_path / "holes.tif", holes.astype("u1") * 255)
    run("import", *sources(tmp_path, 70, 150), "--holes", mask, "-o", tmp_path / "t")
    labels, count = ndimage.label(read_raster(tmp_path / "t/holes.tif"), np.ones((3, 3)))
    sizes = np.bincount(labels.ravel())
    page, _ = page_of(tmp_path / "t")
    assert f"|{count} hole" in page.text and f"In all, {sizes[1:].sum()} samples" in page.text
    listed = [labels[y, x] for x, y in places(page)]
    told = [int(size) for size in re.findall(r"\|(\d+) samples? \|at", page.text)]
    assert 0 not in listed and len(set(listed)) == min(count, 100)
    assert told == list(sizes[listed]) == sorted(sizes[1:], reverse=True)[:100]


def test_the_view_holds_the_terrain_as_finely_as_its_size_allows(tmp_path):
    run("build", *sources(tmp_path, 1100, 400), "-o", tmp_path / "t")

    def view(*options):
        page, report = page_of(tmp_path / "t", *options)
        held = re.search(r"It holds (.*?) of (the whole terrain|this window)", page.text)
        stream = re.search(r"id=stream>([^<]*)", (tmp_path / "page.html").read_text())[1]
        return held[1], len(stream) / 1e6, note_ids(report)

    held, whole, notes = view()
    assert (held, notes) == ("every sample", [])
    held, megabytes, notes = view("--view-size", whole / 2)
    assert (held, notes) == ("one sample in 2 each way", ["coarse-view"]) and megabytes < whole / 2
    assert view("--view-size", whole / 2, "--window", "900,0,200,200")[0] == "every sample"
    done = run("preview", tmp_path / "t", "--html", "--level", 1, code=2, cwd=tmp_path)
    assert "single picture" in done.stderr


@pytest.mark.parametrize("window", ["5,5,1,1", "0,49,70,1"])
def test_a_window_may_be_one_sample_wide(tmp_path, window):
    run("build", *sources(tmp_path), "-o", tmp_path / "t")
    assert "every sample of this window" in page_of(tmp_path / "t", "--window", window)[0].text
