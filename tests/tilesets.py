"""Walking a tileset.json, and moving between a map and the globe with GDAL."""

import json
from pathlib import Path

import numpy as np
from mesh_files import read_models
from osgeo import osr

EARTH_CENTRED = 4978


def transform(points, source, target):
    systems = []
    for epsg in (source, target):
        systems.append(osr.SpatialReference())
        systems[-1].ImportFromEPSG(epsg)
        systems[-1].PromoteTo3D()
        systems[-1].SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    points = np.asarray(points, float).tolist()
    return np.array(osr.CoordinateTransformation(*systems).TransformPoints(points))


def read_tileset(folder):
    """Its JSON, and its tiles with parents first. Each gains a depth and a model that has z up."""
    tileset = json.loads((Path(folder) / "tileset.json").read_text())
    tiles = [{**tileset["root"], "depth": 0}]
    for tile in tiles:
        (tile["model"],) = read_models(Path(folder) / tile["content"]["uri"])
        tile["model"].points = z_up(tile["model"].points)
        tile["children"] = [{**one, "depth": tile["depth"] + 1} for one in tile.get("children", [])]
        tiles += tile["children"]
    return tileset, tiles


def z_up(vectors):
    return vectors[:, [0, 2, 1]] * [1, -1, 1]


def root_matrix(tileset):
    return np.reshape(tileset["root"].get("transform", np.eye(4)), (4, 4)).T


def placed(tileset, points):
    matrix = root_matrix(tileset)
    return points @ matrix[:3, :3].T + matrix[:3, 3]
