#include "ops/drainage/drainage.h"

#include "graph/work.h"
#include "kernels/measures.h"
#include "ops/ops.h"

enum { HEIGHTS, FLOW };

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)node;
    return tb_rect_grow(area, input == HEIGHTS);
}

static bool fill(struct tb_work *work)
{
    const double *spacing = work->params;
    struct tb_rect area = work->area, wide = tb_rect_grow(area, 1);
    float *metres = tb_window(work, HEIGHTS, 0), *flow = work->out;
    if (!metres || !tb_read_input(work, FLOW, area, 0, flow))
        return false;
    float cell = (float)(*spacing * *spacing), per_run = 1 / (2 * (float)*spacing);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++, flow++) {
            const float *at = metres + tb_index_in(wide, x, y);
            *flow = tb_wetness_at(*flow * cell, (float)*spacing, (at[1] - at[-1]) * per_run,
                                  (at[wide.width] - at[-wide.width]) * per_run);
        }
    return true;
}

static const struct tb_op op = {"the spacing under the water", needs, .fill = fill};

struct tb_node *tb_wetness(struct tb_node *heights, struct tb_node *flow, double spacing,
                           struct tb_error *err)
{
    struct tb_shape shape = tb_shape_of(heights);
    return tb_limit(
        tb_node_new(&op, shape, TB_INPUTS(tb_extend(heights, err), flow), TB_PARAMS(spacing), err),
        tb_bounds(shape), TB_REPEATS);
}
