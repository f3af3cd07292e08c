#include "source/read/gdal_length.h"

#include "base/gdal_api.h"
#include "base/text.h"
#include "format/netcdf.h"

#include <stdlib.h>
#include <string.h>

enum { NETCDF_HEAD = 1 << 20, USUAL_CHUNK = 16 << 20, PCRASTER_HEAD = 256 };

/* These store every sample plainly, and some read zeros past the end of a short file. */
static const char *const plain_drivers[] = {"EHdr", "ENVI", "BT",   "Terragen", "DTED", "SRTMHGT",
                                            "SAGA", "RST",  "GSBG", "GS7BG",    "PNM",  NULL};
static const char *const text_drivers[] = {"AAIGrid", "GSAG", "GRASSASCIIGrid", NULL};

static double netcdf_length(const char *name)
{
    uint8_t *head = malloc(NETCDF_HEAD);
    VSILFILE *file = head ? VSIFOpenL(name, "rb") : NULL;
    double length = file ? tb_netcdf_length(head, VSIFReadL(head, 1, NETCDF_HEAD, file)) : 0;
    if (file)
        VSIFCloseL(file);
    free(head);
    return length;
}

static double envi_number(GDALDatasetH dataset, const char *key)
{
    const char *text = GDALGetMetadataItem(dataset, key, "ENVI");
    return text ? strtod(text, NULL) : 0;
}

/* A tile or a strip is held whole before it is decoded, and no codec shrinks one without bound.
 * Small ones do no harm, and a sparse file may hold none. */
static double tiff_length(GDALDatasetH dataset, double cell_size)
{
    int width, height;
    GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &width, &height);
    const char *codec = GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE");
    const char *order = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    int bands = order && strcmp(order, "PIXEL") == 0 ? GDALGetRasterCount(dataset) : 1;
    double chunk = cell_size * width * height * bands;
    double best_ratio = !codec                                                       ? 1
                        : strcmp(codec, "DEFLATE") == 0 || strcmp(codec, "LZW") == 0 ? 1 << 12
                                                                                     : 1 << 16;
    return chunk > USUAL_CHUNK ? chunk / best_ratio : 0;
}

bool tb_gdal_is_short(GDALDatasetH dataset, const char *name)
{
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    if (strcmp(driver, "netCDF") == 0) {
        /* One variable of a file is named as NETCDF:"file":z. */
        char **files = GDALGetFileList(dataset);
        bool is_short = files && tb_gdal_is_shorter_than(files[0], netcdf_length(files[0]));
        CSLDestroy(files);
        return is_short;
    }
    double cells = (double)GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) *
                   GDALGetRasterCount(dataset);
    if (tb_name_index(text_drivers, driver) >= 0)
        return tb_gdal_is_shorter_than(name, 2 * cells);
    if (cells == 0)
        return false;
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    const char *bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    double cell_size =
        bits ? strtod(bits, NULL) / 8 : GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band));
    if (strcmp(driver, "GTiff") == 0)
        return tb_gdal_is_shorter_than(name, tiff_length(dataset, cell_size));
    if (strcmp(driver, "PCRaster") == 0)
        return tb_gdal_is_shorter_than(name, PCRASTER_HEAD + cells * cell_size);
    return tb_name_index(plain_drivers, driver) >= 0 &&
           envi_number(dataset, "file_compression") == 0 &&
           tb_gdal_is_shorter_than(name, envi_number(dataset, "header_offset") + cells * cell_size);
}

bool tb_gdal_is_shorter_than(const char *name, double least)
{
    /* A gzip stream's length is known only by inflating it, and a driver opens an archive itself.
     */
    if (least == 0 || strncmp(name, "/vsigzip/", 9) == 0 || tb_ends_with(name, ".gz") ||
        tb_ends_with(name, ".zip"))
        return false;
    VSIStatBufL status;
    return VSIStatL(name, &status) == 0 && VSI_ISREG(status.st_mode) &&
           (double)status.st_size < least;
}
