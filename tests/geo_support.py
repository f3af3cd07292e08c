"""Placed and labelled rasters, for the tests of what files say of themselves."""

import numpy as np
from osgeo import gdal, osr
from support import write_tiff

US_FOOT = 1200 / 3937


def hill(width=48, height=32):
    """Ground that looks different under every flip and transposition."""
    y, x = np.mgrid[:height, :width]
    return (500 + 3 * x + 0.5 * y + 20 * np.sin(x / 7) * np.cos(y / 5)).astype("f4")


def crs(name):
    made = osr.SpatialReference()
    made.SetFromUserInput(name)
    made.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return made


def labelled(path, system=None, unit=None):
    file = gdal.Open(str(path), gdal.GA_Update)
    if system:
        file.SetSpatialRef(crs(system))
    if unit:
        file.GetRasterBand(1).SetUnitType(unit)
    return str(path)


def placed(path, values, system="EPSG:32611", transform=None, column=0, unit=None, **more):
    """With cells of 10 m, from `column` of one lattice, unless it has a `transform`."""
    transform = transform or (400000 + 10 * column, 10, 0, 4000000, 0, -10)
    return labelled(write_tiff(path, values, transform, epsg=None, **more), system, unit)
