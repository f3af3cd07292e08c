/* reach.h: how far a source goes on past the grid that it is read on. */
#ifndef TB_GEO_REACH_H
#define TB_GEO_REACH_H

#include "source/geo/regrid.h"

/* The result's grid, grown on each side for as long as the source is there, up to `limit`. */
struct tb_rect tb_regrid_reach(const struct tb_regrid *regrid, struct tb_rect limit);

#endif
