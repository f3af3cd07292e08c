#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

struct byte_scale {
    float scale, for_void;
};

static bool fill(struct tb_work *work)
{
    const struct byte_scale rule = *(const struct byte_scale *)work->params;
    const float *values = tb_window(work, 0, work->band);
    uint8_t *bytes = work->out;
    uint64_t clamped = false;
    for (size_t i = 0; values && i < work->count; i++) {
        float value = isnan(values[i]) ? rule.for_void : values[i] * rule.scale + 0.5F;
        bytes[i] = (uint8_t)TB_CLAMP(value, 0, UINT8_MAX);
        clamped |= value < -1 || value > UINT8_MAX + 2;
    }
    if (clamped)
        tb_report(work, &clamped);
    return values;
}

static const struct tb_op op = {
    "the full scale of a picture", .fill = fill,           .by_band = true, .keeps_zero = true,
    .fact_size = sizeof(uint64_t), .merge = tb_merge_flags};

struct tb_node *tb_to_bytes(struct tb_node *values, float scale, uint8_t for_void,
                            struct tb_error *err)
{
    struct byte_scale rule = {scale, for_void};
    return tb_node_new(&op, tb_shape_like(values, tb_shape_of(values).bands, TB_CELL_U8),
                       TB_INPUTS(values), TB_PARAMS(rule), err);
}
