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

/* Reads the heights, which have no voids, several times over to settle the tiles' borders. */
struct tb_rims *tb_settle_rims(struct tb_node *heights, int jobs, struct tb_error *err);
struct tb_rims *tb_rims_new(struct tb_shape shape, struct tb_error *err);
void tb_rims_free(struct tb_rims *rims); /* takes NULL */

/* How many samples drain through each, itself included, as floats. Its edges repeat. It takes the
 * rims as it does the heights. */
struct tb_node *tb_flow(struct tb_node *heights, struct tb_rims *rims, struct tb_error *err);

/* The wetness index, with the slope between a sample's neighbours. */
struct tb_node *tb_wetness(struct tb_node *heights, struct tb_node *flow, double spacing,
                           struct tb_error *err);

#endif
