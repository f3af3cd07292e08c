"""The sample project streams a terrain in Godot, with no crack at any mix of levels."""

import shutil
from pathlib import Path

import numpy as np
from godot_project import picture, play
from stream_files import Stream
from support import ROOT, random_heights, run, write_tiff

FRAMES = 8


def background(name):
    return (picture(f"{name}.png") == [255, 0, 255]).all(2).sum()


def test_the_sample_flies_with_no_crack():
    shutil.copytree(ROOT / "samples/godot_stream", ".", dirs_exist_ok=True)
    Path("t").mkdir()
    Path("t/.gdignore").touch()
    dem = write_tiff("t/dem.tif", random_heights(450, 420) / 2)
    run("build", dem, "--target", "stream=ground", "--maps", "all", "--node", 17, "-o", "t/t")
    run("shader", "t/t", "--lang", "godot", "-o", "ground/decoder.gdshaderinc")
    found = play("fly_stream", frames=FRAMES)

    expected = Stream("ground/terrain.pmtiles").node((0, 3, 2)).height
    assert (np.array(found["heights"], "f4") == expected.ravel()).all()
    assert picture("start.png")[-60:].std((0, 1)).min() > 10
    assert all(len(set(levels)) >= 2 for levels in found["flight"])
    for i in range(FRAMES):
        assert background(f"flight_{i}") == background(f"mixed_{i}") == 0
    assert sum(background(f"bare_{i}") for i in range(FRAMES)) > 200

    def unlike_parent(name):
        return (abs(picture(f"{name}.png") - picture("parent.png")) > 4).mean()

    assert unlike_parent("morphed") < 0.002 and unlike_parent("child") > 0.3
