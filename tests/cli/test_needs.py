"""No op depends on more than its `needs` names, or a rebuild would keep tiles that have changed.

build/poisoned turns all else into noise. The ops that run on a device are tried in tests/unit.
"""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from shape_support import box, line, polygon, write_vectors
from support import PROGRAM, ROOT, random_heights, random_weights, run, snapshot, write_tiff

WIDTH, HEIGHT = 530, 300
DEGREES = (6, 1e-4, 0, 45, 0, -1e-4)


def write_inputs():
    rng = np.random.default_rng(0)
    heights = random_heights(WIDTH, HEIGHT)
    write_tiff("dem.tif", heights)
    write_tiff("degrees.tif", heights, DEGREES, 4326)
    write_tiff("pacific.tif", heights[:180, :360], (-180, 1, 0, 90, 0, -1), 4326)
    write_tiff("coarse.tif", heights[::3, ::3], (299900, 7, 0, 4200100, 0, -7))
    write_tiff("terraces.tif", np.round(heights / 4).astype("i2"))
    heights[100:140, 230:290] = np.nan
    write_tiff("voids.tif", heights)
    Path("tiles").mkdir()
    for y in range(0, HEIGHT, 50):
        for x in range(0, WIDTH, 53):
            place = (300000 + 2 * x, 2, 0, 4200000 - 2 * y, 0, -2)
            write_tiff(f"tiles/{y}-{x}.tif", heights[y : y + 50, x : x + 53], place)
    weights = random_weights(WIDTH, HEIGHT, 3)
    Image.fromarray(np.moveaxis(weights, 0, -1)).save("splat.png")
    Image.fromarray(weights[0, ::2, ::2]).save("small.png")
    write_tiff("classes.tif", rng.integers(1, 4, (60, 106), "u1"), (300000, 10, 0, 4200000, 0, -10))
    write_tiff("words.tif", rng.integers(0, 1 << 32, (HEIGHT, WIDTH), "u4"))
    write_vectors("roads.geojson", line((10, 20), (500, 280), (300, 30)))
    write_vectors("sites.geojson", polygon(box(230, 200, 300, 280)))
    write_tiff("numbers.tif", rng.integers(0, 9, (HEIGHT, WIDTH), "u4"))


BUILDS = [
    "build tiles coarse.tif --weights splat.png --resolution 3.1 --maps all --color splat.png",
    "build degrees.tif --weights small.png --base-layer rest --select smooth -t unreal",
    "build terraces.tif --smooth-steps --size 700x396 --detail 1 --classes classes.tif",
    "build voids.tif --window 240,20,280,270 --voids hole --holes small.png --rules alpine",
    "build voids.tif --voids 5 --paint mud,mask=wet --mask wet=small.png --navigable small.png"
    " --navigable-slope 20 --vary-rotation 90 --vary-scale 0.8:1.2 --layout terrain3d",
    "build dem.tif --control words.tif --from-layout terrain3d --custom wet=numbers.tif",
    "build dem.tif --window 9,9,500,280 --shape road=roads.geojson,layer=tar"
    " --shape lake=sites.geojson --shape hole=sites.geojson",
    "build coarse.tif --resolution 2.2 --enlarge smooth --detail 1",
    "build coarse.tif --resolution 2.2 --enlarge eroded --erode 0.3",
    "build degrees.tif --window 0,0,90,70 --resolution 2 --enlarge smooth",
    "build dem.tif --window 9,9,500,280 --rules highland"
    " -t images --images wetness,sediment --image-format raw",
    "build dem.tif --weights splat.png --holes small.png --maps all -t stream --node 33",
    "build dem.tif --weights splat.png --holes small.png -t mesh --tile 200 --lods 2",
    "build --generate --size 300x280",
    "build --generate --size 90 --noise value --erode 0.5 --origin 300000,4199900"
    " --shape road=roads.geojson",
    "build dem.tif --window 0,0,90,70 --erode 0.2 --shape road=roads.geojson --cache cache --force",
    "tiles pacific.tif --zoom 0:1 --tile-encoding terrarium",
]


def test_what_lies_outside_an_ops_needs_changes_nothing():
    write_inputs()
    poisoned = Path(PROGRAM).with_name("poisoned")
    for i, command in enumerate(BUILDS):
        run(*command.split(), "-o", f"clean{i}")
        subprocess.run(
            [poisoned, *command.split(), "-o", f"poisoned{i}", "--quiet"],
            env={**os.environ, "POISON_LOG": "ops.log"},
            check=True,
        )
        assert snapshot(f"clean{i}") == snapshot(f"poisoned{i}"), command

    tried = {line.split(" ", 1)[1] for line in Path("ops.log").read_text().splitlines()}
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    subjects = re.findall(r'struct tb_op \w+(?:\[\])? =\s*\{[{\s]*"([^"]+)"', source)
    assert len(subjects) > 30 and set(subjects) - tried == set()
