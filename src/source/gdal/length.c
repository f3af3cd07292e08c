#include "source/gdal/length.h"

#include "base/gdal_api.h"
#include "base/grid.h"
#include "base/text.h"
#include "format/netcdf.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEAD = 1 << 20, USUAL_CHUNK = 16 << 20, PCRASTER_HEAD = 256 };

/* These store every sample plainly, and some read zeros past the end of a short file. */
static const char *const plain_drivers[] = {"EHdr", "ENVI", "BT",   "Terragen", "DTED", "SRTMHGT",
                                            "SAGA", "RST",  "GSBG", "GS7BG",    "PNM",  NULL};
static const char *const careless_drivers[] = {"HFA", "ILWIS", "PCIDSK", NULL};
static const char *const text_drivers[] = {"AAIGrid", "GSAG", "GRASSASCIIGrid", NULL};

/* A PCIDSK file counts its blocks. One of tiles or of separate files may not have filled them. */
static double pcidsk_length(const uint8_t *head, size_t size)
{
    bool is_filled = size >= 512 && memcmp(head + 360, "FILE", 4) != 0;
    return is_filled ? strtod(tb_phrase("%.16s", (const char *)head + 16).text, NULL) * 512 : 0;
}

/* SQLite's count of pages is valid when the counter after it matches the one at byte 92. */
static double sqlite_length(const uint8_t *head, size_t size)
{
    if (size < 100 || memcmp(head, "SQLite format 3", 16) != 0 ||
        memcmp(head + 24, head + 92, 4) != 0)
        return 0;
    double page = head[16] * 256 + head[17] * 65536; /* 1 stands for 65,536 */
    return page * (((head[28] * 256.0 + head[29]) * 256 + head[30]) * 256 + head[31]);
}

/* These files say how long they are. */
static const struct {
    const char *driver;
    double (*length_of)(const uint8_t *head, size_t size);
} measured[] = {
    {"netCDF", tb_netcdf_length}, {"PCIDSK", pcidsk_length},  {"Rasterlite", sqlite_length},
    {"GPKG", sqlite_length},      {"MBTiles", sqlite_length},
};

/* `name` may be that of a part of the file, such as NETCDF:"file":z. */
static bool is_shorter_than_it_says(GDALDatasetH dataset,
                                    double (*length_of)(const uint8_t *head, size_t size))
{
    char **files = GDALGetFileList(dataset);
    uint8_t *head = files ? malloc(LONGEST_HEAD) : NULL;
    VSILFILE *file = head ? VSIFOpenL(files[0], "rb") : NULL;
    double length = file ? length_of(head, VSIFReadL(head, 1, LONGEST_HEAD, file)) : 0;
    if (file)
        VSIFCloseL(file);
    bool is_short = files && tb_gdal_is_shorter_than(files[0], length);
    free(head);
    CSLDestroy(files);
    return is_short;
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
    if (tb_name_index(careless_drivers, driver) >= 0 &&
        tb_gdal_reads_past_end(name, driver, strcmp(driver, "PCIDSK") == 0))
        return true;
    for (size_t i = 0; i < TB_COUNT(measured); i++)
        if (strcmp(driver, measured[i].driver) == 0)
            return is_shorter_than_it_says(dataset, measured[i].length_of);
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
    /* A driver may open an archive itself. */
    if (least == 0 || (strncmp(name, "/vsigzip/", 9) != 0 &&
                       (tb_ends_with(name, ".gz") || tb_ends_with(name, ".zip"))))
        return false;
    VSIStatBufL status;
    return VSIStatL(name, &status) == 0 && VSI_ISREG(status.st_mode) &&
           (double)status.st_size < least;
}
