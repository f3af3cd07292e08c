#include "ops/drainage/drainage.h"

#include "graph/work.h"
#include "kernels/heights.h"
#include "kernels/paint.h"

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
    struct tb_rect ground = tb_ground_of(work->node->inputs[HEIGHTS]);
    float *metres = tb_window(work, HEIGHTS, 0), *row = work->out;
    float *east = metres ? tb_borrow(work, 2 * (size_t)area.width, sizeof *east) : NULL;
    if (!east || !tb_read_input(work, FLOW, area, 0, work->out))
        return false;
    tb_extend_slopes(metres, tb_rect_move(wide, -ground.x, -ground.y), ground.width, ground.height);
    float *south = east + area.width, cell = (float)(*spacing * *spacing);
    for (int y = area.y; y < area.y + area.height; y++, row += area.width) {
        TB_BEST(tb_paint_gradient, east, south, metres + tb_index_in(wide, area.x, y), wide.width,
                1, (float)*spacing, area.width);
        for (int x = 0; x < area.width; x++)
            row[x] = tb_wetness_at(row[x] * cell, (float)*spacing, east[x], south[x]);
    }
    return true;
}

static const struct tb_op op = {"the spacing under the water", needs, .fill = fill};

struct tb_node *tb_wetness(struct tb_node *heights, struct tb_node *flow, double spacing,
                           struct tb_error *err)
{
    struct tb_shape shape = tb_shape_of(heights);
    return tb_limit(tb_node_new(&op, shape, TB_INPUTS(heights, flow), TB_PARAMS(spacing), err),
                    tb_bounds(shape), TB_REPEATS);
}
