/* Noise that is never steep enough to undo the slope that it lies on. So it digs next to no pits,
 * and level water stays level. */
#include "ops/landscape.h"

#include "graph/work.h"

#include <math.h>

enum { TRIAL_SIDE = 64, WIDEST_REACH = 32 };
static const double MOST_STEEPNESS = 0.4; /* the noise's usual slope, as a share of the ground's */

struct detail {
    int64_t origin[2];
    double deviation, cell, seed;
    double per_rise; /* the deviation that ground allows, for each metre that it rises a sample */
};

static struct tb_relief relief_of(const struct detail *detail)
{
    struct tb_relief relief;
    tb_relief_init(&relief, TB_RELIEF_VALUE, (int)detail->seed, fmax(detail->cell, 2));
    return relief;
}

/* The root mean square of its rise over one sample, uphill, in rows that lie far apart. */
static double usual_rise(const struct detail *detail)
{
    struct tb_relief relief = relief_of(detail);
    float row[TRIAL_SIDE + 1];
    double squares = 0;
    for (int64_t y = 0; y < TRIAL_SIDE; y++) {
        TB_BEST(tb_relief_row, &relief, 0, y * 7919, TRIAL_SIDE + 1, row);
        for (int x = 0; x < TRIAL_SIDE; x++)
            squares += (row[x + 1] - row[x]) * (row[x + 1] - row[x]);
    }
    return sqrt(2 * squares) / TRIAL_SIDE;
}

static int reach_of(const struct detail *detail)
{
    return (int)TB_CLAMP(detail->cell / 4, 1, WIDEST_REACH);
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    return tb_rect_grow(area, reach_of(node->params));
}

/* The gentler of the two sides, of those that are not void: the foot of a slope is level. */
static float rise_at(const float *at, ptrdiff_t step)
{
    float back = *at - at[-step], on = at[step] - *at;
    return back * on < 0 || isnan(fminf(back, on)) ? 0 : fminf(fabsf(back), fabsf(on));
}

static bool fill(struct tb_work *work)
{
    const struct detail *detail = work->params;
    struct tb_rect area = work->area, wide = needs(work->node, 0, area);
    struct tb_relief relief = relief_of(detail);
    const float *heights = tb_window(work, 0, 0);
    ptrdiff_t reach = reach_of(detail);
    float *row = work->out, per_rise = (float)(detail->per_rise / (double)reach);
    for (int y = area.y; heights && y < area.y + area.height; y++, row += area.width) {
        const float *at = heights + tb_index_in(wide, area.x, y);
        TB_BEST(tb_relief_row, &relief, detail->origin[0] + area.x, detail->origin[1] + y,
                area.width, row);
        for (int x = 0; x < area.width; x++) {
            float east = rise_at(at + x, reach), south = rise_at(at + x, reach * wide.width);
            float allowed = per_rise * sqrtf(east * east + south * south);
            row[x] = at[x] + TB_MIN((float)detail->deviation, allowed) * row[x];
        }
    }
    return heights;
}

static const struct tb_op op = {"--detail or its seed", needs, .fill = fill};

struct tb_node *tb_add_detail(struct tb_node *heights, const struct tb_georef *place, double cell,
                              double deviation, int seed, struct tb_error *err)
{
    struct detail detail = {.deviation = deviation, .cell = cell, .seed = seed};
    detail.per_rise = MOST_STEEPNESS / usual_rise(&detail);
    tb_georef_origin(place, detail.origin);
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(detail), err);
}
