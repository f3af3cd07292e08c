/* GDAL is built with a choice of formats, and releases drop some. A sound file of one that is not
 * there must not be called damaged. */
#include "source/gdal/gdal.h"

#include "base/gdal_api.h"

#include <string.h>

struct optional_format {
    const char *driver, *title;
    const char *start;  /* of such a file */
    const char *ending; /* of its name, where it has no fixed start */
};

static const struct optional_format rasters[] = {
    {"BT", "a Binary Terrain file", .start = "binterr"},
    {"Terragen", "a Terragen terrain", .start = "TERRAGENTERRAIN"},
    {"Leveller", "a Leveller terrain", .start = "trrn"},
    {"HF2", "an HF2 heightfield", .start = "HF2"},
    {"GSBG", "a Surfer 6 grid", .start = "DSBB"},
    {"GS7BG", "a Surfer 7 grid", .start = "DSRB"},
    {"NWT_GRD", "a Northwood grid", .start = "HGPC1"},
    {"HFA", "an Erdas Imagine file", .start = "EHFA_HEADER_TAG"},
    {"PCIDSK", "a PCIDSK file", .start = "PCIDSK  "},
    {"PCRaster", "a PCRaster map", .start = "RUU CROSS SYSTEM"},
    {"netCDF", "a netCDF file", .start = "CDF\1"},
    {"netCDF", "a netCDF file", .start = "CDF\2"},
    {"netCDF", "a netCDF or HDF5 file", .start = "\x89HDF"},
    {"HDF4", "an HDF4 file", .start = "\x0E\x03\x13\x01"},
    {"GRIB", "a GRIB file", .start = "GRIB"},
    {"FITS", "a FITS file", .start = "SIMPLE  ="},
    {"NITF", "a NITF file", .start = "NITF0"},
    {"PDS", "a PDS label", .start = "PDS_VERSION_ID"},
    {"ISIS3", "an ISIS cube", .start = "Object = IsisCube"},
    {"VICAR", "a VICAR file", .start = "LBLSIZE="},
    {"SGI", "an SGI picture", .start = "\x01\xDA"},
    {"FIT", "a FIT picture", .start = "IT02"},
    {"PDF", "a PDF", .start = "%PDF-"},
    {"JP2OpenJPEG", "a JPEG 2000 file", .ending = ".jp2"},
    {"WEBP", "a WebP picture", .ending = ".webp"},
    {"ECW", "an ECW file", .ending = ".ecw"},
    {"MrSID", "a MrSID file", .ending = ".sid"},
    {"MBTiles", "an MBTiles file", .ending = ".mbtiles"},
    {"USGSDEM", "a USGS DEM", .ending = ".dem"},
    {"ILWIS", "an ILWIS map", .ending = ".mpr"},
    {"Rasterlite", "a Rasterlite database", .ending = ".sqlite"},
    {"ARG", "an Azavea grid", .ending = ".arg"},
    {"ELAS", "an ELAS file", .ending = ".elas"},
    {"R", "an R object", .ending = ".rda"},
    {"RMF", "a Panorama matrix", .ending = ".mtw"},
    {0},
};

static const struct optional_format vectors[] = {
    {"DXF", "a DXF drawing", .ending = ".dxf"},
    {"DGN", "a DGN drawing", .ending = ".dgn"},
    {"LIBKML", "zipped KML", .ending = ".kmz"},
    {"OpenFileGDB", "a file geodatabase", .ending = ".gdb"},
    {"MapInfo File", "a MapInfo table", .ending = ".tab"},
    {"MapInfo File", "a MapInfo table", .ending = ".mif"},
    {"Parquet", "a Parquet file", .ending = ".parquet"},
    {0},
};

static bool check_among(const struct optional_format *format, const char *path, const char *head,
                        const char *remedy, struct tb_error *err)
{
    const char *release = GDALVersionInfo("RELEASE_NAME");
    if (tb_gdal_is_remote(path) && !GDALGetDriverByName("HTTP"))
        return tb_fail(err, TB_SYSTEM, "%s: this GDAL (%s) cannot fetch URLs; download it first",
                       path, release);
    for (; format->driver; format++)
        if ((format->start ? strncmp(head, format->start, strlen(format->start)) == 0
                           : tb_ends_with(path, format->ending)) &&
            !GDALGetDriverByName(format->driver))
            return tb_fail(err, TB_SYSTEM,
                           "%s: is %s, and this GDAL (%s) has no %s driver; save it as %s, or "
                           "install that driver",
                           path, format->title, release, format->driver, remedy);
    return true;
}

bool tb_gdal_check_raster_driver(const char *path, const char *name, struct tb_error *err)
{
    char head[32] = "";
    VSILFILE *file = VSIFOpenL(name, "rb");
    if (file) {
        VSIFReadL(head, 1, sizeof head - 1, file);
        VSIFCloseL(file);
    }
    return check_among(rasters, path, head, "a GeoTIFF", err);
}

bool tb_gdal_check_vector_driver(const char *path, struct tb_error *err)
{
    return check_among(vectors, path, "", "GeoJSON or a GeoPackage", err);
}
