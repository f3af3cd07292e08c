/* basin.h: the drainage of one tile, given its border. */
#ifndef TB_BASIN_H
#define TB_BASIN_H

#include "base/heap.h"
#include "graph/node.h"

/* A level is tb_key_of_number of the filled height, plus how far it is across level ground to a
 * fall, in fifths of a sample. So water always runs to a lower level. */
static const uint64_t TB_LEVEL_DISTANCE = (1 << 29) - 1, TB_UNREACHED = UINT64_MAX;

enum { TB_WAYS = 8, TB_NO_WAY = TB_WAYS }; /* the straight ways come first */
static const int tb_way_x[] = {0, 1, 0, -1, 1, 1, -1, -1}, tb_way_y[] = {-1, 0, 1, 0, -1, 1, 1, -1};

static inline uint64_t tb_level_beyond(uint64_t level, int way)
{
    return level + (way < 4 ? 5 : 7);
}

enum { TB_RIM = 4 * TB_TILE }; /* places for the outermost samples of a tile */

/* What is known of the rims of all tiles. */
struct tb_rims {
    struct tb_shape shape;
    uint64_t *levels;
    uint64_t *inflows; /* the samples of other tiles that drain straight into each */
};

/* Of a sample that is on its tile's rim. */
size_t tb_rim_place(const struct tb_shape *shape, int x, int y);

/* Goes along the rows of a rectangle's rim. Start from its corner; false after the last. */
static inline bool tb_next_on_rim(struct tb_rect rect, int *x, int *y)
{
    int right = rect.x + rect.width - 1, bottom = rect.y + rect.height - 1;
    if (*x < right) {
        *x = *y == rect.y || *y == bottom ? *x + 1 : right;
        return true;
    }
    *x = rect.x;
    return ++*y <= bottom;
}

enum { TB_BASIN_SIDE = TB_TILE + 4, TB_BASIN_SAMPLES = TB_BASIN_SIDE * TB_BASIN_SIDE };

/* A tile with two samples round it. Set the first two; the rest need not be cleared. */
struct tb_basin {
    struct tb_rect tile;
    float heights[TB_TILE_SAMPLES]; /* with no padding */

    uint64_t levels[TB_BASIN_SAMPLES];
    uint64_t flows[TB_BASIN_SAMPLES];
    uint8_t ways[TB_BASIN_SAMPLES];
    int order[TB_TILE_SAMPLES]; /* the tile's samples, each before the one that it drains to */

    uint64_t floors[TB_BASIN_SAMPLES]; /* these are scratch */
    int waiting[TB_TILE_SAMPLES];
    uint8_t marks[TB_BASIN_SAMPLES];
};

static inline int tb_in_basin(const struct tb_basin *basin, int x, int y)
{
    return (y - basin->tile.y + 2) * TB_BASIN_SIDE + x - basin->tile.x + 2;
}

static inline int tb_way_step(int way)
{
    return tb_way_y[way] * TB_BASIN_SIDE + tb_way_x[way];
}

/* Finds the levels, from those of the neighbours' rims. */
bool tb_flood_basin(struct tb_basin *basin, const struct tb_rims *rims, struct tb_error *err);

/* Then finds the ways, the order and the flows, with the inflows if `rims` is not NULL. */
void tb_drain_basin(struct tb_basin *basin, const struct tb_rims *rims);

#endif
