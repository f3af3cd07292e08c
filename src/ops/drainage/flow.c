/* Settling the tiles' rims. Levels are flooded from tile to tile until none falls any more, which
 * ends the same in any order. Each tile then says where water that enters it goes next, and the
 * inflows are summed along those links (Barnes, "Parallel non-divergent flow accumulation"). */
#include "ops/drainage/drainage.h"

#include "base/hash.h"
#include "base/threads.h"
#include "graph/key.h"
#include "graph/work.h"
#include "ops/drainage/basin.h"

#include <stdlib.h>

struct settling {
    struct tb_node *heights;
    struct tb_rims *rims;
    struct tb_buffer *basins; /* one for each worker */
    bool *stale;              /* for each tile */
    size_t *batch;
    size_t *onward; /* for each place of a rim: where its water enters another tile, plus 1; or 0 */
};

static struct tb_basin *flooded(const struct settling *settling, size_t tile, int worker,
                                struct tb_error *err)
{
    struct tb_basin *basin = tb_reserve(&settling->basins[worker], sizeof *basin, err);
    if (!basin)
        return NULL;
    basin->tile = tb_tile_rect(&settling->rims->shape, tile);
    bool ok = tb_read(settling->heights, basin->tile, 0, basin->heights, err) &&
              tb_flood_basin(basin, settling->rims, err);
    return ok ? basin : NULL;
}

static bool flood_tile(void *context, size_t item, int worker, struct tb_error *err)
{
    const struct settling *settling = context;
    const struct tb_rims *rims = settling->rims;
    const struct tb_basin *basin = flooded(settling, settling->batch[item], worker, err);
    if (!basin)
        return false;
    int x = basin->tile.x, y = basin->tile.y;
    do
        rims->levels[tb_rim_place(&rims->shape, x, y)] = basin->levels[tb_in_basin(basin, x, y)];
    while (tb_next_on_rim(basin->tile, &x, &y));
    return true;
}

/* Marks the tiles whose levels this one would lower. A dry sample's is as low as it can be. */
static void mark_neighbours(const struct settling *settling, size_t own)
{
    const struct tb_rims *rims = settling->rims;
    struct tb_rect tile = tb_tile_rect(&rims->shape, own);
    int x = tile.x, y = tile.y;
    do {
        uint64_t level = rims->levels[tb_rim_place(&rims->shape, x, y)];
        for (int way = 0; way < TB_WAYS; way++) {
            struct tb_rect next = {x + tb_way_x[way], y + tb_way_y[way], 1, 1};
            if (tb_rect_holds(tile, next) || !tb_rect_holds(tb_bounds(rims->shape), next))
                continue;
            size_t place = tb_rim_place(&rims->shape, next.x, next.y);
            settling->stale[place / TB_RIM] |= (rims->levels[place] & TB_LEVEL_DISTANCE) != 0 &&
                                               tb_level_beyond(level, way) < rims->levels[place];
        }
    } while (tb_next_on_rim(tile, &x, &y));
}

/* A batch is every other tile of every other row, so none reads a rim that another writes. */
static bool settle_levels(struct settling *settling, int jobs, struct tb_error *err)
{
    const struct tb_shape *shape = &settling->rims->shape;
    size_t tiles = tb_tile_count(shape), across = tb_tiles_across(shape);
    memset(settling->rims->levels, 0xff, tiles * TB_RIM * sizeof(uint64_t));
    for (size_t i = 0; i < tiles; i++)
        settling->stale[i] = i < across || i + across >= tiles || (i + 1) % across < 2;
    for (size_t turn = 0, idle = 0; idle < 4; turn++) {
        size_t count = 0;
        for (size_t i = 0; i < tiles; i++)
            if (settling->stale[i] && i % across % 2 + i / across % 2 * 2 == turn % 4)
                settling->stale[settling->batch[count++] = i] = false;
        if (count > 0 && !tb_parallel(jobs, count, flood_tile, settling, err))
            return false;
        for (size_t i = 0; i < count; i++)
            mark_neighbours(settling, settling->batch[i]);
        idle = count > 0 ? 0 : idle + 1;
    }
    return true;
}

/* Notes each rim's links, and leaves in its inflows, for now, what it sends straight out. */
static bool link_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    const struct settling *settling = context;
    const struct tb_shape *shape = &settling->rims->shape;
    struct tb_basin *basin = flooded(settling, tile, worker, err);
    if (!basin)
        return false;
    tb_drain_basin(basin, NULL);
    uint64_t *exits = basin->levels;
    struct tb_rect rect = basin->tile;
    for (int i = (int)tb_area(rect) - 1; i >= 0; i--) {
        int at = basin->order[i], way = basin->ways[at];
        int to = way == TB_NO_WAY ? at : at + tb_way_step(way);
        int x = rect.x + to % TB_BASIN_SIDE - 2, y = rect.y + to / TB_BASIN_SIDE - 2;
        bool leaves = !tb_rect_holds(rect, (struct tb_rect){x, y, 1, 1});
        exits[at] = leaves ? tb_rim_place(shape, x, y) + 1 : to == at ? 0 : exits[to];
        basin->flows[at] *= leaves;
    }
    int x = rect.x, y = rect.y;
    do {
        settling->onward[tb_rim_place(shape, x, y)] = exits[tb_in_basin(basin, x, y)];
        settling->rims->inflows[tb_rim_place(shape, x, y)] = basin->flows[tb_in_basin(basin, x, y)];
    } while (tb_next_on_rim(rect, &x, &y));
    return true;
}

static bool sum_inflows(const struct settling *settling, struct tb_error *err)
{
    size_t places = tb_tile_count(&settling->rims->shape) * TB_RIM;
    const size_t *onward = settling->onward;
    uint64_t *sent = settling->rims->inflows, *inflows = tb_alloc(places, sizeof *inflows, err);
    int16_t *feeders = inflows ? tb_alloc(places, sizeof *feeders, err) : NULL;
    bool ok = feeders;
    for (size_t i = 0; ok && i < places; i++)
        if (onward[i])
            feeders[onward[i] - 1]++;
    for (size_t i = 0; ok && i < places; i++)
        for (size_t at = i; feeders[at] == 0 && onward[at]; at = onward[at] - 1) {
            feeders[at] = -1;
            inflows[onward[at] - 1] += sent[at] + inflows[at];
            feeders[onward[at] - 1]--;
        }
    settling->rims->inflows = inflows;
    free(sent);
    free(feeders);
    return ok;
}

void tb_rims_free(struct tb_rims *rims)
{
    if (!rims)
        return;
    free(rims->levels);
    free(rims->inflows);
    free(rims);
}

struct tb_rims *tb_rims_new(struct tb_shape shape, struct tb_error *err)
{
    size_t places = tb_tile_count(&shape) * TB_RIM;
    struct tb_rims *rims = tb_alloc(1, sizeof *rims, err);
    if (!rims)
        return NULL;
    rims->shape = shape;
    if ((rims->levels = tb_alloc(places, sizeof *rims->levels, err)) &&
        (rims->inflows = tb_alloc(places, sizeof *rims->inflows, err)))
        return rims;
    tb_rims_free(rims);
    return NULL;
}

struct tb_rims *tb_settle_rims(struct tb_node *heights, int jobs, struct tb_error *err)
{
    size_t tiles = tb_tile_count(&heights->shape);
    struct settling settling = {heights, .rims = tb_rims_new(heights->shape, err)};
    bool ok = settling.rims && (settling.basins = tb_alloc(jobs, sizeof *settling.basins, err)) &&
              (settling.stale = tb_alloc(tiles, sizeof *settling.stale, err)) &&
              (settling.batch = tb_alloc(tiles, sizeof *settling.batch, err)) &&
              (settling.onward = tb_alloc(tiles * TB_RIM, sizeof *settling.onward, err)) &&
              settle_levels(&settling, jobs, err) &&
              tb_parallel(jobs, tiles, link_tile, &settling, err) && sum_inflows(&settling, err);
    for (int i = 0; settling.basins && i < jobs; i++)
        free(settling.basins[i].data);
    free(settling.basins);
    free(settling.stale);
    free(settling.batch);
    free(settling.onward);
    if (ok)
        return settling.rims;
    tb_rims_free(settling.rims);
    return NULL;
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    struct tb_rect tiles = tb_tiles_under(area);
    return tb_rect_meet((struct tb_rect){tiles.x * TB_TILE, tiles.y * TB_TILE,
                                         tiles.width * TB_TILE, tiles.height * TB_TILE},
                        tb_bounds(node->shape));
}

static bool fill(struct tb_work *work)
{
    const struct tb_rims *rims = work->node->state;
    struct tb_rect all = needs(work->node, 0, work->area);
    struct tb_basin *basin = tb_borrow(work, 1, sizeof *basin);
    for (int top = all.y; basin && top < all.y + all.height; top += TB_TILE)
        for (int left = all.x; left < all.x + all.width; left += TB_TILE) {
            basin->tile = tb_rect_meet((struct tb_rect){left, top, TB_TILE, TB_TILE}, all);
            if (!tb_read_input(work, 0, basin->tile, 0, basin->heights) ||
                !tb_flood_basin(basin, rims, work->err))
                return false;
            tb_drain_basin(basin, rims);
            struct tb_rect part = tb_rect_meet(basin->tile, work->area);
            for (int y = part.y; y < part.y + part.height; y++)
                for (int x = part.x; x < part.x + part.width; x++)
                    ((float *)work->out)[tb_index_in(work->area, x, y)] =
                        (float)basin->flows[tb_in_basin(basin, x, y)];
        }
    return basin;
}

/* The tiles' own heights, the levels round them, and what flows into them. */
static uint64_t content(const struct tb_node *node, struct tb_rect area)
{
    const struct tb_rims *rims = node->state;
    struct tb_rect all = needs(node, 0, area), around = tb_rect_grow(all, 1);
    uint64_t key = tb_key(node->inputs[0], all, NULL);
    if (key == TB_NO_KEY)
        return key;
    int x = around.x, y = around.y;
    do
        if (tb_rect_holds(tb_bounds(rims->shape), (struct tb_rect){x, y, 1, 1}))
            key = tb_hash(&rims->levels[tb_rim_place(&rims->shape, x, y)], sizeof key, key);
    while (tb_next_on_rim(around, &x, &y));
    for (y = all.y; y < all.y + all.height; y += TB_TILE)
        for (x = all.x; x < all.x + all.width; x += TB_TILE)
            key =
                tb_hash(&rims->inflows[tb_rim_place(&rims->shape, x, y)], TB_RIM * sizeof key, key);
    return key;
}

static void close_rims(void *rims)
{
    tb_rims_free(rims);
}

static const struct tb_op op = {"the drainage", needs, fill, .content = content,
                                .close = close_rims};

struct tb_node *tb_flow(struct tb_node *heights, struct tb_rims *rims, struct tb_error *err)
{
    struct tb_node *node =
        tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_NO_PARAMS, err);
    if (node && rims)
        return tb_limit(tb_with_state(node, rims), tb_bounds(node->shape), TB_REPEATS);
    tb_node_close(node);
    tb_rims_free(rims);
    return NULL;
}
