#include "ops/ops.h"

#include "graph/work.h"

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    const struct tb_rect *rect = node->params;
    return tb_rect_move(area, rect->x, rect->y);
}

static bool fill(struct tb_work *work)
{
    return tb_read_input(work, 0, needs(work->node, 0, work->area), work->band, work->out);
}

static const struct tb_op op = {"the place of a crop", needs, fill, .passes_bands = true,
                                .keeps_zero = true};

struct tb_node *tb_crop(struct tb_node *input, struct tb_rect rect, struct tb_error *err)
{
    if (!input)
        return NULL;
    struct tb_shape shape = {rect.width, rect.height, input->shape.bands, input->shape.cell};
    struct tb_rect reach = tb_rect_move(input->reach, -rect.x, -rect.y);
    enum tb_edge edge = input->edge;
    struct tb_node *node = tb_node_new(&op, shape, TB_INPUTS(input), TB_PARAMS(rect), err);
    return edge == TB_ENDLESS ? node : tb_limit(node, reach, edge);
}
