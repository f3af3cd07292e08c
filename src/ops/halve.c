#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)node, (void)input;
    return (struct tb_rect){2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height};
}

static bool fill(struct tb_work *work)
{
    const float *finer = tb_window(work, 0, 0);
    float *halved = work->out;
    size_t pitch = 2 * (size_t)work->area.width;
    for (size_t y = 0; finer && y < (size_t)work->area.height; y++)
        for (size_t x = 0; x < pitch; x += 2) {
            const float *corner = finer + 2 * y * pitch + x;
            const float four[] = {corner[0], corner[1], corner[pitch], corner[pitch + 1]};
            double sum = 0, valid = 0;
            for (int i = 0; i < 4; i++) {
                sum += isnan(four[i]) ? 0 : four[i];
                valid += !isnan(four[i]);
            }
            *halved++ = valid > 0 ? (float)(sum / valid) : NAN;
        }
    return finer;
}

static const struct tb_op op = {"the size of what is halved", needs, .fill = fill};

struct tb_node *tb_halve(struct tb_node *heights, struct tb_error *err)
{
    struct tb_shape shape = tb_shape_of(heights);
    shape.width = (shape.width + 1) / 2;
    shape.height = (shape.height + 1) / 2;
    return tb_node_new(&op, shape, TB_INPUTS(heights), TB_NO_PARAMS, err);
}
