"""What --select smooth costs beside top2, in whole builds, from soft masks to mere noise."""

import json
import sys
from pathlib import Path

import numpy as np
from measure import HERE, measure, real_terrain, remove, terrain
from osgeo import gdal

sys.path.append(str(HERE.parent))
import painted  # noqa: E402

gdal.UseExceptions()
SIDE = 4096


def repeated(scratch: Path, weights: np.ndarray) -> list[str]:
    """The benchmark's heights, under copies of these weights."""
    path, copies = str(scratch / "repeated.tif"), SIDE // weights.shape[1]
    layout = ["TILED=YES", "COMPRESS=DEFLATE", "PHOTOMETRIC=MINISBLACK"]
    file = gdal.GetDriverByName("GTiff").Create(path, SIDE, SIDE, len(weights), options=layout)
    file.WriteArray(np.tile(weights, (1, copies, copies)))
    return [terrain(scratch, SIDE)[0], "--weights", path]


def compare(build: Path, scratch: Path, name: str, sources: list[str]) -> None:
    folder = scratch / "smooth"
    command = [build / "terrabake", "build", *sources, "-o", folder, "--quiet"]
    costs, edges = [], []
    for select in ("top2", "smooth"):
        costs.append(measure(*command, "--select", select, before=lambda: remove(folder)))
        figures = json.loads((folder / "terrain.json").read_text())["stages"]["derive"]
        edges.append(figures["false_edges"])
    plain, smooth = costs
    print(
        f"{name}: smooth takes {smooth.seconds / plain.seconds:.2f}x the time of top2"
        f" and {smooth.cpu_seconds / plain.cpu_seconds:.2f}x the CPU,"
        f" and leaves {edges[1]:.2%} false edges of {edges[0]:.2%}"
    )
    remove(folder)


def main(build: Path, scratch: Path) -> None:
    compare(build, scratch, "the benchmark terrain", terrain(scratch, SIDE))
    compare(build, scratch, "real ground", real_terrain(build, scratch, SIDE))
    noise = painted.to_weights(np.random.default_rng(0).random((8, 512, 512)) ** 3)
    for name, weights in (("sharp masks", painted.mottled(512, 8)), ("noise", noise)):
        compare(build, scratch, name, repeated(scratch, weights))
