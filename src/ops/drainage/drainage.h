/* drainage.h: where water goes, over a whole terrain.
 *
 * Pits are filled to their spill level. Water then runs to the steepest of a sample's eight
 * neighbours, and across level ground by the shortest way to where it falls again. It leaves at a
 * sample of the terrain's edge that has no lower neighbour.
 *
 * That is not local, but a tile needs no more of the rest than what holds along its border. */
#ifndef TB_DRAINAGE_H
#define TB_DRAINAGE_H

#include "graph/read.h"

#include <math.h>

/* Reads the heights, which have no voids, several times over to settle the tiles' borders. */
struct tb_rims *tb_settle_rims(struct tb_node *heights, int jobs, struct tb_error *err);
struct tb_rims *tb_rims_new(struct tb_shape shape, struct tb_error *err);
void tb_rims_free(struct tb_rims *rims); /* takes NULL */

/* How many samples drain through each, itself included, as floats. Its edges repeat. It takes the
 * rims as it does the heights. */
struct tb_node *tb_flow(struct tb_node *heights, struct tb_rims *rims, struct tb_error *err);

/* By a series, since the C library's last bits differ from one system to the next. */
static inline float tb_logarithm(float value)
{
    int twos;
    float part = frexpf(value, &twos), t = (part - 0.70710678F) / (part + 0.70710678F), u = t * t;
    return ((float)twos - 0.5F) * 0.69314718F + 2 * t * (1 + u * (1.0F / 3 + u * 0.2F));
}

/* Beven and Kirkby's index: the area that drains across a metre of contour, over the slope. */
static inline float tb_wetness_at(float square_metres, float spacing, float east, float south)
{
    const float rise = sqrtf(east * east + south * south), gentlest = 0.001F;
    return tb_logarithm(square_metres / spacing / TB_MAX(rise, gentlest));
}

/* That index everywhere, with the slope between a sample's neighbours. */
struct tb_node *tb_wetness(struct tb_node *heights, struct tb_node *flow, double spacing,
                           struct tb_error *err);

#endif
