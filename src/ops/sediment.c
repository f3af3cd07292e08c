/* Steep ground sheds debris, which slides down the line of fall and settles where the slope eases.
 * So each sample looks back up that line: what lies there is the load that the ground above could
 * carry, less what it can carry itself. */
#include "ops/ops.h"

#include "graph/work.h"

#include <math.h>

enum { PACES = 8, LONGEST_PACE = 14 }; /* samples */

static const double RUN_OUT = 120; /* metres that debris travels */

/* Squares of slopes, as rise over run. */
static const float MOST_LOAD = 1.5F, FULL_COVER = 0.3F, RESTS_BELOW = 0.45F, SLIDES_ABOVE = 0.85F;

static int pace_of(double spacing)
{
    return (int)TB_CLAMP(RUN_OUT / PACES / spacing + 0.5, 1, LONGEST_PACE);
}

static struct tb_rect walked(double spacing, struct tb_rect area)
{
    return tb_rect_grow(area, PACES * pace_of(spacing) + 1);
}

/* Slopes are measured over about a pace, so that a pace cannot step over one. */
static int arm_of(double spacing)
{
    return (pace_of(spacing) + 1) / 2;
}

int tb_sediment_reach(double spacing)
{
    return -walked(spacing, (struct tb_rect){0}).x + arm_of(spacing);
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    return tb_rect_grow(area, tb_sediment_reach(*(const double *)node->params));
}

/* A pace uphill, in samples, and the load that the ground there can carry. */
struct climb {
    float east, south, load;
};

static struct climb climb_at(const float *at, ptrdiff_t pitch, double spacing)
{
    ptrdiff_t arm = arm_of(spacing);
    float per_run = (float)(0.5 / ((double)arm * spacing));
    float east = (at[arm] - at[-arm]) * per_run,
          south = (at[arm * pitch] - at[-arm * pitch]) * per_run;
    float square = east * east + south * south,
          scale = (float)pace_of(spacing) / (sqrtf(square) + 0.01F);
    return isfinite(square) ? (struct climb){east * scale, south * scale, TB_MIN(square, MOST_LOAD)}
                            : (struct climb){0};
}

static struct climb blend(struct climb a, struct climb b, float t)
{
    return (struct climb){a.east + (b.east - a.east) * t, a.south + (b.south - a.south) * t,
                          a.load + (b.load - a.load) * t};
}

/* The walks from a run of samples go side by side, so that one need not wait for its own last pace.
 */
static void settle(const struct climb *first, ptrdiff_t pitch, int count,
                   const float weights[PACES], float *covers)
{
    const int bias = PACES * LONGEST_PACE + 1; /* so that a cast rounds down */
    struct climb walks[TB_TILE];
    for (int i = 0; i < count; i++)
        walks[i] = (struct climb){(float)bias + first[i].east, (float)bias + first[i].south, 0};
    for (int pace = 0; pace < PACES; pace++)
        for (int i = 0; i < count; i++) {
            struct climb *walk = &walks[i];
            int x = (int)walk->east, y = (int)walk->south;
            const struct climb *near = first + i + (y - bias) * pitch + x - bias;
            float across = walk->east - (float)x;
            struct climb here =
                blend(blend(near[0], near[1], across), blend(near[pitch], near[pitch + 1], across),
                      walk->south - (float)y);
            *walk = (struct climb){walk->east + here.east, walk->south + here.south,
                                   walk->load + weights[pace] * here.load};
        }
    for (int i = 0; i < count; i++) {
        float cover = (walks[i].load - first[i].load) / FULL_COVER;
        float rests = (SLIDES_ABOVE - first[i].load) / (SLIDES_ABOVE - RESTS_BELOW);
        covers[i] = TB_CLAMP(cover, 0, 1) * TB_CLAMP(rests, 0, 1);
    }
}

/* They fall evenly to nothing at the end of the run, and sum to 1. */
static void weigh_paces(double spacing, float weights[PACES])
{
    double paces = TB_CLAMP(RUN_OUT / (pace_of(spacing) * spacing), 1, PACES), sum = 0;
    for (int i = 0; i < PACES; i++)
        sum += fmax(paces - i, 0);
    for (int i = 0; i < PACES; i++)
        weights[i] = (float)(fmax(paces - i, 0) / sum);
}

static bool fill(struct tb_work *work)
{
    double spacing = *(const double *)work->params;
    struct tb_rect area = work->area, wide = needs(work->node, 0, area),
                   ground = walked(spacing, area);
    const float *heights = tb_window(work, 0, 0);
    struct climb *climbs = heights ? tb_borrow(work, tb_area(ground), sizeof *climbs) : NULL;
    if (!climbs)
        return false;
    for (int y = ground.y; y < ground.y + ground.height; y++)
        for (int x = ground.x; x < ground.x + ground.width; x++)
            climbs[tb_index_in(ground, x, y)] =
                climb_at(heights + tb_index_in(wide, x, y), wide.width, spacing);
    float weights[PACES];
    weigh_paces(spacing, weights);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x += TB_TILE)
            settle(climbs + tb_index_in(ground, x, y), ground.width,
                   TB_MIN(TB_TILE, area.x + area.width - x), weights,
                   (float *)work->out + tb_index_in(area, x, y));
    return true;
}

static const struct tb_op op = {"the spacing under the sediment", needs, .fill = fill};

struct tb_node *tb_sediment(struct tb_node *heights, double spacing, struct tb_error *err)
{
    struct tb_shape shape = tb_shape_of(heights);
    return tb_node_new(&op, shape, TB_INPUTS(tb_extend(heights, err)), TB_PARAMS(spacing), err);
}
