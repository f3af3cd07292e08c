#include "store/tile_set.h"

#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

bool tb_tile_set_init(struct tb_tile_set *set, int width, int height, struct tb_error *err)
{
    set->across = tb_ceil_div(width, TB_TILE);
    set->down = tb_ceil_div(height, TB_TILE);
    set->marks = tb_alloc(tb_tile_set_total(set), sizeof *set->marks, err);
    return set->marks;
}

size_t tb_tile_set_total(const struct tb_tile_set *set)
{
    return (size_t)set->across * set->down;
}

size_t tb_tile_set_count(const struct tb_tile_set *set)
{
    size_t count = 0;
    for (size_t tile = 0; tile < tb_tile_set_total(set); tile++)
        count += set->marks[tile];
    return count;
}

void tb_tile_set_fill(struct tb_tile_set *set)
{
    memset(set->marks, true, tb_tile_set_total(set));
}

void tb_tile_set_add(struct tb_tile_set *set, const struct tb_tile_set *other, bool neighbours)
{
    for (int y = 0; y < set->down; y++)
        for (int x = 0; x < set->across; x++) {
            struct tb_rect tile = {x * TB_TILE, y * TB_TILE, TB_TILE, TB_TILE};
            set->marks[y * set->across + x] |=
                tb_tile_set_meets(other, tb_rect_grow(tile, neighbours));
        }
}

bool tb_tile_set_meets(const struct tb_tile_set *set, struct tb_rect rect)
{
    rect = tb_rect_meet(rect, (struct tb_rect){0, 0, set->across * TB_TILE, set->down * TB_TILE});
    for (int y = rect.y / TB_TILE; y * TB_TILE < rect.y + rect.height; y++)
        for (int x = rect.x / TB_TILE; x * TB_TILE < rect.x + rect.width; x++)
            if (set->marks[y * set->across + x])
                return true;
    return false;
}

struct comparison {
    struct tb_tile_set *set;
    struct tb_map *maps[2];
    struct tb_stored_tile (*tiles)[2]; /* for each worker */
};

static bool compare_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    const struct comparison *comparison = context;
    struct tb_stored_tile *stored = comparison->tiles[worker];
    if (!tb_map_read_stored(comparison->maps[0], tile, &stored[0], err) ||
        !tb_map_read_stored(comparison->maps[1], tile, &stored[1], err))
        return false;
    comparison->set->marks[tile] |=
        stored[0].size != stored[1].size ||
        memcmp(stored[0].bytes.data, stored[1].bytes.data, stored[0].size) != 0;
    return true;
}

bool tb_tile_set_add_changes(struct tb_tile_set *set, struct tb_map *before, struct tb_map *after,
                             int jobs, struct tb_error *err)
{
    struct comparison comparison = {
        set, {before, after}, tb_alloc(jobs, sizeof *comparison.tiles, err)};
    bool ok = comparison.tiles &&
              tb_parallel(jobs, tb_tile_set_total(set), compare_tile, &comparison, err);
    for (int i = 0; comparison.tiles && i < jobs; i++) {
        free(comparison.tiles[i][0].bytes.data);
        free(comparison.tiles[i][1].bytes.data);
    }
    free(comparison.tiles);
    return ok;
}
