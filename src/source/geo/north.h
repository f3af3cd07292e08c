/* north.h: grids whose coordinates do not run east and north, restated in a CRS whose do. */
#ifndef TB_NORTH_H
#define TB_NORTH_H

#include "source/geo/regrid.h"

/* Quarter turns and mirrorings only, so samples stay as they are. */
struct tb_turn {
    const char *stated_crs;
    char *crs;        /* to be freed; NULL when no turn is needed */
    double affine[6]; /* from the stated coordinates to the new, laid out as a geotransform */
};

/* Finds the turn for a projection that counts west or south, as South Africa's and Krovak's do, and
 * for ground that a polar projection shows sideways or upside down. Start from {0}. */
bool tb_find_turn(struct tb_turn *turn, const struct tb_grid *grid, struct tb_error *err);

/* For a grid in the stated CRS. The turn must outlast it. */
void tb_turn_grid(struct tb_grid *grid, const struct tb_turn *turn);

#endif
