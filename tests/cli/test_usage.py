"""Wrong command lines and bad folders: the exit code, the message, and nothing lost."""

import json
import os
from pathlib import Path

import pytest
from support import SAMPLE, manifest, run, run_json, snapshot


@pytest.mark.parametrize(
    "words, code, parts",
    [
        ("biuld", 2, ["did you mean build?"]),
        ("build DEM", 2, ["--output"]),
        ("build -o t", 2, ["DEM"]),
        ("build DEM -o t --blok 64", 2, ["did you mean --block?"]),
        ("build DEM -o t --block 129", 2, ["power of two", "try 128"]),
        ("build DEM -o t --gutter 64", 2, ["at most 63"]),
        ("build DEM -o t --gutter 2 --filter pinned", 2, ["--filter box"]),
        ("build DEM -o t --page 64", 2, ["--page 64", "128"]),
        ("build DEM -o t --maps height,normals", 2, ["did you mean normal?"]),
        ("build DEM -o t --maps color", 3, ["--color FILE"]),
        ("build DEM -o t --layout terain3d", 2, ["did you mean terrain3d?"]),
        ("build DEM -o t --layout absent.json", 3, ["absent.json"]),
        ("build DEM -o t --height-range 9:1", 2, ["MIN:MAX"]),
        ("build DEM -o t --jobs many", 2, ["whole number"]),
        ("build absent.tif -o t", 3, ["absent.tif"]),
        ("build DEM --weights absent.png -o t", 3, ["absent.png"]),
        ("build DEM --weights a.tif DEM -o t", 2, ["follows --weights a.tif", "of its own"]),
        ("build DEM --holes a.png --holes b.png -o t", 2, ["--holes is given twice"]),
        ("build DEM -o t --vary-scale 0.5:2 --strict", 1, ["holds only 1 to 4.75"]),
        ("build DEM -o t --height-range 500:600 --strict", 1, ["clamped", "--strict"]),
        ("build DEM -o t/height.tif/inner", 4, ["height.tif"]),
        ("info t/atlas/height_0_0.ktx2", 3, ["KTX2", "terrain folder"]),
        ("pack t --block 64", 2, ["atlas"]),
        ("pack nowhere", 3, ["nowhere", "terrabake import"]),
        ("pack .", 3, ["terrain.json", "terrabake import"]),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_last_good_output(words, code, parts):
    run("build", SAMPLE, "-o", "t")
    before = snapshot(".")
    arguments = [SAMPLE if word == "DEM" else word for word in words.split()]
    done = run(*arguments, "--json", code=code)
    assert all(part in done.stderr for part in parts), done.stderr
    report = json.loads(done.stdout)
    assert report["ok"] is False and report["error"] in done.stderr
    assert {"warnings", "device", "outputs"} <= set(report)
    assert snapshot(".") == before


def test_json_lists_the_outputs_and_quiet_prints_nothing():
    report = run_json("build", SAMPLE, "-o", "t")
    assert report["ok"] is True and report["error"] is None and report["device"] == "cpu"
    assert sorted(report["outputs"]) == sorted(f"t/{name}" for name in snapshot("t"))
    done = run("build", SAMPLE, "-o", "u", "--quiet")
    assert done.stdout == done.stderr == ""


def test_a_folder_of_someone_s_own_files_loses_none():
    own = {"notes.txt": b"mine", "atlas/height_9_9.ktx2": b"mine too", "control.tif": b"and this"}
    os.makedirs("t/atlas")
    for name, content in own.items():
        Path("t", name).write_bytes(content)
    assert "--overwrite" in run("build", SAMPLE, "-o", "t", code=2).stderr
    assert snapshot("t") == own
    os.remove("t/control.tif")
    del own["control.tif"]
    run("build", SAMPLE, "-o", "t")
    run("import", SAMPLE, "-o", "t")
    assert own.items() <= snapshot("t").items()


@pytest.mark.parametrize("name", ["../victim", "atlas/../../victim", "link/victim", "ABSOLUTE"])
def test_a_manifest_cannot_name_a_file_outside_its_folder(name):
    run("build", SAMPLE, "-o", "t")
    Path("victim").write_text("mine")
    Path("t/link").symlink_to("..")
    listed = manifest("t")
    listed["outputs"][name.replace("ABSOLUTE", os.path.abspath("victim"))] = "0" * 16
    Path("t/terrain.json").write_text(json.dumps(listed))
    run("build", SAMPLE, "-o", "t", code=3)
    run("derive", "t", code=3)
    assert Path("victim").read_text() == "mine"


def test_paths_with_spaces_and_accents_give_the_same_terrain():
    os.mkdir("mes données")
    Path("mes données", SAMPLE.name).symlink_to(SAMPLE)
    run("build", SAMPLE, "-o", "plain")
    run("build", f"mes données/{SAMPLE.name}", "-o", "côte d'été $1/t")
    assert snapshot("côte d'été $1/t") == snapshot("plain")
