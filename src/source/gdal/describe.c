#include "source/gdal/describe.h"

#include "base/gdal_api.h"
#include "source/gdal/bands.h"
#include "source/gdal/length.h"
#include "source/gdal/prj.h"
#include "source/geo/crs.h"
#include "source/read/readers.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char *const picture_drivers[] = {"PNG",  "JPEG", "BMP", "GIF", "BIGGIF",
                                              "WEBP", "PNM",  "TGA", "SGI", NULL};
/* These cannot reach a row without passing those before it. */
static const char *const sequential_drivers[] = {
    "PNG",  "JPEG",           "GIF", "BIGGIF", "WEBP", "AAIGrid", "USGSDEM",
    "GSAG", "GRASSASCIIGrid", "XYZ", "ZMap",   "GXF",  NULL};

static bool is_among(const char *const *names, const char *name)
{
    return tb_name_index(names, name) >= 0;
}

static GDALRasterBandH wanted_band(const struct tb_raster *raster, GDALDatasetH dataset)
{
    return GDALGetRasterBand(dataset,
                             TB_MIN(raster->request.band + 1, GDALGetRasterCount(dataset)));
}

/* An alpha band is read like any other. Floats would lose the bits of wider numbers. */
bool tb_gdal_masks_voids(const struct tb_raster *raster, GDALDatasetH dataset)
{
    enum tb_role role = raster->request.role;
    bool may = role == TB_ROLE_HEIGHTS
                   ? !raster->is_picture && !raster->is_rgb
                   : role != TB_ROLE_CONTROL && raster->placed && raster->palette_size == 0 &&
                         raster->cell != TB_CELL_U32 && raster->cell != TB_CELL_I32;
    return may && GDALGetMaskFlags(wanted_band(raster, dataset)) == GMF_PER_DATASET;
}

static enum tb_cell cell_of(GDALDataType type)
{
    static const GDALDataType types[] = {GDT_Byte, GDT_UInt16, GDT_Int16, GDT_UInt32, GDT_Int32};
    for (size_t i = 0; i < TB_COUNT(types); i++)
        if (types[i] == type)
            return (enum tb_cell)i;
    return TB_CELL_F32;
}

/* Programs that know no better place put the unit among a file's notes. */
static const char *unit_name_of(GDALDatasetH dataset, GDALRasterBandH band)
{
    static const char *const keys[] = {
        "units", "unit", "zunits", "z_units", "vertical_units", "vertical_unit", "elevation_units"};
    const char *name = GDALGetRasterUnitType(band);
    for (size_t i = 0; i < TB_COUNT(keys) && !(name && *name); i++) {
        name = GDALGetMetadataItem(band, keys[i], NULL);
        if (!name && i >= 2) /* a whole file's plain "units" may be those of its grid */
            name = GDALGetMetadataItem(dataset, keys[i], NULL);
        name = tb_unit_metres(name) > 0 ? name : NULL;
    }
    name = name ? name : GDALGetMetadataItem(dataset, "data_units", "ENVI");
    return name && !is_among((const char *[]){"unspecified", "unknown", "none", NULL}, name) ? name
                                                                                             : "";
}

/* A BT file may hold any number of metres a unit, and GDAL passes on only two. */
static double unit_of_bt(const char *name)
{
    enum { VERTICAL_SCALE_AT = 62 };
    float metres = 0;
    VSILFILE *file = VSIFOpenL(name, "rb");
    if (file && VSIFSeekL(file, VERTICAL_SCALE_AT, SEEK_SET) == 0)
        VSIFReadL(&metres, sizeof metres, 1, file);
    if (file)
        VSIFCloseL(file);
    return isnormal(metres) && metres > 0 && metres != 1 ? metres : 0;
}

void tb_gdal_describe_unit(struct tb_raster *raster, GDALDatasetH dataset, const char *name)
{
    GDALRasterBandH band = wanted_band(raster, dataset);
    raster->format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    raster->scale = GDALGetRasterScale(band, NULL);
    raster->offset = GDALGetRasterOffset(band, NULL);
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    struct tb_vertical vertical = crs ? tb_crs_vertical_of(crs) : (struct tb_vertical){0};
    const char *unit_name = unit_name_of(dataset, band);
    const char *positive = GDALGetMetadataItem(band, "positive", NULL);
    double unit = tb_unit_metres(unit_name);
    if (unit == 0)
        snprintf(raster->unknown_unit, sizeof raster->unknown_unit, "%s", unit_name);
    if (strcmp(raster->format, "BT") == 0) {
        unit = unit_of_bt(name);
        raster->height_unit = 1; /* GDAL writes that, whatever the CRS says */
    }
    raster->height_unit = unit > 0 ? unit : vertical.unit > 0 ? vertical.unit : raster->height_unit;
    raster->holds_depths |= vertical.downward || (positive && strcasecmp(positive, "down") == 0);
    if (raster->height_unit == 0 && raster->request.role == TB_ROLE_HEIGHTS &&
        !is_among(picture_drivers, raster->format) &&
        GDALGetGeoTransform(dataset, (double[6]){0}) == CE_None)
        tb_read_sidecar_unit(raster, name);
}

static void describe_values(struct tb_raster *raster, GDALRasterBandH band)
{
    int has_nodata = 0;
    double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
    raster->has_nodata = has_nodata && fabs(nodata) <= FLT_MAX;
    raster->nodata = raster->has_nodata ? nodata : 0;
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    if (!palette || raster->cell != TB_CELL_U8 || raster->bands > 1)
        return;
    raster->palette_size = TB_MIN(GDALGetColorEntryCount(palette), 256);
    for (int i = 0; i < raster->palette_size; i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(palette, i);
        memcpy(raster->palette[i], (uint8_t[]){entry->c1, entry->c2, entry->c3, entry->c4}, 4);
    }
}

char **tb_gdal_files(struct tb_run *run, GDALDatasetH dataset, const char *name)
{
    char **listed = GDALGetFileList(dataset), **files = NULL;
    for (char **file = listed; file && *file; file++)
        if (tb_path_stamp(*file).kind == TB_PATH_FILE)
            files = CSLAddString(files, tb_path_with_slashes(*file).text);
    CSLDestroy(listed);
    /* GDAL's list leaves out what SQLite has yet to merge, and ILWIS's samples and place. */
    const struct tb_path unlisted[] = {tb_path("%s-wal", name), tb_path_with_ending(name, "mp#"),
                                       tb_path_with_ending(name, "grf")};
    for (size_t i = 0; i < TB_COUNT(unlisted); i++) {
        struct tb_stamp stamp = tb_path_stamp(unlisted[i].text);
        if (stamp.kind == TB_PATH_FILE && stamp.size > 0)
            files = CSLAddString(files, unlisted[i].text);
    }
    if (CSLFindString(files, unlisted[0].text) >= 0) /* opening the database can stamp it anew */
        tb_run_stop_watching(run, unlisted[0].text);
    return files;
}

static bool describe_place(struct tb_raster *raster, GDALDatasetH dataset, const char *name,
                           struct tb_error *err)
{
    char **files = tb_gdal_files(raster->run, dataset, name);
    for (char **file = files; file && *file; file++)
        tb_raster_reads(raster, *file);
    CSLDestroy(files);

    double *to = raster->transform;
    raster->placed = GDALGetGeoTransform(dataset, to) == CE_None &&
                     !(to[0] == 0 && to[1] == 1 && to[3] == 0 && to[5] == 1);
    if (!raster->placed)
        return true;
    double area = to[1] * to[5] - to[2] * to[4];
    if (!isnormal(area) || !isfinite(to[0] + to[3]))
        return tb_fail(err, TB_BAD_INPUT, "%s: its cells have no size, or no finite position",
                       raster->path.text);
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    bool driver_ignores_prj = is_among(picture_drivers, raster->format) ||
                              is_among((const char *[]){"GTiff", "XYZ", NULL}, raster->format);
    if (!crs)
        return !driver_ignores_prj || tb_read_prj(raster, name, err);
    raster->crs = tb_crs_horizontal(crs);
    return true;
}

static void choose_blocks(struct tb_raster *raster, GDALDatasetH dataset, const char *name)
{
    int width, height;
    GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &width, &height);
    width = TB_CLAMP(width, 1, raster->width);
    height = TB_CLAMP(height, 1, raster->height);
    bool packed = strncmp(name, "/vsigzip/", 9) == 0 || strncmp(name, "/vsizip/", 8) == 0 ||
                  strncmp(name, "/vsitar/", 8) == 0;
    raster->sequential =
        width == raster->width && (packed || is_among(sequential_drivers, raster->format));
    const char *interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    raster->separate_bands = !raster->sequential && !(interleave && !strcmp(interleave, "PIXEL"));
    tb_raster_group_chunks(raster, width, height);
}

bool tb_gdal_describe(struct tb_raster *raster, GDALDatasetH dataset, const char *name,
                      struct tb_error *err)
{
    raster->format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    raster->width = GDALGetRasterXSize(dataset);
    raster->height = GDALGetRasterYSize(dataset);
    raster->bands = GDALGetRasterCount(dataset);
    if (raster->bands == 0) {
        const char *first =
            CSLFetchNameValue(GDALGetMetadata(dataset, "SUBDATASETS"), "SUBDATASET_1_NAME");
        return tb_fail(err, TB_BAD_INPUT, "%s: holds %s%s", raster->path.text,
                       first ? "several rasters; name one, as gdalinfo lists them: " : "no raster",
                       first ? first : "");
    }
    GDALRasterBandH band = wanted_band(raster, dataset);
    if (GDALDataTypeIsComplex(GDALGetRasterDataType(band)))
        return tb_fail(err, TB_BAD_INPUT, "%s: holds complex numbers", raster->path.text);
    raster->cell = cell_of(GDALGetRasterDataType(band));
    tb_gdal_describe_unit(raster, dataset, name);
    describe_values(raster, band);
    /* A .prj beside a picture may have been written for the DEM that it was made from. */
    bool tagged = raster->scale != 1 || raster->offset != 0 || raster->height_unit > 0;
    if (!describe_place(raster, dataset, name, err))
        return false;

    /* GDAL turns Terragen's rows north side up, yet gives them a step that says otherwise. */
    if (strcmp(raster->format, "Terragen") == 0)
        raster->transform[5] = -fabs(raster->transform[5]);
    raster->is_picture = !tagged && (is_among(picture_drivers, raster->format) ||
                                     (!raster->placed && strcmp(raster->format, "GTiff") == 0));
    tb_gdal_describe_bands(raster, dataset);
    tb_gdal_describe_full_scale(raster, dataset, band, name);
    choose_blocks(raster, dataset, name);
    return !tb_gdal_is_short(dataset, name) || tb_refuse_short_file(raster, err);
}
