"""The fuzzing targets' working folder and first inputs, nearly all of them terrabake's outputs."""

import json
import shutil
from pathlib import Path

import numpy as np
from engines import read_resource, write_resource
from import_support import write_dds
from osgeo import gdal
from PIL import Image
from support import ROOT, random_heights, random_weights, run, write_sources, write_tiff

LAYOUT = {"blend_bits": 4, "scale_step": -0.5, "custom": [{"name": "wet", "bits": 3}]}
RECIPE = {
    "sources": ["a.tif", "b\\c.tif"],
    "weights": [{"grass": "a.png"}],
    "target": ["atlas", {"name": "unity", "output": "game", "fit": "pad"}],
    "size": [9, 9],
    "depfile": "a.d",
    "force": True,
}
TYPED = {
    "layout": [json.dumps(LAYOUT), '{"hole": false, "texture_bits": 8, "scale_min": 2}'],
    "recipe": [json.dumps(RECIPE)],
    "classes": ["class;layer\r\n41;forest\r\n11;water\r\n", '{"forest": [41, 42], "water": 11}'],
    "xyz": [
        "x;y;z\n0;0;1,5\n2;0;2\n0;2;NA\n2;2;4\n",
        "0 0 1\r\n1 0 2\r\n0 1 3\r\n1 1 4",
        'A title\nid,Northing,Easting,z (ft)\n,m,m,ft\n1,0,0,"1,002"\n2,0,1,998.5\n',
    ],
    "grid": [
        "ncols 2\nnrows 2\nxllcorner 0\nyllcenter 5\ncellsize 2,5\nnodata -9\n1,002 998.5\n-9 4\n",
        "north: 2\nsouth: 0\neast: 2\nwest: 0\nrows: 1\ncols: 2\n1 *",
        "DSAA\n2 2\n0 5\n0 5\n1 4\n1 2\n3 4e0\n",
    ],
    "cover-table": ["x,y\n1,2\n3.5,4\n", "A walk\n\ny (m);x (m)\n1,5;2\n"],
    "cover-resident": ["0/0/0\ntiles/9/265/182.png 0.5\n", "z,x,y,time\n0,0,0,-1\n"],
}
TIFF_LAYOUTS = [
    "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co BLOCKYSIZE=2",
    "-ot Int16 -co COMPRESS=ZSTD -co PREDICTOR=2 -co ENDIANNESS=BIG -b 1 -b 1 -b 1",
    "-ot UInt16 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co BIGTIFF=YES",
    "-ot Byte -co INTERLEAVE=BAND -co BLOCKYSIZE=3 -b 1 -b 1",
]


def build(work):
    """Leave `terrain`, `tiles.pmtiles` and `dem.tif` in `work`, and other outputs in `made`."""
    heights = random_heights(7, 6)
    sources = write_sources(work, heights, random_weights(7, 6, 3))
    alps = write_tiff(work / "alps.tif", heights, (7, 0.01, 0, 46, 0, -0.01), 4326)
    (work / "recipes").mkdir(exist_ok=True)
    atlas = [*sources, "--block", 8, "--layout", json.dumps(LAYOUT)]
    for command in (
        ["build", *atlas, "-o", "terrain", "--save-recipe", "saved.json", "--overwrite"],
        ["build", *atlas, "--maps", "all", "--compress", "none", "-o", "made/plain"],
        ["export", "made/plain", "-t", "atlas=made/dds", "--container", "dds", "--bc"],
        ["export", "made/plain", "-t", "ogre=made/legacy"],
        ["export", "terrain", "-t", "terrain3d", "--region", 64, "--fit", "pad"],
        ["tiles", alps, "--tile-encoding=terrarium", "--zoom=0:1", "-o", "tiles.pmtiles"],
        ["export", "made/plain", "-t", "stream=made/stream", "--node", 5, "--maps", "all"],
        ["convert", "dem.tif", "made/dem.r16", "--size", 6],
    ):
        run(*command, cwd=work)


def godot_seeds(terrain, made):
    """A whole region, and one with foliage and no maps, in which every byte matters."""
    whole = min((terrain / "terrain3d").glob("*.res"))
    records = read_resource(whole)
    kind, properties = records[-1]
    small = {name: value for name, value in properties.items() if not name.endswith("_map")}
    small["instances"] = {(3, (0,)): {(45, (1, 2)): [[(17, (0.5,) * 12)], (36, (1.0,) * 4)]}}
    write_resource(made / "whole.res", records, "plain")
    for container in ("plain", "zlib", "zstd"):
        write_resource(made / f"{container}.res", [(kind, small)], container)
    return {
        "godot": [whole, made / "whole.res", made / "plain.res"],
        "godot-container": [whole, made / "zlib.res", made / "zstd.res"],
    }


def picture_seeds(work, made):
    for index, options in enumerate(TIFF_LAYOUTS):
        gdal.Translate(str(made / f"{index}.tif"), str(work / "dem.tif"), options=options)
    for kind in ("NC", "NC2"):
        options = f"-of netCDF -co FORMAT={kind}"
        gdal.Translate(str(made / f"{kind}.nc"), str(work / "dem.tif"), options=options)
    grey = Image.fromarray(np.arange(12, dtype="u1").reshape(3, 4) // 3)
    for mode in ("L", "P", "RGBA"):
        grey.convert(mode).save(made / f"{mode}.tga", rle=mode != "L")
    for code in (b"DXT1", b"DXT3", b"DXT5"):
        write_dds(made / f"{code.decode()}.dds", 5, 3, bytes(range(32)), code)
    return {
        "tiff": [work / "terrain/height.tif", work / "terrain/weights.tif", *made.glob("*.tif")],
        "netcdf": made.glob("*.nc"),
        "tga": made.glob("*.tga"),
        "dds": [path for path in made.rglob("*.dds") if "control" not in path.name],
    }


def make_seeds(work):
    """Prepare the folder that targets run in, and give {target: [bytes]}."""
    work = Path(work).resolve()
    shutil.rmtree(work, ignore_errors=True)
    build(work)
    made, terrain = work / "made", work / "terrain"
    files = {
        **godot_seeds(terrain, made),
        **picture_seeds(work, made),
        "ktx2": work.rglob("*.ktx2"),
        "recipe": [work / "saved.json"],
        "manifest": [terrain / "terrain.json"],
        "manifest-export": [terrain / "terrain.json"],
        "export-record": [terrain / "terrain3d/terrain3d-export.json"],
        "map": [terrain / "height.tif"],
        "blocks": [terrain / "atlas/blocks.bin"],
        "pmtiles": [work / "tiles.pmtiles"],
        "stream": [made / "stream/terrain.pmtiles"],
        "rules": (ROOT / "src/ops/rules").glob("*.json.in"),
    }
    seeds = {target: [path.read_bytes() for path in paths] for target, paths in files.items()}
    for target, texts in TYPED.items():
        seeds.setdefault(target, []).extend(text.encode() for text in texts)
    seeds["raw"] = [bytes(12) + (made / "dem.r16").read_bytes()[12:]]
    maps = json.loads(seeds["manifest"][0])["atlas"]["maps"]
    blocks = {name: entry["sampler"] for name, entry in maps.items()}
    seeds["samplers"] = [json.dumps({"samplers": blocks}).encode()]
    return seeds


def write_inputs(folder, inputs):
    folder.mkdir(parents=True, exist_ok=True)
    for index, data in enumerate(inputs):
        (folder / f"seed{index}").write_bytes(data)
