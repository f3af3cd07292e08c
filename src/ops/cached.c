#include "ops/cached.h"

#include "graph/cache.h"
#include "graph/work.h"

static bool decode(void *context, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    const struct tb_node *node = context;
    const struct tb_rect *held = node->params;
    return tb_read(node->inputs[0], tb_rect_move(block, held->x, held->y), band, planes, err);
}

static bool fill(struct tb_work *work)
{
    const struct tb_rect *held = work->params;
    if (!tb_rect_holds(*held, work->area))
        return tb_read_input(work, 0, work->area, work->band, work->out);
    return tb_blocks_read((struct tb_blocks *)work->node->state,
                          tb_rect_move(work->area, -held->x, -held->y), work->band, work->out,
                          work->area.width, work->err);
}

static void close_blocks(void *blocks)
{
    tb_blocks_close(blocks);
}

static const struct tb_op op = {"the terrain's size", .fill = fill, .by_band = true,
                                .close = close_blocks};

struct tb_node *tb_cached(const struct tb_run *run, struct tb_node *input, int margin,
                          struct tb_error *err)
{
    struct tb_shape shape = tb_shape_of(input);
    struct tb_rect held = tb_rect_grow(tb_bounds(shape), margin);
    struct tb_node *node = tb_node_new(&op, shape, TB_INPUTS(input), TB_PARAMS(held), err);
    if (!node)
        return NULL;
    shape.width = held.width;
    shape.height = held.height;
    size_t row = (size_t)held.width * shape.bands * tb_cell_size(shape.cell);
    struct tb_blocks *blocks =
        tb_blocks_open(&(struct tb_block_source){run, "the terrain", shape, TB_TILE, TB_TILE, true,
                                                 .quota = row * 2 * (margin + TB_TILE),
                                                 .decode = decode, .context = node},
                       err);
    if (blocks)
        return tb_with_state(node, blocks);
    tb_node_close(node);
    return NULL;
}
