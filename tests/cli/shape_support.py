"""Vector files for --shape, drawn in the samples of the usual test grid."""

import numpy as np
from osgeo import ogr, osr
from support import UTM, read_raster, run_json, write_tiff

SPACING = UTM[1]


def world(points):
    return [(UTM[0] + (x + 0.5) * SPACING, UTM[3] - (y + 0.5) * SPACING) for x, y in points]


def path_text(points):
    return "(" + ",".join(f"{float(x)!r} {float(y)!r}" for x, y in points) + ")"


def line(*points):
    return "LINESTRING" + path_text(world(points))


def box(west, north, east, south):
    return [(west, north), (east, north), (east, south), (west, south), (west, north)]


def polygon(*rings):
    return "POLYGON(" + ",".join(path_text(world(ring)) for ring in rings) + ")"


def crs_of(epsg):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(epsg)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


DRIVERS = {"geojson": "GeoJSON", "gpkg": "GPKG", "shp": "ESRI Shapefile", "kml": "KML"}


def write_vectors(path, *features, epsg=32611, **tables):
    """A feature is WKT in the grid's coordinates, or that and a dict of fields."""
    driver = ogr.GetDriverByName(DRIVERS[path.rsplit(".", 1)[1]])
    file = driver.CreateDataSource(path)
    for name, items in (tables or {"features": features}).items():
        items = [(item, {}) if isinstance(item, str) else item for item in items]
        table = file.CreateLayer(name, crs_of(epsg) if epsg else None)
        for field, value in (items[0][1] if items else {}).items():
            kind = ogr.OFTString if isinstance(value, str) else ogr.OFTReal
            table.CreateField(ogr.FieldDefn(field, kind))
        for text, fields in items:
            geometry = ogr.CreateGeometryFromWkt(text)
            if epsg and epsg != 32611:
                geometry.Transform(osr.CoordinateTransformation(crs_of(32611), crs_of(epsg)))
            feature = ogr.Feature(table.GetLayerDefn())
            feature.SetGeometry(geometry)
            for field, value in fields.items():
                feature.SetField(field, value)
            table.CreateFeature(feature)
    return path


def hills(width=300, height=300):
    """A slope of 25% to the south, under knolls that are steeper still, as dem.tif."""
    y, x = np.mgrid[:height, :width]
    ground = 900 - 0.5 * y + 6 * np.sin(x / 13) * np.cos(y / 17) + 0.3 * np.sin(x * 1.7 + y)
    write_tiff("dem.tif", ground.astype("f4"))
    return ground.astype("f4")


def shaped(*shapes, options=(), source="dem.tif"):
    """The heights and the report of an import into t."""
    flags = [word for shape in shapes for word in ("--shape", shape)]
    report = run_json("import", source, *flags, *options, "-o", "t")
    return read_raster("t/height.tif"), report


def distances(shape, points):
    """From every sample to a line, in samples."""
    y, x = np.mgrid[: shape[0], : shape[1]]
    nearest = np.full(shape, np.inf)
    for (ax, ay), (bx, by) in zip(points, points[1:]):
        along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2)
        along = along.clip(0, 1)
        distance = np.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay))
        nearest = np.minimum(nearest, distance)
    return nearest


def profile(heights, points):
    """The heights along a line, a sample apart."""
    corners = np.array(points, float)
    lengths = np.r_[0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T))]
    x, y = (np.interp(np.arange(0, lengths[-1]), lengths, axis) for axis in corners.T)
    i, j, s, t = x.astype(int), y.astype(int), x % 1, y % 1
    rows = [heights[j + k, i] * (1 - s) + heights[j + k, i + 1] * s for k in (0, 1)]
    return rows[0] * (1 - t) + rows[1] * t
