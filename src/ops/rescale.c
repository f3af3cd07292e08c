#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

struct rescaling {
    double scale, offset, neutral;
};

static bool fill(struct tb_work *work)
{
    const struct rescaling *rule = work->params;
    float *values = work->out, neutral = (float)rule->neutral;
    if (!tb_read_input(work, 0, work->area, 0, values))
        return false;
    if (rule->scale != 1 || rule->offset != 0)
        TB_BEST(tb_scale_floats, values, work->count, rule->scale, rule->offset);
    for (size_t i = 0; !isnan(neutral) && i < work->count; i++)
        values[i] = isfinite(values[i]) ? values[i] : neutral;
    return true;
}

static const struct tb_op op = {"the scale, the offset or what voids become", .fill = fill};

struct tb_node *tb_rescale(struct tb_node *values, double scale, double offset, float neutral,
                           struct tb_error *err)
{
    struct rescaling rule = {scale, offset, neutral};
    return tb_node_new(&op, tb_shape_like(values, 1, TB_CELL_F32), TB_INPUTS(values),
                       TB_PARAMS(rule), err);
}
