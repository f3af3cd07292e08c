"""The manual's shell examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from import_support import write_png
from support import PROGRAM, ROOT, SAMPLE, random_heights, random_weights, write_tiff

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
SIDE = 65


def script_of(page):
    """Its sh examples, less the lines that install and build: tests/release runs those."""
    blocks = [code for kind, code in FENCED.findall((ROOT / page).read_text()) if kind == "sh"]
    return re.sub(r"^(make|sudo|git) .*\n", "", "".join(blocks), flags=re.M)


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """Small files with the names that the examples use."""
    folder = tmp_path_factory.mktemp("stock")
    for name in ("samples", "tiles"):
        (folder / name).mkdir()
    shutil.copy(SAMPLE, folder / "samples")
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


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)])
def test_examples_run(stock, page):
    shutil.copytree(stock, ".", dirs_exist_ok=True)
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script_of(page)],
        env={**os.environ, "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 0, done.stderr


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
    assert [page for page in PAGES if page.count("/") == 1 and f"({page})" not in readme] == []
