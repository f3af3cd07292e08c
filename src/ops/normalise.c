#include "ops/ops.h"

#include "graph/work.h"
#include "kernels/shares.h"

static bool fill(struct tb_work *work)
{
    if (!tb_read_input(work, 0, work->area, TB_ALL_BANDS, work->out))
        return false;
    tb_normalise_weights(work->out, work->count, work->count, work->node->shape.bands);
    return true;
}

static const struct tb_op op = {"the number of layers", .fill = fill, .keeps_zero = true};

struct tb_node *tb_normalise(struct tb_node *weights, struct tb_error *err)
{
    return tb_node_new(&op, tb_shape_of(weights), TB_INPUTS(weights), TB_NO_PARAMS, err);
}
