#include "ops/tint.h"

#include "graph/work.h"

#include <string.h>

enum { CHANNELS = 3 };

static bool fill(struct tb_work *work)
{
    const uint8_t *colors = work->params;
    const struct tb_node *input = work->node->inputs[0];
    size_t count = work->count;
    uint8_t *weights = tb_borrow(work, count, 1), *out = work->out;
    uint16_t *sums = tb_borrow(work, CHANNELS * count, sizeof *sums);
    if (!weights || !sums)
        return false;
    memset(sums, 0, CHANNELS * count * sizeof *sums);
    for (int layer = 0; layer < input->shape.bands; layer++) {
        if (tb_is_zero(input, work->area, layer))
            continue;
        if (!tb_read_input(work, 0, work->area, layer, weights))
            return false;
        for (int channel = 0; channel < CHANNELS; channel++)
            for (size_t i = 0; i < count; i++)
                sums[channel * count + i] += weights[i] * colors[CHANNELS * layer + channel];
    }
    for (size_t i = 0; i < CHANNELS * count; i++)
        out[i] = (sums[i] + 127) / 255;
    return true;
}

static const struct tb_op op = {"the layers' tints", .fill = fill};

struct tb_node *tb_tint(struct tb_node *weights, const uint8_t *colors, struct tb_error *err)
{
    struct tb_params params = {colors, (size_t)CHANNELS * tb_shape_of(weights).bands};
    return tb_node_new(&op, tb_shape_like(weights, CHANNELS, TB_CELL_U8), TB_INPUTS(weights),
                       params, err);
}
