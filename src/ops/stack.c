#include "ops/ops.h"

#include "graph/work.h"

static bool fill(struct tb_work *work)
{
    const int *bands = work->params;
    return tb_read_input(work, work->band, work->area, bands[work->band], work->out);
}

static const struct tb_op op = {"the choice of bands", .fill = fill, .by_band = true};

struct tb_node *tb_stack(struct tb_inputs inputs, const int *bands, struct tb_error *err)
{
    const struct tb_node *first = inputs.nodes[0];
    return tb_node_new(&op, tb_shape_like(first, inputs.count, tb_shape_of(first).cell), inputs,
                       (struct tb_params){bands, inputs.count * sizeof *bands}, err);
}

struct tb_node *tb_band(struct tb_node *input, int band, struct tb_error *err)
{
    return tb_stack(TB_INPUTS(input), &band, err);
}
