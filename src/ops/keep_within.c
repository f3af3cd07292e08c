#include "ops/ops.h"

#include "graph/work.h"

struct height_limits {
    double low, high, otherwise;
};

static bool fill(struct tb_work *work)
{
    const struct height_limits *limits = work->params;
    float *heights = work->out;
    if (!tb_read_input(work, 0, work->area, 0, heights))
        return false;
    for (size_t i = 0; i < work->count; i++)
        if (!(heights[i] > limits->low && heights[i] < limits->high))
            heights[i] = (float)limits->otherwise;
    return true;
}

static const struct tb_op op = {"which heights are plausible", .fill = fill};

struct tb_node *tb_keep_within(struct tb_node *heights, double low, double high, float otherwise,
                               struct tb_error *err)
{
    struct height_limits limits = {low, high, otherwise};
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(limits), err);
}
