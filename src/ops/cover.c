#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

enum { MOST_INPUTS = 32 }; /* of one node; more make a tree, whose branches have their own limits */

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct tb_node *own = node->inputs[input];
    return own->edge == TB_VOID_BEYOND ? tb_rect_meet(area, own->reach) : area;
}

static void put_under(const struct tb_work *work, const float *under, struct tb_rect part)
{
    for (int y = 0; y < part.height; y++, under += part.width) {
        float *row = (float *)work->out + tb_index_in(work->area, part.x, part.y + y);
        for (int x = 0; x < part.width; x++)
            row[x] = isnan(row[x]) ? under[x] : row[x];
    }
}

static bool has_voids(const struct tb_work *work)
{
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, work->out, work->count);
    return survey.voids > 0;
}

static bool fill(struct tb_work *work)
{
    const bool *lazy = work->params;
    float *under = NULL;
    bool started = false;
    for (int i = 0; i < work->node->input_count; i++) {
        struct tb_rect part = needs(work->node, i, work->area);
        if (tb_area(part) == 0)
            continue;
        if (!started) {
            started = true;
            if (!tb_read_input(work, i, work->area, 0, work->out))
                return false;
            continue;
        }
        if (*lazy && !has_voids(work))
            break;
        under = under ? under : tb_borrow(work, work->count, sizeof *under);
        if (!under || !tb_read_input(work, i, part, 0, under))
            return false;
        put_under(work, under, part);
    }
    if (!started)
        tb_fill_floats(work->out, work->count, NAN);
    return true;
}

static const struct tb_op op = {"the layout of the mosaic", needs, .fill = fill};

struct tb_node *tb_cover(struct tb_inputs inputs, struct tb_size size, bool lazy,
                         struct tb_error *err)
{
    if (inputs.count == 1)
        return inputs.nodes[0];
    struct tb_node *branches[MOST_INPUTS];
    int each = tb_ceil_div(inputs.count, MOST_INPUTS), count = tb_ceil_div(inputs.count, each);
    struct tb_rect reach = {0};
    bool limited = true;
    for (int i = 0; i < count; i++) {
        struct tb_inputs some = {inputs.nodes + i * each, TB_MIN(each, inputs.count - i * each)};
        branches[i] = tb_cover(some, size, lazy, err);
        limited &= branches[i] && branches[i]->edge == TB_VOID_BEYOND;
        reach = limited ? tb_rect_join(reach, branches[i]->reach) : reach;
    }
    struct tb_node *node =
        tb_node_new(&op, (struct tb_shape){size.width, size.height, 1, TB_CELL_F32},
                    (struct tb_inputs){branches, count}, TB_PARAMS(lazy), err);
    return limited ? tb_limit(node, reach, TB_VOID_BEYOND) : node;
}
