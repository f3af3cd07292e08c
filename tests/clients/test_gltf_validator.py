"""Block worlds and meshes, as Khronos's glTF validator sees them."""

import json
import subprocess
from pathlib import Path

import pytest
from support import SAMPLE, run, run_json

VALIDATE = Path(__file__).parent / "gltf" / "validate.js"
WORLDS = {
    "sample": (["import", SAMPLE], ["--voxel-size", 20, "--sea", 400, "--trees", 0.01]),
    "tiny": (["generate", "--size", 2], []),
    "layers": (
        ["generate", "--size", "100x70", "--spacing", 33.3],
        ["--top-block", "layer", "--voxel-size", 0.7, "--file-chunks", 2],
    ),
}


def validate(paths):
    done = subprocess.run(["node", VALIDATE, *paths], capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("world", WORLDS)
def test_the_validator_has_nothing_to_say(world):
    make, options = WORLDS[world]
    run(*make, "-o", "t")
    exported = run_json("export", "t", "--target", "voxels", *options)
    reports = validate(Path("t/voxels").glob("*.glb"))
    assert [report["issues"]["messages"] for report in reports] == [[]] * len(reports)
    triangles = sum(report["info"]["totalTriangleCount"] for report in reports)
    assert triangles == 2 * exported["targets"]["voxels"]["settings"]["quads"] > 0


@pytest.mark.parametrize("compress", ["fast", "best"])
@pytest.mark.parametrize(
    "options",
    [
        "-t mesh --max-error 0.01 --extent 9000 --surround 9000",
        "-t mesh --tile 100 --lods 2 --collider --place 5000,-70",
        "-t 3d-tiles --tile 129",
    ],
)
def test_meshes_have_no_errors_or_warnings(options, compress):
    run("build", SAMPLE, "-o", "t", "--size", 300, "--compress", compress, *options.split())
    reports = validate(Path("t").rglob("*.glb"))
    said = {message["code"] for report in reports for message in report["issues"]["messages"]}
    # It cannot decode meshopt, and no material uses the second UVs.
    assert reports and said <= {"IMAGE_NPOT_DIMENSIONS", "UNSUPPORTED_EXTENSION", "UNUSED_OBJECT"}


def test_the_validator_reads_the_vertices():
    run("generate", "--size", 2, "-o", "t")
    run("export", "t", "--target", "voxels")
    Path("bad.glb").write_bytes(Path("t/voxels/voxels_0_0.glb").read_bytes()[:-12] + bytes(12))
    assert validate(["bad.glb"])[0]["issues"]["numErrors"] == 1
