#include "ops/drainage/basin.h"

#include <stdlib.h>

size_t tb_rim_place(const struct tb_shape *shape, int x, int y)
{
    int column = x % TB_TILE, row = y % TB_TILE;
    bool is_last_row = row == TB_TILE - 1 || y == shape->height - 1;
    int side = row == 0 ? 0 : is_last_row ? 1 : column == 0 ? 2 : 3;
    return tb_tile_at(shape, x, y) * TB_RIM + (size_t)side * TB_TILE + (side < 2 ? column : row);
}

/* A priority flood. A sample that stands above a neighbour's level is dry, and so is settled at
 * once; only those that are left when no such sample remains go through the heap. */
struct flood {
    struct tb_basin *basin;
    int dry_count, waiting_count; /* in basin->order and basin->waiting */
};

static void spread_from(struct flood *flood, int at)
{
    struct tb_basin *basin = flood->basin;
    uint64_t level = basin->levels[at];
    for (int way = 0; way < TB_WAYS; way++) {
        int to = at + tb_way_step(way);
        bool is_dry = basin->floors[to] > level;
        uint64_t offered = is_dry ? basin->floors[to] : tb_level_beyond(level, way);
        if (offered >= basin->levels[to])
            continue;
        basin->levels[to] = offered;
        if (is_dry)
            basin->order[flood->dry_count++] = to;
        else if (!basin->marks[to])
            basin->waiting[flood->waiting_count++] = to;
        basin->marks[to] = true;
    }
}

static void start_flood(struct flood *flood, const struct tb_rims *rims)
{
    struct tb_basin *basin = flood->basin;
    struct tb_rect tile = basin->tile, bounds = tb_bounds(rims->shape);
    memset(basin->levels, 0xff, sizeof basin->levels);
    memset(basin->floors, 0xff, sizeof basin->floors);
    memset(basin->marks, 0, sizeof basin->marks);
    for (int y = 0; y < tile.height; y++)
        for (int x = 0; x < tile.width; x++)
            basin->floors[tb_in_basin(basin, tile.x + x, tile.y + y)] =
                tb_key_of_number(basin->heights[y * tile.width + x]);
    int x = tile.x, y = tile.y;
    do {
        int at = tb_in_basin(basin, x, y);
        if (x == 0 || y == 0 || x == bounds.width - 1 || y == bounds.height - 1)
            basin->levels[basin->order[flood->dry_count++] = at] = basin->floors[at];
    } while (tb_next_on_rim(tile, &x, &y));
    struct tb_rect around = tb_rect_grow(tile, 1);
    x = around.x, y = around.y;
    do {
        int at = tb_in_basin(basin, x, y);
        if (tb_rect_holds(bounds, (struct tb_rect){x, y, 1, 1}) &&
            (basin->levels[at] = rims->levels[tb_rim_place(&rims->shape, x, y)]) != TB_UNREACHED)
            spread_from(flood, at);
    } while (tb_next_on_rim(around, &x, &y));
}

bool tb_flood_basin(struct tb_basin *basin, const struct tb_rims *rims, struct tb_error *err)
{
    struct flood flood = {.basin = basin};
    struct tb_heap heap = {0};
    bool ok = true;
    start_flood(&flood, rims);
    while (ok && flood.dry_count + flood.waiting_count + heap.count > 0) {
        if (flood.dry_count > 0) {
            spread_from(&flood, basin->order[--flood.dry_count]);
        } else if (flood.waiting_count > 0) {
            int at = basin->waiting[--flood.waiting_count];
            basin->marks[at] = false;
            ok = basin->levels[at] == basin->floors[at] ||
                 tb_heap_add(&heap, (struct tb_keyed){basin->levels[at], at}, err);
        } else {
            struct tb_keyed lowest = tb_heap_take(&heap);
            if (lowest.key == basin->levels[lowest.item])
                spread_from(&flood, lowest.item);
        }
    }
    free(heap.memory.data);
    return ok;
}

/* Of equal ways, the first. */
static int way_down(const uint64_t *level)
{
    int best = TB_NO_WAY;
    double steepest = 0, height = tb_number_of_key(*level);
    for (int way = 0; way < TB_WAYS; way++) {
        uint64_t next = level[tb_way_step(way)];
        if (next >= *level)
            continue;
        if (*level & TB_LEVEL_DISTANCE) {
            if (tb_level_beyond(next, way) == *level)
                return way;
            continue;
        }
        double fall = height - tb_number_of_key(next & ~TB_LEVEL_DISTANCE);
        double steepness = fall * fall * (way < 4 ? 2 : 1);
        best = steepness > steepest ? way : best;
        steepest = TB_MAX(steepness, steepest);
    }
    return best;
}

void tb_drain_basin(struct tb_basin *basin, const struct tb_rims *rims)
{
    struct tb_rect tile = basin->tile;
    uint8_t *feeders = memset(basin->marks, 0, sizeof basin->marks);
    int count = 0;
    memset(basin->flows, 0, sizeof basin->flows);
    for (int y = tile.y; y < tile.y + tile.height; y++)
        for (int at = tb_in_basin(basin, tile.x, y), end = at + tile.width; at < end; at++) {
            basin->flows[at] = 1;
            if ((basin->ways[at] = way_down(&basin->levels[at])) != TB_NO_WAY)
                feeders[at + tb_way_step(basin->ways[at])]++;
        }
    for (int x = tile.x, y = tile.y, more = rims != NULL; more; more = tb_next_on_rim(tile, &x, &y))
        basin->flows[tb_in_basin(basin, x, y)] += rims->inflows[tb_rim_place(&rims->shape, x, y)];
    for (int y = tile.y; y < tile.y + tile.height; y++)
        for (int at = tb_in_basin(basin, tile.x, y), end = at + tile.width; at < end; at++)
            if (feeders[at] == 0)
                basin->order[count++] = at;
    for (int i = 0; i < count; i++) {
        int at = basin->order[i];
        if (basin->ways[at] == TB_NO_WAY)
            continue;
        int to = at + tb_way_step(basin->ways[at]);
        basin->flows[to] += basin->flows[at];
        if (--feeders[to] == 0 && basin->floors[to] != TB_UNREACHED)
            basin->order[count++] = to;
    }
}
