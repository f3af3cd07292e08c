#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>
#include <string.h>

struct numbering {
    double nodata;
    int64_t is_signed;
};

static bool fill(struct tb_work *work)
{
    const struct numbering *rule = work->params;
    bool floats = work->node->inputs[0]->shape.cell == TB_CELL_F32;
    uint32_t *numbers = work->out;
    uint64_t strays = false;
    if (!tb_read_input(work, 0, work->area, 0, numbers))
        return false;
    for (size_t i = 0; i < work->count; i++) {
        float narrow;
        memcpy(&narrow, &numbers[i], sizeof narrow);
        double value = floats ? narrow : rule->is_signed ? (double)(int32_t)numbers[i] : numbers[i];
        value = isnan(value) || value == rule->nodata ? 0 : value;
        numbers[i] = (uint32_t)TB_CLAMP(rint(value), 0, UINT32_MAX);
        strays |= numbers[i] != value;
    }
    if (strays)
        tb_report(work, &strays);
    return true;
}

static const struct tb_op op = {"the type of a custom map", .fill = fill,
                                .fact_size = sizeof(uint64_t), .merge = tb_merge_flags};

struct tb_node *tb_whole_numbers(struct tb_node *values, enum tb_cell cell, double nodata,
                                 struct tb_error *err)
{
    struct numbering rule = {nodata, cell == TB_CELL_I32};
    return tb_node_new(&op, tb_shape_like(values, 1, TB_CELL_U32), TB_INPUTS(values),
                       TB_PARAMS(rule), err);
}
