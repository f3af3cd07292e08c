/* Whatever GDAL reads. A dataset belongs to one thread at a time, so each decode borrows one. */
#include "source/read/gdal.h"

#include "base/gdal_api.h"
#include "source/read/gdal_describe.h"
#include "source/read/readers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IDLE = 96 }; /* a mosaic may have more files than a process may keep open */

struct source {
    struct tb_path name; /* as GDAL knows it */
    bool masked, signed_bytes;
};

static struct {
    pthread_mutex_t lock;
    int count;
    struct idle {
        const struct source *source;
        GDALDatasetH dataset;
    } idle[MOST_IDLE]; /* the oldest first */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static GDALDatasetH take_idle(int index)
{
    GDALDatasetH dataset = pool.idle[index].dataset;
    memmove(&pool.idle[index], &pool.idle[index + 1], (--pool.count - index) * sizeof(struct idle));
    return dataset;
}

static GDALDatasetH borrow(const struct source *source)
{
    GDALDatasetH dataset = NULL;
    pthread_mutex_lock(&pool.lock);
    for (int i = pool.count - 1; i >= 0 && !dataset; i--)
        if (pool.idle[i].source == source)
            dataset = take_idle(i);
    pthread_mutex_unlock(&pool.lock);
    return dataset;
}

static void give_back(const struct source *source, GDALDatasetH dataset)
{
    pthread_mutex_lock(&pool.lock);
    GDALDatasetH oldest = pool.count == MOST_IDLE ? take_idle(0) : NULL;
    pool.idle[pool.count++] = (struct idle){source, dataset};
    pthread_mutex_unlock(&pool.lock);
    if (oldest)
        GDALClose(oldest);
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
    GDALDatasetH dataset = borrow(source);
    if (!dataset && !(dataset = open_dataset(source->name.text, raster->format)))
        return tb_gdal_fail(raster->path.text, "cannot be opened again", err);
    bool ok = read_block(raster, dataset, block, band, planes) ||
              tb_gdal_fail(raster->path.text, "truncated or damaged", err);
    give_back(source, dataset);
    return ok;
}

static void close_source(struct tb_raster *raster)
{
    for (GDALDatasetH dataset; (dataset = borrow(raster->state));)
        GDALClose(dataset);
    free(raster->state);
}

/* An archive stands for the one raster in it. */
static bool name_member(const struct tb_raster *raster, const char *kind, struct tb_path *name,
                        struct tb_error *err)
{
    struct tb_path archive = tb_path("/vsi%s/{%s}", kind, raster->path.text);
    char **members = VSIReadDirRecursive(archive.text);
    int found = 0;
    for (char **member = members; member && *member; member++) {
        struct tb_path path = tb_path_join(archive.text, *member);
        if (strstr(*member, "__MACOSX") || tb_ends_with(*member, ".ovr") ||
            tb_ends_with(*member, "/") ||
            (raster->request.role == TB_ROLE_HEIGHTS && tb_is_dem_companion(*member)) ||
            !tb_gdal_identify(raster->run, path.text))
            continue;
        GDALDatasetH dataset = open_dataset(path.text, NULL);
        if (dataset && found++ == 0)
            *name = path;
        if (dataset)
            GDALClose(dataset);
    }
    CSLDestroy(members);
    if (found > 1)
        return tb_fail(err, TB_BAD_INPUT, "%s: holds %d rasters; unpack it, or name one as in '%s'",
                       raster->path.text, found, name->text);
    return found == 1 || tb_fail(err, TB_BAD_INPUT,
                                 "%s: this archive is truncated, or holds no raster that can be "
                                 "read in place; try unpacking it",
                                 raster->path.text);
}

static bool choose_name(const struct tb_raster *raster, struct tb_path *name, struct tb_error *err)
{
    const char *path = raster->path.text;
    *name = raster->path;
    if (tb_path_stamp(path).kind == TB_PATH_ABSENT)
        return raster->run->allow_network || !tb_gdal_is_remote(path) ||
               tb_fail(err, TB_BAD_INPUT, "%s: is a URL; add --allow-network to fetch it", path);
    if (tb_ends_with(path, ".tar") || tb_ends_with(path, ".tar.gz") || tb_ends_with(path, ".tgz"))
        return name_member(raster, "tar", name, err);
    char magic[4] = {0};
    struct tb_file file = {0};
    struct tb_error ignored;
    if (tb_file_open(&file, path, &ignored))
        tb_file_read(&file, 0, magic, sizeof magic, &ignored);
    tb_file_close(&file);
    if (memcmp(magic, "\x1f\x8b\x08", 3) == 0)
        *name = tb_path("/vsigzip/%s", path);
    if (memcmp(magic, "\xEF\xBB\xBF", 3) == 0 &&
        (magic[3] | ' ') == 'n') /* ncols, of an ASCII grid */
        *name = tb_path(TB_PAST_BYTE_ORDER_MARK "%s", path);
    return memcmp(magic, "PK\3\4", 4) != 0 || name_member(raster, "zip", name, err);
}

static bool open_unknown(struct tb_raster *raster, struct tb_error *err)
{
    const struct tb_raw_options *raw = &raster->request.raw;
    close_source(raster);
    raster->close = NULL;
    if (tb_path_stamp(raster->path.text).kind != TB_PATH_FILE)
        return tb_fail(err, TB_BAD_INPUT, "%s: does not exist, or is not a raster",
                       raster->path.text);
    if (raw->type != TB_UNSET || raw->size.width > 0)
        return tb_raw_open(raster, err);
    raster->cell = TB_CELL_U16;
    return tb_refuse_raw_layout(
        raster, "is in no format that terrabake knows, unless it is headerless", err);
}

bool tb_gdal_open(struct tb_raster *raster, const char *driver, struct tb_error *err)
{
    if (!tb_gdal_start(raster->run, raster->path.text, !driver, err))
        return false;
    struct source *source = raster->state = tb_alloc(1, sizeof *source, err);
    raster->close = close_source;
    raster->decode = decode;
    if (!source || !choose_name(raster, &source->name, err) ||
        !tb_vrt_check(raster, &source->name, err))
        return false;
    GDALDatasetH dataset = open_dataset(source->name.text, driver);
    if (!dataset &&
        (*CPLGetLastErrorMsg() || driver || strcmp(source->name.text, raster->path.text) != 0))
        return tb_gdal_fail(raster->path.text, "truncated or malformed", err);
    if (!dataset)
        return open_unknown(raster, err);
    bool ok = tb_gdal_describe(raster, dataset, source->name.text, err);
    if (ok) {
        const char *kind =
            GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "PIXELTYPE", "IMAGE_STRUCTURE");
        source->signed_bytes = kind && strcmp(kind, "SIGNEDBYTE") == 0;
        source->masked = tb_gdal_masks_voids(raster, dataset);
        if (source->masked || source->signed_bytes)
            raster->cell = TB_CELL_F32;
    }
    give_back(source, dataset);
    return ok;
}

bool tb_gdal_is_masked(const struct tb_raster *raster)
{
    return ((const struct source *)raster->state)->masked;
}

bool tb_gdal_read_sidecars(struct tb_raster *raster, struct tb_error *err)
{
    static const char *const endings[] = {"pgw", "pngw", "wld", "PGW", "WLD"};
    const char *path = raster->path.text;
    bool found = tb_path_stamp(tb_path("%s.aux.xml", path).text).kind == TB_PATH_FILE;
    for (size_t i = 0; i < TB_COUNT(endings); i++)
        found |= tb_path_stamp(tb_path_with_ending(path, endings[i]).text).kind == TB_PATH_FILE;
    if (!found)
        return true;
    if (!tb_gdal_start(raster->run, path, true, err))
        return false;
    GDALDatasetH dataset = open_dataset(path, raster->format);
    if (!dataset)
        return tb_gdal_fail(path, "cannot be opened to find its place", err);
    struct tb_raster *told = tb_raster_new(raster->sources, path, &raster->request, err);
    bool ok = told && tb_gdal_describe(told, dataset, path, err);
    GDALClose(dataset);
    if (ok) {
        raster->placed = told->placed;
        memcpy(raster->transform, told->transform, sizeof raster->transform);
        if (told->crs) {
            free(raster->crs);
            raster->crs = told->crs;
            told->crs = NULL;
        }
        raster->has_nodata = told->has_nodata && told->palette_size == 0;
        raster->nodata = told->nodata;
        raster->scale = told->scale;
        raster->offset = told->offset;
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
