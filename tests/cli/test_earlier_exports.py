"""What becomes of exports when the terrain or the options change, and what `check` says of them."""

import os
import shutil
from pathlib import Path

import pytest
from support import note_ids, random_heights, run, run_json, snapshot, write_tiff

FORMS = [["--container", "dds"], ["--array"], ["--bc"], ["--full-chain"]]


def build(*options, seed=0, folder="t"):
    write_tiff("dem.tif", random_heights(40, 40, seed))
    return run_json("build", "dem.tif", *options, "-o", folder)


def findings(*options, folder="t"):
    report = run_json("check", folder, *options, code=None)
    return [(finding["id"], finding["file"]) for finding in report["findings"]]


def cut_short(path):
    os.truncate(path, os.path.getsize(path) // 2)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_build_without_the_option_removes_its_files(form):
    maps = ["--maps", "height,normal"]
    build(*maps, folder="clean")
    build(*maps, *form)
    assert len(snapshot("t")) > len(snapshot("clean"))
    build(*maps, "--strict")
    assert snapshot("t") == snapshot("clean") and findings() == []


def test_edited_files_and_the_users_own_stay():
    build("--container", "dds")
    Path("t/atlas/height_0_0.dds").write_text("retouched")
    Path("t/atlas/mine.dds").write_text("mine")
    assert "export-left" in note_ids(build("--strict", seed=1))
    left = {path.name: path.read_text() for path in Path("t/atlas").glob("*.dds")}
    assert left == {"height_0_0.dds": "retouched", "mine.dds": "mine"}


def test_a_failed_build_removes_nothing():
    build("--container", "dds")
    before = snapshot("t")
    run("build", "dem.tif", "--height-range", "0:1", "--strict", "-o", "t", code=1)
    assert snapshot("t") == before


@pytest.mark.parametrize(
    "words",
    [
        "build dem.tif -t vixen -o t",
        "build dem.tif --z-offset 1 -t atlas=elsewhere -o t",
        "import dem.tif -o t",
        "generate --size 8 -o t",
        "derive t",
        "atlas t --block 16",
        "mips t --filter box",
    ],
)
def test_copies_go_with_the_pages_that_they_were_made_from(words):
    build("--container", "dds")
    run(*words.split())
    assert not [name for name in snapshot("t") if name.endswith(".dds") or "atlas-" in name]
    assert findings() == []


def test_an_engines_folder_stays_and_is_called_out_of_date():
    build("-t", "unreal", "-t", "vixen=game")
    before = snapshot("t/unreal"), snapshot("game")
    build()
    assert findings() == []
    notes = [note["message"] for note in build(seed=1)["notes"] if note["id"] == "export-left"]
    assert len(notes) == 2 and all("height.tif has changed" in note for note in notes)
    assert (snapshot("t/unreal"), snapshot("game")) == before
    assert findings() == [("stale", "unreal")]
    run("export", "t", "-t", "unreal")
    assert findings() == []


@pytest.mark.parametrize("change", [["--height-range", "0:2000"], ["--holes", "dem.tif"]], ids=str)
def test_other_changes_than_of_samples_outdate_an_export(change):
    build("-t", "unreal")
    build(*change)
    assert findings() == [("stale", "unreal")]


@pytest.mark.parametrize(
    "options, file",
    [
        (["--array"], "atlas/height_array_0.ktx2"),
        (["-t", "unity"], "unity/height_0_0.raw"),
        (["-t", "vixen=game/ground"], "../game/ground/terrain.vxterrain"),
    ],
)
def test_check_reads_and_counts_exports(options, file):
    build(*options)
    files = [*Path("t").rglob("*.*"), *Path(".").glob("game/*/*")]
    manifests = ("terrain.json", "-export.json")
    size = sum(
        path.stat().st_size
        for path in files
        if ".cache" not in path.parts and not path.name.endswith(manifests)
    )
    assert run_json("check", "t")["bytes"] == size
    assert findings("--max-size", (size - 1) / 1e6) == [("size", "terrain.json")]
    cut_short(f"t/{file}")
    assert findings() == [("hash", file)]
    assert findings(folder=Path("t", file).parent) == [("hash", Path(file).name)]
    os.remove(f"t/{file}")
    assert findings() == [("missing", file)]
    build(*options)
    assert findings() == []


def test_an_exports_manifest_is_checked_too():
    build("-t", "vixen")
    cut_short("t/vixen/vixen-export.json")
    assert findings() == [("unreadable", "vixen/vixen-export.json")]
    os.remove("t/vixen/vixen-export.json")
    assert findings() == [("missing", "vixen/vixen-export.json")]
    shutil.rmtree("t/vixen")
    assert findings() == []


def test_a_folder_that_another_terrain_took_over_is_not_this_ones():
    build("-t", "vixen=game")
    build("-t", "vixen=game", seed=1, folder="other")
    cut_short("game/terrain.vxterrain")
    assert findings() == [] and findings(folder="other") != []


@pytest.mark.parametrize(
    "target, pattern", [("unity", "textures/*.png"), ("terrain3d", "**/terrain3d*.res")]
)
def test_a_file_may_be_edited_but_not_cut_short(target, pattern):
    build("-t", target, "--place", "0,0")
    build("-t", target, "--place", "0,0", seed=1, folder="other")
    path = sorted(Path("t", target).glob(pattern))[0]
    shutil.copy(sorted(Path("other", target).glob(pattern))[-1], path)
    assert note_ids(run_json("check", "t", "--strict")) == ["edited-file"]
    cut_short(path)
    assert findings() == [("unreadable", str(path.relative_to("t")))]


def test_an_emptied_placeholder_is_found_and_written_again():
    build("-t", "unity")
    path = sorted(Path("t/unity/textures").iterdir())[0]
    path.write_bytes(b"")
    assert findings() == [("unreadable", str(path.relative_to("t")))]
    build("-t", "unity")
    assert findings() == [] and path.stat().st_size > 0
