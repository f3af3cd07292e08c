#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>
#include <string.h>

/* Each round blurs with taps this far apart, out to terraces about 32 samples wide and back. */
static const int reaches[] = {1, 2, 4, 8, 8, 4, 2, 1, 1};
enum { HALO = 31 }; /* their sum */

/* A sample with a void or an edge on one side is left alone, which keeps a slope straight. */
static void blur(float *restrict to, const float *restrict from, const float *restrict original,
                 size_t count, size_t gap, float slack)
{
    memcpy(to, from, count * sizeof *to);
    for (size_t i = gap; i + gap < count; i++) {
        float mean = 0.5F * from[i] + 0.25F * (from[i - gap] + from[i + gap]);
        to[i] = isnan(mean) ? from[i] : TB_CLAMP(mean, original[i] - slack, original[i] + slack);
    }
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)node, (void)input;
    return tb_rect_grow(area, HALO);
}

static bool fill(struct tb_work *work)
{
    const float *slack = work->params, *original = tb_window(work, 0, 0);
    struct tb_rect window = needs(work->node, 0, work->area);
    size_t count = tb_area(window);
    float *smooth = original ? tb_borrow(work, 2 * count, sizeof *smooth) : NULL;
    if (!smooth)
        return false;
    memcpy(smooth, original, count * sizeof *smooth);
    for (size_t i = 0; i < TB_COUNT(reaches); i++) {
        blur(smooth + count, smooth, original, count, reaches[i], *slack);
        blur(smooth, smooth + count, original, count, (size_t)reaches[i] * window.width, *slack);
    }
    tb_copy_rect(work->out, work->area, smooth, window, work->area, sizeof *smooth);
    return true;
}

static const struct tb_op op = {"the size of the smoothed steps", needs, .fill = fill};

struct tb_node *tb_smooth_steps(struct tb_node *heights, double step, struct tb_error *err)
{
    float slack = (float)(step / 2);
    struct tb_shape shape = tb_shape_of(heights);
    return tb_limit(tb_node_new(&op, shape, TB_INPUTS(heights), TB_PARAMS(slack), err),
                    tb_bounds(shape), TB_VOID_BEYOND);
}
