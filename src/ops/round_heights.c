#include "ops/nested.h"

#include "graph/work.h"
#include "kernels/nodes.h"

static bool fill(struct tb_work *work)
{
    if (!tb_read_input(work, 0, work->area, 0, work->out))
        return false;
    TB_BEST(tb_round_to_steps, work->out, work->count, *(const double *)work->params);
    return true;
}

static const struct tb_op op = {"--max-error", .fill = fill};

struct tb_node *tb_round_heights(struct tb_node *heights, double step, struct tb_error *err)
{
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(step), err);
}
