#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

struct flag_values {
    uint8_t for_set, for_void;
};

static bool fill(struct tb_work *work)
{
    const struct flag_values rule = *(const struct flag_values *)work->params;
    const void *samples = tb_window(work, 0, 0);
    const uint8_t *bytes = samples;
    const float *values = samples;
    uint8_t *flags = work->out;
    if (samples && work->node->inputs[0]->shape.cell == TB_CELL_U8)
        for (size_t i = 0, count = work->count; i < count; i++)
            flags[i] = bytes[i] ? rule.for_set : 0;
    else if (samples)
        for (size_t i = 0, count = work->count; i < count; i++)
            flags[i] = isnan(values[i]) ? rule.for_void : values[i] != 0 ? rule.for_set : 0;
    return samples;
}

static const struct tb_op op = {"what sets a flag", .fill = fill};

struct tb_node *tb_flags(struct tb_node *values, uint8_t for_set, uint8_t for_void,
                         struct tb_error *err)
{
    struct flag_values rule = {for_set, for_void};
    return tb_node_new(&op, tb_shape_like(values, 1, TB_CELL_U8), TB_INPUTS(values),
                       TB_PARAMS(rule), err);
}
