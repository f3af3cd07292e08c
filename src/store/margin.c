#include "store/margin.h"

#include "base/hash.h"
#include "store/tile_codec.h"
#include "store/tile_hashes.h"

#include <stdlib.h>
#include <string.h>

/* Copies each band of `part` to its place in the planes of `whole`. */
static void paste(const struct tb_map_shape *shape, uint8_t *planes, struct tb_rect whole,
                  const uint8_t *from, struct tb_rect part)
{
    size_t size = tb_sample_size(shape->sample), row = part.width * size;
    planes += ((size_t)(part.y - whole.y) * whole.width + part.x - whole.x) * size;
    for (int band = 0; band < shape->bands; band++, planes += tb_area(whole) * size)
        for (size_t y = 0; y < (size_t)part.height; y++, from += row)
            memcpy(planes + y * whole.width * size, from, row);
}

static bool fill_tile(void *context, struct tb_rect rect, void *planes, int worker,
                      struct tb_error *err)
{
    const struct tb_margin_content *content = context;
    const struct tb_map_shape *shape = &content->shape;
    struct tb_rect outer = content->outer;
    rect = tb_rect_move(rect, outer.x, outer.y);
    size_t size = tb_sample_size(shape->sample);
    memset(planes, 0, tb_area(rect) * size * shape->bands);
    bool ok = true;
    for (int band = 0; ok && content->middle && band < shape->bands; band++)
        ok = tb_map_read(content->middle, rect, band,
                         (uint8_t *)planes + band * tb_area(rect) * size, err);
    const struct tb_rect sides[] = {{outer.x, outer.y, outer.width, -outer.y},
                                    {outer.x, 0, -outer.x, shape->height},
                                    {shape->width, 0, outer.width, shape->height},
                                    {outer.x, shape->height, outer.width, outer.height}};
    struct tb_buffer samples = {0};
    for (size_t i = 0; ok && i < TB_COUNT(sides); i++) {
        struct tb_rect part = tb_rect_meet(sides[i], rect);
        if (tb_area(part) == 0)
            continue;
        ok = tb_reserve(&samples, tb_area(part) * size * shape->bands, err) &&
             content->fill(content->context, part, samples.data, worker, err);
        if (ok)
            paste(shape, planes, rect, samples.data, part);
    }
    free(samples.data);
    return ok;
}

bool tb_margin_write(struct tb_run *run, const char *path, struct tb_margin_content content,
                     struct tb_error *err)
{
    static const struct tb_georef nowhere;
    struct tb_map_shape shape = content.shape;
    shape.width = content.outer.width;
    shape.height = content.outer.height;
    return tb_map_write(run, path, &shape, &nowhere,
                        content.middle ? TB_COMPRESS_NONE : TB_COMPRESS_FAST, fill_tile, &content,
                        err);
}

bool tb_margin_hash(const struct tb_map *map, int jobs, uint64_t *hash, struct tb_error *err)
{
    const struct tb_margin *margin = tb_map_margin(map);
    if (!margin->map)
        return true;
    uint64_t *tiles = tb_hash_tiles(margin->map, jobs, err);
    if (!tiles)
        return false;
    struct tb_rect reach = tb_map_reach(map);
    *hash = tb_hash(&reach, sizeof reach, *hash + margin->odd);
    *hash = tb_hash(tiles, tb_tile_count(tb_map_shape(margin->map)) * sizeof *tiles, *hash);
    free(tiles);
    return true;
}
