#include "source/mosaic/abut.h"

#include "base/hash.h"
#include "source/geo/crs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FARTHEST = 1 << 24 };

struct joined {
    int count;
    struct member {
        struct tb_raster *raster;
        struct tb_rect rect;
    } members[];
};

/* Where a tile lies among the first one's cells; empty if it is not on their grid. */
static struct tb_rect rect_of(const struct tb_raster *tile, const struct tb_raster *first)
{
    const double *t = tile->transform, *grid = first->transform;
    double x = (t[0] - grid[0]) / grid[1], y = (t[3] - grid[3]) / grid[5];
    double off = fabs(x - rint(x)) + fabs(y - rint(y)) + fabs(t[1] / grid[1] - 1) * tile->width +
                 fabs(t[5] / grid[5] - 1) * tile->height;
    bool fits =
        tile->placed && t[2] == 0 && t[4] == 0 && off < 0.02 && fabs(x) + fabs(y) < FARTHEST;
    return fits ? (struct tb_rect){(int)rint(x), (int)rint(y), tile->width, tile->height}
                : (struct tb_rect){0};
}

bool tb_tiles_abut(struct tb_raster *const *tiles, int count)
{
    const struct tb_raster *first = tiles[0];
    for (int i = 0; i < count; i++) {
        const struct tb_raster *tile = tiles[i];
        struct tb_rect rect = rect_of(tile, first);
        bool same_nodata = tile->has_nodata == first->has_nodata &&
                           !(tile->nodata < first->nodata || tile->nodata > first->nodata);
        if (tb_area(rect) == 0 || tile->bands != first->bands || tile->cell != first->cell ||
            tile->full_scale != first->full_scale || !same_nodata ||
            !tb_crs_same(tile->crs, first->crs))
            return false;
        for (int other = 0; other < i; other++)
            if (2 * tb_area(tb_rect_meet(rect, rect_of(tiles[other], first))) > tb_area(rect))
                return false;
    }
    return true;
}

static void fill_with_nodata(const struct tb_raster *raster, struct tb_rect rect, uint8_t *cells,
                             size_t stride)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        float f32;
    } blank = {.f32 = raster->has_nodata ? (float)raster->nodata : 0};
    size_t cell = tb_cell_size(raster->cell);
    if (raster->cell != TB_CELL_F32) /* little-endian, so the narrower types follow */
        blank.u32 = raster->has_nodata && fabs(raster->nodata) <= UINT32_MAX
                        ? (uint32_t)(int64_t)raster->nodata
                        : 0;
    for (size_t y = 0; y < (size_t)rect.height; y++)
        for (size_t x = 0; x < (size_t)rect.width; x++)
            memcpy(cells + (y * stride + x) * cell, &blank, cell);
}

static struct tb_rect within(struct tb_rect part, struct tb_rect whole)
{
    return (struct tb_rect){part.x - whole.x, part.y - whole.y, part.width, part.height};
}

static bool read_joined(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                        size_t stride, struct tb_error *err)
{
    const struct joined *joined = raster->state;
    fill_with_nodata(raster, rect, cells, stride);
    for (const struct member *tile = joined->members; tile < joined->members + joined->count;
         tile++) {
        struct tb_rect part = tb_rect_meet(rect, tile->rect), to = within(part, rect);
        if (tb_area(part) > 0 &&
            !tb_raster_read(tile->raster, within(part, tile->rect), band,
                            (uint8_t *)cells + (to.y * stride + to.x) * tb_cell_size(raster->cell),
                            stride, err))
            return false;
    }
    return true;
}

static uint64_t fingerprint(struct tb_raster *raster, struct tb_rect rect)
{
    const struct joined *joined = raster->state;
    uint64_t hash = 1;
    for (const struct member *tile = joined->members; tile < joined->members + joined->count;
         tile++) {
        struct tb_rect part = tb_rect_meet(rect, tile->rect);
        if (tb_area(part) == 0)
            continue;
        uint64_t own = tb_raster_fingerprint(tile->raster, within(part, tile->rect));
        if (own == TB_NO_KEY)
            return own;
        own = tb_raster_hash_header(tile->raster, own);
        hash = tb_hash(&tile->rect, sizeof tile->rect, tb_hash(&own, sizeof own, hash));
    }
    return hash;
}

static void close_joined(struct tb_raster *raster)
{
    struct joined *joined = raster->state;
    for (int i = 0; i < joined->count; i++)
        tb_raster_close(joined->members[i].raster);
    free(joined);
}

struct tb_raster *tb_join_abutting(struct tb_raster *const *tiles, int count, const char *path,
                                   struct tb_error *err)
{
    struct tb_raster *first = tiles[0];
    struct joined *joined = tb_alloc(1, sizeof *joined + count * sizeof(struct member), err);
    struct tb_raster *raster =
        joined ? tb_raster_new(first->sources, path, &first->request, err) : NULL;
    if (!raster) {
        for (int i = 0; i < count; i++)
            tb_raster_close(tiles[i]);
        free(joined);
        return NULL;
    }
    int left = 0, top = 0, right = 0, bottom = 0;
    for (; joined->count < count; joined->count++) {
        struct tb_rect rect = rect_of(tiles[joined->count], first);
        joined->members[joined->count] = (struct member){tiles[joined->count], rect};
        left = TB_MIN(left, rect.x);
        top = TB_MIN(top, rect.y);
        right = TB_MAX(right, rect.x + rect.width);
        bottom = TB_MAX(bottom, rect.y + rect.height);
    }
    for (int i = 0; i < count; i++)
        joined->members[i].rect =
            within(joined->members[i].rect, (struct tb_rect){.x = left, .y = top});
    tb_raster_take_after(raster, first);
    raster->width = right - left;
    raster->height = bottom - top;
    raster->transform[0] += left * raster->transform[1];
    raster->transform[3] += top * raster->transform[5];
    raster->state = joined;
    raster->read = read_joined;
    raster->fingerprint = fingerprint;
    raster->close = close_joined;
    if (tb_raster_ready(raster, err))
        return raster;
    tb_raster_close(raster);
    return NULL;
}
