#include "ops/nested.h"

#include "graph/work.h"

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)node, (void)input;
    return (struct tb_rect){2 * area.x, 2 * area.y, 2 * area.width - 1, 2 * area.height - 1};
}

static bool fill(struct tb_work *work)
{
    const uint32_t *finer = tb_window(work, 0, 0);
    uint32_t *thinned = work->out;
    size_t width = work->area.width;
    for (size_t y = 0; finer && y < (size_t)work->area.height; y++)
        for (size_t x = 0; x < width; x++)
            *thinned++ = finer[2 * (y * (2 * width - 1) + x)];
    return finer;
}

static const struct tb_op op = {"the size of what is thinned", needs, .fill = fill};

struct tb_node *tb_thin(struct tb_node *input, struct tb_error *err)
{
    return tb_node_new(&op, tb_coarser_shape(tb_shape_of(input)), TB_INPUTS(input), TB_NO_PARAMS,
                       err);
}
