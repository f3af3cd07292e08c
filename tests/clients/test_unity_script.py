"""The editor script, compiled by Mono and run against a stand-in for Unity's API."""

import subprocess

import numpy as np
from engines import export, import_terrain
from PIL import Image
from support import ROOT, random_heights, write_tiff


def test_two_exports_in_one_project_assemble(tmp_path):
    y, x = np.mgrid[:65, :129]
    heights, weights = random_heights(129, 65), np.array([x, 0 * x, 0 * x, 255 - x - y, y], "u1")
    holes = write_tiff(tmp_path / "holes.tif", ((x == 70) & (y == 10)).astype("u1"))
    terrain = import_terrain(tmp_path, heights, weights, "--holes", holes)
    for tile in (33, 65):
        folder = tmp_path / f"Assets/{tile}"
        export(terrain, "unity", "--tile", tile, "--place", "0,0", "-o", folder)
    for path in tmp_path.glob("Assets/*/*.png"):
        path.write_bytes(np.array(Image.open(path).convert("RGBA"))[::-1].tobytes())
    sources = [ROOT / "tests/clients/unity/StandIn.cs", *tmp_path.glob("Assets/*/Editor/*.cs")]
    subprocess.run(["mcs", "-warnaserror", "-out:editor.exe", *sources], cwd=tmp_path, check=True)
    editor = ["mono", "editor.exe", "Assets/mine.asset", "Assets/65/Assembled/terrain_2_0.asset"]
    mine, *scene = subprocess.check_output(editor, cwd=tmp_path, text=True).splitlines()

    assert mine.startswith("Assets/mine.asset") and len(scene) == 8 + 2
    missing = 0
    for asset, *numbers in map(str.split, scene):
        east, base, north, width, span, length, details = map(float, numbers)
        assert details == 1024
        quads = int(width / 2)
        left, bottom = int(east / 2), int(-north / 2)
        source = heights[bottom - quads : bottom + 1, left : left + quads + 1][::-1]
        metres = base + span * np.fromfile(tmp_path / f"{asset}.heights", "f4")
        assert length == width and np.abs(metres - source.ravel()).max() < span / 65536
        painted = np.fromfile(tmp_path / f"{asset}.weights", "f4").reshape(quads, quads, 5) * 255
        along = np.linspace(0, quads, quads)
        assert np.abs(painted[..., 0] - (left + along)).max() < 1.01
        assert np.abs(painted[..., 4].T - (bottom - along)).max() < 1.01
        ground = np.fromfile(tmp_path / f"{asset}.ground", bool).reshape(quads, quads)
        for row, column in zip(*np.nonzero(~ground)):
            assert left + column in (69, 70) and bottom - row in (10, 11)
            missing += 1
    assert missing == 2 * 4
