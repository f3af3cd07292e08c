"""What Windows does differently, under Wine. Its drive Z: is the root of this machine.

These need no GDAL, so that `make test-mingw` can run them.
"""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from import_support import write_png
from support import (
    PROGRAM,
    manifest,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    snapshot,
)

HEIGHTS = random_heights(65, 65)


def on_z(path):
    return "Z:" + os.path.abspath(path).replace("/", "\\")


def write_dem(path, heights):
    heights.tofile(path)
    return path


def start(*arguments, **options):
    return subprocess.Popen([PROGRAM, *map(str, arguments)], **options)


@pytest.fixture
def dem():
    return write_dem("dem.r32", HEIGHTS)


@pytest.fixture
def drive_d():
    """A second drive, which is a folder here."""
    os.mkdir("d")
    letter = "defghijklm"[int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 10]
    link = Path(os.environ["WINEPREFIX"], "dosdevices", f"{letter}:")
    link.unlink(missing_ok=True)
    link.symlink_to(os.path.abspath("d"))
    yield f"{letter.upper()}:"
    link.unlink()


@contextlib.contextmanager
def held(path, by):
    program = Path(os.environ["WINDOWS_BUILD"], "hold_open.exe")
    with subprocess.Popen(["wine64", program, path, by], stdin=-1, stdout=-1) as holder:
        assert holder.stdout.readline().strip() == b"held"
        yield


def test_names_in_any_script():
    os.mkdir("地図")
    write_dem("地図/高さ höhe 🗻.r32", HEIGHTS)
    target = ["--target", "images=виды", "--image-format", "geotiff"]
    report = run_json("build", "地図\\高さ höhe 🗻.r32", *target, "-o", "Ωμέγα\\山")
    assert "Ωμέγα/山/height.tif" in report["outputs"]
    for folder in ("Ωμέγα/山", "виды"):
        assert (read_raster(f"{folder}/height.tif") == HEIGHTS).all()
    run("check", "Ωμέγα\\山\\")


@pytest.mark.parametrize(
    "spell", [on_z, lambda p: "\\\\?\\" + on_z(p), lambda p: on_z(p)[2:].upper(), ".\\{}".format]
)
def test_each_way_to_spell_a_path(dem, spell):
    os.mkdir("t")
    run("build", spell(dem), "-o", spell("t"))
    assert (read_raster("t/height.tif") == HEIGHTS).all()
    assert "\\" not in Path("t/terrain.json").read_text().replace('\\"', "")


def test_paths_far_past_260_characters():
    folder = Path(*["a folder with a long name, " + "x" * 50] * 5)
    folder.mkdir(parents=True)
    write_dem(folder / "dem.r32", HEIGHTS)
    run("build", on_z(folder / "dem.r32"), "--target", "unity", "-o", on_z(folder / "t"))
    assert (read_raster(folder / "t/height.tif") == HEIGHTS).all()


def test_a_recipe_may_read_from_another_drive(drive_d):
    write_dem("d/dem.r32", HEIGHTS)
    run("build", f"{drive_d}\\dem.r32", "-o", "t", "--save-recipe", "t.recipe.json")
    assert json.loads(Path("t.recipe.json").read_text())["sources"] == [f"{drive_d}/dem.r32"]
    run("build", "t.recipe.json", "-o", f"{drive_d}\\made\\t")
    assert snapshot("d/made/t") == snapshot("t")


@pytest.mark.parametrize("output", ["..\\out", "a\\..\\..\\out", "{d}\\out", "{d}out", "{z}"])
def test_a_recipe_writes_only_in_its_folder(dem, drive_d, output):
    os.mkdir("work")
    output = output.format(d=drive_d, z=on_z("out"))
    Path("work/r.json").write_text(json.dumps({"sources": "..\\dem.r32", "output": output}))
    assert "--allow-outside" in run("build", "r.json", cwd="work", code=3).stderr
    assert not list(Path().rglob("out"))
    inside = on_z("work").upper() + "\\t"
    Path("work/r.json").write_text(json.dumps({"sources": "..\\dem.r32", "output": inside}))
    run("build", "r.json", cwd="work")


@pytest.mark.parametrize("name", ["..\\mine.txt", "atlas\\..\\..\\mine.txt", "Z:mine.txt", ".. /x"])
def test_a_manifest_names_nothing_outside_its_folder(dem, name):
    run("build", dem, "-o", "t")
    Path("mine.txt").touch()
    edited = manifest("t")
    edited["outputs"][name] = "0" * 16
    Path("t/terrain.json").write_text(json.dumps(edited))
    assert "outside this folder" in run("build", dem, "-o", "t", code=3).stderr
    assert Path("mine.txt").exists()


def test_wildcards_are_matched_as_a_shell_would():
    os.mkdir("tiles")
    for x in range(2):
        write_dem(f"tiles/Tile_x{x}_y0.R32", HEIGHTS[:33, 32 * x : 32 * x + 33])
    Path("tiles/other.r32x").write_text("its short name would match")
    Path("tiles/._tile_x0_y0.r32").write_text("as macOS leaves")
    for name, mask in zip(("rock", "sand"), random_weights(65, 33, 2)):
        write_png(Path(f"tiles/{name}.png"), mask)
    run("build", "til*\\*.r32", "--weights", "tiles\\????.png", "-o", "t")
    assert (read_raster("t/height.tif") == HEIGHTS[:33]).all()
    assert [layer["name"] for layer in manifest("t")["layers"]] == ["rock", "sand"]
    assert "*.hgt: no such file" in run("build", "*.hgt", "-o", "u", code=3).stderr
    one = ["build", "tiles/*.r32", "--holes", "tiles/*.png", "-o", "u"]
    assert "--holes takes one file, and tiles/*.png matches 2" in run(*one, code=2).stderr


def test_a_source_is_spared_whatever_the_case_of_its_name():
    os.mkdir("t")
    write_png(Path("t/Height.TIF"), HEIGHTS.astype("u2"))
    before = snapshot("t")
    said = run("build", "T\\HEIGHT.tif", "-o", "t", "--overwrite", code=2).stderr
    assert "both a source and an output" in said and snapshot("t") == before


def test_a_layer_may_be_renamed_in_case_alone_or_be_named_as_a_device(dem):
    write_png(Path("masks.png"), np.moveaxis(random_weights(65, 65, 3), 0, 2))
    for names in ("rock,con,nul", "Rock,con,nul"):
        run("build", dem, "--weights", f"{names}=masks.png", "--target", "unreal=u", "-o", "t")
    assert sorted(path.name for path in Path("u").glob("layer_*")) == [
        "layer_00_Rock.png",
        "layer_01_con.png",
        "layer_02_nul.png",
    ]
    run("check", "t")


@pytest.mark.parametrize(
    "output, said", [("con", "devices"), ("a\\AUX.x\\t", "devices"), ('t" --json', "none of")]
)
def test_an_output_that_windows_cannot_name(dem, output, said):
    assert said in run("build", dem, "-o", output, code=4).stderr
    assert os.listdir() == [dem]


def test_output_is_utf8_with_plain_line_ends(dem):
    os.rename(dem, "höhe.r32")
    for words in (["--json"], []):
        printed = subprocess.check_output([PROGRAM, "info", "höhe.r32", *words])
        assert "höhe.r32".encode() in printed and b"\r" not in printed


def test_a_console_shows_progress_and_then_the_result():
    write_dem("höhe.r32", random_heights(700, 700))
    screen, terminal = pty.openpty()
    build = start("build", "höhe.r32", "-o", "t", stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    assert build.wait() == 0
    progress, result = shown.decode().split("Source", 1)
    assert re.search(r"\d+%", progress) and "höhe.r32" in result


def test_ctrl_c_ends_it_and_leaves_the_last_build(dem):
    run("build", dem, "-o", "t")
    before = snapshot("t")
    build = start("build", dem, "--size", 8000, "-o", "t", "--jobs", 1)
    while not any(Path("t/.terrabake-staging").glob("**/*.tif")):
        time.sleep(0.02)
    build.send_signal(signal.SIGINT)
    assert build.wait(20) == 0xC000013A & 0xFF
    run("check", "t")
    run("build", dem, "-o", "t")
    assert snapshot("t") == before


@pytest.mark.parametrize("name", ["weights.tif", "terrain.json"])
def test_a_file_that_an_editor_holds_leaves_the_old_folder_whole(dem, name):
    run("build", dem, "-o", "t")
    before = snapshot("t")
    write_dem(dem, random_heights(65, 65, seed=1))
    with held(f"t\\{name}", "editor"):
        said = run("build", dem, "-o", "t", code=4).stderr
    assert f"t/{name}: cannot replace: another program has it open" in said
    assert snapshot("t") == before


def test_a_file_that_is_soon_closed_or_shared_or_read_only_is_replaced(dem):
    run("build", dem, "-o", "t")
    write_dem(dem, random_heights(65, 65, seed=1))
    Path("t/control.tif").chmod(0o444)
    with held("t\\weights.tif", "scanner"):
        with held("t\\height.tif", "editor"):
            build = start("build", dem, "-o", "t")
            while not list(Path("t/.terrabake-staging").glob(".*journal.json")):
                assert build.poll() is None
                time.sleep(0.02)
            time.sleep(0.3)
        assert build.wait() == 0
    run("build", dem, "-o", "fresh")
    assert snapshot("t") == snapshot("fresh")


def test_two_builds_of_one_folder_take_turns():
    sources = [write_dem(f"{seed}.r32", random_heights(600, 600, seed)) for seed in range(2)]
    builds = [start("build", dem, "-o", folder) for dem, folder in zip(sources, ("t", on_z("t")))]
    assert [build.wait() for build in builds] == [0, 0]
    run("check", "t")
    assert read_raster("t/height.tif").tobytes() in [Path(dem).read_bytes() for dem in sources]
