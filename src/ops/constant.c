#include "ops/ops.h"

#include "graph/work.h"

#include <string.h>

static bool fill(struct tb_work *work)
{
    const float *value = work->params;
    if (work->node->shape.cell == TB_CELL_F32)
        tb_fill_floats(work->out, work->count, *value);
    else
        memset(work->out, (int)*value, work->count);
    return true;
}

static bool is_zero(const struct tb_node *node, struct tb_rect area, int band)
{
    (void)area, (void)band;
    return *(const float *)node->params == 0;
}

static const struct tb_op op = {"which maps there are", .fill = fill, .by_band = true,
                                .is_zero = is_zero};

struct tb_node *tb_constant(struct tb_shape shape, float value, struct tb_error *err)
{
    return tb_node_new(&op, shape, TB_NO_INPUTS, TB_PARAMS(value), err);
}
