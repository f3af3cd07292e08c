"""The editor plug-in builds a recipe when it or a source changes, and shows what went wrong."""

import json
import shutil
from pathlib import Path

from godot_project import HERE, godot
from support import PROGRAM, ROOT, random_heights, read_raster, write_tiff

RECIPE = "sources/$HOME höhe.recipe.json"


def open_the_editor(saves, program="res://.program"):
    """Gives the editor's log, and the panel's text after the first build and after each save."""
    shutil.copytree(ROOT / "samples/godot_plugin/addons", "addons")
    Path("addons/user").mkdir()
    shutil.copy(HERE / "scripts/save_files.gd", "addons/user")
    Path("addons/user/plugin.cfg").write_text(
        '[plugin]\nname="user"\ndescription=""\nauthor=""\nversion=""\nscript="save_files.gd"\n'
    )
    project = (ROOT / "samples/godot_plugin/project.godot").read_text()
    project = project.replace('.cfg")', '.cfg", "res://addons/user/plugin.cfg")')
    Path("project.godot").write_text(f'{project}\n[terrabake]\nprogram="{program}"\n')
    Path("job.json").write_text(json.dumps({"saves": saves}))
    return "\n".join(godot("--editor", "--headless")), json.loads(Path("found.json").read_text())


def write_recipe(path, **keys):
    Path(path).write_text(json.dumps({"sources": "my dem.tif", "output": ".terrain", **keys}))
    return path


def test_it_builds_once_for_each_change_and_shows_warnings_and_errors():
    # Godot's root has no GDAL, so this is the program of `make dist-linux`.
    shutil.copytree(Path(PROGRAM).with_name("portable"), ".terrabake")
    Path(".program").write_text(
        '#!/bin/sh\necho >>/mnt/.builds\n/mnt/.terrabake/terrabake "$@"\n'
        "cp /mnt/sources/.terrain/height.tif /mnt/.height$(wc -l </mnt/.builds).tif\n"
    )
    Path(".program").chmod(0o755)
    Path(".builds").touch()
    Path("sources").mkdir()
    Path("sources/.gdignore").touch()
    heights = [random_heights(65, 65, seed) for seed in range(3)]
    write_tiff("sources/my dem.tif", heights[0])
    write_recipe(RECIPE)
    log, panels = open_the_editor(
        [
            [write_tiff(".second.tif", heights[1]), "sources/my dem.tif"],
            [write_recipe(".absent", sources="later.tif", **{"height-range": "0:900"}), RECIPE],
            [write_tiff(".third.tif", heights[2]), "sources/later.tif"],
        ]
    )
    assert Path(".builds").read_text() == "\n" * 4
    for build, expected in zip((1, 2, 3), (heights[0], heights[1], heights[1])):
        assert (read_raster(f".height{build}.tif") == expected).all()
    assert all(panels[i].startswith(f"res://{RECIPE}: up to date") for i in (0, 1, 3))
    assert ["[heights-clamped]" in panel for panel in panels] == [False, False, False, True]
    assert "failed: " in panels[2] and "later.tif: no such file" in panels[2]
    assert f"WARNING: res://{RECIPE}: " in log and f"ERROR: res://{RECIPE}: " in log
    assert log.count("ERROR") == 1, log
    shutil.rmtree(".terrabake")


def test_it_says_where_to_name_a_program_that_is_not_found():
    Path(".builds").write_text("\n")
    write_recipe("hills.recipe.json")
    _, (panel,) = open_the_editor([], "terrabake")
    assert "failed" in panel and "put it on PATH" in panel
