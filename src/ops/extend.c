/* Past the ground's end, samples are mirrored through the last one, so a slope carries straight on.
 */
#include "ops/ops.h"

#include "graph/work.h"

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    struct tb_rect ground = tb_ground_of(node->inputs[input]);
    int right = area.x + area.width, ground_right = ground.x + ground.width;
    int bottom = area.y + area.height, ground_bottom = ground.y + ground.height;
    int x = TB_MIN(area.x, 2 * ground_right - 1 - right),
        y = TB_MIN(area.y, 2 * ground_bottom - 1 - bottom);
    right = TB_MAX(right, 2 * ground.x + 1 - area.x);
    bottom = TB_MAX(bottom, 2 * ground.y + 1 - area.y);
    return (struct tb_rect){x, y, right - x, bottom - y};
}

static void extend(float *line, ptrdiff_t step, int first, int last, int length)
{
    for (int i = 0; i < first; i++)
        line[i * step] = 2 * line[first * step] - line[TB_MIN(2 * first - i, last) * step];
    for (int i = last + 1; i < length; i++)
        line[i * step] = 2 * line[last * step] - line[TB_MAX(2 * last - i, first) * step];
}

static bool fill(struct tb_work *work)
{
    struct tb_rect ground = tb_ground_of(work->node->inputs[0]),
                   wide = needs(work->node, 0, work->area);
    if (tb_rect_holds(ground, work->area))
        return tb_read_input(work, 0, work->area, 0, work->out);
    struct tb_rect real = tb_rect_move(tb_rect_meet(wide, ground), -wide.x, -wide.y);
    float *samples = tb_window(work, 0, 0);
    if (!samples)
        return false;
    for (int y = real.y; y < real.y + real.height; y++)
        extend(samples + (size_t)y * wide.width, 1, real.x, real.x + real.width - 1, wide.width);
    for (int x = 0; x < wide.width; x++)
        extend(samples + x, wide.width, real.y, real.y + real.height - 1, wide.height);
    tb_copy_rect(work->out, work->area, samples, wide, work->area, sizeof *samples);
    return true;
}

static const struct tb_op op = {"the edge of the ground", needs, .fill = fill};

struct tb_node *tb_extend(struct tb_node *heights, struct tb_error *err)
{
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_NO_PARAMS, err);
}
