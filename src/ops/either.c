#include "ops/ops.h"

#include "graph/work.h"

static bool fill(struct tb_work *work)
{
    const uint8_t *first = tb_window(work, 0, 0), *second = first ? tb_window(work, 1, 0) : NULL;
    for (size_t i = 0; second && i < work->count; i++)
        ((uint8_t *)work->out)[i] = first[i] | second[i];
    return second;
}

static const struct tb_op op = {"the number of maps of flags", .fill = fill};

struct tb_node *tb_either(struct tb_node *flags, struct tb_node *others, struct tb_error *err)
{
    return tb_node_new(&op, tb_shape_of(flags), TB_INPUTS(flags, others), TB_NO_PARAMS, err);
}
