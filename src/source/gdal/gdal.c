/* Whatever GDAL reads. A dataset belongs to one thread at a time, so each decode borrows one. */
#include "source/gdal/gdal.h"

#include "base/gdal_api.h"
#include "source/gdal/describe.h"
#include "source/read/handle_pool.h"
#include "source/read/input.h"
#include "source/read/not_a_raster.h"
#include "source/read/readers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct source {
    struct tb_path name; /* as GDAL knows it */
    bool masked, signed_bytes;
};

static void close_dataset(void *dataset)
{
    GDALClose(dataset);
}

static GDALDatasetH open_dataset(const char *name, const char *driver)
{
    CPLErrorReset();
    return GDALOpenEx(name, GDAL_OF_RASTER, driver ? (const char *[]){driver, NULL} : NULL, NULL,
                      NULL);
}

static bool apply_mask(GDALRasterBandH band, struct tb_rect block, float *samples)
{
    struct tb_error ignored;
    uint8_t *mask = tb_alloc(tb_area(block), 1, &ignored);
    bool ok = mask && GDALRasterIO(GDALGetMaskBand(band), GF_Read, block.x, block.y, block.width,
                                   block.height, mask, block.width, block.height, GDT_Byte, 0,
                                   0) == CE_None;
    for (size_t i = 0; ok && i < tb_area(block); i++)
        samples[i] = mask[i] ? samples[i] : NAN;
    free(mask);
    return ok;
}

static bool read_block(const struct tb_raster *raster, GDALDatasetH dataset, struct tb_rect block,
                       int band, void *planes)
{
    static const GDALDataType types[] = {GDT_Byte,   GDT_UInt16, GDT_Int16,
                                         GDT_UInt32, GDT_Int32,  GDT_Float32};
    const struct source *source = raster->state;
    int bands = raster->separate_bands ? 1 : raster->bands;
    GSpacing cell = (GSpacing)tb_cell_size(raster->cell);
    CPLErrorReset();
    if (GDALDatasetRasterIOEx(dataset, GF_Read, block.x, block.y, block.width, block.height, planes,
                              block.width, block.height, types[raster->cell], bands,
                              raster->separate_bands ? (int[]){band + 1} : NULL, cell,
                              cell * block.width, cell * (GSpacing)tb_area(block), NULL) != CE_None)
        return false;
    float *samples = planes;
    for (size_t i = 0; source->signed_bytes && i < tb_area(block) * bands; i++)
        samples[i] -= samples[i] > INT8_MAX ? 256 : 0;
    for (int i = 0; source->masked && i < bands; i++)
        if (!apply_mask(GDALGetRasterBand(dataset, band + i + 1), block,
                        samples + i * tb_area(block)))
            return false;
    return CPLGetLastErrorType() < CE_Failure;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    const struct source *source = raster->state;
    GDALDatasetH dataset = tb_idle_take(source);
    if (!dataset && !(dataset = open_dataset(source->name.text, raster->format)))
        return tb_gdal_fail(raster->path.text, "cannot be opened again", err);
    bool ok = read_block(raster, dataset, block, band, planes) ||
              tb_gdal_fail(raster->path.text, "truncated or damaged", err);
    tb_idle_keep(source, dataset, close_dataset);
    return ok;
}

static void close_source(struct tb_raster *raster)
{
    tb_idle_close_all(raster->state);
    free(raster->state);
}

static void let_go(struct tb_raster *raster)
{
    close_source(raster);
    raster->close = NULL;
}

/* GDAL has taken text that the readers here did not, or by an address. They still read it. */
static bool open_as_text(struct tb_raster *raster, const struct tb_reader *reader,
                         struct tb_error *err)
{
    const char *path = raster->path.text;
    VSIStatBufL status;
    let_go(raster);
    bool by_address = !raster->packed_name && tb_path_stamp(path).kind == TB_PATH_ABSENT;
    return (!by_address || VSIStatL(path, &status) != 0 ||
            tb_raster_set_packed(raster, path, status.st_size, err)) &&
           reader->open(raster, err);
}

static bool open_unknown(struct tb_raster *raster, struct tb_error *err)
{
    const struct tb_raw_options *raw = &raster->request.raw;
    const char *path = raster->path.text;
    char head[TB_HEAD_SIZE + 1];
    size_t size;
    let_go(raster);
    if (!raster->packed_name && tb_path_stamp(path).kind != TB_PATH_FILE)
        return tb_fail(err, TB_BAD_INPUT, "%s: does not exist, or is not a raster", path);
    if (raw->type != TB_UNSET || raw->size.width > 0)
        return tb_raw_open(raster, err);
    if (!tb_input_head(raster, head, &size, err) || !tb_check_not_stray(path, head, size, err))
        return false;
    struct tb_path name = tb_raster_plain_name(raster);
    if (tb_ends_with(name.text, ".csv") || tb_ends_with(name.text, ".xyz"))
        return tb_check_is_text(path, head, size, err) && tb_xyz_reader.open(raster, err);
    if (tb_is_source_name(name.text) || tb_ends_with(name.text, ".jpg"))
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: does not begin as a %s file does, so it is damaged or truncated, or has "
            "lost its header; copy or download it again",
            path, strrchr(name.text, '.'));
    raster->cell = TB_CELL_U16;
    return tb_refuse_raw_layout(
        raster, "is in no format that terrabake knows, unless it is headerless", err);
}

/* A driver that knows a file has the best account of what is wrong with it. */
static bool open_refused(struct tb_raster *raster, const char *name, bool is_known,
                         struct tb_error *err)
{
    bool has_cause = *CPLGetLastErrorMsg();
    tb_gdal_fail(raster->path.text, "truncated or malformed", err);
    const struct tb_raw_options *raw = &raster->request.raw;
    if (!is_known && raw->type == TB_UNSET && raw->size.width <= 0 &&
        !tb_gdal_check_raster_driver(raster->path.text, name, err))
        return false;
    const char *driver = is_known ? NULL : tb_gdal_identify(raster->run, name);
    bool is_stray =
        !has_cause || (driver && strcmp(driver, "XYZ") == 0) || tb_stray_by_name(raster->path.text);
    return !is_known && is_stray && open_unknown(raster, err);
}

bool tb_gdal_open(struct tb_raster *raster, const char *driver, struct tb_error *err)
{
    if (!tb_gdal_start(raster->run, raster->path.text, !driver, err))
        return false;
    struct source *source = raster->state = tb_alloc(1, sizeof *source, err);
    raster->close = close_source;
    raster->decode = decode;
    if (!source)
        return false;
    source->name = tb_path("%s", tb_raster_name(raster));
    const char *path = raster->path.text;
    if (tb_path_stamp(path).kind == TB_PATH_ABSENT && !raster->packed_name &&
        tb_gdal_is_remote(path) && !raster->run->allow_network)
        return tb_fail(err, TB_BAD_INPUT, "%s: is a URL; add --allow-network to fetch it", path);
    if (!tb_vrt_check(raster, &source->name, err))
        return false;
    GDALDatasetH dataset = open_dataset(source->name.text, driver);
    if (!dataset)
        return open_refused(raster, source->name.text, driver, err);
    const char *format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    int text =
        tb_name_index((const char *[]){"XYZ", "AAIGrid", "GRASSASCIIGrid", "GSAG", NULL}, format);
    if (text >= 0) {
        GDALClose(dataset);
        return open_as_text(raster, text == 0 ? &tb_xyz_reader : &tb_ascii_grid_reader, err);
    }
    bool ok = tb_gdal_describe(raster, dataset, source->name.text, err);
    if (ok) {
        const char *kind =
            GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "PIXELTYPE", "IMAGE_STRUCTURE");
        source->signed_bytes = kind && strcmp(kind, "SIGNEDBYTE") == 0;
        source->masked = tb_gdal_masks_voids(raster, dataset);
        if (source->masked || source->signed_bytes)
            raster->cell = TB_CELL_F32;
    }
    tb_idle_keep(source, dataset, close_dataset);
    return ok;
}

bool tb_gdal_is_masked(const struct tb_raster *raster)
{
    return ((const struct source *)raster->state)->masked;
}

bool tb_gdal_read_sidecars(struct tb_raster *raster, struct tb_error *err)
{
    static const char *const endings[] = {"pgw", "pngw", "wld", "PGW", "WLD"};
    const char *path = raster->path.text, *name = tb_raster_name(raster);
    bool found = tb_input_has_sidecar(raster, tb_path("%s.aux.xml", name).text);
    for (size_t i = 0; !raster->placed && i < TB_COUNT(endings); i++)
        found |= tb_input_has_sidecar(raster, tb_path_with_ending(name, endings[i]).text);
    if (!found)
        return true;
    if (!tb_gdal_start(raster->run, path, true, err))
        return false;
    GDALDatasetH dataset = open_dataset(name, raster->format);
    if (!dataset) /* GDAL has written no sidecar for a grid that it cannot read */
        return raster->placed || tb_gdal_fail(path, "cannot be opened to find its place", err);
    struct tb_raster *told = tb_raster_new(raster->sources, path, &raster->request, err);
    bool ok = told && tb_gdal_describe(told, dataset, name, err);
    GDALClose(dataset);
    if (ok) {
        if (!raster->placed)
            memcpy(raster->transform, told->transform, sizeof raster->transform);
        raster->placed |= told->placed;
        if (told->crs) {
            free(raster->crs);
            raster->crs = told->crs;
            told->crs = NULL;
        }
        if (!raster->gdal_misreads) {
            raster->has_nodata = told->has_nodata && told->palette_size == 0;
            raster->nodata = told->nodata;
            raster->scale = told->scale;
            raster->offset = told->offset;
        }
        raster->full_scale = told->full_scale > 0 ? told->full_scale : raster->full_scale;
        raster->height_unit = told->height_unit > 0 ? told->height_unit : raster->height_unit;
        memcpy(raster->unknown_unit, told->unknown_unit, sizeof raster->unknown_unit);
        raster->holds_depths |= told->holds_depths;
        raster->is_picture = told->is_picture;
    }
    tb_raster_close(told);
    return ok;
}

/* The one kind of folder that is a raster is Arc/Info's binary grid. */
static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)head;
    return size > 0 || tb_path_stamp(tb_path_join(path, "hdr.adf").text).kind == TB_PATH_FILE;
}

static bool open_any(struct tb_raster *raster, struct tb_error *err)
{
    return tb_gdal_open(raster, NULL, err);
}

const struct tb_reader tb_gdal_reader = {recognises, open_any};
