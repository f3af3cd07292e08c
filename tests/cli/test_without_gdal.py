"""GDAL is opened only for what needs it, and is named where it is missing."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from import_support import write_png
from support import PROGRAM, SAMPLE, random_heights, random_weights, run, snapshot


@pytest.fixture
def without():
    """An environment in which the loader meets an empty file before GDAL."""
    if b"(RPATH)" in subprocess.check_output(["readelf", "-d", PROGRAM]):
        pytest.skip("the program has a run path, which the loader searches first")
    (name,) = set(re.findall(rb"libgdal\.so\.\d+", Path(PROGRAM).read_bytes()))
    Path("hidden").mkdir()
    Path("hidden", name.decode()).touch()
    return {"LD_LIBRARY_PATH": str(Path("hidden").resolve())}


def opens_gdal(*arguments):
    return "libgdal" in run(*arguments, env={"LD_DEBUG": "libs"}).stderr


def test_it_is_not_linked():
    linked = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True).stdout
    assert "libzstd" in linked and not re.search("lib(gdal|proj|geotiff|stb)", linked)


@pytest.mark.parametrize("source", ["h.png", "h.r16", "h.exr"])
def test_pictures_bake_to_the_same_bytes(without, source):
    write_png(Path("steps.png"), (random_heights(65, 65) * 50).astype("u2"))
    write_png(Path("splat.png"), np.moveaxis(random_weights(65, 65, 3), 0, 2))
    run("convert", "steps.png", source, "--height-range", "0:900", env=without)
    targets = [f"--target={name}" for name in ("atlas", "terrain3d", "unity", "unreal")]
    build = ["build", source, "--weights", "splat.png", *targets]
    run(*build, "-o", "bare", env=without)
    run("check", "bare", env=without)
    run("preview", "bare", "-o", "bare.png", env=without)
    run(*build, "-o", "full")
    assert snapshot("bare") == snapshot("full")


def test_the_rest_names_the_package(without):
    run("import", SAMPLE, "-o", "placed")
    write_png(Path("h.png"), np.zeros((9, 9), "u2"))
    Path("h.pgw").write_text("1\n0\n0\n-1\n0\n0\n")
    for command in (
        ["build", SAMPLE, "-o", "t"],
        ["build", "h.png", "-o", "t"],
        ["derive", "placed"],
        ["export", "placed", "--target", "terrain3d"],
        ["preview", "placed", "--html"],
    ):
        assert re.search(r"install GDAL .* libgdal\d+", run(*command, code=4, env=without).stderr)


def test_a_build_with_nothing_to_do_leaves_it_closed():
    assert opens_gdal("build", SAMPLE, "-o", "t")
    assert not opens_gdal("build", SAMPLE, "-o", "t")
