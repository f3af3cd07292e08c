#include "store/tile_set.h"

#include "store/margin.h"
#include "store/tile_hashes.h"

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

bool tb_tile_set_add_changes(struct tb_tile_set *set, struct tb_map *before, struct tb_map *after,
                             int jobs, struct tb_error *err)
{
    uint64_t *then = tb_hash_tiles(before, jobs, err);
    uint64_t *now = then ? tb_hash_tiles(after, jobs, err) : NULL;
    uint64_t margins[2] = {0};
    bool ok = now && tb_margin_hash(before, jobs, &margins[0], err) &&
              tb_margin_hash(after, jobs, &margins[1], err);
    for (int y = 0, tile = 0; ok && y < set->down; y++)
        for (int x = 0; x < set->across; x++, tile++) {
            bool at_edge = x == 0 || y == 0 || x == set->across - 1 || y == set->down - 1;
            set->marks[tile] |= then[tile] != now[tile] || (at_edge && margins[0] != margins[1]);
        }
    free(then);
    free(now);
    return ok;
}
