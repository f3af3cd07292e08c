#include "source/raster.h"

#include "source/ascii_grid.h"
#include "source/blocks.h"
#include "source/read/gdal.h"
#include "source/read/readers.h"
#include "source/regions.h"
#include "source/srtm_name.h"
#include "source/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD_SIZE = 4096, MOST_SIDE = 1 << 24, STRIP_ROWS = 32, STRIP_BYTES = 4 << 20 };
enum { TILE_SIDE = 256 };

const char *const tb_cell_names[] = {"u8", "u16", "i16", "u32", "i32", "f32", NULL};

/* Those that know a file by its content come first. GDAL takes any file that is left. */
static const struct tb_reader *const readers[] = {
    &tb_regions_reader, &tb_tiff_reader, &tb_png_reader, &tb_exr_reader,  &tb_dds_reader,
    &tb_tga_reader,     &tb_xyz_reader,  &tb_raw_reader, &tb_gdal_reader,
};

static const struct tb_reader *reader_of(const char *path, const uint8_t *head, size_t size)
{
    for (size_t i = 0; i < TB_COUNT(readers); i++)
        if (readers[i]->recognises(path, head, size))
            return readers[i];
    return NULL;
}

bool tb_is_dem_companion(const char *name)
{
    /* ASTER's, ALOS's and Copernicus's. */
    static const char *const endings[] = {"_num.tif", "_MSK.tif", "_STK.tif", "_EDM.tif",
                                          "_FLM.tif", "_HEM.tif", "_WBM.tif", "_QL.tif"};
    return tb_ends_with_any(name, endings, TB_COUNT(endings));
}

bool tb_raster_is_folder_format(const char *path)
{
    return reader_of(path, (const uint8_t *)"", 0) != NULL;
}

static bool read_head(const char *path, uint8_t *head, size_t *size, struct tb_error *err)
{
    struct tb_file file = {0};
    if (!tb_file_open(&file, path, err))
        return false;
    *size = TB_MIN(file.size, HEAD_SIZE);
    bool ok = *size > 0 ? tb_file_read(&file, 0, head, *size, err)
                        : tb_fail(err, TB_BAD_INPUT, "%s: the file is empty", path);
    tb_file_close(&file);
    return ok;
}

static bool open_by_content(struct tb_raster *raster, struct tb_error *err)
{
    const char *path = raster->path.text;
    enum tb_path_kind kind = tb_path_stamp(path).kind;
    if (kind == TB_PATH_ABSENT && tb_gdal_is_address(path))
        return tb_gdal_reader.open(raster, err);
    uint8_t head[HEAD_SIZE + 1] = {0};
    size_t size = 0;
    if (kind != TB_PATH_FOLDER && !read_head(path, head, &size, err))
        return false;
    if (memcmp(head, "PMTiles", strlen("PMTiles")) == 0 ||
        memcmp(head + 1, "KTX 20", strlen("KTX 20")) == 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: is %s", path,
                       head[0] == 'P'
                           ? "a tile set, not a source; `terrabake cover` reads it"
                           : "a KTX2 texture, not a source; for an atlas, name its terrain folder");
    const struct tb_reader *reader = reader_of(path, head, size);
    if (!reader)
        return tb_fail(err, TB_BAD_INPUT, "%s: is a folder; name one file", path);
    tb_run_read(raster->run, path);
    if (!reader->open(raster, err) || !tb_place_by_srtm_name(raster, err))
        return false;
    bool is_ascii_grid =
        strcmp(raster->format, "AAIGrid") == 0 && strcasestr((const char *)head, "ncols");
    return !is_ascii_grid || tb_ascii_grid_check(raster, err);
}

struct tb_raster *tb_raster_new(struct tb_sources *sources, const char *path,
                                const struct tb_raster_request *request, struct tb_error *err)
{
    struct tb_raster *raster = tb_alloc(1, sizeof *raster, err);
    if (raster) {
        raster->run = sources->run;
        raster->sources = sources;
        raster->path = tb_path("%s", path);
        raster->request = *request;
    }
    return raster;
}

void tb_raster_use_strips(struct tb_raster *raster)
{
    size_t row = (size_t)raster->width * raster->bands * tb_cell_size(raster->cell);
    raster->block_width = raster->width;
    raster->block_height = STRIP_ROWS;
    while (raster->block_height > 1 && row * raster->block_height > STRIP_BYTES)
        raster->block_height /= 2;
}

void tb_raster_group_chunks(struct tb_raster *raster, int width, int height)
{
    tb_raster_use_strips(raster);
    int least_height = width >= raster->width ? raster->block_height : TILE_SIDE;
    raster->block_width = width * TB_MAX(TILE_SIDE / width, 1);
    raster->block_height = height * TB_MAX(least_height / height, 1);
}

void tb_raster_take_after(struct tb_raster *raster, struct tb_raster *other)
{
    struct tb_raster own = *raster;
    *raster = *other;
    other->crs = NULL;
    raster->path = own.path;
    raster->state = own.state;
    raster->decode = own.decode;
    raster->read = own.read;
    raster->fingerprint = own.fingerprint;
    raster->close = own.close;
    raster->blocks = own.blocks;
}

bool tb_refuse_short_file(const struct tb_raster *raster, struct tb_error *err)
{
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: truncated: its %ju bytes do not hold the %d x %d samples that its header promises",
        raster->path.text, (uintmax_t)tb_path_stamp(raster->path.text).size, raster->width,
        raster->height);
}

bool tb_raster_ready(struct tb_raster *raster, struct tb_error *err)
{
    static const double largest[] = {UINT8_MAX, UINT16_MAX, INT16_MAX, UINT32_MAX, INT32_MAX, 1};
    const char *path = raster->path.text;
    if (TB_MIN(raster->width, raster->height) < 1 ||
        TB_MAX(raster->width, raster->height) > MOST_SIDE)
        return tb_fail(err, TB_BAD_INPUT, "%s: is %d x %d; a side must be from 1 to %d", path,
                       raster->width, raster->height, MOST_SIDE);
    if (raster->scale == 0)
        raster->scale = 1;
    if (raster->request.role == TB_ROLE_MASK && raster->offset == 0 && raster->scale > 0 &&
        raster->scale < 1 && raster->full_scale == 0)
        raster->full_scale = fmin(raster->cell == TB_CELL_F32 ? INFINITY : largest[raster->cell],
                                  rint(1 / raster->scale));
    if (raster->full_scale == 0)
        raster->full_scale = largest[raster->cell];
    if (raster->block_width == 0)
        tb_raster_use_strips(raster);
    return raster->read || tb_blocks_open(raster, err);
}

struct tb_raster *tb_raster_open(struct tb_sources *sources, const char *path,
                                 const struct tb_raster_request *request, struct tb_error *err)
{
    struct tb_raster *raster = tb_raster_new(sources, path, request, err);
    if (!raster || !open_by_content(raster, err) || !tb_raster_ready(raster, err)) {
        tb_raster_close(raster);
        return NULL;
    }
    pthread_mutex_lock(&sources->lock);
    json_object_set_new_nocheck(sources->opened, path, json_true());
    pthread_mutex_unlock(&sources->lock);
    /* A DEM's palette only tints it, but a picture's holds its values. */
    bool expands =
        request->role == TB_ROLE_HEIGHTS ? raster->is_picture : request->role != TB_ROLE_NUMBERS;
    return (raster->palette_size > 0 || raster->white_is_zero) && expands
               ? tb_palette_expand(raster, err)
               : raster;
}

void tb_raster_close(struct tb_raster *raster)
{
    if (!raster)
        return;
    tb_blocks_close(raster);
    if (raster->close)
        raster->close(raster);
    free(raster->crs);
    free(raster);
}

bool tb_raster_read(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err)
{
    if (tb_area(rect) == 0)
        return true;
    if (raster->trace_number > 0)
        tb_trace_read(raster->trace_number, rect);
    return (raster->read ? raster->read : tb_blocks_read)(raster, rect, band, cells, stride, err);
}

bool tb_raster_read_floats(struct tb_raster *raster, struct tb_rect rect, int band, float *samples,
                           struct tb_error *err)
{
    if (raster->cell == TB_CELL_F32)
        return tb_raster_read(raster, rect, band, samples, rect.width, err);
    size_t count = tb_area(rect);
    void *cells = tb_reserve(&(struct tb_buffer){0}, count * tb_cell_size(raster->cell), err);
    bool ok = cells && tb_raster_read(raster, rect, band, cells, rect.width, err);
    if (ok)
        TB_BEST(tb_cells_to_floats, samples, cells, raster->cell, count);
    free(cells);
    return ok;
}

bool tb_raster_holds(struct tb_raster *raster, int bands, double least, double most, bool *found,
                     struct tb_error *err)
{
    struct tb_rect whole = {0, 0, raster->width, raster->height};
    float *values = tb_alloc((size_t)STRIP_ROWS * TILE_SIDE, sizeof *values, err);
    bool ok = values != NULL;
    *found = false;
    for (int y = 0; ok && !*found && y < whole.height; y += STRIP_ROWS)
        for (int x = 0; ok && !*found && x < whole.width; x += TILE_SIDE)
            for (int band = 0; ok && band < bands; band++) {
                struct tb_rect rect =
                    tb_rect_meet(whole, (struct tb_rect){x, y, TILE_SIDE, STRIP_ROWS});
                ok = tb_raster_read_floats(raster, rect, band, values, err);
                for (size_t i = 0; ok && i < tb_area(rect); i++)
                    *found |= values[i] >= least && values[i] <= most;
            }
    free(values);
    return ok;
}
