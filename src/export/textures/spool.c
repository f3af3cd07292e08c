#include "export/textures/spool.h"

#include "base/threads.h"
#include "format/bc4.h"
#include "stage/atlas/read.h"

#include <stdlib.h>
#include <string.h>

static bool is_bc(const struct tb_spool *spool)
{
    return spool->format != spool->map->format;
}

int tb_spool_side(const struct tb_spool *spool, int level)
{
    return (spool->atlas->block >> level) / (is_bc(spool) ? 4 : 1);
}

static size_t block_size(const struct tb_spool *spool, int level)
{
    size_t side = tb_spool_side(spool, level);
    return side * side * tb_texel_size(spool->format);
}

static uint64_t block_offset(const struct tb_spool *spool, int level, int x, int y)
{
    struct tb_size blocks = spool->atlas->blocks;
    uint64_t offset = ((uint64_t)y * blocks.width + x) * block_size(spool, level);
    while (level-- > spool->first_level)
        offset += (uint64_t)blocks.width * blocks.height * block_size(spool, level);
    return offset;
}

/* Neighbouring blocks both hold the texels along their seam, and BC gives a texel a value that
 * depends on its cell's two ends. So the cells within this many texels of a seam, on both sides,
 * share their ends. Where the copies fill whole cells, those cells are alike already. */
static int shared_reach(const struct tb_atlas *atlas, int level)
{
    int overlap = TB_MAX(2 * atlas->gutter >> level, 1);
    return overlap % 4 == 0 ? 0 : tb_ceil_div(overlap, 4) * 4;
}

int tb_bc_levels(const struct tb_atlas *atlas)
{
    int level = 0;
    while (level < atlas->levels &&
           atlas->block >> level >= TB_MAX(2 * shared_reach(atlas, level), 4))
        level++;
    return level;
}

/* One row of blocks, with `reach` rows of the blocks above and below. */
struct band {
    int side, reach; /* in texels */
    size_t texel, pitch;
    uint8_t *rows; /* the first of its own */
};

/* Along one axis, the texels whose range a cell takes, counted from its block's first. */
static void span_of(const struct band *band, int cell, int block, int blocks, int *first,
                    int *count)
{
    bool before = cell < band->reach && block > 0;
    bool after = cell >= band->side - band->reach && block + 1 < blocks;
    *first = before ? -band->reach : after ? band->side - band->reach : cell;
    *count = before || after ? 2 * band->reach : 4;
}

static void cut_block(const struct tb_spool *spool, const struct band *band, int block_x,
                      int block_y, uint8_t *block)
{
    size_t row_size = band->side * band->texel;
    const uint8_t *first = band->rows + block_x * row_size;
    for (int y = 0; !is_bc(spool) && y < band->side; y++)
        memcpy(block + y * row_size, first + y * band->pitch, row_size);
    int channels = tb_texel_size(spool->format) / TB_BC4_BYTES;
    for (int y = 0; is_bc(spool) && y < band->side; y += 4)
        for (int x = 0; x < band->side; x += 4) {
            struct tb_rect span;
            span_of(band, x, block_x, spool->atlas->blocks.width, &span.x, &span.width);
            span_of(band, y, block_y, spool->atlas->blocks.height, &span.y, &span.height);
            for (int i = 0; i < channels; i++, block += TB_BC4_BYTES) {
                struct tb_channel channel = {first + spool->first_channel + i,
                                             (ptrdiff_t)band->texel, (ptrdiff_t)band->pitch};
                tb_bc4_encode(block, channel, x, y, span);
            }
        }
}

static bool spool_level(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    const struct tb_spool *spool = context;
    struct tb_size blocks = spool->atlas->blocks;
    int level = spool->first_level + (int)item;
    struct band band = {.side = spool->atlas->block >> level,
                        .reach = is_bc(spool) ? shared_reach(spool->atlas, level) : 0,
                        .texel = tb_texel_size(spool->map->format)};
    band.pitch = (size_t)blocks.width * band.side * band.texel;
    size_t size = block_size(spool, level), margin = band.reach * band.pitch;
    uint8_t *window = tb_alloc(band.side + 2 * band.reach, band.pitch, err);
    uint8_t *cut = window ? tb_alloc(blocks.width, size, err) : NULL;
    struct tb_atlas_rows *rows =
        cut ? tb_atlas_rows_open(spool->job->folder, spool->atlas, spool->map, level, err) : NULL;
    bool ok =
        rows && (band.reach == 0 || tb_atlas_rows_read(rows, band.reach, window + margin, err));
    for (int y = 0; ok && y < blocks.height; y++) {
        band.rows = window + margin;
        int count = y + 1 < blocks.height ? band.side : band.side - band.reach;
        ok = tb_atlas_rows_read(rows, count, band.rows + margin, err);
        for (int x = 0; ok && x < blocks.width; x++)
            cut_block(spool, &band, x, y, cut + x * size);
        ok = ok && tb_file_write(&spool->file, block_offset(spool, level, 0, y), cut,
                                 blocks.width * size, err);
        memmove(window, window + band.side * band.pitch, 2 * margin);
    }
    tb_atlas_rows_close(rows);
    free(window);
    free(cut);
    return ok;
}

bool tb_spool_fill(struct tb_spool *spool, struct tb_error *err)
{
    struct tb_publisher *terrain = &spool->job->folder->files;
    for (int y = 0; y < spool->atlas->pages.height; y++)
        for (int x = 0; x < spool->atlas->pages.width; x++) {
            struct tb_phrase name = tb_atlas_page_name(spool->map, x, y);
            if (!tb_publisher_is_sound(terrain, name.text))
                return tb_fail(err, TB_BAD_INPUT,
                               "%s: missing, or changed since terrabake wrote it; build the atlas "
                               "again",
                               tb_publisher_path(terrain, name.text).text);
        }
    return tb_file_scratch(&spool->file, spool->job->files.staging.text, err) &&
           tb_parallel(spool->job->run->jobs, spool->levels, spool_level, spool, err);
}

bool tb_spool_read(const struct tb_spool *spool, int level, struct tb_rect rect, void *units,
                   struct tb_error *err)
{
    int side = tb_spool_side(spool, level);
    size_t unit = tb_texel_size(spool->format), pitch = side * unit;
    uint8_t *block = tb_alloc(TB_MIN(side, rect.height), pitch, err);
    bool ok = block;
    for (int y = rect.y / side; ok && y * side < rect.y + rect.height; y++)
        for (int x = rect.x / side; ok && x * side < rect.x + rect.width; x++) {
            struct tb_rect part =
                tb_rect_meet(rect, (struct tb_rect){x * side, y * side, side, side});
            ok =
                tb_file_read(&spool->file, block_offset(spool, level, x, y) + part.y % side * pitch,
                             block, part.height * pitch, err);
            for (size_t row = 0; ok && row < (size_t)part.height; row++)
                memcpy((char *)units +
                           ((part.y - rect.y + row) * rect.width + part.x - rect.x) * unit,
                       block + row * pitch + part.x % side * unit, part.width * unit);
        }
    free(block);
    return ok;
}
