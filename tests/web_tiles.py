"""Sources cut from one known surface, and reading web tiles back as heights."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import osr
from PIL import Image
from support import write_tiff

STEPS = {"terrarium": 1 / 256, "terrain-rgb": 0.1}


def hills(lon, lat):
    """Metres. It crosses carries of both encodings, and is smooth over the antimeridian."""
    return 3100 + 150 * np.sin(np.radians(lon) * 3000) + 120 * np.cos(np.radians(lat) * 4100)


def project(source, target, x, y):
    systems = [osr.SpatialReference(), osr.SpatialReference()]
    for system, epsg in zip(systems, (source, target)):
        system.ImportFromEPSG(epsg)
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    points = np.column_stack([np.ravel(x), np.ravel(y)]).astype(float)
    moved = np.array(osr.CoordinateTransformation(*systems).TransformPoints(points.tolist()))
    return moved[:, 0].reshape(np.shape(x)), moved[:, 1].reshape(np.shape(x))


@dataclass
class Source:
    epsg: int
    transform: tuple
    heights: np.ndarray

    def holds(self, lon, lat, margin):
        """Which pixels of a tile lie `margin` cells inside, judged from its corners."""
        corners = np.ix_([0, -1], [0, -1])
        ramp = np.linspace((1, 0), (0, 1), len(lon))
        x, y = (ramp @ v @ ramp.T for v in project(4326, self.epsg, lon[corners], lat[corners]))
        west, step, _, north, _, _ = self.transform
        rows, columns = self.heights.shape
        return (np.abs((x - west) / step - columns / 2) < columns / 2 - margin) & (
            np.abs((north - y) / step - rows / 2) < rows / 2 - margin
        )


def write_hills(path, epsg, center, step, size):
    x, y = (float(value) for value in project(4326, epsg, *center))
    west, north = x - size[0] * step / 2, y + size[1] * step / 2
    rows, columns = np.mgrid[: size[1], : size[0]] + 0.5
    heights = hills(*project(epsg, 4326, west + columns * step, north - rows * step)).astype("f4")
    source = Source(epsg, (west, step, 0, north, 0, -step), heights)
    write_tiff(path, heights, source.transform, epsg)
    return source


def pixel_places(tile, side):
    """The longitude and latitude of each pixel's centre."""
    z, x, y = tile
    down, across = (np.mgrid[:side, :side] + 0.5) / side
    lat = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (y + down) / 2**z))))
    return (x + across) / 2**z * 360 - 180, lat


def read_tiles(folder, encoding):
    """Heights by (z, x, y)."""
    tiles = {}
    for path in Path(folder).glob("*/*/*.png"):
        with Image.open(path) as image:
            assert image.mode == "RGB" and not image.info, "alpha or a colour chunk alters heights"
            number = np.asarray(image).astype(float) @ (65536, 256, 1)
        heights = number / 256 - 32768 if encoding == "terrarium" else number / 10 - 10000
        tiles[tuple(map(int, path.with_suffix("").parts[-3:]))] = heights
    return tiles
