#include "source/raster.h"

#include "base/hash.h"
#include "source/gdal/gdal.h"
#include "source/read/archive.h"
#include "source/read/handle_pool.h"
#include "source/read/not_a_raster.h"
#include "source/read/readers.h"
#include "source/read/regions.h"
#include "source/read/sidecars.h"
#include "source/read/srtm_name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIDE = 1 << 24, STRIP_ROWS = 32, STRIP_BYTES = 4 << 20 };

const char *const tb_cell_names[] = {"u8", "u16", "i16", "u32", "i32", "f32", NULL};

/* Those that know a file by its content come first. GDAL takes any file that is left. */
static const struct {
    const struct tb_reader *reader;
    bool reads_packed;
} readers[] = {
    {&tb_regions_reader, false},   {&tb_tiff_reader, false}, {&tb_png_reader, false},
    {&tb_exr_reader, true},        {&tb_dds_reader, true},   {&tb_tga_reader, true},
    {&tb_ascii_grid_reader, true}, {&tb_xyz_reader, true},   {&tb_raw_reader, true},
    {&tb_gdal_reader, true},
};

static const struct tb_reader *reader_of(const char *name, const uint8_t *head, size_t size,
                                         bool packed)
{
    for (size_t i = 0; i < TB_COUNT(readers); i++)
        if (readers[i].reader->recognises(name, head, size))
            return !packed || readers[i].reads_packed ? readers[i].reader : &tb_gdal_reader;
    return NULL;
}

bool tb_is_text_source(const uint8_t *head, size_t size)
{
    return tb_ascii_grid_reader.recognises("", head, size) ||
           tb_xyz_reader.recognises("", head, size);
}

bool tb_is_source_name(const char *name)
{
    static const char *const endings[] = {
        ".tif",  ".tiff", ".hgt", ".zip", ".gz",  ".dt0", ".dt1", ".dt2", ".dem", ".asc",
        ".xyz",  ".bil",  ".flt", ".bt",  ".btz", ".ter", ".img", ".jp2", ".nc",  ".grd",
        ".sdat", ".png",  ".exr", ".tga", ".dds", ".raw", ".r8",  ".r16", ".r32",
    };

    return tb_ends_with_any(name, endings, TB_COUNT(endings));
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
    return reader_of(path, (const uint8_t *)"", 0, false) != NULL;
}

const char *tb_raster_name(const struct tb_raster *raster)
{
    return raster->packed_name ? raster->packed_name : raster->path.text;
}

struct tb_path tb_raster_plain_name(const struct tb_raster *raster)
{
    static const char gzip[] = "/vsigzip/";
    const char *name = tb_raster_name(raster);
    if (strncmp(name, gzip, strlen(gzip)) != 0)
        return tb_path("%s", name);
    name += strlen(gzip);
    return tb_path("%.*s", (int)strlen(name) - (tb_ends_with(name, ".gz") ? 3 : 0), name);
}

bool tb_raster_set_packed(struct tb_raster *raster, const char *name, uint64_t length,
                          struct tb_error *err)
{
    char *copy = tb_alloc(strlen(name) + 1, 1, err);
    if (!copy)
        return false;
    memcpy(copy, name, strlen(name) + 1);
    free(raster->packed_name);
    raster->packed_name = copy;
    raster->length = length;
    return true;
}

/* An archive stands for the one raster in it. */
static bool locate_only_member(const struct tb_raster *raster, struct tb_located *file,
                               struct tb_error *err)
{
    const char *path = raster->path.text;
    json_t *members = json_array();
    bool ok = tb_list_archive(raster->sources, path, raster->request.role, members, err);
    size_t count = json_array_size(members);
    const char *first = json_string_value(json_array_get(members, 0));
    if (ok && count > 1)
        ok = tb_fail(err, TB_BAD_INPUT, "%s: holds %zu rasters; name one, as in '%s'", path, count,
                     first);
    ok = ok && (first ? tb_locate(raster->sources, first, file, err)
                      : tb_refuse_archive(path, file, err));
    json_decref(members);
    return ok;
}

static bool open_file(struct tb_raster *raster, struct tb_error *err)
{
    const char *path = raster->path.text;
    struct tb_located file;
    if (!tb_locate(raster->sources, path, &file, err) ||
        (tb_is_archive(&file) && !locate_only_member(raster, &file, err)))
        return false;
    tb_raster_reads(raster, file.file.text);
    if (file.length == 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: the file is empty; copy or download it again", path);
    if (!tb_check_not_stand_in(path, (const char *)file.head, file.head_size, err) ||
        (file.packed && !tb_raster_set_packed(raster, file.name.text, file.length, err)))
        return false;
    /* A member's archive is its companion, which a fingerprint takes in whole. */
    const char *member = path + strlen(file.file.text);
    raster->file_hash = *member ? tb_hash(member, strlen(member), 0) : 0;
    const struct tb_reader *reader =
        reader_of(tb_raster_plain_name(raster).text, file.head, file.head_size, file.packed);
    return reader->open(raster, err) &&
           (strcmp(raster->format, "headerless") == 0 || tb_check_sidecars(raster, err));
}

static bool open_by_content(struct tb_raster *raster, struct tb_error *err)
{
    const char *path = raster->path.text;
    enum tb_path_kind kind = tb_path_stamp(path).kind;
    if (kind == TB_PATH_ABSENT && tb_gdal_is_address(path))
        return tb_gdal_reader.open(raster, err);
    if (kind != TB_PATH_FOLDER)
        return open_file(raster, err);
    const struct tb_reader *reader = reader_of(path, (const uint8_t *)"", 0, false);
    if (!reader)
        return tb_fail(err, TB_BAD_INPUT, "%s: is a folder; name one file", path);
    tb_run_read(raster->run, path);
    return reader->open(raster, err);
}

/* Samples can begin like any format. Gives NULL, and leaves the first failure to be reported, when
 * the file is not headerless either. */
static struct tb_raster *open_as_headerless(const struct tb_raster *failed)
{
    struct tb_error ignored;
    struct tb_raster *raster =
        tb_raster_new(failed->sources, failed->path.text, &failed->request, &ignored);
    if (raster &&
        (!failed->packed_name ||
         tb_raster_set_packed(raster, failed->packed_name, failed->length, &ignored)) &&
        tb_may_be_headerless(raster) && tb_raw_open(raster, &ignored)) {
        if (tb_path_stamp(raster->path.text).kind == TB_PATH_FILE)
            tb_run_read(raster->run, raster->path.text);
        return raster;
    }
    tb_raster_close(raster);
    return NULL;
}

struct tb_sources *tb_sources_open(struct tb_run *run, const char *scratch, struct tb_error *err)
{
    struct tb_sources *sources = tb_alloc(1, sizeof *sources, err);
    if (sources)
        *sources = (struct tb_sources){
            run, {.folder = tb_path("%s", scratch)}, TB_MUTEX_INIT, json_object(), json_object()};
    return sources;
}

void tb_sources_close(struct tb_sources *sources)
{
    if (!sources)
        return;
    tb_file_close(&sources->spool.file);
    json_decref(sources->companions);
    json_decref(sources->packed_lengths);
    free(sources);
}

struct tb_raster *tb_raster_new(struct tb_sources *sources, const char *path,
                                const struct tb_raster_request *request, struct tb_error *err)
{
    struct tb_raster *raster = tb_alloc(1, sizeof *raster, err);
    if (raster) {
        raster->run = sources->run;
        raster->sources = sources;
        raster->path = tb_path("%s", path);
        raster->length = tb_path_stamp(path).size;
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
    int least_height = width >= raster->width ? raster->block_height : TB_TILE;
    raster->block_width = width * TB_MAX(TB_TILE / width, 1);
    raster->block_height = height * TB_MAX(least_height / height, 1);
}

void tb_raster_take_after(struct tb_raster *raster, struct tb_raster *other)
{
    struct tb_raster own = *raster;
    *raster = *other;
    other->crs = NULL;
    raster->path = own.path;
    raster->packed_name = own.packed_name;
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
        raster->path.text, (uintmax_t)raster->length, raster->width, raster->height);
}

static bool decode_block(void *context, struct tb_rect block, int band, void *planes,
                         struct tb_error *err)
{
    struct tb_raster *raster = context;
    return raster->decode(raster, block, band, planes, err);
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
    struct tb_block_source source = {raster->run,
                                     path,
                                     {raster->width, raster->height, raster->bands, raster->cell},
                                     raster->block_width,
                                     raster->block_height,
                                     raster->separate_bands,
                                     raster->sequential,
                                     raster->run->memory / 2,
                                     &raster->sources->spool,
                                     .decode = decode_block,
                                     .context = raster};
    return raster->read || (raster->blocks = tb_blocks_open(&source, err));
}

struct tb_raster *tb_raster_open(struct tb_sources *sources, const char *path,
                                 const struct tb_raster_request *request, struct tb_error *err)
{
    struct tb_raster *raster = tb_raster_new(sources, path, request, err);
    if (raster && !open_by_content(raster, err)) {
        struct tb_raster *failed = raster;
        raster = open_as_headerless(failed);
        tb_raster_close(failed);
    }
    if (!raster || !tb_place_by_srtm_name(raster, err) || !tb_raster_ready(raster, err)) {
        tb_raster_close(raster);
        return NULL;
    }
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
    tb_blocks_close(raster->blocks);
    if (raster->close)
        raster->close(raster);
    if (raster->packed_name)
        tb_idle_close_all(raster->packed_name);
    free(raster->packed_name);
    free(raster->crs);
    free(raster);
}

bool tb_raster_read(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err)
{
    if (tb_area(rect) == 0)
        return true;
    return raster->read ? raster->read(raster, rect, band, cells, stride, err)
                        : tb_blocks_read(raster->blocks, rect, band, cells, stride, err);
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
    float *values = tb_alloc((size_t)STRIP_ROWS * TB_TILE, sizeof *values, err);
    bool ok = values != NULL;
    *found = false;
    for (int y = 0; ok && !*found && y < whole.height; y += STRIP_ROWS)
        for (int x = 0; ok && !*found && x < whole.width; x += TB_TILE)
            for (int band = 0; ok && band < bands; band++) {
                struct tb_rect rect =
                    tb_rect_meet(whole, (struct tb_rect){x, y, TB_TILE, STRIP_ROWS});
                ok = tb_raster_read_floats(raster, rect, band, values, err);
                for (size_t i = 0; ok && i < tb_area(rect); i++)
                    *found |= values[i] >= least && values[i] <= most;
            }
    free(values);
    return ok;
}
