"""A small world with a little of everything, and running the steps of its plans."""

import json
import random
from pathlib import Path

import numpy as np
from support import random_heights, random_weights, run, run_json, snapshot, write_tiff

WIDTH, HEIGHT = 1100, 1300
TILED = ["TILED=YES", "COMPRESS=DEFLATE"]
ODD_NAME = "it's $(touch a) `touch b` ${{ c }} \"é\" %d #e; f&g: *"


def write_world(folder=".", width=WIDTH, height=HEIGHT, seed=0):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    heights = random_heights(width, height, seed)
    write_tiff(folder / "dem.tif", heights, options=TILED)
    weights = random_weights(width // 10, height // 10, 3, seed).repeat(10, 1).repeat(10, 2)
    write_tiff(folder / "masks.tif", weights, options=[*TILED, "PHOTOMETRIC=MINISBLACK"])
    write_tiff(folder / "color.tif", weights, options=TILED)
    write_tiff(folder / "classes.tif", weights.argmax(0).astype("u1") + 1, options=TILED)
    heights[height // 5 : height // 2, width // 4 : width * 3 // 4] = np.nan
    heights[-30:-20, 5:15] = np.nan
    write_tiff(folder / "voids.tif", heights, options=TILED)


def write_recipe(path="world.json", **options):
    """Keys are written with _ for -."""
    recipe = {"sources": ["dem.tif"], "output": "terrain", "page": 512, "block": 64, **options}
    recipe = {key.replace("_", "-"): value for key, value in recipe.items() if value is not None}
    Path(path).write_text(json.dumps(recipe))
    return path


def plain_build(recipe="world.json", **options):
    """What one process makes with no cache."""
    run("build", recipe, "-o", "plain", **options)
    return snapshot(Path(options.get("cwd", ".")) / "plain")


def rounds_of(recipe="world.json", shards=3, *options):
    return run_json("plan", recipe, "--shards", shards, *options)["rounds"]


def run_rounds(rounds, seed=0, **options):
    """Each round's steps in some order. Gives the report of the last."""
    shuffled = random.Random(seed)
    for steps in rounds:
        for step in shuffled.sample(steps, len(steps)):
            report = run_json(*step, **options)
    return report


def entries_in(cache="terrabake-cache"):
    return sorted(Path(cache).glob("[0-9a-f][0-9a-f]/*"))
