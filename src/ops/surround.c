#include "ops/ops.h"

#include "graph/work.h"

enum { INNER, OUTER };

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    struct tb_rect bounds = tb_bounds(node->shape);
    if (input == INNER)
        return tb_rect_meet(area, bounds);
    return tb_rect_holds(bounds, area) ? (struct tb_rect){0} : area;
}

static bool paste(struct tb_work *work, int input, struct tb_rect part)
{
    struct tb_shape shape = work->node->shape;
    size_t size = tb_cell_size(shape.cell), bands = work->band == TB_ALL_BANDS ? shape.bands : 1;
    part = tb_rect_meet(part, work->area);
    char *planes = tb_borrow(work, bands * tb_area(part), size);
    if (!planes || !tb_read_input(work, input, part, work->band, planes))
        return false;
    for (size_t i = 0; tb_area(part) > 0 && i < bands; i++)
        tb_copy_rect((char *)work->out + i * work->count * size, work->area,
                     planes + i * tb_area(part) * size, part, part, size);
    return true;
}

/* The outer input is asked only for what lies outside, since it may be dear to make. */
static bool fill(struct tb_work *work)
{
    struct tb_rect own = tb_bounds(work->node->shape), all = work->node->reach;
    if (tb_rect_holds(own, work->area))
        return tb_read_input(work, INNER, work->area, work->band, work->out);
    return paste(work, INNER, own) &&
           paste(work, OUTER, (struct tb_rect){all.x, all.y, all.width, -all.y}) &&
           paste(work, OUTER, (struct tb_rect){all.x, 0, -all.x, own.height}) &&
           paste(work, OUTER, (struct tb_rect){own.width, 0, all.width, own.height}) &&
           paste(work, OUTER, (struct tb_rect){all.x, own.height, all.width, all.height});
}

static const struct tb_op op = {"the ground round the terrain", needs, fill, .passes_bands = true,
                                .keeps_zero = true};

struct tb_node *tb_surround(struct tb_node *inner, struct tb_node *outer, struct tb_rect reach,
                            struct tb_error *err)
{
    return tb_limit(
        tb_node_new(&op, tb_shape_of(inner), TB_INPUTS(inner, outer), TB_NO_PARAMS, err), reach,
        TB_REPEATS);
}
