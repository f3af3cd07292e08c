"""The manual's shell examples run and print what the guides show, and its links lead somewhere."""

import re
import shutil

import numpy as np
import pytest
from import_support import write_png
from manual import FENCED, blocks_of, run_examples, script_of
from support import ROOT, random_heights, random_weights, run, write_tiff

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
SIDE = 65


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """Small files with the names that the examples use."""
    folder = tmp_path_factory.mktemp("stock")
    (folder / "tiles").mkdir()
    shutil.copytree(ROOT / "samples", folder / "samples")
    heights, weights = random_heights(SIDE, SIDE), random_weights(SIDE, SIDE, 3)
    steps = (heights * 50).astype("u2")
    write_tiff(folder / "dem.tif", heights)
    write_tiff(folder / "landcover.tif", np.where(heights < 900, 11, 42).astype("u1"))
    random_heights(1201, 1201).astype(">i2").tofile(folder / "N45E006.hgt")
    write_png(folder / "height.png", steps)
    write_png(folder / "splat.png", np.moveaxis(weights, 0, 2))
    for name, mask in {"rock": weights[1], "snow": weights[2], "wetness": weights[0] // 32}.items():
        write_png(folder / f"{name}.png", mask)
    for x in range(2):
        write_png(folder / f"tiles/height_x{x}_y0.png", steps[:, 32 * x : 32 * x + 33])
        write_png(folder / f"tiles/rock_x{x}_y0.png", weights[1][:, 32 * x : 32 * x + 33])
    return folder


def without_figures(text):
    return re.sub(r"\d+(\.\d+)?( [kM]?B)?", "0", text).splitlines()


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)])
def test_examples_run(stock, page):
    shutil.copytree(stock, ".", dirs_exist_ok=True)
    printed = without_figures(run_examples(page))
    if page.startswith("docs/guides/"):
        shown = without_figures("".join(blocks_of(page, "text")))
        assert [line for line in shown if line not in printed] == []


def prose_of(path):
    return FENCED.sub("", path.read_text())


def anchors_of(path):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, "samples/README.md"])
def test_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(ROOT / page)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    listed = [page for page in PAGES[1:] if not page.startswith("docs/engines/")]
    assert [page for page in listed if f"({page})" not in readme] == []


def test_the_table_of_targets_has_every_one():
    named = re.search(r"TERRAIN/NAME: (.*?)\(repeatable\)", run("help", "targets").stdout, re.S)[1]
    table = (ROOT / "docs/engines/README.md").read_text()
    listed = re.findall(r"^\|[^|]+\| \[`([\w-]+)`\]", table, re.M)
    assert sorted(listed) == sorted(set(re.findall(r"[\w-]+", named)) - {"or"})
