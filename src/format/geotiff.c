#include "format/geotiff.h"

#include "base/gdal_api.h"
#include "base/os/sync.h"

#include <string.h>

enum {
    TAG_PIXEL_SCALE = 33550,
    TAG_TIE_POINTS = 33922,
    TAG_KEYS = 34735,
    TAG_KEY_NUMBERS = 34736,
    TAG_KEY_TEXTS = 34737,
};

static bool teach_tags(TIFF *tiff)
{
    static const TIFFFieldInfo tags[] = {
        {TAG_PIXEL_SCALE, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "GeoPixelScale"},
        {TAG_TIE_POINTS, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "GeoTiePoints"},
        {TAG_KEYS, -1, -1, TIFF_SHORT, FIELD_CUSTOM, true, true, "GeoKeyDirectory"},
        {TAG_KEY_NUMBERS, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "GeoDoubleParams"},
        {TAG_KEY_TEXTS, -1, -1, TIFF_ASCII, FIELD_CUSTOM, true, false, "GeoASCIIParams"},
    };
    return TIFFMergeFieldInfo(tiff, tags, sizeof tags / sizeof *tags) == 0;
}

static void prepare(void)
{
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
}

void tb_tiff_prepare(void)
{
    static struct tb_once once = TB_ONCE_INIT;
    tb_do_once(&once, prepare);
}

/* Turning a CRS into GeoKeys is GDAL's knowledge. It writes a one-pixel GeoTIFF in memory, which
 * is kept for as long as the same CRS is asked for, and the keys are copied out of that. */
static const char template_path[] = "/vsimem/terrabake-geokeys.tif";
static char template_crs[TB_CRS_LENGTH];
static struct tb_mutex template_lock = TB_MUTEX_INIT;

static bool write_template(const char *crs)
{
    if (strcmp(crs, template_crs) == 0)
        return true;
    GDALRegister_GTiff();
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), template_path, 1, 1, 1, GDT_Byte, NULL);
    bool ok = dataset && GDALSetProjection(dataset, crs) == CE_None;
    if (dataset)
        GDALClose(dataset);
    CPLPopErrorHandler();
    snprintf(template_crs, sizeof template_crs, "%s", ok ? crs : "");
    return ok;
}

static tmsize_t read_template(thandle_t file, void *data, tmsize_t size)
{
    return (tmsize_t)VSIFReadL(data, 1, size, file);
}

static toff_t seek_template(thandle_t file, toff_t offset, int whence)
{
    return VSIFSeekL(file, offset, whence) == 0 ? VSIFTellL(file) : (toff_t)-1;
}

static int close_template(thandle_t file)
{
    return VSIFCloseL(file);
}

static toff_t size_of_template(thandle_t file)
{
    (void)file;
    vsi_l_offset size = 0;
    VSIGetMemFileBuffer(template_path, &size, false);
    return size;
}

static bool set_tag(TIFF *tiff, uint32_t tag, uint32_t count, const void *values)
{
    return TIFFFieldPassCount(TIFFFieldWithTag(tiff, tag)) ? TIFFSetField(tiff, tag, count, values)
                                                           : TIFFSetField(tiff, tag, values);
}

/* The template's tags are known only if GDAL shares our libtiff and has taught them to it. Unknown
 * ones come with a count of another size, and text with a count that it otherwise lacks. */
static bool copy_tag(TIFF *source, TIFF *tiff, uint32_t tag)
{
    const TIFFField *field = TIFFFindField(source, tag, TIFF_ANY);
    uint16_t short_count;
    uint32_t count;
    void *values;
    if (!field)
        return true;
    if (!TIFFFieldPassCount(field))
        return !TIFFGetField(source, tag, &values) ||
               set_tag(tiff, tag, strlen(values) + 1, values);
    if (TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        return !TIFFGetField(source, tag, &count, &values) || set_tag(tiff, tag, count, values);
    return !TIFFGetField(source, tag, &short_count, &values) ||
           set_tag(tiff, tag, short_count, values);
}

static bool copy_keys(TIFF *tiff)
{
    VSILFILE *file = VSIFOpenL(template_path, "rb");
    TIFF *source = file
                       ? TIFFClientOpen(template_path, "rm", file, read_template, read_template,
                                        seek_template, close_template, size_of_template, NULL, NULL)
                       : NULL;
    if (!source)
        return false;
    bool ok = copy_tag(source, tiff, TAG_KEYS) && copy_tag(source, tiff, TAG_KEY_NUMBERS) &&
              copy_tag(source, tiff, TAG_KEY_TEXTS);
    TIFFClose(source);
    return ok;
}

bool tb_geotiff_tag(TIFF *tiff, const struct tb_georef *georef, struct tb_error *err)
{
    if (!georef->known)
        return true;
    double scale[] = {georef->step, georef->step, 0};
    double corner[] = {0, 0, 0, georef->west, georef->north, 0};
    if (georef->crs[0] && !tb_gdal_load(TIFFFileName(tiff), "to write a coordinate system", err))
        return false;
    bool ok = teach_tags(tiff) && TIFFSetField(tiff, TAG_PIXEL_SCALE, 3, scale) &&
              TIFFSetField(tiff, TAG_TIE_POINTS, 6, corner);
    if (ok && georef->crs[0]) {
        tb_lock(&template_lock);
        ok = write_template(georef->crs) && copy_keys(tiff);
        tb_unlock(&template_lock);
    }
    return ok || tb_fail(err, TB_BAD_INPUT,
                         "%s: GDAL cannot write its coordinate system; reproject the source",
                         TIFFFileName(tiff));
}
