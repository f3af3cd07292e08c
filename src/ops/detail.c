/* Noise that is never steep enough to undo the slope that it lies on. So it digs next to no pits,
 * and level water stays level. */
#include "ops/landscape.h"

#include "graph/work.h"

#include <math.h>

enum { HEIGHTS, NOISE };
enum { TRIAL_SIDE = 64, WIDEST_REACH = 32 };
static const double MOST_STEEPNESS = 0.4; /* the noise's usual slope, as a share of the ground's */

struct detail {
    double deviation, cell;
    double per_rise; /* the deviation that ground allows, for each metre that it rises a sample */
};

/* The root mean square of the noise's rise over one sample, uphill, in rows that lie far apart. */
static bool find_usual_rise(const struct tb_landscape *noise, double *rise, struct tb_error *err)
{
    struct tb_node *node = tb_landscape_heights(noise, (struct tb_size){1, 1}, NULL, err);
    float row[TRIAL_SIDE + 1];
    double squares = 0;
    bool ok = node;
    for (int y = 0; ok && y < TRIAL_SIDE; y++) {
        ok = tb_read(node, (struct tb_rect){0, y * 7919, TRIAL_SIDE + 1, 1}, 0, row, err);
        for (int x = 0; ok && x < TRIAL_SIDE; x++)
            squares += (row[x + 1] - row[x]) * (row[x + 1] - row[x]);
    }
    tb_node_close(node);
    *rise = sqrt(2 * squares) / TRIAL_SIDE;
    return ok;
}

static int reach_of(const struct detail *detail)
{
    return (int)TB_CLAMP(detail->cell / 4, 1, WIDEST_REACH);
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    return tb_rect_grow(area, input == HEIGHTS ? reach_of(node->params) : 0);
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
    struct tb_rect area = work->area, wide = needs(work->node, HEIGHTS, area);
    const float *heights = tb_window(work, HEIGHTS, 0);
    if (!heights || !tb_read_input(work, NOISE, area, 0, work->out))
        return false;
    ptrdiff_t reach = reach_of(detail);
    float *row = work->out, per_rise = (float)(detail->per_rise / (double)reach);
    for (int y = area.y; y < area.y + area.height; y++, row += area.width) {
        const float *at = heights + tb_index_in(wide, area.x, y);
        for (int x = 0; x < area.width; x++) {
            float east = rise_at(at + x, reach), south = rise_at(at + x, reach * wide.width);
            float allowed = per_rise * sqrtf(east * east + south * south);
            row[x] = at[x] + TB_MIN((float)detail->deviation, allowed) * row[x];
        }
    }
    return true;
}

static const struct tb_op op = {"--detail or its seed", needs, .fill = fill};

struct tb_node *tb_add_detail(struct tb_node *heights, const struct tb_georef *place, double cell,
                              double deviation, int seed, struct tb_error *err)
{
    struct tb_landscape noise = {0};
    double rise;
    tb_list_octaves(&noise.octaves, TB_RELIEF_VALUE, seed, fmax(cell, 2));
    if (!find_usual_rise(&noise, &rise, err)) {
        tb_node_close(heights);
        return NULL;
    }
    struct detail detail = {deviation, cell, MOST_STEEPNESS / rise};
    struct tb_shape shape = tb_shape_of(heights);
    tb_georef_origin(place, noise.origin);
    struct tb_node *bumps =
        tb_landscape_heights(&noise, (struct tb_size){shape.width, shape.height}, NULL, err);
    return tb_node_new(&op, shape, TB_INPUTS(heights, bumps), TB_PARAMS(detail), err);
}
