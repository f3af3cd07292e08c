#include "source/read/gdal_describe.h"

#include "base/gdal_api.h"
#include "source/crs.h"
#include "source/read/gdal_length.h"
#include "source/read/prj.h"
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

bool tb_gdal_masks_voids(const struct tb_raster *raster, GDALDatasetH dataset)
{
    return raster->request.role == TB_ROLE_HEIGHTS && !raster->is_picture && !raster->is_rgb &&
           (GDALGetMaskFlags(wanted_band(raster, dataset)) & GMF_PER_DATASET);
}

static enum tb_cell cell_of(GDALDataType type)
{
    static const GDALDataType types[] = {GDT_Byte, GDT_UInt16, GDT_Int16, GDT_UInt32, GDT_Int32};
    for (size_t i = 0; i < TB_COUNT(types); i++)
        if (types[i] == type)
            return (enum tb_cell)i;
    return TB_CELL_F32;
}

static void describe_values(struct tb_raster *raster, GDALRasterBandH band)
{
    int has_nodata = 0;
    double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
    raster->has_nodata = has_nodata && fabs(nodata) <= FLT_MAX;
    raster->nodata = raster->has_nodata ? nodata : 0;
    raster->scale = GDALGetRasterScale(band, NULL);
    raster->offset = GDALGetRasterOffset(band, NULL);
    const char *unit_name = GDALGetRasterUnitType(band),
               *positive = GDALGetMetadataItem(band, "positive", NULL);
    double unit = tb_unit_metres(unit_name);
    if (unit == 0 && unit_name)
        snprintf(raster->unknown_unit, sizeof raster->unknown_unit, "%s", unit_name);
    raster->holds_depths |= positive && strcasecmp(positive, "down") == 0;
    raster->height_unit = unit > 0 ? unit : raster->height_unit;
    const char *bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    if (bits && raster->cell != TB_CELL_F32)
        raster->full_scale = exp2(TB_CLAMP(strtod(bits, NULL), 1, 32)) - 1;

    GDALColorTableH palette = GDALGetRasterColorTable(band);
    if (!palette || raster->cell != TB_CELL_U8 || raster->bands > 1)
        return;
    raster->palette_size = TB_MIN(GDALGetColorEntryCount(palette), 256);
    for (int i = 0; i < raster->palette_size; i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(palette, i);
        memcpy(raster->palette[i], (uint8_t[]){entry->c1, entry->c2, entry->c3, entry->c4}, 4);
    }
}

static bool describe_place(struct tb_raster *raster, GDALDatasetH dataset, const char *name,
                           struct tb_error *err)
{
    char **files = GDALGetFileList(dataset);
    for (char **file = files; file && *file; file++)
        if (tb_path_stamp(*file).kind == TB_PATH_FILE)
            tb_run_read(raster->run, *file);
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
    bool past_mark = strncmp(name, TB_PAST_BYTE_ORDER_MARK, strlen(TB_PAST_BYTE_ORDER_MARK)) == 0;
    bool driver_ignores_prj = past_mark || is_among(picture_drivers, raster->format) ||
                              is_among((const char *[]){"GTiff", "XYZ", NULL}, raster->format);
    if (!crs)
        return !driver_ignores_prj ||
               tb_read_prj(raster, past_mark ? raster->path.text : name, err);
    if (OSRIsCompound(crs)) {
        OGRAxisOrientation orientation = OAO_Up;
        OSRGetAxis(crs, NULL, 2, &orientation);
        raster->holds_depths = orientation == OAO_Down;
        raster->height_unit = OSRGetTargetLinearUnits(crs, "VERT_CS", NULL);
    }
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
    if (!describe_place(raster, dataset, name, err))
        return false;
    describe_values(raster, band);

    /* GDAL turns Terragen's rows north side up, yet gives them a step that says otherwise. */
    if (strcmp(raster->format, "Terragen") == 0)
        raster->transform[5] = -fabs(raster->transform[5]);
    bool tagged = raster->scale != 1 || raster->offset != 0 || raster->height_unit > 0;
    raster->is_picture = !tagged && (is_among(picture_drivers, raster->format) ||
                                     (!raster->placed && strcmp(raster->format, "GTiff") == 0));
    raster->is_rgb = raster->bands >= 3 &&
                     GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, 1)) == GCI_RedBand;
    raster->has_alpha = GDALGetRasterColorInterpretation(
                            GDALGetRasterBand(dataset, raster->bands)) == GCI_AlphaBand;
    choose_blocks(raster, dataset, name);
    return !tb_gdal_is_short(dataset, name) || tb_refuse_short_file(raster, err);
}
