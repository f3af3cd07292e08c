#include "ops/ops.h"

#include "graph/work.h"
#include "kernels/heights.h"

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)node, (void)input;
    return tb_rect_grow(area, 1);
}

static bool fill(struct tb_work *work)
{
    const float *spacing = work->params;
    struct tb_rect area = work->area, ground = work->node->reach;
    float *metres = tb_window(work, 0, 0);
    uint8_t *east = work->out;
    if (!metres)
        return false;
    tb_extend_slopes(metres, tb_rect_move(tb_rect_grow(area, 1), -ground.x, -ground.y),
                     ground.width, ground.height);
    TB_BEST(tb_height_normals, east, east + work->count, metres, area.width, area.height, *spacing);
    return true;
}

static const struct tb_op op = {"the spacing", needs, .fill = fill};

struct tb_node *tb_normals(struct tb_node *heights, double spacing, struct tb_error *err)
{
    float metres = (float)spacing;
    struct tb_rect ground = tb_ground_of(heights);
    return tb_limit(tb_node_new(&op, tb_shape_like(heights, 2, TB_CELL_U8), TB_INPUTS(heights),
                                TB_PARAMS(metres), err),
                    ground, TB_REPEATS);
}
