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

/* How many samples drain through each, itself included, as floats. Its edges repeat. Making the
 * node reads the heights, which have no voids, several times over to settle the borders. */
struct tb_node *tb_flow(struct tb_node *heights, int jobs, struct tb_error *err);

#endif
