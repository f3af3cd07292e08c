"""Every threaded path, for a build with ThreadSanitizer; `run` fails on any report."""

import pytest
from PIL import Image
from support import SAMPLE, random_heights, random_weights, run, snapshot, write_sources, write_tiff

TARGETS = [
    word
    for name in "atlas terrain3d unity unreal ogre vixen images".split()
    for word in ("--target", name)
]


@pytest.mark.parametrize(
    "command",
    [
        [
            "build",
            "in/dem.tif",
            "--weights",
            "in/masks.tif",
            "--block",
            32,
            "--page",
            256,
            "--maps",
            "all",
            "--select",
            "smooth",
        ],
        ["build", "height.png", "--weights", "mask.png", "--size", 600],
        ["build", "voids.tif", "--voids", "hole", "--target", "voxels"],
        ["build", SAMPLE, *TARGETS],
        ["build", SAMPLE, "-t", "mesh", "--lods", 2, "-t", "3d-tiles", "--max-error", 20],
        ["generate", "--seed", 1, "--size", 600],
        ["tiles", SAMPLE, "--tile-encoding", "terrarium"],
    ],
)
def test_many_threads_write_what_one_does(command):
    heights, weights = random_heights(700, 530), random_weights(700, 530, 3)
    write_sources("in", heights, weights)
    Image.fromarray((heights * 30).astype("u2")).save("height.png")
    Image.fromarray(weights.transpose(1, 2, 0)).save("mask.png")
    heights[200:300, 200:300] = -9999
    write_tiff("voids.tif", heights[:330, :330], nodata=-9999)
    for jobs in (1, 8):
        run(*command, "--jobs", jobs, "-o", f"{jobs}/t")
    assert snapshot("8") == snapshot("1")


def test_through_a_cache():
    heights, weights = random_heights(300, 1100), random_weights(300, 1100, 3)
    heights[200:300, 100:200] = float("nan")
    command = ["build", *write_sources("in", heights, weights), "--block", 32, "--page", 256]
    command += ["-t", "atlas", "-t", "stream", "-t", "unity", "--node", 33, "--jobs", 8]
    for folder in ("cold", "warm"):
        run(*command, "--cache", "cache", "-o", folder)
    assert snapshot("cold") == snapshot("warm")


def test_rebuilding_and_inspecting():
    heights, weights = random_heights(700, 530), random_weights(700, 530, 3)
    options = ["--height-range", "0:2000", "--block", 32, "--page", 128, "--jobs", 8, "-o"]
    for folder in "ab":
        run("build", *write_sources("in", heights, weights), *options, folder)
    heights[9, 9] += 1
    weights[:, 9, 9] = 85
    run("build", *write_sources("in", heights, weights), *options, "b")
    run("check", "b", "--jobs", 8)
    run("diff", "a", "b", "--jobs", 8, "-o", "diff.png", code=1)
    run("preview", "b", "--jobs", 8, "--html", "-o", "report.html")
