/* abut.h: tiles that know their places on one grid, as a single raster. Heights have a mosaic of
 * their own, which also takes tiles on different grids; this serves masks, classes and colour. */
#ifndef TB_ABUT_H
#define TB_ABUT_H

#include "source/raster.h"

/* Whether they hold the same kind of value on the same grid, and each covers ground of its own. */
bool tb_tiles_abut(struct tb_raster *const *tiles, int count);

/* Takes over tiles that abut, and closes them on failure. Gaps are nodata, or 0 without that. */
struct tb_raster *tb_join_abutting(struct tb_raster *const *tiles, int count, const char *path,
                                   struct tb_error *err);

#endif
