/* Each sample takes the most of the flows round it, each faded by its distance. The fading is close
 * to a Gaussian, which is round although it is done across and then down. */
#include "ops/ops.h"

#include "graph/work.h"

#include <string.h>

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    return tb_rect_grow(area, *(const int *)node->params);
}

static void widen_row(float *restrict widened, const float *restrict flows, int count, int reach,
                      ptrdiff_t step)
{
    memset(widened, 0, count * sizeof *widened);
    for (int i = -reach; i <= reach; i++) {
        float away = (float)i / (float)(reach + 1), share = 1 - 0.5F * away * away;
        for (int squarings = 0; squarings < 4; squarings++)
            share *= share;
        for (int x = 0; x < count; x++)
            widened[x] = TB_MAX(share * flows[x + i * step], widened[x]);
    }
}

static bool fill(struct tb_work *work)
{
    int reach = *(const int *)work->params;
    size_t width = work->area.width, pitch = width + 2 * (size_t)reach,
           rows = work->area.height + 2 * reach;
    const float *flows = tb_window(work, 0, 0);
    float *across = flows ? tb_borrow(work, rows * width, sizeof *across) : NULL;
    for (size_t y = 0; across && y < rows; y++)
        widen_row(across + y * width, flows + y * pitch + reach, (int)width, reach, 1);
    for (size_t y = 0; across && y < (size_t)work->area.height; y++)
        widen_row((float *)work->out + y * width, across + (y + reach) * width, (int)width, reach,
                  (ptrdiff_t)width);
    return across;
}

static const struct tb_op op = {"the width of streams", needs, .fill = fill};

struct tb_node *tb_widen_streams(struct tb_node *flow, int reach, struct tb_error *err)
{
    return tb_node_new(&op, tb_shape_of(flow), TB_INPUTS(flow), TB_PARAMS(reach), err);
}
