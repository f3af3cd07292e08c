/* How wide and how deep the gullies are. */
#include "ops/erode.h"

#include "graph/chain.h"
#include "kernels/gullies.h"

#include <math.h>

enum { NARROWEST_CELL = 2 };

/* From one scale to the next, until the cells would be under `least` samples wide. */
struct series {
    double narrowing, fading, least;
    double silt, most_silt; /* over the mean cut of the first scale, and of the last */
};

/* These were fitted so that real ground, shrunk and enlarged again, has the slopes that it had. The
 * first two are in the source's cells. */
static const struct series ENLARGING = {0.48, 0.55, 1.6, 1.3, 4};
static const double WIDEST_CELL = 0.68, ARM = 0.95, PER_RELIEF = 14, PER_ROUGHNESS = 1.36;

/* For tb_erode at full strength. */
static const struct series ERODING = {0.55, 0.72, 1.5, 2, 2};
static const double CELLS_IN_A_HILL = 16, ERODING_PER_RELIEF = 1.8;

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    return tb_erosion_window(node->params, area);
}

static struct tb_planes plan(struct tb_chain *chain, struct tb_link *link, enum tb_region to)
{
    struct tb_node *node = link->node;
    struct tb_planes metres =
        tb_chain_add(chain, node->inputs[0], needs(node, 0, link->area), TB_SCRATCH);
    return tb_add_erosion(chain->program, node->params, metres, link->area, to);
}

static const struct tb_op op = {"the erosion or its seed", needs, .plan = plan};

static void plan_scales(struct tb_erosion *erosion, struct series series, double widest,
                        double per_relief, double per_roughness)
{
    double cell = TB_CLAMP(widest, NARROWEST_CELL, TB_WIDEST_GULLY), share = TB_GULLY_ONE;
    do {
        erosion->scale[erosion->scales++] =
            (struct tb_gully_scale){(int32_t)lround(cell), (int32_t)lround(per_relief * share),
                                    (int32_t)lround(per_roughness * share)};
        erosion->silt =
            (int32_t)lround(16 * fmin(series.silt * TB_GULLY_ONE / share, series.most_silt));
        cell *= series.narrowing;
        share *= series.fading;
    } while (cell >= series.least && erosion->scales < TB_MOST_GULLY_SCALES);
}

struct tb_node *tb_add_gullies(struct tb_node *heights, struct tb_erosion_site site, double cell,
                               struct tb_device *device, struct tb_error *err)
{
    /* Between a source's samples roughness goes with the cube of the arm, so a short arm can stand
     * for one that is out of reach. */
    double arm = fmin(ARM * cell, TB_GULLY_UPSTREAM * TB_WIDEST_GULLY / 2.0),
           shortfall = fmin(ARM * cell / arm, 4);
    struct tb_erosion erosion = {site, -INFINITY, INFINITY, .arm = (int32_t)lround(arm)};
    plan_scales(&erosion, ENLARGING, WIDEST_CELL * cell, PER_RELIEF,
                PER_ROUGHNESS * shortfall * shortfall * shortfall);
    return tb_on_device(
        tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(erosion), err),
        device);
}

struct tb_node *tb_erode(struct tb_node *heights, struct tb_erosion_site site, double strength,
                         struct tb_erosion_limits limits, struct tb_device *device,
                         struct tb_error *err)
{
    if (!(strength > 0))
        return heights;
    struct tb_erosion erosion = {site, (float)limits.lowest, (float)limits.highest,
                                 .slump = (int32_t)lround(strength * TB_GULLY_ONE)};
    plan_scales(&erosion, ERODING, limits.hill / CELLS_IN_A_HILL, strength * ERODING_PER_RELIEF, 0);
    return tb_on_device(
        tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(erosion), err),
        device);
}
