#include "ops/ops.h"

#include "graph/effort.h"
#include "graph/work.h"

#include <math.h>

enum { GIVEN, START };

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    const int *rounds = node->params;
    return tb_rect_meet(tb_rect_grow(area, *rounds), node->reach);
}

/* One round of damped Jacobi. A neighbour past the map's edge is the sample itself. */
static void relax(float *restrict to, const float *restrict from, const float *restrict given,
                  int width, int height)
{
    for (int y = 0; y < height; y++) {
        size_t row = (size_t)y * width;
        const float *here = from + row, *above = y > 0 ? here - width : here;
        const float *below = y + 1 < height ? here + width : here;
        TB_BEST(tb_relax_row, to + row, here, above, below, given + row, width);
    }
}

static bool fill(struct tb_work *work)
{
    const int *rounds = work->params;
    struct tb_survey survey;
    if (!tb_read_input(work, GIVEN, work->area, 0, work->out))
        return false;
    TB_BEST(tb_survey_floats, &survey, work->out, work->count);
    if (survey.voids == 0)
        return true;
    struct tb_rect window = needs(work->node, GIVEN, work->area);
    float *given = tb_window(work, GIVEN, 0), *now = given ? tb_window(work, START, 0) : NULL;
    float *next = now ? tb_borrow(work, tb_area(window), sizeof *next) : NULL;
    if (!next)
        return false;
    for (size_t i = 0; i < tb_area(window); i++)
        now[i] = isnan(given[i]) ? now[i] : given[i];
    for (int round = 0; round < *rounds; round += 2) {
        relax(next, now, given, window.width, window.height);
        relax(now, next, given, window.width, window.height);
    }
    tb_copy_rect(work->out, work->area, now, window, work->area, sizeof *now);
    return true;
}

/* Its work is where the heights have nothing. */
static double detail(const struct tb_node *node, struct tb_rect area)
{
    return 1 - tb_detail(node->inputs[GIVEN], area);
}

static const struct tb_op op = {"the filling of voids", needs, .fill = fill, .detail = detail};

struct tb_node *tb_relax_voids(struct tb_node *heights, struct tb_node *halved, int rounds,
                               struct tb_error *err)
{
    struct tb_shape shape = tb_shape_of(heights);
    struct tb_axis doubling = {-0.25, 0.5};
    struct tb_node *start = tb_resample(halved, (struct tb_size){shape.width, shape.height},
                                        doubling, doubling, TB_LINEAR, err);
    return tb_limit(tb_node_new(&op, shape, TB_INPUTS(heights, start), TB_PARAMS(rounds), err),
                    tb_bounds(shape), TB_VOID_BEYOND);
}
