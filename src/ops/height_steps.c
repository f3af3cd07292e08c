#include "ops/ops.h"

#include "graph/work.h"
#include "kernels/heights.h"

static bool fill(struct tb_work *work)
{
    const double *range = work->params;
    const float *metres = tb_window(work, 0, 0);
    if (metres)
        TB_BEST(tb_quantise_heights, work->out, metres, work->count, range[0], range[1]);
    return metres;
}

static const struct tb_op op = {"the height range", .fill = fill};

struct tb_node *tb_height_steps(struct tb_node *heights, double low, double high,
                                struct tb_error *err)
{
    const double range[] = {low, high};
    return tb_node_new(&op, tb_shape_like(heights, 1, TB_CELL_U16), TB_INPUTS(heights),
                       TB_PARAMS(range), err);
}
